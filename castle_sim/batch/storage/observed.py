"""What became of a user's real castles: the CSV file that tells of it, and its copy in a batch's folder."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from castle_sim.batch.storage.batch_folder import OBSERVED
from castle_sim.errors import InputError, choices_hint
from castle_sim.files import read_text, writing
from castle_sim.scenario.document import error_at, printable
from castle_sim.scenario.values import AS_NUMBER, as_name

MAX_ROWS, MAX_BYTES = 1_000, 1_000_000
TILT = "tilt_deg"  # A column that is read as the acceleration of that slope.
_MOST = {TILT: 89.0, "peak_g": 20.0, "shindo": 10.0, "speed_m_s": 100.0, "load_grams": 100_000.0}
_OTHER_COLUMNS = ("outcome", "design", "note")
_OUTCOMES = {"collapsed": True, "fell": True, "stood": False, "stands": False, "damaged": False}


class Observation(BaseModel):
    """One real castle, which collapsed at an intensity or stood through it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    design: str | None  # The name of a curve; None for them all.
    axis: str
    intensity: float = Field(gt=0)
    collapsed: bool


class _Stored(BaseModel):
    observations: list[Observation]


def read_observed(path: Path, columns: Mapping[str, Sequence[str]]) -> list[Observation]:
    """The rows of a CSV file. `columns` has, by the name of each curve, those that give its intensity."""
    lines = read_text(path, MAX_BYTES, "table of observations").split("\n")
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;")[:1] not in "#"]
    known = list(dict.fromkeys(column for own in columns.values() for column in own))
    if not known:
        raise InputError(
            f"{path}: this batch has no curve to lay these over. That needs a shake, wind or load that "
            "rises, or a varied peak or speed."
        )
    if not 1 < len(filled) <= MAX_ROWS + 1:
        raise InputError(f"{path}: give a heading, such as {known[0]}, and then 1 to {MAX_ROWS:,} rows.")
    delimiter = max(",;\t", key=filled[0][1].count)
    names: list[str] = []
    found = []
    for number, line in filled:
        try:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
            if names:
                found.append(_observation(names, cells, columns))
            else:
                names = _heading(cells, known)
        except (InputError, csv.Error) as error:
            raise error_at(str(path), number, str(error)) from error
    return found


def _heading(cells: list[str], known: list[str]) -> list[str]:
    names = [as_name(cell) for cell in cells]
    for name in filter(None, names):
        if name not in (*known, *_OTHER_COLUMNS):
            hint = choices_hint(name, [*known, *_OTHER_COLUMNS])
            raise InputError(
                f"'{printable(name)}' is not a heading that suits this batch. {hint} "
                "Head any columns of your own with note."
            )
        if names.count(name) > 1 and name != "note":
            raise InputError(f"the heading {name} is given twice; keep one.")
    if sum(name in known for name in names) != 1:
        raise InputError(f"exactly one column must say what each castle met: {' or '.join(known)}.")
    return names


def _observation(names: list[str], cells: list[str], columns: Mapping[str, Sequence[str]]) -> Observation:
    if any(cell and not name for name, cell in zip(names + [""] * len(cells), cells, strict=False)):
        raise InputError("this row has a value under no heading. Write decimals with a point: 0.6, not 0,6.")
    row = dict(zip(names, cells, strict=False))
    column = next(name for name in names if name in _MOST)
    intensity = _number(column, row.get(column, ""))
    outcome, design = as_name(row.get("outcome") or "collapsed"), row.get("design") or None
    if outcome not in _OUTCOMES:
        raise InputError(
            f"outcome: '{printable(outcome)}' is not allowed. {choices_hint(outcome, _OUTCOMES)}"
        )
    suited = [name for name, own in columns.items() if column in own]
    if design is not None and design not in suited:
        hint = choices_hint(design, suited[:20])
        raise InputError(f"design: there is no curve '{printable(design)}' against {column}. {hint}")
    if column == TILT:
        column, intensity = "peak_g", math.tan(math.radians(intensity))
    return Observation(design=design, axis=column, intensity=intensity, collapsed=_OUTCOMES[outcome])


def _number(column: str, text: str) -> float:
    try:
        return TypeAdapter(Annotated[float, Field(ge=1e-6, le=_MOST[column]), AS_NUMBER]).validate_python(
            text
        )
    except ValidationError as error:
        verdict = f"'{printable(text)}' is not allowed" if text else "a value is missing"
        cause = error.errors()[0].get("ctx", {}).get("error")
        problem = cause or f"{verdict}. Allowed: a number above 0 and up to {_MOST[column]:,g}."
        raise InputError(f"{column}: {problem}") from error


def store_observed(folder: Path, observations: list[Observation]) -> None:
    with writing(folder / OBSERVED) as scratch:
        scratch.write_text(_Stored(observations=observations).model_dump_json(indent=1) + "\n", "utf-8")


def stored_observed(folder: Path) -> list[Observation]:
    if not (path := folder / OBSERVED).exists():
        return []
    try:
        return _Stored.model_validate_json(read_text(path, 10 * MAX_BYTES, "batch file")).observations
    except ValidationError as error:
        raise InputError(f"{path}: this file is damaged. Delete it, and give --observed again.") from error
