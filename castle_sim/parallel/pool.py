"""The worker processes of one machine: started as needed, replaced when they die, and kept between calls."""

import atexit
import os
import pickle
import threading
from typing import Any

from castle_sim.errors import InputError
from castle_sim.parallel.process import TaskFailure, Worker

KEPT_FOR = 600.0  # s without work, after which their memory is given back.

START_TIMEOUT = 120.0  # s in which a starting worker does nothing. Compiling the solver counts as doing.


class WarmWorkers:
    """Idle processes that belong to no pool. Starting one takes longer than most runs."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Hold none, and stop none: those that a forked child inherits are its parent's."""
        self._lock = threading.Lock()
        self._workers: list[Worker] = []
        self._timer: threading.Timer | None = None

    def take(self) -> Worker | None:
        with self._lock:
            while self._workers:
                if (worker := self._workers.pop()).is_alive:
                    return worker
                worker.stop()
        return None

    def keep(self, workers: list[Worker]) -> None:
        with self._lock:
            self._workers += workers
            if self._timer is not None:
                self._timer.cancel()
            self._timer = threading.Timer(KEPT_FOR, self.stop)
            self._timer.daemon = True
            self._timer.start()

    def stop(self) -> None:
        while worker := self.take():
            worker.stop()


WARM = WarmWorkers()
atexit.register(WARM.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=WARM.forget)


class WorkerPool:
    """Runs one function for any number of threads, each in a process of its own.

    With `stay_warm` it prefers the processes that an earlier pool left, and leaves its idle ones to the next.
    """

    def __init__(self, setup: bytes, timeout: float | None, stay_warm: bool = False) -> None:
        self._setup, self._timeout, self._stay_warm = setup, timeout, stay_warm
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._is_closed = False

    def run(self, task: object) -> Any:
        """The task's result, or a TaskFailure. Only a repeated crash counts: its cause may be outside."""
        request = pickle.dumps(task)
        outcome = self._attempt(request)
        is_crash = isinstance(outcome, TaskFailure) and outcome.kind == "crashed"
        return self._attempt(request) if is_crash else outcome

    def stop_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.stop()

    def close(self) -> None:
        """Stop every process, busy or not, but for those that stay warm."""
        with self._lock:
            self._is_closed = True
            if self._stay_warm:
                WARM.keep(self._idle)
                self._idle = []
            workers = [*self._idle, *self._busy]
        for worker in workers:
            worker.stop()

    def _attempt(self, request: bytes) -> Any:
        worker = self._ready_worker()
        outcome = worker.ask(request, self._timeout)
        with self._lock:
            self._busy.discard(worker)
            if worker.is_alive:
                self._idle.append(worker)
        return outcome

    def _ready_worker(self, may_retry: bool = True) -> Worker:
        with self._lock:
            if self._is_closed:
                raise InputError("The workers have been stopped.")
            is_new = not self._idle
            worker = self._new_worker() if is_new else self._idle.pop()
            self._busy.add(worker)
        failure = worker.ask(self._setup, START_TIMEOUT) if is_new else None
        if failure is None:
            return worker
        worker.stop()
        if may_retry and failure.kind == "crashed":
            return self._ready_worker(may_retry=False)
        raise InputError(f"A worker could not start: {failure.message.rstrip('.')}.")

    def _new_worker(self) -> Worker:
        try:
            return (WARM.take() if self._stay_warm else None) or Worker()
        except OSError as error:
            raise InputError(f"A worker could not start: {error}. Try fewer jobs.") from error
