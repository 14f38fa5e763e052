"""A batch's folder: its files, its lock, and batch.json, which says what the trials are trials of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from castle_sim.errors import InputError
from castle_sim.files import read_text, reason_for
from castle_sim.limits import MAX_TRIALS

MANIFEST = "batch.json"
ROWS = "trials.jsonl"
CSV = "trials.csv"
SUMMARY = "summary.json"
REPORT = "report.html"
OBSERVED = "observed.json"
DESIGNS = "designs"
LOCK = ".lock"

FORMAT = 2  # Format 1 has no physics revision. Its readers must refuse 2, or they would add trials to it.
MAX_BYTES = 1_000_000_000

Event = Literal["stand", "shake", "carry", "pull", "blow", "load"]


def design_path(folder: Path, index: int) -> Path:
    """The scenario file from which any trial of a design can be run again."""
    return folder / DESIGNS / f"{index + 1}.yaml"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other batches out. The lock ends with the process, however that ends."""
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: this is a file; give the name of a folder.")
        taken = [name for name in (ROWS, CSV, SUMMARY, REPORT, DESIGNS) if (folder / name).exists()]
        if taken and not (folder / MANIFEST).exists():
            raise InputError(
                f"{folder}: this folder has a {taken[0]} but no {MANIFEST}, so it is not a batch's. "
                "Give another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK, timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"{folder}: another batch is running in this folder.") from error
    except OSError as error:
        raise InputError(f"{folder}: cannot write to this folder: {reason_for(error)}.") from error
    with lock:
        yield


def trial_seed(batch_seed: int, trial: int) -> int:
    """No two batches share a seed, and in batch 0 a trial's seed is its number."""
    return batch_seed * MAX_TRIALS + trial


def design_name(file: str, labels: Sequence[str], has_peers: bool) -> str:
    """Its values, after its file if that is one of several."""
    return " ".join([file, *labels] if has_peers or not labels else labels)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Ramp(_Frozen):
    """A shake, wind or load that grows until the castle falls, so that each trial measures what it took."""

    rate_g_per_s: float | None = Field(gt=0)  # None for a wind or a load.
    frequency_hz: float | None = Field(gt=0)  # Only for a sine.

    @property
    def is_tilt(self) -> bool:
        return self.rate_g_per_s is not None and self.frequency_hz is None


class Design(_Frozen):
    """One file with one set of varied values."""

    name: str
    file: str
    varied: dict[str, Any]
    labels: dict[str, str]  # What the name says of each varied key.
    motion: str | None  # In words.
    ramp: Ramp | None
    records: list[str]  # The SHA-256 of each record file.
    scenario: dict[str, Any]  # Every key, defaults included. With no `bending`, the cards were rigid.
    fingerprint: str  # Of what decides a trial's outcome.


class Manifest(_Frozen):
    """A batch. Only `trials`, `command` and `versions` may differ when it goes on."""

    format: Literal[1, 2] = 2
    physics_revision: int = 1
    event: Event
    seed: int
    seconds: float | None  # Of `stand`.
    trials: int  # Of each design, as last asked for.
    command: str | None  # None if a scenario came from Python data.
    versions: dict[str, str]
    designs: list[Design] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, MAX_BYTES, "batch file")
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            if first["loc"] == ("format",) and isinstance(first["input"], int) and first["input"] > FORMAT:
                raise InputError(
                    f"{path}: format {first['input']} is too new: this castle-sim reads batches up to "
                    f"format {FORMAT}. Upgrade castle-sim."
                ) from error
            raise InputError(f"{path}: this file is damaged, or is not from a castle-sim batch.") from error

    def difference(self, asked: "Manifest") -> str | None:
        """The first way in which this stored batch is not the one asked for."""
        for key in ("event", "seed", "seconds"):
            if getattr(self, key) != getattr(asked, key):
                return f"its {key} is {getattr(self, key)}, not {getattr(asked, key)}"
        if len(self.designs) != len(asked.designs):
            return f"its number of designs is {len(self.designs)}, not {len(asked.designs)}"
        for old, new in zip(self.designs, asked.designs, strict=True):
            if old.name != new.name:
                return f"it has '{old.name}' in place of '{new.name}'"
            if old.records != new.records:
                return f"'{old.name}' played a different record"
            if old.fingerprint != new.fingerprint:
                return f"'{old.name}' had {_changed_key(old.scenario, new.scenario) or 'other settings'}"
        return None


def _changed_key(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    """A key that the old scenario lacks is blamed last: it may be a default that did not exist then."""
    return min(_changes(old, new), key=lambda change: change[0], default=(False, None))[1]


def _changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[bool, str]]:
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from ((is_new, f"{key}.{inner}") for is_new, inner in _changes(before, after))
        elif key == "parts" and before != after:
            yield False, f"{key} otherwise"
        elif before != after and key != "record":
            yield key not in old, f"{key} {before}, not {after}"
