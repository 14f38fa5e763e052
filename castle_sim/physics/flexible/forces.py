"""The card solver's contact law, with velocities and impulses passed through each contact's rows."""

from castle_sim.physics.flexible.dense import add_multiple, clear, copy, load_double
from castle_sim.physics.flexible.state import NO_ROWS
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.forces import contact_force, note_regimes
from castle_sim.physics.native.lanes import Vec6, lane_sum, like, load, plus, plus_product, store, zeros
from castle_sim.physics.native.line_search import write_probe
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.vectors import ZERO, Vec, add_scaled, put, scale, vec


@inline
def _velocity(contact: Record, pool: Array, joined: Array, width: int) -> Vec:
    if contact.first_row == NO_ROWS:
        return ZERO
    x = y = z = zeros()
    for chunk in range(width):
        part, at = load(joined, chunk), contact.first_row + chunk
        x = plus_product(x, part, load_double(pool, at))
        y = plus_product(y, part, load_double(pool, at + width))
        z = plus_product(z, part, load_double(pool, at + 2 * width))
    return lane_sum(x), lane_sum(y), lane_sum(z)


@inline
def mixed_rows(contact: Record, pool: Array, width: int, weights: Vec, chunk: int, base: Vec6) -> Vec6:
    """A chunk of the sum of a contact's rows, each times its weight, added to `base`."""
    for k in range(3):
        base = plus(base, weights[k], like(base, load(pool, contact.first_row + k * width + chunk)))
    return base


@inline
def _join(scratch: Record, a: Record, b: Record, of_a: Array, of_b: Array) -> None:
    copy(scratch.joined, 0, of_a, 0, a.chunks)
    copy(scratch.joined, a.chunks, of_b, 0, b.chunks)


@kernel
def find_velocities(pair: Record, bodies: Array, contacts: Array, pool: Array, scratch: Record) -> None:
    a, b = bodies[pair.a], bodies[pair.b]
    _join(scratch, a, b, a.velocity, b.velocity)
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        put(contact.velocity, _velocity(contact, pool, scratch.joined, a.chunks + b.chunks))
        put(contact.velocity_rate, ZERO)


@kernel
def update_forces(
    pair: Record, bodies: Array, contacts: Array, pool: Array, scratch: Record, step: float, length: float
) -> None:
    """Go so far along the Newton direction, find a pair's forces, and correct both bodies' residuals."""
    a, b, total = bodies[pair.a], bodies[pair.b], scratch.impulse
    width, regimes, changes = a.chunks + b.chunks, 0, 0
    clear(total, 0, width)
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        put(contact.velocity, add_scaled(vec(contact.velocity), length, vec(contact.velocity_rate)))
        force, regime = contact_force(pair, contact, vec(contact.velocity), step, length)
        regimes |= regime
        changes |= regime ^ contact.regime
        contact.regime = regime
        for chunk in range(width if regime else 0):
            store(
                total, chunk, mixed_rows(contact, pool, width, scale(step, force), chunk, load(total, chunk))
            )
    if pair.loaded:
        add_multiple(a.residual, 1.0, pair.impulse, 0, a.chunks)
        add_multiple(b.residual, 1.0, pair.impulse, a.chunks, b.chunks)
    add_multiple(a.residual, -1.0, total, 0, a.chunks)
    add_multiple(b.residual, -1.0, total, a.chunks, b.chunks)
    copy(pair.impulse, 0, total, 0, width)
    note_regimes(pair, a, b, regimes, changes)


@kernel
def add_probes(
    pair: Record,
    bodies: Array,
    contacts: Array,
    pool: Array,
    scratch: Record,
    step: float,
    probes: Array,
    count: int,
) -> int:
    """Write a probe for each of a pair's contacts that can act. Returns the new count."""
    a, b = bodies[pair.a], bodies[pair.b]
    _join(scratch, a, b, a.direction, b.direction)
    for index in range(pair.first_contact, pair.end_contact):
        velocity = _velocity(contacts[index], pool, scratch.joined, a.chunks + b.chunks)
        put(contacts[index].velocity_rate, velocity)
        count += write_probe(pair, contacts[index], velocity, step, probes[count])
    return count
