"""The threads that one world may step on. Their number changes no result."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from castle_sim.errors import InputError

VARIABLE = "CASTLE_SIM_THREADS"
MOST_THREADS = 8  # By default. Python's share of the work leaves little for more to gain.


def thread_count() -> int:
    text = os.environ.get(VARIABLE, "").strip()
    if not text:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MOST_THREADS)
    if not text.isdecimal() or not 1 <= int(text[:9]) <= 1024:
        raise InputError(f"{VARIABLE} is {text[:20]!r}. Allowed: a whole number from 1 to 1,024.")
    return int(text)


def share_out(tasks: list[Callable[[], None]], threads: int) -> None:
    """Each thread, this one too, takes the next task until none is left."""
    queue = iter(tasks)

    def work() -> None:
        for task in queue:
            task()

    others = [_pool(threads - 1, os.getpid()).submit(work) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        work()
    finally:  # Even after Ctrl-C, no thread may be left writing to the world.
        for other in others:
            other.result()


@lru_cache(maxsize=1)
def _pool(workers: int, _process: int) -> ThreadPoolExecutor:
    """Kept, since a thread takes as long to start as a zone to step. A forked process needs its own."""
    return ThreadPoolExecutor(workers)
