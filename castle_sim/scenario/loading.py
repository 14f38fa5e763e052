"""Scenarios from files and from Python data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from castle_sim.errors import InputError
from castle_sim.scenario.bundle import find
from castle_sim.scenario.document import Document
from castle_sim.scenario.model import Scenario
from castle_sim.scenario.records import MAX_FILES, RECORD_SECTIONS, located
from castle_sim.scenario.yaml_reader import read_yaml


def load(
    source: str | os.PathLike[str] | Mapping[str, Any] | Scenario,
    overrides: Mapping[str, object] | None = None,
) -> Scenario:
    """A scenario from a file, the name of a bundled one, or a dict. Raises InputError if it is not valid.

    `overrides` change it by dotted key before it is checked: `{"castle.storeys": 6}`. None removes a key.
    """
    if isinstance(source, Scenario):
        return source.changed(overrides) if overrides else source
    if isinstance(source, Mapping):
        return Scenario.of(Document.of(source), overrides)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A scenario is a path or a dict, not a {type(source).__name__}.")
    path, is_bundled = find(source)
    document = read_yaml(path, "scenario", path.name if is_bundled else None)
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
