"""The placing tools, and the ghost that shows what a click would put down."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from castle_sim.building.builder import Builder
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import QUARTER_TURN, Floor, Piece, Tent, Tower, antei
from castle_sim.design.placements import Placement, Placements, tidy_turn
from castle_sim.units import DEG, MM
from castle_sim.viewer.editing import snapping
from castle_sim.viewer.editing.leaning import foot_at, leaning
from castle_sim.viewer.scene import Cards
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, pick

STRANDED = 5 * MM
FITS, MISFITS = (0.4, 1.0, 0.66, 0.42), (1.0, 0.2, 0.14, 0.72)


class Tool(StrEnum):
    ANTEI = "antei"
    TENT = "tent"
    FLOOR = "floor"
    CARD = "card"


KINDS = {
    Tool.ANTEI: (Kind.HEKI,),
    Tool.TENT: (Kind.HEKI, Kind.GAMEN),
    Tool.FLOOR: (Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE, Kind.GAMEN, Kind.HEKI),
    Tool.CARD: (Kind.HEKI, Kind.GAMEN),
}


@dataclass(frozen=True, eq=False)
class Ghost:
    """Parts that could be placed, and where they would lie. `problem` is None if they fit."""

    parts: tuple[Piece, ...]
    cards: Cards
    remark: str
    problem: str | None


class PlacingSite(Placements):
    """Cards to build on, as the pointer meets them."""

    def __init__(self, castle: Castle) -> None:
        super().__init__(castle)
        self.cards = Cards(castle.stock, castle.cards, castle.poses)
        self.perches = snapping.perches(castle)


class Placer:
    """The part in hand. `veto` may give a reason to refuse parts that fit; a game's rules go there."""

    def __init__(self, veto: Callable[[tuple[Piece, ...]], str | None] = lambda parts: None) -> None:
        self.tool = Tool.ANTEI
        self.turn = 0.0
        self.value: int | None = None  # Of Heki. None takes the level's.
        self.squares_tents = False  # A seated tent faces as in an Antei, until it is turned.
        self.veto = veto
        self._kinds = {tool: kinds[0] for tool, kinds in KINDS.items()}
        self._tried: dict[tuple[Piece, ...], Ghost] = {}
        self._site: PlacingSite | None = None

    @property
    def kind(self) -> Kind:
        return self._kinds[self.tool]

    def choose(self, tool: Tool, kind: Kind | None = None) -> None:
        self.tool = tool
        self._kinds[tool] = kind or self._kinds[tool]

    def next_kind(self) -> None:
        kinds = KINDS[self.tool]
        self._kinds[self.tool] = kinds[(kinds.index(self.kind) + 1) % len(kinds)]

    def rotate(self, angle: float = QUARTER_TURN) -> None:
        self.turn = round((self.turn + angle) / DEG) % 360 * DEG

    def ghost(self, site: PlacingSite, ray: Ray, radius: float, snaps: bool = True) -> Ghost | None:
        """What would be placed with the pointer on this ray: the best choice that fits, if any does."""
        if site is not self._site or len(self._tried) > 200:
            self._site, self._tried = site, {}
        first = None
        for ghost in self._choices(site, ray, pick(ray, site.cards, radius), snaps):
            if ghost.problem is None and (refusal := self.veto(ghost.parts)):
                ghost = _ghost(ghost.parts, ghost.cards, ghost.remark, refusal)
            if ghost.problem is None:
                return ghost
            first = first or ghost
        return first

    def _choices(self, site: PlacingSite, ray: Ray, hit: Hit | None, snaps: bool) -> Iterator[Ghost]:
        if self.tool is Tool.CARD:
            yield from [self._leaning(site, hit, snaps)] if hit else []
            return
        for place in self._places(site, ray, hit, snaps):
            parts = self._parts(place, site)
            if parts not in self._tried:
                cards, poses, fault = site.tried(parts)
                shown = Cards(site.castle.stock, _valued(cards, place.storey + 1), poses)
                problem = _plain(fault, parts) if fault else self._stranded(shown, place)
                self._tried[parts] = _ghost(parts, shown, place.remark, problem)
            yield self._tried[parts]

    def _places(self, site: PlacingSite, ray: Ray, hit: Hit | None, snaps: bool) -> list[Placement]:
        if self.tool is not Tool.TENT:
            if snaps and (perch := snapping.floor_place(ray, hit, site.perches, self.turn)):
                return [perch]
            return [snapping.free_place(hit, site.castle, self.turn, snaps)] if hit else []
        if hit is None:
            return []
        has_seats = snaps and self.kind is Kind.HEKI
        seats = (
            snapping.seat_places(hit, site.castle, site.seats, self.turn, self.squares_tents)
            if has_seats
            else []
        )
        return seats or [
            snapping.free_place(hit, site.castle, self.turn, snaps)._replace(remark="Held by friction alone")
        ]

    def _stranded(self, cards: Cards, place: Placement) -> str | None:
        """A tent that comes to rest far above where it was aimed is astride other walls."""
        if self.tool is Tool.TENT and cards.corners()[:, 2].min() > place.height + STRANDED:
            return "Other cards are in the way: parts are lowered from above."
        return None

    def _parts(self, place: Placement, site: PlacingSite) -> tuple[Piece, ...]:
        value = self.value if self.kind is Kind.HEKI else None
        values = None if value is None else (value, value)
        turn = tidy_turn(place.turn)
        if self.tool is Tool.FLOOR:
            return (Floor(self.kind, place.at, turn, value),)
        if self.tool is Tool.TENT:
            return (Tent(self.kind, place.at, turn, values=values),)
        floor, *tents = antei(Tower(at=place.at, turn=turn), place.storey, site.castle.stock)
        return (
            replace(floor, label="floor"),
            *(replace(tent, values=values, label="tent") for tent in tents),
        )

    def _leaning(self, site: PlacingSite, hit: Hit, snaps: bool) -> Ghost:
        castle, value = site.castle, self.value if self.kind is Kind.HEKI else None
        single, lean = leaning(
            self.kind, value, foot_at(hit, castle, self.turn, snaps), site.boxes, castle.stock
        )
        problem = None
        if hit.card is not None and castle.structure.upright[hit.card]:
            problem = "Point at a floor or the table, where its foot will stand."
        elif lean is None:
            problem = "There is no room to stand a card here."
        remark = (
            "Lies flat" if lean is None or math.isclose(lean, QUARTER_TURN) else f"Leans by {lean / DEG:.0f}°"
        )
        alone = Builder(castle.stock)
        alone.place((single,))
        return _ghost((single,), Cards(castle.stock, alone.cards, alone.poses()), remark, problem)


def _ghost(parts: tuple[Piece, ...], cards: Cards, remark: str, problem: str | None) -> Ghost:
    tints = np.tile(MISFITS if problem else FITS, (len(cards.cards), 1))
    return Ghost(parts, replace(cards, tints=tints), remark, problem)


def _valued(cards: list[Card], level: int) -> list[Card]:
    return [
        replace(card, value=card.value or min(level, 4)) if card.kind is Kind.HEKI else card for card in cards
    ]


def _plain(fault: str, parts: tuple[Piece, ...]) -> str:
    """A builder's fault as a sentence, without the labels of parts."""
    for part in parts:
        fault = fault.removeprefix(f"{part.label}: ")
    return fault[0].upper() + re.sub(r" \(.*\)", "", fault[1:])
