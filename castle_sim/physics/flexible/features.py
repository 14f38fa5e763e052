"""Which features of two bent cards are near each other: nodes, stretches of their rims, and tabs."""

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import node, stretch
from castle_sim.physics.flexible.layout import CORNER
from castle_sim.physics.flexible.surface import closest_point
from castle_sim.physics.native.closest import edge, local_point, offset_from, segment_distance_squared
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.narrow_phase import (
    MOST_FEATURES,
    adopt,
    box_clearance,
    describe,
    list_features,
    list_grips,
    list_reach,
    may_reach,
)
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.state import (
    CREASE,
    EDGES,
    GROUND,
    ON_TABLE,
    STRETCHING,
    VERTEX_OF_A,
    VERTEX_OF_B,
)
from castle_sim.physics.native.vectors import Vec, add_scaled, along, clamp, dot, norm, row, rows, sub, vec

Feature = tuple[int, int]  # A rectangle, and the number of a node, corner, stretch or edge of it.


@inline
def crease_gap(body: Record) -> float:
    """The slope that is left, as a length that changes no faster than the card's nodes move."""
    return (tuning.MOST_SLOPE - body.slope) * crease_length(body)


@inline
def crease_length(body: Record) -> float:
    return min(body.half_size[0], body.half_size[1]) / 2


@inline
def _note(contacts: Array, end: int, kind: int, own: Feature, other: Feature, is_of_b: bool) -> int:
    """Write a contact if there is room, and return the new end. `own` is the vertex's feature, if any."""
    if end < len(contacts):
        a, b = (other, own) if is_of_b else (own, other)
        describe(
            contacts[end], VERTEX_OF_B if is_of_b and kind == VERTEX_OF_A else kind, a[0], a[1], b[0], b[1]
        )
    return end + 1


@inline
def _sides_beyond(body: Record, point: Vec, reach: float) -> int:
    """As bits: the sides of a body's box that a point is beyond by more than `reach`."""
    local, sides = sub(along(rows(body.axes), sub(point, vec(body.position))), vec(body.box_centre)), 0
    for k in range(3):
        limit = body.box_half[k] + reach
        sides |= ((local[k] > limit) + 2 * (local[k] < -limit)) << (2 * k)
    return sides


@kernel
def _list_vertex(
    point: Vec,
    own: Feature,
    other: Record,
    plate: Record,
    is_of_b: bool,
    reach: float,
    basis: Record,
    contacts: Array,
    end: int,
) -> int:
    if end >= len(contacts):
        return end + 1
    place, (x, y, _) = contacts[end].place, local_point(plate, point)
    place[0], place[1] = clamp(x, -plate.half[0], plate.half[0]), clamp(y, -plate.half[1], plate.half[1])
    if norm(sub(point, closest_point(other, plate, point, place, basis)[0][0])) >= reach:
        return end
    return _note(contacts, end, VERTEX_OF_A, own, (int(other.first_rectangle), 0), is_of_b)


@kernel
def _list_tab(
    index: int,
    other: Record,
    rectangles: Array,
    is_of_b: bool,
    reach: float,
    basis: Record,
    contacts: Array,
    end: int,
) -> int:
    """A tab against another card's plate. Its lowest edge and corners are buried in its own."""
    tab, first = rectangles[index], int(other.first_rectangle)
    for corner in range(2, 4):
        point = row(tab.corners, corner)
        if not _sides_beyond(other, point, reach):
            end = _list_vertex(
                point, (index, corner), other, rectangles[first], is_of_b, reach, basis, contacts, end
            )
    wide = reach + other.bulge
    for rim in range(other.rim_count):
        start, run = stretch(other, rim)
        if norm(sub(add_scaled(start, 0.5, run), vec(tab.centre))) > wide + tab.radius + norm(run) / 2:
            continue
        if other.node_kinds[rim] == CORNER and norm(offset_from(tab, local_point(tab, start))) < reach:
            end = _note(contacts, end, VERTEX_OF_A, (first, rim), (index, 0), not is_of_b)
        for side in range(1, 4):
            tab_start, tab_run = edge(tab, side)
            if segment_distance_squared(sub(start, tab_start), run, tab_run) < wide * wide:
                end = _note(contacts, end, EDGES, (index, side), (first, rim), is_of_b)
    return end


@kernel
def _list_on_plate(
    body: Record,
    other: Record,
    rectangles: Array,
    is_of_b: bool,
    reach: float,
    sides: Array,
    basis: Record,
    contacts: Array,
    end: int,
) -> int:
    """One card's nodes and tabs against another's plate. Fills in each node's `sides`."""
    first, plate = int(body.first_rectangle), rectangles[other.first_rectangle]
    box_reach = reach - plate.rounding + body.bulge
    # Where faces meet, one card's inner nodes are enough to keep them apart.
    for index in range(body.rim_count if is_of_b else body.node_count):
        sides[index] = _sides_beyond(other, node(body, index), box_reach)
        if not sides[index]:
            end = _list_vertex(
                node(body, index), (first, index), other, plate, is_of_b, reach, basis, contacts, end
            )
    for index in range(first + 1, body.end_rectangle):
        if not _sides_beyond(other, vec(rectangles[index].centre), reach + rectangles[index].radius):
            end = _list_tab(index, other, rectangles, is_of_b, reach, basis, contacts, end)
    return end


@inline
def _is_out_of_reach(body: Record, sides: Array, rim: int) -> bool:
    return sides[rim] & sides[(rim + 1) % body.rim_count] != 0


@kernel
def _list_rims(a: Record, b: Record, reach: float, scratch: Record, contacts: Array, end: int) -> int:
    wide = reach + a.bulge + b.bulge
    for one in range(a.rim_count):
        if _is_out_of_reach(a, scratch.sides_a, one):
            continue
        start, run = stretch(a, one)
        for two in range(b.rim_count):
            if _is_out_of_reach(b, scratch.sides_b, two):
                continue
            other_start, other_run = stretch(b, two)
            between = sub(start, other_start)
            middles = add_scaled(between, 0.5, sub(run, other_run))
            is_near = dot(middles, middles) < dot(run, run) + dot(other_run, other_run) + 2 * wide * wide
            if is_near and segment_distance_squared(between, run, other_run) < wide * wide:
                end = _note(
                    contacts, end, EDGES, (int(a.first_rectangle), one), (int(b.first_rectangle), two), False
                )
    return end


@kernel
def _list_between(
    a: Record,
    b: Record,
    rectangles: Array,
    reach: float,
    basis: Record,
    scratch: Record,
    contacts: Array,
    end: int,
) -> int:
    reach += (a.thickness + b.thickness) / 2
    end = _list_on_plate(a, b, rectangles, False, reach, scratch.sides_a, basis, contacts, end)
    end = _list_on_plate(b, a, rectangles, True, reach, scratch.sides_b, basis, contacts, end)
    end = _list_rims(a, b, reach, scratch, contacts, end)
    for one in range(a.first_rectangle + 1, a.end_rectangle):
        for two in range(b.first_rectangle + 1, b.end_rectangle):
            if may_reach(rectangles[one], rectangles[two], reach):
                if end + MOST_FEATURES > len(contacts):
                    return end + MOST_FEATURES
                end = list_features(rectangles, int(one), int(two), reach, contacts, end)
    return end


@kernel
def _list_on_table(body: Record, rectangles: Array, reach: float, contacts: Array, end: int) -> int:
    first, height = int(body.first_rectangle), reach + body.thickness / 2
    for index in range(body.node_count):
        if body.nodes[2, index] < height:
            end = _note(contacts, end, ON_TABLE, (first, index), (first, index), False)
    for index in range(first + 1, body.end_rectangle):
        for corner in range(2, 4):
            if rectangles[index].corners[corner, 2] < height:
                end = _note(contacts, end, ON_TABLE, (index, corner), (index, corner), False)
    if crease_gap(body) < reach:
        end = _note(contacts, end, CREASE, (first, 0), (first, 0), False)
    return _note(contacts, end, STRETCHING, (first, 0), (first, 0), False)


@kernel
def find_features(
    scene: Record,
    pair: Record,
    bodies: Array,
    rectangles: Array,
    hands: Array,
    basis: Record,
    scratch: Record,
    contacts: Array,
) -> bool:
    """Renew a pair's contacts. False if the array of contacts is full."""
    a, b, reach, on_table = bodies[pair.a], bodies[pair.b], list_reach(scene, pair), pair.b == GROUND
    if on_table:
        end = list_grips(
            a.number, hands, contacts, _list_on_table(a, rectangles, reach, contacts, scene.contacts)
        )
    else:
        clearance = box_clearance(a, b, False)
        if clearance > reach:
            pair.end_contact, pair.slack = pair.first_contact, clearance
            return True
        end = _list_between(a, b, rectangles, reach, basis, scratch, contacts, scene.contacts)
    if end < 0 or end > len(contacts):
        return False
    adopt(scene, pair, contacts, end)
    pair.slack = reach
    return True
