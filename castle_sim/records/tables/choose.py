"""Which of a table's columns are the time and the accelerations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.record import AXES
from castle_sim.records.channels import other_quantity
from castle_sim.records.picks import HOW_TO_CHOOSE, indices_of
from castle_sim.records.reading import Pick
from castle_sim.records.tables.labels import Column, ColumnKind, are_of_several_sensors
from castle_sim.records.tables.prose import refuse_other_quantities
from castle_sim.records.tables.sniffing import TableLayout
from castle_sim.records.text import Text, quoted

_ADVICE = f"{HOW_TO_CHOOSE}, or name them as in 'time (s),x (g),y (g),z (g)'."


@dataclass
class ChosenColumns:
    """The columns that make the record."""

    time: Column | None
    accelerations: list[Column]
    gravity: list[Column]
    notes: list[str] = field(default_factory=list)


def as_picked(text: Text, layout: TableLayout, picks: Sequence[Pick]) -> TableLayout:
    """The layout with the user's columns as its only accelerations."""
    found = indices_of(picks, [column.label for column in layout.columns], text.name)
    roles = {place: pick.role for place, pick in zip(found, picks, strict=True)}
    columns = []
    for column in layout.columns:
        role = roles.get(column.index)
        if role == "time" or (column.kind is ColumnKind.TIME and not role and "time" not in roles.values()):
            column = replace(column, kind=ColumnKind.TIME)
        elif column.index in roles:
            if quantity := other_quantity(column.label):
                raise text.error(
                    f"{quoted(column.title)} is a {quantity}, not an acceleration.", layout.header_line
                )
            kind = (
                ColumnKind.ACCELERATION if role or column.kind is ColumnKind.ACCELERATION else ColumnKind.AXIS
            )
            column = replace(column, kind=kind, axis=role or column.axis, role=role)
        elif column.kind is not ColumnKind.GRAVITY:
            may_be_time = column.index == 0 and column.kind in (ColumnKind.UNKNOWN, ColumnKind.AXIS)
            column = replace(column, kind=ColumnKind.UNKNOWN if may_be_time else ColumnKind.OTHER)
        columns.append(column)
    chosen = [columns[place] for place in found if columns[place].kind is not ColumnKind.TIME]
    if not chosen:
        raise text.error("only its time was chosen. Add an acceleration to --columns (columns).")
    if picked_times := [place for place in found if columns[place].kind is ColumnKind.TIME]:
        others = (c.index for c in columns if c.kind is ColumnKind.TIME and c.index != picked_times[0])
        for index in list(others):
            columns[index] = replace(columns[index], kind=ColumnKind.OTHER)
    chosen.sort(key=lambda column: {"x": -1, "y": 1, "z": 2}.get(column.role or "", 2 * (column.axis == "z")))
    return replace(layout, columns=columns, chosen=tuple(chosen))


def candidate_columns(text: Text, layout: TableLayout) -> list[Column]:
    """The columns that may matter, by their names alone. Others are not parsed, and may hold anything."""
    time, named = _named_time(layout), _named_accelerations(text, layout)
    if not any(column.kind is ColumnKind.ACCELERATION for column in named):
        _refuse_other_quantities(text, layout, any_named=bool(named))
    unnamed = [column for column in _numeric(layout) if column.kind is ColumnKind.UNKNOWN]
    if named:
        unnamed = [] if time else [column for column in unnamed if column.index == 0]
    elif not unnamed:
        names = ", ".join(quoted(column.title) for column in layout.columns[:8])
        raise text.no_acceleration_error(
            f"none of its columns is an acceleration: {names}.", layout.header_line
        )
    elif len(unnamed) > len(AXES) + (time is None):
        raise text.error(f"cannot tell what its {len(unnamed)} columns are. {_ADVICE}", layout.first_line)
    return [*([time] if time else []), *named, *_gravity(layout), *unnamed]


def choose_columns(text: Text, layout: TableLayout, numbers: dict[Column, Floats]) -> ChosenColumns:
    """The final choice, now that the numbers can show what the names did not."""
    choice = ChosenColumns(_named_time(layout), _named_accelerations(text, layout), _gravity(layout))
    unnamed = [column for column in numbers if column.kind is ColumnKind.UNKNOWN]
    if choice.time is None and len(numbers) > 1:
        # A plotting program calls its columns X and Y, whatever they hold.
        bare = [
            c
            for c in choice.accelerations
            if c.kind is ColumnKind.AXIS and (c.index == 0 or len(numbers) == 2)
        ]
        candidates = unnamed[:1] + unnamed[-1:] + (bare if len(choice.accelerations) > 1 else [])
        choice.time = next((column for column in candidates if _rises(numbers[column])), None)
        if choice.time:
            (choice.accelerations if choice.time in bare else unnamed).remove(choice.time)
            choice.notes.append(f"{quoted(choice.time.title)} keeps rising, so it was taken as the time.")
    if not choice.accelerations:
        if not 1 <= len(unnamed) <= len(AXES):
            raise text.error(f"cannot tell which column is the time. {_ADVICE}", layout.first_line)
        if (
            choice.time
            and len(unnamed) == 3
            and _are_integrals(*(numbers[c] for c in (choice.time, *unnamed[1:])))
        ):
            unnamed = unnamed[:1]
            choice.notes.append("Its last two columns are a velocity and a displacement.")
        if unread := next((column for column in unnamed if column.is_unreadable), None):
            raise text.error(
                f"cannot tell whether {quoted(unread.label)} is an acceleration. {_ADVICE}",
                layout.header_line,
            )
        choice.accelerations = unnamed
    if len(choice.accelerations) > len(AXES):
        raise text.error(
            f"{len(choice.accelerations)} accelerations were chosen, and a record has at most three."
        )
    used = {choice.time, *choice.accelerations, *choice.gravity}
    if ignored := [quoted(column.title) for column in _numeric(layout) if column not in used]:
        choice.notes.append(f"Ignored {', '.join(ignored[:6])}{' and more' if ignored[6:] else ''}.")
    return choice


def is_g_force(column: Column) -> bool:
    return re.match(r"g[\s_-]?f(?:orce|[\s_]?[xyz]\b)", column.label, re.I) is not None


def _numeric(layout: TableLayout) -> list[Column]:
    return [column for column, is_number in zip(layout.columns, layout.numeric, strict=False) if is_number]


def _named_time(layout: TableLayout) -> Column | None:
    """Of several, one that gives its unit."""
    times = [column for column in layout.columns if column.kind is ColumnKind.TIME]
    numeric = _numeric(layout)
    return min(times, key=lambda column: (column not in numeric, not column.seconds_per_unit), default=None)


def _gravity(layout: TableLayout) -> list[Column]:
    return _as_xyz([column for column in layout.columns if column.kind is ColumnKind.GRAVITY])


def _as_xyz(columns: list[Column]) -> list[Column]:
    """The columns as x, y and z, if that is what they are."""
    ordered = sorted(columns, key=lambda column: column.axis or "")
    return ordered if tuple(column.axis for column in ordered) == AXES else []


def _named_accelerations(text: Text, layout: TableLayout) -> list[Column]:
    if layout.chosen:
        return list(layout.chosen)
    explicit = [column for column in layout.columns if column.kind is ColumnKind.ACCELERATION]
    bare = [column for column in layout.columns if column.kind is ColumnKind.AXIS]
    # The g-force sensor comes first, because the gravity in it shows which way is up.
    candidates = sorted(explicit, key=lambda column: not is_g_force(column)) + bare
    for family in dict.fromkeys(column.family for column in candidates if column.axis in AXES):
        triple = _as_xyz([column for column in candidates if column.family == family])
        if triple and (triple[0] in explicit or not explicit):
            return triple
    columns = [c for c in layout.columns if c in explicit or (c in bare and all(e.axis for e in explicit))]
    columns = columns if len(columns) <= len(AXES) else explicit or columns
    axes = [column.axis for column in columns if column.axis not in (None, "horizontal")]
    units = {column.unit for column in columns if column.axis is None}
    is_mixed = are_of_several_sensors([column for column in columns if column.axis in (None, "horizontal")])
    if len(columns) > len(AXES) or len(set(axes)) < len(axes) or len(units) > 1 or is_mixed:
        names = ", ".join(quoted(column.title) for column in columns[:8])
        raise text.error(f"cannot tell which of {names} to use. {HOW_TO_CHOOSE}.", layout.header_line)
    return sorted(columns, key=lambda column: column.axis == "y") if "x" in axes else columns


def _refuse_other_quantities(text: Text, layout: TableLayout, any_named: bool) -> None:
    if not any_named:
        for column in layout.columns:
            if quantity := other_quantity(column.label):
                raise text.wrong_quantity_error(quantity, layout.header_line)
    refuse_other_quantities(text, [line for line in layout.above if line.number != layout.header_line])


def _rises(values: Floats) -> bool:
    """Nearly always: a time column with a fault in it must be reported, not played as an acceleration."""
    steps = np.diff(values)
    return bool(len(steps) and np.mean(steps >= 0) >= 0.9 and np.mean(steps > 0) >= 0.3)


def _are_integrals(times: Floats, velocity: Floats, displacement: Floats) -> bool:
    expected = np.diff(times) * (velocity[1:] + velocity[:-1]) / 2
    return bool(np.linalg.norm(np.diff(displacement) - expected) < 0.2 * np.linalg.norm(expected))
