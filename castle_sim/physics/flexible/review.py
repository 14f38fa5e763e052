"""Whether a card's few shapes still suit its loads, by the whole plate's static response to them.

What they leave out of that response is the residual that a reduced basis is judged by (Prud'homme and
others, 2002). Vectors of the whole plate are in shapes of unit stiffness, so a square is twice an energy.
"""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import slots_of
from castle_sim.physics.flexible.dense import clear, copy, mixed, product
from castle_sim.physics.flexible.slots import FIRST_MODE, FORMS, SHIFTS, STRESSES
from castle_sim.physics.flexible.state import KEEP, RENEW, RESET, FlexibleState
from castle_sim.physics.flexible.surface import plane_terms, spline_weights
from castle_sim.physics.solver.closest import local_point
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    WIDTH,
    inner,
    lane_sum,
    load,
    plus,
    plus_product,
    single_zeros,
    store,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import CRUSH, STRETCHING
from castle_sim.physics.solver.vectors import Vec, add, add_scaled, along, combine, dot, rows, scale, vec
from castle_sim.units import G

ROUNDING = 1e-7  # Of the energy that may be neglected: less is noise.


@kernel
def _add_load(body: Record, spot: Vec, force: Vec, scratch: Record) -> float:
    """Both are in the frame of the flat plate. Returns the size of the force within its plane."""
    column, values_x, slopes_x = spline_weights(body, 0, spot[0])
    line, values_y, slopes_y = spline_weights(body, 1, spot[1])
    for j in range(4):
        pressing = force[2] * values_y[j] - spot[2] * force[1] * slopes_y[j]
        for i in range(4):
            turning = spot[2] * force[0] * slopes_x[i] * values_y[j]
            scratch.knots[(line + j) * (body.cells[0] + 3) + column + i] += pressing * values_x[i] - turning
    terms = plane_terms(body, spot[0], spot[1])
    for term in range(SHIFTS):
        scratch.pulls[term] += force[0] * terms[term]
        scratch.pulls[SHIFTS + term] += force[1] * terms[term]
    return math.sqrt(force[0] ** 2 + force[1] ** 2)


@inline
def _knot_count(body: Record) -> int:
    return ((body.cells[0] + 3) * (body.cells[1] + 3) + 1) & -2


@inline
def _gather_loads(state: FlexibleState, index: int) -> float:
    """Returns the sum of the sizes of the forces within its plane."""
    body, scratch, in_plane = state.bodies[index], state.scratch[0], 0.0
    plate = state.rectangles[body.first_rectangle]
    clear(scratch.knots, 0, _knot_count(body) // WIDTH + 1)
    for form in range(FORMS):
        scratch.pulls[form] = 0.0
    for link in range(body.first_link, body.end_link):
        pair = state.pairs[state.links[link].pair]
        side = int(pair.a != index)
        for number in range(pair.first_contact, pair.end_active if pair.loaded else 0):
            contact = state.contacts[number]
            if contact.feature == STRETCHING:
                for k in range(STRESSES):
                    scratch.pulls[2 * SHIFTS + k] = contact.shear[k]
            elif contact.regime and contact.feature != CRUSH:
                force = scale(
                    1.0 - 2 * side, add_scaled(vec(contact.shear), contact.push, vec(contact.normal))
                )
                spot = (
                    float(contact.spots[side, 0]),
                    float(contact.spots[side, 1]),
                    float(contact.spots[side, 2]),
                )
                in_plane += _add_load(body, spot, along(rows(plate.axes), force), scratch)
    for number in range(len(state.point_loads) if body.pushed else 0):
        point_load = state.point_loads[number]
        if point_load.body == body.number:
            point = add(vec(body.position), combine(rows(body.axes), vec(point_load.point)))
            in_plane += _add_load(
                body, local_point(plate, point), along(rows(plate.axes), vec(point_load.force)), scratch
            )
    return in_plane


@kernel
def _respond(body: Record, tables: Array, scratch: Record) -> float:
    """Set the card's `response`, and return the square of its change."""
    slots, whole_slots, knots = slots_of(body), body.plate_chunks * WIDTH, _knot_count(body)
    for chunk in range(body.plate_chunks):
        whole = mixed(body.amounts, FIRST_MODE, slots, tables, body.shapes_at + chunk * slots)
        store(scratch.whole_deflection, chunk, whole)
    changed = 0.0
    for chunk in range(body.plate_chunks):
        total = single_zeros()
        for form in range(FORMS):
            at = body.plate_forms_at + (chunk * FORMS + form) * whole_slots
            total = plus(
                total,
                scratch.pulls[form],
                mixed(scratch.whole_deflection, FIRST_MODE, whole_slots, tables, at),
            )
        pressed = mixed(scratch.knots, 0, knots, tables, body.plate_spline_at + chunk * knots)
        change = plus(plus(total, 1.0, pressed), -1.0, load(body.response, chunk))
        store(body.response, chunk, plus(total, 1.0, pressed))
        changed += inner(change, change)
    return changed


@kernel
def _leave_out_shapes(body: Record, tables: Array, rest: Array) -> None:
    slots = slots_of(body)
    copy(rest, 0, body.response, 0, body.plate_chunks)
    for shape in range(FIRST_MODE, slots):
        overlap = single_zeros()
        for chunk in range(body.plate_chunks):
            overlap = plus_product(
                overlap, load(body.response, chunk), load(tables, body.shapes_at + chunk * slots + shape)
            )
        amount = lane_sum(overlap) / body.springs[shape]
        for chunk in range(body.plate_chunks):
            store(
                rest,
                chunk,
                plus(load(rest, chunk), -amount, load(tables, body.shapes_at + chunk * slots + shape)),
            )


@inline
def _lies_on_table(body: Record) -> bool:
    """The table then takes its loads where they fall."""
    highest = 0.0
    for index in range(body.node_count):
        highest = max(highest, body.nodes[2, index])
    return highest < body.thickness


@inline
def _strain(body: Record) -> float:
    """Twice the energy of its bending and of its vibration."""
    total = 0.0
    for slot in range(FIRST_MODE, body.chunks * WIDTH):
        total += body.springs[slot] * body.deflection[slot] ** 2 + body.mass * body.velocity[slot] ** 2
    return total


@inline
def is_due(body: Record) -> bool:
    """A card that is held still by shapes that do not suit it shows that only in its loads."""
    has_new_load = abs(body.borne - body.borne_at_review) > tuning.NEW_LOAD * body.borne
    has_changed = body.unreviewed > tuning.STIRRED or has_new_load
    return body.chunks < body.plate_chunks and body.wish == KEEP and has_changed


@kernel
def review(state: FlexibleState, index: int) -> int:
    """What a card wishes for. An impact is over by the next review, so a load counts only if it lasts."""
    body, scratch = state.bodies[index], state.scratch[0]
    chunks, least, strain = body.plate_chunks, 2 * body.mass * G * tuning.NEGLECTED_LIFT, _strain(body)
    body.unreviewed, body.borne_at_review = 0.0, body.borne
    if _lies_on_table(body):
        return RESET if body.chunks > 1 else KEEP
    if _gather_loads(state, index) > body.buckling_load:
        least *= ROUNDING
    least += tuning.NEGLECTED_MOTION * body.mass * dot(vec(body.velocity), vec(body.velocity))
    changed = _respond(body, state.tables, scratch)
    rest, whole = scratch.whole_deflection, product(body.response, body.response, 0, chunks)
    body.allowance = tuning.NEGLECTED_STRAIN * whole + tuning.NEGLECTED_CHANGE * changed + least
    _leave_out_shapes(body, state.tables, rest)
    now, before = product(rest, rest, 0, chunks), product(body.neglected, body.neglected, 0, chunks)
    is_alike = product(rest, body.neglected, 0, chunks) > math.sqrt(now * before) / 2
    copy(body.neglected, 0, rest, 0, chunks)
    if now > body.allowance:
        body.unreviewed = math.inf
        return RENEW if is_alike and 2 * before > body.allowance else KEEP
    is_idle = max(whole, strain, before) < tuning.IDLE_SHARE * least
    return RESET if is_idle and body.chunks > 1 else KEEP
