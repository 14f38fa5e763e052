"""One function over a stream of tasks, on this machine's cores or on a Dask cluster."""

import math
import os
import queue
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import Any, Protocol, TypeVar

from castle_sim.arguments import whole_number
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.errors import InputError, import_extra
from castle_sim.parallel.pool import WorkerPool
from castle_sim.parallel.process import Setup, TaskFailure

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

TIMEOUT = 600.0  # s
MAX_JOBS = 1_024
QUEUED_PER_WORKER = 2  # So that a worker never waits for the caller.


class Executor(Protocol):
    """Somewhere to run tasks."""

    def capacity(self) -> int:
        """How many tasks should be in flight now."""

    def submit(self, task: Any) -> None: ...

    def collect(self) -> tuple[Any, Any] | None:
        """A finished task and its outcome, or None if there is none within a moment."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_settings(jobs: int | None, scheduler: str | None, timeout: float | None = TIMEOUT) -> None:
    """Refuse what `run_tasks` cannot do."""
    if jobs is not None:
        whole_number("jobs", jobs, 1, MAX_JOBS)
    if scheduler is not None and not scheduler.strip():
        raise InputError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    if timeout is not None and not timeout > 0:
        raise InputError(f"timeout is {timeout:g}; it must be over 0 seconds.")
    if scheduler is not None:
        import_extra("distributed", "cluster", "A scheduler")


def run_tasks(
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = TIMEOUT,
    prepare: Callable[[], object] | None = None,
    on_note: Callable[[str], object] = lambda note: None,
    stay_warm: bool = False,
    deadline: float = math.inf,
) -> Generator[tuple[Task, Outcome | TaskFailure], None, None]:
    """Yield each task with its result or its TaskFailure, in the order in which they finish.

    `function` and `prepare` must be importable, not defined in the main script. Each worker receives them
    once, so bind large shared data to `function`, and calls `prepare` before its first task. A task has hung
    after `timeout` seconds with no `heartbeat()`. Closing the generator stops the workers; with `stay_warm`,
    the idle ones wait for the next such call. With a scheduler, `jobs` is the most tasks that it is given
    at once. At the `deadline`, by `time.monotonic`, it ends, and unfinished tasks are dropped.
    """
    check_settings(jobs, scheduler, timeout)
    setup, waiting = Setup.pickled(function, prepare), iter(tasks)
    executor: Executor
    if scheduler is None:
        executor = _LocalExecutor(WorkerPool(setup, timeout, stay_warm), jobs or usable_cores())
    else:
        from castle_sim.parallel.cluster import ClusterExecutor

        executor = ClusterExecutor(scheduler, setup, timeout, stay_warm, jobs, on_note)
    with closing(executor):
        in_flight = 0
        while time.monotonic() < deadline:
            stop_if_cancelled()
            for task in islice(waiting, max(0, executor.capacity() - in_flight)):
                executor.submit(task)
                in_flight += 1
            if not in_flight:
                return
            if (finished := executor.collect()) is not None:
                in_flight -= 1
                yield finished


class _LocalExecutor:
    def __init__(self, workers: WorkerPool, jobs: int) -> None:
        self._workers, self._jobs = workers, jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._finished: queue.SimpleQueue[tuple[Any, Future[Any]]] = queue.SimpleQueue()

    def capacity(self) -> int:
        return QUEUED_PER_WORKER * self._jobs

    def submit(self, task: Any) -> None:
        future = self._threads.submit(self._workers.run, task)
        future.add_done_callback(lambda done: self._finished.put((task, done)))

    def collect(self) -> tuple[Any, Any] | None:
        try:
            task, future = self._finished.get(timeout=0.5)  # Windows cannot interrupt an endless wait.
        except queue.Empty:
            return None
        return task, future.result()

    def close(self) -> None:
        self._workers.close()
        self._threads.shutdown(cancel_futures=True)
