"""What a rating's workers run: its tests, and attempts at a castle that are built once for them all.

Each test plays an event on a built castle, and leaves the stage as it found it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from castle_sim.castle.model import Castle
from castle_sim.motion.carry import STYLES, walked_carry
from castle_sim.motion.signals import Rising
from castle_sim.motion.wind import RisingWind
from castle_sim.parallel.process import heartbeat
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import Scenario
from castle_sim.scenario.events import RAMP_PEAK_G, RAMP_RATES_G_PER_S
from castle_sim.simulation.blow import BlowScript
from castle_sim.simulation.doubts import Luck, attempt
from castle_sim.simulation.events import CarryScript, ShakeScript
from castle_sim.simulation.load_test import load_script
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import Fall, Mechanism, Result
from castle_sim.simulation.stage import Stage, Stream, set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.simulation.weakest import SPACING_DEG, distinct_directions
from castle_sim.units import DEG, MM, G

CLEARLY_HELD = 1.2  # A fall before this multiple of a ramp's start may have begun below it.
GENTLE_TILT_G = 0.02  # Where a tilt starts if nothing is known of the castle.
TOP_WIND_M_S = 20.0  # A gale.
WALK_M = 1.0


class Reading(NamedTuple):
    """What one attempt at a castle bore, in its test's unit."""

    first_fall: float
    collapse: float
    mechanism: Mechanism | None  # None if it outlasted the test, whose top is then the figure.


@dataclass(frozen=True)
class Protocol(ABC):
    """One test. Directions are in degrees, as the events take them."""

    key: str  # Its figure's name in JSON.
    share: float = 1.0  # Of a rating's attempts, that it is made on.

    scouts: ClassVar[int] = 2  # Attempts that are tried in every direction, to find the weakest.
    safe_share: ClassVar[float] = 0.0  # Of the least that they bore: where later ramps start.

    @property
    def scout(self) -> "Protocol":
        """The test that finds its weakest direction."""
        return self

    def directions(self, castle: Castle) -> list[float]:
        return distinct_directions(castle)

    def reading(self, stage: Stage, direction_deg: float, safe: float = 0.0) -> Reading:
        """`safe` is a guess at what it bears, which only saves time. Raises DivergedError."""
        found = self._read(stage, direction_deg * DEG, safe)
        return (
            self._read(stage, direction_deg * DEG, 0.0) if found.first_fall < CLEARLY_HELD * safe else found
        )

    @abstractmethod
    def _read(self, stage: Stage, direction: float, safe: float) -> Reading: ...


@dataclass(frozen=True)
class TiltTest(Protocol):
    """The slow tilt of `check`. A castle that slides has failed."""

    safe_share = 0.6

    def _read(self, stage: Stage, direction: float, safe: float) -> Reading:
        limits = tilt_limits(stage, direction, math.tan(safe * DEG) or GENTLE_TILT_G, heartbeat)
        first_fall = min(one.first_fall.g for one in limits)
        collapse = min((one.collapse for one in limits), key=lambda limit: limit.g)
        return Reading(math.atan(first_fall) / DEG, math.atan(collapse.g) / DEG, collapse.mechanism)


@dataclass(frozen=True)
class ShakeTest(Protocol):
    """The rising sine of `shake`. A castle that slides has failed, since it feels no more."""

    hertz: float = 2.0

    scouts = 3

    def directions(self, castle: Castle) -> list[float]:
        return _axes(castle)

    def in_mm(self, g: float) -> float:
        """How far the table goes each way."""
        return g * G / (math.tau * self.hertz) ** 2 / MM

    def script(self, stage: Stage, direction: float) -> Script:
        # With one phase, every castle would fall at one of a few crests, and unlike ones would seem equal.
        phase = Stream.MOTION.of(stage.seed).uniform(0, math.tau)
        rate, top = RAMP_RATES_G_PER_S["rising"] * G, RAMP_PEAK_G * G
        return ShakeScript(Rising(rate, self.hertz, top, direction, start_angle=phase))

    def _read(self, stage: Stage, direction: float, safe: float) -> Reading:
        result = _played(stage, self.script(stage, direction), _has_slid)
        found = _reading(result, lambda fall: fall.peak_g, result.peak_g)
        if result.slid_at_g is None or result.slid_at_g > found.collapse:
            return found
        return Reading(min(found.first_fall, result.slid_at_g), result.slid_at_g, Mechanism.SLID)


@dataclass(frozen=True)
class WindTest(Protocol):
    """The rising wind of `blow`."""

    rate_m_s2: float = 0.1

    safe_share = 0.65

    @property
    def scout(self) -> Protocol:
        return WindTest("wind_scout", rate_m_s2=0.6)  # It reads a little high, in every direction.

    def directions(self, castle: Castle) -> list[float]:
        return distinct_directions(castle, SPACING_DEG["blow"])

    def _read(self, stage: Stage, direction: float, safe: float) -> Reading:
        wind = RisingWind(self.rate_m_s2, TOP_WIND_M_S, direction, start=safe)
        return _reading(_played(stage, BlowScript(wind, "rising")), lambda fall: fall.speed_m_s, TOP_WIND_M_S)


@dataclass(frozen=True)
class LoadTest(Protocol):
    """The growing weight of `load`, as the scenario's section for it says."""

    safe_share = 0.35

    def directions(self, castle: Castle) -> list[float]:
        return [0.0]

    def _read(self, stage: Stage, direction: float, safe: float) -> Reading:
        assert stage.scenario is not None
        result = _played(stage, load_script(stage, stage.scenario, safe))
        return _reading(result, lambda fall: fall.load_grams, vars(result)["peak_load_grams"])


@dataclass(frozen=True)
class WalkTest(Protocol):
    """Each style of `carry` in turn. A figure counts those survived. A collapse adds how far it then got."""

    scouts = 8  # Its figure is coarse, and much of it is luck.

    def directions(self, castle: Castle) -> list[float]:
        return _axes(castle)

    def _read(self, stage: Stage, direction: float, safe: float) -> Reading:
        first_fall = len(STYLES)
        for survived, style in enumerate(STYLES):
            walk = walked_carry(style, WALK_M, Stream.MOTION.of(stage.seed), direction=direction)
            result = _played(stage, CarryScript(walk))
            if result.first_fall:
                first_fall = min(first_fall, survived)
            if fall := result.collapse:
                return Reading(first_fall, survived + min(fall.time_s / walk.duration, 0.99), fall.mechanism)
        return Reading(first_fall, len(STYLES), None)


class FirstFall(NamedTuple):
    """A test, as far as the fall of any card."""

    key: str
    protocol: Protocol


Criterion = Protocol | FirstFall | None  # What castles are compared by. None is whether they go up.


class Protocols(NamedTuple):
    """A rating's tests, in the order in which they are made when time is short."""

    shake: ShakeTest
    tilt: TiltTest
    load: LoadTest
    wind: WindTest
    walk: WalkTest
    slow_shake: ShakeTest
    fast_shake: ShakeTest

    @classmethod
    def around(cls, hertz: float, are_compared: bool = False) -> "Protocols":
        """The shake scatters most, so it has the most attempts. Its other paces chiefly serve a ranking."""
        other_share = 0.5 if are_compared else 0.2
        return cls(
            ShakeTest("shake_g", 1.5, hertz),
            TiltTest("tilt_deg"),
            LoadTest("load_grams"),
            WindTest("wind_m_s"),
            WalkTest("walk", 0.5),
            ShakeTest("slow_shake_g", other_share, hertz / 2),
            ShakeTest("fast_shake_g", other_share, hertz * 2),
        )


def _axes(castle: Castle) -> list[float]:
    """For a motion that goes to and fro, with any phase."""
    return list(dict.fromkeys(degrees % 180 for degrees in distinct_directions(castle)))


def _has_slid(run: Run) -> bool:
    return run.detector.max_drift > MM and any(one.slid_at_g is not None for one in run.detector.results())


def _played(stage: Stage, script: Script, is_over: Callable[[Run], bool] = lambda run: False) -> Result:
    """Until the first castle collapses."""
    run = Run(stage, script, until_verdict=True)
    settled = run.save()
    while not (run.is_done or run.detector.collapsed or is_over(run)):
        run.advance()
        heartbeat()
    result, has_diverged = run.result(), run.has_diverged
    run.restore(settled)
    if has_diverged:
        raise DivergedError(result.notes[-1])
    return result


def _reading(result: Result, figure: Callable[[Fall], float | None], top: float) -> Reading:
    first_fall, collapse = (
        figure(fall) or 0.0 if fall else top for fall in (result.first_fall, result.collapse)
    )
    return Reading(
        min(first_fall, collapse), collapse, result.collapse.mechanism if result.collapse else None
    )


class Attempt(NamedTuple):
    scenario: Scenario
    seed: int
    luck: Luck

    def built(self) -> Stage:
        return set_up(attempt(*self))


class Play(NamedTuple):
    """One test in one direction. `safe` is where its ramp may start."""

    protocol: Protocol
    direction_deg: float
    safe: float = 0.0


class AttemptResult(NamedTuple):
    went_up: bool | None  # None if the solver failed, which says nothing of the castle.
    readings: dict[Play, Reading]  # Without those in which it did.


class AttemptTask(NamedTuple):
    logbook: int
    number: int
    attempt: Attempt
    plays: tuple[Play, ...]

    def run(self) -> AttemptResult:
        stage, readings = self.attempt.built(), {}
        if stage.has_diverged or stage.fallen.any():
            return AttemptResult(None if stage.has_diverged else False, {})
        for play in self.plays:
            try:
                readings[play] = play.protocol.reading(stage, play.direction_deg, play.safe)
            except DivergedError:
                continue
        return AttemptResult(True, readings)


class ExampleTask(NamedTuple):
    """Shake one attempt again, to its end, and keep the frames."""

    logbook: int
    attempt: Attempt
    shake: ShakeTest
    direction_deg: float

    def run(self) -> Result:
        stage = self.attempt.built()
        return Run(stage, self.shake.script(stage, self.direction_deg * DEG), record=True).finish(heartbeat)


Task = AttemptTask | ExampleTask


def perform(task: Task) -> AttemptResult | Result:
    return task.run()
