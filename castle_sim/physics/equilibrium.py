"""The equations of balance for rigid bodies that touch, with friction, as one sparse matrix.

A contact's force is a sum of non-negative multiples of the edges of a pyramid inside its friction cone.
Forces are in units of the bodies' mean weight and arms in units of their mean size, to suit the solvers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csc_array

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.world import TABLE, Contacts
from castle_sim.units import MM, G

PYRAMID_EDGES = 8  # Friction is exact along these, and at most 8% low between them.
SAME_POINT = 0.5 * MM  # Contacts of two bodies this close, and
SAME_NORMAL = 0.1  # with normals this close, are one.


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """`matrix @ x` is the force and moment, six rows a body, of the multiples `x` of the pyramids' edges."""

    matrix: csc_array
    weights: Floats  # (bodies,), in units of `unit`.
    unit: float  # N
    first: Ints  # (contacts,): the body that each contact's force acts on,
    second: Ints  # and the one that takes its reaction, or `TABLE` for anything fixed.
    edges: Floats  # (columns, 3)
    contact_of: Ints  # (columns,)
    arm: float = 1.0  # m: the unit of the moments' arms.

    def body_force(self, per_weight: Sequence[float]) -> Floats:
        """(6 × bodies,): a force at each centre of mass, in proportion to its weight."""
        return np.outer(self.weights, [*per_weight, 0.0, 0.0, 0.0]).ravel()

    def body_moment(self, per_weight: Sequence[float]) -> Floats:
        """(6 × bodies,): a moment on each body, given in metres times its weight."""
        return np.outer(self.weights / self.arm, [0.0, 0.0, 0.0, *per_weight]).ravel()

    def forces(self, multiples: Floats) -> Floats:
        """(contacts, 3), in newtons."""
        forces = np.zeros((len(self.first), 3))
        np.add.at(forces, self.contact_of, multiples[:, None] * self.edges * self.unit)
        return forces


def distinct(contacts: Contacts) -> Contacts:
    """Of contacts that nearly coincide, only that with the least gap."""
    keys = np.column_stack(
        [contacts.first, contacts.second, contacts.point / SAME_POINT, contacts.normal / SAME_NORMAL]
    )
    order = np.argsort(contacts.gap, kind="stable")
    keep = np.zeros(len(order), bool)
    keep[order[np.unique(keys[order].round().astype(np.int64), axis=0, return_index=True)[1]]] = True
    return contacts.where(keep)


def equilibrium(
    shapes: Sequence[Shape], poses: Poses, contacts: Contacts, friction: Floats, bodies: Ints
) -> Equilibrium:
    """The equations for some of the bodies, renumbered from 0. Whatever else they touch is held fixed.

    `friction` has one coefficient for each contact.
    """
    numbers = np.full(len(shapes) + 1, TABLE)  # The last entry is the table's own.
    numbers[bodies] = np.arange(len(bodies))
    involved = (numbers[contacts.first] != TABLE) | (numbers[contacts.second] != TABLE)
    contacts = contacts.where(involved)
    first, second = numbers[contacts.first], numbers[contacts.second]
    pyramids = _pyramids(contacts.normal, poses.rotation[contacts.first], friction[involved])
    # Without friction all the edges are the normal, and one will do.
    contact_of, edge = np.nonzero((friction[involved, None] > 0) | (np.arange(PYRAMID_EDGES) == 0))
    edges, points = pyramids[contact_of, edge], contacts.point[contact_of]

    own = [shapes[body] for body in bodies]
    centres = poses[bodies].apply([shape.centre_of_mass for shape in own])
    size = float(np.mean([shape.radius for shape in own]))
    weights = np.array([shape.mass for shape in own]) * G
    action, reaction = (
        _wrenches(body, (points - centres[body]) / size, edges, len(own))
        for body in (first[contact_of], second[contact_of])
    )
    unit = float(weights.mean())
    matrix = csc_array(action - reaction)
    return Equilibrium(matrix, weights / unit, unit, first, second, edges, contact_of, size)


def _pyramids(normals: Floats, rotations: Floats, friction: Floats) -> Floats:
    """Each pyramid is squared up with a body's own axes, so that turning a whole castle changes nothing."""
    crossed = np.cross(normals[:, None], rotations.swapaxes(1, 2))
    lengths = np.linalg.norm(crossed, axis=2)
    # The first axis that is well clear of the normal: one of three always is.
    best = np.arange(len(normals)), (lengths > 0.8).argmax(axis=1)
    one = crossed[best] / lengths[best][:, None]
    other = np.cross(normals, one)
    angles = np.arange(PYRAMID_EDGES)[:, None] * (2 * np.pi / PYRAMID_EDGES)
    around = np.cos(angles) * one[:, None] + np.sin(angles) * other[:, None]
    return normals[:, None] + friction[:, None, None] * around


def _wrenches(body: Ints, arms: Floats, edges: Floats, bodies: int) -> coo_array:
    """What each edge does to the body on one side of its contact."""
    wrenches = np.concatenate([edges, np.cross(arms, edges)], axis=1)
    column, component = np.nonzero((np.abs(wrenches) > 1e-12) & (body != TABLE)[:, None])
    rows = 6 * body[column] + component
    return coo_array((wrenches[column, component], (rows, column)), shape=(6 * bodies, len(body)))
