"""Follow a structure's equilibrium as a sideways acceleration rises, until there is none."""

from copy import copy

import numpy as np
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded

from benchmarks.finite_elements.assembly import Assembly
from benchmarks.finite_elements.contacts import Contacts, dot
from castle_sim.units import MM, G

FALLEN = 15 * MM  # A tower that moves this far in one fine increment is falling.
FINE, COARSE = 0.001, 0.005  # g
LURCH = 3 * MM  # After a coarse increment that moves it this far, go back and use fine ones.
LONGEST_STEP = 2 * MM
SETTLED = 1e-4 * MM  # Newton's step is shorter than this,
FRICTION_SETTLED = 1e-4  # and no friction changes by more, in N.
ROUND = 8  # Newton's steps, at most, between updates of the friction.
FREE_ROUNDS = 3  # At first friction's limits are out of date, so what slides may come back.
MOST_ROUNDS = 150
LEAST_DRAG = 1e-3  # N/m. It shortens Newton's steps where nothing else would, and is no part of the energy.
ARM = 50 * MM  # Turns a rotation into a length.


class Equilibrium:
    def __init__(self, structure):
        self.structure, self.assembly = structure, Assembly(structure)
        self.contacts = Contacts(structure.joints, structure.model)
        self.q = np.zeros(self.assembly.shape)
        self.iterations = 0

    def fork(self):
        twin = copy(self)
        twin.contacts = copy(self.contacts)
        return twin

    def settle(self, sideways, weight=1.0, reach=FALLEN):
        """Go downhill to a stable equilibrium, under an acceleration along y in g. False if it falls."""
        gravity = G * np.array([0.0, -sideways, -weight])
        start = self.assembly.displacements(self.q)[0]
        for attempt in range(MOST_ROUNDS):
            is_still = any(self._descend(gravity) for _ in range(ROUND))
            moved = self.assembly.displacements(self.q)[0]
            if abs(moved - start).max() > reach:
                return False
            motion = self.assembly.motion(self.q, moved)
            if attempt >= FREE_ROUNDS:
                self.contacts.move_anchors(motion)
            if self.contacts.update_friction(motion) < FRICTION_SETTLED and is_still:
                self.contacts.move_anchors(motion)
                return True
        raise RuntimeError(f"The tower neither settled nor fell at {sideways:.4f} g.")

    def out_of_level(self, floor):
        """From a floor's lowest point to its highest."""
        body = self.structure.floors[floor]
        return np.ptp(self.structure.bodies[body].heights @ self.q[body])

    def _descend(self, gravity):
        """One step of Newton's method. True if it was at a minimum already."""
        self.iterations += 1
        assembly, contacts, q = self.assembly, self.contacts, self.q
        moved, jacobians = assembly.displacements(q)
        motion, rates = assembly.motion(q, moved), assembly.rates(jacobians)
        forces, springs = contacts.derivatives(motion)
        gradient, bands = assembly.derivatives(q, gravity, rates, forces, springs)
        solve, is_stable = _factored(bands, q.shape)
        step = solve(-gradient)
        linear = assembly.first_order(jacobians, step)
        if (length := abs(linear).max()) < SETTLED and is_stable:
            return True
        contacts.follow(motion, assembly.motion(step, linear))
        # A straight step would drive turning cards into each other, so it is curved to keep the gaps.
        excess = assembly.motion(0 * q, assembly.displacements(q + step)[0] - moved - linear)
        curve = solve(-assembly.on_bodies(rates, dot(springs, excess[..., None, :])))
        before = assembly.energy(q, gravity) + contacts.energy(motion)
        for share in LONGEST_STEP / max(length, LONGEST_STEP) * 0.4 ** np.arange(15):
            self.q = q + share * step + share**2 * curve
            motion = assembly.motion(self.q, assembly.displacements(self.q)[0])
            if assembly.energy(self.q, gravity) + contacts.energy(motion) < before:
                break
        return False


def _factored(bands, shape):
    """A solver with the first body, the ground, held still; and whether the Hessian was positive definite."""
    bodies, size = shape
    lengths = np.tile(np.where(np.arange(size) < 3, 1.0, ARM), bodies - 1)
    diagonal, drag = bands[0, size:].copy(), LEAST_DRAG
    while True:
        bands[0, size:] = diagonal + drag * lengths**2
        try:
            factor = cholesky_banded(bands[:, size:], lower=True, check_finite=False)
            break
        except LinAlgError:
            drag *= 10

    def solve(forces):
        free = cho_solve_banded((factor, True), forces[1:].ravel(), check_finite=False)
        return np.pad(free, (size, 0)).reshape(shape)

    return solve, drag == LEAST_DRAG


def acceleration_borne(structure):
    """In g, and how far the first ceiling is out of level at rest. Both are None if it cannot stand."""
    state = Equilibrium(structure)
    if not all(state.settle(0.0, weight) for weight in (0.1, 0.4, 0.7, 1.0)):
        return None, None
    sag, borne = state.out_of_level(1), 0.0
    for increment, reach in ((COARSE, LURCH), (FINE, FALLEN)):
        while (trial := state.fork()).settle(borne + increment, reach=reach):
            state, borne = trial, borne + increment
    return borne + FINE / 2, sag
