"""One trial, as a worker runs it, and its row."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from castle_sim.batch.storage.batch_folder import Event, Manifest, trial_seed
from castle_sim.batch.storage.rows import Row
from castle_sim.parallel.process import TaskFailure, heartbeat
from castle_sim.scenario import Scenario
from castle_sim.simulation import blow, events, load_test, pull, results

_EVENTS: dict[str, Callable[..., results.Result]] = {
    "stand": events.stand,
    "shake": events.shake,
    "carry": events.carry,
    "pull": pull.pull,
    "blow": blow.blow,
    "load": load_test.load_test,
}


class Trial(NamedTuple):
    design: int
    number: int


@dataclass(frozen=True)
class EventRunner:
    """Runs an event for a scenario's number and a seed. It is all that a worker needs, records included."""

    event: Event
    seconds: float | None
    scenarios: Sequence[Scenario]
    until_verdict: bool = True
    record: bool = False

    def result(self, task: tuple[int, int]) -> results.Result:
        run = partial(events.stand, seconds=self.seconds) if self.seconds else _EVENTS[self.event]
        scenario = self.scenarios[task[0]].model_copy(update={"seed": task[1]})
        return run(scenario, until_verdict=self.until_verdict, record=self.record, progress=heartbeat)

    def row(self, trial: Trial) -> Row:
        """For a batch, whose seed each scenario has."""
        design = self.scenarios[trial.design]
        seed = trial_seed(design.seed, trial.number)
        found = self.result((trial.design, seed)).to_dict()
        if drawn := design.stock.drawn(seed):
            found["drawn_stock"] = drawn
        json.dumps(found, allow_nan=False)  # A result that cannot be stored fails here, by itself.
        return found


def row_of(manifest: Manifest, trial: Trial, outcome: Row | TaskFailure) -> Row:
    design = manifest.designs[trial.design]
    if isinstance(outcome, TaskFailure):
        outcome = {
            "format": results.FORMAT,
            "event": manifest.event,
            "engine": design.scenario["engine"],
            "bending": design.scenario["bending"],
            "air": bool(design.scenario.get("air", True)),
            "seed": trial_seed(manifest.seed, trial.number),
            "verdict": "error",
            "first_fall": None,
            "collapse": None,
            "error": outcome.kind,
            "notes": [outcome.message],
        }
    return {"design": design.name, "varied": design.varied, "trial": trial.number, **outcome}
