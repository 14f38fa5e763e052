"""Scenarios from files and from Python data."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from castle_sim.castle.plan import Part
from castle_sim.errors import InputError
from castle_sim.files import read_scenario_text
from castle_sim.scenario.bundle import find
from castle_sim.scenario.document import Document
from castle_sim.scenario.model import Scenario
from castle_sim.scenario.records import MAX_FILES, RECORD_SECTIONS, located
from castle_sim.scenario.yaml_reader import parse_yaml


@runtime_checkable
class HoldsScenario(Protocol):
    """Such as a recorded result, a replay, a simulation, or what `design_castle` found."""

    @property
    def scenario(self) -> Scenario | None: ...


_Written: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Part | Sequence[Part | Mapping[str, Any]]
Source: TypeAlias = Scenario | _Written | HoldsScenario


def load(source: Source, overrides: Mapping[str, object] | None = None) -> Scenario:
    """A scenario from a file, a bundled name, a dict, parts, or what holds one, such as a recorded result.

    `overrides` change it by dotted key before it is checked: `{"castle.storeys": 6}`. None removes a key.
    Raises InputError if it is not valid.
    """
    if isinstance(source, HoldsScenario):
        if source.scenario is None:
            raise InputError("This run holds no scenario. That of an event does, if it had record=True.")
        source = source.scenario
    if isinstance(source, Scenario):
        return source.changed(overrides) if overrides else source
    if isinstance(source, Part):
        source = [source]
    if isinstance(source, list | tuple):
        source = {"castle": {"parts": source}}
    if isinstance(source, Mapping):
        return Scenario.of(Document.of(source), overrides)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A scenario is a path, a dict or a list of parts, not a {type(source).__name__}.")
    path, is_bundled = find(source)
    document = parse_yaml(read_scenario_text(path), path.name if is_bundled else str(path))
    if document.data is None:
        raise InputError(f"{path}: this file is empty. The shortest scenario is: castle: {{storeys: 4}}")
    _locate_records(document.data, path.parent)
    return Scenario.of(document, overrides)


def _locate_records(data: Any, folder: Path) -> None:
    """Records are relative to the file that names them. What is not a name is left for validation."""
    sections = [data.get(name) for name in RECORD_SECTIONS] if isinstance(data, dict) else []
    for section in (section for section in sections if isinstance(section, dict)):
        files = section.get("record")
        if isinstance(files, str):
            section["record"] = located(files, folder)
        elif isinstance(files, list) and len(files) <= MAX_FILES:
            files[:] = [located(file, folder) if isinstance(file, str) else file for file in files]
