"""Which features of two bodies are near each other. The list lasts until they have moved by its reach."""

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.broad_phase import box_centre
from castle_sim.physics.solver.closest import (
    edge,
    face_separation,
    local_point,
    offset_from,
    segment_distance_squared,
)
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import EDGES, GRIP, GROUND, ON_TABLE, TOP, VERTEX_OF_A, VERTEX_OF_B
from castle_sim.physics.solver.table import is_near_edge
from castle_sim.physics.solver.vectors import UP, ZERO, clamp, dot, extent, put, row, rows, sub, vec

MOST_FEATURES = 24  # Of two rectangles: 8 vertices, and 16 pairs of edges.


@inline
def describe(contact: Record, feature: int, a: int, corner_a: int, b: int, corner_b: int) -> None:
    contact.feature, contact.corner_a, contact.corner_b = feature, corner_a, corner_b
    contact.rectangle_a, contact.rectangle_b = a, b
    contact.push, contact.regime = 0.0, 0
    put(contact.shear, ZERO)


@kernel
def _near_features(rectangle: Record, other: Record, reach: float) -> tuple[int, int]:
    """As bits: the rectangle's vertices within reach of the other, and the edges that may be."""
    x_limit, y_limit = other.half[0] + reach, other.half[1] + reach
    vertices = outside = 0
    for corner in range(4):
        x, y, z = local = local_point(other, row(rectangle.corners, corner))
        offset = offset_from(other, local)
        vertices |= (dot(offset, offset) < reach * reach) << corner
        sides = (x > x_limit) + 2 * (x < -x_limit) + 4 * (y > y_limit) + 8 * (y < -y_limit)
        outside |= (sides + 16 * (z > reach) + 32 * (z < -reach)) << (8 * corner)
    # An edge is out of reach if both of its ends are beyond the same side.
    shared = outside & (outside >> 8 | outside << 24)
    edges = 0
    for corner in range(4):
        edges |= (shared >> (8 * corner) & 255 == 0) << corner
    return (vertices & 0b1100, edges & 0b1110) if rectangle.rooted else (vertices, edges)


@kernel
def list_features(rectangles: Array, a: int, b: int, reach: float, contacts: Array, end: int) -> int:
    """Write the contacts of two rectangles from `end` on, and return the new end."""
    one, two = rectangles[a], rectangles[b]
    vertices_a, edges_a = _near_features(one, two, reach)
    vertices_b, edges_b = _near_features(two, one, reach)
    for corner in range(4):
        if vertices_a >> corner & 1:
            describe(contacts[end], VERTEX_OF_A, a, corner, b, corner)
            end += 1
        if vertices_b >> corner & 1:
            describe(contacts[end], VERTEX_OF_B, a, corner, b, corner)
            end += 1
        if edges_a >> corner & 1:
            start, run = edge(one, corner)
            for other in range(4):
                if edges_b >> other & 1:
                    other_start, other_run = edge(two, other)
                    if segment_distance_squared(sub(start, other_start), run, other_run) < reach * reach:
                        describe(contacts[end], EDGES, a, corner, b, other)
                        end += 1
    return end


@inline
def may_reach(one: Record, two: Record, reach: float) -> bool:
    """The smaller rectangle as a ball, against the larger. This dismisses most tabs."""
    small, large = (one, two) if one.radius < two.radius else (two, one)
    offset = offset_from(large, local_point(large, vec(small.centre)))
    return dot(offset, offset) < (reach + small.radius) ** 2


@kernel
def _list_between(a: Record, b: Record, rectangles: Array, reach: float, contacts: Array, end: int) -> int:
    for one in range(a.first_rectangle, a.end_rectangle):
        for two in range(b.first_rectangle, b.end_rectangle):
            core_reach = reach + rectangles[one].rounding + rectangles[two].rounding
            if may_reach(rectangles[one], rectangles[two], core_reach):
                if end + MOST_FEATURES > len(contacts):
                    return -1
                end = list_features(rectangles, int(one), int(two), core_reach, contacts, end)
    return end


@kernel
def _list_on_table(a: Record, rectangles: Array, reach: float, contacts: Array, end: int) -> int:
    if end + 4 * (a.end_rectangle - a.first_rectangle) > len(contacts):
        return -1
    for index in range(a.first_rectangle, a.end_rectangle):
        rectangle = rectangles[index]
        for corner in range(2 * rectangle.rooted, 4):
            if rectangle.corners[corner, 2] - rectangle.rounding < reach:
                describe(contacts[end], ON_TABLE, index, corner, index, corner)
                end += 1
    return list_on_edge(a, a.first_rectangle, rectangles, reach, contacts, end)


@kernel
def list_on_edge(body: Record, first: int, rectangles: Array, reach: float, contacts: Array, end: int) -> int:
    """A body's rectangles, from one on, against the table's edge. Returns -1 if there is no room."""
    for index in range(first, body.end_rectangle if is_near_edge(body, rectangles, reach) else first):
        if end + MOST_FEATURES > len(contacts):
            return -1
        core_reach = reach + rectangles[index].rounding + rectangles[TOP].rounding
        end = list_features(rectangles, int(index), int(TOP), core_reach, contacts, end)
    return end


@kernel
def list_grips(number: int, hands: Array, contacts: Array, end: int) -> int:
    if end < 0 or end + len(hands) > len(contacts):
        return -1
    for hand in range(len(hands)):
        if hands[hand].body == number:
            describe(contacts[end], GRIP, hand, 0, 0, 0)
            end += 1
    return end


@inline
def box_clearance(a: Record, b: Record, on_table: bool) -> float:
    """A lower bound on the gap between two bodies, from their boxes."""
    axes, half = rows(a.axes), vec(a.box_half)
    if on_table:
        return box_centre(a)[2] - extent(axes, half, UP)
    between, other_axes, other_half = sub(box_centre(a), box_centre(b)), rows(b.axes), vec(b.box_half)
    first = face_separation(between, axes, half, other_axes, other_half)
    second = face_separation(between, other_axes, other_half, axes, half)
    return first if first > second else second


@inline
def _same_features(old: Record, new: Record) -> bool:
    same_rectangles = (old.rectangle_a == new.rectangle_a) & (old.rectangle_b == new.rectangle_b)
    same_corners = (old.corner_a == new.corner_a) & (old.corner_b == new.corner_b)
    return same_rectangles & same_corners & (old.feature == new.feature)


@kernel
def adopt(scene: Record, pair: Record, contacts: Array, end: int) -> None:
    """Make the list at the end of the array the pair's own. Contacts that last keep their forces."""
    start = scene.contacts
    for old in range(pair.first_contact, pair.end_contact):
        if contacts[old].regime or contacts[old].push > 0.0:
            for new in range(start, end):
                if _same_features(contacts[old], contacts[new]):
                    contacts[new] = contacts[old]
                    break
    if pair.first_contact + end - start <= pair.end_room:
        for offset in range(end - start):
            contacts[pair.first_contact + offset] = contacts[start + offset]
    else:
        pair.first_contact = start
        pair.end_room = scene.contacts = end
    pair.end_contact = pair.first_contact + end - start


@inline
def list_reach(scene: Record, pair: Record) -> float:
    skin = tuning.PAIR_SKIN + clamp(tuning.PAIR_SKIN_STEPS * pair.travel, 0.0, tuning.PAIR_SKIN_MAX)
    return tuning.MARGIN_FACTOR * pair.travel + skin + scene.least_reach


@kernel
def find_features(
    scene: Record, pair: Record, bodies: Array, rectangles: Array, hands: Array, contacts: Array
) -> bool:
    """Renew a pair's contacts. False if the array of contacts is full."""
    a, b = bodies[pair.a], bodies[pair.b]
    reach = list_reach(scene, pair)
    on_table = pair.b == GROUND
    tethered = on_table and a.tethered
    clearance = box_clearance(a, b, on_table)
    if clearance > reach and not tethered:
        pair.end_contact, pair.slack = pair.first_contact, clearance
        return True
    if on_table:
        end = _list_on_table(a, rectangles, reach, contacts, scene.contacts)
    else:
        end = _list_between(a, b, rectangles, reach, contacts, scene.contacts)
    if tethered:
        end = list_grips(a.number, hands, contacts, end)
    if end < 0:
        return False
    adopt(scene, pair, contacts, end)
    pair.slack = reach
    return True
