"""Read earthquake records and phone recordings. The format is chosen by content, never by name."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from castle_sim.files import decode, read_bytes
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.motion.record import Record
from castle_sim.units import G

UNITS = {"g": G, "m/s2": 1.0, "cm/s2": 0.01, "gal": 0.01, "mm/s2": 0.001, "in/s2": 0.0254, "ft/s2": 0.3048}


def read_record(
    paths: Sequence[Path | str],
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
) -> Record:
    """One record from one to three files."""
    files = [(str(path), read_bytes(Path(path), MAX_RECORD_BYTES, "record")) for path in paths]
    return parse_record(files, unit=unit, dt=dt, start=start, end=end, time_scale=time_scale)


def parse_record(
    files: Sequence[tuple[str, bytes]],
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
) -> Record:
    """The same, from (name, content) pairs already in memory. So far only PEER AT2, whole."""
    found, horizontal, step = {}, iter("xy"), 0.0
    for name, data in files:
        lines = decode(data, name).split("\n")
        step = float(re.findall(r"DT=\s*([\d.]+)", lines[3])[0])
        axis = "z" if lines[1].strip().endswith("UP") else next(horizontal)
        found[axis] = G * np.array(" ".join(lines[4:]).split(), float)
    samples = max(map(len, found.values()))
    padded = {axis: np.pad(values, (0, samples - len(values))) for axis, values in found.items()}
    return Record(step * time_scale, padded, names=tuple(Path(name).name for name, _ in files))
