"""Where bodies are, and how they are bent: one pose, or any array of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from castle_sim.arrays import Floats

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


@dataclass(frozen=True, eq=False)
class Poses:
    """Positions (..., 3) and rotation matrices (..., 3, 3), whose columns are the bodies' own axes.

    A card's own origin is the middle of its plate, and its z is the normal on the side of the Simegu.
    Indexing applies to the leading axes: `frames[-1]` is the last frame, and `frame[7]` is one card.
    """

    position: Floats
    rotation: Floats
    bend: Floats | None = None  # (..., 3, terms): see `cards.bends`. None for flat cards.

    @classmethod
    def at(cls, position: ArrayLike, rotation: ArrayLike | None = None) -> "Poses":
        """One pose, unrotated by default."""
        return cls(np.array(position, float), np.eye(3) if rotation is None else np.array(rotation, float))

    @classmethod
    def stack(cls, poses: "list[Poses]") -> "Poses":
        """Equally shaped poses along a new first axis."""
        if not poses:
            return cls(np.empty((0, 3)), np.empty((0, 3, 3)))
        return cls.concatenate([pose[None] for pose in poses])

    @classmethod
    def concatenate(cls, poses: "list[Poses]") -> "Poses":
        """Poses joined along their first axis."""
        terms = max((pose.terms for pose in poses), default=0)
        return cls(
            np.concatenate([pose.position for pose in poses]),
            np.concatenate([pose.rotation for pose in poses]),
            np.concatenate([pose.bend_in(terms) for pose in poses]) if terms else None,
        )

    @property
    def terms(self) -> int:
        """How many terms each bend has. 0 for flat cards."""
        return 0 if self.bend is None else self.bend.shape[-1]

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, index: Any) -> "Poses":
        return Poses(
            self.position[index], self.rotation[index], None if self.bend is None else self.bend[index]
        )

    def __matmul__(self, local: "Poses") -> "Poses":
        """Poses given in this frame, as seen from outside it. They keep their own bends."""
        placed = Poses(self.apply(local.position), self.rotation @ local.rotation)
        return placed if local.bend is None else placed.bent_by(local.bend)

    def bent_by(self, bend: Floats | None) -> "Poses":
        """These poses with other bends, or flat."""
        if bend is not None:
            bend = np.broadcast_to(bend, (*self.position.shape, bend.shape[-1]))
        return Poses(self.position, self.rotation, bend)

    def bend_in(self, terms: int) -> Floats:
        """The bends, cut or filled with zeros to so many terms."""
        bend = np.zeros((*self.position.shape, terms))
        if self.bend is not None:
            bend[..., : self.bend.shape[-1]] = self.bend[..., :terms]
        return bend

    def apply(self, points: ArrayLike) -> Floats:
        """Points (..., 3) given in this frame, as seen from outside it."""
        return self.position + np.einsum("...ij,...j->...i", self.rotation, np.asarray(points, float))

    def inverse(self) -> "Poses":
        """The outer frame, as seen from this one."""
        rotation = np.swapaxes(self.rotation, -1, -2)
        return Poses(-np.einsum("...ij,...j->...i", rotation, self.position), rotation)

    def shifted(self, offset: ArrayLike) -> "Poses":
        """These poses, moved without turning."""
        return Poses(self.position + np.asarray(offset, float), self.rotation, self.bend)


def turned(angle: float, axis: int = 2) -> Floats:
    """The matrix of an anticlockwise turn about a coordinate axis, by default the vertical."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = np.cos(angle)
    matrix[second, first] = np.sin(angle)
    matrix[first, second] = -np.sin(angle)
    return matrix


def cross(one: Floats, other: Floats) -> Floats:
    """As `np.cross`, which is several times as slow on small arrays."""
    return one[..., _NEXT] * other[..., _LAST] - one[..., _LAST] * other[..., _NEXT]


def quaternions(rotations: Floats) -> Floats:
    """Rotation matrices (..., 3, 3) as quaternions (..., 4), in the order x, y, z, w."""
    if rotations.ndim == 2:
        return _quaternion(rotations)
    from scipy.spatial.transform import Rotation  # Slow to import, and reading a scenario does not need it.

    flat = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat() if rotations.size else np.empty(0)
    return flat.reshape(*rotations.shape[:-2], 4)


def _quaternion(rotation: Floats) -> Floats:
    """Of one matrix, by Shepperd's method. SciPy's checks would take half the time of adding a card."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    multiples = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    largest = multiples[max(range(4), key=lambda index: multiples[index][index])]
    return np.array(largest) / math.hypot(*largest)


def matrices(quaternions: ArrayLike) -> Floats:
    """The inverse of `quaternions`."""
    from scipy.spatial.transform import Rotation

    array = np.array(quaternions, float)
    flat = Rotation.from_quat(array.reshape(-1, 4)).as_matrix() if array.size else np.empty(0)
    return flat.reshape(*array.shape[:-1], 3, 3)
