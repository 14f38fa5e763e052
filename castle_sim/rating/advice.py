"""Changes that a builder could make to a castle, and what one of them gained when it was tried."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.stock import READY_FOLDS
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import card_count
from castle_sim.errors import InputError
from castle_sim.rating.logbook import Logbook
from castle_sim.rating.protocols import Criterion, FirstFall, Protocol
from castle_sim.rating.ranking import FEWEST_PAIRS, LEAST_LEAD, Lead
from castle_sim.scenario import Scenario
from castle_sim.scenario.materials import SURFACES
from castle_sim.scenario.parts import part_data
from castle_sim.simulation.doubts import FRICTION, doubts
from castle_sim.simulation.everyday import COINS
from castle_sim.stats.intervals import student_margin
from castle_sim.units import DEG, MM

HARM = 0.15  # A loss of this share in one test rules a change out,
SUSPICION = 0.1  # and so does a smaller one with this p-value.
SIGNIFICANCE = 0.01  # Strict, since a change has three criteria, and may be looked at twice.
LEAN_STEP_DEG = 4
FOLDS = {"corner": "once, into an L", "channel": "twice, into a U", "triangle": "twice, into a triangle"}

Keys = dict[str, Any]


class Remedy(NamedTuple):
    key: str
    text: str  # As an instruction.
    scenario: Scenario
    is_smaller: bool = False  # It nearly always helps, but the castle is then a lesser one.
    keeps_shape: bool = True  # And so its weakest directions.


class Effect(NamedTuple):
    """How many times as much a castle bore with a remedy, where it went up both ways."""

    times: float
    low: float
    high: float


@dataclass(frozen=True)
class Gain:
    """A remedy against the castle as it is, in attempts that played no part in choosing it."""

    remedy: Remedy
    attempts: int
    went_up: tuple[int, int]  # Without it, and with it.
    effects: Mapping[str, Effect]  # By test. There are none if too few went up.

    @classmethod
    def of(
        cls,
        remedy: Remedy,
        changed: Logbook,
        plain: Logbook,
        tests: Sequence[Protocol | FirstFall],
        fresh: range,
    ) -> "Gain":
        effects = {}
        for test in tests:
            pairs = _pairs(changed, plain, test, fresh)
            if len(logs := np.diff(np.log(pairs[pairs.all(axis=1)])).ravel()) >= FEWEST_PAIRS:
                ends = logs.mean() + np.array([0, -1, 1]) * student_margin(logs)
                effects[test.key] = Effect(*np.exp(ends).round(2).tolist())
        built = _pairs(changed, plain, None, fresh)
        without, with_it = np.count_nonzero(built, axis=0).tolist()
        return cls(remedy, len(built), (without, with_it), effects)

    def to_dict(self) -> Keys:
        return {
            "change": self.remedy.key,
            "gains": {key: effect._asdict() for key, effect in self.effects.items()},
            "attempts": self.attempts,
            "went_up_without": self.went_up[0],
            "went_up_with": self.went_up[1],
        }


def is_promising(leads: Sequence[Lead]) -> bool:
    """Whether a change seems to help by one criterion, and to do no harm by any."""
    harms = any(one.mean < -(LEAST_LEAD if one.p_value < SUSPICION else HARM) for one in leads)
    return max(one.mean for one in leads) > LEAST_LEAD and not harms


def is_proven(leads: Sequence[Lead]) -> bool:
    return is_promising(leads) and any(one.mean > LEAST_LEAD and one.p_value < SIGNIFICANCE for one in leads)


def _pairs(changed: Logbook, plain: Logbook, test: Criterion, fresh: range) -> Floats:
    before, after = plain.scores(test), changed.scores(test)
    pairs = [(before[one], after[one]) for one in fresh if one in before and one in after]
    return np.array(pairs).reshape(-1, 2)


def remedies(scenario: Scenario, castle: Castle) -> Iterator[Remedy]:
    """Those that apply to a castle, as it is drawn."""
    for key, text, changes in (*_of_materials(scenario), *_of_shape(scenario, castle)):
        with suppress(InputError):  # Such as a lean at which a pyramid's flat cards would not reach.
            yield Remedy(key, text, scenario.changed(changes), key == "storey_fewer", "castle" not in changes)


def _of_materials(scenario: Scenario) -> Iterator[tuple[str, str, Keys]]:
    stock = scenario.to_stock()
    if stock.table_friction < SURFACES["felt"]:
        yield "felt", "Build it on felt", {"stock.surface": "felt"}
    if stock.friction < FRICTION[1] or "friction" in doubts(scenario):
        text = f"Use cards that grip well (friction {FRICTION[1]:g})"
        yield "grippy_cards", text, {"stock.friction": FRICTION[1]}
    if scenario.hand not in ("steady", "perfect"):
        yield "steady_hand", "Place each card with a steady hand", {"hand": "steady"}


def _of_shape(scenario: Scenario, castle: Castle) -> Iterator[tuple[str, str, Keys]]:
    plan, structure = scenario.to_plan(), castle.structure
    parts = list(map(part_data, plan))

    def edited(kinds: str, edit: Callable[[Keys], Keys]) -> list[Keys]:
        return [
            {kind: keys | edit(keys) if kind in kinds.split() else keys for kind, keys in part.items()}
            for part in parts
        ]

    def leant(step: float) -> list[Keys]:
        return edited(
            "pyramid", lambda keys: {"lean_deg": (keys["lean_deg"] or castle.stock.lean / DEG) + step}
        )

    def refolded(fold: str) -> list[Keys]:
        return edited("column colonnade", lambda keys: {"card": fold} if keys["card"] in READY_FOLDS else {})

    top = int(castle.poses.position[:, 2].argmax())
    coin = {
        "weight": {"grams": COINS["one-euro coin"], "at_mm": (castle.poses.position[top, :2] / MM).tolist()}
    }
    lower = edited("tower pyramid grid colonnade", _lowered)
    if lower == parts and castle.levels > 1:
        first_top_wall = np.flatnonzero(structure.upright & (structure.level == castle.levels))[0]
        lower = parts[: sum(cards <= first_top_wall for cards in accumulate(map(card_count, plan)))]
    choices = {
        ("quarter_turn", "Give each storey a quarter turn from the one below"): edited(
            "tower", lambda keys: {"quarter_turn": True} if keys["storeys"] > 1 else {}
        ),
        ("crossed_tents", "Set each storey's two tents at right angles"): edited(
            "tower", lambda keys: {"layout": "perpendicular"} if keys["storeys"] else {}
        ),
        ("wider_tents", f"Lean each card {LEAN_STEP_DEG}° more, so that the tents are wider"): leant(
            LEAN_STEP_DEG
        ),
        ("steeper_tents", f"Lean each card {LEAN_STEP_DEG}° less, so that the tents are steeper"): leant(
            -LEAN_STEP_DEG
        ),
        **{(f"{fold}_columns", f"Fold each column {how}"): refolded(fold) for fold, how in FOLDS.items()},
        ("coin", "Lay a one-euro coin on the top card"): parts if structure.upright[top] else [*parts, coin],
        ("storey_fewer", "Build one storey fewer"): lower,
    }
    for (key, text), changed in choices.items():
        if changed != parts:
            yield key, text, {"castle": {"parts": changed}}


def _lowered(keys: Keys) -> Keys:
    """A tower may be left with only its cap."""
    count = "levels" if "levels" in keys else "storeys"
    least = 0 if keys.get("cap") == "karigoya" else 1
    return {count: max(keys[count] - 1, least)}
