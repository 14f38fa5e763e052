"""Work that goes on behind the window, so that the window never waits."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from castle_sim.cancelling import Cancelled, cancelled_by, stop_if_cancelled

T = TypeVar("T")


class Job(threading.Thread, Generic[T]):
    """Calls `work` at once, in a thread of its own. `result` gives what it returns."""

    def __init__(self, work: Callable[[], T]) -> None:
        # Not a daemon: Python aborts if it exits while one is inside the linear programme's solver.
        super().__init__(name="castle-sim background", daemon=False)
        self._work, self._cancel_flag = work, threading.Event()
        self._outcome: Future[T] = Future()
        self.start()

    @property
    def is_done(self) -> bool:
        return self._outcome.done()

    def result(self) -> T:
        """Wait for what the work returns, or raises. That is `Cancelled`, if it was stopped."""
        return self._outcome.result()

    def cancel(self) -> None:
        """Ask the work to end at its next `stop_if_cancelled`."""
        self._cancel_flag.set()

    def run(self) -> None:
        try:
            with cancelled_by(self._cancel_flag):
                stop_if_cancelled()
                self._outcome.set_result(self._work())
        except (Exception, Cancelled) as error:
            self._outcome.set_exception(error)


def cancel_jobs() -> None:
    """Cancel every job, so that a closed viewer does not linger."""
    for thread in threading.enumerate():
        if isinstance(thread, Job):
            thread.cancel()
