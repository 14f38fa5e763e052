"""A scenario as short YAML that a person can go on editing."""

import io
import os
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from castle_sim.files import writing
from castle_sim.scenario.loading import Source, load
from castle_sim.scenario.model import Scenario
from castle_sim.scenario.records import RECORD_SECTIONS


class _Representer(RoundTripRepresenter):
    """Writes None as null, since a key with nothing after it looks like a slip."""


_Representer.add_representer(type(None), SafeRepresenter.represent_none)


def save_scenario(scenario: Source, path: str | os.PathLike[str]) -> None:
    """Write a scenario to a YAML file, with only the keys that differ from their defaults.

    The file is written whole or not at all.
    """
    target = Path(path)
    text = to_yaml(load(scenario), target.parent)
    with writing(target) as scratch:
        scratch.write_text(text, "utf-8")


def to_yaml(scenario: Scenario, folder: Path | None) -> str:
    """The text of a scenario file that will be kept in `folder`. With None, records have only their names."""
    data: dict[str, Any] = {"version": scenario.version}
    for name, value in scenario.model_dump(mode="json", exclude_defaults=True).items():
        if value != {} or name == "hand":
            data[name] = value
    for key in ("friction", "table_friction"):  # One that is set is no longer in doubt, even at its default.
        if key in scenario.stock.model_fields_set:
            data.setdefault("stock", {})[key] = getattr(scenario.stock, key)
    if scenario.chooses_bending:
        data["bending"] = scenario.bending
    else:  # Its default depends on the engine.
        data.pop("bending", None)
    if scenario.shake.motion in ("quake", "record"):  # Here the default direction depends on the record.
        data["shake"].pop("direction_deg", None)
        if scenario.shake.direction_deg is not None:
            data["shake"]["direction_deg"] = scenario.shake.direction_deg
    data["castle"] = scenario.castle.model_dump(mode="json", exclude_defaults=True)
    for section in (data[name] for name in RECORD_SECTIONS if "record" in data.get(name, ())):
        section["record"] = [_relative(file, folder) for file in section["record"]]
    yaml, stream = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 1_000
    yaml.Representer = _Representer
    yaml.dump(_styled(data, 0), stream)
    return stream.getvalue()


def _relative(file: str, folder: Path | None) -> str:
    if folder is None:
        return Path(file).name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # On Windows, another drive.
        return file


def _styled(value: Any, depth: int) -> Any:
    """Sections as blocks; each part's keys, and each list of numbers, on one line."""
    styled: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        styled = CommentedMap((key, _styled(inner, depth + 1)) for key, inner in value.items())
        on_one_line = depth > 3
    elif isinstance(value, list):
        styled = CommentedSeq(_styled(inner, depth + 1) for inner in value)
        on_one_line = not isinstance(value[0], dict)
    else:
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
    if on_one_line:
        styled.fa.set_flow_style()
    return styled
