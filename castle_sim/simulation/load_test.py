"""How much a castle carries: a weight that rides on the cards, and grows until they fall."""

import bisect
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Unpack, cast

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.building.settling import movement
from castle_sim.cards.bends import Tracked
from castle_sim.cards.boxes import Boxes, points_under
from castle_sim.cards.poses import Poses
from castle_sim.castle.falling import DROP
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import beneath, is_upright
from castle_sim.errors import InputError
from castle_sim.motion.signals import Still
from castle_sim.physics.engines import ENGINES
from castle_sim.physics.world import Grip
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.deformation import bows
from castle_sim.simulation.diagnosis import BUCKLED
from castle_sim.simulation.events import RunOptions, Source, run_script
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import LoadResult
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import GRAM, MM, G

AS_HIGH = 1 * MM  # Edges this little below the highest take their share, as they would once it gave a little.
# The weight is out of plumb by a thousandth, towards no axis. With none, a perfectly built castle would
# balance past its limit for as long as rounding errors took to grow, and a quicker test would find more.
PLUMB = np.array([0.8e-3, 0.6e-3, -1.0])
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])

FIRST_MASS = 1 * GRAM  # The weight grows from nothing, as if this much were there already.
MOVING = 3 * MM  # In a second. The weight's growth slows as the cards near this speed, and stops above it.
QUICK_DOUBLING = 0.1  # s
# Cards that rattle in place would keep the weight waiting for ever. So once it has waited for this many
# seconds, their speed is judged over so many frames.
RATTLING_AFTER, RATTLING_FRAMES = 0.5, 15
HOLD = 1.0  # s for which the cards must keep still under the last weight.
PATIENCE = 60.0  # s in all that the weight waits for cards to be still.


class Footing(NamedTuple):
    """The points that carry equal shares of a weight."""

    cards: Ints
    points: Floats  # (points, 3), each in its card's own frame.


def middle_of_top(plates: Boxes) -> Floats:
    """(2,): the middle of the highest card's top, be that a face or an edge."""
    corners = plates.corners[plates.owners == plates.owners[plates.bounds[1][:, 2].argmax()]].reshape(-1, 3)
    height = np.ptp(corners[:, 2])
    is_flat = height < np.ptp(corners[:, :2], axis=0).min() / 4
    top = corners if is_flat else corners[corners[:, 2] > corners[:, 2].max() - AS_HIGH]
    return (top[:, :2].min(axis=0) + top[:, :2].max(axis=0)) / 2


def plates_of(stage: Stage, poses: Poses) -> Boxes:
    """The cards in play, without their tabs, which a weight would push aside or sit between."""
    boxes = Boxes.of(stage.castle.shapes, poses)
    return boxes[~boxes.are_tabs & ~np.isin(boxes.owners, list(stage.absent))]


def footing(stage: Stage, poses: Poses, middle: Floats, width: float) -> Footing | None:
    """Where a square foot comes to rest when it is lowered level. None if only the table is under it."""
    plates, low, high = plates_of(stage, poses), middle - width / 2, middle + width / 2
    is_near = ((plates.bounds[0][:, :2] < high) & (plates.bounds[1][:, :2] > low)).all(axis=1)
    under = {}
    for card in np.unique(plates.owners[is_near]).tolist():
        points = points_under(plates[plates.owners == card], low, high)
        if len(above := points[points[:, 2] > stage.castle.shapes[card].thickness / 4]):
            under[card] = above[above[:, 2] > above[:, 2].max() - AS_HIGH]
    if not under:
        return None
    tops, upright = (
        {card: points[:, 2].max() for card, points in under.items()},
        is_upright(poses) | stage.castle.folded,
    )
    highest = max(tops, key=tops.__getitem__)
    # A flat card hides whatever is under it, however close.
    reach = AS_HIGH if upright[highest] else stage.castle.shapes[highest].thickness / 2
    cards, own_points = [], []
    for card in (card for card, top in tops.items() if top > tops[highest] - reach):
        own = poses[card].inverse().apply(_nearest(under[card], middle + _CORNERS * width / 2))
        cards += [card] * len(own)
        own_points.append(stage.castle.shapes[card].nearest_points(own))
    return Footing(np.array(cards), np.concatenate(own_points))


def _nearest(points: Floats, corners: Floats) -> Floats:
    """For each corner of the foot, the point that is nearest to it, at the height of the highest."""
    raised = np.column_stack([corners, np.full(len(corners), points[:, 2].max())])
    return points[np.linalg.norm(points - raised[:, None], axis=-1).argmin(axis=1)]


class RidingWeight:
    """A mass that is shared among the points of a footing, and moves with them.

    A bare force would fling the cards once they gave way, since it is many times their own weight. So each
    point is tied, for one frame at a time, to where its share would get to in free fall. That is the
    implicit Euler step of a point mass: at rest it presses down with its weight, and holds nothing sideways.
    """

    def __init__(self, stage: Stage, footing: Footing, poses: Poses) -> None:
        self.stage, self.footing, self._as_set = stage, footing, replace(stage.castle, poses=poses)
        shapes = [stage.castle.shapes[card] for card in footing.cards]
        self._tracked = Tracked.on(shapes, footing.points, max(poses.terms, 1))
        self.places = self._places(poses)

    def press(self, mass: float, poses: Poses, frame_s: float) -> None:
        """Bear on the cards for the next frame."""
        before, self.places = self.places, self._places(poses)
        stiffness = mass / len(self.places) / frame_s**2
        targets, velocities = self.places + PLUMB * G * frame_s**2, (self.places - before) / frame_s
        for hand, (card, point) in enumerate(zip(*self.footing, strict=True)):
            grip = Grip(
                self.stage.bodies[card], point, targets[hand], velocities[hand], stiffness, 1e3 * mass
            )
            self.stage.world.hold(grip, hand)

    def lift(self) -> None:
        for hand in range(len(self.places)):
            self.stage.world.hold(None, hand)

    def forces(self, mass: float) -> Floats:
        """(cards, 3): its weight on each card."""
        shares = np.bincount(self.footing.cards, minlength=len(self.stage.castle.cards)) / len(self.places)
        return np.outer(shares, PLUMB * mass * G)

    def has_come_down(self, poses: Poses) -> bool:
        """Whether a card under it has fallen since it was set on."""
        return bool(self._as_set.has_fallen(poses)[self.footing.cards].any())

    def _places(self, poses: Poses) -> Floats:
        under = poses[self.footing.cards]
        return under.apply(self.footing.points if under.bend is None else self._tracked.bent(under.bend))


class LoadScript(Script):
    """Grow a weight on top, waiting whenever the cards move, so that its rate does not set the answer.

    If it only knocks off a cap, it is taken off, and starts again on what is left. Up to a mass
    that is thought `safe`, it grows more quickly.
    """

    frames_per_act = 1

    def __init__(
        self, stage: Stage, at: Floats | None, width: float, most: float, doubling_s: float, safe: float = 0.0
    ) -> None:
        doublings = math.log2(1 + most / FIRST_MASS)
        super().__init__("load", Still(2 * doublings * doubling_s + PATIENCE))
        self.width, self.most, self.doubling_s, self.safe = width, most, doubling_s, safe
        poses = stage.castle.poses
        self.at = middle_of_top(plates_of(stage, poses)) if at is None else at
        first = footing(stage, poses, self.at, width)
        if first is None:
            raise InputError(f"there is no card under ({self.at[0] / MM:g}, {self.at[1] / MM:g}).")
        self._first = RidingWeight(stage, first, poses)
        self._castle = _castle_under(stage.castle, int(first.cards[0]))
        self._rests_at = self._first.places.mean(axis=0)
        self._weight: RidingWeight | None = self._first
        self._lately = deque([poses], RATTLING_FRAMES)
        self._mass = self._still_for = self._waited = 0.0
        self._times, self._peaks = [0.0], [0.0]  # The heaviest so far, from each time on.
        self._buckled_at: float | None = None
        self._creased_at: float | None = None
        self._creased_before: frozenset[int] = frozenset()  # Under the weight's earlier settings.

    def act(self, run: Run) -> bool:
        speed = self._speed(run)
        self._still_for = (self._still_for + run.frame_s) * (speed < MOVING)
        self._waited = (self._waited + run.frame_s * (speed >= MOVING)) * (self._weight is not None)
        if run.time >= self.motion.duration:
            return self._take_off(run)
        self._watch_creases(run)
        if self._weight is not None and self._weight.has_come_down(run.poses):
            self._take_off(run)
        is_down = self._castle in run.detector.collapsed
        if self._weight is None:
            return not is_down and (self._still_for < HOLD / 4 or self._set_again(run))
        if not is_down and run.world.bends:
            self._watch_bends(run)
        if not is_down and self._mass < self.most and self._creased_at is None:
            self._grow(run, max(1 - speed / MOVING, 0.0))
        elif self._still_for >= HOLD:
            return self._take_off(run)
        self._weight.press(self._mass, run.poses, run.frame_s)
        run.applied = self._weight.forces(self._mass)
        return True

    def readings(self, run: Run, time: float) -> dict[str, float]:
        return {"load_grams": _grams(self._peaks[max(bisect.bisect_left(self._times, time) - 1, 0)])}

    def gauge(self, run: Run) -> str:
        return f"{self._mass / GRAM:.0f} grams"

    def result(self, run: Run, **found: Any) -> LoadResult:
        if run.time:
            self._watch_creases(run)  # A run may stop at the verdict, with no further act.
        x, y = np.round(self._rests_at[:2] / MM, 1) + 0.0
        height = self._rests_at[2] / MM
        found["motion"] = f"a growing weight at ({x:g}, {y:g}) mm, {height:.0f} mm above the table"
        found["notes"] += tuple(self._notes(run)) if run.time else ()
        return LoadResult(
            **found,
            at_mm=(float(x), float(y)),
            peak_load_grams=_grams(self._peaks[-1]),
            buckled_at_grams=None if self._buckled_at is None else _grams(self._buckled_at),
            creased_at_grams=None if self._creased_at is None else _grams(self._creased_at),
        )

    def _speed(self, run: Run) -> float:
        frames = len(self._lately) if self._waited > RATTLING_AFTER else 1
        moved = movement(Poses.stack([self._lately[-frames], run.poses]))
        self._lately.append(run.poses)
        return moved / (frames * run.frame_s)

    def _grow(self, run: Run, pace: float) -> None:
        growth = 2 ** (pace * run.frame_s / (QUICK_DOUBLING if self._mass < self.safe else self.doubling_s))
        self._mass = min((self._mass + FIRST_MASS) * growth - FIRST_MASS, self.most)
        self._mass = max(self._mass, 1e-3 * FIRST_MASS)
        self._still_for *= self._mass < self.most
        self._times.append(run.time)
        self._peaks.append(max(self._peaks[-1], self._mass))

    def _watch_bends(self, run: Run) -> None:
        castle = run.stage.castle
        standing = ~run.detector.fallen & (castle.structure.castle_of == self._castle)
        walls = standing & castle.structure.upright
        if self._buckled_at is None and (_bows(castle, run.poses)[walls] > BUCKLED).any():
            self._buckled_at = self._peaks[-1]

    def _watch_creases(self, run: Run) -> None:
        """The weight grows no more even if only a cap is crushed, which the model would go on holding up."""
        if self._creased_at is None and run.detector.creased - self._creased_before:
            self._creased_at, self._still_for = self._peaks[-1], 0.0

    def _set_again(self, run: Run) -> bool:
        """Put the weight on what is left. False if nothing is."""
        found = footing(run.stage, run.poses, self.at, self.width)
        if found is None or (weight := RidingWeight(run.stage, found, run.poses)).places[:, 2].max() < DROP:
            return False
        self._weight, self._mass = weight, 0.0
        self._creased_at, self._creased_before = None, run.detector.creased
        return True

    def _take_off(self, run: Run) -> bool:
        if self._weight is not None:
            self._weight.lift()
        self._weight = run.applied = None
        return False

    def _notes(self, run: Run) -> Iterator[str]:
        engine = ENGINES[run.stage.engine]
        if run.stage.castle.structure.upright[self._first.footing.cards].all():
            yield "The weight is balanced on upright cards. Real coins would need a flat card under them."
            if not engine.holds_bare_ridge:
                yield f"On {engine.label} one wall of a bare ridge rides over the other under a few grams."
        if not run.world.bends:
            cure = "Bending is turned off." if engine.can_bend else f"{engine.label} has no bending."
            yield f"The cards are rigid, so they cannot buckle, and real ones may carry far less. {cure}"
        if run.ended_at is not None and run.ended_at >= self.motion.duration:
            yield f"The cards were still moving after {run.ended_at:.0f} s, so the weight was taken off."


def _castle_under(castle: Castle, card: int) -> int:
    """The castle of a card; or for a coin, which is in none, that of what it lies on."""
    structure = castle.structure
    cards = [card, *beneath(card, structure.supports, structure.upright)]
    return int(structure.castle_of[cards].max())


def _bows(castle: Castle, poses: Poses) -> Floats:
    """(cards,): how far each has bent out of its plane since it was built, as a share of its length."""
    return bows(castle.shapes, castle.poses, poses) / [2 * shape.half_box.max() for shape in castle.shapes]


def _grams(mass: float) -> float:
    return round(mass / GRAM, 3)


def load_script(stage: Stage, scenario: Scenario, safe_grams: float = 0.0) -> LoadScript:
    """The test of a scenario's `load` section, for the castle on a stage."""
    settings = scenario.load
    at = None if settings.at_mm is None else np.array(settings.at_mm) * MM
    try:
        width, most = settings.width_mm * MM, settings.max_grams * GRAM
        return LoadScript(stage, at, width, most, settings.doubling_s, safe_grams * GRAM)
    except InputError as error:
        x, y = middle_of_top(plates_of(stage, stage.castle.poses)) / MM
        raise scenario.error("load.at_mm", f"{error} The castle's top is at [{x:z.0f}, {y:z.0f}].") from error


def load_test(scenario: Source, **options: Unpack[RunOptions]) -> LoadResult:
    """The command `load`: grow a weight on top, as the scenario's `load` section says, until it falls.

    The result's `collapse.load_grams` is what the castle carried. `options` are those of `stand`.
    """
    loaded = load(scenario)
    stage = set_up(loaded)
    return cast(LoadResult, run_script(stage, load_script(stage, loaded), **options))
