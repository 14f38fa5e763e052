"""How far to go along a Newton direction. The cost is convex, so its slope only rises."""

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.forces import capped, normal_force, point_velocity, relative_twist
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.vectors import Vec, add_scaled, dot, scale, vec


@inline
def write_probe(pair: Record, contact: Record, velocity: Vec, step: float, probe: Record) -> bool:
    """Reduce a contact to a few numbers, given its velocity along the direction. True if it can act."""
    normal = vec(contact.normal)
    parting = dot(normal, velocity)
    probe.depth, probe.depth_rate, probe.cap = contact.depth, -step * parting, contact.cap
    probe.stiffness, probe.hard_stiffness = pair.stiffness, pair.hard_stiffness
    probe.hard_depth = pair.hard_depth
    if contact.cap > 0.0:
        trial = vec(contact.trial)
        change = scale(-contact.shear_stiffness * step, add_scaled(velocity, -parting, normal))
        probe.trial_squared, probe.trial_rate = dot(trial, trial), dot(trial, change)
        probe.rate_squared, probe.give = dot(change, change), 1.0 / contact.shear_stiffness
    return (contact.regime != 0) | (probe.depth + probe.depth_rate > 0.0)


@inline
def add_probes(pair: Record, bodies: Array, contacts: Array, step: float, probes: Array, count: int) -> int:
    """Write a probe for each of a pair's contacts that can act. Returns the new count."""
    twist = relative_twist(pair, bodies[pair.a].direction, bodies[pair.b].direction)
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        count += write_probe(pair, contact, point_velocity(twist, vec(contact.arm)), step, probes[count])
    return count


@kernel
def _contact_slope(probes: Array, count: int, length: float) -> float:
    slope = 0.0
    for index in range(count):
        probe = probes[index]
        slope += normal_force(probe, probe.depth + length * probe.depth_rate) * probe.depth_rate
        if probe.cap > 0.0:
            rate = probe.trial_rate + length * probe.rate_squared
            slope += (
                capped(probe.trial_squared + length * (probe.trial_rate + rate), probe.cap)
                * rate
                * probe.give
            )
    return slope


@kernel
def step_length(probes: Array, count: int, start_slope: float, inertia: float) -> float:
    """Where the slope has nearly vanished, by the Illinois rule (Dowell and Jarratt, 1971)."""
    base = start_slope - _contact_slope(probes, count, 0.0)
    good_enough = -tuning.SEARCH_TOLERANCE * start_slope
    low, low_slope, high, high_slope = (
        0.0,
        start_slope,
        1.0,
        base + inertia + _contact_slope(probes, count, 1.0),
    )
    if high_slope <= good_enough or start_slope >= 0.0:
        return 1.0
    length, last_slope = 1.0, 0.0
    for _ in range(tuning.MAX_SEARCH_STEPS):
        length = low - low_slope * (high - low) / (high_slope - low_slope)
        slope = base + length * inertia + _contact_slope(probes, count, length)
        if abs(slope) <= good_enough:
            return length
        stalled = 0.25 if slope * last_slope > 0.0 else 1.0
        if slope < 0.0:
            low, low_slope, high_slope = length, slope, stalled * high_slope
        else:
            high, high_slope, low_slope = length, slope, stalled * low_slope
        last_slope = slope
    return low
