"""From what the files hold to one record: even time, SI units, no gravity, and an axis for each component."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.record import AXES, Record
from castle_sim.records.channels import UNITS, compare_peaks, is_only_numbered, unit_size
from castle_sim.records.gravity import fill_leading_zeros, remove_gravity, steady_offsets, unit_from_gravity
from castle_sim.records.picks import HOW_TO_CHOOSE
from castle_sim.records.reading import MAX_DT, MAX_SAMPLES, MIN_DT, Channel, Reading, ReadOptions
from castle_sim.records.timing import resample_evenly
from castle_sim.units import G

MAX_PEAK = 50 * G  # Past any earthquake, and past the range of a phone: the unit must be wrong.


class _Component(NamedTuple):
    reading: Reading
    channel: Channel
    values: Floats
    dt: float


def assemble(readings: list[Reading], options: ReadOptions, files: Sequence[str]) -> Record:
    """The record that the readings make. `files` are the names that the user gave, for messages."""
    components = [component for reading in readings for component in _components(reading, options)]
    names = ", ".join(files)
    notes = _notes_of(readings)
    by_axis = _assign_axes(components, names, notes, len({r.name for r in readings}) > 1)
    dt = min(component.dt for component in components)
    samples = max(round((len(component.values) - 1) * component.dt / dt) for component in components) + 1
    _check_size(names, samples, dt, options.time_scale)

    if any(component.dt > dt * 1.0001 for component in components):
        notes.append(f"The files differ in time step; all were resampled every {dt * 1000:.4g} ms.")
    lengths = [(len(component.values) - 1) * component.dt for component in components]
    if max(lengths) - min(lengths) > dt / 2:
        notes.append(f"Components last {min(lengths):.6g} to {max(lengths):.6g} s; the shorter end in zeros.")
    if options.time_scale != 1:
        notes.append(f"Time was multiplied by {options.time_scale:g}; the accelerations are unchanged.")
    values = {axis: _on_grid(by_axis[axis], dt, samples) for axis in AXES if axis in by_axis}
    return Record(dt * options.time_scale, values, tuple(notes), tuple(PurePath(file).name for file in files))


def _components(reading: Reading, options: ReadOptions) -> list[_Component]:
    if reading.refusal:
        raise reading.error(reading.refusal)
    are_whole = bool((reading.values == np.rint(reading.values)).all())
    fill_leading_zeros(reading, options.unit)
    if reading.raw:
        _centre_counts(reading, options.unit)
    mean = reading.values.sum(axis=0) / max(len(reading.values), 1)
    peaks = np.array([np.abs(reading.values - level).max(axis=0, initial=0.0) for level in (0.0, mean)])
    offsets = steady_offsets(reading.values)  # Of the whole file: a short stretch does not show them.
    dt = _resample_with_gravity(reading, options)
    units = _units(reading, dt, options.unit, are_whole)
    reading.notes.insert(0, f"Read as {reading.format}, in {' and '.join(dict.fromkeys(units))}.")
    sizes = np.array([unit_size(unit) for unit in units])
    compare_peaks(reading, *peaks * sizes)
    factors = sizes * [-1 if channel.downward else 1 for channel in reading.channels]
    reading.values = reading.values * factors
    if any(channel.downward for channel in reading.channels):
        reading.notes.append("Its component points down, so its sign was reversed.")
    if (peak := np.abs(reading.values).max()) > MAX_PEAK:
        problem = (
            f"read in {units[0]}, it peaks at {peak / G:.4g} g, and at most {MAX_PEAK / G:g} g is believed."
        )
        raise reading.error(f"{problem} Check its unit, and look for a stray value.")
    remove_gravity(reading, dt, offsets * factors)
    pairs = zip(reading.channels, reading.values.T, strict=True)
    return [_Component(reading, channel, values, dt) for channel, values in pairs]


def _centre_counts(reading: Reading, unit: str | None) -> None:
    if unit is None or unit in UNITS:
        raise reading.error(
            f"this {reading.format} file holds raw {reading.raw}, not accelerations. Remove the instrument's "
            f"response first, or give an accelerometer's {reading.raw} in one unit with --unit (unit): "
            f"{'g/2.5' if reading.raw == 'volts' else 'm/s2/427000'}."
        )
    if len(reading.values):
        reading.values = reading.values - reading.values.mean(axis=0)
        reading.notes.append(f"The steady offset of its {reading.raw} was removed.")


def _resample_with_gravity(reading: Reading, options: ReadOptions) -> float:
    """Columns of gravity are cut and resampled along with the accelerations."""
    if reading.up is None:
        return resample_evenly(reading, options)
    reading.values = np.hstack([reading.values, np.broadcast_to(reading.up, (len(reading.values), 3))])
    dt = resample_evenly(reading, options)
    reading.values, reading.up = reading.values[:, :-3], reading.values[:, -3:]
    return dt


def _units(reading: Reading, dt: float, given: str | None, are_whole: bool) -> list[str]:
    stated = [channel.unit for channel in reading.channels]
    for unit in stated:
        if unit and given and unit_size(unit) != unit_size(given):
            raise reading.error(f"its header says {unit}, but --unit (unit) says {given}. Leave that out.")
    if given is None and None in stated:
        if given := unit_from_gravity(reading, dt, may_be_counts=are_whole):
            reading.notes.append(f"It states no unit; the size of gravity in it shows {given}.")
        elif given := reading.usual_unit:
            reading.notes.append(f"It states no unit; {given} is usual for this format.")
        else:
            counts = " For raw counts, give those in one unit, as in g/16384." if are_whole else ""
            raise reading.error(
                f"read as {reading.format}, it does not state its unit. "
                f"Give one with --unit (unit): {', '.join(UNITS)}.{counts}"
            )
    return [unit or given or "" for unit in stated]


def _assign_axes(
    components: list[_Component], names: str, notes: list[str], several: bool
) -> dict[str, _Component]:
    """Horizontals become x and y in the order given, unless the user said which is which."""
    vertical = [component for component in components if component.channel.vertical]
    level = [component for component in components if not component.channel.vertical]
    if len(level) == 3 and not vertical and all(is_only_numbered(c.channel.label) for c in level):
        one, two, three = (component.channel.label.split(".")[-1][:40] for component in level)
        raise InputError(
            f"{names}: the codes {one}, {two} and {three} do not say which component is vertical. "
            f"{HOW_TO_CHOOSE}, as in 'z={one},x={two},y={three}'."
        )
    if len(level) == 3 and not vertical and level[-1].channel.vertical is None:
        vertical.append(level.pop())
        notes.append("Nothing says which component is vertical, so the third was taken to be.")
    if len(level) > 2 or len(vertical) > 1:
        raise InputError(
            f"{names}: found {len(level)} horizontal and {len(vertical)} vertical components. "
            "A record has at most two and one."
        )
    said = [component.channel.axis for component in level]
    by_axis = dict(zip("yx" if said[:1] == ["y"] or said[1:] == ["x"] else "xy", level, strict=False)) | dict(
        zip("z", vertical, strict=False)
    )
    if len(level) == 2 and level[0].values.any() and np.array_equal(level[0].values, level[1].values):
        notes.append("Its x and y are identical, so it shakes along their diagonal, 1.41 times as hard.")
    sources = {axis: _source(component, several) for axis, component in by_axis.items()}
    if any(source not in ("", repr(axis)) for axis, source in sources.items()):
        notes.append("; ".join(f"{axis} is {source}" for axis, source in sources.items() if source) + ".")
    return by_axis


def _source(component: _Component, several_files: bool) -> str:
    label = component.channel.label[:40]
    if several_files:
        return _short_name(component.reading) + (f" ({label})" if label else "")
    return repr(label) if label else ""


def _notes_of(readings: list[Reading]) -> list[str]:
    """What holds for every file is said once; anything else is said of its file."""
    shared = [note for note in readings[0].notes if all(note in reading.notes for reading in readings)]
    own = [f"{_short_name(r)}: {note}" for r in readings for note in r.notes if note not in shared]
    return shared + list(dict.fromkeys(own))


def _short_name(reading: Reading) -> str:
    return PurePath(reading.name).name


def _check_size(names: str, samples: int, dt: float, time_scale: float) -> None:
    seconds = (samples - 1) * dt * time_scale
    if seconds > MAX_SECONDS or samples > MAX_SAMPLES:
        raise InputError(
            f"{names}: this is {seconds:.6g} s in {samples:,} samples, and the limits are {MAX_SECONDS:g} s "
            f"and {MAX_SAMPLES:,}. Choose a part with --start and --end (start_s, end_s)."
        )
    if not MIN_DT <= dt * time_scale <= MAX_DT:
        raise InputError(
            f"{names}: a time scale of {time_scale:g} makes the step {dt * time_scale:g} s, "
            f"and it must be from {MIN_DT:g} to {MAX_DT:g} s."
        )


def _on_grid(component: _Component, dt: float, samples: int) -> Floats:
    places = np.arange(samples) * (dt / component.dt)
    return np.interp(places, np.arange(len(component.values)), component.values, right=0.0)
