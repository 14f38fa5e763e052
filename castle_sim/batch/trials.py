"""One trial, as a worker runs it, and its row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castle_sim.batch.storage.manifest import Event, Manifest, trial_seed
from castle_sim.batch.storage.rows import Row
from castle_sim.parallel.process import Failure, heartbeat
from castle_sim.scenario import Scenario
from castle_sim.simulation import events, pull, results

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
        found = self._play(scenario, {"until_verdict": True, "progress": heartbeat}).to_dict()
        json.dumps(found, allow_nan=False)  # A result that cannot be stored fails here, by itself.
        return found

    def _play(self, scenario: Scenario, options: events.RunOptions) -> results.Result:
        match self.event:
            case "stand":
                return events.stand(scenario, self.seconds or events.STAND_SECONDS, **options)
            case "shake":
                return events.shake(scenario, **options)
            case "carry":
                return events.carry(scenario, **options)
            case "pull":
                return pull.pull(scenario, **options)


def row_of(manifest: Manifest, trial: Trial, outcome: Row | Failure) -> Row:
    design = manifest.designs[trial.design]
    if isinstance(outcome, Failure):
        outcome = {
            "format": results.FORMAT,
            "event": manifest.event,
            "engine": design.scenario["engine"],
            "seed": trial_seed(manifest.seed, trial.number),
            "verdict": ERROR,
            "first_fall": None,
            "collapse": None,
            "error": outcome.kind,
            "notes": [outcome.message],
        }
    return {"design": design.name, "varied": design.varied, "trial": trial.number, **outcome}
