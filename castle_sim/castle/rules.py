"""The game's building rules, and where a built castle breaks them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import Kind
from castle_sim.castle.constructions import NESTED_WITHIN, Constructions, recognise
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import ASKEW, BuiltTent, Wall, angle_between, find_walls
from castle_sim.units import MM

AGAINST_A_TAB = 2 * MM  # A foot this near a Simegu is using it.


class Rule(StrEnum):
    ANTEI_BASE = "antei_base"
    QUARTER_TURN = "quarter_turn"
    THIRD_SIMEGU = "third_simegu"


@dataclass(frozen=True)
class BrokenRule:
    """A rule, the card that breaks it, and a sentence that names that card."""

    rule: Rule
    card: int
    text: str

    @property
    def is_about_antei(self) -> bool:
        """Such a rule binds only where a goal names Antei; elsewhere it is advice."""
        return self.rule is not Rule.THIRD_SIMEGU


def broken_rules(castle: Castle, found: Constructions | None = None) -> list[BrokenRule]:
    """Every broken rule, in building order. `found` saves recognising the constructions again."""
    found = found or recognise(castle)
    broken = [*_antei_bases(castle, found), *_quarter_turns(castle, found), *_third_simegu(castle)]
    return sorted(broken, key=lambda rule: rule.card)


def _antei_bases(castle: Castle, found: Constructions) -> Iterator[BrokenRule]:
    structure = castle.structure
    for number, stack in enumerate(found.stacks):
        own = structure.castle_of == number
        is_on_a_heap = (structure.base[own] != NONE).any()
        is_games = all(castle.cards[card].kind.is_games for card in np.flatnonzero(own))
        if is_games and not stack.antei and structure.upright[own].any() and not is_on_a_heap:
            card = castle.cards[int(own.argmax())]
            yield BrokenRule(
                Rule.ANTEI_BASE,
                card.id,
                f"The castle that begins with {card.name} has no Antei as its base: "
                "that is two tents of Heki on a large Yanegae.",
            )


def _quarter_turns(castle: Castle, found: Constructions) -> Iterator[BrokenRule]:
    for upper in found.antei:
        below = [tent for lower in found.antei if upper.floor in lower.ceilings for tent in lower.tents]
        unturned = [tent for tent in upper.tents if below and not _is_turned(tent, below)]
        if unturned:
            card = castle.cards[unturned[0].walls[0]]
            yield BrokenRule(
                Rule.QUARTER_TURN,
                card.id,
                f"{card.name} is not a quarter turn from the Heki below it, on level {upper.level - 1}.",
            )


def _is_turned(tent: BuiltTent, below: list[BuiltTent]) -> bool:
    """Whether it is square to the nearest tent below, or to any that is about as near."""
    nearest = min(math.dist(tent.at, other.at) for other in below)
    return any(
        angle_between(tent.heading, other.heading) > QUARTER_TURN - ASKEW
        for other in below
        if math.dist(tent.at, other.at) < nearest + NESTED_WITHIN
    )


def _third_simegu(castle: Castle) -> Iterator[BrokenRule]:
    walls, tabs = find_walls(castle), folded_tabs(Kind.SMALL_YANEGAE, castle.stock)
    for floor in castle.cards:
        if floor.kind is not Kind.SMALL_YANEGAE:
            continue
        standing = [wall for wall in walls if wall.card in castle.structure.loads[floor.id]]
        users = [[wall.card for wall in standing if uses_tab(wall, tab, floor.id, castle)] for tab in tabs]
        if tabs and all(users):
            card = castle.cards[max(map(min, users))]
            yield BrokenRule(
                Rule.THIRD_SIMEGU,
                card.id,
                f"{card.name} uses a third Simegu of {floor.name}; only two may be in use at once.",
            )


def uses_tab(wall: Wall, tab: Tab, floor: int, castle: Castle) -> bool:
    """Whether a wall's foot lies along a tab, and against it."""
    pose = castle.poses[floor]
    length = float(np.linalg.norm(wall.half_edge))
    offset = pose.apply((tab.x, tab.y, castle.stock.thickness / 2)) - wall.foot
    along = float(offset @ wall.half_edge) / length
    return bool(
        abs(pose.rotation[:, tab.axis] @ wall.half_edge) < length * math.sin(ASKEW)
        and abs(along) < length + castle.stock.simegu_width / 2
        and np.linalg.norm(offset - along * wall.half_edge / length) < AGAINST_A_TAB
    )
