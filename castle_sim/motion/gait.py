"""How a person moves a castle: the displacements of lifting, walking and setting down, over time."""

import math
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.series import integral

LIFT_HEIGHT = 0.1
STEP_HZ = (1.6, 2.0)
WRIST_HZ = (0.2, 0.5)
BUMP_SECONDS = 0.04

# Peak accelerations, as shares of a style's.
_LIFT_SHARE = 0.5
_START_SHARE = 0.5
_TURN_SHARE = 0.3
_BUMP_SHARE = 2.0
_BUMP_SIDEWAYS_SHARE = 0.5

# (multiple of the step frequency, relative acceleration). A body sways once in two steps.
_STEP_HARMONICS = ((1.0, 1.0), (2.0, 0.2), (3.0, 0.07))
_SWAY_HARMONICS = ((0.5, 1.0), (1.5, 0.2), (2.5, 0.07))

_SHORTEST_START_SECONDS = 1.0
_SHORTEST_TURN_SECONDS = 1.5
_SHORTEST_CRUISE_SECONDS = 2.5
_EASE_SLOPE = 1.875  # The steepest slope of `ease`.
_EASE_CURVATURE = 5.774  # Its largest second derivative.


@dataclass(frozen=True)
class Style:
    """How roughly a castle is carried. The figures are assumptions, not measurements."""

    name: str
    peak: float  # m/s², of each of sway, surge and bounce.
    tilt: float  # Radians, of each of roll and pitch.
    speed: float  # m/s, on a walk that is long enough to reach it.

    def scaled(self, briskness: float) -> "Style":
        return Style(self.name, self.peak * briskness, self.tilt * briskness, self.speed * briskness)

    @property
    def lift_seconds(self) -> float:
        return math.sqrt(_EASE_CURVATURE * LIFT_HEIGHT / (_LIFT_SHARE * self.peak))


@dataclass(frozen=True)
class Route:
    """A walk that sets off along +x and turns in the middle. Times count from the first step."""

    speed: float
    turn: float
    seconds: float
    start_seconds: float  # Stopping takes as long.
    turn_seconds: float

    @classmethod
    def plan(cls, style: Style, distance: float, turn: float) -> "Route":
        """The quickest walk whose start, turn and stop keep within their shares of the style's peak."""
        start_per_speed = _EASE_SLOPE / (_START_SHARE * style.peak)
        turn_per_speed = _EASE_SLOPE * abs(turn) / (_TURN_SHARE * style.peak)
        # The turn may take two thirds of the time, and so may the start.
        unhurried = math.sqrt(1.5 * max(start_per_speed, turn_per_speed) * distance)
        cruise = max(distance / style.speed, unhurried, _SHORTEST_CRUISE_SECONDS)
        speed = distance / cruise
        start = max(start_per_speed * speed, _SHORTEST_START_SECONDS)
        turning = max(turn_per_speed * speed, _SHORTEST_TURN_SECONDS)
        return cls(speed, turn, cruise + start, start, turning)

    @property
    def turn_start(self) -> float:
        return (self.seconds - self.turn_seconds) / 2

    def pace(self, times: Floats) -> Floats:
        """The speed, as a share of the highest."""
        return plateau(times, self.seconds, self.start_seconds)

    def heading(self, times: Floats) -> Floats:
        return self.turn * ease((times - self.turn_start) / self.turn_seconds)


def ease(progress: Floats) -> Floats:
    """From 0 to 1 with the least jerk, as an arm reaches."""
    share = np.clip(progress, 0.0, 1.0)
    return share**3 * (10 - 15 * share + 6 * share**2)


def plateau(times: Floats, seconds: float, ramp: float) -> Floats:
    """Eases up to 1 from time 0, and is back at 0 by `seconds`."""
    return ease(times / ramp) * ease((seconds - times) / ramp)


def walk(style: Style, route: Route, times: Floats, rng: np.random.Generator) -> Floats:
    """(times, 3): the path, with the surge, sway and bounce of each step."""
    dt = times[1] - times[0]
    pace, heading = route.pace(times), route.heading(times)
    forward = np.column_stack([np.cos(heading), np.sin(heading), np.zeros_like(heading)])
    left = np.cross([0.0, 0.0, 1.0], forward)
    path = integral(forward * (route.speed * pace)[:, None], dt)

    step_hz = rng.uniform(*STEP_HZ)
    surge, sway, bounce = (
        style.peak * pace * _oscillation(harmonics, step_hz, times, rng)
        for harmonics in (_STEP_HARMONICS, _SWAY_HARMONICS, _STEP_HARMONICS)
    )
    # Sway gives way to the pull of the turn, so that the two together keep near the style's peak.
    sway *= 1 - np.abs(route.speed * pace * np.gradient(heading, dt)) / style.peak
    return path + surge[:, None] * forward + sway[:, None] * left + np.outer(bounce, [0.0, 0.0, 1.0])


def wrist(style: Style, times: Floats, rng: np.random.Generator) -> Floats:
    """(times, 2): a slow roll and pitch."""
    hz, phase = rng.uniform(*WRIST_HZ, size=2), rng.uniform(0, math.tau, size=2)
    return style.tilt * np.sin(math.tau * hz * times[:, None] + phase)


def lift_and_set_down(style: Style, times: Floats, touchdown: float, skid: float | None) -> Floats:
    """(times, 3): up from time 0, and down by `touchdown` with a bump that skids towards `skid`."""
    lowering = (times - touchdown) / style.lift_seconds + 1
    # The hand is still moving when the floor meets the table, which stops it within the bump.
    approach = ease(lowering) * (1 - ease((times - touchdown) / BUMP_SECONDS))
    overrun = integral(approach, times[1] - times[0]) * style.peak * BUMP_SECONDS / _EASE_SLOPE
    drop = _BUMP_SHARE * overrun
    height = LIFT_HEIGHT * ease(times / style.lift_seconds) - (LIFT_HEIGHT - drop[-1]) * ease(lowering) - drop
    sideways = (0.0, 0.0) if skid is None else (math.cos(skid), math.sin(skid))
    return np.column_stack([np.outer(_BUMP_SIDEWAYS_SHARE * overrun, sideways), height])


def _oscillation(
    harmonics: tuple[tuple[float, float], ...], step_hz: float, times: Floats, rng: np.random.Generator
) -> Floats:
    """The displacement of a periodic motion, with seeded phases, whose acceleration peaks at 1 m/s²."""
    multiples, weights = np.transpose(harmonics)
    omega = math.tau * step_hz * multiples
    waves = np.sin(omega * times[:, None] + rng.uniform(0, math.tau, size=len(omega)))
    return -(waves @ (weights / omega**2)) / np.abs(waves @ weights).max()
