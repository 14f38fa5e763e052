"""Gravity in a recording: it tells the unit and which way is up, and then it is taken out."""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.units import UNITS
from castle_sim.units import DEG, G

_STEADY_SECONDS = 2.0  # Shaking and walking average out over this long.
_NEAR = 0.15  # A steady reading within this share of 1 g is gravity.
_TURN_NOTED, _TURN_REFUSED = 10 * DEG, 35 * DEG
_OFFSET_NOTED = 0.05 * G


def unit_from_gravity(reading: Reading, dt: float) -> str | None:
    """The unit in which three axes steadily read 1 g."""
    if len(reading.channels) < 3:
        return None
    size = _steady_size(reading.values, dt)
    errors = {unit: abs(size * UNITS[unit] / G - 1) for unit in ("g", "m/s2", "cm/s2", "mg")}
    unit = min(errors, key=errors.__getitem__)
    return unit if errors[unit] < _NEAR / 2 else None


def remove_gravity(reading: Reading, dt: float) -> None:
    """Level a device's axes, and take gravity out of the vertical. The values are in m/s² by now."""
    if reading.free_axes and _is_gravity(_steady_size(reading.values, dt)):
        _check_held_steady(reading, dt)
        gravity = reading.values.mean(axis=0)
        reading.values = reading.values - gravity
        reading.notes.append(f"Removed gravity ({np.linalg.norm(gravity) / G:.3f} g).")
        _level(reading, gravity)
    elif reading.free_axes and reading.up is not None and np.linalg.norm(reading.up) > 0:
        _level(reading, reading.up)
    else:
        _remove_from_vertical(reading)
    for channel, offset in zip(reading.channels, reading.values.mean(axis=0), strict=True):
        if abs(offset) > _OFFSET_NOTED:
            what = channel.label or "It"
            reading.notes.append(f"{what} averages {offset / G:.3g} g, which was left in: is the unit right?")


def _is_gravity(size: float) -> bool:
    return abs(size / G - 1) < _NEAR


def _steady_parts(values: Floats, dt: float) -> Floats:
    parts = int(np.clip(len(values) * dt / _STEADY_SECONDS, 1, min(len(values), 2000)))
    return np.array([part.mean(axis=0) for part in np.array_split(values, parts)])


def _steady_size(values: Floats, dt: float) -> float:
    return float(np.median(np.linalg.norm(_steady_parts(values, dt), axis=1)))


def _angle(vectors: Floats, other: Floats) -> Floats:
    return np.arctan2(np.linalg.norm(np.cross(vectors, other), axis=-1), vectors @ other)


def _check_held_steady(reading: Reading, dt: float) -> None:
    parts = _steady_parts(reading.values, dt)
    turns = _angle(parts, parts[len(parts) // 2])
    when = (np.argmax(turns) + 0.5) / len(parts) * len(reading.values) * dt
    turned = f"turned by {turns.max() / DEG:.0f}°, about {when:.0f} s into the stretch that was read"
    if turns.max() > _TURN_REFUSED:
        advice = "Choose a steady stretch with --start and --end (start_s, end_s)."
        raise reading.error(f"the device was {turned}, so it has no one vertical. {advice}")
    if turns.max() > _TURN_NOTED:
        reading.notes.append(f"The device was {turned}. That tilt is felt as a sideways acceleration.")


def _level(reading: Reading, upward: Floats) -> None:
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


def _remove_from_vertical(reading: Reading) -> None:
    for index, channel in enumerate(reading.channels):
        steady = reading.values[:, index].mean()
        if channel.vertical and _is_gravity(abs(steady)):
            reading.values[:, index] = np.sign(steady) * (reading.values[:, index] - steady)
            reading.notes.append(f"Removed gravity ({abs(steady) / G:.3f} g) from the vertical.")
            return
    if reading.free_axes and reading.channels[2].vertical:
        reading.notes.append("It holds no gravity to find the vertical by, so its z was taken to point up.")
