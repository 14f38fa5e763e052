"""How long the command takes from a cold start, beside a Python that does nothing.

python benchmarks/start_up.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time


def seconds(arguments, folder):
    started = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": folder}
    subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    shake = ["-m", "castle_sim", "shake", "tower.yaml"]
    with tempfile.TemporaryDirectory() as folder:
        idle = statistics.median(seconds(["-c", "pass"], folder) for _ in range(5))
        for name, arguments, runs in (
            ("--help", ["-m", "castle_sim", "--help"], 5),
            ("shake tower.yaml, compiling", shake, 1),
            ("shake tower.yaml, warm", shake, 5),
        ):
            taken = statistics.median(seconds(arguments, folder) for _ in range(runs))
            print(f"{name:30} {taken:6.2f} s  ({taken / idle:.0f}× an idle Python)")


if __name__ == "__main__":
    main()
