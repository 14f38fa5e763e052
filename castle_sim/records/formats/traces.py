"""Seismic traces, each named by a SEED code: SLIST and TSPAIR text, and SAC and miniSEED through ObsPy."""

import io
import re
import warnings
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError, import_extra
from castle_sim.motion.record import AXES
from castle_sim.records.channels import channel_named, declared_unit
from castle_sim.records.formats.header import Header, sections
from castle_sim.records.reading import MAX_SAMPLES, Reading
from castle_sim.records.text import (
    NUMBER,
    NoAcceleration,
    Text,
    TextLine,
    not_acceleration,
    read_run,
    take_promised,
    to_number,
)

_TITLE = re.compile(r"\W{0,80}TIMESERIES\s+\w*_", re.I)
_DESCRIPTION = re.compile(
    rf"\W*TIMESERIES\s+([^\s,]+),\s*(\d{{1,12}}) samples,\s*({NUMBER}) sps,\s*([^\s,]+),\s*"
    r"(SLIST|TSPAIR),[^,]*,?(.*)",
    re.I,
)
# A SEED code whose instrument is not N, L or G. The names EW1 and EW2 are KiK-net's directions.
_OTHER_INSTRUMENT = re.compile(r"(?!EW)[BCDEFHLMS][^NLG]\w")
_MINISEED = re.compile(rb"[\d \0]{6}[DRQMV][ \0]")
_SAC_VERSION = slice(304, 308)
_SAC_VERSIONS = (b"\6\0\0\0", b"\0\0\0\6", b"\7\0\0\0", b"\0\0\0\7")  # In either byte order.
_SAC_QUANTITIES = {6: "displacement", 7: "velocity"}
_SAC_TIME_SERIES, _SAC_ACCELERATION, _SAC_VOLTS = 1, 8, 50
_SAC_DIRECTIONS = {0: "up", 90: "0", 180: "down"}  # By CMPINC, the angle from straight up.
_FAINTEST_NM_S2 = 1000  # A trace that stays under this was marked IACC without being put in nm/s².


def read_slist(text: Text) -> list[Reading] | None:
    if not any(_DESCRIPTION.match(line.text) for line in text.head()):
        return None
    headers = sections(text, "SLIST", _TITLE)
    ends = [header.lines[0].number for header in headers[1:]] + [len(text.lines) + 1]
    return _refuse_gaps([_read_slist_trace(header, end) for header, end in zip(headers, ends, strict=False)])


def read_binary_traces(name: str, data: bytes) -> list[Reading] | None:
    if _MINISEED.match(data) and b"\0" in data:
        kind, code = "miniSEED", "MSEED"
    elif data[_SAC_VERSION] in _SAC_VERSIONS:
        kind, code = "SAC", "SAC"
    else:
        return None
    # The headers come first, because a compressed file may unpack to far more than it weighs.
    headers = [trace.stats for trace in _stream(name, data, kind, code, headonly=True)]
    if code == "MSEED" and len(data) % min((header.mseed.record_length for header in headers), default=1):
        raise InputError(f"{name}: this miniSEED file is cut short or damaged: it ends within a record.")
    if sum(header.npts for header in headers) > len(AXES) * MAX_SAMPLES:
        raise InputError(f"{name}: a record may have at most {MAX_SAMPLES:,} samples of each component.")
    return _refuse_gaps([_from_obspy(name, kind, trace) for trace in _stream(name, data, kind, code)])


def align(readings: list[Reading]) -> None:
    """Traces seldom start together, so cut each to the latest start. Refuse traces of different times."""
    timed = [(r, r.began, r.dt) for r in readings if r.began is not None and r.dt and r.dt >= 1e-9]
    latest = max((began for _, began, _ in timed), default=0.0)
    for reading, began, dt in timed:
        if not (samples := round((latest - began) / dt)):
            continue
        early = f"{reading.channels[0].label[:40]} starts {samples * dt:.4g} s before another trace"
        if samples >= len(reading.values) / 2:
            raise reading.error(f"{early}, so they are not of one motion. Give traces of the same time.")
        reading.values = reading.values[samples:]
        reading.notes.append(f"{early}; that was cut off.")


def _read_slist_trace(header: Header, end: int) -> Reading:
    text, title = header.text, header.lines[0]
    if not (match := _DESCRIPTION.match(title.text)):
        raise text.error("cannot read this TIMESERIES line.", title.number)
    source, count, rate, start, kind, units = match.groups()
    numbers = read_run(text, title.number, before=end, skip=kind.upper() == "TSPAIR")
    values = take_promised(text, numbers, int(count), end)
    code = ".".join(source.upper().split("_")[:4])
    reading = _trace(text.name, kind.upper(), code, values, to_number(rate) or 0.0, _timestamp(start))
    if "count" in units.lower():
        reading.raw = "counts"
    elif unit := declared_unit(text, TextLine(title.number, units)):
        reading.channels, reading.raw = [channel_named(code.split(".")[-1], unit, label=code)], None
    return _checked_by_code(reading, says_acceleration=bool(reading.channels[0].unit))


def _timestamp(start: str) -> float | None:
    try:
        return datetime.fromisoformat(start.upper()).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _stream(name: str, data: bytes, kind: str, code: str, headonly: bool = False) -> Any:
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        obspy = import_extra("obspy", "seismic", f"{name}: reading {kind}")
        try:
            stream = obspy.read(io.BytesIO(data), format=code, headonly=headonly, check_compression=False)
        except Exception as error:  # ObsPy raises many kinds, and plain Exception too.
            raise _damaged(name, kind, error) from error
    for complaint in complaints:
        # It skips a broken record with only a warning.
        if re.search(r"end of file|corrupt|integrity|not enough|not a SEED", str(complaint.message), re.I):
            raise _damaged(name, kind, complaint.message)
    return stream


def _damaged(name: str, kind: str, cause: object) -> InputError:
    said = " ".join(str(cause).split())[:120]
    return InputError(f"{name}: this {kind} file is cut short or damaged. ObsPy says: {said!r}")


def _from_obspy(name: str, kind: str, trace: Any) -> Reading:
    sac = trace.stats.get("sac", {})
    if quantity := _SAC_QUANTITIES.get(sac.get("idep")):
        raise NoAcceleration(f"{name}: {not_acceleration(quantity)}")
    is_series = sac.get("iftype", _SAC_TIME_SERIES) == _SAC_TIME_SERIES and sac.get("leven", 1)
    if not is_series or trace.data.dtype.kind not in "if" or not np.isfinite(trace.data).all():
        raise InputError(f"{name}: the trace {trace.id!r} is not an evenly sampled series of numbers.")
    rate, began = float(trace.stats.sampling_rate), trace.stats.starttime.timestamp
    reading = _trace(name, kind, trace.id, trace.data.astype(float), rate, began)
    channel = reading.channels[0]
    # Some programs write the dip as CMPINC, so it does not overrule a code such as HNE.
    if (direction := _SAC_DIRECTIONS.get(sac.get("cmpinc"))) and (
        channel.vertical is None or (channel.vertical and direction == "down")
    ):
        channel = channel_named(direction, None, label=channel.label)
    if sac.get("idep") == _SAC_VOLTS:
        reading.raw = "volts"
    elif sac.get("idep") == _SAC_ACCELERATION and np.abs(reading.values).max(initial=0) >= _FAINTEST_NM_S2:
        channel, reading.raw = replace(channel, unit="nm/s2"), None
    elif not reading.raw:
        reading.notes.append("Its unit is the one given. That is right only if the response was removed.")
    reading.channels = [channel]
    return _checked_by_code(reading, says_acceleration=sac.get("idep") == _SAC_ACCELERATION)


def _trace(name: str, kind: str, code: str, values: Floats, rate: float, began: float | None) -> Reading:
    channel = channel_named(code.split(".")[-1], None, label=code.strip("."))
    raw = "counts" if _are_counts(values) else None
    return Reading(name, kind, [channel], values[:, None], 1 / rate if rate else 0.0, raw=raw, began=began)


def _checked_by_code(reading: Reading, says_acceleration: bool) -> Reading:
    """Refuse the trace of a seismometer or another instrument, unless its file calls it an acceleration."""
    code = reading.channels[0].label.split(".")[-1]
    if _OTHER_INSTRUMENT.fullmatch(code) and (reading.raw or not says_acceleration):
        sensor = "a sensor of velocity" if code[1] in "HP" else "no accelerometer"
        reading.refusal = (
            f"it holds the {f'raw {reading.raw}' if reading.raw else 'trace'} of {code}, {sensor}. Give an "
            "accelerometer's trace such as HNE. Or remove the instrument's response, with acceleration as "
            f"the output, and rename the channel {code[0]}N{code[2]}."
        )
    return reading


def _are_counts(values: Floats) -> bool:
    """A digitiser's counts differ by whole numbers, even once their mean is taken out."""
    steps = np.diff(values)
    return bool(np.rint(steps).any() and np.abs(steps - np.rint(steps)).max() < 0.02)


def _refuse_gaps(readings: list[Reading]) -> list[Reading]:
    seen = set()
    for reading in readings:
        if (label := reading.channels[0].label) in seen:
            raise reading.error(
                f"the trace {label[:40]!r} has a gap or an overlap. Export one unbroken stretch."
            )
        seen.add(label)
    return readings
