"""Every castle on one table, and the shake that they all feel: by a person's hand, and then by machine."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Point
from castle_sim.errors import InputError
from castle_sim.games.hand import LiveMove, Underway, at_most
from castle_sim.games.moves import STROKE_S, Shake, Shaken
from castle_sim.games.placing import castle_of
from castle_sim.games.sites.site import builder_at, finished, furnished, stage_of
from castle_sim.games.state import GameState
from castle_sim.games.table import offsets, table_top
from castle_sim.games.variants import HouseRules
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.motion.signals import Rising
from castle_sim.motion.steered import Steered
from castle_sim.simulation.loop import FRAME, Run, Script
from castle_sim.simulation.replay import Replay
from castle_sim.units import DEG, MM, G

CLOSING = 15.0  # 1/s: the table's speed for each metre that it is behind the hand.
CATCHING_UP = 1.5 * STROKE_S  # In which it tries to reach that speed.
BRAKING = 0.5  # The share of its acceleration that it counts on for stopping, so that it does not overshoot.
AT_REST = 1 * MM  # Each second.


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
        return at_most(CLOSING * behind, math.sqrt(2 * BRAKING * self._most * math.hypot(*behind)))

    def _stroke(self, wanted: Floats, start: float) -> None:
        push = at_most((wanted - self._velocity) / CATCHING_UP, self._most)
        self.accelerate(np.append(push, 0.0), start)
        self.place = self.place + (self._velocity + push * STROKE_S / 2) * STROKE_S
        self._velocity = self._velocity + push * STROKE_S
        self._strokes += 1


def on_one_table(castles: Sequence[Castle]) -> Castle:
    """The castles in a row, with their cards numbered on from one to the next."""
    poses = [castle.poses.shifted(offset) for castle, offset in zip(castles, offsets(castles), strict=True)]
    cards = [card for castle in castles for card in castle.cards]
    return castle_of(castles[0].stock, cards, Poses.concatenate(poses))


class LastStanding(Script):
    """A shake that stops once only one side's castle is left, or none of a lone player's."""

    def __init__(
        self, state: GameState, row: Castle, owners: Ints, path: Sequence[Point] | None = None
    ) -> None:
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
        times = {one.number: one.collapse.time_s for one in run.detector.results() if one.collapse}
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


class LiveShake(LiveMove):
    """A shake by hand. Its strokes are an x and a y, and its `poses` are those of the cards of `row`."""

    def __init__(self, state: GameState, engine: str) -> None:
        self._rules = state.variant.house_rules
        super().__init__(Shake(), begin_shake(state, engine, [], record=True), self._rules.hand_shake_s)
        self._script = cast(LastStanding, self.run.script)
        assert self._script.hand is not None
        self._hand = self._script.hand
        self.row = self.run.stage.castle

    @property
    def table(self) -> Floats:
        """(3,): how far the table is from where it began."""
        return np.append(self._hand.place, 0.0)

    @property
    def felt_g(self) -> float:
        return math.hypot(*self.run.acceleration) / G

    @property
    def is_over(self) -> bool:
        return not self._has_time(self._hand.path) or self.run.is_done or self._script.is_decided(self.run)

    @property
    def is_holding(self) -> bool:
        return not self.is_over

    @property
    def move(self) -> Shake:
        return Shake(tuple(self._hand.path))

    def stroke(self, hand: Sequence[float]) -> None:
        """Go on for `STROKE_S`, with the hand at a place, or as near it as the house rules allow."""
        if self.is_over:
            return
        if not math.isfinite(distance := math.hypot(*hand)):
            raise InputError("The hand's place is not a number.")
        reach = self._rules.hand_shake_mm * MM
        share = reach / max(distance, reach)
        self._hand.path.append((float(hand[0] * share), float(hand[1] * share)))
        self.run.advance()


def owners_of(castles: Sequence[Castle]) -> Ints:
    """The side of each card of a row."""
    return np.repeat(np.arange(len(castles)), [len(castle.cards) for castle in castles])


def begin_shake(state: GameState, engine: str, path: Sequence[Point] | None, record: bool) -> Underway:
    """With no `path`, only the machine shakes."""
    row = on_one_table(state.castles)
    builder = builder_at(row, engine, state.variant.bending)
    builder.settle()
    script = LastStanding(state, row, owners_of(state.castles), path)
    run = Run(furnished(stage_of(builder, row, engine), state, table_top(state)), script, record=record)
    return Underway(run, partial(_after_the_shake, state.castles, run, script))


def _after_the_shake(
    castles: Sequence[Castle], run: Run, script: LastStanding
) -> tuple[Shaken, Replay | None]:
    owners, result = owners_of(castles), finished(run)
    falls, sides = script.fall_times(run), range(len(castles))
    shaken = Shaken(
        castles=tuple(
            replace(castles[side], poses=run.poses[owners == side].shifted(-offset))
            for side, offset in enumerate(offsets(castles))
        ),
        collapsed=tuple(math.isfinite(falls.get(side, math.inf)) for side in sides),
        seconds=tuple(min(falls.get(side, 0.0), result.simulated_s) for side in sides),
        why=result.collapse.why if result.collapse else "",
    )
    return shaken, result.replay
