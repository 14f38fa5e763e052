"""The scenario's own events, as the commands of the same names would run them."""

from typing import NamedTuple

from castle_sim.motion.base import Motion
from castle_sim.scenario import Scenario
from castle_sim.simulation.blow import Blow, draught_of
from castle_sim.simulation.load_test import load_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.stage import Stage, Stream


class Event(NamedTuple):
    """How an event is offered."""

    label: str
    key: str
    tip: str


EVENTS = {
    "shake": Event("Namatsu", "n", "Reset, and run the scenario's shake"),
    "bump": Event("Bump", "u", "Reset, and knock the table once"),
    "carry": Event("Carry", "c", "Reset, and carry the castle"),
    "blow": Event("Blow", "w", "Reset, and run the scenario's wind"),
    "load": Event("Load", "k", "Reset, and grow a weight on top"),
}


def event_of(name: str, scenario: Scenario, stage: Stage) -> Motion | Script:
    """The stage must be that of `scenario.for_event(name)`."""
    rng, shake = Stream.MOTION.of(scenario.seed), scenario.shake
    if name == "blow":
        return Blow(draught_of(scenario, stage), scenario.blow.wind)
    if name == "load":
        return load_script(stage, scenario)
    if name == "bump" and shake.motion != "bump":
        scenario = scenario.changed({"shake": {"motion": "bump", "direction_deg": shake.direction_deg}})
    return scenario.carry_motion(rng) if name == "carry" else scenario.shake_motion(rng)
