"""Which features of two bent cards are near each other: nodes, stretches of their rims, and tabs."""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import chunks_of, node, stretch
from castle_sim.physics.flexible.hinges import are_hinged
from castle_sim.physics.flexible.slots import CORNER, HINGE_NODES, NODE_CHUNKS
from castle_sim.physics.flexible.surface import closest_point
from castle_sim.physics.solver.closest import edge, local_point, offset_from, segment_distance_squared
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import WIDTH, lanes_above, load, lowest_bit, plus, scaled
from castle_sim.physics.solver.narrow_phase import (
    MOST_FEATURES,
    adopt,
    box_clearance,
    describe,
    list_features,
    list_grips,
    list_on_edge,
    list_reach,
    may_reach,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import (
    CRUSH,
    EDGES,
    GROUND,
    JOINT,
    MOMENTS,
    ON_TABLE,
    STRETCHING,
    TOP,
    VERTEX_OF_A,
    VERTEX_OF_B,
)
from castle_sim.physics.solver.table import is_near_edge
from castle_sim.physics.solver.vectors import Vec, add_scaled, clamp, dot, norm, row, sub, vec

Feature = tuple[int, int]  # A rectangle, and the number of a node, corner, stretch or edge of it.


@inline
def crush_gap(body: Record) -> float:
    """The slope that is left, as a length that changes no faster than the card's nodes move."""
    return (tuning.MOST_SLOPE - body.slope) * crush_length(body)


@inline
def crush_length(body: Record) -> float:
    return 0.5 / max(body.inverse_half[0], body.inverse_half[1])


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
def _is_beyond(body: Record, local: Vec, reach: float) -> bool:
    """Whether a point in the frame of a card's plate is out of reach of that plate's bounds."""
    beyond = False
    for k in range(3):
        beyond |= (local[k] > body.plate_high[k] + reach) | (local[k] < body.plate_low[k] - reach)
    return beyond


@kernel
def _list_vertex(
    point: Vec,
    own: Feature,
    other: Record,
    plate: Record,
    is_of_b: bool,
    reach: float,
    tables: Array,
    sample: Record,
    contacts: Array,
    end: int,
) -> int:
    if end >= len(contacts):
        return end + 1
    place, (x, y, _) = contacts[end].place, local_point(plate, point)
    place[0], place[1] = clamp(x, -plate.half[0], plate.half[0]), clamp(y, -plate.half[1], plate.half[1])
    # Only a card that is much bent leaves room within its bounds for a point that is out of reach.
    if other.plate_high[2] - other.plate_low[2] > reach:
        offset = sub(point, closest_point(other, plate, tables, point, place, sample)[0])
        if dot(offset, offset) >= reach * reach:
            return end
    return _note(contacts, end, VERTEX_OF_A, own, (int(other.first_rectangle), 0), is_of_b)


@kernel
def _list_tab(
    index: int,
    other: Record,
    rectangles: Array,
    is_of_b: bool,
    reach: float,
    tables: Array,
    sample: Record,
    contacts: Array,
    end: int,
) -> int:
    """A tab, whose lowest edge and corners are buried in its card, or the table's top, against a plate."""
    tab, first = rectangles[index], int(other.first_rectangle)
    plate = rectangles[first]
    for corner in range(2 * tab.rooted, 4):
        point = row(tab.corners, corner)
        if not _is_beyond(other, local_point(plate, point), reach):
            end = _list_vertex(
                point, (index, corner), other, plate, is_of_b, reach, tables, sample, contacts, end
            )
    wide = reach + other.bulge
    for rim in range(other.rim_count):
        start, run = stretch(other, rim)
        middle = sub(add_scaled(start, 0.5, run), vec(tab.centre))
        if dot(middle, middle) > 2 * (wide + tab.radius) ** 2 + dot(run, run) / 2:
            continue
        if other.node_kinds[rim] == CORNER and norm(offset_from(tab, local_point(tab, start))) < reach:
            end = _note(contacts, end, VERTEX_OF_A, (first, rim), (index, 0), not is_of_b)
        for side in range(int(tab.rooted), 4):
            tab_start, tab_run = edge(tab, side)
            if segment_distance_squared(sub(start, tab_start), run, tab_run) < wide * wide:
                end = _note(contacts, end, EDGES, (index, side), (first, rim), is_of_b)
    return end


@inline
def _nodes_beyond(
    body: Record, chunk: int, other: Record, plate: Record, axis: int, reach: float
) -> tuple[int, int]:
    """As bits: the nodes of a chunk that are past each end of another plate's bounds, along an axis."""
    direction = row(plate.axes, axis)
    places = scaled(direction[0], load(body.nodes, chunk))
    for k in range(1, 3):
        places = plus(places, direction[k], load(body.nodes, k * NODE_CHUNKS + chunk))
    centre = dot(direction, vec(plate.centre))
    return (
        lanes_above(places, centre + other.plate_high[axis] + reach),
        lanes_above(scaled(-1.0, places), reach - centre - other.plate_low[axis]),
    )


@inline
def _both_ends(body: Record, nodes: int) -> int:
    """As bits: the stretches whose two nodes are both among these."""
    nodes &= (1 << body.rim_count) - 1
    return nodes & (nodes >> 1 | (nodes & 1) << (body.rim_count - 1))


@kernel
def _list_on_plate(
    body: Record,
    other: Record,
    rectangles: Array,
    is_of_b: bool,
    reach: float,
    tables: Array,
    sample: Record,
    contacts: Array,
    end: int,
) -> tuple[int, int]:
    """One card's nodes and tabs against another's plate. Also returns, as bits, the stretches near it."""
    first, plate, near = (
        int(body.first_rectangle),
        rectangles[other.first_rectangle],
        (1 << body.rim_count) - 1,
    )
    for axis in range(3):
        above = below = 0
        for chunk in range(chunks_of(body.rim_count)):
            high, low = _nodes_beyond(body, chunk, other, plate, axis, reach + body.bulge)
            above, below = above | high << WIDTH * chunk, below | low << WIDTH * chunk
        near &= ~(_both_ends(body, above) | _both_ends(body, below))
    # Where faces meet, one card's inner nodes are enough to keep them apart.
    count = body.rim_count if is_of_b else body.node_count
    for chunk in range(chunks_of(count)):
        within = (1 << min(count - WIDTH * chunk, WIDTH)) - 1
        for axis in range(3):
            high, low = _nodes_beyond(body, chunk, other, plate, axis, reach)
            within &= ~(high | low)
        while within:
            index, within = WIDTH * chunk + lowest_bit(within), within & (within - 1)
            end = _list_vertex(
                node(body, index), (first, index), other, plate, is_of_b, reach, tables, sample, contacts, end
            )
    for index in range(first + 1, body.end_rectangle):
        if not _is_beyond(
            other, local_point(plate, vec(rectangles[index].centre)), reach + rectangles[index].radius
        ):
            end = _list_tab(index, other, rectangles, is_of_b, reach, tables, sample, contacts, end)
    return end, near


@kernel
def _list_rims(
    a: Record, b: Record, near_a: int, near_b: int, reach: float, contacts: Array, end: int
) -> int:
    wide = reach + a.bulge + b.bulge
    while near_a:
        one, near_a, others = lowest_bit(near_a), near_a & (near_a - 1), near_b
        start, run = stretch(a, one)
        while others:
            two, others = lowest_bit(others), others & (others - 1)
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
    tables: Array,
    sample: Record,
    contacts: Array,
    end: int,
) -> int:
    reach += (a.thickness + b.thickness) / 2
    end, near_a = _list_on_plate(a, b, rectangles, False, reach, tables, sample, contacts, end)
    end, near_b = _list_on_plate(b, a, rectangles, True, reach, tables, sample, contacts, end)
    end = _list_rims(a, b, near_a, near_b, reach, contacts, end)
    for one in range(a.first_rectangle + 1, a.end_rectangle):
        for two in range(b.first_rectangle + 1, b.end_rectangle):
            if may_reach(rectangles[one], rectangles[two], reach):
                if end + MOST_FEATURES > len(contacts):
                    return end + MOST_FEATURES
                end = list_features(rectangles, int(one), int(two), reach, contacts, end)
    return end


@kernel
def _list_hinged(
    a: Record,
    b: Record,
    rectangles: Array,
    reach: float,
    tables: Array,
    sample: Record,
    contacts: Array,
    end: int,
) -> int:
    """Neighbouring panels: their crease, and the nodes off it that would meet the other panel as it shuts."""
    first, other_first = int(a.first_rectangle), int(b.first_rectangle)
    for place in range(HINGE_NODES):
        end = _note(contacts, end, JOINT, (first, place), (other_first, place), False)
    for place in range(0, HINGE_NODES, 3):
        end = _note(contacts, end, MOMENTS, (first, place), (other_first, place), False)
    is_acute = dot(row(rectangles[first].axes, 0), row(rectangles[other_first].axes, 0)) < 0.0
    for side in range(2 * is_acute):
        own, other, crease = (b, a, 1.0) if side else (a, b, -1.0)
        plate, near = rectangles[other.first_rectangle], reach + a.thickness
        for index in range(own.node_count):
            point, feature = node(own, index), (int(own.first_rectangle), index)
            is_on_crease = own.places[0, index] == -crease * own.places[0, 0]
            if not is_on_crease and not _is_beyond(other, local_point(plate, point), near):
                end = _list_vertex(
                    point, feature, other, plate, side == 1, near, tables, sample, contacts, end
                )
    return end


@kernel
def _list_on_table(body: Record, rectangles: Array, reach: float, contacts: Array, end: int) -> int:
    first, height = int(body.first_rectangle), reach + body.thickness / 2
    is_flat = body.plate_high[2] - body.plate_low[2] < tuning.LYING_BEND * body.thickness
    is_lying = body.chunks == 1 and is_flat and abs(rectangles[first].axes[2, 2]) > tuning.LYING_COSINE
    for chunk in range(chunks_of(body.node_count)):
        low = lanes_above(scaled(-1.0, load(body.nodes, 2 * NODE_CHUNKS + chunk)), -height)
        low &= (
            int(body.few_nodes[chunk]) if is_lying else (1 << min(body.node_count - WIDTH * chunk, WIDTH)) - 1
        )
        while low:
            index, low = WIDTH * chunk + lowest_bit(low), low & (low - 1)
            end = _note(contacts, end, ON_TABLE, (first, index), (first, index), False)
    for index in range(first + 1, body.end_rectangle):
        for corner in range(2, 4):
            if rectangles[index].corners[corner, 2] < height:
                end = _note(contacts, end, ON_TABLE, (index, corner), (index, corner), False)
    if crush_gap(body) < reach:
        end = _note(contacts, end, CRUSH, (first, 0), (first, 0), False)
    return _note(contacts, end, STRETCHING, (first, 0), (first, 0), False)


@kernel
def find_features(
    scene: Record,
    pair: Record,
    bodies: Array,
    rectangles: Array,
    hands: Array,
    tables: Array,
    sample: Record,
    contacts: Array,
) -> bool:
    """Renew a pair's contacts. False if the array of contacts is full."""
    a, b, reach, on_table = bodies[pair.a], bodies[pair.b], list_reach(scene, pair), pair.b == GROUND
    if on_table:
        end = _list_on_table(a, rectangles, reach, contacts, scene.contacts)
        if is_near_edge(a, rectangles, reach):
            core_reach = reach + (a.thickness + b.thickness) / 2
            end = _list_tab(int(TOP), a, rectangles, True, core_reach, tables, sample, contacts, end)
            end = list_on_edge(a, a.first_rectangle + 1, rectangles, reach, contacts, end)
        end = list_grips(a.number, hands, contacts, end)
    elif are_hinged(a, b):
        end = _list_hinged(a, b, rectangles, reach, tables, sample, contacts, scene.contacts)
    else:
        clearance = box_clearance(a, b, False)
        if clearance > reach:
            pair.end_contact, pair.slack = pair.first_contact, clearance
            return True
        # A contact is as soft as the softer card, so that a weight does not outweigh it in the factor.
        pair.stiffness = 2 * a.stiffness * b.stiffness / (a.stiffness + b.stiffness)
        end = _list_between(a, b, rectangles, reach, tables, sample, contacts, scene.contacts)
    if end < 0 or end > len(contacts):
        return False
    adopt(scene, pair, contacts, end)
    for index in range(pair.first_contact, pair.end_contact):
        contacts[index].meets_at = math.inf
    pair.slack = reach
    return True
