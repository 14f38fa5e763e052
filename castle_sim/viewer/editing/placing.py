"""The placing tools, and the ghost that shows what a click would put down."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.building.placements import Placement, Placements, tidy_turn
from castle_sim.cards.boxes import Boxes, first_touch
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import (
    CORNER,
    INDEX,
    POKER,
    QUARTER_TURN,
    Column,
    Floor,
    Gable,
    Grid,
    Piece,
    Pyramid,
    Tent,
    Tower,
    Weight,
    antei,
    pieces,
)
from castle_sim.physics.world import TableTop
from castle_sim.units import DEG, GRAM, MM
from castle_sim.viewer.editing import snapping
from castle_sim.viewer.scene import Pin, SceneCards, is_over
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, pick
from castle_sim.viewer.ui import theme

CONTACT_TOLERANCE = 5 * MM
MOST_SEATS_JUDGED = 6  # Those of one large Yanegae.
FITS, MISFITS = (0.4, 1.0, 0.66, 0.42), (1.0, 0.2, 0.14, 0.72)
UNWISE = (1.0, 0.7, 0.1, 0.66)
OFF_THE_TABLE = "That is past the edge of the table."
UNSNAP = "turn Snap off, or hold Alt"

Judge: TypeAlias = Callable[[tuple[Piece, ...]], str | None]


class Tool(StrEnum):
    ANTEI = "antei"
    TENT = "tent"
    FLOOR = "floor"
    CARD = "card"
    PYRAMID = "pyramid"
    GRID = "grid"
    WEIGHT = "weight"
    COLUMN = "column"


ONE_PART = (Tool.TENT, Tool.FLOOR, Tool.CARD)  # Of cards: what a game's move may place.
KINDS = {
    Tool.ANTEI: (Kind.HEKI,),
    Tool.TENT: (Kind.HEKI, Kind.GAMEN),
    Tool.FLOOR: (Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE, Kind.GAMEN, Kind.HEKI),
    Tool.CARD: (Kind.HEKI, Kind.GAMEN),
    Tool.PYRAMID: (POKER, Kind.HEKI),
    Tool.GRID: (POKER, Kind.HEKI, Kind.GAMEN),
    Tool.WEIGHT: (),
    Tool.COLUMN: (CORNER,),
}


@dataclass(frozen=True, eq=False)
class Ghost:
    """Parts that could be placed, and where they would lie. `problem` is None if they fit.

    A `warning` says why parts that fit are unwise all the same.
    """

    parts: tuple[Piece, ...]
    cards: SceneCards
    remark: str
    problem: str | None = None
    warning: str | None = None

    def judged(self, problem: str | None, warning: str | None = None) -> "Ghost":
        """With this verdict, and in its colour."""
        cards = self.cards.tinted(MISFITS if problem else UNWISE if warning else FITS)
        return replace(self, cards=cards, problem=problem, warning=warning)

    def hint(self, is_by_hand: bool) -> tuple[str, theme.Colour]:
        if self.problem or self.warning:
            return self.problem or self.warning or "", theme.VERMILION if self.problem else theme.GOLD
        how = "Press and drag down to lower it by hand, or click" if is_by_hand else "Click to place it"
        return f"{self.remark}. {how}; R turns it.", theme.JADE


def _misses(ray: Ray, cards: SceneCards) -> bool:
    return (hit := pick(ray, cards)) is None or hit.card is None


class PlacingSite(Placements):
    """Cards to build on, as the pointer meets them."""

    def __init__(self, castle: Castle) -> None:
        super().__init__(castle)
        self.cards = SceneCards.of(castle)
        self.targets = snapping.floor_targets(castle)


class Placer:
    """The part in hand.

    `veto` may give a reason to refuse parts that fit, and `caution` one to warn of them. A game's go there.
    """

    def __init__(self, veto: Judge = lambda parts: None, caution: Judge = lambda parts: None) -> None:
        self.tool = Tool.ANTEI
        self.turn, self.snaps = 0.0, True
        self.ghost: Ghost | None = None  # What a click would put down.
        self._aimed: object = None
        self._is_fresh = False
        self.value: int | None = None  # Of Heki. None takes the level's.
        self.squares_tents = False  # A seated tent faces as in an Antei, until it is turned.
        self.veto, self.caution = veto, caution
        self.other_kinds: tuple[Kind, ...] = ()  # Flat cards beyond the game's.
        self.folded_kinds: tuple[Kind, ...] = ()
        self.levels, self.cells, self.storeys, self.grams = 3, 2, 1, 7.5  # Of a pyramid, a grid and a weight.
        self._kinds = {tool: kinds[0] for tool, kinds in KINDS.items() if kinds}
        self._tried: dict[tuple[Placement, tuple[Piece, ...]], Ghost] = {}
        self._site: PlacingSite | None = None

    @property
    def kind(self) -> Kind:
        return Kind.weighing(self.grams * GRAM) if self.tool is Tool.WEIGHT else self._kinds[self.tool]

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """Those that the tool can use."""
        flat = () if self.tool in (Tool.ANTEI, Tool.WEIGHT, Tool.COLUMN) else self.other_kinds
        folded = self.folded_kinds if self.tool in (Tool.TENT, Tool.FLOOR, Tool.COLUMN) else ()
        return tuple(dict.fromkeys((*KINDS[self.tool], *flat, *folded)))

    def choose(self, tool: Tool, kind: Kind | None = None) -> None:
        """Cards from beyond the game stay in hand from one tool to the next."""
        if kind is None and self.kind in self.other_kinds and {tool, self.tool} <= set(ONE_PART):
            kind = self.kind
        elif kind is None and self.tool is Tool.COLUMN and self._kinds.get(tool) is Kind.LARGE_YANEGAE:
            kind = INDEX  # Columns of index cards carry a floor of one.
        self.tool = tool
        self.insist()
        if kind is not None:
            self._kinds[tool] = kind

    def next_kind(self) -> None:
        if kinds := self.kinds:
            self._kinds[self.tool] = kinds[(kinds.index(self.kind) + 1) % len(kinds)]

    def rotate(self, angle: float = QUARTER_TURN) -> None:
        self.turn = round((self.turn + angle) / DEG) % 360 * DEG

    def aim(self, site: PlacingSite, ray: Ray, alt: bool, top: TableTop) -> bool:
        """Move `ghost` to the pointer's ray. Returns whether it has changed. `alt` reverses `snaps`."""
        snaps = self.snaps != alt
        part = self.tool, self.kind, self.turn, self.value, self.levels, self.cells, self.storeys
        before, self._aimed = self._aimed, (site, np.concatenate(ray).tobytes(), snaps, part)
        if has_changed := self._aimed != before:
            ghost = self._best_ghost(site, ray, top, snaps)
            # Lowering a part leaves the pointer below it, and often on the bare table.
            self._is_fresh = self._is_fresh and (
                ghost is None or bool(ghost.problem or (ghost.warning and _misses(ray, site.cards)))
            )
            self.ghost = None if self._is_fresh else ghost
        return has_changed

    def note_placed(self) -> None:
        """Until the pointer finds another place, no ghost complains of where it was left."""
        self.hide_ghost()
        self._is_fresh = True

    def insist(self) -> None:
        """Show even a refused ghost again: a click, or a new tool, must be told why it does not fit."""
        if self._is_fresh:
            self.hide_ghost()
            self._is_fresh = False

    def hide_ghost(self) -> None:
        self.ghost = self._aimed = None

    def seat_pins(self, site: PlacingSite) -> list[Pin]:
        """A dot on each free seat while a tent of Heki is in hand: green, or yellow if it is unwise.

        Judging a seat is slow in a large castle, so all but the latest few are left white.
        """
        if not self.snaps or self.tool is not Tool.TENT or self.kind is not Kind.HEKI:
            return []
        colours: dict[tuple[float, ...], theme.Colour] = {}
        for count, place in enumerate(reversed(site.free_seats)):
            point, parts = (*place.at, round(place.height, 4)), (place.tent(),)
            if count >= MOST_SEATS_JUDGED:
                colours.setdefault(point, theme.PAPER)
            elif colours.get(point) != theme.JADE and not self.veto(parts):
                colours[point] = theme.GOLD if self.caution(parts) else theme.JADE
        return [Pin(np.array(point), "", colour) for point, colour in colours.items()]

    def _best_ghost(self, site: PlacingSite, ray: Ray, top: TableTop, snaps: bool) -> Ghost | None:
        """Of the places near the ray, the best that fits, if any does."""
        if site is not self._site or len(self._tried) > 200:
            self._site, self._tried = site, {}
        hit = pick(ray, site.cards, top)
        if hit is None and snaps and not site.castle.cards:
            hit = snapping.middle_near_ray(ray)
        found = []
        for ghost in self._choices(site, ray, hit, snaps):
            if not is_over(top, ghost.cards.corners()):
                ghost = ghost.judged(OFF_THE_TABLE)
            elif ghost.problem is None:
                refusal = self.veto(ghost.parts)
                ghost = ghost.judged(refusal, None if refusal else self.caution(ghost.parts) or ghost.warning)
            # A part that the user has turned is warned of, and not turned back.
            if not ghost.problem and (self.turn or not ghost.warning):
                return ghost
            found.append(ghost)
        return min(found, key=lambda ghost: bool(ghost.problem), default=None)

    def _choices(self, site: PlacingSite, ray: Ray, hit: Hit | None, snaps: bool) -> Iterator[Ghost]:
        if self.tool is Tool.CARD:
            yield from [self._leaning(site, hit, snaps)] if hit else []
            return
        for place in self._places(site, ray, hit, snaps):
            parts = self._parts(place, site)
            if (place, parts) not in self._tried:
                self._tried[place, parts] = _lowered(site, place, parts)
            ghost = self._tried[place, parts]
            # A second click on one spot would hide a part on its like, so that has to be asked for.
            if snaps and ghost.warning:
                ghost = ghost.judged(f"{ghost.warning} To double it, {UNSNAP}.")
            yield ghost

    def _places(self, site: PlacingSite, ray: Ray, hit: Hit | None, snaps: bool) -> list[Placement]:
        castle = site.castle
        if self.tool is not Tool.TENT or self.kind in self.folded_kinds:
            is_flat = self.tool in (Tool.ANTEI, Tool.FLOOR)
            if snaps and is_flat and (target := snapping.floor_place(ray, hit, site.targets, self.turn)):
                return [target]
            return [snapping.free_place(hit, castle, self.turn, snaps)] if hit else []
        has_seats = snaps and self.kind is Kind.HEKI
        hit = (snapping.seat_near_ray(ray, hit, castle, site.free_seats) if has_seats else None) or hit
        if hit is None:
            return []
        if over := snapping.over_tent(hit, castle, site.built_tents):
            return [over]
        if has_seats and (
            seats := snapping.seat_places(hit, castle, site.seats, self.turn, self.squares_tents)
        ):
            return seats
        return [snapping.free_place(hit, castle, self.turn, snaps)._replace(remark="Held by friction alone")]

    def _parts(self, place: Placement, site: PlacingSite) -> tuple[Piece, ...]:
        value = self.value if self.kind is Kind.HEKI else None
        values = None if value is None else (value, value)
        turn = tidy_turn(place.turn)
        if self.tool is Tool.FLOOR:
            return (Floor(self.kind, place.at, turn, value),)
        if self.kind in self.folded_kinds:
            return ((Column if self.tool is Tool.COLUMN else Gable)(self.kind, place.at, turn),)
        if self.tool is Tool.TENT:
            return (Tent(self.kind, place.at, turn, values=values),)
        if self.tool is Tool.WEIGHT:
            return (Weight(self.grams * GRAM, place.at),)
        if self.tool is Tool.PYRAMID:
            return tuple(pieces((Pyramid(self.levels, self.kind, place.at, turn),), site.castle.stock))
        if self.tool is Tool.GRID:
            grid = Grid((self.cells, self.cells), self.storeys, self.kind, place.at, turn)
            return tuple(pieces((grid,), site.castle.stock))
        floor, *tents = antei(Tower(at=place.at, turn=turn), place.storey, site.castle.stock)
        tents = [replace(tent, values=values, label="tent") for tent in tents]
        return (replace(floor, label="floor"), *tents)

    def _leaning(self, site: PlacingSite, hit: Hit, snaps: bool) -> Ghost:
        castle, value = site.castle, self.value if self.kind is Kind.HEKI else None
        foot = snapping.foot_at(hit, castle, self.turn, snaps)
        single, lean = snapping.leaning(self.kind, value, foot, site.boxes, castle.stock)
        problem = None
        if hit.card is not None and castle.structure.upright[hit.card]:
            problem = "Point at a floor or the table, where its foot will stand."
        elif lean is None:
            problem = "There is no room to stand a card here."
        remark = "Lies flat"
        if lean is not None and not math.isclose(lean, QUARTER_TURN):
            remark = f"Leans by {lean / DEG:.0f}°"
        alone = drawn((single,), castle.stock)
        return Ghost((single,), SceneCards(castle.stock, alone.cards, alone.poses()), remark).judged(problem)


def _lowered(site: PlacingSite, place: Placement, parts: tuple[Piece, ...]) -> Ghost:
    """Parts where they would come to rest. The warning, if any, is that they double what is there."""
    castle, first = site.castle, parts[0]
    cards, poses, fault = site.tried(parts)
    shown = SceneCards(castle.stock, _valued(cards, place.storey + 1), poses)
    ghost = Ghost(parts, shown, place.remark).judged(fault and _plain(fault, parts))
    if isinstance(first, Floor):
        is_doubled = not fault and _doubles_a_floor(castle, first, poses[0])
        return ghost.judged(None, f"A {first.kind.label} lies here already.") if is_doubled else ghost
    if not isinstance(first, Tent) or len(cards) != 2:
        return ghost
    if not fault and site.nested_on(first):
        return ghost.judged(None, "A tent stands here already.")
    if shown.corners()[:, 2].min() < place.height + CONTACT_TOLERANCE:
        return ghost
    # It is astride other cards. It is shown where it was aimed, running into them.
    alone = drawn((first,), castle.stock)
    aimed = replace(shown, poses=alone.poses().shifted((0.0, 0.0, place.height)))
    other = first_touch(Boxes.of(aimed.shapes(), aimed.poses), site.boxes)[1]
    if other is None:
        return ghost
    name = f"{castle.cards[other].kind.label} #{other}"
    cause = f"the {name} is in the way, since parts are lowered from above"
    if any(other in tent.walls for tent in site.built_tents):
        cause = f"the tent of {name} is in the way"
    return Ghost(parts, aimed, place.remark).judged(f"There is no room: {cause}.")


def _doubles_a_floor(castle: Castle, floor: Floor, pose: Poses) -> bool:
    """Whether its middle is just over a flat card of its own kind."""
    local = castle.poses.inverse().apply(pose.position)
    reach = (*np.divide(castle.stock.size(floor.kind), 2), CONTACT_TOLERANCE)
    is_under = (np.abs(local) < reach).all(axis=1) & ~castle.structure.upright
    return any(
        castle.cards[card].kind is floor.kind and not castle.cards[card].loose
        for card in np.flatnonzero(is_under)
    )


def _valued(cards: list[Card], level: int) -> list[Card]:
    return [
        replace(card, value=card.value or min(level, 4)) if card.kind is Kind.HEKI else card for card in cards
    ]


def _plain(fault: str, parts: tuple[Piece, ...]) -> str:
    """A builder's fault as a sentence, without the labels of parts."""
    for part in parts:
        fault = fault.removeprefix(f"{part.label}: ")
    return fault[0].upper() + re.sub(r" \(.*\)", "", fault[1:])
