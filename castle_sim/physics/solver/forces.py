"""The contact law: forces as a function of the velocities at the end of the step.

Friction is a spring in series with a slider (Cundall and Strack, 1979). Its cap comes from the last step's
normal force, which keeps the cost convex: the lagged model of Castro, Han and Masterjohn (2023).
"""

import math

from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.lanes import Vec6, angular, linear, load, plus, store, vec6
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GRIP, GROUND, PRESSED, PRESSED_HARD, SLIPPING, STUCK
from castle_sim.physics.solver.vectors import (
    ZERO,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    norm,
    put,
    scale,
    sub,
    vec,
)


@inline
def relative_twist(pair: Record, twist_a: Array, twist_b: Array) -> Vec6:
    """The motion of `a` less that of `b`, at the centre of `a`."""
    other = load(twist_b, 0)
    swing = vec6(cross(angular(other), vec(pair.offset)), ZERO)
    return plus(load(twist_a, 0), -1.0, plus(other, 1.0, swing))


@inline
def point_velocity(twist: Vec6, arm: Vec) -> Vec:
    return add(linear(twist), cross(angular(twist), arm))


@inline
def normal_force(spring: Record, depth: float) -> float:
    """`spring` is a pair, or a probe."""
    soft = depth if depth > 0.0 else 0.0
    hard = depth - spring.hard_depth if depth > spring.hard_depth else 0.0
    return spring.stiffness * soft + spring.hard_stiffness * hard


@inline
def capped(trial_squared: float, cap: float) -> float:
    """The fraction of a trial force that friction can give."""
    return cap / math.sqrt(trial_squared) if trial_squared > cap * cap else 1.0


@inline
def _estimate_friction(contact: Record, trial: Vec, length: float) -> None:
    """For a slip: Newton's full step for the estimate, kept inside the cone. With no step, last step's."""
    estimate, inverse_size = vec(contact.preload), 1.0 / contact.cap
    if length > 0.0:
        before = vec(contact.trial)
        change = scale(1.0 / length, sub(trial, before))
        estimate = add(before, change)
        if contact.regime & SLIPPING:
            inverse_size = contact.inverse_trial
            estimate = add_scaled(estimate, -dot(before, change) * inverse_size, vec(contact.estimate))
    put(contact.estimate, scale(min(1.0 / norm(estimate), inverse_size), estimate))


@inline
def _secant(pair: Record, contact: Record, depth: float, length: float) -> float:
    """For a contact that has only just opened: the spring that would close it, and bear some load again.

    Most such contacts close in the next Newton step, which would overshoot if it took them for gone.
    """
    load = tuning.KEPT_FROM_STEP * contact.push
    if length > 0.0:
        load = tuning.KEPT_FROM_ITERATION * normal_force(pair, contact.depth)
    return load * pair.stiffness / (load - depth * pair.stiffness) if load > 0.0 else 0.0


@inline
def contact_force(
    pair: Record, contact: Record, velocity: Vec, step: float, length: float
) -> tuple[Vec, int]:
    """The force on `a` and the regime, after so much of a Newton step. Notes the depth and trial force."""
    normal = vec(contact.normal)
    parting = dot(normal, velocity)
    depth = -(contact.gap + step * parting)
    contact.secant = _secant(pair, contact, depth, length) if depth <= 0.0 else 0.0
    contact.depth = depth
    force = scale(normal_force(pair, depth), normal)
    regime = PRESSED * (depth > 0.0) + PRESSED_HARD * (depth > pair.hard_depth)
    if contact.cap > 0.0:
        sliding = add_scaled(velocity, -parting, normal)
        trial = add_scaled(vec(contact.preload), -contact.shear_stiffness * step, sliding)
        squared = dot(trial, trial)
        if squared > contact.cap * contact.cap:
            _estimate_friction(contact, trial, length)
            contact.inverse_trial = 1.0 / math.sqrt(squared)
            force, regime = add_scaled(force, contact.cap * contact.inverse_trial, trial), regime + SLIPPING
        else:
            force, regime = add(force, trial), regime + STUCK
        put(contact.trial, trial)
    return force, regime


@inline
def note_regimes(pair: Record, a: Record, b: Record, regimes: int, changes: int) -> None:
    """Given the bits that any of a pair's contacts has, and those that changed, outdate what they spoil."""
    if regimes and not pair.loaded and pair.b != GROUND:
        a.layout = b.layout = 0
    pair.loaded = regimes != 0
    # A slip's stiffness turns with its direction, so its factor is outdated even with no change of regime.
    if changes or regimes & SLIPPING:
        a.factor_expiry = b.factor_expiry = 0


@inline
def update_forces(pair: Record, bodies: Array, contacts: Array, step: float, length: float) -> None:
    """Work out a pair's forces at the current velocities, and correct both bodies' residuals."""
    a, b = bodies[pair.a], bodies[pair.b]
    twist = relative_twist(pair, a.velocity, b.velocity)
    total, torque, regimes, changes = ZERO, ZERO, 0, 0
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        if contact.cap == 0.0 and contact.regime == 0:  # Most are open, and stay so.
            parting = dot(vec(contact.normal), linear(twist)) + dot(vec(contact.moment), angular(twist))
            contact.depth = -(contact.gap + step * parting)
            if contact.depth <= 0.0:
                continue
        force, regime = contact_force(pair, contact, point_velocity(twist, vec(contact.arm)), step, length)
        total, torque = add(total, force), add(torque, cross(vec(contact.arm), force))
        regimes |= regime
        changes |= regime ^ contact.regime
        contact.regime = regime
    if not (regimes or pair.loaded):
        return
    note_regimes(pair, a, b, regimes, changes)
    wrench = vec6(scale(step, total), scale(step, torque))
    change = plus(wrench, -1.0, load(pair.wrench, 0))
    store(pair.wrench, 0, wrench)
    store(a.residual, 0, plus(load(a.residual, 0), -1.0, change))
    reaction = plus(change, 1.0, vec6(ZERO, cross(vec(pair.offset), linear(change))))
    store(b.residual, 0, plus(load(b.residual, 0), 1.0, reaction))


@inline
def remember_forces(pair: Record, hands: Array, contacts: Array) -> None:
    """Keep the solved forces, which set the next step's friction."""
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        contact.push = normal_force(pair, contact.depth)
        fraction = contact.cap * contact.inverse_trial if contact.regime & SLIPPING else 1.0
        shear = scale(fraction, vec(contact.trial)) if contact.cap > 0.0 else ZERO
        put(contact.shear, shear)
        if contact.feature == GRIP:
            hands[contact.rectangle_a].force = max(hands[contact.rectangle_a].force, norm(shear))
