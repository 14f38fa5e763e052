"""`check`, which joins the simulation's findings to the rules of a game."""

from os import PathLike

from castle_sim.games.goals import variant_problems
from castle_sim.games.variants import Variant, load_variant
from castle_sim.scenario import load
from castle_sim.simulation.check import Check, check_design
from castle_sim.simulation.events import Source


def check(
    scenario: Source,
    variant: Variant | str | PathLike[str] | None = None,
    *,
    directions: int = 8,
    own_hand: bool = False,
    statics_only: bool = False,
) -> Check:
    """A castle's kit, faults, broken rules and strength; with a variant, also its kit and goal.

    The castle is built by a perfect hand, or with `own_hand` by the scenario's. With `statics_only`
    it is not tilted, which is quicker, but leaves only an upper bound for the first card to move.
    """
    rules = variant if variant is None or isinstance(variant, Variant) else load_variant(variant)
    found = check_design(load(scenario), directions, own_hand, statics_only=statics_only)
    if rules is None:
        return found
    return found.under_variant(rules.name, variant_problems(found.castle, rules), rules.enforces_antei)
