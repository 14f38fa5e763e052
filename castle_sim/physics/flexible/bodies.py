"""One card that bends: its shape at the start of a step, and its free motion."""

import math

from castle_sim.physics.flexible.dense import add_multiple, add_rows, clear, copy, product
from castle_sim.physics.flexible.layout import (
    CORNER,
    FIRST_MODE,
    FIRST_TERM,
    FORMS,
    NODE_CHUNKS,
    PLANE_CHUNKS,
    PLANE_TERMS,
)
from castle_sim.physics.flexible.surface import normal_of, patch_at, unit, write_rows
from castle_sim.physics.native.bodies import place_corners
from castle_sim.physics.native.closest import local_point
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import WIDTH
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.tuning import MAX_PARTS
from castle_sim.physics.native.vectors import (
    Vec,
    add,
    add_scaled,
    along,
    combine,
    cross,
    put,
    put_row,
    row,
    rows,
    scale,
    sub,
    vec,
)

# The terms that shorten a card on average: x and x³ of its motion along x, and y and y³ of that along y.
X_TERMS, Y_TERMS = (1, 6), (2, 9)


@inline
def node(body: Record, index: int) -> Vec:
    return body.nodes[0, index], body.nodes[1, index], body.nodes[2, index]


@inline
def stretch(body: Record, index: int) -> tuple[Vec, Vec]:
    """The start of a stretch of the rim, and the straight line to its end."""
    start = node(body, index)
    return start, sub(node(body, (index + 1) % body.rim_count), start)


@inline
def _node_chunks(body: Record) -> int:
    return (body.node_count + WIDTH - 1) // WIDTH


@inline
def inertia_at(body: Record, scene: Record) -> int:
    """Where the matrix A of this step is. B follows it."""
    pace = MAX_PARTS + scene.stride - 1 if scene.stride > 1 else int(scene.whole_step / scene.step + 0.5)
    return body.stiffness_at + (2 * pace - 1) * WIDTH * body.chunks**2


@inline
def _shorten(body: Record, matrices: Array) -> None:
    chunks = body.chunks
    clear(body.shortening, 0, FORMS * chunks)
    add_rows(
        body.shortening,
        0,
        1.0,
        body.deflection,
        chunks,
        matrices,
        body.shortening_at,
        FORMS * chunks,
    )
    for term in range(PLANE_TERMS):
        body.shift_x[FIRST_TERM + term] = product(body.deflection, body.shortening, term * chunks, chunks) / 2
        body.shift_y[FIRST_TERM + term] = (
            product(body.deflection, body.shortening, (PLANE_TERMS + term) * chunks, chunks) / 2
        )
    strain = 0.0
    for k in range(2):
        strain += body.shift_x[FIRST_TERM + X_TERMS[k]] / body.half_size[0]
        strain += body.shift_y[FIRST_TERM + Y_TERMS[k]] / body.half_size[1]
    body.slope = math.sqrt(2 * abs(strain))


@inline
def _place_nodes(body: Record, plate: Record, matrices: Array, moves: Array) -> None:
    width = _node_chunks(body)
    copy(moves, 0, body.places, 0, width)
    copy(moves, NODE_CHUNKS, body.places, NODE_CHUNKS, width)
    clear(moves, 2 * NODE_CHUNKS, width)
    add_rows(moves, 0, 1.0, body.shift_x, PLANE_CHUNKS, matrices, body.node_terms_at, width)
    add_rows(moves, NODE_CHUNKS, 1.0, body.shift_y, PLANE_CHUNKS, matrices, body.node_terms_at, width)
    add_rows(moves, 2 * NODE_CHUNKS, 1.0, body.deflection, body.chunks, matrices, body.node_terms_at, width)
    centre, axes = vec(plate.centre), rows(plate.axes)
    for index in range(body.node_count):
        point = add(centre, combine(axes, (moves[0, index], moves[1, index], moves[2, index])))
        body.nodes[0, index], body.nodes[1, index], body.nodes[2, index] = point
    kink = 0.0
    for index in range(1, body.rim_count):
        if body.node_kinds[index] != CORNER:
            kink = max(
                kink, abs(moves[2, index - 1] - 2 * moves[2, index] + moves[2, (index + 1) % body.rim_count])
            )
    body.bulge = kink / 4  # Twice that of an arc.


@inline
def _carry_tab(body: Record, plate: Record, tab: Record, basis: Record) -> None:
    """Move a tab from its place on the flat card, as the surface at its root has moved."""
    patch = patch_at(body, plate, tab.root[0], tab.root[1], basis)
    x, normal = unit(patch[1]), normal_of(patch)
    bent, flat = (x, cross(normal, x), normal), rows(plate.axes)
    put(tab.centre, add_scaled(patch[0], local_point(plate, vec(tab.centre))[2], normal))
    for k in range(3):
        put_row(tab.axes, k, combine(bent, along(flat, row(tab.axes, k))))
    place_corners(tab)


@inline
def _widened(bounds: tuple[Vec, Vec], body: Record, point: Vec) -> tuple[Vec, Vec]:
    (x, y, z), (low, high) = along(rows(body.axes), sub(point, vec(body.position))), bounds
    return (min(low[0], x), min(low[1], y), min(low[2], z)), (
        max(high[0], x),
        max(high[1], y),
        max(high[2], z),
    )


@inline
def _fit_box(body: Record, rectangles: Array) -> None:
    bounds = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for index in range(body.node_count):
        bounds = _widened(bounds, body, node(body, index))
    for index in range(body.first_rectangle + 1, body.end_rectangle):
        for corner in range(2, 4):
            bounds = _widened(bounds, body, row(rectangles[index].corners, corner))
    padding = body.thickness / 2 + body.bulge
    put(body.box_centre, scale(0.5, add(bounds[0], bounds[1])))
    put(body.box_half, add_scaled((padding, padding, padding), 0.5, sub(bounds[1], bounds[0])))


@kernel
def bend(body: Record, rectangles: Array, matrices: Array, basis: Record, scratch: Record) -> None:
    """Bring a card's nodes, tabs and box into line with its deflection, once it has been placed flat."""
    plate = rectangles[body.first_rectangle]
    _shorten(body, matrices)
    _place_nodes(body, plate, matrices, scratch.moves)
    for index in range(body.first_rectangle + 1, body.end_rectangle):
        _carry_tab(body, plate, rectangles[index], basis)
    _fit_box(body, rectangles)
    body.tethered = True  # Its stretching and its crease are kept among its contacts with the table.


@kernel
def start_modes(body: Record, scene: Record, matrices: Array) -> None:
    """Add the modes' part to the residual. Gravity has none, since a plate of even mass falls unbent."""
    chunks, inertia = body.chunks, inertia_at(body, scene)
    copy(body.velocity, 0, body.last_velocity, 0, chunks)
    clear(body.residual, 1, chunks - 1)
    add_rows(body.residual, 0, scene.step, body.deflection, chunks, matrices, body.stiffness_at, chunks)
    add_rows(body.residual, 0, 1.0, body.velocity, chunks, matrices, inertia, chunks)
    add_rows(body.residual, 0, -1.0, body.velocity, chunks, matrices, inertia + WIDTH * chunks**2, chunks)


@inline
def carried_point(body: Record, plate: Record, point: Vec, basis: Record) -> tuple[Vec, Vec]:
    """For a point in the flat body's frame: its root on the bent surface, and where it is now."""
    x, y, z = local_point(plate, add(vec(body.position), combine(rows(body.axes), point)))
    patch = patch_at(body, plate, x, y, basis)
    return patch[0], add_scaled(patch[0], z, normal_of(patch))


@kernel
def apply_load(
    body: Record, plate: Record, point_load: Record, step: float, basis: Record, jacobian: Array
) -> None:
    root, point = carried_point(body, plate, vec(point_load.point), basis)
    write_rows(body, plate, basis, root, point, 1.0, jacobian, (0, body.chunks))
    for k in range(3):
        add_multiple(body.residual, -step * point_load.force[k], jacobian, k * body.chunks, body.chunks)


@kernel
def flex_travel(body: Record, step: float, matrices: Array, moves: Array) -> float:
    """The farthest that bending moves a node in this step, with an allowance for shortening and tabs."""
    width, fastest = _node_chunks(body), 0.0
    copy(body.push, 0, body.velocity, 0, body.chunks)
    for slot in range(FIRST_MODE):
        body.push[slot] = 0.0
    clear(moves, 0, width)
    add_rows(moves, 0, 1.0, body.push, body.chunks, matrices, body.node_terms_at, width)
    for index in range(body.node_count):
        fastest = max(fastest, abs(moves[0, index]))
    return step * fastest * (1.2 + body.slope)


@kernel
def finish_modes(body: Record, step: float) -> None:
    copy(body.last_velocity, 0, body.velocity, 0, body.chunks)
    for slot in range(FIRST_MODE, body.chunks * WIDTH):
        body.deflection[slot] += step * body.velocity[slot]
