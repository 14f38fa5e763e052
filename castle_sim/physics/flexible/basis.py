"""The few shapes in which a card bends, chosen to suit the loads that it has met.

They are picked from the whole plate's responses to the loads that earlier shapes could not answer, by the
greedy method of Veroy and others (2003). Vectors of the whole plate are in free vibrations of unit stiffness.
Here they are numbered columns of one array, each of a card's `plate_chunks`.
"""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.dense import clear, copy, load_double
from castle_sim.physics.flexible.slots import FIRST_MODE, MOST_SLOTS
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import WIDTH, lane_sum, load, plus, plus_product, scaled, store, zeros
from castle_sim.physics.solver.records import Array, Record

MOST_COLUMNS = 2 + tuning.REMEMBERED + MOST_SLOTS
UNCOUPLED = 1e-4  # The mass that two shapes may share, over the geometric mean of their own.


@inline
def dot(columns: Array, size: int, one: int, other: int) -> float:
    total = zeros()
    for chunk in range(size):
        total = plus_product(total, load(columns, one * size + chunk), load(columns, other * size + chunk))
    return lane_sum(total)


@inline
def shared_mass(body: Record, tables: Array, columns: Array, one: int, other: int) -> float:
    size, total = body.plate_chunks, zeros()
    for chunk in range(size):
        momentum = plus_product(
            zeros(), load_double(tables, body.masses_at + chunk), load(columns, one * size + chunk)
        )
        total = plus_product(total, momentum, load(columns, other * size + chunk))
    return lane_sum(total)


@inline
def _scale(columns: Array, size: int, column: int, factor: float) -> None:
    for chunk in range(column * size, (column + 1) * size):
        store(columns, chunk, scaled(factor, load(columns, chunk)))


@inline
def _rotate(columns: Array, size: int, one: int, other: int, cosine: float, sine: float) -> None:
    for chunk in range(size):
        first, second = load(columns, one * size + chunk), load(columns, other * size + chunk)
        store(columns, one * size + chunk, plus(scaled(cosine, first), -sine, second))
        store(columns, other * size + chunk, plus(scaled(cosine, second), sine, first))


@kernel
def _take(columns: Array, size: int, taken: int, end: int) -> None:
    """Make a column of unit size, and leave nothing of it in the later ones."""
    _scale(columns, size, taken, 1.0 / math.sqrt(dot(columns, size, taken, taken)))
    for later in range(taken + 1, end):
        share = dot(columns, size, taken, later)
        for chunk in range(size):
            at = later * size + chunk
            store(columns, at, plus(load(columns, at), -share, load(columns, taken * size + chunk)))


@inline
def _list_candidates(body: Record, tables: Array, columns: Array, spare: int) -> int:
    """After the deflection: its own inertia, the remembered responses, and some slowest vibrations."""
    size, masses = body.plate_chunks, body.masses_at * WIDTH + FIRST_MODE
    for chunk in range(size):
        inertia = plus_product(zeros(), load_double(tables, body.masses_at + chunk), load(columns, chunk))
        store(columns, size + chunk, scaled(1.0 / tables[masses], inertia))
    end = 2 + min(body.renewals, tuning.REMEMBERED)
    copy(columns, 2 * size, tables, body.history_at, (end - 2) * size)
    clear(columns, end * size, spare * size)
    for mode in range(spare):
        worth = tuning.SPARE * math.sqrt(math.sqrt(tables[masses + mode] / tables[masses]))
        columns[(end + mode) * size * WIDTH + FIRST_MODE + mode] = worth
    return end + spare


@kernel
def pick_shapes(body: Record, tables: Array, columns: Array, least: int) -> int:
    """Fill whole chunks with orthonormal shapes, as few as answer the card's history. Returns their count.

    The first column must hold its deflection, which they then hold too, so that no point jumps.
    """
    size, count = body.plate_chunks, 0
    most = max(least, min(tuning.MOST_SHAPES, size * WIDTH - FIRST_MODE))
    end, bent = _list_candidates(body, tables, columns, most), dot(columns, size, 0, 0)
    if bent > 0.0:
        _take(columns, size, 0, end)
        # Its response to its own inertia (Wilson and others, 1982) gives a bent card the right pitch.
        _scale(columns, size, 1, tuning.OWN_INERTIA / math.sqrt(max(dot(columns, size, 1, 1), 1e-12 * bent)))
        count = 1
    while count < most:
        best, largest = count, 0.0
        for column in range(count, end):
            square = dot(columns, size, column, column)
            best, largest = (column, square) if square > largest else (best, largest)
        if count >= least and (FIRST_MODE + count) % WIDTH == 0 and largest < tuning.NEEDED**2:
            break
        if best != count:
            _rotate(columns, size, count, best, 0.0, 1.0)
        _take(columns, size, count, end)
        count += 1
    return count


@kernel
def uncouple_shapes(body: Record, tables: Array, columns: Array, count: int) -> None:
    """Mix orthonormal shapes until each vibrates by itself, by Hestenes's one-sided Jacobi method (1958).

    Each is then given the card's mass, and its stiffness goes into `springs`.
    """
    size, masses, is_coupled = body.plate_chunks, body.springs[FIRST_MODE:], True
    for shape in range(count):
        masses[shape] = shared_mass(body, tables, columns, shape, shape)
    while is_coupled:
        is_coupled = False
        for one in range(count):
            for other in range(one + 1, count):
                shared = shared_mass(body, tables, columns, one, other)
                if shared * shared > UNCOUPLED**2 * masses[one] * masses[other]:
                    is_coupled, lead = True, (masses[other] - masses[one]) / (2 * shared)
                    tangent = math.copysign(1.0, lead) / (abs(lead) + math.sqrt(1.0 + lead * lead))
                    cosine = 1.0 / math.sqrt(1.0 + tangent * tangent)
                    _rotate(columns, size, one, other, cosine, cosine * tangent)
                    masses[one] -= tangent * shared
                    masses[other] += tangent * shared
    for shape in range(count):
        body.springs[FIRST_MODE + shape] = body.mass / masses[shape]
        _scale(columns, size, shape, math.sqrt(body.springs[FIRST_MODE + shape]))
