"""The worker processes of one machine, started as they are needed and replaced when they die."""

import pickle
import threading
from typing import Any

from castle_sim.errors import InputError
from castle_sim.parallel.process import Failure, Worker


class WorkerPool:
    """Runs one function for any number of threads, each in a process of its own."""

    def __init__(self, setup: bytes, timeout: float | None) -> None:
        self._setup, self._timeout = setup, timeout
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._is_closed = False

    def run(self, task: object) -> Any:
        """The task's result, or a Failure. A crash counts only if it repeats: the cause may be outside."""
        request = pickle.dumps(task)
        outcome = self._attempt(request)
        is_crash = isinstance(outcome, Failure) and outcome.kind == "crashed"
        return self._attempt(request) if is_crash else outcome

    def dismiss_idle(self) -> None:
        with self._lock:
            dismissed, self._idle = self._idle, []
        for worker in dismissed:
            worker.stop()

    def close(self) -> None:
        """Stop every process, busy or not."""
        with self._lock:
            self._is_closed = True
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
            worker = _started() if is_new else self._idle.pop()
            self._busy.add(worker)
        # No time limit, since a worker on a new machine has the solver to compile.
        failure = worker.ask(self._setup, None) if is_new else None
        if failure is None:
            return worker
        worker.stop()
        if may_retry and failure.kind == "crashed":
            return self._ready_worker(may_retry=False)
        raise InputError(f"A worker could not start: {failure.message.rstrip('.')}.")


def _started() -> Worker:
    try:
        return Worker()
    except OSError as error:
        raise InputError(f"A worker could not start: {error}. Try fewer jobs.") from error
