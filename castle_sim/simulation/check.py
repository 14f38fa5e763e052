"""Checking a design without running an event: its kit, its faults, the rules, and its static strength."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.castle.model import Castle
from castle_sim.castle.rules import Constructions, broken_rules, recognise
from castle_sim.errors import counted
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import Scenario
from castle_sim.simulation.results import FORMAT
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.simulation.strength import Strength, lowest_first, strength
from castle_sim.units import MM


@dataclass(frozen=True, eq=False)
class Check:
    """What `check` found. If cards fell while it was being built, `castle` is the plan as drawn."""

    castle: Castle
    constructions: Constructions
    strength: Strength
    problems: tuple[str, ...]
    advice: tuple[str, ...]  # Antei rules that are broken, where no goal enforces them.
    hand: str  # That built it: a name, or "custom".
    variant: str | None = None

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
        return _limits(self.strength)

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
            "cards": len(self.castle.cards),
            "levels": self.levels,
            "height_mm": self.height_mm,
            **self._strength(self.strength),
            "loads_n": self.strength.loads.round(5).tolist(),
            "castles": [self._separate(number) for number in range(self.castle.structure.castles)],
        }

    def _strength(self, found: Strength) -> dict[str, Any]:
        cards, level = self.castle.cards, self.castle.structure.level
        return {
            "stands": found.stands,
            "limit_g": _limits(found),
            "gives_way": [
                {"card": card, "card_name": cards[card].name, "level": int(level[card])}
                for card in found.gives_way
            ],
            "moves": list(found.moves),
        }

    def _separate(self, number: int) -> dict[str, Any]:
        structure, stack = self.castle.structure, self.constructions.stacks[number]
        own = structure.castle_of == number
        return {
            "cards": int(own.sum()),
            "levels": int(structure.level[own & structure.upright].max(initial=0)),
            "antei": len(stack.antei),
            "capped": stack.is_capped,
            **self._strength(self.strength.castles[number]),
        }


def check_design(scenario: Scenario, directions: int = 8, own_hand: bool = False) -> Check:
    """Check a castle as a perfect hand builds it, so that the answer is about the design and not the seed."""
    scenario = scenario if own_hand else scenario.changed({"hand": "perfect"})
    stage = set_up(scenario)
    if stage.has_diverged:
        raise DivergedError(" ".join(stage.notes))
    castle = stage.castle
    constructions = recognise(castle)
    broken = broken_rules(castle, constructions)
    found = _after_falls(strength(castle, directions), stage)
    problems = [*_faults(scenario, stage), *(rule.text for rule in broken if not rule.is_about_antei)]
    if not found.stands:
        problems.append(_why_it_falls(castle, found))
    advice = tuple(rule.text for rule in broken if rule.is_about_antei)
    hand = scenario.hand if isinstance(scenario.hand, str) else "custom"
    return Check(castle, constructions, found, tuple(problems), advice, hand)


def _faults(scenario: Scenario, stage: Stage) -> Sequence[str]:
    if not stage.fallen.any():
        return stage.notes
    return [fault.text for fault in drawn(scenario.to_plan(), scenario.to_stock()).faults]


def _after_falls(found: Strength, stage: Stage) -> Strength:
    """The statics can only say that a castle might stand. One that fell while being built does not."""

    def felled(one: Strength, cards: Sequence[int]) -> Strength:
        if not cards or not one.stands:
            return one
        nothing = dict.fromkeys(one.by_direction, 0.0)
        return replace(one, stands=False, by_direction=nothing, gives_way=tuple(cards), moves=tuple(cards))

    fallen, castle_of = (
        lowest_first(stage.castle, np.flatnonzero(stage.fallen)),
        stage.castle.structure.castle_of,
    )
    castles = tuple(
        felled(one, [card for card in fallen if castle_of[card] == number])
        for number, one in enumerate(found.castles)
    )
    return replace(felled(found, fallen), castles=castles)


def _why_it_falls(castle: Castle, found: Strength) -> str:
    first, *others = found.gives_way
    more = f", and {counted(len(others), 'more card')}" if others else ""
    return f"It does not stand: {castle.cards[first].name} falls{more}."


def _limits(found: Strength) -> dict[str, Any]:
    return {
        "min": found.min_g,
        "direction_deg": found.direction_deg,
        "by_direction": {f"{heading:g}": limit for heading, limit in found.by_direction.items()},
    }
