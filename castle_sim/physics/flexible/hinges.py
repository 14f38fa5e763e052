"""The crease between two panels: springs that join the nodes of their edges, and springs on its angle."""

import math

from castle_sim.physics.flexible.bodies import node
from castle_sim.physics.flexible.integration import STILLING, make_springs, stilled_stiffness
from castle_sim.physics.flexible.slots import HINGE_NODES
from castle_sim.physics.flexible.surface import normal_of, patch_of, sample_node, unit, write_rows
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import inner, like, load, plus, scaled, single_zeros, store, vec6
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import ZERO, Vec, add, dot, put, row, scale, sub


@inline
def are_hinged(a: Record, b: Record) -> bool:
    return a.hinged_to != 0 and a.hinged_to == b.number


@inline
def hinge_node(body: Record, is_later: bool, place: int) -> int:
    """The node so many places along a crease, from -y. The later panel has it at its -x edge."""
    if is_later:
        return body.rim_count - place if place else 0
    return (body.rim_count >> 1) - (HINGE_NODES - 1) + place


@inline
def _sample_both(a: Record, b: Record, place: int, tables: Array, samples: Array) -> tuple[Vec, Vec]:
    own, other = hinge_node(a, True, place), hinge_node(b, False, place)
    sample_node(a, tables, own, samples[0])
    sample_node(b, tables, other, samples[1])
    return node(a, own), node(b, other)


@kernel
def write_joint(
    contact: Record,
    a: Record,
    b: Record,
    rectangles: Array,
    tables: Array,
    samples: Array,
    pool: Array,
    start: int,
) -> None:
    """One node of each panel, held together as firmly as a rigid card's contact is held apart."""
    point, other = _sample_both(a, b, int(contact.corner_a), tables, samples)
    width = a.chunks + b.chunks
    write_rows(a, rectangles[a.first_rectangle], samples[0], point, point, 1.0, pool, (start, width))
    write_rows(
        b, rectangles[b.first_rectangle], samples[1], other, other, -1.0, pool, (start + a.chunks, width)
    )
    put(contact.preload, scale(a.joint_stiffness, sub(other, point)))
    make_springs(contact, a.joint_stiffness)


@inline
def _write_turning(body: Record, sample: Record, axis: Vec, factor: float, pool: Array, start: int) -> float:
    """A row for how fast a panel's edge turns about the crease. Returns how fast it lately did."""
    rigid, recent_rate = like(single_zeros(), vec6(ZERO, scale(-factor, axis))), 0.0
    for chunk in range(body.chunks):
        rates = plus(rigid, factor, load(sample.shapes, 3 * chunk + 1))
        recent_rate += inner(rates, like(rates, load(body.recent_velocity, chunk)))
        store(pool, start + chunk, rates)
        rigid = scaled(0.0, rigid)
    return recent_rate


@kernel
def write_moments(
    contact: Record,
    a: Record,
    b: Record,
    rectangles: Array,
    tables: Array,
    samples: Array,
    pool: Array,
    start: int,
    step: float,
) -> None:
    """The angles at three nodes, each scaled to a spring of unit stiffness, by the trapezium rule."""
    plate, other_plate = rectangles[a.first_rectangle], rectangles[b.first_rectangle]
    axis, width = unit(add(row(plate.axes, 1), row(other_plate.axes, 1))), a.chunks + b.chunks
    # Angles are measured from midway to the rest angle, so that they wrap round far from both flat and shut.
    cosine, sine = math.cos(a.rest_angle / 2), math.sin(a.rest_angle / 2)
    for k in range(3):
        place = int(contact.corner_a) + k
        _sample_both(a, b, place, tables, samples)
        onward, before = patch_of(a, plate, samples[0])[1], patch_of(b, other_plate, samples[1])
        x, z = dot(onward, unit(before[1])), dot(onward, normal_of(before))
        strain = math.atan2(z * cosine - x * sine, x * cosine + z * sine) - a.rest_angle / 2
        share = (0.5 if place in (0, HINGE_NODES - 1) else 1.0) / (HINGE_NODES - 1)
        root, at = math.sqrt(share * a.crease_stiffness), start + k * width
        recent_rate = _write_turning(a, samples[0], axis, root, pool, at)
        recent_rate += _write_turning(b, samples[1], axis, -root, pool, at + a.chunks)
        contact.preload[k] = STILLING * step * recent_rate - root * strain
    make_springs(contact, stilled_stiffness(step))
