"""Running a search: breed, choose the winner, test it afresh, and write it down."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from castle_sim.cancelling import Cancelled
from castle_sim.cards.stock import kit_text
from castle_sim.design import store
from castle_sim.design.brief import Brief, whole_number
from castle_sim.design.budget import Budget
from castle_sim.design.checks import physics_for_checks
from castle_sim.design.findings import Findings
from castle_sim.design.kit import KitSource
from castle_sim.design.outputs import Outputs
from castle_sim.design.population import Population
from castle_sim.design.sitting import Progress, Sitting
from castle_sim.errors import InputError
from castle_sim.parallel.tasks import TIMEOUT, check_settings
from castle_sim.parallel.warm import WARM
from castle_sim.scenario import load
from castle_sim.simulation.events import Source

__all__ = ["Interrupted", "Progress", "search"]

MOST_SEEDS = 10_000


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search. Its files hold the best so far, as `findings` does if there is any."""

    def __init__(self, findings: Findings | None) -> None:
        super().__init__()
        self.findings = findings


def search(
    kit: KitSource,
    goal: str = "strongest",
    *,
    levels: int | None = None,
    bear_g: float | None = None,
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
    progress: Callable[[Progress], object] = lambda progress: None,
    on_note: Callable[[str], object] = lambda note: None,
) -> Findings:
    """Search the castles that some counts of cards allow. `castle_sim.design_castle` describes the rest."""
    check_settings(jobs, scheduler, TIMEOUT)
    if castle_key := next(
        (key for key in overrides or () if key.lower().split(".")[0].strip() == "castle"), None
    ):
        raise InputError(f"{castle_key} cannot be set, since the castle is what the search finds.")
    brief = Brief.of(kit, goal, levels, bear_g, load({} if scenario is None else scenario, overrides))
    budget = Budget.of(minutes, cpu_minutes, evaluations)
    is_timed = trials is None  # A number of seeds that was asked for is kept, whatever the budget.
    trials = whole_number("trials", brief.goal.trials if trials is None else trials, 0, MOST_SEEDS)
    checks = whole_number("checks", checks, 0, MOST_SEEDS)
    outputs = None if out is None else Outputs.checked(Path(out))
    if outputs:
        brief = store.with_its_cards(brief, outputs.state, on_note)
    if trials and checks:
        brief = replace(brief, checked_with=physics_for_checks(brief.goal, brief.scenario, on_note))
    population = outputs.resumed(brief, on_note) if outputs else Population(brief)
    if scheduler is None:  # Compile once here, rather than in every worker.
        brief.load_solvers(on_note, rigid_too=outputs is not None)  # The report draws flat cards.
    sitting = Sitting(population, budget, checks, outputs, jobs, scheduler, progress, on_note)
    try:
        sitting.breed()
        sitting.test(trials, is_timed)
    except KeyboardInterrupt:
        WARM.stop()
        raise Interrupted(sitting.finish()) from None
    except Cancelled:
        sitting.finish()
        raise
    if (findings := sitting.finish()) is None:
        raise InputError(
            f"The search found nothing for {brief.goal.describe()} from {kit_text(brief.kit)}. "
            "Give it more time or more cards, or ask for less."
        )
    return findings
