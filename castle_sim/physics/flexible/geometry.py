"""Each listed contact on the bent surfaces: its normal, its gap, and the rows that give its velocity."""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import X_FORMS, Y_FORMS, carried_point, next_node, node, stretch
from castle_sim.physics.flexible.dense import clear
from castle_sim.physics.flexible.features import crush_gap, crush_length
from castle_sim.physics.flexible.hinges import write_joint, write_moments
from castle_sim.physics.flexible.integration import STILLING, make_springs, stilled_stiffness
from castle_sim.physics.flexible.slots import CORNER, FORMS, INSIDE, SHIFTS, STRESSES
from castle_sim.physics.flexible.surface import (
    closest_point,
    normal_of,
    patch_at,
    sample_node,
    sample_root,
    write_rows,
)
from castle_sim.physics.solver.closest import edge, line_crossing
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.forces import point_velocity, relative_twist
from castle_sim.physics.solver.geometry import (
    NO_CONTACT,
    TOUCHING_CORES,
    aim_grip,
    carry_friction,
    skimming,
    vertex_contact,
)
from castle_sim.physics.solver.lanes import Vec6, inner, like, load, plus, single_zeros, store
from castle_sim.physics.solver.records import Array, Record, swap
from castle_sim.physics.solver.state import (
    CRUSH,
    EDGES,
    GRIP,
    GROUND,
    JOINT,
    MOMENTS,
    ON_TABLE,
    STRETCHING,
    VERTEX_OF_A,
)
from castle_sim.physics.solver.table import height_under
from castle_sim.physics.solver.vectors import (
    UP,
    ZERO,
    Vec,
    add_scaled,
    clamp,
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


@inline
def _tab_root(body: Record, rectangles: Array, index: int, tables: Array, sample: Record) -> Vec:
    sample_root(body, tables, rectangles, index, sample)
    return vec(rectangles[index].root_point)


@inline
def _vertex(
    body: Record, rectangles: Array, index: int, corner: int, tables: Array, sample: Record
) -> tuple[Vec, Vec]:
    """A node or a tab's corner, and its root."""
    if index != body.first_rectangle:
        return row(rectangles[index].corners, corner), _tab_root(body, rectangles, index, tables, sample)
    sample_node(body, tables, corner, sample)
    return node(body, corner), node(body, corner)


@inline
def _are_parallel(one: Vec, other: Vec, sine: float) -> bool:
    normal = cross(one, other)
    return dot(normal, normal) < sine * sine * dot(one, one) * dot(other, other)


@inline
def _may_touch_rim(body: Record, index: int, corner: int, other_rim: Vec, ends: int) -> bool:
    """A corner may, and so may a node of an edge that runs along that rim. Other edges cross it."""
    kind = body.node_kinds[corner] if index == body.first_rectangle else CORNER
    if kind in (CORNER, INSIDE) or ends == 3:
        return kind == CORNER
    own_rim = sub(node(body, next_node(body, corner)), node(body, corner - 1))
    return _are_parallel(own_rim, other_rim, tuning.NODE_SINE)


@inline
def _vertex_on_face(
    contact: Record,
    a: Record,
    b: Record,
    rectangles: Array,
    tables: Array,
    samples: Array,
    twist: Vec6,
    step: float,
) -> Touch:
    is_of_a, thickness = contact.feature == VERTEX_OF_A, (a.thickness + b.thickness) / 2
    own, other, sign = (a, b, 1.0) if is_of_a else (b, a, -1.0)
    index, corner = (
        (contact.rectangle_a, contact.corner_a) if is_of_a else (contact.rectangle_b, contact.corner_b)
    )
    face_index = contact.rectangle_b if is_of_a else contact.rectangle_a
    face, face_sample = rectangles[face_index], samples[int(is_of_a)]
    vertex, root = _vertex(own, rectangles, index, int(corner), tables, samples[1 - int(is_of_a)])
    if face_index != other.first_rectangle:
        point, normal, gap = vertex_contact(vertex, face, thickness, sign, twist, vec(a.position), step)
        face_root = _tab_root(other, rectangles, face_index, tables, face_sample)
    else:
        closest, patch, ends = closest_point(other, face, tables, vertex, contact.place, face_sample)
        face_root, face_normal, offset = patch[0], normal_of(patch), sub(vertex, closest)
        height = dot(offset, face_normal)
        normal, distance = scale(math.copysign(1.0, height), face_normal), abs(height)
        if ends:
            rim, apart = patch[2] if ends == 1 else patch[1], norm(offset)
            if apart < TOUCHING_CORES or not _may_touch_rim(own, index, int(corner), rim, ends):
                return APART
            move = scale(sign * step, point_velocity(twist, sub(vertex, vec(a.position))))
            normal, distance = skimming(scale(1.0 / apart, offset), apart, normal, distance, thickness, move)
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
        high += tuning.STRETCH_OVERLAP * (body.node_kinds[next_node(body, side)] != CORNER)
    return low < fraction < high


@inline
def _on_edge(
    body: Record, rectangles: Array, index: int, side: int, fraction: float, tables: Array, sample: Record
) -> tuple[Vec, Vec, Vec]:
    """The point so far along an edge or a stretch, its root, and the edge's direction there."""
    rectangle = rectangles[index]
    if index != body.first_rectangle:
        start, run = edge(rectangle, side)
        return add_scaled(start, fraction, run), _tab_root(body, rectangles, index, tables, sample), run
    x, y, after = body.places[0, side], body.places[1, side], next_node(body, side)
    run_x, run_y = body.places[0, after] - x, body.places[1, after] - y
    point, by_x, by_y = patch_at(body, rectangle, tables, x + fraction * run_x, y + fraction * run_y, sample)
    return point, point, by_x if run_y == 0.0 else by_y


@inline
def _crossing_lag(behind: float, run: Vec, other_run: Vec, thickness: float) -> float:
    """How far a loaded contact stays behind the crossing of two chords, as a share of the first.

    Where edges are nearly parallel, the least turn moves their crossing far. A contact that jumped with it
    would land at another depth in every step, and keep the cards fluttering.
    """
    normal, length_squared = cross(run, other_run), dot(run, run)
    sine_squared = dot(normal, normal) / (length_squared * dot(other_run, other_run))
    most = tuning.MOST_CROSSING_LAG * thickness / math.sqrt(sine_squared * length_squared)
    return clamp(behind * (1.0 - sine_squared / tuning.NODE_SINE**2), -most, most)


@inline
def _edge_on_edge(
    contact: Record, a: Record, b: Record, rectangles: Array, tables: Array, samples: Array
) -> Touch:
    """Straight lines between nodes say where edges cross, and the bent edges say how far apart they are."""
    index_a, side_a = contact.rectangle_a, int(contact.corner_a)
    index_b, side_b = contact.rectangle_b, int(contact.corner_b)
    start, run = _chord(a, rectangles, index_a, side_a)
    other_start, other_run = _chord(b, rectangles, index_b, side_b)
    if _are_parallel(run, other_run, tuning.CROSSING_SINE):
        return APART
    fraction, other_fraction = line_crossing(sub(start, other_start), run, other_run)
    thickness = (a.thickness + b.thickness) / 2
    if contact.push > 0.0 and _are_parallel(run, other_run, tuning.NODE_SINE):
        lag = _crossing_lag(contact.place[0] - fraction, run, other_run, thickness)
        fraction += lag
        other_fraction += lag * dot(run, other_run) / dot(other_run, other_run)
    contact.place[0] = fraction
    if not (_is_within(a, index_a, side_a, fraction) and _is_within(b, index_b, side_b, other_fraction)):
        return APART
    point, root, run = _on_edge(a, rectangles, index_a, side_a, fraction, tables, samples[0])
    other_point, other_root, other_run = _on_edge(
        b, rectangles, index_b, side_b, other_fraction, tables, samples[1]
    )
    offset = sub(point, other_point)
    if _are_parallel(run, other_run, tuning.NODE_SINE):
        across = add_scaled(offset, -dot(offset, run) / dot(run, run), run)
    else:
        common = cross(run, other_run)
        across = scale(dot(offset, common) / dot(common, common), common)
    distance = norm(across)
    if distance < TOUCHING_CORES:
        return APART
    gap = distance - thickness
    return add_scaled(point, -0.5, offset), scale(1.0 / distance, across), gap, root, other_root


@inline
def _touch(
    contact: Record,
    a: Record,
    b: Record,
    rectangles: Array,
    tables: Array,
    samples: Array,
    twist: Vec6,
    step: float,
) -> Touch:
    if contact.feature == ON_TABLE:
        (x, y, z), root = _vertex(
            a, rectangles, contact.rectangle_a, int(contact.corner_a), tables, samples[0]
        )
        lowest = z - a.thickness / 2
        return (x, y, lowest), UP, lowest - height_under(rectangles, (x, y, z)), root, ZERO
    if contact.feature == EDGES:
        return _edge_on_edge(contact, a, b, rectangles, tables, samples)
    return _vertex_on_face(contact, a, b, rectangles, tables, samples, twist, step)


@kernel
def _write_crush(body: Record, pool: Array, start: int) -> None:
    """The rate of change of that gap, as if it were a velocity upwards."""
    chunks, rate = body.chunks, crush_length(body) / max(body.slope, 1e-9)
    clear(pool, start, 2 * chunks)
    for chunk in range(chunks):
        total = single_zeros()
        for k in range(2):
            total = plus(
                total, rate * body.inverse_half[0], load(body.form_rates, chunk * FORMS + X_FORMS[k])
            )
            total = plus(
                total, rate * body.inverse_half[1], load(body.form_rates, chunk * FORMS + Y_FORMS[k])
            )
        store(pool, start + 2 * chunks + chunk, total)


@inline
def _write_stretching(body: Record, contact: Record, pool: Array, start: int, step: float) -> None:
    """Three springs of unit stiffness."""
    for k in range(STRESSES):
        recent_rate = 0.0
        for chunk in range(body.chunks):
            rates = load(body.form_rates, chunk * FORMS + 2 * SHIFTS + k)
            recent_rate += inner(rates, like(rates, load(body.recent_velocity, chunk)))
            store(pool, start + k * body.chunks + chunk, rates)
        contact.preload[k] = STILLING * step * recent_rate - body.forms[2 * SHIFTS + k]
    make_springs(contact, stilled_stiffness(step))


@inline
def _note_spot(contact: Record, side: int, spot: Vec) -> None:
    contact.spots[side, 0], contact.spots[side, 1], contact.spots[side, 2] = spot


@kernel
def measure_contacts(
    scene: Record,
    pair: Record,
    bodies: Array,
    rectangles: Array,
    hands: Array,
    tables: Array,
    samples: Array,
    contacts: Array,
    pool: Array,
) -> None:
    """The pool must have room for the rows of every contact of the pair."""
    a, b = bodies[pair.a], bodies[pair.b]
    twist, width = relative_twist(pair, a.velocity, b.velocity), a.chunks + b.chunks
    plate, other_plate = rectangles[a.first_rectangle], rectangles[b.first_rectangle]
    pair.row_reach, pair.end_active = tuning.ROW_FACTOR * pair.travel + tuning.ROW_MARGIN, pair.first_contact
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        if pair.slack - contact.meets_at > pair.row_reach:
            continue
        start, point = scene.rows, vec(a.position)
        if contact.feature == STRETCHING:
            _write_stretching(a, contact, pool, start, scene.step)
        elif contact.feature == CRUSH:
            a.creased |= contact.push > 0.0
            contact.push = 0.0  # So that it has no friction.
            carry_friction(pair, contact, UP, crush_gap(a))
            _write_crush(a, pool, start)
        elif contact.feature == JOINT:
            write_joint(contact, a, b, rectangles, tables, samples, pool, start)
        elif contact.feature == MOMENTS:
            write_moments(contact, a, b, rectangles, tables, samples, pool, start, scene.step)
        elif contact.feature == GRIP:
            hand = hands[contact.rectangle_a]
            root, point = carried_point(a, plate, tables, vec(hand.point), samples[0])
            aim_grip(hand, point, contact, scene.step)
            _note_spot(contact, 0, write_rows(a, plate, samples[0], root, point, 1.0, pool, (start, width)))
        else:
            point, normal, gap, root, other_root = _touch(
                contact, a, b, rectangles, tables, samples, twist, scene.step
            )
            carry_friction(pair, contact, normal, gap)
            if gap > pair.row_reach and contact.cap == 0.0:
                put(contact.arm, sub(point, vec(a.position)))
                contact.depth, contact.regime = -gap, 0
                contact.meets_at = pair.slack - gap if gap < NO_CONTACT else math.inf
                continue
            _note_spot(contact, 0, write_rows(a, plate, samples[0], root, point, 1.0, pool, (start, width)))
            if pair.b != GROUND:
                at = start + a.chunks, width
                _note_spot(
                    contact, 1, write_rows(b, other_plate, samples[1], other_root, point, -1.0, pool, at)
                )
        put(contact.arm, sub(point, vec(a.position)))
        contact.first_row, scene.rows = start, start + 3 * width
        if index != pair.end_active:
            swap(contacts, index, pair.end_active)
        pair.end_active += 1
