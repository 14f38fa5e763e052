"""Why a castle fell: the mechanism, the place and the sentence, from the frames before the fall.

A fall ends in a jumble, in which every card slips, tips and strikes. So it is judged at its onset: the frame
from which the cards that went down stayed out of shape. A pull or a blow just before that is the cause.
Otherwise it is the way in which the cards and their joints had moved by then.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE, Joints
from castle_sim.simulation.deformation import JointMotion, bows, joint_motion, leans
from castle_sim.simulation.lookback import RECENT, Lookback
from castle_sim.simulation.results import Mechanism
from castle_sim.units import MM

# A card is out of shape past any of these. Its `strain` is the largest share of them that it has reached.
LEANING = math.radians(4)  # Clear of what settling does, and well before cards come apart.
BUCKLED = 1 / 30  # A wall's bow, as a share of its length: 3 mm for a Heki.
FOLDED = 1 / 12  # A flat card's. Floors bend by a quarter of this under a tower that only sways.

GOING, GOING_SHARE = 2.5, 0.4  # A card goes down with the fall at this strain, or this share of the largest.
AT_EASE = 0.25  # The strain at which the last movement is taken to have started.
IN_ONE_PIECE = 0.7  # Floors that lean by this share of the walls' lean go over with them.
# Of the widest opening of a joint. Rigid floors bend by none of it, and the game's by about all of it.
LIMP = 0.4
SLIPPING = 0.25  # Of the travel of a leaning wall's top. At a ridge a slip is 0.55 of it, and at a foot 1.
SLID_OFF = 0.1  # Of its length: a flat card that has slipped this far tips because it has.
PULL = 0.5 * MM  # A held card that has moved less is only being held.
BLOW_SPEED, BLOW_GAP = 0.1, 1 * MM  # m/s: a body that comes this near this fast strikes.
AFTERMATH = 0.6  # s: a castle that keeps its shape for longer after a blow has survived it.
SHAKEN = 0.6  # A castle whose strain already swung by this much before a blow was going anyway.


class Origin(NamedTuple):
    """How and where a fall began. The fields are those of a `Fall`."""

    mechanism: Mechanism
    why: str
    origin_cards: tuple[int, ...]
    origin_level: int
    origin_mm: tuple[float, float, float]
    origin_time_s: float


def slid_off(castle: Castle, feet: Ints, time: float) -> Origin:
    """For a castle that began at a time to slide off the table."""
    place = castle.poses.position[feet].mean(axis=0) * (1, 1, 0)
    return _origin(castle, Mechanism.SLID, "It slid off the table.", feet.tolist(), place, time)


def _origin(
    castle: Castle, mechanism: Mechanism, why: str, cards: Sequence[int], place: Floats, time: float
) -> Origin:
    x, y, z = (np.round(place / MM, 1) + 0.0).tolist()
    level = int(castle.structure.level[cards[0]])
    return Origin(mechanism, why, tuple(map(int, cards)), level, (x, y, z), round(float(time), 6))


@dataclass(eq=False)
class Diagnosis:
    """Of one fall. Nothing is worked out until `origin` is read, since most trial runs never ask."""

    castle: Castle
    card: int  # The one that fell.
    time: float
    lookback: Lookback
    standing: Bools  # The castle's own cards, but for those that had fallen before, and those in a hand.
    held: Bools  # Any that a hand has taken hold of.
    is_crushed: bool = False
    earlier: "Diagnosis | None" = None  # Of the castle's first fall, if this is a later one.

    @cached_property
    def origin(self) -> Origin:
        found = _Onset(self).origin()
        self.lookback = Lookback()
        return found


class _Onset:
    """The cards of a castle at the onset of its fall. Its arrays have only those cards, in order."""

    def __init__(self, fall: Diagnosis) -> None:
        self.fall, self.castle, structure = fall, fall.castle, fall.castle.structure
        self.cards = np.flatnonzero(fall.standing)
        self.times, self.frames = fall.lookback.until(fall.time, self.cards)
        self.start, self.is_wall = self.castle.poses[self.cards], structure.upright[self.cards]
        self.shapes = [self.castle.shapes[card] for card in self.cards]
        self.lengths = 2 * np.array([shape.half_box.max() for shape in self.shapes])
        self.leans, self.bows = leans(self.start, self.frames), bows(self.shapes, self.start, self.frames)
        self.buckling = self.bows / self.lengths / np.where(self.is_wall, BUCKLED, FOLDED)

        # A cap that goes at the same time says nothing of why the castle under it does.
        is_spare = structure.expendable[self.cards]
        self.counted = ~is_spare | structure.expendable[fall.card]
        last = np.maximum(self.leans[-1] / LEANING, self.buckling[-1]) * self.counted
        self.going = (last >= min(GOING, GOING_SHARE * last.max())) & self.counted | (self.cards == fall.card)
        if is_spare[self.going].all():
            self._measure_from_beneath()
        self.strain = np.maximum(self.leans / LEANING, self.buckling)[:, self.going].max(axis=1)
        self.frame = min(int(np.flatnonzero(self.strain < 1).max(initial=-1)) + 1, len(self.times) - 1)
        self.time = float(self.times[self.frame])

    def origin(self) -> Origin:
        return (
            self._pulled()
            or self._struck()
            or self._brought_down()
            or self._buckled()
            or self._leant_over()
            or self._slipped()
            or self._tipped()
        )

    def _measure_from_beneath(self) -> None:
        """A cap that falls from a swaying tower is judged by how it moves on the tower."""
        supports = {
            below for card in self.cards[self.going] for below in self.castle.structure.supports[card]
        }
        beneath = np.flatnonzero(np.isin(self.cards, list(supports)) & ~self.going)
        if len(beneath):
            track = Poses.concatenate([self.start[beneath[:1]], self.frames[:, beneath[0]]])
            self.leans, self.counted = leans(self.start, self.frames, track), self.going

    def _pulled(self) -> Origin | None:
        structure, held = self.castle.structure, np.flatnonzero(self.fall.held)
        if not len(held):
            return None
        own = structure.castle_of[held] == structure.castle_of[self.fall.card]
        is_loose = np.array([self.castle.cards[card].loose for card in held])
        is_on_heap = any(
            below != NONE and self.castle.cards[below].loose
            for card in self.cards
            for below in structure.supports[card]
        )
        joints = structure.joints.cards
        touches = np.isin(held, joints[np.isin(joints, self.cards).any(axis=1)])
        places = self.fall.lookback.until(self.fall.time, held)[1].position
        lately = (self.times <= self.time) & (self.times > self.time - RECENT)
        since = places[lately.argmax() - 1] if lately.argmax() else self.castle.poses.position[held]
        travel = np.linalg.norm(places[lately] - since, axis=-1) * (own | touches | is_loose & is_on_heap)
        if travel.max() < PULL:
            return None
        which = int(travel.max(axis=0).argmax())
        card, time = int(held[which]), self.times[lately][(travel[:, which] >= PULL).argmax()]
        what = "a card of the heap beneath it" if is_loose[which] else self._called(card)
        return self._at_card(Mechanism.PULLED, f"It lost its support when {what} was pulled.", card, time)

    def _struck(self) -> Origin | None:
        structure, castle = self.castle.structure, self.castle
        is_other = structure.castle_of != structure.castle_of[self.fall.card]
        if not is_other.any():
            return None
        joints = structure.joints.cards
        touched = joints[np.isin(joints, self.cards).any(axis=1)]
        is_other[touched[touched != NONE]] = False  # A weight on it, or the heap under it.
        reaches, places = np.array([shape.reach for shape in castle.shapes]), self.frames.position
        low, high = places.min(axis=(0, 1)) - 2 * reaches.max(), places.max(axis=(0, 1)) + 2 * reaches.max()
        if not len(others := np.flatnonzero(is_other & self.fall.lookback.came_within(low, high))):
            return None
        frames = self.fall.lookback.until(self.fall.time, others)[1].bent_by(None)
        for frame in range(max(int(np.searchsorted(self.times, self.time - AFTERMATH)), 1), self.frame + 1):
            now, before = frames[frame], frames[frame - 1]
            turns = np.linalg.norm(now.rotation - before.rotation, axis=(1, 2)) / math.sqrt(2)
            steps = np.linalg.norm(now.position - before.position, axis=1) + turns * reaches[others]
            fast = np.flatnonzero(steps > BLOW_SPEED * (self.times[frame] - self.times[frame - 1]))
            apart = np.linalg.norm(now.position[fast, None] - self.frames.position[frame], axis=-1)
            is_near = apart < reaches[others[fast], None] + reaches[self.cards]
            for body, near in zip(fast, is_near, strict=True):
                # It may have struck and bounced off between two frames.
                hit = self._touched(int(others[body]), now[[body]], frame, near, BLOW_GAP + steps[body] / 2)
                if hit is not None and self._swing_before(self.times[frame - 1]) < SHAKEN:
                    why = f"{self._missile(int(others[body]))} struck {self._called(hit)}."
                    return self._at_card(Mechanism.STRUCK, why, hit, self.times[frame])
        return None

    def _touched(self, body: int, pose: Poses, frame: int, among: Bools, gap: float) -> int | None:
        if not among.any():
            return None
        shapes, cards = self.castle.shapes, self.cards[among]
        box = Boxes.of([shapes[body]], pose)
        targets = Boxes.of([shapes[card] for card in cards], self.frames[frame].bent_by(None)[among])
        hit = deepest_overlap(replace(box, halves=box.halves + gap), targets)[1]
        return None if hit is None else int(cards[hit])

    def _missile(self, body: int) -> str:
        card, number = self.castle.cards[body], int(self.castle.structure.castle_of[body])
        if card.kind.is_weight:
            return f"A falling {card.kind.label}"
        if self.fall.held[body]:
            return "The card that was pulled"
        owner = self.castle.names.get(number, f"castle {number}")
        return "A loose card" if number == NONE else f"A card from {owner}"

    def _brought_down(self) -> Origin | None:
        """A cap that is pulled or struck may bring down the rest."""
        earlier = self.fall.earlier
        if earlier is None or self.time > earlier.time + AFTERMATH:
            return None
        return earlier.origin if earlier.origin.mechanism in (Mechanism.PULLED, Mechanism.STRUCK) else None

    def _swing_before(self, time: float) -> float:
        before = self.strain[(self.times <= time + 1e-9) & (self.times > time - AFTERMATH)]
        return float(np.ptp(before)) if len(before) else 0.0

    def _buckled(self) -> Origin | None:
        buckling = self.buckling[self.frame] * self.counted
        if buckling.max() >= 1:
            card = int(self.cards[buckling.argmax()])
        elif self.fall.is_crushed and self.strain[self.frame] < 1:
            card = self.fall.card
        else:
            return None
        return self._at_card(
            Mechanism.BUCKLED, f"{self._called(card).capitalize()} buckled.", card, self.time
        )

    def _leant_over(self) -> Origin | None:
        """Walls and floors that lean together have lifted off a joint, or else bent the floors under them."""
        lean = self.leans[self.frame] * self.counted
        walls, floors = (lean[which].max(initial=0.0) for which in (self.is_wall, ~self.is_wall))
        if min(walls, floors) < IN_ONE_PIECE * max(walls, floors):
            return None
        bow = self.bows[self.frame] * (self.counted & ~self.is_wall)
        opening = self._moved(self.start).opening[self._is_bearing].max(initial=0.0)
        if bow.max() <= LIMP * opening:
            return self._tipped()
        floor = int(self.cards[bow.argmax()])
        why = f"It swayed over as its floors bent, most of all on level {self.castle.structure.level[floor]}."
        return self._at_card(Mechanism.SWAYED, why, floor, self.time)

    def _slipped(self) -> Origin | None:
        lean = self.leans[self.frame] * self.going
        upper, lower = self._joints.cards.T
        if not len(upper):
            return None
        if not self.is_wall[leader := int(lean.argmax())]:
            slip = self._slid_until_onset() * (self._is_bearing & (upper == leader))
            if slip.max() < SLID_OFF * self.lengths[leader]:
                return None
            card = int(self.cards[leader])
            why = f"{self._called(card).capitalize()} slipped off its supports."
            return self._at_card(Mechanism.SLIPPED, why, card, self.time)
        # Feet walk about in a shake, so only their last movement counts.
        at_ease = np.flatnonzero(self.strain[: self.frame] < AT_EASE)
        moved = self._moved(self.frames[at_ease[-1]] if len(at_ease) else self.start)
        is_wall, is_leaning = np.append(self.is_wall, False), np.append(lean > lean.max() / 3, False)
        is_ridge = is_wall[upper] & is_wall[lower] & ~self._is_bearing
        is_foot = is_wall[upper] & self._is_bearing
        slip = (moved.climb * is_ridge + moved.slip * is_foot) * (is_leaning[upper] | is_leaning[lower])
        if slip.max() < SLIPPING * lean.max() * self.lengths[leader]:
            return None
        joint = int(slip.argmax())
        wall, other = int(self.cards[upper[joint]]), lower[joint]
        is_pair = np.isin(self._joints.cards, self._joints.cards[joint]).all(axis=1)
        place = self._places[is_pair & (is_foot == is_foot[joint])]
        if is_ridge[joint]:
            cards = sorted((wall, int(self.cards[other])))
            level = self.castle.structure.level[cards[0]]
            why = f"A ridge on level {level} slipped: one wall slid under the other."
        else:
            cards = [wall]
            ground = "the table" if other == NONE else "the card beneath it"
            why = f"The foot of {self._called(wall)} slipped on {ground}."
        return _origin(self.castle, Mechanism.SLIPPED, why, cards, _middle(place), self.time)

    def _tipped(self) -> Origin:
        """About the joints at which cards that lean rest on cards that do not."""
        lean, levels = self.leans[self.frame] * self.counted, self.castle.structure.level[self.cards]
        is_leaning = np.append(lean >= lean.max() / 2, False)
        upper, lower = self._joints.cards.T
        is_hinge = self._is_bearing & is_leaning[upper] & ~is_leaning[lower]
        if not is_hinge.any():
            card = int(self.cards[lean.argmax()]) if self.strain[self.frame] >= 1 else self.fall.card
            fate = "tipped over" if self.castle.structure.supports[card] else "had nothing to rest on"
            return self._at_card(
                Mechanism.TIPPED, f"{self._called(card).capitalize()} {fate}.", card, self.time
            )
        level = levels[upper[is_hinge]].min()
        is_hinge &= levels[upper] == level
        opening = self._moved(self.start).opening
        least, most = opening[is_hinge].min(), opening[is_hinge].max()
        pivot = self._places[is_hinge & (opening <= least + (most - least) / 10)]
        cards = self.cards[np.unique(upper[is_hinge])].tolist()
        if is_leaning.sum() == 1:
            why = f"{self._called(cards[0]).capitalize()} tipped over."
        elif not is_leaning[:-1][self.counted & self.is_wall & (levels > level)].all():
            why = f"Cards on level {level} tipped over."
        elif level > 1:
            why = f"It tipped over from level {level} up."
        else:
            why = "It tipped over on its base."
        return _origin(self.castle, Mechanism.TIPPED, why, cards, _middle(pivot), self.time)

    @cached_property
    def _joints(self) -> Joints:
        """Those of the counted cards, by their places in `cards`. Any other card counts as the table's."""
        joints = self.castle.structure.joints
        rows = np.full(len(self.castle.cards) + 1, NONE)
        rows[self.cards] = np.arange(len(self.cards))
        own = rows[joints.cards]
        is_counted = np.append(self.counted, False)[own[:, 0]]
        return joints._replace(cards=own).where(
            is_counted & ((own[:, 1] != NONE) | (joints.cards[:, 1] == NONE))
        )

    @cached_property
    def _places(self) -> Floats:
        """(joints, 3): where they were at rest."""
        return self.start.bent_by(None)[self._joints.cards[:, 0]].apply(self._joints.points[:, 0])

    @cached_property
    def _is_bearing(self) -> Bools:
        """Which joints are under a flat card or a wall's foot, and not at a ridge or against a Simegu."""
        upper, lower = self._joints.cards.T
        below = np.concatenate([self.start.rotation[:, 2], [(0.0, 0.0, 1.0)]])[lower]
        is_level = np.einsum("ji,ji->j", below, self._joints.normals) > math.sqrt(0.5)
        return is_level & (~self.is_wall[upper] | (self._places[:, 2] < self.start.position[upper, 2]))

    def _moved(self, since: Poses) -> JointMotion:
        return joint_motion(self._joints, self.shapes, since, self.frames[self.frame])

    def _slid_until_onset(self) -> Floats:
        """Each joint's slip since the start, just before the cards began to lean."""
        frame = np.flatnonzero(self.strain[: self.frame] < AT_EASE).max(initial=0)
        return np.maximum(
            joint_motion(self._joints, self.shapes, self.start, self.frames[frame]).slip,
            self._moved(self.start).slip,
        )

    def _called(self, card: int) -> str:
        structure, kind = self.castle.structure, self.castle.cards[card].kind
        what = kind.label if kind.is_weight else "wall" if structure.upright[card] else "flat card"
        return f"a {what} on level {structure.level[card]}"

    def _at_card(self, mechanism: Mechanism, why: str, card: int, time: float) -> Origin:
        return _origin(self.castle, mechanism, why, [card], self.castle.poses.position[card], time)


def _middle(places: Floats) -> Floats:
    """Of the two that are farthest apart, so that it does not depend on how many lie between."""
    apart = np.linalg.norm(places[:, None] - places, axis=-1)
    return places[list(np.unravel_index(apart.argmax(), apart.shape))].mean(axis=0)
