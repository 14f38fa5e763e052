"""Functions for worker processes, which have to import them by name."""

import os
import signal
import time
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.parallel.process import heartbeat


def misbehave(task):
    match task:
        case "raise":
            raise ZeroDivisionError("by zero")
        case "refuse":
            raise InputError("Not allowed.")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(600)
        case "slow":
            for _ in range(15):
                time.sleep(0.1)
                heartbeat()
        case "print":
            os.write(1, b"noise\n")
        case "threads":
            return os.environ["OPENBLAS_NUM_THREADS"]
        case "pid":
            return os.getpid()
        case Path() if not task.exists():
            task.touch()
            os._exit(1)
    return task


def fail_to_prepare():
    raise RuntimeError("no solver")


def hang():
    time.sleep(600)


def work_hard():
    while time.process_time() < 3:
        pass


def has_no_input(_task):
    return os.path.samestat(os.fstat(0), Path(os.devnull).stat())
