"""Work that goes on behind the window, so that the window never waits."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_THREAD_NAME = "castle-sim background"
Result = TypeVar("Result")


def start_thread(work: Callable[[], object]) -> threading.Thread:
    # Not a daemon: Python aborts if it exits while one is inside the linear programme's solver.
    thread = threading.Thread(target=work, name=_THREAD_NAME)
    thread.start()
    return thread


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """What the work will return, or raise."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    start_thread(run)
    return future


def abandon_background() -> None:
    """End all such work as soon as it is back in Python code, so that a closed viewer does not linger."""
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME and thread.ident is not None:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
            )
