"""Follow a structure's equilibrium as a sideways acceleration rises, until there is none."""

from copy import copy

import numpy as np
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded

from benchmarks.finite_elements.assembly import Assembly
from benchmarks.finite_elements.bodies import RIGID
from benchmarks.finite_elements.contacts import Contacts, dot
from benchmarks.finite_elements.tower import UP
from castle_sim.units import MM, G

FALLEN = 40 * MM  # In one fine increment. A tower can lurch by half of this and find another balance.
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
LETTING_GO = (0.25, 1.0)  # Shares of a new course's weight.
GRIP = 1e-3  # N at each new point, until its pressure is known. With none, feet would slide to their tabs.
PINCH = 100.0  # How much more a hand cares to close a tent's ridge than to fit its feet to the floor.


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

    def place_on(self, below):
        """Start from a lower tower's equilibrium, or from none, with the new cards flat and just touching."""
        count, first = (len(below.q), len(below.structure.joints)) if below else (1, 0)
        if below:
            self.q[:count] = below.q
        for _ in range(2):
            self._fit(count, first)
        upward = np.array([joint.normal[2] for joint in self.structure.joints])[:, None]
        overlap = -(upward * self._motion()[..., 2])[first:].min()
        self.q[count:, :3] += overlap * UP @ np.array(self.structure.axes[count:])
        self.contacts.take_over(below and below.contacts, self._motion(), GRIP)

    def settle(self, sideways, weight=1.0, reach=FALLEN):
        """Go downhill to a stable equilibrium, under an acceleration along y in g. False if it falls.

        `weight` is the share of its own that each body feels.
        """
        gravity = G * np.reshape(weight, (-1, 1)) * np.array([0.0, -sideways, -1.0])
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

    def _motion(self):
        return self.assembly.motion(self.q, self.assembly.displacements(self.q)[0])

    def _fit(self, first_body, first_joint):
        """Move the later bodies rigidly to close the later joints, by a step of Gauss and Newton's method."""
        assembly, joints = self.assembly, self.structure.joints[first_joint:]
        units = np.eye(self.q.size).reshape(*self.q.shape, -1)[first_body:, :RIGID].reshape(-1, *self.q.shape)
        jacobians = assembly.displacements(self.q)[1]
        motions = [assembly.motion(unit, assembly.first_order(jacobians, unit)) for unit in units]
        weights = np.array([PINCH if joint.is_ridge else 1.0 for joint in joints])[:, None, None]
        misfit, *columns = (
            (weights * one[first_joint:, :, :3]).ravel() for one in (self._motion(), *motions)
        )
        self.q -= np.tensordot(np.linalg.lstsq(np.transpose(columns), misfit)[0], units, 1)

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
            if assembly.energy(self.q, gravity) + contacts.energy(self._motion()) < before:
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


def built(structure):
    """At rest, or None if it falls. It goes up course by course, as friction remembers the order.

    Under a weight that came on all at once, a ceiling would tie its tents together before their floor sagged.
    """
    below, count = None, 1
    for course in structure.courses:
        state = Equilibrium(structure.first(course))
        state.place_on(below)
        is_new = np.arange(course) >= count
        if not all(state.settle(0.0, np.where(is_new, share, 1.0)) for share in LETTING_GO):
            return None
        below, count = state, course
    return below


def acceleration_borne(structure):
    """In g, or None if it cannot stand."""
    state = built(structure)
    if state is None:
        return None
    borne = 0.0
    for increment, reach in ((COARSE, LURCH), (FINE, FALLEN)):
        while (trial := state.fork()).settle(borne + increment, reach=reach):
            state, borne = trial, borne + increment
    return borne + FINE / 2
