"""A real cube, tossed onto a table. Each engine starts from the first row of a toss, and predicts the rest.

The measurements and the cube's figures are those of the DAIR Lab of the University of Pennsylvania
(github.com/DAIRLab/dair_pll, BSD licence). Nothing is fitted. Neither engine models the cube's restitution.

The file of tosses is a NumPy archive of `lengths` and `states`. It is never unpickled.
"""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, matrices, turned
from castle_sim.cards.shapes import Shape
from castle_sim.errors import InputError
from castle_sim.files import read_bytes
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import SupportMotion
from castle_sim.units import DEG, MM
from castle_sim.validation.case import Basis, Case, KnownMiss

ROW_S = 1 / 148  # The cameras' interval.
# The tracked lengths are short: the cube rests with its centre 51.2 mm up, and is 2 × 52.4 mm wide.
TRUE_PER_TRACKED = 0.0524 / 0.0512
MAX_BYTES = 20_000_000  # Packed or unpacked. The published tosses take about 2 MB.
MAX_VALUE = 100.0  # In m, m/s or rad/s. No toss comes near it.
_COLUMNS = 13  # A quaternion (w, x, y, z), the centre, the spin in the cube's own frame, the velocity.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NOT_AN_ARRAY = (ValueError, MemoryError, OverflowError, SyntaxError, TokenError)

WIDTH, MASS, INERTIA, FRICTION = 0.1048, 0.37, 8.1e-4, 0.18  # m, kg, kg·m²
WALL = 0.3 * MM  # As thin as a card, so that the corners are as square as a card's.
MOST_POSITION_ERROR, MOST_ROTATION_ERROR = 14.5, 18.0  # Percent of the width; degrees.
_SET_FOR_CARDS = (
    "its contacts are set for thin cards, and push an overlapping cube out hard. That is part of the error."
)


class Toss(NamedTuple):
    poses: Poses  # (rows,)
    launch: Floats  # (6,): the first row's velocity and angular velocity, in the table's frame.


def read_tosses(path: Path) -> list[Toss]:
    """Every toss in a file, at true size."""
    data = read_bytes(path, MAX_BYTES, "file of tosses")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            lengths, states = _array(archive, "lengths"), _array(archive, "states")
        _check_arrays(lengths, states)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (*_DAMAGE, ValueError) as error:
        raise InputError(
            f"{path}: this is not a NumPy archive (.npz) of tosses, or it is damaged."
        ) from error
    return [_toss(rows) for rows in np.split(states, np.cumsum(lengths.astype(int))[:-1])]


def _array(archive: zipfile.ZipFile, name: str) -> Floats:
    entry = f"{name}.npy"
    if entry not in archive.namelist():
        raise InputError(f"there is no array '{name}'. A file of tosses holds 'lengths' and 'states'.")
    if archive.getinfo(entry).file_size > MAX_BYTES:
        raise InputError(f"'{name}' may be at most {MAX_BYTES / 1e6:g} MB unpacked, and it is larger.")
    try:
        with archive.open(entry) as stream:
            return np.lib.format.read_array(stream, allow_pickle=False).astype(float, casting="same_kind")
    except (*_NOT_AN_ARRAY, TypeError) as error:
        raise InputError(f"'{name}' is not a plain array of numbers.") from error


def _check_arrays(lengths: Floats, states: Floats) -> None:
    if states.ndim != 2 or states.shape[1] != _COLUMNS:
        raise InputError(f"'states' has the shape {states.shape}; it must have rows of {_COLUMNS} numbers.")
    if lengths.ndim != 1 or not len(lengths) or not ((lengths >= 2) & (lengths == lengths.round())).all():
        raise InputError("'lengths' must list each toss's number of rows: a whole number, at least 2.")
    if lengths.sum() != len(states):
        raise InputError(f"'lengths' adds up to {lengths.sum():.0f} rows, but 'states' has {len(states)}.")
    _require_rows(np.abs(states).max(axis=1) <= MAX_VALUE, f"its numbers must be within ±{MAX_VALUE:g}")
    is_unit = np.abs(np.linalg.norm(states[:, :4], axis=1) - 1) < 0.01
    _require_rows(is_unit, "it must begin with a quaternion of length 1")


def _require_rows(is_good: np.ndarray, rule: str) -> None:
    if not is_good.all():
        raise InputError(f"row {is_good.argmin() + 1} of 'states': {rule}.")


def _toss(rows: Floats) -> Toss:
    quaternions, centres, spins, velocities = np.split(rows, [4, 7, 10], axis=1)
    quaternions = np.roll(quaternions, -1, axis=1) / np.linalg.norm(quaternions, axis=1, keepdims=True)
    poses = Poses(TRUE_PER_TRACKED * centres, matrices(quaternions))
    return Toss(poses, np.concatenate([TRUE_PER_TRACKED * velocities[0], poses.rotation[0] @ spins[0]]))


class Errors(NamedTuple):
    """Means over the rows of a toss, or over tosses."""

    position: float  # In percent of the cube's width.
    rotation: float  # In degrees.


def toss_cases(tosses: Sequence[Toss]) -> Iterator[Case]:
    @cache
    def mean_errors(engine: str) -> Errors:
        return Errors(*np.mean([toss_errors(engine, toss) for toss in tosses], axis=0))

    def case(name: str, error: str, most: float, unit: str, on_bullet: tuple[float, float]) -> Case:
        def measure(engine: str) -> float:
            return getattr(mean_errors(engine), error)

        known = (KnownMiss("bullet", _SET_FOR_CARDS, on_bullet),)
        return Case(name, 0, most, unit, measure, known, Basis.MEASUREMENT)

    yield case("Cube tosses: error in position, of the width", "position", MOST_POSITION_ERROR, "%", (21, 25))
    yield case("Cube tosses: error in rotation", "rotation", MOST_ROTATION_ERROR, "°", (24, 29))


@cache
def cube() -> Shape:
    """Six thin faces, and a weight in the middle that gives the whole its true mass and inertia."""
    normals = [turned(math.pi / 2, axis=0), turned(math.pi / 2, axis=1), np.eye(3)]
    faces = [Poses.at(side * (WIDTH - WALL) / 2 * axes[:, 2], axes) for axes in normals for side in (-1, 1)]
    half_sizes = np.array([(WIDTH / 2, WIDTH / 2)] * 6 + [(WALL / 2, WALL / 2)])
    rectangles = Poses.stack([*faces, Poses.at((0, 0, 0))])

    def with_shell(share: float) -> Shape:
        masses = MASS * np.array([share / 6] * 6 + [1 - share])
        return Shape(rectangles, half_sizes, masses, WALL, np.zeros(len(masses), bool), np.empty((0, 4)))

    core, shell = (with_shell(share).inertia[0, 0] for share in (1e-9, 1.0))
    return with_shell((INERTIA - core) / (shell - core))


def toss_errors(engine: str, toss: Toss) -> Errors:
    simulated = Poses.concatenate([toss.poses[:1], _thrown(engine, toss)])
    distances = np.linalg.norm(simulated.position - toss.poses.position, axis=1)
    cosines = (np.einsum("nij,nij->n", simulated.rotation, toss.poses.rotation) - 1) / 2
    return Errors(100 * distances.mean() / WIDTH, np.arccos(cosines.clip(-1, 1)).mean() / DEG)


def _thrown(engine: str, toss: Toss) -> Poses:
    """The simulated cube at each row after the first."""
    steps_per_row, rows = _steps_per_row(engine), len(toss.poses) - 1
    world = make_world(engine, FRICTION, FRICTION, ROW_S / steps_per_row)
    world.move(world.add(cube(), toss.poses[0]), toss.poses[0], toss.launch)
    return world.step(SupportMotion.at_rest(rows * steps_per_row), frames=rows).poses[:, 0]


@cache
def _steps_per_row(engine: str) -> int:
    """The number that comes nearest to the engine's own step."""
    return round(ROW_S / make_world(engine, FRICTION, FRICTION).own_step_s)
