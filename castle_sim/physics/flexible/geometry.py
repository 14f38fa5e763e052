"""Each listed contact on the bent surfaces: its normal, its gap, and the rows that give its velocity."""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import X_TERMS, Y_TERMS, carried_point, stretch
from castle_sim.physics.flexible.dense import clear, product, store_rounded
from castle_sim.physics.flexible.features import crease_gap, crease_length
from castle_sim.physics.flexible.layout import CORNER, INSIDE, ON_X_EDGE, PLANE_TERMS, STRESSES
from castle_sim.physics.flexible.state import NO_ROWS
from castle_sim.physics.flexible.surface import closest_point, normal_of, patch_at, unit, write_rows
from castle_sim.physics.native.closest import edge, line_crossing
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.forces import point_velocity, relative_twist
from castle_sim.physics.native.geometry import (
    NO_CONTACT,
    TOUCHING_CORES,
    aim_grip,
    carry_friction,
    skimming,
    vertex_contact,
)
from castle_sim.physics.native.lanes import Vec6, load, plus, zeros
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.state import CREASE, EDGES, GRIP, GROUND, ON_TABLE, STRETCHING, VERTEX_OF_A
from castle_sim.physics.native.vectors import (
    UP,
    ZERO,
    Vec,
    add_scaled,
    cross,
    dot,
    norm,
    put,
    row,
    scale,
    sub,
    vec,
)

# Point, normal and gap; then, for each of the two cards, the point of its surface that carries the contact.
Touch = tuple[Vec, Vec, float, Vec, Vec]
APART = ZERO, UP, NO_CONTACT, ZERO, ZERO
NO_CAP = 1e9


@inline
def _tab_root(body: Record, rectangles: Array, tab: Record, basis: Record) -> Vec:
    return patch_at(body, rectangles[body.first_rectangle], tab.root[0], tab.root[1], basis)[0]


@kernel
def _vertex(body: Record, rectangles: Array, index: int, corner: int, basis: Record) -> tuple[Vec, Vec, Vec]:
    """A node or a tab's corner, its root, and the direction of the rim that it is on, if only one."""
    rectangle = rectangles[index]
    if index != body.first_rectangle:
        return row(rectangle.corners, corner), _tab_root(body, rectangles, rectangle, basis), ZERO
    point, by_x, by_y = patch_at(body, rectangle, body.places[0, corner], body.places[1, corner], basis)
    return point, point, by_x if body.node_kinds[corner] == ON_X_EDGE else by_y


@inline
def _are_parallel(one: Vec, other: Vec, sine: float) -> bool:
    normal = cross(one, other)
    return dot(normal, normal) < sine * sine * dot(one, one) * dot(other, other)


@kernel
def _vertex_on_face(
    contact: Record, a: Record, b: Record, rectangles: Array, bases: Array, twist: Vec6, step: float
) -> Touch:
    is_of_a, thickness = contact.feature == VERTEX_OF_A, (a.thickness + b.thickness) / 2
    own, other, sign = (a, b, 1.0) if is_of_a else (b, a, -1.0)
    index, corner = (
        (contact.rectangle_a, contact.corner_a) if is_of_a else (contact.rectangle_b, contact.corner_b)
    )
    face_index = contact.rectangle_b if is_of_a else contact.rectangle_a
    face, face_basis = rectangles[face_index], bases[int(is_of_a)]
    vertex, root, rim = _vertex(own, rectangles, index, corner, bases[1 - int(is_of_a)])
    if face_index != other.first_rectangle:
        point, normal, gap = vertex_contact(vertex, face, thickness, sign, twist, vec(a.position), step)
        face_root = _tab_root(other, rectangles, face, face_basis)
    else:
        patch, ends = closest_point(other, face, vertex, contact.place, face_basis)
        face_root, face_normal = patch[0], normal_of(patch)
        offset = sub(vertex, face_root)
        height = dot(offset, face_normal)
        normal, distance = scale(math.copysign(1.0, height), face_normal), abs(height)
        if ends:
            kind = own.node_kinds[corner] if index == own.first_rectangle else CORNER
            is_along_rim = ends != 3 and _are_parallel(
                rim, patch[2] if ends == 1 else patch[1], tuning.NODE_SINE
            )
            if kind == INSIDE or not (kind == CORNER or is_along_rim) or norm(offset) < TOUCHING_CORES:
                return APART
            move = scale(sign * step, point_velocity(twist, sub(vertex, vec(a.position))))
            normal, distance = skimming(unit(offset), norm(offset), normal, distance, thickness, move)
        point, normal, gap = (
            add_scaled(vertex, -distance / 2, normal),
            scale(sign, normal),
            distance - thickness,
        )
    return (point, normal, gap, root, face_root) if is_of_a else (point, normal, gap, face_root, root)


@inline
def _chord(body: Record, rectangles: Array, index: int, side: int) -> tuple[Vec, Vec]:
    return stretch(body, side) if index == body.first_rectangle else edge(rectangles[index], side)


@inline
def _is_within(body: Record, index: int, side: int, fraction: float) -> bool:
    low, high = 0.0, 1.0
    if index == body.first_rectangle:
        low -= tuning.STRETCH_OVERLAP * (body.node_kinds[side] != CORNER)
        high += tuning.STRETCH_OVERLAP * (body.node_kinds[(side + 1) % body.rim_count] != CORNER)
    return low < fraction < high


@kernel
def _on_edge(
    body: Record, rectangles: Array, index: int, side: int, fraction: float, basis: Record
) -> tuple[Vec, Vec, Vec]:
    """The point so far along an edge or a stretch, its root, and the edge's direction there."""
    rectangle = rectangles[index]
    if index != body.first_rectangle:
        start, run = edge(rectangle, side)
        return add_scaled(start, fraction, run), _tab_root(body, rectangles, rectangle, basis), run
    x, y, after = body.places[0, side], body.places[1, side], (side + 1) % body.rim_count
    run_x, run_y = body.places[0, after] - x, body.places[1, after] - y
    point, by_x, by_y = patch_at(body, rectangle, x + fraction * run_x, y + fraction * run_y, basis)
    return point, point, by_x if run_y == 0.0 else by_y


@kernel
def _edge_on_edge(contact: Record, a: Record, b: Record, rectangles: Array, bases: Array) -> Touch:
    """Straight lines between nodes say where edges cross, and the bent edges say how far apart they are."""
    index_a, side_a, index_b, side_b = (
        contact.rectangle_a,
        int(contact.corner_a),
        contact.rectangle_b,
        int(contact.corner_b),
    )
    (start, run), (other_start, other_run) = (
        _chord(a, rectangles, index_a, side_a),
        _chord(b, rectangles, index_b, side_b),
    )
    fraction, other_fraction = line_crossing(sub(start, other_start), run, other_run)
    is_within = _is_within(a, index_a, side_a, fraction) and _is_within(b, index_b, side_b, other_fraction)
    if not is_within or _are_parallel(run, other_run, tuning.CROSSING_SINE):
        return APART
    point, root, run = _on_edge(a, rectangles, index_a, side_a, fraction, bases[0])
    other_point, other_root, other_run = _on_edge(b, rectangles, index_b, side_b, other_fraction, bases[1])
    offset = sub(point, other_point)
    if _are_parallel(run, other_run, tuning.NODE_SINE):
        across = add_scaled(offset, -dot(offset, run) / dot(run, run), run)
    else:
        common = unit(cross(run, other_run))
        across = scale(dot(offset, common), common)
    distance = norm(across)
    if distance < TOUCHING_CORES:
        return APART
    gap = distance - (a.thickness + b.thickness) / 2
    return add_scaled(point, -0.5, offset), scale(1.0 / distance, across), gap, root, other_root


@inline
def _touch(
    contact: Record, a: Record, b: Record, rectangles: Array, bases: Array, twist: Vec6, step: float
) -> Touch:
    if contact.feature == ON_TABLE:
        (x, y, z), root, _ = _vertex(a, rectangles, contact.rectangle_a, contact.corner_a, bases[0])
        return (x, y, z - a.thickness / 2), UP, z - a.thickness / 2, root, ZERO
    if contact.feature == EDGES:
        return _edge_on_edge(contact, a, b, rectangles, bases)
    return _vertex_on_face(contact, a, b, rectangles, bases, twist, step)


@kernel
def _write_crease(body: Record, pool: Array, start: int) -> None:
    """The rate of change of the crease's gap, as if it were a velocity upwards."""
    chunks, rate = body.chunks, crease_length(body) / max(body.slope, 1e-9)
    clear(pool, start, 2 * chunks)
    for chunk in range(chunks):
        total = zeros()
        for k in range(2):
            total = plus(total, rate / body.half_size[0], load(body.shortening, X_TERMS[k] * chunks + chunk))
            at = (PLANE_TERMS + Y_TERMS[k]) * chunks + chunk
            total = plus(total, rate / body.half_size[1], load(body.shortening, at))
        store_rounded(pool, start + 2 * chunks + chunk, total)


@kernel
def _write_stretching(body: Record, contact: Record, pool: Array, start: int) -> None:
    """Three springs of unit stiffness, which like a grip's are friction with no normal, and with no cap."""
    for k in range(STRESSES):
        at = (2 * PLANE_TERMS + k) * body.chunks
        contact.preload[k] = -product(body.deflection, body.shortening, at, body.chunks) / 2
        for chunk in range(body.chunks):
            store_rounded(pool, start + k * body.chunks + chunk, load(body.shortening, at + chunk))
    put(contact.normal, ZERO)
    contact.gap, contact.cap, contact.shear_stiffness = NO_CONTACT, NO_CAP, 1.0


@kernel
def measure_contacts(
    scene: Record,
    pair: Record,
    bodies: Array,
    rectangles: Array,
    hands: Array,
    bases: Array,
    contacts: Array,
    pool: Array,
) -> None:
    """The pool must have room for the rows of every contact of the pair."""
    a, b = bodies[pair.a], bodies[pair.b]
    twist, width, plate = (
        relative_twist(pair, a.velocity, b.velocity),
        a.chunks + b.chunks,
        rectangles[a.first_rectangle],
    )
    pair.row_reach, pair.row_step = 2 * pair.travel + tuning.ROW_MARGIN, scene.steps
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        start, point = scene.rows, vec(a.position)
        if contact.feature == GRIP:
            hand = hands[contact.rectangle_a]
            root, point = carried_point(a, plate, vec(hand.point), bases[0])
            aim_grip(hand, point, contact, scene.step)
            write_rows(a, plate, bases[0], root, point, 1.0, pool, (start, width))
        elif contact.feature == STRETCHING:
            _write_stretching(a, contact, pool, start)
        elif contact.feature == CREASE:
            a.creased |= contact.push > 0.0
            contact.push = 0.0  # So that it has no friction.
            carry_friction(pair, contact, UP, crease_gap(a))
            _write_crease(a, pool, start)
        else:
            point, normal, gap, root, other_root = _touch(contact, a, b, rectangles, bases, twist, scene.step)
            carry_friction(pair, contact, normal, gap)
            if gap > pair.row_reach and contact.cap == 0.0:
                put(contact.arm, sub(point, vec(a.position)))
                contact.first_row = NO_ROWS
                continue
            write_rows(a, plate, bases[0], root, point, 1.0, pool, (start, width))
            if pair.b != GROUND:
                write_rows(
                    b,
                    rectangles[b.first_rectangle],
                    bases[1],
                    other_root,
                    point,
                    -1.0,
                    pool,
                    (start + a.chunks, width),
                )
        put(contact.arm, sub(point, vec(a.position)))
        contact.first_row, scene.rows = start, start + 3 * width
