"""Putting cards on a table: back where they were, or one part at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from castle_sim.building import tents
from castle_sim.building.builder import Builder
from castle_sim.building.placements import Placements
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import Hand, Piece, Plan, Tent
from castle_sim.games.moves import Placeable
from castle_sim.games.variants import HouseRules
from castle_sim.units import DEG, MM


class GameBuilder(Builder):
    """A builder that stands tents one by one."""

    def place_one(self, part: Piece, slack: float) -> range:
        """Place a part by itself. A tent is set `slack` steeper than it could be.

        Spread to its tabs, each tent would be as high as its own misplacement made it, and the floor above
        would rock. With slack, tents are equally high unless the hand errs by more than that.
        """
        if isinstance(part, Tent):
            part = replace(part, lean=max(self._widest_lean(part) - slack, tents.NARROWEST))
        return self.place((part,))

    def _widest_lean(self, tent: Tent) -> float:
        seating = tents.find_seat(tent, [card.kind for card in self.cards], self.poses(), self.stock)
        seated = seating and tents.seated_stance(tent, seating, Poses.at((0, 0, 0)), self.boxes(), self.stock)
        return seated.planned_lean if seated else tent.lean or self.stock.lean


def castle_of(stock: Stock, cards: Sequence[Card] = (), poses: Poses | None = None) -> Castle:
    """The castle that cards make at given poses; with none, an empty table."""
    return _builder_of(stock, cards, Poses.stack([]) if poses is None else poses).castle()


@lru_cache(maxsize=4)
def preview(castle: Castle, part: Piece, slack: float) -> Castle:
    """The castle with a part where a perfect hand would put it. No physics is run."""
    builder = _builder_of(castle.stock, castle.cards, castle.poses)
    builder.place_one(part, slack)
    return builder.castle()


def with_plan(castle: Castle, plan: Plan) -> Castle:
    """The castle with a plan's parts where a perfect hand would put them together."""
    builder = _builder_of(castle.stock, castle.cards, castle.poses)
    builder.place(plan)
    return builder.castle()


def _builder_of(stock: Stock, cards: Sequence[Card], poses: Poses) -> GameBuilder:
    builder = GameBuilder(stock)
    builder.adopt(cards, poses)
    return builder


def trouble_with(castle: Castle, part: Placeable) -> str | None:
    """Why a part cannot rest where it is aimed, as far as that shows with no physics."""
    places, cards = Placements(castle), castle.cards
    if isinstance(part, Tent):
        if nested := places.nested_on(part):
            return f"That tent would slide over {cards[nested.walls[0]].name}, and only double it."
        seat = tents.find_seat(part, [card.kind for card in cards], castle.poses, castle.stock)
        # A floor over the seat, or over what fills it, is what the tent is meant to stand on.
        other, structure = seat and places.blocker(seat), castle.structure
        if other is not None and structure.upright[other] and not structure.loads[other]:
            return f"That seat is blocked by {cards[other].name}: take that back, or use another seat."
    return places.tried([replace(part, label="It cannot rest there")]).problem


def hand_at(haste: float, rules: HouseRules) -> Hand:
    """The hand's errors grow evenly from careful to hasty."""
    shift, turn, lean = (_between(rules, key, haste) for key in ("shift_mm", "turn_deg", "lean_deg"))
    return Hand(shift * MM, turn * DEG, lean * DEG)


def usual_seconds(is_tent: bool, haste: float, rules: HouseRules) -> float:
    return _between(rules, "tent_s" if is_tent else "floor_s", haste)


def seconds_to_place(is_tent: bool, haste: float, rules: HouseRules, rng: np.random.Generator) -> float:
    """How long one placement takes. It varies, or else equal players would always tie."""
    usual = usual_seconds(is_tent, haste, rules)
    return usual * float(rng.lognormal(-(rules.time_spread**2) / 2, rules.time_spread))


def _between(rules: HouseRules, key: str, haste: float) -> float:
    return (1 - haste) * getattr(rules.careful, key) + haste * getattr(rules.hasty, key)
