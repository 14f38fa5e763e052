"""A card's free motion through a step: the leapfrog method, with steps of unequal length.

Velocities belong to the middles of steps, and forces to their starts. That is of the second order, and damps
nothing. A vibration that is too quick for the step is stilled by a force against the change in its velocity
from a running mean. As in Chung and Hulbert's method (1993), that costs slow motion only the third order.
"""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.bodies import carried_point
from castle_sim.physics.flexible.dense import add_multiple, clear, copy
from castle_sim.physics.flexible.slots import FIRST_MODE
from castle_sim.physics.flexible.surface import write_rows
from castle_sim.physics.solver import bodies as rigid
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.geometry import NO_CONTACT
from castle_sim.physics.solver.lanes import (
    WIDTH,
    Vec6,
    angular,
    inner,
    linear,
    load,
    plus,
    plus_product,
    scaled,
    store,
    vec6,
    zeros,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.tuning import STEADY_ACCELERATION
from castle_sim.physics.solver.vectors import ZERO, Vec, add_scaled, clamp, put, scale, sub, vec

# The share of a spring's stiffness that acts within the step. The first is Numerov's, which makes a followed
# vibration's frequency right to the fourth order. The second, with half the mean kept, stills in two steps.
FOLLOWING, STILLING, STILLING_MEMORY = 1 / 12, 1 / 2, 1 / 2
NO_CAP = 1e9


@inline
def make_springs(contact: Record, stiffness: float) -> None:
    """Three springs, which like a grip's are friction with no normal, and with no cap."""
    put(contact.normal, ZERO)
    contact.gap, contact.cap, contact.shear_stiffness = NO_CONTACT, NO_CAP, stiffness


@inline
def stilled_stiffness(step: float) -> float:
    """What acts within the step of a spring of unit stiffness, integrated as the stiffest shapes are."""
    return STILLING + tuning.RETARDATION / step


@inline
def _rate_modes(body: Record, step: float) -> None:
    body.rated_step[0], body.rated_step[1] = step, body.haste
    for slot in range(FIRST_MODE, body.chunks * WIDTH):
        spring = body.springs[slot] * step * step
        outrun = (spring / body.mass - tuning.FOLLOWED**2) / (tuning.OUTRUN**2 - tuning.FOLLOWED**2)
        outrun = clamp(outrun, 0.0, 1.0)
        body.lagging[slot] = spring * (FOLLOWING + outrun * (STILLING - FOLLOWING))
        body.memory[slot] = outrun * STILLING_MEMORY
        viscous = body.springs[slot] * step * tuning.RETARDATION / 2
        body.inertias[slot] = body.mass * body.haste + body.lagging[slot] + viscous


@inline
def momentum(body: Record, chunk: int, change: Vec6) -> Vec6:
    """What a change of velocity adds to a chunk of the residual, contacts aside."""
    total = scaled(body.haste, rigid.momentum(body, change)) if chunk == 0 else zeros()
    return plus_product(total, load(body.inertias, chunk), change)


@kernel
def start_step(body: Record, gravity: Vec, spin: Vec, spin_rate: Vec, step: float) -> None:
    """Take last step's velocity as the first guess, and find its residual with no contacts.

    `gravity` is the mean over this step. It has no part in the modes, since an even plate falls unbent.
    """
    body.haste = 2 * step / (step + body.last_step)
    if step != body.rated_step[0] or body.haste != body.rated_step[1]:
        _rate_modes(body, step)
    put(body.gravity, gravity)
    felt = add_scaled(vec(body.last_gravity), body.haste / 2, sub(gravity, vec(body.last_gravity)))
    clear(body.residual, 1, body.chunks - 1)
    rigid.start_step(body, felt, spin, spin_rate, step)
    copy(body.velocity, 0, body.last_velocity, 0, body.chunks)
    for chunk in range(body.chunks):
        velocity = load(body.velocity, chunk)
        strain = plus(load(body.deflection, chunk), tuning.RETARDATION, velocity)
        total = plus_product(load(body.residual, chunk), load(body.springs, chunk), scaled(step, strain))
        total = plus(total, step, load(body.relief, chunk))
        unrest = plus(velocity, -1.0, load(body.recent_velocity, chunk))
        total = plus_product(total, load(body.lagging, chunk), unrest)
        store(body.residual, chunk, plus(total, body.haste, load(body.unbalanced, chunk)))


@kernel
def apply_load(
    body: Record,
    plate: Record,
    tables: Array,
    point_load: Record,
    step: float,
    sample: Record,
    jacobian: Array,
) -> None:
    root, point = carried_point(body, plate, tables, vec(point_load.point), sample)
    write_rows(body, plate, sample, root, point, 1.0, jacobian, (0, body.chunks))
    for k in range(3):
        add_multiple(body.residual, -step * point_load.force[k], jacobian, k * body.chunks, body.chunks)


@inline
def time_new_loads(body: Record, step: float) -> None:
    """A load that begins with this step must not act on the second half of the last one."""
    residual = load(body.residual, 0)
    store(body.outside, 0, scaled(1.0 / step, vec6(linear(residual), angular(residual))))
    if body.has_new_loads:
        change = plus(load(body.outside, 0), -1.0, load(body.last_outside, 0))
        store(body.residual, 0, plus(residual, -step * (1.0 - body.haste / 2), change))


@inline
def _size(body: Record, vector: Vec6, chunk: int) -> float:
    """The mean square over the card of a chunk of a motion."""
    if chunk:
        return inner(vector, vector)
    turning = scale(body.radius / 2, angular(vector))
    modes = plus(vector, -1.0, vec6(linear(vector), angular(vector)))
    weighted = plus(vec6(linear(vector), turning), 1.0, modes)
    return inner(weighted, weighted)


@inline
def follow_trend(body: Record, step: float) -> None:
    """Improve the first guess by the last acceleration, unless that came from an impact."""
    size = 0.0
    for chunk in range(body.chunks):
        size += _size(body, load(body.trend, chunk), chunk)
    for chunk in range(body.chunks if size < STEADY_ACCELERATION**2 else 0):
        change = scaled(step / body.haste, load(body.trend, chunk))
        store(body.velocity, chunk, plus(load(body.velocity, chunk), 1.0, change))
        store(body.residual, chunk, plus(load(body.residual, chunk), 1.0, momentum(body, chunk, change)))


@inline
def step_error(body: Record, step: float) -> float:
    """How far the card ends from where its last acceleration would have taken it."""
    total = 0.0
    for chunk in range(body.chunks):
        expected = plus(load(body.last_velocity, chunk), step / body.haste, load(body.trend, chunk))
        total += _size(body, plus(load(body.velocity, chunk), -1.0, expected), chunk)
    return step * math.sqrt(total)


@kernel
def finish_step(body: Record, step: float, is_balanced: bool) -> None:
    for chunk in range(body.chunks):
        velocity = load(body.velocity, chunk)
        store(
            body.trend,
            chunk,
            scaled(body.haste / step, plus(velocity, -1.0, load(body.last_velocity, chunk))),
        )
        lag = plus(load(body.recent_velocity, chunk), -1.0, velocity)
        store(body.recent_velocity, chunk, plus_product(velocity, load(body.memory, chunk), lag))
        store(body.unbalanced, chunk, scaled(is_balanced / body.haste, load(body.residual, chunk)))
        store(body.relief, chunk, scaled(max(0.0, 1.0 - step / tuning.EASING), load(body.relief, chunk)))
        store(body.last_velocity, chunk, velocity)
        store(body.deflection, chunk, plus(load(body.deflection, chunk), step, velocity))
    for slot in range(FIRST_MODE):
        body.deflection[slot] = 0.0
    rigid.finish_step(body, step)
    store(body.last_outside, 0, load(body.outside, 0))
    put(body.last_gravity, vec(body.gravity))
    body.last_step, body.has_new_loads = step, False
