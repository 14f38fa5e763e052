"""How many threads one world may step on. It changes no result."""

import os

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
