"""Checking a design before any event: its kit, its faults, the rules, and its strength."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.castle.model import Castle, card_total
from castle_sim.castle.rules import Constructions, broken_rules, recognise
from castle_sim.castle.structure import NONE
from castle_sim.errors import counted
from castle_sim.physics.threads import share_out
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport
from castle_sim.simulation import caveats
from castle_sim.simulation.flexibility import Flexing, flexing
from castle_sim.simulation.results import FORMAT
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.simulation.strength import (
    DIGITS,
    Strength,
    lowest_first,
    net_loads,
    strength,
    weakest_direction,
)
from castle_sim.simulation.tilting import TiltLimits, tilt_limits
from castle_sim.simulation.weakest import first_alike
from castle_sim.units import DEG, GRAM, MM

FIRST_TRY = 0.6  # Of the static limit: where a tilt starts.
FIRST_BENDING_TRY = 0.2


@dataclass(frozen=True, eq=False)
class Check(ShownAsReport):
    """What `check` found. If cards fell while it was being built, `castle` is the plan as drawn."""

    castle: Castle
    constructions: Constructions
    strength: Strength
    problems: tuple[str, ...]
    advice: tuple[str, ...]  # Antei rules that are broken, where no goal enforces them.
    hand: str  # That built it: a name, or "custom".
    variant: str | None = None
    bending: bool = False
    flexing: Flexing | None = None  # If its cards bend, and it stands.
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def stands(self) -> bool:
        return self.strength.stands

    @property
    def kit(self) -> dict[str, int]:
        return {kind.value: count for kind, count in self.castle.kit.items()}

    @property
    def levels(self) -> int:
        return self.castle.levels

    @property
    def height_mm(self) -> float:
        return round(self.castle.height / MM, 1)

    @property
    def limit_g(self) -> dict[str, Any]:
        """For the first card to move."""
        return _limits(self.strength.by_direction)

    @property
    def castle_limit_g(self) -> dict[str, Any] | None:
        """For a collapse. None if the castle was not tilted."""
        return _limits(self.strength.castle_by_direction) if self.strength.is_tilted else None

    @property
    def sag_mm(self) -> float | None:
        """How far the worst floor is out of level. None unless cards bend, and the castle stands."""
        return None if self.flexing is None else round(max(self.flexing.sags.values(), default=0.0) / MM, 3)

    @property
    def buckling_margin(self) -> float | None:
        """The least multiple of its load at which a wall buckles. None if there is no such figure."""
        margins = self.flexing.buckling_margins if self.flexing else {}
        return _finite(min(margins.values(), default=math.inf))

    def under_variant(self, name: str, problems: Sequence[str], enforces_antei: bool) -> "Check":
        """This check, with what a variant adds to it."""
        enforced, advice = (self.advice, ()) if enforces_antei else ((), self.advice)
        return replace(self, variant=name, problems=(*self.problems, *enforced, *problems), advice=advice)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return {
            "format": FORMAT,
            "ok": self.ok,
            "problems": list(self.problems),
            "advice": list(self.advice),
            "variant": self.variant,
            "hand": self.hand,
            "kit": self.kit,
            "cards": card_total(self.castle.cards),
            "weights_grams": [round(one.kind.weight_mass / GRAM, 3) for one in self.castle.weights],
            "levels": self.levels,
            "height_mm": self.height_mm,
            **self._strength(self.strength),
            "loads_n": self.strength.loads.round(5).tolist(),
            "bending": self.bending,
            "sag_mm": self.sag_mm,
            "buckling_margin": self.buckling_margin,
            **self._floors_and_walls(),
            "notes": list(self.notes),
            "castles": [self._separate(number) for number in range(self.castle.structure.castles)],
        }

    def _strength(self, found: Strength) -> dict[str, Any]:
        return {
            "stands": found.stands,
            "limit_g": _limits(found.by_direction),
            "gives_way": self._named(found.gives_way),
            "moves": list(found.moves),
            "static_limit_g": _limits(found.static_by_direction),
            "castle_limit_g": _limits(found.castle_by_direction) if found.is_tilted else None,
            "castle_gives_way": self._named(found.castle_gives_way),
            "knife_edge": self._named(found.knife_edge),
        }

    def _floors_and_walls(self) -> dict[str, Any]:
        sags, margins = (self.flexing.sags, self.flexing.buckling_margins) if self.flexing else ({}, {})
        return {
            "floors": [one | {"sag_mm": round(sags[one["card"]] / MM, 3)} for one in self._named(list(sags))],
            "walls": [
                one | {"buckling_margin": _finite(margins[one["card"]])} for one in self._named(list(margins))
            ],
        }

    def _named(self, ids: Sequence[int]) -> list[dict[str, Any]]:
        cards, level = self.castle.cards, self.castle.structure.level
        return [{"card": card, "card_name": cards[card].name, "level": int(level[card])} for card in ids]

    def _separate(self, number: int) -> dict[str, Any]:
        structure, stack = self.castle.structure, self.constructions.stacks[number]
        own = structure.castle_of == number
        return {
            "name": self.castle.names.get(number),
            "cards": int(own.sum()),
            "levels": int(structure.level[own & structure.upright].max(initial=0)),
            "antei": len(stack.antei),
            "capped": stack.is_capped,
            **self._strength(self.strength.castles[number]),
        }


def check_design(
    scenario: Scenario,
    directions: int = 8,
    own_hand: bool = False,
    *,
    statics_only: bool = False,
) -> Check:
    """Check a castle as a perfect hand builds it, so that the answer is about the design and not the seed."""
    scenario = scenario if own_hand else scenario.changed({"hand": "perfect"})
    stage = set_up(scenario)
    if stage.has_diverged:
        raise DivergedError(" ".join(stage.notes))
    castle = stage.castle
    constructions = recognise(castle)
    broken = broken_rules(castle, constructions)
    found = _rigid_bound(scenario, stage, directions) if scenario.bending else strength(castle, directions)
    found = _after_falls(found, stage)
    if found.stands and not statics_only:
        found = _after_tilts(found, stage)
    problems = [*_faults(scenario, stage), *(rule.text for rule in broken if not rule.is_about_antei)]
    if not found.stands:
        fate = "is crushed" if found.gives_way[0] in stage.crushed else "falls"
        problems.append(f"It does not stand: {_naming(castle, found.gives_way, fate)}.")
    elif found.knife_edge:
        tips = _naming(castle, found.knife_edge, "tips")
        problems.append(f"It stands on a knife edge: at the least error or draught, {tips}.")
    advice = tuple(rule.text for rule in broken if rule.is_about_antei)
    hand = scenario.hand if isinstance(scenario.hand, str) else "custom"
    bent = (
        flexing(castle, stage.bodies.between_cards(stage.world.contacts()))
        if scenario.bending and found.stands
        else None
    )
    if bent and (buckled := bent.overloaded):
        problems.append(f"It is overloaded: {_naming(castle, buckled, 'bears more than its buckling load')}.")
    notes = tuple(caveats.of_bending(stage))
    return Check(
        castle, constructions, found, tuple(problems), advice, hand, None, scenario.bending, bent, notes
    )


def _rigid_bound(scenario: Scenario, stage: Stage, directions: int) -> Strength:
    """For cards that bend: the statics of the same castle in rigid cards, with the loads that it has."""
    is_heap = all(card.loose for card in stage.castle.cards)  # The statics take it to be fixed anyway.
    rigid = strength((stage if is_heap else set_up(scenario.changed({"bending": False}))).castle, directions)
    contacts, count = stage.bodies.between_cards(stage.world.contacts()), stage.castle.structure.castles
    loads = net_loads(contacts.first, contacts.second, contacts.force, len(stage.fallen))
    each = rigid.castles if len(rigid.castles) == count else (rigid,) * count
    castles = tuple(replace(one, stands=True, loads=loads, castles=()) for one in each)
    return replace(rigid, stands=True, loads=loads, castles=castles)


def _faults(scenario: Scenario, stage: Stage) -> Sequence[str]:
    if not stage.fallen.any():
        return stage.notes
    return [fault.text for fault in drawn(scenario.to_plan(), scenario.to_stock()).faults]


def _after_falls(found: Strength, stage: Stage) -> Strength:
    """The statics can only say that a castle might stand. One that fell while being built does not."""

    def felled(one: Strength, cards: Sequence[int]) -> Strength:
        if one.stands and not cards:
            return one
        nothing, falling = dict.fromkeys(one.by_direction, 0.0), tuple(cards) if one.stands else one.gives_way
        return Strength(
            False, nothing, falling, falling, one.loads, castle_by_direction=nothing, castle_gives_way=falling
        )

    fallen = lowest_first(stage.castle, np.flatnonzero(stage.fallen))
    castle_of = stage.castle.structure.castle_of
    castles = tuple(
        felled(one, [card for card in fallen if castle_of[card] == number])
        for number, one in enumerate(found.castles)
    )
    return replace(felled(found, fallen), castles=castles)


def _after_tilts(found: Strength, stage: Stage) -> Strength:
    """The statics take the most helpful forces, which real cards may not find. A tilt shows what they do."""
    if not found.castles:
        return replace(found, castle_by_direction=found.by_direction)
    bends, castle_of = stage.world.bends, stage.castle.structure.castle_of
    each_castle = (np.isin(castle_of, (number, NONE)) for number in range(len(found.castles)))
    firsts = first_alike(stage.castle, found.by_direction, each_castle)
    share = FIRST_BENDING_TRY if bends else FIRST_TRY
    ways = list(dict.fromkeys(firsts.values()))
    limits = share_out(
        [partial(tilt_limits, stage, way * DEG, share * found.by_direction[way]) for way in ways]
    )
    tried = dict(zip(ways, limits, strict=True))
    tilts = {heading: tried[first] for heading, first in firsts.items()}
    castles = tuple(
        _tilted(one, {heading: [each[number]] for heading, each in tilts.items()}, bends)
        for number, one in enumerate(found.castles)
    )
    return replace(_tilted(found, tilts, bends), castles=castles)


def _tilted(static: Strength, tilts: Mapping[float, Sequence[TiltLimits]], bends: bool) -> Strength:
    """A static strength, with what the tilt in each direction did to the castles that it is about."""
    falls = {heading: min(one.first_fall for one in each) for heading, each in tilts.items()}
    collapses = {heading: min(one.collapse for one in each) for heading, each in tilts.items()}
    # The statics know nothing of cards that bend, which move from the first.
    bounds = dict.fromkeys(falls, math.inf) if bends else static.by_direction
    found = replace(
        static,
        by_direction={way: min(g, round(falls[way].g, DIGITS)) for way, g in bounds.items()},
        castle_by_direction={way: round(collapse.g, DIGITS) for way, collapse in collapses.items()},
    )
    found = replace(found, castle_gives_way=collapses[found.castle_direction_deg].gives_way)
    if found.min_g == static.min_g and not bends:
        return found
    first = falls[found.direction_deg]
    balanced = static.knife_edge or (first.gives_way if first.g == 0 else ())
    found = replace(found, gives_way=first.gives_way, moves=first.moves, knife_edge=balanced)
    if bends and not static.knife_edge and not any(found.castle_by_direction.values()):
        return replace(found, stands=False, knife_edge=())  # It was only falling too slowly to be seen.
    return found


def _naming(castle: Castle, cards: Sequence[int], does: str) -> str:
    first, *others = cards
    more = f", and {counted(len(others), 'more card')}" if others else ""
    return f"{castle.cards[first].name} {does}{more}"


def _finite(margin: float) -> float | None:
    return round(margin, 2) if math.isfinite(margin) else None


def _limits(by_direction: Mapping[float, float]) -> dict[str, Any]:
    return {
        "min": min(by_direction.values()),
        "direction_deg": weakest_direction(by_direction),
        "by_direction": {f"{heading:g}": limit for heading, limit in by_direction.items()},
    }
