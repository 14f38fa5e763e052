"""The threads that zones and directions are shared among. Their number changes no result."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TypeVar

from castle_sim.cancelling import cancelled_by, stop_if_cancelled
from castle_sim.errors import InputError

VARIABLE = "CASTLE_SIM_THREADS"
MOST_THREADS = 8  # By default. Python's share of the work leaves little for more to gain.
LOOK_EVERY = 0.05  # s, at whether the work is still wanted, while waiting for another thread.

Answer = TypeVar("Answer")
_IS_ALONE = ContextVar("is alone", default=False)


def thread_count() -> int:
    if _IS_ALONE.get():
        return 1
    text = os.environ.get(VARIABLE, "").strip()
    if not text:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MOST_THREADS)
    if not text.isdecimal() or not 1 <= int(text[:9]) <= 1024:
        raise InputError(f"{VARIABLE} is {text[:20]!r}. Allowed: a whole number from 1 to 1,024.")
    return int(text)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Within this, work is not shared out: the other cores are taken."""
    token = _IS_ALONE.set(True)
    try:
        yield
    finally:
        _IS_ALONE.reset(token)


def share_out(tasks: Sequence[Callable[[], Answer]]) -> list[Answer]:
    """Each thread, this one too, takes the next task until none is left. The answers are in order.

    If this thread is interrupted or cancelled, so are the others.
    """
    threads = thread_count()
    if threads == 1 or len(tasks) < 2:
        return [task() for task in tasks]
    queue, answers, is_given_up = enumerate(tasks), {}, threading.Event()

    def work() -> None:
        with on_one_thread():
            for number, task in queue:
                if not is_given_up.is_set():
                    answers[number] = task()

    def help_out() -> None:
        with cancelled_by(is_given_up):
            work()

    helpers = [_pool(threads - 1, os.getpid()).submit(help_out) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        work()
        for helper in (helper for helper in helpers if not helper.cancel()):
            while not wait([helper], LOOK_EVERY).done:
                stop_if_cancelled()
            helper.result()
    finally:  # Even after Ctrl-C, no thread may be left writing to a world.
        is_given_up.set()
        wait([helper for helper in helpers if not helper.cancel()])
    return [answers[number] for number in range(len(tasks))]


@lru_cache(maxsize=1)
def _pool(workers: int, _process: int) -> ThreadPoolExecutor:
    """Kept, since a thread takes as long to start as a zone to step. A forked process needs its own."""
    return ThreadPoolExecutor(workers)
