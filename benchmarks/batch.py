"""A batch's throughput on one and two cores, and its memory as it grows. Run it on an idle machine.

Run: python benchmarks/batch.py [TRIALS]
It shakes the default Siote TRIALS times (200) on one core and on two, by turns, since a machine's speed
drifts. The medians of three rounds are compared. Then it shakes it ten times as often on two.
It exits with status 1 if a target is missed.
"""

import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import psutil

LEAST_SPEED_UP = 1.8
LEAST_A_MINUTE = 200
MOST_GROWTH = 1.1
ROUNDS = 3
MB = 1e6


class Measured(NamedTuple):
    seconds: float  # With the imports, the workers' start and the report.
    a_minute: float  # From the first row to the last.
    parent_mb: float
    worker_mb: float


def measure(trials: int, jobs: int) -> Measured:
    started, times, parent, worker = time.perf_counter(), {}, 0, 0
    from castle_sim import run_batch

    me = psutil.Process()

    def progress(done: int, total: int) -> None:
        nonlocal parent, worker
        times["first" if done <= 1 else "last"] = time.perf_counter()
        if done % 20 == 0 or done == total:
            parent = max(parent, me.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in me.children())])

    with tempfile.TemporaryDirectory() as folder:
        summary = run_batch("siote", folder, trials=trials, jobs=jobs, progress=progress)
    seconds, parent = time.perf_counter() - started, max(parent, me.memory_info().rss)
    if failed := summary.designs[0].verdicts["error"]:
        raise RuntimeError(f"{failed} trials failed, so the times mean nothing")
    return Measured(seconds, 60 * (trials - 1) / (times["last"] - times["first"]), parent / MB, worker / MB)


def in_a_new_process(trials: int, jobs: int) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, trials, jobs).result()


def median(runs: list[Measured]) -> Measured:
    return Measured(*map(statistics.median, zip(*runs, strict=True)))


def main() -> int:
    few = max(2, int(sys.argv[1])) if sys.argv[1:] else 200
    in_a_new_process(2, 1)  # Compiles the solver, if that is needed.
    print(f"| Trials | Jobs | Whole run (s) | Shakes a minute | Parent (MB) | Worker (MB) |\n{'|---' * 6}|")
    runs = []
    for trials, jobs in (*ROUNDS * ((few, 1), (few, 2)), (10 * few, 2)):
        runs.append(run := in_a_new_process(trials, jobs))
        figures = f"{run.seconds:.1f} | {run.a_minute:.0f} | {run.parent_mb:.0f} | {run.worker_mb:.0f}"
        print(f"| {trials:,} | {jobs} | {figures} |", flush=True)
    one, two, long = median(runs[0:-1:2]), median(runs[1:-1:2]), runs[-1]
    speed_up, overall = two.a_minute / one.a_minute, 60 * few / two.seconds
    growth = max(long.parent_mb / two.parent_mb, long.worker_mb / two.worker_mb)
    with_start = f"{one.seconds / two.seconds:.2f} with start-up"
    targets = {
        f"two cores give {speed_up:.2f} times the throughput ({with_start})": speed_up >= LEAST_SPEED_UP,
        f"{overall:.0f} shakes a minute on two cores, with start-up": overall >= LEAST_A_MINUTE,
        f"ten times the trials take {growth:.2f} times the memory": growth <= MOST_GROWTH,
    }
    print("", *(f"{'Met' if is_met else 'MISSED'}: {text}" for text, is_met in targets.items()), sep="\n")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
