"""Giving a card the shapes that it wishes for: its state is carried over to them, and they are tabulated."""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.basis import MOST_COLUMNS, dot, pick_shapes, shared_mass, uncouple_shapes
from castle_sim.physics.flexible.bodies import chunks_of, slots_of
from castle_sim.physics.flexible.dense import add_product, clear, copy, load_double, mixed, store_rounded
from castle_sim.physics.flexible.slots import FIRST_MODE, FORMS, MOST_SLOTS, chunks_for
from castle_sim.physics.flexible.state import KEEP, REFIT, RENEW, RESET
from castle_sim.physics.solver.compiling import entry_point, inline, kernel
from castle_sim.physics.solver.lanes import WIDTH, load, plus, scaled, store
from castle_sim.physics.solver.records import Array, Record, allocate

# The columns that keep a card's state while its shapes change.
DEFLECTION, RELIEF, VELOCITY, RECENT_VELOCITY, TREND = range(MOST_COLUMNS, MOST_COLUMNS + 5)
MOST_CHUNKS = chunks_for(FIRST_MODE + tuning.MOST_SHAPES)


def workspace() -> tuple[Array, Array, Array]:
    """Columns of the whole plate, the shapes with a lane for each, and a form times those."""
    square = MOST_SLOTS**2
    return allocate("f8", (TREND + 1) * MOST_SLOTS), allocate("f4", square), allocate("f4", square)


@kernel
def _spell_out(body: Record, tables: Array, amounts: Array, columns: Array, column: int) -> None:
    """Write amounts of a card's shapes as a vector of the whole plate."""
    size, slots = body.plate_chunks, slots_of(body)
    for chunk in range(size):
        whole = mixed(amounts, FIRST_MODE, slots, tables, body.shapes_at + chunk * slots)
        store_rounded(columns, column * size + chunk, whole)


@inline
def _set_aside(body: Record, tables: Array, columns: Array) -> None:
    for slot in range(FIRST_MODE, slots_of(body)):
        body.relief[slot] /= max(body.springs[slot], 1e-300)
    _spell_out(body, tables, body.deflection, columns, DEFLECTION)
    _spell_out(body, tables, body.relief, columns, RELIEF)
    _spell_out(body, tables, body.last_velocity, columns, VELOCITY)
    _spell_out(body, tables, body.recent_velocity, columns, RECENT_VELOCITY)
    _spell_out(body, tables, body.trend, columns, TREND)


@inline
def _remember_load(body: Record, tables: Array, columns: Array) -> None:
    """The response is kept over what may be neglected of it. The new shapes take up the rest by degrees."""
    size = body.plate_chunks
    at = body.history_at + body.renewals % tuning.REMEMBERED * size
    for chunk in range(size):
        store(tables, at + chunk, scaled(1.0 / math.sqrt(body.allowance), load(body.response, chunk)))
        relief = RELIEF * size + chunk
        store(columns, relief, plus(load(columns, relief), 1.0, load_double(body.neglected, chunk)))
    body.renewals += 1


@inline
def _carry_over(body: Record, tables: Array, columns: Array) -> None:
    """The deflection is the nearest in strain energy. Motion keeps its momentum, and so gains no energy."""
    size = body.plate_chunks
    for slot in range(FIRST_MODE, size * WIDTH):
        body.deflection[slot] = body.relief[slot] = body.unbalanced[slot] = body.neglected[slot] = 0.0
        body.last_velocity[slot] = body.recent_velocity[slot] = body.trend[slot] = 0.0
    for slot in range(FIRST_MODE, slots_of(body)):
        shape = slot - FIRST_MODE
        body.deflection[slot] = dot(columns, size, shape, DEFLECTION) / body.springs[slot]
        body.relief[slot] = dot(columns, size, shape, RELIEF)
        body.last_velocity[slot] = shared_mass(body, tables, columns, shape, VELOCITY) / body.mass
        body.recent_velocity[slot] = shared_mass(body, tables, columns, shape, RECENT_VELOCITY) / body.mass
        body.trend[slot] = shared_mass(body, tables, columns, shape, TREND) / body.mass


@inline
def _shape_tables(body: Record) -> int:
    """How many have a row for each slot: heights at nodes, terms, and the whole plate's coordinates."""
    return chunks_of(body.node_count) + 2 * body.plate_chunks


@inline
def _room_for(body: Record, chunks: int) -> int:
    return chunks * (body.table_rows + WIDTH * (chunks * FORMS + _shape_tables(body)))


@inline
def _lay_out_tables(body: Record, tables: Array, used: Array) -> None:
    slots, room = slots_of(body), _room_for(body, body.chunks)
    if room > body.own_room:
        body.spline_at, body.own_room = used[0], room
        used[0] += room
    body.samples_at = body.spline_at + (body.cells[0] + 3) * (body.cells[1] + 3)
    body.forms_at = body.spline_at + body.chunks * body.table_rows
    body.nodes_at = body.forms_at + body.chunks * FORMS * slots
    body.terms_at = body.nodes_at + chunks_of(body.node_count) * slots
    body.shapes_at = body.terms_at + body.plate_chunks * slots
    clear(tables, body.spline_at, room)


@kernel
def _tabulate(body: Record, tables: Array, columns: Array, shapes: Array, formed: Array) -> None:
    """Each of a card's tables is the whole plate's, times its shapes."""
    chunks, slots, depth = body.chunks, slots_of(body), body.plate_chunks * WIDTH
    for mode in range(depth):
        clear(shapes, mode * chunks, 1)
        for shape in range(slots - FIRST_MODE):
            shapes[mode * slots + FIRST_MODE + shape] = columns[shape * depth + mode]
    places, every = chunks_of(body.table_rows), (0, chunks)
    for chunk in range(chunks):
        at, by_place = body.spline_at + chunk * body.table_rows, (body.by_place_at, places)
        add_product(tables, at, (places, 1), False, 1.0, tables, by_place, shapes, (chunk, chunks), depth)
    for table in range(_shape_tables(body)):
        at, by_shape = body.nodes_at + table * slots, (body.by_shape_at + table * depth, 1)
        add_product(tables, at, (chunks, 1), False, 1.0, shapes, every, tables, by_shape, depth)
    for form in range(FORMS):
        clear(formed, 0, depth * chunks)
        for part in range(body.plate_chunks):
            whole = body.plate_forms_at + (part * FORMS + form) * depth, 1
            add_product(formed, part * slots, (1, chunks), False, 1.0, tables, whole, shapes, every, depth)
        for chunk in range(chunks):
            at = body.forms_at + (chunk * FORMS + form) * slots
            add_product(tables, at, (chunks, 1), False, 1.0, shapes, every, formed, (chunk, chunks), depth)


@entry_point
def renew(bodies: Array, tables: Array, used: Array, work: tuple[Array, Array, Array]) -> bool:
    """Grant the cards' wishes. `used[0]` counts the pool's chunks. If False, enlarge it and call again."""
    columns, shapes, formed = work
    for body in bodies:
        if body.wish == KEEP:
            continue
        size, history = body.plate_chunks, tuning.REMEMBERED * body.plate_chunks
        if (used[0] + history + _room_for(body, max(body.chunks, MOST_CHUNKS))) * WIDTH > len(tables):
            return False
        _set_aside(body, tables, columns)
        if body.wish == RENEW:
            if body.history_at == 0:
                body.history_at = used[0]
                used[0] += history
            _remember_load(body, tables, columns)
        elif body.wish == RESET:
            body.renewals = 0
        else:
            copy(columns, DEFLECTION * size, body.response, 0, size)
        copy(columns, 0, columns, DEFLECTION * size, size)
        least = slots_of(body) - FIRST_MODE if body.wish == REFIT else 1
        count = pick_shapes(body, tables, columns, least)
        uncouple_shapes(body, tables, columns, count)
        body.chunks = chunks_of(FIRST_MODE + count)
        _carry_over(body, tables, columns)
        _lay_out_tables(body, tables, used)
        _tabulate(body, tables, columns, shapes, formed)
        body.wish, body.rated_step[0], body.unreviewed = KEEP, 0.0, math.inf
    return True
