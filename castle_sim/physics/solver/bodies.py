"""Free motion: what a body does when nothing touches it."""

import math

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    Vec6,
    angular,
    linear,
    load,
    plus,
    scaled,
    store,
    vec6,
    with_lane,
    zeros,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import (
    ZERO,
    Vec,
    add,
    add_scaled,
    along,
    combine,
    cross,
    dot,
    norm,
    put,
    put_row,
    row,
    rows,
    scale,
    sub,
    times,
    vec,
)


@inline
def momentum(body: Record, twist: Vec6) -> Vec6:
    velocity, facing = linear(twist), vec(body.facing)
    carried = add_scaled(scale(body.mass, velocity), body.added_mass * dot(facing, velocity), facing)
    return vec6(carried, along(rows(body.inertia), angular(twist)))


@inline
def mass_row(body: Record, k: int) -> Vec6:
    """One of the first three rows of its mass matrix."""
    carried = vec6(scale(body.added_mass * body.facing[k], vec(body.facing)), ZERO)
    return plus(carried, body.mass, with_lane(zeros(), k, 1.0))


@inline
def travel(twist: Vec6, radius: float, step: float) -> float:
    """The farthest that a point within `radius` of the centre moves in one step."""
    return step * (norm(linear(twist)) + norm(angular(twist)) * radius)


@inline
def _spin_rate(principal: Vec, spin: Vec) -> Vec:
    torque = cross(times(principal, spin), spin)
    return torque[0] / principal[0], torque[1] / principal[1], torque[2] / principal[2]


@inline
def _tumbled(body: Record, spin: Vec, step: float) -> Vec:
    """Euler's equations by the midpoint rule, rescaled so that a fast tumble never gains energy."""
    axes, principal = rows(body.axes), vec(body.principal)
    before = along(axes, spin)
    middle = add_scaled(before, step / 2, _spin_rate(principal, before))
    after = add_scaled(before, step, _spin_rate(principal, middle))
    energy = dot(after, times(principal, after))
    correction = math.sqrt(dot(before, times(principal, before)) / energy) if energy > 0.0 else 1.0
    return combine(axes, scale(correction, after))


@inline
def _load_wrench(body: Record) -> Vec6:
    torque = vec(body.load_torque)
    for k in range(3):
        torque = add(torque, cross(row(body.axes, k), row(body.load_levers, k)))
    return vec6(vec(body.load_force), torque)


@kernel
def start_step(body: Record, gravity: Vec, frame_spin: Vec, frame_spin_rate: Vec, step: float) -> None:
    """Take last step's velocity as the first guess, and find its residual with no contacts."""
    twist = load(body.last_velocity, 0)
    store(body.velocity, 0, twist)
    position, spin = vec(body.position), angular(twist)
    # The Euler, centrifugal and Coriolis terms of the turning support.
    turning = cross(frame_spin, add_scaled(cross(frame_spin, position), 2.0, linear(twist)))
    acceleration = sub(gravity, add(cross(frame_spin_rate, position), turning))
    absolute = add(spin, frame_spin)
    spin_lost = sub(absolute, _tumbled(body, absolute, step))
    spin_lost = add_scaled(spin_lost, step, add(frame_spin_rate, cross(frame_spin, spin)))
    residual = vec6(scale(body.mass, scale(-step, acceleration)), along(rows(body.inertia), spin_lost))
    store(body.residual, 0, plus(residual, -step, _load_wrench(body)) if body.pushed else residual)


@inline
def follow_trend(body: Record, step: float) -> None:
    """Improve the first guess. A contact is so stiff that a slightly worse one opens it, or makes it slip."""
    trend = load(body.trend, 0)
    store(body.velocity, 0, plus(load(body.velocity, 0), step, trend))
    store(body.residual, 0, plus(load(body.residual, 0), step, momentum(body, trend)))


@inline
def note_trend(body: Record, step: float) -> None:
    trend = scaled(1.0 / step, plus(load(body.velocity, 0), -1.0, load(body.last_velocity, 0)))
    is_steady = travel(trend, body.radius, 1.0) < tuning.STEADY_ACCELERATION
    store(body.trend, 0, trend if is_steady else zeros())


@kernel
def finish_step(body: Record, step: float) -> None:
    """Move by the solved velocity."""
    twist = load(body.velocity, 0)
    store(body.last_velocity, 0, twist)
    put(body.position, add_scaled(vec(body.position), step, linear(twist)))
    turn, axis, real = scale(step / 2, angular(twist)), vec(body.quaternion), body.quaternion[3]
    axis, real = add(add_scaled(axis, real, turn), cross(turn, axis)), real - dot(turn, axis)
    shrink = 1.0 / math.sqrt(dot(axis, axis) + real * real)
    put(body.quaternion, scale(shrink, axis))
    body.quaternion[3] = shrink * real
    body.slack -= body.travel


@inline
def orient(body: Record) -> None:
    x, y, z = vec(body.quaternion)
    w = body.quaternion[3]
    put_row(body.axes, 0, (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)))
    put_row(body.axes, 1, (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)))
    put_row(body.axes, 2, (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)))
    for k in range(3):
        column = body.axes[0, k], body.axes[1, k], body.axes[2, k]
        put_row(body.inertia, k, combine(rows(body.axes), times(vec(body.principal), column)))


@inline
def place_corners(rectangle: Record) -> None:
    centre = vec(rectangle.centre)
    x, y = scale(rectangle.half[0], row(rectangle.axes, 0)), scale(rectangle.half[1], row(rectangle.axes, 1))
    put_row(rectangle.corners, 0, sub(sub(centre, y), x))
    put_row(rectangle.corners, 1, add(sub(centre, y), x))
    put_row(rectangle.corners, 2, add(add(centre, y), x))
    put_row(rectangle.corners, 3, sub(add(centre, y), x))


@inline
def place_rectangle(body: Record, rectangle: Record) -> None:
    axes = rows(body.axes)
    put(rectangle.centre, add(vec(body.position), combine(axes, vec(rectangle.local_centre))))
    for k in range(3):
        put_row(rectangle.axes, k, combine(axes, row(rectangle.local_axes, k)))


@kernel
def place(body: Record, rectangles: Array) -> None:
    """Bring a body's axes, inertia and rectangles into line with its position and quaternion."""
    orient(body)
    for index in range(body.first_rectangle, body.end_rectangle):
        place_rectangle(body, rectangles[index])
        place_corners(rectangles[index])


@kernel
def record_pose(body: Record, positions: Array, rotations: Array, frame: int, index: int) -> None:
    """Of the body's own frame."""
    axes = rows(body.axes)
    for k in range(3):
        column = axes[0][k], axes[1][k], axes[2][k]
        positions[frame, index, k] = body.position[k] + dot(column, vec(body.own_origin))
        for axis in range(3):
            rotations[frame, index, k, axis] = dot(column, row(body.own_axes, axis))
