"""Time in a record: reading it, choosing a stretch of it, and making it even."""

import math
import re

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.records.reading import MAX_DT, MAX_SAMPLES, MIN_DT, Reading, ReadOptions
from castle_sim.records.text import NUMBER, to_number

LONGEST_GAP = 0.5  # Seconds. Across a longer pause, a straight line would be an invention.
_SAME = 0.01  # Steps that differ by a smaller share than this are the same step, rounded.
_DAY = 86_400.0

_CLOCK = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}[ T_])?(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2})(?:([.,:])(\d{1,9}))?"
    r" ?(?:Z|UTC|[-+]\d\d:?\d\d)?"
)
_LABEL_END = r"[\s=:,;\"]{0,20}(?:[(\[](\w{1,7})[)\]][\s=:,;\"]{0,20})?"
_STEP_LABEL = r"dt|delta[ _]?t|time[ _]?step|sampl\w+[ _](?:interval|period)|spaced intervals? of"
_STEP = re.compile(rf"\b(?:{_STEP_LABEL})(?:_s)?{_LABEL_END}({NUMBER}) ?(ms)?", re.I)
_RATE = re.compile(rf"\b(?:fs|sampl\w+[ _](?:rate|freq\w*)){_LABEL_END}({NUMBER}) ?(khz)?", re.I)
_LOOSE_RATE = re.compile(
    r"(?<![a-z])(?:sampl(?:e|ing)[ _]?(?:rate|freq\w*)|odr|sampled at"
    r"|(?:(?:data|output|log)[ _]?|^|(?<=[#,;:] ))rate(?=[^,;]{0,20}hz))"
    rf"(?:_hz)?{_LABEL_END}({NUMBER}) ?(khz)?"
    r"(?![\d.]| ?(?:ms|baud|k?bps|k?bit))",
    re.I,
)
_RATE_FIRST = re.compile(rf"(?<![\d.])()({NUMBER}) ?(?:sps\b|samples(?:/| per )s|(k?hz) sampl)", re.I)
_SMALL_UNITS = (("nanoseconds", 1e-9), ("microseconds", 1e-6), ("milliseconds", 1e-3))


def clock_seconds(cell: str) -> float | None:
    """Seconds since midnight of a time such as 14:03:07.250. Any date before it is ignored."""
    if ":" not in cell or not (match := _CLOCK.fullmatch(cell.strip())):
        return None
    hours, minutes, seconds, mark, digits = match.groups("0")
    fraction = int(digits) / 1000 if mark == ":" and len(digits) <= 3 else float(f"0.{digits}")
    return 3600 * int(hours) + 60 * int(minutes) + int(seconds) + fraction


def unwrap_midnight(seconds: Floats) -> Floats:
    return np.unwrap(seconds, period=_DAY)


def step_in_prose(lines: list[str]) -> float | None:
    """The time step that the lines above a table give, as a step or as a rate."""
    for line in lines:
        if (match := _STEP.search(line)) and (step := to_number(match[2])):
            return step / 1000 if (match[1] or match[3] or "").lower().startswith("m") else step
        if (match := _RATE.search(line)) and (rate := to_number(match[2])):
            return _step_at(rate, match)
    for line in lines:
        if (match := _LOOSE_RATE.search(line) or _RATE_FIRST.search(line)) and (rate := to_number(match[2])):
            return _step_at(rate, match)
    return None


def _step_at(rate: float, match: re.Match[str]) -> float:
    return 1 / rate / (1000 if (match[1] or match[3] or "").lower() == "khz" else 1)


def in_seconds(reading: Reading, times: Floats, unit: float | None, dt: float | None) -> Floats | None:
    """A time column in seconds; None if it only counts the samples."""
    steps = np.diff(times)
    if unit is not None or not (steps > 0).any():
        return times * (unit or 1.0)
    step = float(np.median(steps[steps > 0]))
    if step < 1 or _is_clock_to_the_second(times, steps):
        return times
    if (steps == 1).all() and times[0] <= 1:
        if dt is None:
            problem = "its times count 1, 2, 3, in no stated unit. Give the time step with --dt (dt_s)."
            raise reading.error(problem, 0)
        reading.notes.append("Its times only count the samples, and were ignored.")
        return None
    if step == 1 and dt is not None:
        reading.notes.append("Its times count the samples, and were multiplied by the time step.")
        return (times - times[0]) * dt
    # No record is sampled as seldom as once a second, so the unit is the smallest that leaves 1 ms or more.
    name, size = next((pair for pair in _SMALL_UNITS if step * pair[1] >= 0.999e-3), _SMALL_UNITS[-1])
    reading.notes.append(f"Its times have no unit, and go up by {step:g}: they were taken as {name}.")
    return (times - times[0]) * size


def _is_clock_to_the_second(times: Floats, steps: Floats) -> bool:
    return bool(np.mean(steps == 0) > 0.8 and abs(times[0]) < 1e10)


def resample_evenly(reading: Reading, options: ReadOptions) -> float:
    """Cut the reading to the user's stretch, space its samples evenly, and return their step."""
    if len(reading.values) < 2:
        raise reading.error(f"a record needs at least two samples, and this has {len(reading.values)}.")
    if reading.times is None:
        dt = _stated_step(reading, options.dt)
        reading.values = reading.values[
            _time_window(reading, np.arange(len(reading.values), dtype=float) * dt, options)
        ]
        return dt
    times, restarts = _join_restarts(reading.times - reading.times[0], reading.restarts)
    kept = _time_window(reading, times, options)
    if at := next((sample for sample in restarts if kept.start < sample < kept.stop), None):
        raise reading.error(
            f"the logger starts again here. Choose one run with --end {times[at - 1]:.9g} or "
            f"--start {times[at]:.9g} (end_s, start_s).",
            at,
        )
    _check_order(reading, times, kept, options.dt)
    times, reading.values = times[kept], reading.values[kept]
    if options.dt is not None and _are_rounded_steps(times, options.dt):
        return options.dt
    dt = _resample(reading, times)
    _check_agrees(reading, dt, options.dt)
    return dt


def _join_restarts(times: Floats, headers: list[int]) -> tuple[Floats, list[int]]:
    """Where time goes back at a repeated header, put the new run one step after the last, and say where."""
    restarts = [sample for sample in headers if 0 < sample < len(times) and times[sample] < times[sample - 1]]
    if not restarts:
        return times, []
    steps, at = np.diff(times), np.array(restarts)
    shifts = np.zeros(len(times))
    shifts[at] = max(float(np.median(steps)), MIN_DT) - steps[at - 1]
    return times + np.cumsum(shifts), restarts


def _are_rounded_steps(times: Floats, dt: float) -> bool:
    """Whether the times are steps of `dt`, written too coarsely to tell one row from the next."""
    steps = np.diff(times)
    return bool(
        np.median(steps) == 0 and abs(steps.sum() - len(steps) * dt) <= steps.max() + _SAME * steps.sum()
    )


def _stated_step(reading: Reading, given: float | None) -> float:
    if reading.dt is None:
        if given is None:
            raise reading.error("it has no time column. Give the seconds between samples with --dt (dt_s).")
        return given
    _check_step(reading, reading.dt)
    _check_agrees(reading, reading.dt, given)
    return reading.dt


def _check_step(reading: Reading, dt: float) -> None:
    if not MIN_DT <= dt <= MAX_DT:
        raise reading.error(f"its time step is {dt:g} s, and must be from {MIN_DT:g} to {MAX_DT:g} s.")


def _check_agrees(reading: Reading, dt: float, given: float | None) -> None:
    if given is not None and not math.isclose(dt, given, rel_tol=_SAME):
        raise reading.error(
            f"its own time step is {dt:.4g} s, not the {given:g} s given with --dt (dt_s). "
            "To change its speed, use --time-scale (time_scale)."
        )


def _time_window(reading: Reading, times: Floats, options: ReadOptions) -> slice:
    if options.start is None and options.end is None:
        return slice(0, len(times))
    start, end, last = options.start or 0.0, options.end or math.inf, times.max()
    inside = np.flatnonzero((times >= start - MIN_DT / 10) & (times <= end + MIN_DT / 10))
    if len(inside) < 2:
        until = "" if options.end is None else f" to {end:g} s"
        raise reading.error(f"it lasts {last:.6g} s, and has fewer than two samples from {start:g} s{until}.")
    reading.notes.append(f"Kept {start:g} s to {min(end, last):.6g} s of its {last:.6g} s.")
    return slice(inside[0], inside[-1] + 1)


def _check_order(reading: Reading, times: Floats, kept: slice, dt: float | None) -> None:
    """Time must go forward, in steps fine enough to follow the motion, and without a pause."""
    steps = np.diff(times[kept])
    if (steps < 0).any():
        at = kept.start + int(np.argmax(steps < 0)) + 1
        raise reading.error(f"time goes back here, by {times[at - 1] - times[at]:.6g} s.", at)
    usual = float(np.median(steps[steps > 0])) if steps.any() else math.inf
    if usual == math.inf or (np.median(steps) == 0 and usual >= 0.1 and dt is None):
        problem = "many rows share each time. Export finer times, or give the time step with --dt (dt_s)."
        raise reading.error(problem, kept.start + 1)
    if steps.max() > max(LONGEST_GAP, 10 * usual) or (len(steps) == 1 and usual > MAX_DT):
        at = kept.start + int(np.argmax(steps)) + 1
        raise reading.error(
            f"the recording pauses from {times[at - 1]:.6g} s to {times[at]:.6g} s. "
            "Choose one side with --start or --end (start_s, end_s).",
            at,
        )


def _resample(reading: Reading, times: Floats) -> float:
    times = _merge_repeats(reading, times - times[0])
    steps, samples = np.diff(times), len(times)
    usual = float(np.median(steps))
    _check_step(reading, usual)
    if np.mean(np.abs(steps - usual) < _SAME * usual) > 0.8:
        # A steady clock that lost a few rows keeps its step, and so its own samples.
        filled = round(times[-1] / usual) + 1
        samples = filled if samples < filled <= min(2 * samples, MAX_SAMPLES) else samples
    dt = float(f"{times[-1] / (samples - 1):.7g}")
    _check_step(reading, dt)
    even = np.linspace(0.0, times[-1], samples)
    if samples != len(times) or np.abs(times - even).max() > _SAME * dt:
        reading.values = np.column_stack([np.interp(even, times, column) for column in reading.values.T])
        spread = f"{steps.min() * 1000:.3g} to {steps.max() * 1000:.3g} ms apart"
        reading.notes.append(
            f"Its samples were uneven, {spread}, and were resampled every {dt * 1000:.4g} ms."
        )
    return dt


def _merge_repeats(reading: Reading, times: Floats) -> Floats:
    distinct, first, counts = np.unique(times, return_index=True, return_counts=True)
    if len(distinct) < len(times):
        reading.values = np.add.reduceat(reading.values, first) / counts[:, None]
        reading.notes.append(
            f"Rows that share a time were averaged, leaving {len(distinct):,} of {len(times):,}."
        )
    return distinct
