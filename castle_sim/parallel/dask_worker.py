"""The part of a cluster that runs in each Dask worker.

This code travels by value, and imports castle-sim only in a task. So a worker with another castle-sim, or
none, fails that task and is reported, where it would otherwise die on joining and leave the client waiting.
"""

import pickle
import threading
from collections.abc import Callable
from typing import Any

from distributed import WorkerPlugin, get_worker

STOP_IDLE_AFTER = 60.0  # s without work, in case the client was killed and cannot say that it is done.


class PoolPlugin(WorkerPlugin):
    """Gives each Dask worker a pool of processes, including those that join later."""

    def __init__(self, setup: bytes, timeout: float | None, stay_warm: bool) -> None:
        self._settings = setup, timeout, stay_warm

    def setup(self, worker: Any) -> None:
        self._lock = threading.Lock()
        self._pool: Any = None
        self._idle_timer: threading.Timer | None = None

    def teardown(self, worker: Any) -> None:
        with self._lock:
            if self._pool is not None:
                self._pool.close()

    def run(self, task: Any) -> Any:
        from castle_sim.parallel.pool import WorkerPool

        with self._lock:
            self._pool = self._pool or WorkerPool(*self._settings)
        try:
            return self._pool.run(task)
        finally:
            self._restart_idle_timer()

    def _restart_idle_timer(self) -> None:
        with self._lock:
            if self._idle_timer is not None:
                self._idle_timer.cancel()
            self._idle_timer = threading.Timer(STOP_IDLE_AFTER, self._pool.stop_idle)
            self._idle_timer.daemon = True
            self._idle_timer.start()


def call(plugin: str, task: Any) -> Callable[[], Any]:
    """One task, for the plugin of that name. A closure goes by value even when the scheduler passes it on."""
    pickled = pickle.dumps(task)
    return lambda: get_worker().plugins[plugin].run(pickle.loads(pickled))
