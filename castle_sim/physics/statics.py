"""What balance alone says about bodies at rest: whether they can stand, and what they can bear.

These are linear programmes, which ask only whether some set of contact forces balances every body.
That is the lower-bound theorem of limit analysis. With Coulomb friction it may overrate what is borne.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq, linprog
from scipy.sparse import csc_array, eye_array, hstack
from scipy.sparse.linalg import spsolve

from castle_sim.arrays import Bools, Floats
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.physics.equilibrium import Equilibrium
from castle_sim.physics.world import DivergedError

UP = (0.0, 0.0, 1.0)
HELD = 0.999  # Of a body's weight. Less than all of it allows for the solver's tolerance.
MOVING = 1e-3  # Of the fastest body's speed, in a mechanism.
BALANCED = 1e-4  # Of the mean weight: what `resting_forces` may leave unbalanced.
SOFTNESS = 1e-8  # Keeps Newton's matrix regular while a body has too few contacts in use.
MOST_NEWTON_STEPS = 200


class StaticLimit(NamedTuple):
    """The largest steady acceleration of the support, and how the bodies then begin to move."""

    g: float
    moving: Bools
    giving_way: Bools  # The moving bodies that slip, tip or lift at one of their contacts.


def unsupported(balance: Equilibrium) -> Bools:
    """The bodies whose weight no contact forces can hold. None is marked if the whole can stand."""
    count = len(balance.weights)
    each_weight = csc_array(
        (balance.weights, (6 * np.arange(count) + 2, np.arange(count))), (6 * count, count)
    )
    shares = _maximise(balance, -each_weight, np.zeros(6 * count), most=1.0).x[-count:]
    return shares < HELD


def limit(balance: Equilibrium, direction: float, most: float) -> StaticLimit:
    """The limit for bodies that can stand, when the support accelerates along a heading; `most` g at most."""
    inertia = balance.body_force((-math.cos(direction), -math.sin(direction), 0.0))
    return greatest(balance, inertia, most)


def on_a_knife_edge(balance: Equilibrium, offset: float) -> Bools:
    """Of bodies that can stand, those that tip if every weight acts `offset` metres to one side."""
    tipping = np.zeros(len(balance.weights), bool)
    for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        share, _, giving_way = greatest(balance, balance.body_moment((-y * offset, x * offset, 0.0)), 1.0)
        if share < HELD:
            tipping |= giving_way
    return tipping


def greatest(balance: Equilibrium, load: Floats, most: float) -> StaticLimit:
    """The greatest multiple of a load that can be borne besides the bodies' weight."""
    solution = _maximise(balance, csc_array(load[:, None]), balance.body_force(UP), most)
    # The dual variables are the bodies' velocities as they give way.
    velocities = solution.eqlin.marginals
    speeds = np.abs(velocities).reshape(-1, 6).max(axis=1)
    moving = speeds > MOVING * speeds.max()
    parting = balance.contact_of[np.abs(balance.matrix.T @ velocities) > MOVING * speeds.max()]
    is_parting = np.isin(np.arange(len(speeds)), [balance.first[parting], balance.second[parting]])
    # A card that turns on a rounded edge parts from nothing.
    giving_way = moving & is_parting if (moving & is_parting).any() else moving
    return StaticLimit(max(0.0, float(solution.x[-1])), moving, giving_way)


def resting_forces(balance: Equilibrium) -> Floats:
    """(contacts, 3): of all the forces that hold bodies still, the most even, as equal springs would give.

    This is the least |x|² with `matrix @ x = weights` and x ≥ 0, by Newton's method on its dual.
    """
    matrix, wanted = balance.matrix, balance.body_force(UP)
    sag = np.zeros(len(wanted))
    for _ in range(MOST_NEWTON_STEPS):
        squeeze = matrix.T @ sag
        residual = wanted - matrix @ np.maximum(squeeze, 0.0)
        if np.abs(residual).max() < BALANCED:
            break
        pressed = matrix[:, squeeze >= 0]
        step = spsolve(csc_array(pressed @ pressed.T + SOFTNESS * eye_array(len(sag))), residual)
        sag += step * _step_length(squeeze, matrix.T @ step, float(wanted @ step))
    return balance.forces(np.maximum(matrix.T @ sag, 0.0))


def _step_length(squeeze: Floats, change: Floats, work: float) -> float:
    """How much of a Newton step to take: as far as the energy falls."""

    def slope(length: float) -> float:
        return float(np.maximum(squeeze + length * change, 0.0) @ change) - work

    return 1.0 if slope(1.0) <= 0 or slope(0.0) >= 0 else brentq(slope, 0.0, 1.0, xtol=1e-14)


def _maximise(balance: Equilibrium, loads: csc_array, wanted: Floats, most: float) -> Any:
    """The greatest sum of multiples y of the columns of `loads`, with `matrix @ x + loads @ y = wanted`."""
    # Bodies in exact balance leave the equations no room for rounding. A second try gives them some.
    for slack in (eye_array(len(wanted), format="csc")[:, :columns] for columns in (0, len(wanted))):
        counts = balance.matrix.shape[1], slack.shape[1], loads.shape[1]
        problem = {
            "c": np.repeat([0.0, 0.0, -1.0], counts),
            "A_eq": hstack([balance.matrix, slack, loads], format="csc"),
            "b_eq": wanted,
            "bounds": np.repeat([(0.0, np.inf), (HELD - 1, 1 - HELD), (0.0, most)], counts, axis=0),
        }
        for method in ("highs-ipm", "highs-ds"):
            stop_if_cancelled()
            solution = linprog(**problem, method=method, options={"presolve": False})
            if solution.success:
                return solution
    raise DivergedError(f"the statics could not be solved: {solution.message}")
