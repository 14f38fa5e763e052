"""A quasi-steady law for a thin plate. Each force opposes the motion of its own point through the air, or is
square to it, so none can add energy in a still room."""

import math

from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.records import Record
from castle_sim.physics.solver.vectors import (
    Vec,
    add,
    add_scaled,
    along,
    clamp,
    combine,
    cross,
    put,
    rows,
    scale,
    sub,
    vec,
)

VISCOSITY = 1.5e-5  # m²/s
BLASIUS = 2 * 1.328  # Laminar friction on both faces, times the root of Reynolds's number.
# The sine of the angle of stall: 14° for an endless strip, and 40° for a square.
STRIP_STALL, SQUARE_STALL, LATEST_STALL = 0.24, 0.64, 0.7
STALL_WIDTH = 0.2  # In that sine.
STILL = 1e-9  # m/s
# Forces are those at the start of a step. To stop a very light card dead within it would be to overshoot.
MOST_BRAKING = 0.2  # of its speed through the air


@inline
def smooth_step(share: float) -> float:
    share = clamp(share, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@inline
def _normal_force(drag: float, aspect: float, sine: float, cosine: float) -> tuple[float, float]:
    """The normal force's coefficient over the incidence's sine, and how far upwind it acts, in chords."""
    stall = min(STRIP_STALL + (SQUARE_STALL - STRIP_STALL) / (aspect * aspect), LATEST_STALL)
    stalled = smooth_step((sine - stall) / STALL_WIDTH + 0.5)
    # Once stalled, the flow leaves both edges, as in Rayleigh's theory, scaled to the true face-on drag.
    inverse = 1.0 / (4.0 + math.pi * sine)
    slope, lead = drag * (4.0 + math.pi) * inverse, 0.75 * cosine * inverse
    if stalled < 1.0:
        # Before that there is Helmbold's lift for a short wing, and that of the vortices along its sides.
        lift = math.pi * aspect / (1.0 + math.sqrt(1.0 + aspect * aspect / 4.0)) * cosine + math.pi * sine
        slope, lead = lift + stalled * (slope - lift), stalled * lead + (1.0 - stalled) * (1.0 - sine) / 4.0
    return slope, lead


@inline
def _moving_wrench(plate: Record, flow: Vec, spin: Vec, pressure: float, most: float) -> tuple[Vec, Vec]:
    """In the plate's own axes. `flow` is its velocity through the air."""
    half_x, half_y = plate.half[0], plate.half[1]
    gliding = math.sqrt(flow[0] * flow[0] + flow[1] * flow[1]) + STILL
    speed = math.sqrt(gliding * gliding + flow[2] * flow[2])
    x, y = flow[0] / gliding, flow[1] / gliding
    chord = 2.0 * (half_x * x * x + half_y * y * y) + STILL
    aspect = 4.0 * half_x * half_y / (chord * chord)
    slope, lead = _normal_force(plate.drag, aspect, abs(flow[2]) / speed, gliding / speed)
    lever = 2.0 * lead * half_x * x + plate.jet_place[0], 2.0 * lead * half_y * y + plate.jet_place[1], 0.0
    push = -min(pressure * slope * speed, most) * (flow[2] + cross(spin, lever)[2])
    skin = BLASIUS * math.sqrt(VISCOSITY * gliding / chord) + gliding * plate.thickness / chord
    rubbing = -min(pressure * skin, most)
    sideways = -min(pressure * plate.drag * speed * plate.fold_depth / (2.0 * half_x), most)
    return ((rubbing + sideways) * flow[0], rubbing * flow[1], push), cross(lever, (0.0, 0.0, push))


@inline
def _rotational_lift(plate: Record, flow: Vec, spin: Vec, pressure: float, step: float) -> Vec:
    """It turns the plate's velocity through the air, and leaves its size as it was."""
    rate = pressure / plate.mass
    turn = rate * plate.swirl[0] * spin[0], rate * plate.swirl[1] * spin[1], 0.0
    swerve = cross(turn, flow)
    return scale(plate.mass, add_scaled(swerve, step / 2, cross(turn, swerve)))


@inline
def _paddling(plate: Record, spin: Vec, pressure: float, most: float) -> Vec:
    """The torque against turning: face-on drag, summed over the plate."""
    half_x, half_y = plate.half[0], plate.half[1]
    rim_speed = math.sqrt((spin[0] * half_y) ** 2 + (spin[1] * half_x) ** 2)
    braking = -min(pressure * plate.drag * rim_speed, most) / 4.0
    return braking * half_y * half_y * spin[0], braking * half_x * half_x * spin[1], 0.0


@kernel
def press(plate: Record, room: Record, air_spin: Vec, step: float) -> None:
    """Work out the force and torque on a plate, from its motion and the air's."""
    axes = rows(plate.axes)
    flow = along(axes, sub(vec(plate.velocity), vec(plate.air_velocity)))
    spin = along(axes, sub(vec(plate.spin), air_spin))
    pressure = 2.0 * room.density * plate.half[0] * plate.half[1] * plate.exposure  # ½ρA
    most = MOST_BRAKING * plate.mass / step
    force, torque = _moving_wrench(plate, flow, spin, pressure, most)
    put(plate.force, combine(axes, add(force, _rotational_lift(plate, flow, spin, pressure, step))))
    put(plate.torque, combine(axes, add(torque, _paddling(plate, spin, pressure, most))))


@inline
def feel_air(plate: Record, room: Record, wind: Vec, air_spin: Vec, jet_speed: float) -> None:
    """Note the air's velocity at a plate. `wind` is that at the support's origin."""
    jet = scale(jet_speed * plate.jet_share, vec(room.jet_direction))
    put(plate.air_velocity, add(add(wind, jet), cross(air_spin, vec(plate.centre))))
