"""Synthetic earthquakes: white noise under a Saragoni–Hart envelope, through the Clough–Penzien filter."""

import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.measures import intensity
from castle_sim.motion.record import AXES, Record
from castle_sim.motion.series import filtered
from castle_sim.units import G

DEFAULT_PEAK = 0.3 * G
DEFAULT_SECONDS = 20.0
SHORTEST_SECONDS = 0.5
DT = 0.01

# The usual figures for firm ground: rad/s, and damping ratios.
_SOIL_OMEGA, _SOIL_DAMPING = 15.0, 0.6
_HIGH_PASS_OMEGA, _HIGH_PASS_DAMPING = 1.5, 0.6
_LOW_PASS_HZ = 20.0  # The model's tail is too long: uncut, sample-to-sample noise would set the peak.

_STRONGEST_AT = 0.2  # Share of the duration.
_FINAL_LEVEL = 0.05  # Of the envelope's height.
_RELATIVE_PEAKS = (1.0, 0.85, 0.65)


def synthetic_quake(
    rng: np.random.Generator | int,
    *,
    peak: float | None = None,
    shindo: float | None = None,
    seconds: float | None = None,
) -> Record:
    """Three independent components, scaled to a horizontal `peak` or to a `shindo`; by default to 0.3 g.

    `rng`, or a seed, picks the quake. `peak` is in m/s², and it lasts `seconds`, or 20. `Recorded` plays it.
    """
    if peak is not None and shindo is not None:
        raise InputError("A quake is scaled to a peak or to a shindo: give one of them, not both.")
    seconds = DEFAULT_SECONDS if seconds is None else seconds
    if not SHORTEST_SECONDS <= seconds <= MAX_SECONDS:
        raise InputError(f"A quake lasts from {SHORTEST_SECONDS:g} to {MAX_SECONDS:g} s, not {seconds:g} s.")
    record = _unit_quake(np.random.default_rng(rng), round(seconds / DT) + 1)
    if shindo is None:
        return record.scaled(DEFAULT_PEAK if peak is None else peak)
    unscaled = intensity(record)
    assert unscaled is not None  # It moves, and is long enough.
    return record.scaled(10 ** ((shindo - unscaled) / 2))


def _unit_quake(rng: np.random.Generator, samples: int) -> Record:
    # The envelope comes before the filter, so that it cannot put back the drift that the filter takes out.
    noise = rng.standard_normal((samples, 3)) * _envelope(np.linspace(0.0, 1.0, samples))[:, None]
    shaking = filtered(noise, DT, _ground_response)
    shaking *= _RELATIVE_PEAKS / np.abs(shaking).max(axis=0)
    return Record(DT, dict(zip(AXES, shaking.T, strict=True)), names=("synthetic quake",))


def _envelope(progress: Floats) -> Floats:
    power = math.log(_FINAL_LEVEL) / (1 - 1 / _STRONGEST_AT - math.log(_STRONGEST_AT))
    relative = progress / _STRONGEST_AT
    return (relative * np.exp(1 - relative)) ** power


def _ground_response(hz: Floats) -> Floats:
    """The complex gain, which is causal: the ground does not move before the noise begins."""
    s = 2j * np.pi * hz
    soil = 2 * _SOIL_DAMPING * _SOIL_OMEGA * s + _SOIL_OMEGA**2
    high_pass = s**2 / (s**2 + 2 * _HIGH_PASS_DAMPING * _HIGH_PASS_OMEGA * s + _HIGH_PASS_OMEGA**2)
    scaled = 1j * hz / _LOW_PASS_HZ
    low_pass = 1 / (scaled**2 + math.sqrt(2) * scaled + 1)
    return soil / (s**2 + soil) * high_pass * low_pass
