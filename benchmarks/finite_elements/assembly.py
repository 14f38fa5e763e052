"""A structure's potential energy and its derivatives, for coordinates (bodies, coordinates of each)."""

import numpy as np

from benchmarks.finite_elements.bodies import RIGID


class Assembly:
    def __init__(self, structure):
        self.bodies, self._axes = structure.bodies, np.array(structure.axes)
        self.shape = (len(self.bodies), RIGID + structure.model.shapes)
        self.masses = np.array([body.mass for body in self.bodies])
        self._starts = np.cumsum([0] + [len(body.linear) for body in self.bodies])
        sides = [(joint.line, joint.base) for joint in structure.joints]
        self._owners = np.array([[line.body for line in pair] for pair in sides])
        self._points = np.array([[self._starts[line.body] + line.points for line in pair] for pair in sides])
        self._linear = self._gather(body.linear for body in self.bodies)
        self._turning = self._gather(body.turning for body in self.bodies)[self._points[:, 1]]
        self._is_bent = np.arange(self.shape[1]) >= RIGID
        self._band = (np.ptp(self._owners, axis=1).max() + 1) * self.shape[1]

    def displacements(self, q):
        """(points, 3), and their derivatives by their own body's coordinates."""
        bent = self._gather(
            (body.quadratic.reshape(-1, len(own)) @ own).reshape(body.linear.shape)
            for body, own in zip(self.bodies, q, strict=True)
        )
        return self.first_order(self._linear + bent / 2, q), self._linear + bent

    def first_order(self, jacobians, step):
        return np.einsum("pin,pn->pi", jacobians, np.repeat(step, np.diff(self._starts), axis=0))

    def points_of(self, body):
        return slice(self._starts[body], self._starts[body + 1])

    def motion(self, q, moved):
        """What the contacts see, given the points' displacements."""
        turns = np.einsum("jpin,jn->jpi", self._turning, q[self._owners[:, 1]])
        return np.concatenate([moved[self._points[:, 0]] - moved[self._points[:, 1]], turns], axis=-1)

    def energy(self, q, gravity):
        """Of the bodies alone."""
        stretches = np.concatenate(
            [b.stretching @ own @ own / 2 for b, own in zip(self.bodies, q, strict=True)]
        )
        return ((q[:, RIGID:] ** 2).sum() + stretches @ stretches) / 2 - (self._weights(gravity) * q).sum()

    def rates(self, jacobians):
        """(joints, points, 6, 2 × coordinates): how each contact's motion changes with its two bodies."""
        rows = np.zeros((*self._turning.shape[:2], 6, 2, self.shape[1]))
        rows[:, :, :3, 0], rows[:, :, :3, 1] = jacobians[self._points[:, 0]], -jacobians[self._points[:, 1]]
        rows[:, :, 3:, 1] = self._turning
        return rows.reshape(*rows.shape[:3], -1)

    def on_bodies(self, rates, forces):
        """Forces at the contacts (joints, points, 6), as forces on the coordinates."""
        total = np.zeros(self.shape)
        np.add.at(total, self._owners, np.einsum("jpi,jpin->jn", forces, rates).reshape(len(rates), 2, -1))
        return total

    def derivatives(self, q, gravity, rates, contact_gradient, contact_hessian):
        """The whole gradient, and the whole Hessian as its lower bands."""
        size = self.shape[1]
        rows, weighted = (one.reshape(len(rates), -1, 2 * size) for one in (rates, contact_hessian @ rates))
        gradient = q * self._is_bent - self._weights(gravity) + self.on_bodies(rates, contact_gradient)
        pulls = np.zeros((self._starts[-1], 3))
        np.add.at(pulls, self._points, np.stack([contact_gradient[..., :3], -contact_gradient[..., :3]], 1))

        columns = np.zeros((len(q), self._band + size, size))  # Each body's, from its own rows down.
        for i, (body, own) in enumerate(zip(self.bodies, q, strict=True)):
            slopes = body.stretching @ own
            stretches = slopes @ own / 2
            gradient[i] += stretches @ slopes
            geometric = np.tensordot(pulls[self.points_of(i)] @ self._axes[i], body.quadratic)
            membrane = slopes.T @ slopes + np.tensordot(stretches, body.stretching, 1)
            columns[i, :size] = np.diag(self._is_bent) + geometric + membrane
        for j in np.flatnonzero(contact_hessian.any(axis=(1, 2, 3))):
            blocks, owners = (rows[j].T @ weighted[j]).reshape(2, size, 2, size), self._owners[j]
            high, low = owners.argmax(), owners.argmin()
            for row, column in ((0, 0), (1, 1), (high, low)):
                start = (owners[row] - owners[column]) * size
                columns[owners[column], start : start + size] += blocks[row, :, column]
        within = np.arange(size)[:, None]
        return gradient, columns[:, within + np.arange(self._band), within].reshape(-1, self._band).T

    def _weights(self, gravity):
        own = (gravity[:, None] @ self._axes)[:, 0]
        return np.pad(self.masses[:, None] * own, ((0, 0), (0, self.shape[1] - 3)))

    def _gather(self, arrays):
        """Every body's (points, 3, coordinates), in the world's axes."""
        return np.concatenate([axes @ array for axes, array in zip(self._axes, arrays, strict=True)])
