"""The plain towers that a search has to beat: all that the keys of `tower` can give from the kit."""

from collections.abc import Iterator
from itertools import count, product, takewhile
from typing import get_args

from castle_sim.castle import plan
from castle_sim.design.brief import Brief
from castle_sim.design.goals import Tallest
from castle_sim.design.screen import simple_limits

BENEFIT = 0.9  # A tower is simulated if its closed-form limits reach this share of what it has to bear.


def plain_towers(brief: Brief) -> list[plan.Tower]:
    """Those that may meet the goal, tallest first. Keys that make no difference give one tower."""
    towers = {brief.layout_of(tower): tower for tower in _within_kit(brief)}
    return sorted(
        (tower for layout, tower in towers.items() if _may_meet_goal(tower, brief)),
        key=lambda tower: (-_levels(tower), tower.cap == "karigoya"),
    )


def suits_paper(tower: plan.Tower, brief: Brief) -> bool:
    """Whether it is likely to meet the goal with cards that bend, which is only a guess."""
    return _may_meet_goal(tower, brief, bending=True)


def _within_kit(brief: Brief) -> Iterator[plan.Tower]:
    # Of towers that are alike the last is kept, so the default keys come last.
    for cap, turns, layout in product(get_args(plan.Cap), (False, True), get_args(plan.Layout)[::-1]):
        heights = count(0 if cap == "karigoya" else 1)
        towers = (plan.Tower(storeys, cap, turns, layout) for storeys in heights)
        for tower in takewhile(lambda tower: _fits(tower, brief), towers):
            if brief.goal.fixed_levels in (None, _levels(tower)):
                yield tower


def _fits(tower: plan.Tower, brief: Brief) -> bool:
    is_too_high = _levels(tower) > (brief.goal.fixed_levels or _levels(tower))
    cards = brief.layout_of(tower).cards
    return not is_too_high and all(used <= brief.kit.get(kind, 0) for kind, used in cards.items())


def _may_meet_goal(tower: plan.Tower, brief: Brief, bending: bool = False) -> bool:
    outline = brief.surveyor.outline(brief.layout_of(tower))
    if not isinstance(brief.goal, Tallest) or outline is None:
        return True
    return min(simple_limits(outline, brief.surveyor.stock, bending=bending)) >= BENEFIT * brief.goal.bear_g


def _levels(tower: plan.Tower) -> int:
    return tower.storeys + (tower.cap == "karigoya")
