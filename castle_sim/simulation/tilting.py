"""A castle's limits found by simulation: a steady sideways acceleration that grows until it falls.

A fall takes time to show, so a ramp reads high unless it is very slow. This one is quick while the cards
are still, and all but waits while they move.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.building.settling import CARD_REACH, STILL_WITHIN
from castle_sim.cards.poses import Poses, turned
from castle_sim.castle.model import Castle
from castle_sim.motion.base import towards
from castle_sim.motion.series import eased
from castle_sim.motion.steered import SteadyLoad
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import Fall, Mechanism
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM, G

QUICKEST, SLOWEST = 0.4, 0.01  # The growth of the acceleration each second, as a share of itself.
CREEP = 0.1 * MM  # Each second. Cards that move this fast halve the rate.
BENDING_CREEP = 1 * MM  # Cards that bend sway by centimetres before they fall.
EASING = 0.6  # s, to bring on the first acceleration. It slows like the rest, or a limp castle would swing.
LEAST_G = 0.0005  # A ramp starts no lower, and what falls there bears nothing.
CLEARLY_HELD = 1.1  # A fall before this multiple of the start may have begun below it.
ONSET = 1 * MM  # Once a card has gone this far, the way of falling shows, and is not yet a jumble.
TAKES_PART = 0.25  # Of the largest shift, or the largest turn.


class TiltLimit(NamedTuple):
    """The acceleration that a castle cannot bear, and how it begins to go."""

    g: float
    gives_way: tuple[int, ...]  # The moving cards of the lowest level that has any.
    moves: tuple[int, ...]
    mechanism: Mechanism | None = None


class TiltLimits(NamedTuple):
    """What a ramp did to one separate castle. If it slides whole first, both name all of its cards."""

    first_fall: TiltLimit
    collapse: TiltLimit


def tilt_limits(
    stage: Stage, direction: float, start_g: float = LEAST_G, progress: Callable[[Run], object] | None = None
) -> tuple[TiltLimits, ...]:
    """The limits of each separate castle along one heading, in radians. The stage is left as it was.

    `start_g` is a guess at what they all bear. It only saves time: if it is too high, a lower one is tried.
    """
    start_g = max(start_g, LEAST_G)
    found = _ramp(stage.copy(), direction, start_g, progress)
    least = min((one.first_fall.g for one in found), default=math.inf)
    if start_g > LEAST_G and least < CLEARLY_HELD * start_g:
        return tilt_limits(stage, direction, min(least, start_g) / 2, progress)
    return found


class _Growing(SteadyLoad):
    """An acceleration that is eased on and then grows, by a clock that runs at whatever pace was last set."""

    def __init__(self, direction: float, start: float) -> None:
        self._direction, self._start = direction, start
        self._since, self._clock, self._pace = 0.0, 0.0, 1.0

    def describe(self) -> str:
        return f"steady sideways acceleration that grows as the cards allow, {towards(self._direction)}"

    def set_pace(self, time: float, pace: float) -> None:
        self._clock += self._pace * (time - self._since)
        self._since, self._pace = time, pace

    def acceleration(self, times: Floats) -> Floats:
        clock = self._clock + self._pace * (times - self._since)
        sizes = self._start * eased(clock, EASING) * np.exp(QUICKEST * np.maximum(clock - EASING, 0.0))
        return np.outer(sizes, turned(self._direction)[:, 0])


class _Ramp(Script):
    """Sets the pace by how fast the cards that still stand are moving, and keeps what it saw."""

    frames_per_act = 3

    def __init__(self, direction: float, start: float) -> None:
        self._growing = _Growing(direction, start)
        super().__init__("tilt", self._growing)
        self.times: list[float] = []
        self.seen: list[Poses] = []

    def act(self, run: Run) -> bool:
        if self.seen:
            castle_of = run.stage.castle.structure.castle_of
            standing = ~run.detector.fallen & ~np.isin(castle_of, list(run.detector.collapsed))
            speed = _travel(self.seen[-1], run.poses)[standing].max(initial=0.0) / (run.time - self.times[-1])
            creep = BENDING_CREEP if run.world.bends else CREEP
            self._growing.set_pace(run.time, max(1 / (1 + (speed / creep) ** 2), SLOWEST / QUICKEST))
        self.times.append(run.time)
        self.seen.append(run.poses.bent_by(None))
        return True


def _ramp(
    stage: Stage, direction: float, start_g: float, progress: Callable[[Run], object] | None
) -> tuple[TiltLimits, ...]:
    castle, script = stage.castle, _Ramp(direction, start_g * G)
    run = Run(stage, script, until_verdict=True)
    # Past the table's friction everything slides, and feels no more.
    while not run.is_done and run.peak < castle.table_friction * G:
        run.advance()
        if progress is not None:
            progress(run)
    if run.has_diverged:
        raise DivergedError(run.notes[-1])
    seen, times = Poses.stack([*script.seen, run.poses.bent_by(None)]), np.array([*script.times, run.time])

    def failure(fall: Fall | None, own: Bools, that_count: Bools) -> TiltLimit:
        if fall is None or fall.peak_g >= castle.table_friction:
            return _failure(castle, castle.table_friction, own, Mechanism.SLID)
        moving = _moving(seen[: np.searchsorted(times, fall.time_s) + 1], that_count)
        g = fall.peak_g if fall.peak_g > CLEARLY_HELD * LEAST_G else 0.0
        return _failure(castle, g, moving, fall.mechanism)

    found = []
    for result in run.detector.results():
        own = castle.structure.castle_of == result.number
        vital = own & ~castle.structure.expendable
        has_lost_a_vital_card = (vital & run.detector.fallen).any()
        collapse = failure(result.collapse, own, vital if has_lost_a_vital_card else own)
        found.append(TiltLimits(failure(result.first_fall, own, own), collapse))
    return tuple(found)


def _failure(castle: Castle, g: float, moving: Bools, mechanism: Mechanism | None) -> TiltLimit:
    cards, level = np.flatnonzero(moving), castle.structure.level
    cards = cards[np.argsort(level[cards], kind="stable")]
    return TiltLimit(
        g, tuple(cards[level[cards] == level[cards[0]]].tolist()), tuple(cards.tolist()), mechanism
    )


def _moving(seen: Poses, among: Bools) -> Bools:
    """Which of some cards take part in the start of the movement with which the frames end."""
    strides = _travel(seen[:-1], seen[1:])[:, among].max(axis=1)
    # Back from the fall, to the last time that they were all but still.
    start = int(np.flatnonzero(strides[:-1] < STILL_WITHIN).max(initial=0))
    gone = _travel(seen[start], seen[start:])[:, among].max(axis=1)
    onset = seen[start + int(np.argmax(gone >= min(ONSET, gone.max())))]
    shifts, turns = (np.where(among, size, 0.0) for size in _shifts_and_turns(seen[start], onset))
    # Cards that only slide hardly turn.
    is_turning = (turns > TAKES_PART * turns.max()) & (turns > ONSET / 100)
    return among & ((shifts >= TAKES_PART * shifts.max()) | is_turning)


def _shifts_and_turns(before: Poses, after: Poses) -> tuple[Floats, Floats]:
    """How far each card's middle has moved, and how far its turning has moved its edge."""
    turns = np.linalg.norm(after.rotation - before.rotation, axis=(-2, -1)) / math.sqrt(2)
    return np.linalg.norm(after.position - before.position, axis=-1), turns * CARD_REACH


def _travel(before: Poses, after: Poses) -> Floats:
    return np.maximum(*_shifts_and_turns(before, after))
