"""Time histories as a CSV file."""

import csv
import math
from pathlib import Path

from castle_sim.files import writing
from castle_sim.simulation.history import History


def write_history(history: History, path: Path) -> None:
    """One header line, then a row for each frame. A value that is not known is left blank."""
    with writing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(history)
        for row in zip(*history.values(), strict=True):
            rows.writerow("" if math.isnan(value) else f"{round(value, 9) + 0.0:.9g}" for value in row)
