"""Which bodies are near each other: sweep and prune (Baraff, 1992) on bounds that are padded to last."""

import math

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import store, zeros
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND
from castle_sim.physics.solver.vectors import UP, Vec, add, combine, extent, put, rows, sub, vec


@inline
def box_centre(body: Record) -> Vec:
    return add(vec(body.position), combine(rows(body.axes), vec(body.box_centre)))


@inline
def _pad_bounds(body: Record, least_reach: float, keep_slack: bool) -> None:
    slack = tuning.BODY_SKIN + tuning.BODY_SKIN_STEPS * body.travel + least_reach
    if slack > body.slack or not keep_slack:
        body.slack = slack
    axes, half = rows(body.axes), vec(body.box_half)
    size = extent(axes, half, (1.0, 0.0, 0.0)), extent(axes, half, (0.0, 1.0, 0.0)), extent(axes, half, UP)
    size = add(size, (body.slack, body.slack, body.slack))
    centre = box_centre(body)
    put(body.low, sub(centre, size))
    put(body.high, add(centre, size))


@kernel
def note_swept(scene: Record, bodies: Array, swept: Array) -> None:
    """Widen what each body has swept to its present bounds."""
    for index in range(1, scene.bodies):
        body = bodies[index]
        for k in range(3 if body.present else 0):
            bounds = swept[body.number]
            bounds.low[k], bounds.high[k] = min(bounds.low[k], body.low[k]), max(bounds.high[k], body.high[k])


@inline
def _sort_by_low_x(order: Array, count: int, bodies: Array) -> None:
    """Insertion sort, because the order barely changes from one sweep to the next."""
    for end in range(2, count):
        moving, place = order[end], end
        while place > 1 and bodies[order[place - 1]].low[0] > bodies[moving].low[0]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = moving


@inline
def _mix_materials(pair: Record, a: Record, b: Record) -> None:
    other = a if pair.b == GROUND else b
    pair.friction = a.table_friction if pair.b == GROUND else math.sqrt(a.friction * b.friction)
    pair.stiffness = (a.stiffness + other.stiffness) / 2
    pair.hard_stiffness = (a.hard_stiffness + other.hard_stiffness) / 2
    pair.hard_depth = tuning.HARD_DEPTH * (a.thickness + other.thickness) / 2


@kernel
def _note_pair(scene: Record, bodies: Array, a: int, b: int, pairs: Array, links: Array) -> bool:
    """Keep or add the pair of two bodies. False if the array is full."""
    body = bodies[a]
    for link in range(body.first_link, body.end_link):
        if links[link].other == b:
            pairs[links[link].pair].near = True
            return True
    if scene.pairs == len(pairs):
        return False
    pair = pairs[scene.pairs]
    scene.pairs += 1
    pair.a, pair.b, pair.near, pair.loaded = a, b, True, False
    pair.first_contact = pair.end_contact = pair.end_room = 0
    pair.slack = -1.0
    _mix_materials(pair, body, bodies[b])
    store(pair.wrench, 0, zeros())
    return True


@kernel
def _sweep(scene: Record, bodies: Array, order: Array, pairs: Array, links: Array) -> bool:
    fits = True
    for place in range(1, scene.bodies):
        one = int(order[place])
        body = bodies[one]
        if not body.present:
            continue
        if body.low[2] < 0.0 or body.tethered:
            fits &= _note_pair(scene, bodies, one, int(order[GROUND]), pairs, links)
        for later in range(place + 1, scene.bodies):
            two = int(order[later])
            other = bodies[two]
            if other.low[0] > body.high[0]:
                break
            apart = (other.low[1] > body.high[1]) | (body.low[1] > other.high[1])
            apart |= (other.low[2] > body.high[2]) | (body.low[2] > other.high[2])
            if other.present and not apart:
                a, b = (one, two) if one > two else (two, one)
                fits &= _note_pair(scene, bodies, a, b, pairs, links)
    return fits


@inline
def _add_link(body: Record, links: Array, pair: int, other: int) -> None:
    links[body.end_link].pair, links[body.end_link].other = pair, other
    body.end_link += 1


@kernel
def _relink(scene: Record, bodies: Array, pairs: Array, links: Array) -> None:
    """List each body's pairs, by a counting sort."""
    for index in range(scene.bodies):
        bodies[index].end_link = 0
    for index in range(scene.pairs):
        bodies[pairs[index].a].end_link += 1
        bodies[pairs[index].b].end_link += 1
    start = 0
    for index in range(scene.bodies):
        body = bodies[index]
        count = body.end_link
        body.first_link = body.end_link = start
        start += count
    for index in range(scene.pairs):
        pair = pairs[index]
        _add_link(bodies[pair.a], links, index, pair.b)
        _add_link(bodies[pair.b], links, index, pair.a)


@kernel
def find_pairs(scene: Record, bodies: Array, order: Array, pairs: Array, links: Array, retry: bool) -> bool:
    """Renew the list of pairs, keeping what is known of those that last. False if the array is full.

    Within a step (`retry`) no pair is dropped, since it may be what is slowing a body down.
    """
    for index in range(1, scene.bodies):
        _pad_bounds(bodies[index], scene.least_reach, retry)
    _sort_by_low_x(order, scene.bodies, bodies)
    for index in range(scene.pairs):
        pairs[index].near = retry
    fits = _sweep(scene, bodies, order, pairs, links)
    if fits:
        kept = 0
        for index in range(scene.pairs):
            if pairs[index].near:
                pairs[kept] = pairs[index]
                kept += 1
        scene.pairs = kept
    else:
        bodies[1].slack = -1.0
    _relink(scene, bodies, pairs, links)
    return fits
