"""The air's part in a step."""

import math

from castle_sim.physics.solver.air.forces import feel_air, press
from castle_sim.physics.solver.air.survey import note_time, survey
from castle_sim.physics.solver.compiling import entry_point, inline, kernel
from castle_sim.physics.solver.lanes import load, plus, store, vec6
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import (
    Vec,
    add,
    add_scaled,
    combine,
    cross,
    dot,
    put,
    put_row,
    row,
    rows,
    scale,
    sub,
    vec,
)


@inline
def _follow(plate: Record, body: Record, rectangles: Array) -> None:
    rectangle = rectangles[body.first_rectangle]
    spin = body.last_velocity[3], body.last_velocity[4], body.last_velocity[5]
    put(plate.centre, vec(body.position) if plate.fold_depth else vec(rectangle.centre))
    for k in range(3):
        axis = combine(rows(body.axes), row(body.own_axes, k)) if plate.fold_depth else row(rectangle.axes, k)
        put_row(plate.axes, k, axis)
    arm = sub(vec(plate.centre), vec(body.position))
    put(plate.velocity, add(vec(body.last_velocity), cross(spin, arm)))
    put(plate.spin, spin)


@kernel
def follow_bodies(count: int, bodies: Array, rectangles: Array, plates: Array) -> None:
    for index in range(1, count):
        _follow(plates[index], bodies[index], rectangles)


@kernel
def apply_air(
    body: Record,
    plate: Record,
    rectangles: Array,
    room: Record,
    wind: Vec,
    spin: Vec,
    jet: float,
    step: float,
) -> None:
    """Add the air's impulse to a body's residual. `spin` is the support's."""
    _follow(plate, body, rectangles)
    feel_air(plate, room, wind, scale(-1.0, spin), jet)
    press(plate, room, scale(-1.0, spin), step)
    normal, force = row(plate.axes, 2), vec(plate.force)
    torque = add(vec(plate.torque), cross(sub(vec(plate.centre), vec(body.position)), force))
    put(body.facing, normal)
    if not math.isnan(plate.air_speed):
        # The added mass resists a change of speed along the normal, whether from a push or from a turn.
        gained = dot(normal, vec(body.last_velocity)) - plate.own_speed
        gained -= plate.exposure * (dot(normal, vec(plate.air_velocity)) - plate.air_speed)
        force = add_scaled(force, -body.added_mass * gained / step, normal)
    put(plate.force, force)
    store(body.residual, 0, plus(load(body.residual, 0), -step, vec6(force, torque)))


@inline
def remember_air(body: Record, plate: Record, step: float) -> None:
    """The plate's force then has all that the air did, with the resistance of the added mass."""
    gained = dot(vec(body.facing), sub(vec(body.velocity), vec(body.last_velocity)))
    put(plate.force, add_scaled(vec(plate.force), -body.added_mass * gained / step, vec(body.facing)))
    plate.own_speed = dot(vec(body.facing), vec(body.velocity))
    plate.air_speed = dot(vec(body.facing), vec(plate.air_velocity))


@entry_point
def press_all(plates: Array, rooms: Array, wind: Vec, air_spin: Vec, jet_speed: float, step: float) -> None:
    """The forces alone, for another engine."""
    room = rooms[0]
    if room.until_survey <= 0.0:
        survey(plates, len(plates), plates, room, wind, air_spin, jet_speed)
    for plate in plates:
        feel_air(plate, room, wind, air_spin, jet_speed)
        press(plate, room, air_spin, step)
    note_time(room, step)
