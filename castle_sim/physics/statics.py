"""What balance alone says about bodies at rest: whether they can stand, and what they can bear.

These are linear programmes, which ask only whether some set of contact forces balances every body.
That is the lower-bound theorem of limit analysis. With Coulomb friction it may overrate what is borne.
"""

import math
from typing import NamedTuple

import clarabel
import numpy as np
from scipy.sparse import csc_array, diags_array, eye_array, hstack, vstack

from castle_sim.arrays import Bools, Floats
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.physics.equilibrium import Equilibrium
from castle_sim.physics.world import DivergedError

UP = (0.0, 0.0, 1.0)
HELD = 0.999  # Of a body's weight. Less than all of it allows for the solver's tolerance.
MOVING = 1e-3  # Of the fastest body's speed, in a mechanism.
REACHED = 1e-6  # A load that is borne to within this share of the most that is asked for moves nothing.


class StaticLimit(NamedTuple):
    """The largest steady acceleration of the support, and how the bodies then begin to move."""

    g: float
    moving: Bools
    giving_way: Bools  # The moving bodies that slip, tip or lift at one of their contacts.


class _Solution(NamedTuple):
    forces: Floats  # Along the pyramids' edges.
    multiples: Floats  # Of the loads.
    velocities: Floats  # The dual variables: how the bodies give way.


def unsupported(balance: Equilibrium) -> Bools:
    """The bodies whose weight no contact forces can hold. None is marked if the whole can stand."""
    count = len(balance.weights)
    each_weight = csc_array(
        (balance.weights, (6 * np.arange(count) + 2, np.arange(count))), (6 * count, count)
    )
    return _solve(balance, -each_weight, np.zeros(6 * count), most=1.0).multiples < HELD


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
    _, (borne,), velocities = _solve(balance, csc_array(load[:, None]), balance.body_force(UP), most)
    if borne > (1 - REACHED) * most:
        borne, velocities = most, np.zeros_like(velocities)
    speeds = np.abs(velocities).reshape(-1, 6).max(axis=1)
    moving = speeds > MOVING * speeds.max()
    parting = balance.contact_of[np.abs(balance.matrix.T @ velocities) > MOVING * speeds.max()]
    is_parting = np.isin(np.arange(len(speeds)), [balance.first[parting], balance.second[parting]])
    # A card that turns on a rounded edge parts from nothing.
    giving_way = moving & is_parting if (moving & is_parting).any() else moving
    return StaticLimit(float(borne), moving, giving_way)


def resting_forces(balance: Equilibrium) -> Floats:
    """(contacts, 3): of all the forces that hold bodies still, the most even, as equal springs would give."""
    nothing = csc_array((balance.matrix.shape[0], 0))
    return balance.forces(_solve(balance, nothing, balance.body_force(UP), 0.0, springs=1.0).forces)


def _solve(
    balance: Equilibrium, loads: csc_array, wanted: Floats, most: float, springs: float = 0.0
) -> _Solution:
    """Maximise Σy - springs · |x|² / 2, with `matrix @ x + loads @ y = wanted`, x ≥ 0 and 0 ≤ y ≤ `most`.

    Clarabel's interior-point method (Goulart and Chen, 2024) takes a time that is about linear in the bodies.
    """
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.direct_solve_method = False, "qdldl"
    rows, edges = balance.matrix.shape
    # Bodies in exact balance leave the equations no room for rounding. A second try gives them some.
    for slack in (eye_array(rows, format="csc")[:, :columns] for columns in (0, rows)):
        stop_if_cancelled()
        counts = edges, slack.shape[1], loads.shape[1]
        lows, highs = np.repeat([0.0, HELD - 1, 0.0], counts), np.repeat([1 - HELD, most], counts[1:])
        each = eye_array(len(lows), format="csr")
        found = clarabel.DefaultSolver(
            diags_array(np.repeat([springs, springs, 0.0], counts), format="csc"),
            np.repeat([0.0, 0.0, -1.0], counts),
            vstack([hstack([balance.matrix, slack, loads]), -each, each[edges:]], format="csc"),
            np.concatenate([wanted, -lows, highs]),
            [clarabel.ZeroConeT(rows), clarabel.NonnegativeConeT(len(lows) + len(highs))],
            settings,
        ).solve()
        if found.status in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
            forces, _, multiples = np.split(np.array(found.x), np.cumsum(counts[:2]))
            return _Solution(forces, multiples.clip(0.0, most), np.array(found.z[:rows]))
    raise DivergedError(f"the statics could not be solved: {found.status}")
