"""Workers kept between calls, since starting one and loading the solver takes longer than most runs."""

import atexit
import os
import threading

from castle_sim.parallel.process import Worker

KEPT_FOR = 600.0  # s without work, after which their memory is given back.


class WarmWorkers:
    """Idle processes that belong to no pool."""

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
