"""Kitzune: a force-limited grip slides one card out."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Unpack, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import settle
from castle_sim.cards.bends import placed_points
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.castle.structure import NONE
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.signals import Still
from castle_sim.physics.world import Grip
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.events import RunOptions, Source, run_script
from castle_sim.simulation.loop import FRAME, Run, Script
from castle_sim.simulation.results import PullResult, Verdict
from castle_sim.simulation.stage import PILE_OFFSET, Stage, Stream, set_up
from castle_sim.units import DEG, MM

CLEAR_BY = 2 * MM  # A card is free this far beyond where the cards in its way began.
PATIENCE = 0.5  # s that the hand keeps pulling after it should have been free.
LOOK_EVERY = 5 * MM  # Of the grip's travel.
RESETTLE = 1.0  # s at most, after cards are taken away.


class PullScript(Script):
    """Slide a card level, in a direction (by default outward), and take it away once it is clear.

    A pull from a heap stops as soon as a castle collapses, and leaves the card where it lies.
    """

    def __init__(
        self,
        stage: Stage,
        card: int,
        direction: float | None = None,
        speed: float = 0.1,
        max_force: float = Grip.max_force,
    ) -> None:
        castle = stage.castle
        if not 0 <= card < len(castle.cards):
            raise InputError(f"there is no card {card}: the ids run from 0 to {len(castle.cards) - 1}.")
        if card in stage.absent:
            raise InputError(f"card {card} has already been taken off the table.")
        self.card, self.speed, self.is_freed = card, speed, False
        self.direction = outward(stage, card) if direction is None else direction
        self._ahead = Poses.at((0, 0, 0), turned(self.direction))
        self._finish_line, distance = self._way_out(stage)
        seconds = distance / speed + stretch_time(max_force, speed) + PATIENCE
        if seconds > MAX_SECONDS:
            raise InputError(
                f"the limit is {MAX_SECONDS:,g} simulated seconds, and this pull would take {seconds:,.0f} s."
            )
        super().__init__("pull", Still(seconds))
        self.frames_per_act = min(max(int(LOOK_EVERY / speed / FRAME), 1), Script.frames_per_act)
        pose, heading = castle.poses[card], self._ahead.rotation[:, 0]
        point = outermost_point(pose, castle.shapes[card], heading)
        start = placed_points(castle.shapes[card], pose, point)
        self._grip = Grip(stage.bodies[card], point, start, speed * heading, max_force=max_force)

    def act(self, run: Run) -> bool:
        if run.time == 0:
            run.detector.ignore([self.card])
            run.world.hold(self._grip)
        castle = run.stage.castle
        has_toppled_one = castle.cards[self.card].loose and bool(run.detector.collapsed)
        held = Boxes.of([castle.shapes[self.card]], run.poses[[self.card]]).seen_from(self._ahead)
        self.is_freed = not has_toppled_one and bool(held.bounds[0][:, 0].min() > self._finish_line)
        if self.is_freed:
            run.world.remove(self._grip.body)
            run.out_of_play.add(self.card)
        elif has_toppled_one or run.time >= self.motion.duration:
            run.world.hold(None)
        else:
            return True
        return False

    def result(self, run: Run, **found: Any) -> PullResult:
        degrees = round(self.direction / DEG % 360, 3)
        name = run.stage.castle.cards[self.card].name
        found["motion"] = f"{name} pulled at {self.speed / MM:g} mm/s, towards {degrees:.0f}°"
        found["direction_deg"] = degrees
        return PullResult(
            **found,
            card=self.card,
            freed=self.is_freed,
            peak_force_n=round(run.peak_grip_force, 6),
            toppled=tuple(
                castle.number for castle in found["castles"] if castle.verdict is Verdict.COLLAPSED
            ),
        )

    def _way_out(self, stage: Stage) -> tuple[float, float]:
        """The line, along the pull, that the card's trailing edge must pass, and how far off it is."""
        boxes = Boxes.of(stage.castle.shapes, stage.castle.poses).seen_from(self._ahead)
        low, high = boxes.bounds
        own = boxes.owners == self.card
        others = ~own & ~np.isin(boxes.owners, list(stage.absent))
        in_the_way = others & (low[:, 1] < high[own, 1].max()) & (high[:, 1] > low[own, 1].min())
        trailing = float(low[own, 0].min())
        line = float(high[in_the_way, 0].max(initial=trailing)) + CLEAR_BY
        return line, line - trailing


def stretch_time(max_force: float, speed: float) -> float:
    """How long the grip takes to reach its full force on a card that does not move."""
    return max_force / Grip.stiffness / speed


def outward(stage: Stage, card: int) -> float:
    """The direction from the middle of all the cards to this one."""
    places = stage.castle.poses.position[:, :2]
    x, y = places[card] - np.delete(places, list(stage.absent), axis=0).mean(axis=0)
    return math.atan2(y, x) if math.hypot(x, y) > 1 * MM else 0.0


def outermost_point(pose: Poses, shape: Shape, heading: Floats) -> Floats:
    """Where a line from a card's middle along the heading meets its edge; for a card across it, its foot."""
    along = (heading @ pose.rotation)[:2]
    if np.linalg.norm(along) < 0.1:
        along = -pose.rotation[2, :2]
    return shape.nearest_points(np.append(along / np.abs(along / shape.half_box[:2]).max(), 0.0)[None])[0]


def after_pull(stage: Stage, result: PullResult) -> Stage:
    """The stage for the next pull: a freed card and any toppled castle are piled aside, out of play."""
    structure, world = stage.castle.structure, stage.world
    toppled = set(np.flatnonzero(np.isin(structure.castle_of, result.toppled)).tolist())
    taken = {result.card} if result.freed else set()
    for card in sorted(toppled - taken):
        world.remove(stage.bodies[card])
    absent = stage.absent | toppled | taken
    in_play = np.delete(stage.poses().position, list(absent), axis=0)
    pile_x = in_play[:, 0].max(initial=0.0) + PILE_OFFSET
    thickest = max(shape.thickness for shape in stage.castle.shapes)
    for place, card in enumerate(sorted(absent)):
        world.move(stage.bodies[card], Poses.at((pile_x, 0.0, (place + 0.5) * thickest)))
    settle(world, RESETTLE)
    castle_of = structure.castle_of.copy()
    castle_of[list(absent)] = NONE
    castle = replace(stage.castle, poses=stage.poses(), structure=replace(structure, castle_of=castle_of))
    reported = stage.unconverged_before + result.unconverged_steps
    return replace(stage, castle=castle, absent=frozenset(absent), notes=(), unconverged_before=reported)


def pull(scenario: Source, **options: Unpack[RunOptions]) -> PullResult:
    """Kitzune: pull the scenario's `pull.card`, or a seeded one of the heap, or else the first wall.

    The result says whether the card was `freed`, and which castles `toppled`. `options` are those of `stand`.
    """
    loaded = load(scenario)
    return next(pulls(loaded, [loaded.pull.card], **options))


def pulls(
    scenario: Source, cards: int | Iterable[int | None], **options: Unpack[RunOptions]
) -> Iterator[PullResult]:
    """Yield the result of pulling each of `cards`, by id, from one castle or heap. None chooses a card.

    The pulls end early at a card whose castle has fallen, or if the run was unbuildable or diverged.
    """
    loaded = load(scenario)
    stage, rng, last = set_up(loaded), Stream.MOTION.of(loaded.seed), None
    freed: set[int] = set()
    for card in cards if isinstance(cards, Iterable) else [cards]:
        if last is not None:
            if last.verdict in (Verdict.UNBUILDABLE, Verdict.DIVERGED):
                return
            stage = after_pull(stage, last)
            freed |= {last.card} if last.freed else set()
            if card in stage.absent - freed:
                return
        script = _script(loaded, stage, _chosen_card(stage, rng) if card is None else card)
        yield (last := cast(PullResult, run_script(stage, script, **options)))


def _script(scenario: Scenario, stage: Stage, card: int) -> PullScript:
    settings = scenario.pull
    direction = None if settings.direction_deg is None else settings.direction_deg * DEG
    try:
        return PullScript(stage, card, direction, settings.speed_mm_s * MM, settings.max_force_n)
    except InputError as error:
        is_bad_card = card in stage.absent or not 0 <= card < len(stage.castle.cards)
        raise scenario.error("pull.card" if is_bad_card else "pull.speed_mm_s", str(error)) from error


def _chosen_card(stage: Stage, rng: np.random.Generator) -> int:
    in_play = [card for card in stage.castle.cards if card.id not in stage.absent and not card.kind.is_weight]
    if not in_play:
        raise InputError("There is no card left to pull.")
    if heap := [card.id for card in in_play if card.loose]:
        return int(rng.choice(heap))
    return next((card.id for card in in_play if stage.castle.structure.upright[card.id]), in_play[0].id)
