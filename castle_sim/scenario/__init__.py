"""Scenarios: their schema, the presets, and YAML in and out.

Any other kind of YAML file gets the same limits and messages from `validate(Model, read_yaml(path, what))`.
"""

from castle_sim.scenario.bundle import bundled_scenarios, find
from castle_sim.scenario.loading import load
from castle_sim.scenario.model import Scenario, json_schema
from castle_sim.scenario.overrides import parse_setting, record_overrides
from castle_sim.scenario.saving import save_scenario
from castle_sim.scenario.validation import validate
from castle_sim.scenario.yaml_reader import read_yaml

__all__ = [
    "Scenario",
    "bundled_scenarios",
    "find",
    "json_schema",
    "load",
    "parse_setting",
    "read_yaml",
    "record_overrides",
    "save_scenario",
    "validate",
]
