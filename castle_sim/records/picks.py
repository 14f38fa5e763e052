"""The columns or channels that the user chooses, each by its name or its number."""

import re
from collections.abc import Sequence
from dataclasses import replace

from castle_sim.errors import InputError
from castle_sim.motion.record import AXES
from castle_sim.records.reading import Pick, Reading
from castle_sim.records.text import quoted

Columns = Sequence[str | int] | str | int
HOW_TO_CHOOSE = "Choose with --columns (columns)"
SHEET = "sheet"  # The role of a pick that names a sheet of a workbook, or a file in a zip.
_LISTED = 10


def picks_of(columns: Columns | None) -> tuple[Pick, ...]:
    """From a list such as ["time=1", "Table accel", 5], or the same in one string with commas."""
    if columns is None:
        return ()
    if isinstance(columns, str | int):
        columns = str(columns).split(",")
    picks = tuple(_pick(str(entry)) for entry in columns)
    roles = [pick.role for pick in picks if pick.role]
    if not picks or len(picks) - (SHEET in roles) > len(AXES) + 1 or not all(pick.name for pick in picks):
        raise InputError(
            "The columns must be the names or numbers of one to three accelerations, and perhaps the time, "
            f"not {quoted(','.join(map(str, columns)))}."
        )
    if twice := [role for role in roles if roles.count(role) > 1]:
        raise InputError(f"The columns give {twice[0]} twice. Give each of time, x, y and z at most once.")
    return picks


def indices_of(picks: Sequence[Pick], labels: list[str], file: str, noun: str = "column") -> list[int]:
    """Where each pick stands among the labels, from 0."""
    found = [_place(pick.name, labels, file, noun) for pick in picks]
    if twice := [place for place in found if found.count(place) > 1]:
        raise InputError(f"{file}: column {twice[0] + 1} is chosen twice. Choose each column once.")
    return found


def listing(labels: list[str]) -> str:
    named = [f"{number} {quoted(label)}" if label else str(number) for number, label in enumerate(labels, 1)]
    return ", ".join(named[:_LISTED]) + (f" and {len(named) - _LISTED} more" if named[_LISTED:] else "")


def picked_channels(readings: list[Reading], picks: Sequence[Pick]) -> list[Reading]:
    """The chosen channels of files whose format gives the time by itself."""
    channels = [(reading, index) for reading in readings for index in range(len(reading.channels))]
    labels = [reading.channels[index].label for reading, index in channels]
    first = readings[0]
    if not picks:
        if len(channels) > len(AXES):
            raise first.error(f"it has {len(channels)} channels. {HOW_TO_CHOOSE}: {listing(labels)}.")
        return readings
    if any(pick.role == "time" for pick in picks):
        raise first.error(f"{first.format} gives its own times. Leave time out of --columns (columns).")
    chosen = []
    for pick, place in zip(
        picks, indices_of(picks, labels, ", ".join(dict.fromkeys(r.name for r in readings))), strict=True
    ):
        reading, index = channels[place]
        channel = reading.channels[index]
        if pick.role:
            channel = replace(channel, axis=pick.role, vertical=pick.role == "z")
        values = reading.values[:, [index]]
        chosen.append(replace(reading, channels=[channel], values=values, notes=list(reading.notes)))
    return chosen


def _pick(entry: str) -> Pick:
    role, equals, name = entry.partition("=")
    role = role.strip().lower()
    return Pick(name.strip(), role) if equals and role in ("time", SHEET, *AXES) else Pick(entry.strip())


def _place(name: str, labels: list[str], file: str, noun: str) -> int:
    """By the whole name, the name without its unit, the number, or some of the name's words."""
    wanted = _plain(name)
    for found in (
        [place for place, label in enumerate(labels) if _plain(label) == wanted],
        [place for place, label in enumerate(labels) if _plain(re.split(r"[(\[]", label)[0]) == wanted],
        [place for place in range(len(labels)) if str(place + 1) == name],
        [place for place, label in enumerate(labels) if wanted in _plain(label)],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            break
    problem = f"{quoted(name)} fits {len(found)} {noun}s" if found else f"it has no {noun} {quoted(name)}"
    raise InputError(f"{file}: {problem}. Give a name or a number: {listing(labels)}.")


def _plain(label: str) -> str:
    return f" {' '.join(re.findall(r'[0-9A-Za-z]+|[^ -~]+', label.replace('²', '2').casefold()))} "
