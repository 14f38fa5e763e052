"""Newton's method on the step's convex cost, one group of bodies that press on each other at a time."""

from castle_sim.physics.native import tuning
from castle_sim.physics.native.bodies import momentum
from castle_sim.physics.native.cholesky import factorise, substitute
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.forces import update_forces
from castle_sim.physics.native.hessian import add_pair, start_column
from castle_sim.physics.native.lanes import angular, inner, linear, load, plus, store, zeros
from castle_sim.physics.native.line_search import add_probes, step_length
from castle_sim.physics.native.ordering import order_group
from castle_sim.physics.native.state import GROUND, Record, State, Table
from castle_sim.physics.native.vectors import dot
from castle_sim.units import G


@inline
def _is_balanced(body: Record, step: float) -> bool:
    residual = load(body.residual, 0)
    force, torque = linear(residual), angular(residual)
    allowed = tuning.RESIDUAL * body.mass * G * step
    return dot(force, force) + 4 * dot(torque, torque) / body.radius**2 <= allowed * allowed


@kernel
def _gather(
    scene: Record, seed: int, bodies: Table, pairs: Table, links: Table, members: Table, group_pairs: Table
) -> tuple[int, int]:
    """List the bodies joined to `seed` by forces, and the pairs that they are in. Returns both counts."""
    scene.groups += 1
    members[0], bodies[seed].group, bodies[seed].slot = seed, scene.groups, 0
    size, pair_count, visited = 1, 0, 0
    while visited < size:
        body = bodies[members[visited]]
        visited += 1
        for index in range(body.first_link, body.end_link):
            link = links[index]
            pair = pairs[link.pair]
            if pair.first_contact == pair.end_contact or pair.group == scene.groups:
                continue
            pair.group, group_pairs[pair_count] = scene.groups, link.pair
            pair_count += 1
            other = bodies[link.other]
            if pair.loaded and link.other != GROUND and other.group != scene.groups:
                members[size], other.group, other.slot = link.other, scene.groups, size
                size += 1
    return size, pair_count


@inline
def _has_factor(scene: Record, bodies: Table, members: Table, size: int) -> bool:
    """Whether these very bodies were factorised together lately, with no change of regime since."""
    first = bodies[members[0]]
    if (
        first.factor == 0
        or first.factor_size != size
        or scene.steps - first.factor_step > tuning.MAX_FACTOR_AGE
    ):
        return False
    same = True
    for slot in range(1, size):
        same &= bodies[members[slot]].factor == first.factor
    return same


@inline
def _refactorise(state: State, size: int, pair_count: int) -> bool:
    """False if the table of blocks is too small for this one group."""
    scene, bodies, blocks, members = state.scene[0], state.bodies, state.blocks, state.members
    while True:
        head, end = order_group(
            bodies, members, size, state.pairs, state.links, state.degrees, state.graph, blocks, scene.blocks
        )
        if end >= 0:
            break
        # The table is full of factors, mostly dead. Drop them all.
        for index in range(scene.bodies):
            bodies[index].factor = 0
        if scene.blocks < len(blocks) // 2:
            return False
        scene.blocks = 0
    scene.blocks = end
    scene.factors += 1
    for slot in range(size):
        body = bodies[members[slot]]
        body.factor, body.factor_step, body.factor_size, body.factor_head = (
            scene.factors,
            scene.steps,
            size,
            head,
        )
        start_column(body, blocks)
    for index in range(pair_count):
        pair = state.pairs[state.group_pairs[index]]
        if pair.loaded:
            add_pair(scene, pair, bodies, state.contacts, blocks)
    factorise(scene, head, bodies, blocks)
    return True


@kernel
def _find_direction(bodies: Table, members: Table, size: int, blocks: Table) -> tuple[float, float]:
    """Returns the cost's slope along the Newton direction, and its curvature from inertia alone."""
    for slot in range(size):
        body = bodies[members[slot]]
        store(body.direction, 0, plus(zeros(), -1.0, load(body.residual, 0)))
    substitute(int(bodies[members[0]].factor_head), bodies, blocks)
    slope = inertia = 0.0
    for slot in range(size):
        body = bodies[members[slot]]
        direction = load(body.direction, 0)
        slope += inner(direction, load(body.residual, 0))
        inertia += inner(direction, momentum(body, direction))
    return slope, inertia


@inline
def _improve(state: State, size: int, pair_count: int) -> None:
    """One Newton step for the gathered group."""
    bodies, pairs, contacts, step = state.bodies, state.pairs, state.contacts, state.scene[0].step
    slope, inertia = _find_direction(bodies, state.members, size, state.blocks)
    probe_count = 0
    for index in range(pair_count):
        probe_count = add_probes(
            pairs[state.group_pairs[index]], bodies, contacts, step, state.probes, probe_count
        )
    length = step_length(state.probes, probe_count, slope, inertia)
    for slot in range(size):
        body = bodies[state.members[slot]]
        direction = load(body.direction, 0)
        store(body.velocity, 0, plus(load(body.velocity, 0), length, direction))
        store(body.residual, 0, plus(load(body.residual, 0), length, momentum(body, direction)))
        store(body.direction, 0, zeros())
    for index in range(pair_count):
        update_forces(pairs[state.group_pairs[index]], bodies, contacts, step)


@inline
def solve(state: State, retry: bool) -> bool:
    """Balance every body. False if the table of blocks is full.

    Each body gets one Newton step even if it starts in balance: otherwise the tolerance would act as
    a kind of friction, and hold up a castle that is only just tipping.
    """
    scene, bodies = state.scene[0], state.bodies
    for iteration in range(tuning.MAX_ITERATIONS):
        is_first = iteration == 0 and not retry
        groups_before = scene.groups
        for seed in range(1, scene.bodies):
            body = bodies[seed]
            if (
                not body.present
                or body.group > groups_before
                or (not is_first and _is_balanced(body, scene.step))
            ):
                continue
            size, pair_count = _gather(
                scene, seed, bodies, state.pairs, state.links, state.members, state.group_pairs
            )
            is_factorised = is_first and _has_factor(scene, bodies, state.members, size)
            if not is_factorised and not _refactorise(state, size, pair_count):
                return False
            _improve(state, size, pair_count)
        if scene.groups == groups_before:
            return True
    scene.unconverged += 1
    return True
