"""The card solver's contact law, with velocities and impulses passed through each contact's rows."""

from castle_sim.physics.flexible.dense import add_multiple, clear, copy, load_double
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.forces import contact_force, note_regimes
from castle_sim.physics.solver.lanes import Vec6, lane_sums, load, plus, plus_product, single_zeros, store
from castle_sim.physics.solver.line_search import write_probe
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GRIP
from castle_sim.physics.solver.vectors import Vec, add_scaled, dot, norm, put, scale, vec


@inline
def _velocity(contact: Record, pool: Array, joined: Array, width: int) -> Vec:
    x = y = z = single_zeros()
    for chunk in range(width):
        part, at = load(joined, chunk), contact.first_row + chunk
        x = plus_product(x, part, load(pool, at))
        y = plus_product(y, part, load(pool, at + width))
        z = plus_product(z, part, load(pool, at + 2 * width))
    return lane_sums(x, y, z)


@inline
def _mixed_rows(contact: Record, pool: Array, width: int, weights: Vec, chunk: int, base: Vec6) -> Vec6:
    """A chunk of the sum of a contact's rows, each times its weight, added to `base`."""
    for k in range(3):
        base = plus(base, weights[k], load(pool, contact.first_row + k * width + chunk))
    return base


@inline
def withdraw_impulse(pair: Record, a: Record, b: Record, pool: Array) -> None:
    add_multiple(a.residual, 1.0, pool, pair.impulse_at, a.chunks)
    add_multiple(b.residual, 1.0, pool, pair.impulse_at + a.chunks, b.chunks)


@inline
def _exchange(body: Record, pool: Array, at: int, total: Array, start: int) -> None:
    for chunk in range(body.chunks):
        residual = plus(load(body.residual, chunk), 1.0, load_double(pool, at + start + chunk))
        store(body.residual, chunk, plus(residual, -1.0, load_double(total, start + chunk)))
        store(pool, at + start + chunk, load(total, start + chunk))


@kernel
def update_forces(
    pair: Record, bodies: Array, contacts: Array, pool: Array, scratch: Record, step: float, length: float
) -> None:
    """Go so far along the Newton direction, find a pair's forces, and correct both bodies' residuals."""
    a, b = bodies[pair.a], bodies[pair.b]
    chunks = a.chunks + b.chunks
    total, regimes = scratch.impulse, 0
    clear(total, 0, chunks)
    for index in range(pair.first_contact, pair.end_active):
        contact = contacts[index]
        velocity = add_scaled(vec(contact.velocity), length, vec(contact.velocity_rate))
        put(contact.velocity, velocity)
        if contact.cap == 0.0 and contact.regime == 0:  # Many are open, and stay so.
            contact.depth = -(contact.gap + step * dot(vec(contact.normal), velocity))
            if contact.depth <= 0.0:
                continue
        force, contact.regime = contact_force(pair, contact, velocity, step, length)
        regimes |= contact.regime
        for chunk in range(chunks):
            store(
                total,
                chunk,
                _mixed_rows(contact, pool, chunks, scale(step, force), chunk, load(total, chunk)),
            )
    if regimes or pair.loaded:
        _exchange(a, pool, pair.impulse_at, total, 0)
        _exchange(b, pool, pair.impulse_at, total, a.chunks)
        note_regimes(pair, a, b, regimes, 1)


@inline
def _find_rates(pair: Record, contacts: Array, pool: Array, joined: Array, width: int) -> None:
    for index in range(pair.first_contact, pair.end_active):
        contact = contacts[index]
        put(contact.velocity_rate, _velocity(contact, pool, joined, width))


@kernel
def find_rates(
    pair: Record,
    a: Record,
    b: Record,
    of_a: Array,
    of_b: Array,
    contacts: Array,
    pool: Array,
    scratch: Record,
) -> None:
    """Each contact's `velocity_rate`, from a motion of each body."""
    copy(scratch.joined, 0, of_a, 0, a.chunks)
    copy(scratch.joined, a.chunks, of_b, 0, b.chunks)
    # With a constant width, the usual ones compile to straight code.
    width = a.chunks + b.chunks
    if width == 1:
        _find_rates(pair, contacts, pool, scratch.joined, 1)
    elif width == 2:
        _find_rates(pair, contacts, pool, scratch.joined, 2)
    elif width == 3:
        _find_rates(pair, contacts, pool, scratch.joined, 3)
    elif width == 4:
        _find_rates(pair, contacts, pool, scratch.joined, 4)
    else:
        _find_rates(pair, contacts, pool, scratch.joined, width)


@kernel
def find_velocities(
    pair: Record, a: Record, b: Record, contacts: Array, pool: Array, scratch: Record
) -> None:
    find_rates(pair, a, b, a.velocity, b.velocity, contacts, pool, scratch)
    for index in range(pair.first_contact, pair.end_active):
        put(contacts[index].velocity, vec(contacts[index].velocity_rate))


@kernel
def sum_loads(scene: Record, bodies: Array, pairs: Array, contacts: Array) -> None:
    """Set each card's `borne` and `most_friction`, from a step's final forces."""
    for index in range(scene.bodies):
        bodies[index].borne = bodies[index].most_friction = 0.0
    for index in range(scene.pairs):
        pair, pushes, grips = pairs[index], 0.0, 0.0
        for number in range(pair.first_contact, pair.end_active if pair.loaded else 0):
            contact = contacts[number]
            pushes += contact.push
            if contact.feature == GRIP:
                grips += norm(vec(contact.shear))
        for body in (bodies[pair.a], bodies[pair.b]):
            body.borne += pushes + grips
            body.most_friction += pair.friction * pushes


@kernel
def add_probes(pair: Record, contacts: Array, step: float, probes: Array, count: int) -> int:
    """Write a probe for each of a pair's contacts that can act. Returns the new count."""
    for index in range(pair.first_contact, pair.end_active):
        count += write_probe(pair, contacts[index], vec(contacts[index].velocity_rate), step, probes[count])
    return count
