"""Each listed contact's point, normal and gap, and the friction that it starts the step with."""

import math

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.closest import edge, line_crossing, local_point, offset_from
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.forces import point_velocity, relative_twist
from castle_sim.physics.solver.lanes import Vec6
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import EDGES, GRIP, ON_TABLE, VERTEX_OF_A
from castle_sim.physics.solver.table import height_under
from castle_sim.physics.solver.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    add_scaled,
    combine,
    cross,
    dot,
    norm,
    put,
    row,
    rows,
    scale,
    sub,
    vec,
)

NO_CONTACT = 1e9  # m: the gap of features that do not face each other.
TOUCHING_CORES = 1e-9  # m: any closer, and the line between two points gives no normal.


@inline
def skimming(
    normal: Vec, distance: float, face_normal: Vec, height: float, thickness: float, move: Vec
) -> tuple[Vec, float]:
    """A vertex on its way over an edge must not trip on it: take the normal that hinders it less."""
    is_clear = height > thickness - tuning.SKIM_TOLERANCE
    if is_clear and height + dot(face_normal, move) > distance + dot(normal, move):
        return face_normal, height
    return normal, distance


@inline
def vertex_contact(
    vertex: Vec, face: Record, thickness: float, sign: float, twist: Vec6, centre: Vec, step: float
) -> tuple[Vec, Vec, float]:
    """Point, normal and gap. `sign` is +1 for a vertex of `a` and -1 for one of `b`."""
    offset = offset_from(face, local_point(face, vertex))
    height = abs(offset[2])
    face_normal = scale(math.copysign(1.0, offset[2]), row(face.axes, 2))
    normal, distance = face_normal, height
    if offset[0] != 0.0 or offset[1] != 0.0:
        distance = norm(offset)
        normal = combine(rows(face.axes), scale(1.0 / distance, offset))
        move = scale(sign * step, point_velocity(twist, sub(vertex, centre)))
        normal, distance = skimming(normal, distance, face_normal, height, thickness, move)
    return add_scaled(vertex, -distance / 2, normal), scale(sign, normal), distance - thickness


@inline
def edge_contact(one: Record, two: Record, contact: Record, thickness: float) -> tuple[Vec, Vec, float]:
    start, run = edge(one, contact.corner_a)
    other_start, other_run = edge(two, contact.corner_b)
    fraction, other_fraction = line_crossing(sub(start, other_start), run, other_run)
    if 0.0 < fraction < 1.0 and 0.0 < other_fraction < 1.0:
        point = add_scaled(start, fraction, run)
        offset = sub(point, add_scaled(other_start, other_fraction, other_run))
        distance = norm(offset)
        if distance > TOUCHING_CORES:
            return add_scaled(point, -0.5, offset), scale(1.0 / distance, offset), distance - thickness
    return start, UP, NO_CONTACT


@inline
def measure_flat(
    contact: Record, rectangles: Array, twist: Vec6, centre: Vec, step: float
) -> tuple[Vec, Vec, float]:
    one, two = rectangles[contact.rectangle_a], rectangles[contact.rectangle_b]
    if contact.feature == ON_TABLE:
        x, y, z = corner = row(one.corners, contact.corner_a)
        return (x, y, z - one.rounding), UP, z - one.rounding - height_under(rectangles, corner)
    thickness = one.rounding + two.rounding
    if contact.feature == EDGES:
        return edge_contact(one, two, contact, thickness)
    owner, face, sign = (one, two, 1.0) if contact.feature == VERTEX_OF_A else (two, one, -1.0)
    return vertex_contact(row(owner.corners, contact.corner_a), face, thickness, sign, twist, centre, step)


@inline
def aim_grip(hand: Record, point: Vec, contact: Record, step: float) -> None:
    """A grip is friction with no normal: a spring in all three directions, with a cap on its force."""
    target = add_scaled(vec(hand.target), step, vec(hand.velocity))
    put(contact.normal, ZERO)
    put(contact.preload, scale(hand.stiffness, sub(target, point)))
    contact.gap, contact.cap, contact.shear_stiffness = NO_CONTACT, hand.cap, hand.stiffness


@inline
def carry_friction(pair: Record, contact: Record, normal: Vec, gap: float) -> None:
    """Give a contact its normal and gap, and turn last step's friction into the new tangent plane."""
    put(contact.normal, normal)
    contact.gap, contact.shear_stiffness = gap, pair.stiffness
    contact.cap = pair.friction * contact.push if gap < NO_CONTACT else 0.0
    put(contact.preload, add_scaled(vec(contact.shear), -dot(vec(contact.shear), normal), normal))


@inline
def measure_contacts(
    scene: Record, pair: Record, bodies: Array, rectangles: Array, hands: Array, contacts: Array
) -> None:
    a, b = bodies[pair.a], bodies[pair.b]
    centre, twist = vec(a.position), relative_twist(pair, a.velocity, b.velocity)
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        if contact.feature == GRIP:
            hand = hands[contact.rectangle_a]
            put(contact.arm, combine(rows(a.axes), vec(hand.point)))
            aim_grip(hand, add(centre, vec(contact.arm)), contact, scene.step)
        else:
            point, normal, gap = measure_flat(contact, rectangles, twist, centre, scene.step)
            put(contact.arm, sub(point, centre))
            put(contact.moment, cross(vec(contact.arm), normal))
            carry_friction(pair, contact, normal, gap)
