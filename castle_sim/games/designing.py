"""Designing a castle for a variant: the search, with the variant's kit, stock and goal."""

import os
from collections.abc import Callable, Mapping

from castle_sim.design.budget import Budget
from castle_sim.design.findings import Findings
from castle_sim.design.problem import KitSource, Problem
from castle_sim.design.search import SearchProgress, search
from castle_sim.errors import InputError, counted
from castle_sim.games.variants import Variant, load_variant, scenario_of
from castle_sim.scenario import load
from castle_sim.simulation.events import Source


def design_castle(
    kit: KitSource | os.PathLike[str] | Variant,
    goal: str = "strongest",
    *,
    levels: int | None = None,
    bear_g: float | None = None,
    players: int | None = None,
    out: str | os.PathLike[str] | None = None,
    scenario: Source | None = None,
    overrides: Mapping[str, object] | None = None,
    minutes: float | None = None,
    cpu_minutes: float | None = None,
    evaluations: int | None = None,
    trials: int | None = None,
    checks: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[SearchProgress], object] = lambda progress: None,
    on_note: Callable[[str], object] = lambda note: None,
) -> Findings:
    """The command `design`: search for the best castle that a kit allows.

    `kit` is a variant, as dealt to one of so many `players`, or counts such as "heki=40,gamen=4". `goal` is
    "strongest" or "load", with `levels`, or "tallest", with `bear_g`. The castles take the stock, hand,
    engine and seed of `scenario`, after `overrides`.

    It ends with the first budget to run out, or after 5 minutes if none is given. The winner is then tested
    on `trials` fresh seeds, once it has held again with `checks` others. With `out`, it writes that
    scenario and a report, and the same call goes on where it stopped. Ctrl-C raises a KeyboardInterrupt whose
    `findings` hold the best so far.
    """
    if isinstance(kit, Variant | os.PathLike) or (isinstance(kit, str) and "=" not in kit):
        variant = load_variant(kit)
        kit, scenario = _dealt(variant, players), scenario_of(variant) if scenario is None else scenario
        if levels is None and str(goal).strip().lower() != "tallest" and variant.goal.levels > 1:
            levels = variant.goal.levels
    elif players is not None:
        raise InputError("players has no effect on counts of cards; it chooses among a variant's kits.")
    for key in overrides or ():
        if key.lower().split(".")[0].strip() == "castle":
            raise InputError(f"{key} cannot be set, since the castle is what the search finds.")
    problem = Problem.of(kit, goal, levels, bear_g, load({} if scenario is None else scenario, overrides))
    budget = Budget.of(minutes, cpu_minutes, evaluations)
    return search(problem, budget, out, trials, checks, jobs, scheduler, progress, on_note)


def _dealt(variant: Variant, players: int | None) -> KitSource:
    counts = list(variant.players.counts)
    if players is not None and players not in counts:
        allowed = ", ".join(map(str, counts))
        raise InputError(f"{variant.name} is not played by {counted(players, 'player')}. Allowed: {allowed}.")
    if variant.mechanism in ("piles", "pulling"):
        raise InputError(
            f"{variant.name} deals no Heki, so it has no kit to design from. "
            "Give counts, as in heki=40,gamen=4."
        )
    return variant.kit_for(players or counts[0])
