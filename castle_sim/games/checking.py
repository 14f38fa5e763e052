"""A scenario's castle under a variant's rules: the commands `check` and `score`."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from castle_sim.castle.model import Card
from castle_sim.games.goals import variant_problems
from castle_sim.games.scoring import Score, score_cards, score_castle
from castle_sim.games.variants import Variant, load_variant
from castle_sim.motion.signals import Still
from castle_sim.scenario import load
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.events import Source, run_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.results import Verdict
from castle_sim.simulation.stage import set_up

if TYPE_CHECKING:
    from castle_sim.simulation.check import Check

FORMAT = 1


def check(
    scenario: Source,
    variant: Variant | str | os.PathLike[str] | None = None,
    *,
    directions: int = 8,
    own_hand: bool = False,
    statics_only: bool = False,
) -> "Check":
    """A castle's kit, faults, broken rules and strength; with a variant, also its kit and goal.

    The castle is built by a perfect hand, or with `own_hand` by the scenario's. With `statics_only`
    it is not tilted, which is quicker, but leaves only an upper bound for the first card to move.
    """
    from castle_sim.simulation.check import check_design  # Its statics are slow to import.

    rules = None if variant is None else load_variant(variant)
    found = check_design(load(scenario), directions, own_hand, statics_only=statics_only)
    if rules is None:
        return found
    return found.under_variant(rules.name, variant_problems(found.castle, rules), rules.enforces_antei)


@dataclass(frozen=True)
class Appraisal(ShownAsReport):
    """The lines of `sheet` go with `cards`. A castle that does not stand has none, and scores 0."""

    variant: str
    verdict: Verdict
    cards: tuple[Card, ...]
    sheet: Score
    problems: tuple[str, ...]  # With the variant's kit and goal.

    @property
    def score(self) -> float:
        return self.sheet.total

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        cards = [
            {"card": card.id, "kind": card.kind.value, "value": card.value, "level": line.card.level}
            | {"posture": line.card.posture, "points": line.points, "reason": line.reason}
            for card, line in zip(self.cards, self.sheet.lines, strict=True)
        ]
        return {
            "format": FORMAT,
            "variant": self.variant.lower(),
            "verdict": self.verdict.value,
            "score": self.score,
            "working": self.sheet.working,
            "problems": list(self.problems),
            "cards": cards,
        }


def score(scenario: Source, variant: str | os.PathLike[str] | Variant) -> Appraisal:
    """Build a scenario's castle, leave it to stand, and return its score under a variant, card by card."""
    rules = load_variant(variant)
    score_cards([], rules)  # Refuses a variant that gives castles no points, before anything is built.
    stage = set_up(load(scenario))
    verdict = run_script(stage, Script("stand", Still(rules.house_rules.stand_s)), until_verdict=True).verdict
    if verdict is not Verdict.STANDS:
        why = "the solver failed" if verdict is Verdict.DIVERGED else "the castle does not stand"
        return Appraisal(rules.name, verdict, (), Score(0, f"{why} = 0", ()), ())
    castle = stage.castle
    problems = tuple(variant_problems(castle, rules))
    return Appraisal(rules.name, verdict, castle.cards, score_castle(castle, rules), problems)
