"""Closest points between the cores of rectangles."""

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.records import Record
from castle_sim.physics.solver.vectors import (
    Axes,
    Vec,
    add_scaled,
    along,
    clamp,
    dot,
    extent,
    row,
    rows,
    sub,
    vec,
)


@inline
def local_point(rectangle: Record, point: Vec) -> Vec:
    return along(rows(rectangle.axes), sub(point, vec(rectangle.centre)))


@inline
def offset_from(rectangle: Record, local: Vec) -> Vec:
    """From the rectangle's closest point to a point, both in the rectangle's own frame."""
    x, y = rectangle.half[0], rectangle.half[1]
    return local[0] - clamp(local[0], -x, x), local[1] - clamp(local[1], -y, y), local[2]


@inline
def edge(rectangle: Record, index: int) -> tuple[Vec, Vec]:
    """An edge's start, and the vector to its end."""
    start = row(rectangle.corners, index & 3)
    return start, sub(row(rectangle.corners, (index + 1) & 3), start)


@inline
def line_crossing(between: Vec, first: Vec, second: Vec) -> tuple[float, float]:
    """The fractions along two edges at which their lines are closest; (-1, -1) if they are parallel.

    `between` runs from the start of the second to the start of the first.
    """
    length_1, length_2, mixed = dot(first, first), dot(second, second), dot(first, second)
    determinant = length_1 * length_2 - mixed * mixed
    if determinant < tuning.PARALLEL_SINE_SQUARED * length_1 * length_2:
        return -1.0, -1.0
    lead_1, lead_2 = dot(first, between), dot(second, between)
    return (mixed * lead_2 - length_2 * lead_1) / determinant, (
        length_1 * lead_2 - mixed * lead_1
    ) / determinant


@inline
def segment_distance_squared(between: Vec, first: Vec, second: Vec) -> float:
    along_1 = clamp(line_crossing(between, first, second)[0], 0.0, 1.0)
    along_2 = clamp(dot(second, add_scaled(between, along_1, first)) / dot(second, second), 0.0, 1.0)
    from_second = add_scaled(between, -along_2, second)
    along_1 = clamp(-dot(first, from_second) / dot(first, first), 0.0, 1.0)
    offset = add_scaled(from_second, along_1, first)
    return dot(offset, offset)


@inline
def face_separation(between: Vec, axes: Axes, half: Vec, other_axes: Axes, other_half: Vec) -> float:
    """The widest gap between two boxes along the first one's axes: a lower bound on their distance."""
    x = abs(dot(between, axes[0])) - half[0] - extent(other_axes, other_half, axes[0])
    y = abs(dot(between, axes[1])) - half[1] - extent(other_axes, other_half, axes[1])
    z = abs(dot(between, axes[2])) - half[2] - extent(other_axes, other_half, axes[2])
    widest = x if x > y else y
    return widest if widest > z else z
