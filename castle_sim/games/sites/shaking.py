"""Every castle on one table, and the shake that they all feel: by a person's hand, and then by machine."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Point
from castle_sim.errors import InputError
from castle_sim.games.moves import STROKE_S, Shake, Shaken
from castle_sim.games.placing import castle_of
from castle_sim.games.settings import HouseRules
from castle_sim.games.sites.site import builder_at, stage_of
from castle_sim.games.state import State
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.motion.signals import Rising
from castle_sim.motion.steered import Steered
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.loop import FRAME, Run, Script
from castle_sim.simulation.replay import Replay
from castle_sim.units import DEG, MM, G

CLOSING = 15.0  # 1/s: the table's speed for each metre that it is behind the hand.
CATCHING_UP = 1.5 * STROKE_S  # In which it tries to reach that speed.
BRAKING = 0.5  # The share of its acceleration that it counts on for stopping, so that it does not overshoot.
AT_REST = 1 * MM  # Each second.

GAP = 300 * MM  # Between neighbours.
LEAST_HALF_WIDTH = 70 * MM  # An empty place is as wide as a tower's.


class HandOnTable(Steered):
    """A table pulled along `path`, which may grow meanwhile. At its end it stops, and the machine begins."""

    def __init__(self, path: Sequence[Point], rules: HouseRules, machine: Motion) -> None:
        super().__init__()
        self.path = list(path)
        self.place, self._velocity = np.zeros(2), np.zeros(2)
        self._most, self._machine = rules.hand_shake_g * G, machine
        self._strokes = 0
        self._let_go_at: float | None = None

    @property
    def is_held(self) -> bool:
        return self._let_go_at is None

    @property
    def duration(self) -> float:
        return MAX_SECONDS if self._let_go_at is None else self._let_go_at + self._machine.duration

    def describe(self) -> str:
        by_hand = f"shaken by hand for {len(self.path) * STROKE_S:.1f} s"
        return by_hand if self.is_held else f"{by_hand}, and then by a {self._machine.describe()}"

    def keep_up(self, time: float) -> None:
        """Decide the motion for the stroke that is under way at a time."""
        while self.is_held and (start := self._strokes * STROKE_S) < time + STROKE_S / 2:
            if self._strokes < len(self.path):
                self._stroke(self._velocity_towards(np.array(self.path[self._strokes])), start)
            elif np.linalg.norm(self._velocity) > AT_REST:
                self._stroke(np.zeros(2), start)
            else:
                self.follow(self._machine, start)
                self._let_go_at = start

    def _velocity_towards(self, hand: Floats) -> Floats:
        behind = hand - self.place
        return _at_most(CLOSING * behind, math.sqrt(2 * BRAKING * self._most * math.hypot(*behind)))

    def _stroke(self, wanted: Floats, start: float) -> None:
        push = _at_most((wanted - self._velocity) / CATCHING_UP, self._most)
        self.accelerate(np.append(push, 0.0), start)
        self.place = self.place + (self._velocity + push * STROKE_S / 2) * STROKE_S
        self._velocity = self._velocity + push * STROKE_S
        self._strokes += 1


def _at_most(vector: Floats, most: float) -> Floats:
    size = math.hypot(*vector)
    return vector if size <= most else vector * (most / size)


def offsets(castles: Sequence[Castle], gap: float = GAP) -> Floats:
    """(castles, 3): how far each is moved to stand in one row along x, centred on the origin."""
    bounds = [Boxes.of(castle.shapes, castle.poses).bounds for castle in castles]
    left = np.array([low[:, 0].min(initial=-LEAST_HALF_WIDTH) for low, _ in bounds])
    right = np.array([high[:, 0].max(initial=LEAST_HALF_WIDTH) for _, high in bounds])
    ends = np.cumsum(right - left + gap) - gap
    return np.outer(ends - right - ends[-1] / 2, (1.0, 0.0, 0.0))


def on_one_table(castles: Sequence[Castle]) -> Castle:
    """The castles in a row, with their cards numbered on from one to the next."""
    poses = [castle.poses.shifted(offset) for castle, offset in zip(castles, offsets(castles), strict=True)]
    cards = [card for castle in castles for card in castle.cards]
    return castle_of(castles[0].stock, cards, Poses.concatenate(poses))


class LastStanding(Script):
    """A shake that stops once only one side's castle is left, or none of a lone player's."""

    def __init__(self, state: State, row: Castle, owners: Ints, path: Sequence[Point] | None = None) -> None:
        rules = state.variant.house_rules
        rate, peak = rules.shake_rate_g_per_s * G, rules.shake_peak_g * G
        machine = Rising(rate, rules.shake_hz, peak, rules.shake_direction_deg * DEG)
        self.hand = None if path is None else HandOnTable(path, rules, machine)
        super().__init__("shake", self.hand or machine)
        # A side stands or falls with its tallest building, and any as tall.
        structure = row.structure
        self._keeps: dict[int, set[int]] = {}
        for side in np.unique(owners).tolist():
            walls = structure.upright & (owners == side)
            top = walls & (structure.level == structure.level[walls].max(initial=0))
            self._keeps[side] = set(structure.castle_of[top].tolist())

    def fall_times(self, run: Run) -> dict[int, float]:
        """When each side's castle collapsed; infinite for one that stands."""
        times = {
            castle.number: castle.collapse.time_s for castle in run.detector.results() if castle.collapse
        }
        return {
            side: min((times.get(number, math.inf) for number in keeps), default=0.0)
            for side, keeps in self._keeps.items()
        }

    def is_decided(self, run: Run) -> bool:
        standing = sum(not keeps & run.detector.collapsed for keeps in self._keeps.values())
        return standing < min(len(self._keeps), 2)

    def act(self, run: Run) -> bool:
        if self.is_decided(run):
            return False
        if self.hand is not None:
            self.hand.keep_up(run.time)
            self.frames_per_act = round(STROKE_S / FRAME) if self.hand.is_held else Script.frames_per_act
        return super().act(run)


class LiveShake:
    """A shake by hand, as it happens. It changes no game: play its `move` afterwards, to the same falls."""

    def __init__(self, state: State, engine: str) -> None:
        self._rules = state.variant.house_rules
        self._run, self._script = _begun(state, engine, [], record=False)
        assert self._script.hand is not None
        self._hand = self._script.hand
        self.row = self._run.stage.castle

    @property
    def poses(self) -> Poses:
        """Of the cards of `row`, on the table."""
        return self._run.poses

    @property
    def table(self) -> Floats:
        """(3,): how far the table is from where it began."""
        return np.append(self._hand.place, 0.0)

    @property
    def time(self) -> float:
        return self._run.time

    @property
    def felt_g(self) -> float:
        return math.hypot(*self._run.acceleration) / G

    @property
    def is_over(self) -> bool:
        is_late = (len(self._hand.path) + 1) * STROKE_S > self._rules.hand_shake_s + 1e-9
        return is_late or self._run.is_done or self._script.is_decided(self._run)

    @property
    def move(self) -> Shake:
        return Shake(tuple(self._hand.path))

    def stroke(self, hand: Point) -> None:
        """Go on for `STROKE_S`, with the hand at a place, or as near it as the house rules allow."""
        if self.is_over:
            return
        if not math.isfinite(distance := math.hypot(*hand)):
            raise InputError("The hand's place is not a number.")
        reach = self._rules.hand_shake_mm * MM
        share = reach / max(distance, reach)
        self._hand.path.append((float(hand[0] * share), float(hand[1] * share)))
        self._run.advance()


def _owners(castles: Sequence[Castle]) -> Ints:
    return np.repeat(np.arange(len(castles)), [len(castle.cards) for castle in castles])


def _begun(state: State, engine: str, path: Sequence[Point] | None, record: bool) -> tuple[Run, LastStanding]:
    row = on_one_table(state.castles)
    builder = builder_at(row, engine, state.variant.bending)
    builder.settle()
    script = LastStanding(state, row, _owners(state.castles), path)
    return Run(stage_of(builder, row, engine), script, record=record), script


def shake_together(
    state: State, engine: str, record: bool, path: Sequence[Point] = ()
) -> tuple[Shaken, Replay | None]:
    castles, owners = state.castles, _owners(state.castles)
    run, script = _begun(state, engine, path if len(path) else None, record)
    result = run.finish()
    if run.has_diverged:
        raise DivergedError(result.notes[-1])
    falls, sides = script.fall_times(run), range(len(castles))
    shaken = Shaken(
        castles=tuple(
            replace(castles[side], poses=run.poses[owners == side].shifted(-offset))
            for side, offset in enumerate(offsets(castles))
        ),
        collapsed=tuple(math.isfinite(falls.get(side, math.inf)) for side in sides),
        seconds=tuple(min(falls.get(side, 0.0), result.simulated_s) for side in sides),
    )
    return shaken, result.replay
