"""Sensor Logger saves each sensor in its own file. All have one header, so only names tell them apart."""

import csv
import re
from pathlib import PurePath

import numpy as np

from castle_sim.records.reading import File, Reading
from castle_sim.records.tables.table import SENSOR_LOGGER, read_table
from castle_sim.records.text import Text
from castle_sim.units import G

_OTHER_SENSORS = re.compile(r"gyroscope|magnetometer|orientation|^gravity\b")
_CHOICES = (("totalacceleration",), ("accelerometer", "gravity"), ("accelerometeruncalibrated",))
_ADVICE = "Give the whole zip, TotalAcceleration.csv, or Accelerometer.csv together with Gravity.csv."


def best_files(members: list[str]) -> list[str]:
    """Those to read of an export's files; none if it is not one export of this app."""
    by_sensor = {_sensor(member): member for member in members}
    if len(by_sensor) < len(members) or not by_sensor.keys() & {"metadata", "totalacceleration", "gravity"}:
        return []
    best = next((choice for choice in (*_CHOICES, ("accelerometer",)) if by_sensor.keys() >= set(choice)), ())
    return [by_sensor[sensor] for sensor in (*best, "metadata") if best and sensor in by_sensor]


def split_companions(files: list[File]) -> tuple[list[File], dict[str, File]]:
    """The files to read, and by sensor any Gravity.csv and Metadata.csv that come with an acceleration."""
    if not any("accel" in _sensor(name) for name, _ in files):
        return files, {}
    companions = {_sensor(file[0]): file for file in files if _sensor(file[0]) in ("gravity", "metadata")}
    return [file for file in files if _sensor(file[0]) not in companions], companions


def complete(reading: Reading, others: dict[str, File]) -> None:
    """Add gravity from its own file, and undo an iPhone's signs."""
    if reading.format != SENSOR_LOGGER:
        reading.notes += [f"Ignored {PurePath(name).name}." for name, _ in others.values()]
        return
    sensor = _sensor(reading.name)
    if _OTHER_SENSORS.search(sensor):
        raise reading.error(f"by its name this is another sensor's file. {_ADVICE}")
    if not reading.free_axes:
        return
    steady = reading.values.mean(axis=0)
    is_raw = "uncalibrated" in sensor
    if is_raw:
        reading.usual_unit = None  # It is g on an iPhone, and m/s² on Android.
    adds_gravity = "gravity" in others and not is_raw and np.linalg.norm(steady) < G / 2
    if adds_gravity:
        _add_gravity(reading, read_table(Text.of(*others["gravity"]), None))
        steady = reading.values.mean(axis=0)

    in_g = abs(np.linalg.norm(steady) - 1) < 0.15
    is_reversed = _is_reversed(Text.of(*others["metadata"])) if "metadata" in others else None
    if is_reversed or (is_reversed is None and in_g and (is_raw or steady[2] < 0)):
        reading.values = -reading.values
        reading.notes.append("An iPhone reverses all three axes, and that was undone.")
    elif is_reversed is None and adds_gravity and steady[2] < 0:
        reading.values = -reading.values
        reading.notes.append("It was taken for an iPhone lying face up, whose reversed axes were undone.")
    elif is_reversed is None and sensor == "accelerometer" and not adds_gravity:
        reading.notes.append("If it is from an iPhone, its axes are reversed. Give Gravity.csv as well.")


def _sensor(name: str) -> str:
    """The sensor in a name such as "Gravity (1).csv"."""
    return re.sub(r"(?: ?\(\d+\)|[ -]\d+)?(?:\.\w+)?$", "", PurePath(name).name[-200:].lower())


def _add_gravity(reading: Reading, gravity: Reading) -> None:
    times, own = reading.times, gravity.times
    if gravity.format != SENSOR_LOGGER or times is None or own is None or not gravity.free_axes:
        raise gravity.error("this is not Sensor Logger's Gravity.csv, with seconds_elapsed, x, y and z.")
    if (np.diff(own) < 0).any() or max(abs(own[0] - times[0]), abs(own[-1] - times[-1])) > 1:
        raise gravity.error(
            f"it runs from {own[0]:.4g} to {own[-1]:.4g} s, and the acceleration from {times[0]:.4g} to "
            f"{times[-1]:.4g} s. Give two whole files of one recording."
        )
    reading.values = reading.values + np.column_stack([np.interp(times, own, g) for g in gravity.values.T])
    reading.notes.append(f"{PurePath(gravity.name).name} was added to it, to find the vertical.")


def _is_reversed(metadata: Text) -> bool | None:
    """Whether it is from an iPhone that was not set to standardise its axes. None if it does not say."""
    lines = [line.text.lower() for line in metadata.head()[:2]]
    separator = max(",;\t", key=lines[0].count)
    facts = next(csv.DictReader(lines, delimiter=separator), {})
    if not facts.get("platform"):
        return None
    return facts["platform"] == "ios" and facts.get("standardisation") != "true"
