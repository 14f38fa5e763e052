"""How long the command takes from start to exit, alone or beside the same command of an earlier release.

git worktree add ../released d055c2a
python benchmarks/start_up.py --against ../released
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
SHAKE = ["shake", "tower.yaml"]


def timed(checkout, arguments, caches):
    """The wall and CPU seconds of one process. Like an installed package, it keeps its bytecode."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": str(caches / "python")}
    environment |= {"NUMBA_CACHE_DIR": str(caches / "numba"), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "castle_sim", *arguments]
    wall, cpu = time.perf_counter(), children_seconds()
    subprocess.run(command, cwd=caches, env=environment, check=True, capture_output=True)
    return time.perf_counter() - wall, children_seconds() - cpu


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report(name, checkouts, arguments, caches, runs):
    """Medians. The checkouts take turns, so that a busy spell slows both."""
    rounds = [[timed(checkout, arguments, caches) for checkout in checkouts] for _ in range(runs)]
    (wall, cpu), *others = (
        map(statistics.median, zip(*own, strict=True)) for own in zip(*rounds, strict=True)
    )
    line = f"{name:24} {wall:6.2f} s ({cpu:.2f} s of CPU)"
    for old_wall, old_cpu in others:
        line += f" against {old_wall:.2f} s ({old_cpu:.2f} s): {wall / old_wall:.2f}× ({cpu / old_cpu:.2f}×)"
    print(line, flush=True)


def checkout(name):
    if not Path(name, "castle_sim", "__main__.py").is_file():
        raise argparse.ArgumentTypeError(f"{name} is not a checkout of castle-sim")
    return Path(name).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--against", type=checkout, metavar="FOLDER", help="a checkout to compare with")
    parser.add_argument("--runs", type=int, default=9, help="of each warm command")
    parser.add_argument("--caches", type=Path, metavar="FOLDER", help="keep compiled code here for next time")
    options = parser.parse_args()
    checkouts = [HERE, *filter(None, [options.against])]
    with tempfile.TemporaryDirectory() as scratch:
        caches = (options.caches or Path(scratch)).resolve()
        caches.mkdir(parents=True, exist_ok=True)
        report("shake tower.yaml, first", checkouts, SHAKE, caches, 1)
        report("shake tower.yaml, warm", checkouts, SHAKE, caches, options.runs)
        report("--help", checkouts, ["--help"], caches, options.runs)


if __name__ == "__main__":
    main()
