"""Newton's method on the step's convex cost, one patch of bodies that press on each other at a time.

The cost is that of Castro, Permenter and Han's SAP (2022), in the velocities at the end of the step.
A patch is what lies within `reach` of the bodies that need work, so at first it is a whole island. The rest
is held meanwhile: Schwarz's alternating method, on domains that follow the residual.
"""

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.blocks import diagonal_of
from castle_sim.physics.solver.bodies import momentum
from castle_sim.physics.solver.cholesky import factorise, substitute
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.dispatch import replaceable
from castle_sim.physics.solver.forces import update_forces
from castle_sim.physics.solver.hessian import add_pair, start_column
from castle_sim.physics.solver.lanes import (
    Vec6,
    angular,
    inner,
    like,
    linear,
    load,
    plus,
    scaled,
    store,
    zeros,
)
from castle_sim.physics.solver.line_search import add_probes, step_length
from castle_sim.physics.solver.ordering import order_island
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND, State
from castle_sim.physics.solver.vectors import dot
from castle_sim.units import G


@inline
def residual_norm_squared(body: Record) -> float:
    """As an impulse. A torque counts as the force that would give it at half the radius."""
    residual = load(body.residual, 0)
    force, torque = linear(residual), angular(residual)
    return dot(force, force) + 4 * dot(torque, torque) / body.radius**2


@replaceable
def is_balanced(state: State, body: Record) -> bool:
    allowed = tuning.RESIDUAL * body.mass * G * state.scene[0].step
    return residual_norm_squared(body) <= allowed * allowed


@replaceable
def most_iterations(state: State) -> int:
    return tuning.MAX_STRIDE_ITERATIONS if state.scene[0].stride > 1 else tuning.MAX_ITERATIONS


@replaceable
def reach(state: State, body: Record) -> int:
    """How many cards beyond a body must move with it. Rigid ones pass a push on without end."""
    return state.scene[0].bodies


@inline
def _needs_work(state: State, body: Record) -> bool:
    """Each body gets one Newton step even if it starts in balance.

    Otherwise the tolerance would act as a kind of friction, and hold up a castle that is only just tipping.
    """
    return body.tries == 0 or (body.tries < most_iterations(state) and not is_balanced(state, body))


@inline
def _gather(state: State, seed: int, most: int) -> tuple[int, int]:
    """List a patch and its pairs, and return both counts.

    It spreads from `seed` through the loaded pairs, as far as any of its bodies that need work reach.
    """
    scene, bodies, members = state.scene[0], state.bodies, state.members
    scene.islands += 1
    members[0], bodies[seed].island, bodies[seed].slot = seed, scene.islands, 0
    bodies[seed].reach = reach(state, bodies[seed])
    size, pair_count, visited = 1, 0, 0
    while visited < size:
        body = bodies[members[visited]]
        visited += 1
        for index in range(body.first_link, body.end_link):
            link = state.links[index]
            pair = state.pairs[link.pair]
            if pair.first_contact == pair.end_contact or pair.island == scene.islands:
                continue
            pair.island, state.island_pairs[pair_count] = scene.islands, link.pair
            pair_count += 1
            if not pair.loaded or link.other == GROUND:
                continue
            other, left = bodies[link.other], int(body.reach) - 1
            if other.island == scene.islands:
                other.reach = max(int(other.reach), left)
                continue
            if _needs_work(state, other):
                left = max(left, reach(state, other))
            if left >= 0 and size < most:
                members[size], other.island, other.slot, other.reach = link.other, scene.islands, size, left
                size += 1
    return size, pair_count


@inline
def _reusable(scene: Record, bodies: Array, members: Array, size: int) -> tuple[bool, bool]:
    """Whether these very bodies were ordered together, and whether their factor is still good too."""
    first = bodies[members[0]]
    has_layout, has_factor = first.layout != 0 and first.layout_size == size, True
    for slot in range(size):
        body = bodies[members[slot]]
        has_layout &= body.layout == first.layout
        has_factor &= body.factor_expiry > scene.steps and body.tries == 0
    return has_layout, has_layout and has_factor


@inline
def _lay_out(state: State, size: int) -> bool:
    """Order the island, and give it columns. False if the array of blocks is too small for it."""
    scene, bodies, blocks, members = state.scene[0], state.bodies, state.blocks, state.members
    while True:
        head, end = order_island(
            bodies, members, size, state.pairs, state.links, state.degrees, state.graph, blocks, scene.blocks
        )
        if end >= 0:
            break
        # The array is full of columns, mostly dead. Drop them all.
        for index in range(scene.bodies):
            bodies[index].layout = 0
        if scene.blocks < len(blocks) // 2:
            return False
        scene.blocks = 0
    scene.blocks = end
    scene.layouts += 1
    for slot in range(size):
        body = bodies[members[slot]]
        body.layout, body.layout_size, body.layout_head = scene.layouts, size, head
    return True


@replaceable
def refactorise(state: State, size: int, pair_count: int) -> None:
    scene, bodies = state.scene[0], state.bodies
    for slot in range(size):
        start_column(bodies[state.members[slot]], state.blocks)
    for index in range(pair_count):
        pair = state.pairs[state.island_pairs[index]]
        if pair.loaded:
            add_pair(scene, pair, bodies, state.contacts, state.blocks)
    factorise(int(bodies[state.members[0]].layout_head), bodies, state.blocks, state.scratch[0])


@kernel
def _find_direction(bodies: Array, members: Array, size: int, blocks: Array) -> None:
    for slot in range(size):
        body = bodies[members[slot]]
        side = diagonal_of(body, blocks).side
        store(side, 0, like(load(side, 0), scaled(-1.0, load(body.residual, 0))))
    substitute(int(bodies[members[0]].layout_head), bodies, blocks)


@inline
def _direction(body: Record, blocks: Array) -> Vec6:
    return like(zeros(), load(diagonal_of(body, blocks).side, 0))


@inline
def _search(state: State, size: int, pair_count: int) -> float:
    """How much of the Newton step to take."""
    bodies, slope, inertia, count = state.bodies, 0.0, 0.0, 0
    for slot in range(size):
        body = bodies[state.members[slot]]
        direction = _direction(body, state.blocks)
        store(body.direction, 0, direction)
        slope += inner(direction, load(body.residual, 0))
        inertia += inner(direction, momentum(body, direction))
    for index in range(pair_count):
        pair = state.pairs[state.island_pairs[index]]
        count = add_probes(pair, bodies, state.contacts, state.scene[0].step, state.probes, count)
    for slot in range(size):
        store(bodies[state.members[slot]].direction, 0, zeros())
    return step_length(state.probes, count, slope, inertia)


@replaceable
def improve(state: State, size: int, pair_count: int, is_full: bool) -> None:
    """One Newton step for the gathered island, in full or as far as lowers the cost."""
    bodies, step = state.bodies, state.scene[0].step
    _find_direction(bodies, state.members, size, state.blocks)
    length = 1.0 if is_full else _search(state, size, pair_count)
    for slot in range(size):
        body = bodies[state.members[slot]]
        direction = _direction(body, state.blocks)
        store(body.velocity, 0, plus(load(body.velocity, 0), length, direction))
        store(body.residual, 0, plus(load(body.residual, 0), length, momentum(body, direction)))
    for index in range(pair_count):
        update_forces(state.pairs[state.island_pairs[index]], bodies, state.contacts, step, length)


@inline
def _balance_patch(state: State, seed: int) -> bool:
    """Take Newton steps round `seed`, for as long as one patch serves them. False if blocks run out."""
    scene, bodies, members = state.scene[0], state.bodies, state.members
    most = tuning.LARGEST_PATCH if bodies[seed].tries < tuning.TRIES_IN_PATCHES else int(scene.bodies)
    size = pair_count = 0
    has_grown, has_factor = True, False
    while seed != GROUND and size < most and reach(state, bodies[seed]) >= size:
        if has_grown:
            size, pair_count = _gather(state, seed, most)
            has_layout, has_factor = _reusable(scene, bodies, members, size)
            if not has_layout and not _lay_out(state, size):
                return False
        if not has_factor:
            refactorise(state, size, pair_count)
            scene.factors += 1
        most_tries = 0
        for slot in range(size):
            body = bodies[members[slot]]
            body.tries += 1
            most_tries = max(most_tries, int(body.tries))
            if not has_factor:
                body.factor_expiry = scene.steps + tuning.MAX_FACTOR_AGE
        improve(state, size, pair_count, most_tries <= tuning.FULL_STEPS)
        seed, has_grown, has_factor = GROUND, False, False
        for slot in range(size):
            body = bodies[members[slot]]
            has_grown |= body.layout == 0
            if seed == GROUND and _needs_work(state, body):
                seed = int(members[slot])
    return True


@inline
def solve(state: State, retry: bool) -> bool:
    """Balance every body. False if the array of blocks is full."""
    scene, bodies = state.scene[0], state.bodies
    for index in range(1, scene.bodies):
        bodies[index].tries = retry
    # A patch that moves may upset one that was already balanced, so go round until none needs work.
    islands_before = -1
    while scene.islands != islands_before:
        islands_before = scene.islands
        for seed in range(1, scene.bodies):
            if bodies[seed].present and _needs_work(state, bodies[seed]) and not _balance_patch(state, seed):
                return False
    return True


@inline
def has_converged(state: State) -> bool:
    for index in range(1, state.scene[0].bodies):
        body = state.bodies[index]
        if body.tries >= most_iterations(state) and not is_balanced(state, body):
            return False
    return True
