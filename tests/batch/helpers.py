"""A quick scenario, and batch folders with made-up rows."""

import json
import math

from castle_sim.batch.request import checked_request
from castle_sim.batch.storage import batch_folder

# One storey of rigid cards under a steep ramp: a trial takes a few hundredths of a second.
QUICK = {
    "bending": False,
    "hand": "shaky",
    "castle": {"storeys": 1},
    "shake": {"rate_g_per_s": 0.5, "frequency_hz": 4},
}


def read_rows(folder):
    return [json.loads(line) for line in (folder / batch_folder.ROWS).read_text().splitlines()]


def timeless(folder):
    """The rows in order, without the times that they took."""
    rows = [{**row, "wall_s": None} for row in read_rows(folder)]
    return sorted(rows, key=lambda row: (row["design"], row["trial"]))


def outcome(verdict, took_g=0.3, level=2, peak_g=None):
    """The parts of a row that the statistics read."""
    fall = {"time_s": 1.0, "peak_g": took_g, "level": level, "hinge_level": 1}
    return {
        "verdict": verdict,
        "first_fall": fall if verdict in ("damaged", "collapsed", "unbuildable") else None,
        "collapse": fall if verdict in ("collapsed", "unbuildable") else None,
        "peak_g": took_g if peak_g is None else peak_g,
        "max_drift_mm": 0.0,
        "notes": [f"It was {verdict}."],
    }


def made_up(folder, scenario, vary, trials, outcome_of, event="shake"):
    """A folder whose rows come from `outcome_of(varied, trial)`."""
    manifest, _ = checked_request([scenario], folder, event, trials, vary, {}, None)
    (folder / batch_folder.MANIFEST).write_text(manifest.model_dump_json())
    rows = (
        {"design": design.name, "varied": design.varied, "trial": trial, **outcome_of(design.varied, trial)}
        | {"max_drift_mm": float(trial)}
        for design in manifest.designs
        for trial in range(trials)
    )
    (folder / batch_folder.ROWS).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def write_record(path, frequency=3):
    """A second of a sine of 0.8 g."""
    lines = (f"{step / 100},{0.8 * math.sin(math.tau * frequency * step / 100):.5f}" for step in range(101))
    path.write_text("time (s),acceleration (g)\n" + "\n".join(lines))
    return path
