"""The keys that name a recorded motion and say how to read it; `shake` and `carry` share them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from castle_sim.files import read_bytes
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.scenario.values import KeyProblem, Section

if TYPE_CHECKING:
    from castle_sim.motion.record import Record

RECORD_SECTIONS = ("shake", "carry")
RECORD_KEYS = ("record", "unit", "dt_s", "start_s", "end_s", "time_scale", "columns")
MAX_FILES = 3  # One for each component.


def located(name: str, folder: Path) -> str:
    """The absolute path of a file named in `folder`, so that no later change of folder loses it."""
    name = name.strip()
    try:
        if "\\" in name and not (folder / name).exists():  # Written on Windows.
            name = name.replace("\\", "/")
        path = folder / Path(name).expanduser()
        return str(path.parent.resolve() / path.name) if name else name
    except (OSError, RuntimeError, ValueError):  # Reading it will say what is wrong.
        return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _absolute(name: str) -> str:
    if not name.strip() or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise ValueError("this is not the name of a file.")
    return located(name, Path())


def _column_names(value: Any) -> tuple[str, ...] | None:
    """From a list of names and numbers, or from one string with commas, as on the command line."""
    if value is None:
        return None
    from castle_sim.records.picks import picks_of

    names = value if isinstance(value, list | tuple) else [value]
    if any(type(name) not in (str, int) for name in names):
        raise ValueError(
            "each column is a name or a whole number, as in [Time, 3]. Quote a name such as 1.5."
        )
    return tuple(f"{pick.role}={pick.name}" if pick.role else pick.name for pick in picks_of(value))


ColumnNames = Annotated[tuple[str | int, ...] | str | int | None, BeforeValidator(_column_names)]
FileName = Annotated[str, AfterValidator(_absolute)]
FileNames = Annotated[
    Annotated[tuple[FileName, ...], Field(min_length=1, max_length=MAX_FILES)] | FileName | None,
    BeforeValidator(_as_list),
]


class RecordKeys(Section):
    """The part of a section that describes a record."""

    record: FileNames = Field(None, description="One to three files of accelerations, relative to this file.")
    unit: str | None = Field(
        None, description="The record's unit, such as g, m/s2 or gal, if it states none."
    )
    dt_s: float | None = Field(
        None, gt=0, le=10, description="The time between the record's samples, if it states none."
    )
    start_s: float | None = Field(None, ge=0, description="Skip the record up to this time.")
    end_s: float | None = Field(None, gt=0, description="Drop the record after this time.")
    time_scale: float = Field(
        1.0, ge=0.001, le=1_000, description="Multiplies the record's times: 0.5 plays it twice as fast."
    )
    columns: ColumnNames = Field(
        None, description="The columns or channels to play, by name or by number from 1: [time=1, z=Table]."
    )

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.start_s is not None and self.end_s is not None and self.end_s <= self.start_s:
            raise KeyProblem("end_s", f"{self.end_s:g} must be later than start_s ({self.start_s:g}).")
        return self

    def record_files(self, carried: Mapping[str, bytes]) -> dict[str, bytes]:
        """The content of each file: from `carried` if it is there, or else from disk."""
        return {
            name: carried[name] if name in carried else read_bytes(Path(name), MAX_RECORD_BYTES, "record")
            for name in self.record or ()
        }

    def read_record(self, carried: Mapping[str, bytes]) -> "Record":
        contents = self.record_files(carried)
        files = tuple((name, contents[name]) for name in self.record or ())
        times = {"dt": self.dt_s, "start": self.start_s, "end": self.end_s, "time_scale": self.time_scale}
        return _parsed(files, unit=self.unit, columns=self.columns, **times)


@lru_cache(maxsize=4)  # Each trial of a batch plays the same record.
def _parsed(files: tuple[tuple[str, bytes], ...], **reading: Any) -> "Record":
    from castle_sim.records import parse_record

    return parse_record(files, **reading)
