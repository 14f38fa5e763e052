"""Cards condensed onto their contact points, with motion exact to the second order.

A body's coordinates are its shift, its rotation vector, and the amounts of bent shapes of unit stiffness.
"""

from dataclasses import dataclass, replace

import numpy as np

RIGID = 6
NUDGE = 1e-5  # m, for slopes by central differences.
SELF_STRESSES = 30


@dataclass(frozen=True)
class Body:
    """Its points move by linear·q + ½ q·quadratic·q, and its centre of mass by q[:3]."""

    mass: float
    linear: np.ndarray  # (points, 3, coordinates)
    quadratic: np.ndarray  # (points, 3, coordinates, coordinates)
    turning: np.ndarray  # (points, 3, coordinates): the rotation of the surface at each point.
    stretching: np.ndarray  # (n, coordinates, coordinates): the membrane's energy is ½ Σ (½ q·S·q)².


def rigid_body(mass, arms, shapes):
    """With points at `arms` from its centre of mass. Its bent shapes move nothing."""
    size, eye = RIGID + shapes, np.eye(3)
    linear, turning = np.zeros((2, len(arms), 3, size))
    linear[:, :, :3] = turning[:, :, 3:RIGID] = eye
    linear[:, :, 3:RIGID] = np.cross(eye, arms[:, None]).swapaxes(1, 2)
    twice = np.cross(eye[:, None], np.cross(eye, arms[:, None])[:, None]).transpose(0, 3, 1, 2)
    quadratic = np.zeros((len(arms), 3, size, size))
    quadratic[:, :, 3:RIGID, 3:RIGID] = (twice + twice.swapaxes(2, 3)) / 2
    return Body(mass, linear, quadratic, turning, np.zeros((0, size, size)))


def plate_body(plate, places, shapes, thickness=None):
    """In its own axes. Given a thickness, it also resists the stretching that double curvature needs."""
    mass = 4 * plate.half.prod() * plate.areal_density
    probes = plate.at(places)
    # With its weight doubled at the contacts, the lowest vibrations hold the shapes that loads there cause.
    frequencies, bent = plate.vibrations(shapes, probes.T @ probes * mass / len(places))
    bent = plate.levelled(bent / frequencies)
    body = rigid_body(mass, np.pad(places, ((0, 0), (0, 1))), shapes)
    deflections = probes @ bent
    by_x, by_y = (
        (plate.at(places + d) - plate.at(places - d)) @ bent / (2 * NUDGE) for d in NUDGE * np.eye(2)
    )
    body.linear[:, 2, RIGID:] = deflections
    body.turning[:, 0, RIGID:], body.turning[:, 1, RIGID:] = by_y, -by_x
    for axis, rotation, sign in ((0, 4, 1), (1, 3, -1)):  # A deflection turns with its card.
        body.quadratic[:, axis, rotation, RIGID:] = sign * deflections
        body.quadratic[:, axis, RIGID:, rotation] = sign * deflections
    # By reciprocity, a point is drawn in by the geometric stiffness of a unit pull on it.
    pulled = plate.reduced_geometric_stiffness(plate.membrane_forces(places), bent)
    body.quadratic[:, :2, RIGID:, RIGID:] = -pulled
    if thickness is None:
        return body
    stretching = plate.reduced_geometric_stiffness(plate.self_stresses(thickness, SELF_STRESSES), bent)
    return replace(body, stretching=np.pad(stretching, ((0, 0), (RIGID, 0), (RIGID, 0))))
