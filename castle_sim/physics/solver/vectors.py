"""3-vectors as tuples, which live in registers."""

import math
from typing import Any, TypeAlias

from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.lanes import fused

Vec: TypeAlias = tuple[float, float, float]
Axes: TypeAlias = tuple[Vec, Vec, Vec]
ZERO = (0.0, 0.0, 0.0)
UP = (0.0, 0.0, 1.0)


@inline
def vec(array: Any) -> Vec:
    return array[0], array[1], array[2]


@inline
def put(array: Any, value: Vec) -> None:
    array[0], array[1], array[2] = value


@inline
def row(matrix: Any, index: int) -> Vec:
    return matrix[index, 0], matrix[index, 1], matrix[index, 2]


@inline
def put_row(matrix: Any, index: int, value: Vec) -> None:
    matrix[index, 0], matrix[index, 1], matrix[index, 2] = value


@inline
def rows(matrix: Any) -> Axes:
    return row(matrix, 0), row(matrix, 1), row(matrix, 2)


@inline
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(factor: float, a: Vec) -> Vec:
    return factor * a[0], factor * a[1], factor * a[2]


@inline
def add_scaled(a: Vec, factor: float, b: Vec) -> Vec:
    return fused(factor, b[0], a[0]), fused(factor, b[1], a[1]), fused(factor, b[2], a[2])


@inline
def times(a: Vec, b: Vec) -> Vec:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def dot(a: Vec, b: Vec) -> float:
    return fused(a[2], b[2], fused(a[1], b[1], a[0] * b[0]))


@inline
def cross(a: Vec, b: Vec) -> Vec:
    return fused(a[1], b[2], -a[2] * b[1]), fused(a[2], b[0], -a[0] * b[2]), fused(a[0], b[1], -a[1] * b[0])


@inline
def norm(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@inline
def along(axes: Axes, a: Vec) -> Vec:
    """The components of `a` along each of the axes."""
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@inline
def combine(axes: Axes, parts: Vec) -> Vec:
    """The vector with the given components along the axes."""
    return add_scaled(add_scaled(scale(parts[0], axes[0]), parts[1], axes[1]), parts[2], axes[2])


@inline
def extent(axes: Axes, half: Vec, direction: Vec) -> float:
    """How far a box reaches from its centre along a direction."""
    x, y, z = along(axes, direction)
    return abs(x) * half[0] + abs(y) * half[1] + abs(z) * half[2]


@inline
def clamp(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value
