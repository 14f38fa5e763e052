"""Reading the cube tosses: a NumPy archive of `lengths` and `states`. It is never unpickled."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, matrices
from castle_sim.errors import InputError
from castle_sim.files import read_bytes

ROW_S = 1 / 148  # The cameras' interval.
# The tracked lengths are short: the cube rests with its centre 51.2 mm up, and is 2 × 52.4 mm wide.
TRUE_PER_TRACKED = 0.0524 / 0.0512
MAX_BYTES = 20_000_000  # Packed or unpacked. The published tosses take about 2 MB.
MAX_VALUE = 100.0  # In m, m/s or rad/s. No toss comes near it.
_COLUMNS = 13  # A quaternion (w, x, y, z), the centre, the spin in the cube's own frame, the velocity.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NOT_AN_ARRAY = (ValueError, MemoryError, OverflowError, SyntaxError, TokenError)


class Toss(NamedTuple):
    poses: Poses  # (rows,)
    launch: Floats  # (6,): the first row's velocity and angular velocity, in the table's frame.


def read_tosses(path: Path) -> list[Toss]:
    """Every toss in a file, at true size."""
    data = read_bytes(path, MAX_BYTES, "file of tosses")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            lengths, states = _array(archive, "lengths"), _array(archive, "states")
        _check(lengths, states)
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


def _check(lengths: Floats, states: Floats) -> None:
    if states.ndim != 2 or states.shape[1] != _COLUMNS:
        raise InputError(f"'states' has the shape {states.shape}; it must have rows of {_COLUMNS} numbers.")
    if lengths.ndim != 1 or not len(lengths) or not ((lengths >= 2) & (lengths == lengths.round())).all():
        raise InputError("'lengths' must list each toss's number of rows: a whole number, at least 2.")
    if lengths.sum() != len(states):
        raise InputError(f"'lengths' adds up to {lengths.sum():.0f} rows, but 'states' has {len(states)}.")
    _require(np.abs(states).max(axis=1) <= MAX_VALUE, f"its numbers must be within ±{MAX_VALUE:g}")
    is_unit = np.abs(np.linalg.norm(states[:, :4], axis=1) - 1) < 0.01
    _require(is_unit, "it must begin with a quaternion of length 1")


def _require(is_good: np.ndarray, rule: str) -> None:
    if not is_good.all():
        raise InputError(f"row {is_good.argmin() + 1} of 'states': {rule}.")


def _toss(rows: Floats) -> Toss:
    quaternions, centres, spins, velocities = np.split(rows, [4, 7, 10], axis=1)
    quaternions = np.roll(quaternions, -1, axis=1) / np.linalg.norm(quaternions, axis=1, keepdims=True)
    poses = Poses(TRUE_PER_TRACKED * centres, matrices(quaternions))
    return Toss(poses, np.concatenate([TRUE_PER_TRACKED * velocities[0], poses.rotation[0] @ spins[0]]))
