"""The scenario's own events, as the commands of the same names would run them."""

from typing import NamedTuple

from castle_sim.motion.base import Motion
from castle_sim.scenario import Scenario
from castle_sim.simulation.blow import blow_script
from castle_sim.simulation.events import shake_script
from castle_sim.simulation.load_test import load_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.stage import Stage, Stream


class EventButton(NamedTuple):
    """How an event is offered."""

    label: str
    key: str
    tip: str


EVENTS = {
    "shake": EventButton("Namatsu", "n", "Reset, and run the scenario's shake"),
    "bump": EventButton("Bump", "u", "Reset, and knock the table once"),
    "carry": EventButton("Carry", "c", "Reset, and carry the castle"),
    "blow": EventButton("Blow", "w", "Reset, and run the scenario's wind"),
    "load": EventButton("Load", "k", "Reset, and grow a weight on top"),
}


def as_run(name: str, scenario: Scenario) -> tuple[str, Scenario]:
    """The command and the scenario that a button stands for. A bump is a shake."""
    if name == "bump" and scenario.shake.motion != "bump":
        direction = scenario.shake.direction_deg
        kept = {} if direction is None else {"direction_deg": direction}
        scenario = scenario.changed({"shake": {"motion": "bump", **kept}})
    return "shake" if name == "bump" else name, scenario


def event_of(event: str, scenario: Scenario, stage: Stage) -> Motion | Script:
    """The stage must be that of `scenario.for_event(event)`."""
    if event == "blow":
        return blow_script(scenario, stage)
    if event == "load":
        return load_script(stage, scenario)
    if event == "carry":
        return scenario.carry_motion(Stream.MOTION.of(scenario.seed))
    return shake_script(scenario, stage).motion
