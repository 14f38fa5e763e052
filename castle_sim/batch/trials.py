"""One trial, as a worker runs it, and its row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castle_sim.batch.storage.batch_folder import Event, Manifest, trial_seed
from castle_sim.batch.storage.rows import Row
from castle_sim.parallel.process import TaskFailure, heartbeat
from castle_sim.scenario import Scenario
from castle_sim.simulation import blow, events, load_test, pull, results

ERROR = "error"


class Trial(NamedTuple):
    design: int
    number: int


@dataclass(frozen=True)
class TrialRunner:
    """All that a worker needs, records included. Each scenario has the batch's seed."""

    event: Event
    seconds: float | None
    scenarios: Sequence[Scenario]

    def __call__(self, trial: Trial) -> Row:
        design = self.scenarios[trial.design]
        scenario = design.model_copy(update={"seed": trial_seed(design.seed, trial.number)})
        found = run_event(scenario, self.event, self.seconds, until_verdict=True).to_dict()
        if drawn := scenario.stock.drawn(scenario.seed):
            found["drawn_stock"] = drawn
        json.dumps(found, allow_nan=False)  # A result that cannot be stored fails here, by itself.
        return found


def run_event(
    scenario: Scenario, event: Event, seconds: float | None, *, until_verdict: bool, record: bool = False
) -> results.Result:
    """One run in a worker, which shows as it goes that it has not hung."""
    options: events.RunOptions = {"until_verdict": until_verdict, "record": record, "progress": heartbeat}
    match event:
        case "stand":
            return events.stand(scenario, seconds or events.STAND_SECONDS, **options)
        case "shake":
            return events.shake(scenario, **options)
        case "carry":
            return events.carry(scenario, **options)
        case "pull":
            return pull.pull(scenario, **options)
        case "blow":
            return blow.blow(scenario, **options)
        case "load":
            return load_test.load_test(scenario, **options)


def row_of(manifest: Manifest, trial: Trial, outcome: Row | TaskFailure) -> Row:
    design = manifest.designs[trial.design]
    if isinstance(outcome, TaskFailure):
        outcome = {
            "format": results.FORMAT,
            "event": manifest.event,
            "engine": design.scenario["engine"],
            "bending": design.scenario["bending"],
            "air": bool(design.scenario.get("air")),
            "seed": trial_seed(manifest.seed, trial.number),
            "verdict": ERROR,
            "first_fall": None,
            "collapse": None,
            "error": outcome.kind,
            "notes": [outcome.message],
        }
    return {"design": design.name, "varied": design.varied, "trial": trial.number, **outcome}
