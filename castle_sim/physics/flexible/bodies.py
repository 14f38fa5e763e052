"""One card that bends: its shape at the start of a step."""

import math

from castle_sim.physics.flexible.dense import copy, largest_lane, largest_size, load_double, mixed
from castle_sim.physics.flexible.slots import CORNER, FIRST_MODE, FORMS, NODE_CHUNKS, SHIFTS
from castle_sim.physics.flexible.surface import (
    beam_shift,
    normal_of,
    patch_at,
    patch_of,
    sample_beam,
    sample_root,
    unit,
)
from castle_sim.physics.solver.bodies import orient, place_corners, place_rectangle
from castle_sim.physics.solver.closest import local_point
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    WIDTH,
    lane_sums,
    larger,
    like,
    load,
    plus,
    plus_product,
    scaled,
    single_zeros,
    spread,
    store,
    zeros,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import (
    Vec,
    add,
    add_scaled,
    combine,
    cross,
    norm,
    put,
    put_row,
    row,
    rows,
    sub,
    vec,
)

# The forms that shorten a card on average: x and x³ of its motion along x, and y and y³ of that along y.
X_FORMS, Y_FORMS = (0, 5), (SHIFTS + 1, SHIFTS + 8)


@inline
def node(body: Record, index: int) -> Vec:
    return body.nodes[0, index], body.nodes[1, index], body.nodes[2, index]


@inline
def next_node(body: Record, index: int) -> int:
    return index + 1 if index + 1 < body.rim_count else 0


@inline
def stretch(body: Record, index: int) -> tuple[Vec, Vec]:
    """The start of a stretch of the rim, and the straight line to its end."""
    start = node(body, index)
    return start, sub(node(body, next_node(body, index)), start)


@inline
def chunks_of(count: int) -> int:
    return (count + WIDTH - 1) >> 3


@inline
def slots_of(body: Record) -> int:
    return body.chunks * WIDTH


@inline
def _shorten(body: Record, tables: Array) -> None:
    slots = slots_of(body)
    copy(body.amounts, 0, body.deflection, 0, body.chunks)
    for index in range(body.chunks * FORMS):
        store(
            body.form_rates,
            index,
            mixed(body.amounts, FIRST_MODE, slots, tables, body.forms_at + index * slots),
        )
    for form in range(0, FORMS, 3):
        one = two = three = single_zeros()
        for chunk in range(body.chunks):
            amounts, at = scaled(0.5, load(body.amounts, chunk)), chunk * FORMS + form
            one = plus_product(one, amounts, load(body.form_rates, at))
            two = plus_product(two, amounts, load(body.form_rates, at + 1))
            three = plus_product(three, amounts, load(body.form_rates, at + 2))
        body.forms[form], body.forms[form + 1], body.forms[form + 2] = lane_sums(one, two, three)
    strain = 0.0
    for k in range(2):
        strain += (
            body.forms[X_FORMS[k]] * body.inverse_half[0] + body.forms[Y_FORMS[k]] * body.inverse_half[1]
        )
    body.slope = math.sqrt(2 * abs(strain))


@inline
def _place_nodes(body: Record, plate: Record, tables: Array, heights: Array) -> None:
    slots, axes = slots_of(body), rows(plate.axes)
    highest = deepest = drawn_in = single_zeros()
    for chunk in range(chunks_of(body.node_count)):
        shift_x = shift_y = single_zeros()
        for term in range(SHIFTS):
            values = load(tables, body.node_terms_at + chunk * SHIFTS + term)
            shift_x, shift_y = (
                plus(shift_x, body.forms[term], values),
                plus(shift_y, body.forms[SHIFTS + term], values),
            )
        store(heights, chunk, mixed(body.amounts, FIRST_MODE, slots, tables, body.nodes_at + chunk * slots))
        highest, deepest = (
            larger(highest, load(heights, chunk)),
            larger(deepest, scaled(-1.0, load(heights, chunk))),
        )
        drawn_in = largest_size(largest_size(drawn_in, shift_x), shift_y)
        x = plus(load(body.places, chunk), 1.0, like(zeros(), shift_x))
        y = plus(load(body.places, NODE_CHUNKS + chunk), 1.0, like(zeros(), shift_y))
        for k in range(3):
            flat = plus(plus(spread(plate.centre[k]), axes[0][k], x), axes[1][k], y)
            store(body.nodes, k * NODE_CHUNKS + chunk, plus(flat, axes[2][k], load_double(heights, chunk)))
    kink = 0.0
    for index in range(1, body.rim_count):
        second = abs(heights[index - 1] - 2 * heights[index] + heights[next_node(body, index)])
        kink = second if second > kink and body.node_kinds[index] != CORNER else kink
    body.bulge, aside = kink / 6, largest_lane(drawn_in)  # An arc's is an eighth.
    put(body.plate_low, (-plate.half[0] - aside, -plate.half[1] - aside, -largest_lane(deepest) - body.bulge))
    put(body.plate_high, (plate.half[0] + aside, plate.half[1] + aside, largest_lane(highest) + body.bulge))


@kernel
def _shift_as_beam(body: Record, plate: Record, tables: Array, sample: Record) -> None:
    farthest = 0.0
    for index in range(body.node_count):
        sample.x, sample.y = body.places[0, index], body.places[1, index]
        sample_beam(body, tables, sample)
        shift = beam_shift(body, plate, sample)
        body.nodes[0, index], body.nodes[1, index], body.nodes[2, index] = add(node(body, index), shift)
        farthest = max(farthest, norm(shift))
    for k in range(2):
        body.plate_low[k] -= farthest
        body.plate_high[k] += farthest


@inline
def _carry_tab(body: Record, plate: Record, tab: Record, sample: Record) -> None:
    """Move a tab from its place on the flat card, as the surface at its root has moved."""
    patch = patch_of(body, plate, sample)
    x, normal = unit(patch[1]), normal_of(patch)
    bent = x, cross(normal, x), normal
    put(tab.root_point, patch[0])
    put(tab.centre, add_scaled(patch[0], tab.root_height, normal))
    for k in range(3):
        put_row(tab.axes, k, combine(bent, row(tab.local_axes, k)))
    place_corners(tab)


@inline
def _fit_box(body: Record, plate: Record) -> None:
    """The flat card's box, widened by as much as its plate and tabs may have moved."""
    low, high, axes = body.plate_low[2], body.plate_high[2], rows(plate.local_axes)
    aside = body.plate_high[0] - plate.half[0] + 3 * body.slope * body.tab_height
    put(body.box_centre, add_scaled(vec(body.flat_box_centre), (low + high) / 2, axes[2]))
    for k in range(3):
        widening = aside * (abs(axes[0][k]) + abs(axes[1][k])) + (high - low) / 2 * abs(axes[2][k])
        body.box_half[k] = body.flat_box_half[k] + widening


@kernel
def place(body: Record, rectangles: Array, tables: Array, sample: Record, scratch: Record) -> None:
    """Bring a card's axes, nodes, tabs and box into line with its pose and its deflection."""
    plate = rectangles[body.first_rectangle]
    orient(body)
    place_rectangle(body, plate)
    _shorten(body, tables)
    _place_nodes(body, plate, tables, scratch.heights)
    if body.is_panel:
        _shift_as_beam(body, plate, tables, sample)
    for index in range(body.first_rectangle + 1, body.end_rectangle):
        sample_root(body, tables, rectangles, index, sample)
        _carry_tab(body, plate, rectangles[index], sample)
    _fit_box(body, plate)
    body.tethered = True  # Its stretching and its crushing are kept among its contacts with the table.


@inline
def carried_point(body: Record, plate: Record, tables: Array, point: Vec, sample: Record) -> tuple[Vec, Vec]:
    """For a point in the flat body's frame: its root on the bent surface, and where it is now."""
    x, y, z = local_point(plate, add(vec(body.position), combine(rows(body.axes), point)))
    patch = patch_at(body, plate, tables, x, y, sample)
    return patch[0], add_scaled(patch[0], z, normal_of(patch))


@kernel
def flex_travel(body: Record, step: float, tables: Array, rates: Array) -> float:
    """The farthest that bending moves a node in this step, with an allowance for shortening and tabs."""
    slots, fastest = slots_of(body), single_zeros()
    copy(rates, 0, body.velocity, 0, body.chunks)
    for chunk in range(chunks_of(body.node_count)):
        fastest = largest_size(
            fastest, mixed(rates, FIRST_MODE, slots, tables, body.nodes_at + chunk * slots)
        )
    return step * largest_lane(fastest) * (1.2 + body.slope)


@kernel
def record_bend(body: Record, tables: Array, bend: Array) -> None:
    """`bend` (3, terms) is as `cards.bends` describes."""
    slots, terms = slots_of(body), body.plate_chunks * WIDTH - 3
    for chunk in range(body.plate_chunks):
        store(
            body.terms, chunk, mixed(body.amounts, FIRST_MODE, slots, tables, body.terms_at + chunk * slots)
        )
    for term in range(SHIFTS):
        bend[0, term + 1], bend[1, term + 1] = body.forms[term], body.forms[SHIFTS + term]
    for term in range(terms):
        bend[2, term] = body.terms[term]
