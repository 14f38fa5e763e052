"""The hand: places a plan's parts from the bottom up, each on the cards as they have really settled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, cast

import numpy as np

from castle_sim.arrays import Bools, Ints
from castle_sim.building import cells, settling, tents
from castle_sim.building.bodies import CardBodies
from castle_sim.building.lowering import aimed_rest, lapped, lowered
from castle_sim.building.singles import airborne, cleared, misplaced, scatter
from castle_sim.building.stances import held_level, underside
from castle_sim.building.surroundings import Circle, Surroundings, bounding_circle, runs_apart
from castle_sim.building.trail import Trail
from castle_sim.cards.boxes import Boxes, deepest_overlap, first_touch
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.falling import are_folded, has_fallen, wall_heights
from castle_sim.castle.model import Card, Castle, thickest
from castle_sim.castle.plan import (
    HANDS,
    Cell,
    Column,
    Floor,
    Gable,
    Hand,
    Heap,
    Piece,
    Plan,
    Single,
    Tent,
    Weight,
    card_count,
    castle_name,
    pieces,
)
from castle_sim.castle.structure import NONE, analyse
from castle_sim.errors import InputError
from castle_sim.physics.engines import touching
from castle_sim.physics.world import Load, World
from castle_sim.units import MM, G

BRIEF_SETTLE = 0.03  # s, after each course of floors or of tents.
HEAP_SETTLE = 0.6  # s at most, for a heap, and for steadying rigid tents on one.
FINAL_SETTLE = 2.0  # s at most.
OVERLAP_ALLOWED = 0.02 * MM  # Typed poses are rounded.
MAKING_WAY = 0.05 * MM  # A single card is raised by such steps, clear of a neighbour that hand error moved.
CROWDED = 40  # With so many cards on the table, what stands apart is quicker to build on a spare one.
TOUCHING = 0.55  # Of a card's thickness: over the gap that rounded edges leave, and under a card between.


class Fault(NamedTuple):
    """A part that was placed as asked, though it cannot rest there. The text names the part."""

    card: int
    text: str


@dataclass
class Snapshot:
    """A builder and its world at one moment."""

    lists: tuple[list[Any], ...]
    world: object
    bodies: CardBodies = field(default_factory=CardBodies)


class Builder:
    """Builds in a world, with a hand's errors.

    With no world, cards stay exactly where they are put: the plan as drawn, for checking and for previews.
    `spare_world` makes an empty world like the first, on which to build what stands apart from the rest.
    """

    def __init__(
        self,
        stock: Stock,
        world: World | None = None,
        hand: Hand = HANDS["perfect"],
        rng: np.random.Generator | None = None,
        spare_world: Callable[[], World] | None = None,
    ) -> None:
        self.stock, self.world, self.hand = stock, world, hand
        self.rng = rng or np.random.default_rng(0)
        self.cards: list[Card] = []
        self.bodies = CardBodies()
        self.faults: list[Fault] = []
        self.names: list[tuple[int, str]] = []  # Cards that give their castles a name.
        self.trail = Trail()
        self._shapes: list[Shape] = []
        self._placed: list[Poses] = []
        self._misplaced: list[int] = []  # The single cards that were given the hand's errors.
        self._spare_world = spare_world
        self._first_id = 0  # On a spare table, the id that its first card will have on the real one.
        self._around = Surroundings([], Poses.stack([]))  # Of the course that is being placed.

    def place(self, plan: Plan, until_fall: bool = False) -> range:
        """Place more parts, and return their cards' ids. Tents that follow each other go up together.

        With `until_fall`, it places no more once a card has fallen.
        """
        first = card = len(self.cards)
        for piece in (written := pieces(plan, self.stock)):
            if name := castle_name(piece):
                self.names += [(one, name) for one in range(card, card + card_count(piece))]
            card += card_count(piece)
        if self.world is None or self._spare_world is None or until_fall:
            self._place_here(written, until_fall)
            return range(first, len(self.cards))
        resting = first  # The cards from here on have been carried over, and are still in hand.
        for run in runs_apart(written, self.stock, self.hand):
            if len(self.cards) < CROWDED or not self._place_aside(run, self._spare_world):
                settling.set_down(self.world, self.bodies.numbers[resting:])
                self._place_here(run)
                resting = len(self.cards)
        settling.set_down(self.world, self.bodies.numbers[resting:])
        return range(first, len(self.cards))

    def adopt(self, cards: Sequence[Card], poses: Poses) -> None:
        """Add cards at rest, exactly where they are. They are numbered on from those already here."""
        for index, card in enumerate(cards):
            shape = card_shape(card.kind, self.stock)
            self.cards.append(replace(card, id=self._first_id + len(self.cards)))
            self._shapes.append(shape)
            self._placed.append(poses[index])
            if self.world is not None:
                body = self.world.add(shape, poses[index], self.stock.spec(card.kind).material)
                self.bodies = self.bodies.with_card(body)

    def settle(self, longest: float = FINAL_SETTLE) -> Bools:
        """Wait until the cards are still. Returns which have fallen since being placed, or are crushed."""
        if self.world is not None:
            settling.settle(self.world, longest, self._watch)
        return (self._moved() | self._creased()) & ~self._loose() & ~self._weights()

    def crushed(self) -> Bools:
        """Which cards are still in place only because the model bends them no farther."""
        return self._creased() & ~self._moved() & ~self._loose() & ~self._weights()

    def dropped_weights(self) -> list[Card]:
        """Those that have fallen since they were placed."""
        return [self.cards[weight] for weight in np.flatnonzero(self._moved() & self._weights())]

    def poses(self) -> Poses:
        return Poses.stack(self._placed) if self.world is None else self.world.poses()[self.bodies.rows]

    def boxes(self) -> Boxes:
        return Boxes.of(self._shapes, self.poses())

    def seats(self) -> list[tents.Seating]:
        """The seats of every floor, whether free or not."""
        return tents.all_seats(self._kinds(), self.poses(), self.stock)

    def castle(self, bending: bool = False) -> Castle:
        """The cards as they are now. A Heki that was given no value takes its level's, up to 4.

        `bending` is as for `touching`.
        """
        poses = self.poses()
        touches = touching(self._shapes, poses, TOUCHING * thickest(self.cards, self.stock), bending)
        structure = analyse(self._kinds(), self._shapes, self._loose(), poses, touches)
        cards = tuple(
            replace(card, value=min(int(level), 4)) if card.kind is Kind.HEKI and not card.value else card
            for card, level in zip(self.cards, structure.level, strict=True)
        )
        return Castle(self.stock, cards, poses, structure, self._castle_names(structure.castle_of))

    def has_moved(self, poses: Poses) -> Bools:
        """Which of the first cards have fallen since being placed. `poses` may have an axis of frames."""
        count = poses.position.shape[-2]
        kinds = self._kinds()[:count]
        walls, folded = wall_heights(kinds, self.stock), are_folded(kinds, self.stock)
        return has_fallen(Poses.stack(self._placed[:count]), poses, walls=walls, folded=folded)

    def save(self) -> Snapshot:
        return Snapshot(tuple(map(list, self._lists())), self.world and self.world.save(), self.bodies)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. The random numbers go on, so a second try errs afresh."""
        for current, saved in zip(self._lists(), snapshot.lists, strict=True):
            current[:] = saved
        self.bodies, self.trail = snapshot.bodies, Trail()
        if self.world is not None:
            self.world.restore(snapshot.world)

    def _place_here(self, run: list[Piece], until_fall: bool = False) -> None:
        for kind, group in groupby(run, type):
            if until_fall and self.cards and self.settle(0.0).any():
                break
            course, before, poses = list(group), len(self.cards), self.poses()
            self._around = Surroundings(self._shapes, poses)
            if kind is Tent:
                self._place_tents(cast(list[Tent], course), poses)
                continue
            for piece in course:
                self._place_piece(piece)
            if kind is Single:
                self._note_airborne(before)
            if self.world is not None and self._loose().any():
                settling.settle(self.world, HEAP_SETTLE, self._watch)
            elif self.world is not None:
                self._let_go(self.world, range(before, len(self.cards)))

    def _place_aside(self, run: list[Piece], spare_world: Callable[[], World]) -> bool:
        """Build on a spare table, so that not every card is stepped after every course, and carry it over.

        It does nothing if ruins lie in the way, or if anything falls: those may strike the other castles.
        """
        around = Surroundings(self._shapes, self.poses())
        if any(around.reach_into(circle) for circle in set(map(self._circle, run))):
            return False
        errors_to_come = self.rng.bit_generator.state
        aside = Builder(self.stock, spare_world(), self.hand, self.rng)
        aside._first_id = len(self.cards)
        aside._place_here(run)
        if aside.settle().any() or aside.dropped_weights():
            self.rng.bit_generator.state = errors_to_come
            return False
        first, pieces_before = len(self.cards), self.cards[-1].piece + 1
        self.faults += [Fault(first + card, text) for card, text in aside.faults]
        self._misplaced += [first + card for card in aside._misplaced]
        self.adopt([replace(card, piece=pieces_before + card.piece) for card in aside.cards], aside.poses())
        return True

    def _circle(self, piece: Piece) -> Circle:
        return bounding_circle(piece, self.stock, self.hand)

    def _near(self, piece: Piece, as_found: bool = False) -> Boxes:
        return self._around.near(self._circle(piece), as_found)

    def _lists(self) -> tuple[list[Any], ...]:
        return self.cards, self.faults, self._shapes, self._placed, self._misplaced, self.names

    def _kinds(self) -> list[Kind]:
        return [card.kind for card in self.cards]

    def _loose(self) -> Bools:
        return np.array([card.loose for card in self.cards], bool)

    def _weights(self) -> Bools:
        return np.array([card.kind.is_weight for card in self.cards], bool)

    def _creased(self) -> Bools:
        return np.zeros(len(self.cards), bool) if self.world is None else self.world.creased[self.bodies.rows]

    def _moved(self) -> Bools:
        return self.has_moved(self.poses())

    def _watch(self, frames: Poses) -> None:
        self.trail.add(frames[:, self.bodies.rows])

    def _castle_names(self, castle_of: Ints) -> dict[int, str]:
        """Parts that touch are one castle, which then has all of their names."""
        names: dict[int, dict[str, None]] = {}
        for card, name in self.names:
            if card < len(castle_of) and castle_of[card] != NONE:
                names.setdefault(int(castle_of[card]), {})[name] = None
        return {number: " and ".join(own) for number, own in names.items()}

    def _slip(self) -> Poses:
        x, y, turn = self.rng.standard_normal(3) * (self.hand.shift, self.hand.shift, self.hand.turn)
        return Poses.at((x, y, 0.0), turned(turn))

    def _add(
        self, kind: Kind, poses: Poses, values: Sequence[int | None], piece: Piece, follows: bool = False
    ) -> None:
        number = self.cards[-1].piece + (not follows) if self.cards else 0
        is_loose = isinstance(piece, Heap)
        self.adopt([Card(0, kind, value or 0, piece.label, number, is_loose) for value in values], poses)
        for card in range(-len(values), 0):
            self._around.add(self._shapes[card], self._placed[card])

    def _fault(self, piece: Piece, text: str) -> None:
        self.faults.append(Fault(len(self.cards), f"{piece.label}: {text}"))

    def _place_piece(self, piece: Piece) -> None:
        match piece:
            case Floor() | Column() | Gable():
                self._lower(piece)
            case Weight():
                self._lower(Floor(piece.kind, piece.at, label=piece.label))
            case Cell():
                self._place_cell(piece)
            case Single():
                self._place_single(piece)
            case Heap():
                shape = card_shape(Kind.HEKI, self.stock)
                for index, (pose, value) in enumerate(scatter(piece, self.stock, self.rng)):
                    below = self._around.near((pose.position[0], pose.position[1], shape.reach))
                    self._add(Kind.HEKI, lowered(shape, pose[None], below)[0], [value], piece, index > 0)

    def _lower(self, piece: Floor | Column | Gable) -> None:
        below, shape = self._near(piece), card_shape(piece.kind, self.stock)
        held, turn = held_level(piece, self.stock.spec(piece.kind))
        aim = Poses.at((*piece.at, 0.0), turned(turn))
        rest = aimed_rest(below, aim, self._slip(), [underside(shape, held)])
        poses, _, touched = lowered(shape, (rest.frame @ held)[None], below)
        if not rest.is_balanced and touched is not None:
            self._fault(
                piece,
                f"the {piece.kind.label} is not balanced: "
                f"its middle is off the ridge or edge of {self.cards[touched].name}.",
            )
        self._add(piece.kind, poses, [piece.value if isinstance(piece, Floor) else None], piece)

    def _place_cell(self, cell: Cell) -> None:
        floor, obstacles = self._near(cell, as_found=True), self._near(cell)
        leans, slip = [self._steeper(cell.lean) for _ in range(4)], self._slip()
        # A hand that meets an obstacle aims again, with no error.
        for error in (slip, Poses.at((0.0, 0.0, 0.0))):
            walls, lift, touched = cells.stood(cell, leans, error, floor, obstacles, self.stock)
            if touched is None or lift <= tents.PERCHED:
                break
        if touched is not None and lift > tents.PERCHED:
            self._fault(cell, f"the cell cannot reach its floor: {self.cards[touched].name} is in the way.")
        self._add(cell.kind, walls, [None] * 4, cell)

    def _steeper(self, lean: float) -> float:
        """A wall's lean, after the hand's error."""
        return max(lean - abs(self.rng.standard_normal()) * self.hand.lean, tents.NARROWEST)

    def _place_single(self, single: Single) -> None:
        x, y, z = single.rotation
        pose = Poses.at(single.position, turned(z) @ turned(y, axis=1) @ turned(x, axis=0))[None]
        shape, below = card_shape(single.kind, self.stock), self._near(single)
        if single.hand_errors and self.hand != HANDS["perfect"]:
            pose = misplaced(shape, pose, self._slip(), self.rng.standard_normal() * self.hand.lean, below)
            self._misplaced.append(len(self.cards))
        elif deepest_overlap(Boxes.of([shape], pose), below)[1] in self._misplaced:
            pose = cleared(shape, pose, below)  # Raising it would put a wall on top of its neighbour.
        pose = lapped(shape, pose, below)
        while (obstacle := self._obstacle(Boxes.of([shape], pose), below)) is not None:
            if self.world is None:
                raise InputError(
                    f"{single.label}: this {single.kind.label} starts {obstacle}. Move it clear."
                )
            pose = pose.shifted((0.0, 0.0, MAKING_WAY))
        self._add(single.kind, pose, [single.value], single)

    def _obstacle(self, card: Boxes, others: Boxes) -> str | None:
        depth, other = deepest_overlap(card, others)
        if depth > OVERLAP_ALLOWED and other is not None:
            return f"{depth / MM:.2f} mm inside {self.cards[other].name}"
        sunk = first_touch(card, others[:0])[0]
        return f"{sunk / MM:.2f} mm inside the table" if sunk > OVERLAP_ALLOWED else None

    def _note_airborne(self, first: int) -> None:
        """Single cards that follow each other go up together, so any of them may hold another."""
        for card, gap in airborne(self.boxes(), first):
            label, kind = self.cards[card].part, self.cards[card].kind.label
            text = f"{label}: this {kind} is in mid-air, {gap / MM:.1f} mm above anything that could hold it."
            self.faults.append(Fault(card, text))

    def _stance(self, tent: Tent, kinds: list[Kind], poses: Poses) -> tents.Stance:
        slip, seating, below = self._slip(), tents.find_seat(tent, kinds, poses, self.stock), self._near(tent)
        seated = seating and tents.seated_stance(tent, seating, slip, below, self.stock)
        return seated or tents.free_stance(tent, slip, below, self.stock)

    def _place_tents(self, course: list[Tent], poses: Poses) -> None:
        first, kinds = len(self.cards), self._kinds()
        floors: dict[int, int] = {}
        for stance in tents.equally_high([self._stance(tent, kinds, poses) for tent in course]):
            tent = stance.tent
            erring = replace(stance, lean=self._steeper(stance.lean))
            walls, lift, touched = tents.stood(erring, self._near(tent), self.stock)
            if touched is not None and lift > tents.PERCHED:
                self._fault(
                    tent, f"the tent cannot reach its floor: {self.cards[touched].name} is in the way."
                )
            elif not stance.is_balanced:
                self._fault(tent, "the tent has nothing under one of its feet.")
            if stance.seating is not None:
                floors |= {len(self.cards) + wall: stance.seating.floor for wall in range(2)}
            self._add(tent.kind, walls, tent.values or (None, None), tent)
        if self.world is not None:
            # Cards that bend are let go so gently that a heap takes their weight with no steadying.
            if self._loose().any() and not self.world.bends:
                held = {self.bodies[wall]: self.bodies[floor] for wall, floor in floors.items()}
                settling.steady(self.world, held, HEAP_SETTLE)
            self._let_go(self.world, range(first, len(self.cards)), are_tents=True)

    def _let_go(self, world: World, cards: range, are_tents: bool = False) -> None:
        """Cards that bend are let go gently, or the castle would swing for a long time.

        A bent floor meets a tent's feet one by one, and meanwhile fingers keep its top edges together.
        """
        poses = self.poses()
        if self.trail.is_long and not (self.has_moved(poses) & ~self._loose() & ~self._weights()).any():
            self.trail.shorten()
        self.trail.begin(poses)
        if world.bends:
            weights = [
                Load(self.bodies[card], np.array([0, 0, self._shapes[card].mass * G])) for card in cards
            ]
            pinches = [
                Load(self.bodies[wall], force, point)
                for wall in (cards if are_tents else ())
                for force, point in tents.pinch(self._shapes[wall], self._placed[wall])
            ]
            settling.release(world, weights + pinches, self._watch)
        else:
            self._watch(settling.rest(world, BRIEF_SETTLE))


def drawn(plan: Plan, stock: Stock) -> Builder:
    """A plan laid out exactly, with no physics. Refuses cards that start inside each other."""
    builder = Builder(stock)
    builder.place(plan)
    return builder
