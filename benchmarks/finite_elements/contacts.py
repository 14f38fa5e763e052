"""One-sided contacts with Coulomb friction, by stiff springs. Arrays are (joints, points, ...).

A contact's `motion` is six numbers: how far its point has moved from its base, and how that has turned.
"""

import numpy as np

from benchmarks.finite_elements.tower import STOCK, UP

NORMAL_STIFFNESS = 1e5  # N/m at each point.
SHEAR_STIFFNESS = 2e4


def dot(one, other):
    return (one * other).sum(axis=-1)


def outer(one, other):
    return one[..., :, None] * other[..., None, :]


class Contacts:
    """Friction's limits and planes are held while Newton's method runs, so that it has an energy to lower."""

    def __init__(self, joints, model):
        shape = (len(joints), model.points)
        self._friction = model.friction
        self._normal = np.array([joint.normal for joint in joints])[:, None]
        self._clearance = np.array([np.broadcast_to(joint.clearance, model.points) for joint in joints])
        self._is_ridge = np.array([joint.is_ridge for joint in joints])[:, None]
        # The second derivative of (rotation × normal)·shift. Two round edges have no face to turn.
        crossed = np.cross(np.eye(3), self._normal) * ~self._is_ridge[..., None]
        self._tilting = np.zeros((len(joints), 6, 6))
        self._tilting[:, 3:, :3], self._tilting[:, :3, 3:] = crossed, crossed.swapaxes(1, 2)
        self._anchors, self._directions = np.zeros((2, *shape, 3))
        self.limits = np.zeros(shape)
        self.update_friction(np.zeros((*shape, 6)))

    def pressures(self, motion):
        return NORMAL_STIFFNESS * np.maximum(-self._gaps(motion)[0], 0)

    def take_over(self, earlier, motion, grip):
        """Keep the friction of the first joints. The rest start unstrained, and can bear `grip` at first."""
        self._anchors = motion[..., :3].copy()
        self.update_friction(motion)
        self.limits[:] = grip
        if earlier is not None:
            old = slice(len(earlier.limits))
            self._anchors[old], self._directions[old] = earlier._anchors, earlier._directions
            self.limits[old] = earlier.limits

    def update_friction(self, motion):
        """Take friction's limits and planes from this motion. Returns the largest change in its force."""
        normals = self._gaps(motion)[1][..., :3]
        lengths = np.linalg.norm(normals, axis=-1)
        self._planes = np.eye(3) - outer(normals, normals) / lengths[..., None, None] ** 2
        wanted = SHEAR_STIFFNESS * self._slips(motion)[1]
        before, self.limits = self.limits, self._friction * self.pressures(motion) * lengths
        return np.abs(np.minimum(wanted, self.limits) - np.minimum(wanted, before)).max()

    def move_anchors(self, motion):
        """End an increment: what has slid stays slid."""
        slips, _, secants = self._slips(motion)
        self._anchors = motion[..., :3] - slips * secants[..., None] / SHEAR_STIFFNESS

    def energy(self, motion):
        _, lengths, secants = self._slips(motion)
        shear = secants * lengths
        normal = self.pressures(motion) ** 2 / (2 * NORMAL_STIFFNESS)
        return (normal + shear * (lengths - shear / (2 * SHEAR_STIFFNESS))).sum()

    def derivatives(self, motion):
        """The energy's gradient (..., 6) and Hessian (..., 6, 6)."""
        gaps, normals, curvatures = self._gaps(motion)
        pressures = self.pressures(motion)
        gradient = -pressures[..., None] * normals
        hessian = NORMAL_STIFFNESS * (gaps <= 0)[..., None, None] * outer(normals, normals)
        hessian -= pressures[..., None, None] * self._tilting[:, None]
        hessian[..., 2, 2] -= pressures * curvatures
        slips, lengths, secants = self._slips(motion)
        gradient[..., :3] += secants[..., None] * slips
        sliding = outer(self._directions, slips / lengths[..., None])
        sliding *= (secants < SHEAR_STIFFNESS)[..., None, None]
        hessian[..., :3, :3] += secants[..., None, None] * (self._planes - (sliding + sliding.mT) / 2)
        return gradient, hessian

    def follow(self, motion, change):
        """Track friction's directions as unknowns of their own (Chan, Golub and Mulet), or Newton zigzags."""
        slips, lengths, secants = self._slips(motion)
        step = dot(self._planes, change[..., None, :3])
        lengthening = dot(slips, step) / lengths * (secants < SHEAR_STIFFNESS)
        scale = np.maximum(lengths, self.limits / SHEAR_STIFFNESS)
        directions = (slips + step - self._directions * lengthening[..., None]) / scale[..., None]
        self._directions = directions / np.maximum(np.linalg.norm(directions, axis=-1, keepdims=True), 1)

    def _slips(self, motion):
        slips = dot(self._planes, (motion[..., :3] - self._anchors)[..., None, :])
        lengths = np.linalg.norm(slips, axis=-1) + 1e-18
        return slips, lengths, np.minimum(SHEAR_STIFFNESS, self.limits / lengths)

    def _gaps(self, motion):
        """Each gap, its gradient, and its second derivative by height.

        At a ridge, the lower edge rolls round the higher one and then slides down that wall's inner face.
        """
        height = motion[..., 2] * self._is_ridge
        slope = np.clip(height / STOCK.thickness, -np.tan(STOCK.lean), np.tan(STOCK.lean))
        rounding = slope * (height - slope * STOCK.thickness / 2)
        gradient = motion @ self._tilting
        gaps = self._clearance + dot(self._normal, motion[..., :3]) + dot(gradient, motion) / 2 + rounding
        gradient[..., :3] += self._normal + slope[..., None] * UP
        return gaps, gradient, (self._is_ridge & (abs(slope) < np.tan(STOCK.lean))) / STOCK.thickness
