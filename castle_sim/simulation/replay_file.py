"""Replays on disk: a zip of `replay.json` and plain little-endian arrays. Nothing in one can run code."""

import json
import math
import zipfile
import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, matrices, quaternions
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.castle.structure import NONE
from castle_sim.errors import InputError
from castle_sim.files import writing
from castle_sim.limits import MAX_CARDS, MAX_HEADER_BYTES
from castle_sim.physics.world import TableTop
from castle_sim.scenario import Scenario
from castle_sim.scenario.saving import to_yaml
from castle_sim.scenario.yaml_reader import parse_yaml
from castle_sim.simulation.replay import MOST_POSES, Replay, pose_count
from castle_sim.simulation.results import CastleResult, Fall, Result, Verdict
from castle_sim.simulation.scripted import Simulation

RecordedRun: TypeAlias = Replay | Result | Simulation | str | PathLike[str]

# Version 2 lacks the air's forces, the scenario, names and why it fell.
# Version 1 also lacks bends, stiffness and other cards.
VERSION = 3
KIND = "castle-sim replay"
HEADER = "replay.json"
APPLIED = "applied.f4"
BENDS = "bends.f4"  # Only where the cards bent.
MAX_BEND_TERMS = 500
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    OverflowError,
    OSError,
)

_Length = Annotated[float, Field(ge=-1e6, le=1e6)]


class _CardEntry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    kind: str
    value: Annotated[int, Field(ge=0, le=4)]
    part: str
    piece: int
    loose: bool
    level: Annotated[int, Field(ge=0, le=MAX_CARDS)]
    fall_time_s: float | None
    castle: Annotated[int, Field(ge=NONE, le=MAX_CARDS)] | None = None


class _Summary(BaseModel):
    """The parts of a result that plots and the viewer rely on."""

    model_config = ConfigDict(allow_inf_nan=False)

    event: str
    verdict: Verdict
    motion: str
    levels: int
    levels_standing: int
    peak_g: float
    first_fall: Fall | None
    collapse: Fall | None
    castles: list[CastleResult]


class _Header(BaseModel):
    frames: Annotated[int, Field(ge=1, le=MOST_POSES)]
    bend_terms: Annotated[int, Field(ge=0, le=MAX_BEND_TERMS)] = 0
    stock: Stock
    cards: Annotated[list[_CardEntry], Field(min_length=1, max_length=MAX_CARDS)]
    result: dict[str, Any]
    name: str = "scenario"
    scenario: str | None = None  # As YAML.
    top: tuple[tuple[_Length, _Length], tuple[_Length, _Length], _Length] | None = None


def is_replay(path: str | PathLike[str]) -> bool:
    """Whether a file begins as a replay does, whatever its name."""
    try:
        if not Path(path).is_file():  # To look into a pipe would empty it.
            return False
        with Path(path).open("rb") as stream:
            return stream.read(4) == b"PK\x03\x04"
    except (OSError, ValueError):
        return False


def as_replay(run: RecordedRun) -> Replay:
    """The frames of a recorded result, a simulation or a file. Raises InputError if there are none."""
    if isinstance(run, Simulation):
        run = run.result()
    if isinstance(run, str | PathLike):
        return load_replay(run)
    if not isinstance(run, Replay | Result):
        raise InputError(f"A run is a Result, a Replay or a replay's path, not a {type(run).__name__}.")
    replay = run.replay if isinstance(run, Result) else run
    if replay is None:
        raise InputError("This result has no frames: run the event with record=True.")
    return replay


def save_replay(replay: RecordedRun, path: str | PathLike[str]) -> None:
    """Write a recorded result, or its `replay`, to a file, whole or not at all."""
    replay = as_replay(replay)
    cards = [
        _CardEntry(
            **vars(card),
            level=int(level),
            fall_time_s=float(time) if math.isfinite(time) else None,
            castle=None if replay.castle_of is None else int(replay.castle_of[card.id]),
        )
        for card, level, time in zip(replay.cards, replay.levels, replay.fall_times, strict=True)
    ]
    header = _Header(
        frames=len(replay.times),
        bend_terms=replay.poses.terms,
        stock=replay.stock,
        cards=cards,
        result=replay.result,
        top=replay.top,
    )
    if replay.scenario is not None:
        header.name, header.scenario = Path(replay.scenario.name).name, to_yaml(replay.scenario, None)
    entries: dict[str, bytes | memoryview] = {
        HEADER: json.dumps({"kind": KIND, "version": VERSION, **header.model_dump(mode="json")}).encode(),
        "times.f8": replay.times.astype("<f8").tobytes(),
        "cards.f4": _packed(replay.poses),
        "table.f4": _packed(replay.table),
        "acceleration.f4": replay.acceleration.astype("<f4").tobytes(),
    }
    if replay.poses.bend is not None:
        entries[BENDS] = np.ascontiguousarray(replay.poses.bend, "<f4").data.cast("B")
    for name in ("applied", "air_force", "wind", "puff"):  # Only where there were any.
        if (values := getattr(replay, name)) is not None:
            entries[f"{name}.f4"] = values.astype("<f4").tobytes()
    with writing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data, zipfile.ZIP_DEFLATED, compresslevel=1)


def load_replay(path: str | PathLike[str]) -> Replay:
    """The run in a file that `save_replay` wrote. Raises InputError if it cannot be read."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such replay file.")
    try:
        with zipfile.ZipFile(path) as archive:
            return _replay(archive, _header(archive))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path}: this replay is damaged: its '{key}' is not valid.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{path}: this is not a castle-sim replay, or it is damaged or cut short."
        ) from error


def _packed(poses: Poses) -> bytes:
    return np.concatenate([poses.position, quaternions(poses.rotation)], axis=-1).astype("<f4").tobytes()


def _read(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    """At most one byte over `most`, whatever size the archive claims."""
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only deflate can be unpacked in bounded memory")
    with archive.open(name) as entry:
        return entry.read(most + 1)


def _header(archive: zipfile.ZipFile) -> _Header:
    data = json.loads(_read(archive, HEADER, MAX_HEADER_BYTES))
    if not isinstance(data, dict) or data.get("kind") != KIND or not isinstance(data.get("version"), int):
        raise ValueError("not a replay's header")
    if data["version"] > VERSION:
        raise InputError(
            f"this replay is version {data['version']}, and this castle-sim reads up to version {VERSION}. "
            "Upgrade castle-sim to open it."
        )
    header = _Header.model_validate(data)
    if any((card.kind == Kind.HEKI) != (card.value > 0) for card in header.cards):
        raise ValueError("only a Heki has a value, and it always has one")
    summary = _Summary.model_validate(header.result)
    fates: list[_Summary | CastleResult] = [summary, *summary.castles]
    falls = [fall for one in fates for fall in (one.first_fall, one.collapse) if fall]
    if any(not 0 <= card < len(header.cards) for fall in falls for card in (fall.card, *fall.origin_cards)):
        raise ValueError("a fall names no card")
    if pose_count(header.frames, len(header.cards), header.bend_terms) > 2 * MOST_POSES:
        most = int(2 * MOST_POSES / pose_count(1, 1, header.bend_terms))
        raise InputError(f"this replay claims more than {most:,} poses, which is the limit.")
    try:
        _require_possible(header.stock, {card.kind for card in header.cards})
    except InputError as error:
        raise InputError(f"this replay is damaged. {error}") from error
    return header


def _require_possible(stock: Stock, names: set[str]) -> None:
    numbers = [stock.lean, stock.karigoya_lean, stock.simegu_height, stock.simegu_width]
    for spec in stock.specs.values():
        numbers += [spec.thickness, spec.areal_density, spec.material.friction, spec.material.table_friction]
        if max(spec.size) >= 10:
            raise ValueError("impossible card sizes")
    if not all(0 <= number < 1e3 for number in numbers) or stock.simegu_width <= 0:
        raise ValueError("impossible stock")
    for name in sorted(names):
        card_shape(Kind.named(name), stock)


def _array(archive: zipfile.ZipFile, name: str, *shape: int) -> Floats:
    dtype = np.dtype("<" + name.rpartition(".")[2])
    values = np.frombuffer(_read(archive, name, math.prod(shape) * dtype.itemsize), dtype).reshape(shape)
    if np.isinf(values).any() or (name != APPLIED and np.isnan(values).any()):
        raise ValueError(f"{name} holds values that are not numbers")
    return values if name == BENDS else values.astype(float)


def _poses(archive: zipfile.ZipFile, name: str, *shape: int) -> Poses:
    packed = _array(archive, name, *shape, 7)
    return Poses(packed[..., :3], matrices(packed[..., 3:]))


def _replay(archive: zipfile.ZipFile, header: _Header) -> Replay:
    times = _array(archive, "times.f8", header.frames)
    if times[0] != 0 or (np.diff(times) <= 0).any():
        raise ValueError("the times do not rise from zero")
    castles = [card.castle for card in header.cards]
    shapes = dict.fromkeys(("applied", "air_force"), (len(header.cards), 3)) | {"wind": (3,), "puff": (6,)}
    present = [name for name in shapes if f"{name}.f4" in archive.namelist()]
    poses = _poses(archive, "cards.f4", header.frames, len(header.cards))
    if header.bend_terms:
        poses = replace(poses, bend=_array(archive, BENDS, *poses.position.shape, header.bend_terms))
    return Replay(
        stock=header.stock,
        cards=tuple(
            Card(number, Kind.named(card.kind), card.value, card.part, card.piece, card.loose)
            for number, card in enumerate(header.cards)
        ),
        levels=np.array([card.level for card in header.cards], np.int64),
        fall_times=np.array(
            [math.inf if card.fall_time_s is None else card.fall_time_s for card in header.cards]
        ),
        times=times,
        poses=poses,
        table=_poses(archive, "table.f4", header.frames),
        acceleration=_array(archive, "acceleration.f4", header.frames, 3),
        result=header.result,
        top=header.top and TableTop(*header.top),
        scenario=None if header.scenario is None else Scenario.of(parse_yaml(header.scenario, header.name)),
        castle_of=None if None in castles else np.array(castles, np.int64),
        **{name: _array(archive, f"{name}.f4", header.frames, *shapes[name]) for name in present},
    )
