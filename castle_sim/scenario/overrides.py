"""Changes to a scenario by dotted key, as `--set`, `--vary` and the other flags make them.

A change wins over the file: where it chooses another form or motion, the file's keys for the old one go.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from castle_sim.castle.plan import HANDS
from castle_sim.errors import InputError
from castle_sim.scenario.air import WIND_KEYS
from castle_sim.scenario.castle import FORMS, PresetFile, preset_castle
from castle_sim.scenario.document import Document, Key, Origin, dotted, printable
from castle_sim.scenario.events import IMPLIED_MOTIONS, MOTION_KEYS, SIZE_KEYS, WALK_KEYS
from castle_sim.scenario.materials import hand_data
from castle_sim.scenario.parts import with_parts_as_data
from castle_sim.scenario.records import RECORD_KEYS, RECORD_SECTIONS, located
from castle_sim.scenario.validation import schemas_at, shown, validate
from castle_sim.scenario.values import as_name
from castle_sim.scenario.yaml_reader import parse_yaml

Changes = dict[Key, Any]

KEYS_THAT_KEEP_NULL = ("slide_limit_mm",)  # Null means "no limit" here. Elsewhere it removes the key.


def parse_setting(text: str) -> tuple[str, object]:
    """KEY=VALUE as an override. The value is YAML, so `[1, 2]` is a list, and `null` removes the key."""
    key, _, value = (piece.strip() for piece in text.partition("="))
    if not key or not value:
        raise InputError(f"{shown(text)} is not a setting. Write KEY=VALUE, such as castle.storeys=6.")
    if value[0] not in "[{'\"" and re.search(r"^[@%&*!?|>]|[:#]|^-(?![0-9.])", value):
        return key, value  # Most likely a path, in which these marks are not YAML's.
    try:
        return key, parse_yaml(value, printable(key)).data
    except InputError as error:
        raise InputError(re.sub(r", line \d+: ", ": ", str(error), count=1)) from error


def record_overrides(paths: Iterable[str | os.PathLike[str]]) -> dict[str, object]:
    """What `--record` does: these files replace the motion, its peak and its duration."""
    files = [located(os.fspath(path), Path()) for path in paths]
    replaced = {
        "shake.motion": "record",
        "shake.record": files,
        "shake.peak_g": None,
        "shake.duration_s": None,
    }
    return dict(replaced) if files else {}


def overridden(document: Document, overrides: Mapping[str, object], model: type[BaseModel]) -> Document:
    """The document with the overrides made."""
    data, origin = with_parts_as_data(document.data), document.origin
    if not overrides or not isinstance(data, dict):
        return Document(data, origin)
    changes = {
        (key := _split(name)): with_parts_as_data(Document.of(value, at=key).data, key)
        for name, value in overrides.items()
    }
    rewritten = _write_out_names(data, origin, changes)
    given = {key: value for key, value in changes.items() if value is not None}
    _refuse_tower_keys(_section(data, "castle"), changes)
    _drop_other_forms(_section(data, "castle"), _inside("castle", given))
    _drop_other_motions(_section(data, "shake"), _inside("shake", given))
    _drop_other_winds(_section(data, "blow"), _inside("blow", given))
    _merge_air(data, changes)
    if "record" in _inside("carry", given):
        _drop(_section(data, "carry"), WALK_KEYS)
    for name in RECORD_SECTIONS:
        _drop_removed_record(_section(data, name), _inside(name, changes))
    # Removals from lists go last and from the end, so that every index means what it did in the file.
    removals = sorted(
        (key for key in changes if key not in given and isinstance(key[-1], int)), key=_last_first
    )
    for key in [*(key for key in changes if key not in removals), *removals]:
        _assign(data, key, changes[key], model)
    shifted = {key[:-1] for key in removals}
    return Document(data, replace(origin, overridden=origin.overridden.union(changes, rewritten, shifted)))


def _last_first(key: Key) -> tuple[int, int]:
    return -len(key), -int(key[-1])


def _split(name: str) -> Key:
    steps = [step.strip().lower() for step in re.sub(r"\[(\s*\d+\s*)\]", r".\1", str(name)).split(".")]
    if not all(steps):
        raise InputError(
            f"{shown(name)} is not a key. Join names with dots, as in castle.parts.0.tent.at_mm."
        )
    return tuple(int(step) if re.fullmatch(r"[0-9]{1,9}", step) else step for step in steps)


def _section(data: dict[str, Any], name: str) -> dict[str, Any]:
    return data[name] if isinstance(data.get(name), dict) else {}


def _inside(section: str, changes: Changes) -> dict[Any, Any]:
    return {key[1]: value for key, value in changes.items() if key[0] == section and len(key) > 1}


def _drop(section: dict[str, Any], keys: Iterable[str]) -> None:
    for key in keys:
        section.pop(key, None)


def _write_out_names(data: dict[str, Any], origin: Origin, changes: Changes) -> list[Key]:
    """Replace a named hand or a preset with what it stands for, if a change reaches inside it."""
    rewritten: list[Key] = []
    hand = as_name(changes.get(("hand",)) or data.get("hand", "steady"))
    if _inside("hand", changes) and isinstance(hand, str) and hand in HANDS:
        changes.pop(("hand",), None)
        data["hand"] = hand_data(hand)
        rewritten.append(("hand",))
    castle, inside = _section(data, "castle"), _inside("castle", changes)
    preset = inside.get("preset", castle.get("preset"))
    replaces_preset = {"preset", "storeys"} <= inside.keys() or ("castle", "parts") in changes
    if preset is not None and inside.keys() - {"preset"} and not replaces_preset:
        named = Origin() if "preset" in inside else origin
        name = _preset_name(preset, named)
        changes.pop(("castle", "preset"), None)
        data["castle"] = Document.of(preset_castle(name).model_dump(exclude_unset=True)).data
        rewritten.append(("castle",))
    return rewritten


def _preset_name(preset: object, origin: Origin) -> str:
    return str(validate(PresetFile, Document({"castle": {"preset": preset}}, origin)).castle.preset)


def _refuse_tower_keys(castle: dict[str, Any], changes: Changes) -> None:
    """`castle.storeys` on a castle of parts would put a tower in its place, under the same name."""
    parts, inside = castle.get("parts"), _inside("castle", changes)
    key = next((key for key in FORMS["storeys"] if inside.get(key) is not None), None)
    if (
        not (key and isinstance(parts, list))
        or "preset" in inside
        or {("castle",), ("castle", "parts")} & changes.keys()
    ):
        return
    meant = [
        f"castle.parts.{index}.{kind}.{name}"
        for index, part in enumerate(parts)
        for kind in (part if isinstance(part, dict) else ())
        for name in (key, *["levels"] * (key == "storeys"))
        if schemas_at(PresetFile, ("castle", "parts", index, kind, name))
    ]
    hint = f"Did you mean {' or '.join(meant[:3])}?" if meant else "Change those under castle.parts."
    raise InputError(
        f"castle.{key}: this is a key of a plain tower, and this castle is a list of parts. {hint} "
        "To put a tower in its place, set castle.parts=null too."
    )


def _drop_other_forms(castle: dict[str, Any], given: dict[Any, Any]) -> None:
    if given.keys() & FORMS.keys():
        _drop(castle, (key for form, keys in FORMS.items() if form not in given for key in keys))


def _drop_other_motions(shake: dict[str, Any], given: dict[Any, Any]) -> None:
    if "record" in given and "motion" in given and "record" in shake:
        _drop(shake, RECORD_KEYS)  # They say how to read the file's own record.
    implied = next((motion for key, motion in IMPLIED_MOTIONS.items() if key in given), None)
    motion = as_name(given.get("motion", implied))
    if isinstance(motion, str) and motion in MOTION_KEYS:
        was_straight = shake.get("motion") != "quake" and not shake.keys() & {"record", "shindo"}
        if was_straight and shake.get("direction_deg") == "weakest":  # It was only the old motion's default.
            del shake["direction_deg"]
        _drop(shake, ["motion", *MOTION_KEYS.unused_by(motion)])
    for other in SIZE_KEYS if given.keys() & SIZE_KEYS else ():
        if other not in given and other in shake:
            del shake[other]
            if other in IMPLIED_MOTIONS and motion is None:
                shake.setdefault("motion", IMPLIED_MOTIONS[other])


def _drop_other_winds(blow: dict[str, Any], given: dict[Any, Any]) -> None:
    wind = as_name(given.get("wind"))
    if isinstance(wind, str) and wind in WIND_KEYS:
        _drop(blow, WIND_KEYS.unused_by(wind))


def _merge_air(data: dict[str, Any], changes: Changes) -> None:
    """A key inside `air` turns it on, and turning it on keeps the keys that it has."""
    has_keys = bool(_inside("air", changes)) or isinstance(data.get("air"), dict)
    if has_keys and changes.get(("air",)) is True:
        del changes["air",]
    is_set = any(value is not None for value in _inside("air", changes).values())
    if is_set and not isinstance(data.get("air"), dict):
        data["air"] = {}


def _drop_removed_record(section: dict[str, Any], changes: dict[Any, Any]) -> None:
    if "record" in changes and changes["record"] is None:
        _drop(
            section, [*RECORD_KEYS, "motion"] if as_name(section.get("motion")) == "record" else RECORD_KEYS
        )


def _assign(data: Any, key: Key, value: object, model: type[BaseModel]) -> None:
    for depth, step in enumerate(key):
        outer, inner = key[:depth], key[: depth + 1]
        _require_step(data, outer, step, key)
        is_there = step in data if isinstance(data, dict) else int(step) < len(data)
        if inner == key and value is None and dotted(key) not in KEYS_THAT_KEEP_NULL:
            if is_there:
                del data[step]
            elif isinstance(data, dict) and not schemas_at(model, key):
                data[step] = None  # A misspelt key, for validation to name.
            return
        is_blank = not is_there or data[step] is None
        if inner != key and is_blank and value is None and schemas_at(model, key):
            return
        if not is_there and isinstance(data, list):
            data.append(None)
        if inner == key:
            data[step] = value
        elif is_blank:
            data[step] = _default_list(model, inner) if isinstance(key[depth + 1], int) else {}
        data = data[step]


def _require_step(data: Any, outer: Key, step: str | int, key: Key) -> None:
    holder = dotted(outer) or "a scenario"
    if isinstance(data, list):
        if not isinstance(step, int) or step > len(data):
            holds = f"a list, numbered from 0 to {len(data) - 1}" if data else "empty"
            raise InputError(f"{dotted(key)}: {holder} is {holds}.")
    elif not isinstance(data, dict):
        raise InputError(f"{dotted(key)}: {holder} is {shown(data)}, which has nothing inside it.")
    elif isinstance(step, int):
        raise InputError(f"{dotted(key)}: {holder} is not a list.")


def _default_list(model: type[BaseModel], key: Key) -> list[Any]:
    around = schemas_at(model, key[:-1])
    defaults = (form.get("properties", {}).get(key[-1], {}).get("default") for form in around)
    return next((list(default) for default in defaults if isinstance(default, list)), [])
