"""Gravity in a recording tells the unit and which way is up. It is taken out, as a sensor's offset is."""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import counted
from castle_sim.records.channels import UNITS, unit_size
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import quoted
from castle_sim.units import DEG, G

_STEADY_SECONDS = 2.0  # Shaking and walking average out over this long.
_BRIEF_SECONDS = 0.5
_ENOUGH_TO_JUDGE = 12
_NEAR = 0.15  # A steady reading within this share of 1 g is gravity.
_TURN_NOTED, _TURN_REFUSED = 10 * DEG, 35 * DEG
_PUSH_NOTED = 0.05 * G
_DRIFT = 10  # An offset adds up to this many times the speed that the shaking itself reaches.
_SLIGHTEST_OFFSET = 1e-4  # As a share of the peak. Anything less is rounding.
_COUNTS_IN_A_G = (16384, 8192, 4096, 2048, 256)  # The four ranges of an MPU-6050, and an ADXL345.
_ADVICE = "Choose a steady stretch with --start and --end (start_s, end_s)."


def unit_from_gravity(reading: Reading, dt: float, may_be_counts: bool = False) -> str | None:
    """The unit in which three axes read 1 g."""
    if len(reading.channels) < 3:
        return None
    sizes = _steady_size(reading.values, dt), _turning_size(reading.values, dt)
    return next(filter(None, (_unit_of_gravity(size, may_be_counts) for size in sizes)), None)


def fill_leading_zeros(reading: Reading, given_unit: str | None) -> None:
    """Some apps write zeros until the sensor first answers. Beside gravity, those would be a free fall."""
    values = reading.values
    first = int(values.any(axis=1).argmax()) if len(values) else 0
    if not reading.free_axes or not 0 < first < len(values) / 2:
        return
    size = float(np.linalg.norm(values[first:].mean(axis=0)))
    unit = reading.channels[0].unit or given_unit or _unit_of_gravity(size, may_be_counts=True)
    if unit and _is_gravity(size * unit_size(unit)) and np.linalg.norm(values[first]) > size / 2:
        values[:first] = values[first]
        reading.notes.append(
            f"It starts with {counted(first, 'row')} of zeros; the first reading replaced that."
        )


def steady_offsets(values: Floats) -> Floats:
    """What each sensor reads at rest, through its tilt or its bias; 0 where it shows no such level.

    Shaking averages out, but an offset adds up to an ever greater speed. So does a push that was written on
    purpose, which is told apart by starting from zero or by never changing.
    """
    if len(values) < _ENOUGH_TO_JUDGE:
        return np.zeros(values.shape[1])
    mean = values.mean(axis=0)
    drifts = np.abs(mean) * len(values) > _DRIFT * np.abs(np.cumsum(values - mean, axis=0)).max(axis=0)
    matters = np.abs(mean) > _SLIGHTEST_OFFSET * np.abs(values).max(axis=0)
    rises_from_zero = (np.abs(values[0]) < np.abs(mean) / 4) & ((values * mean).min(axis=0) > -(mean**2) / 4)
    return mean * (drifts & matters & ~rises_from_zero & (np.ptp(values, axis=0) > 0))


def remove_gravity(reading: Reading, dt: float, offsets: Floats) -> None:
    """Level a device's axes, or take gravity and the `offsets` out of fixed ones. All is in m/s² by now."""
    if reading.free_axes and _is_gravity(_steady_size(reading.values, dt)):
        _check_held_steady(reading, _turns(reading.values, dt), dt)
        gravity = reading.values.mean(axis=0)
        reading.values = reading.values - gravity
        reading.notes.append(f"Removed gravity ({np.linalg.norm(gravity) / G:.3f} g).")
        _rotate_upright(reading, gravity)
    elif reading.free_axes and _is_gravity(_turning_size(reading.values, dt)):
        raise reading.error(f"the device keeps turning, so it has no one vertical. {_ADVICE}")
    elif reading.free_axes and reading.up is not None and reading.up.mean(axis=0).any():
        _check_held_steady(reading, _angle(reading.up, reading.up.mean(axis=0)), dt)
        _rotate_upright(reading, reading.up.mean(axis=0))
    else:
        _remove_offsets(reading, offsets)


def _is_gravity(size: float) -> bool:
    return abs(size / G - 1) < _NEAR


def _unit_of_gravity(size: float, may_be_counts: bool) -> str | None:
    errors = {unit: abs(size * UNITS[unit] / G - 1) for unit in ("g", "m/s2", "cm/s2", "mg")}
    unit = min(errors, key=errors.__getitem__)
    if errors[unit] < _NEAR / 2:
        return unit
    return next((f"g/{n}" for n in _COUNTS_IN_A_G if may_be_counts and abs(size / n - 1) < _NEAR), None)


def _steady_parts(values: Floats, dt: float, seconds: float = _STEADY_SECONDS) -> Floats:
    parts = int(np.clip(len(values) * dt / seconds, 1, min(len(values), 4000 / seconds)))
    return np.array([part.mean(axis=0) for part in np.array_split(values, parts)])


def _turning_size(values: Floats, dt: float) -> float:
    """The size of a vector that keeps its length while it sweeps round, as shaking does not; or else 0."""
    for vectors in (values, _steady_parts(values, dt, _BRIEF_SECONDS / 2)):
        low, usual = np.quantile(np.linalg.norm(vectors, axis=1), [0.1, 0.5])
        _, across, along = np.linalg.eigvalsh(vectors.T @ vectors)
        if len(vectors) >= _ENOUGH_TO_JUDGE and low > 0.75 * usual and across > 0.1 * along:
            return float(usual)
    return 0.0


def _steady_size(values: Floats, dt: float) -> float:
    return float(np.median(np.linalg.norm(_steady_parts(values, dt), axis=1)))


def _angle(vectors: Floats, other: Floats) -> Floats:
    return np.arctan2(np.linalg.norm(np.cross(vectors, other), axis=-1), vectors @ other)


def _turns(values: Floats, dt: float) -> Floats:
    """How far gravity has swung at evenly spaced times, going by accelerations that include it."""
    parts = _steady_parts(values, dt)
    slow = _angle(parts, parts[len(parts) // 2])
    # A quick turn hides in those means. Unlike a sideways push, it does not lengthen the vector.
    brief = _steady_parts(values, dt, _BRIEF_SECONDS)
    sizes = np.linalg.norm(brief, axis=1)
    quick = _angle(brief, np.median(brief, axis=0)) * (sizes < 1.05 * np.quantile(sizes, 0.25))
    return quick if slow.max() <= _TURN_REFUSED < quick.max() else slow


def _check_held_steady(reading: Reading, turns: Floats, dt: float) -> None:
    when = (np.argmax(turns) + 0.5) / len(turns) * len(reading.values) * dt
    turned = f"turned by {turns.max() / DEG:.0f}°, about {when:.0f} s into the stretch that was read"
    if turns.max() > _TURN_REFUSED:
        raise reading.error(f"the device was {turned}, so it has no one vertical. {_ADVICE}")
    if turns.max() > _TURN_NOTED:
        reading.notes.append(f"The device was {turned}. That tilt is felt as a sideways acceleration.")


def _rotate_upright(reading: Reading, upward: Floats) -> None:
    """Turn the axes so that z is up and x lies under the device's x, or y under its y if x stands on end."""
    up = upward / np.linalg.norm(upward)
    east = np.eye(3)[0] - up[0] * up if abs(up[0]) < 0.9 else np.cross(np.eye(3)[1], up)
    east /= np.linalg.norm(east)
    reading.values = reading.values @ np.column_stack([east, np.cross(up, east), up])
    tilt = float(_angle(up, np.eye(3)[2]))
    if tilt >= 0.5 * DEG:
        reading.channels = [Channel("", vertical) for vertical in (False, False, True)]
        reading.notes.append(f"The device lay {tilt / DEG:.0f}° from flat; its axes were turned to put z up.")
    else:
        reading.channels = [Channel(c.label, index == 2) for index, c in enumerate(reading.channels)]


def _remove_offsets(reading: Reading, offsets: Floats) -> None:
    holds_gravity = False
    for channel, values, offset in zip(reading.channels, reading.values.T, offsets, strict=True):
        steady, what = values.mean(), quoted(channel.label) if channel.label else "it"
        if channel.vertical and _is_gravity(abs(steady)):
            values[:], holds_gravity = np.sign(steady) * (values - steady), True
            reading.notes.append(f"Removed gravity ({abs(steady) / G:.3f} g) from the vertical.")
        elif abs(offset) > (1 + _NEAR) * G:
            raise reading.error(f"{what} rests at {offset / G:.3g} g, more than gravity. Check its unit.")
        elif offset:
            values -= offset
            reading.notes.append(f"Removed a steady offset of {offset / G:.3g} g from {what}.")
        elif abs(steady) > _PUSH_NOTED:
            reading.notes.append(
                f"{channel.label or 'It'} averages {steady / G:.3g} g, which is played as a push."
            )
    if reading.free_axes and reading.channels[2].vertical and not holds_gravity:
        reading.notes.append("It holds no gravity to find the vertical by, so its z was taken to point up.")
