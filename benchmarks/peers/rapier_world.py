"""Rapier behind the `World` protocol, as far as the benchmarks need it. It is no engine of the product."""

from dataclasses import dataclass

import numpy as np
import rapier3d as rapier

from castle_sim.cards.poses import Poses, matrices, quaternions
from castle_sim.physics.world import DivergedError, Frames
from castle_sim.units import MM

from .stopwatch import Stopwatch

# Its tolerances suit objects of about one unit, so it works in centimetres and grams.
LENGTH, MASS = 100.0, 1000.0
LEAST_FRICTION = 1e-9  # The table's multiplies a card's, which must not be zero if the table is to grip.
FASTEST = 100.0  # m/s. Its own limit, in these units, would slow a card that falls a metre.


@dataclass(frozen=True)
class Rapier:
    """Settings. Those that are not here are Rapier's own. Nothing sleeps, as in the card solver."""

    step_ms: float
    substeps: int
    iterations: int  # In each substep.
    contact_hz: float = 450
    damping: float = 5  # Of a contact, as a share of critical.
    prediction_mm: float = 3  # Contacts are found this far ahead, which keeps thin cards from crossing.
    allowed_mm: float = 0.005  # The overlap that it leaves alone.
    recycle_mm: float = 0.05  # Cards that have moved less keep their contact points.
    coulomb: bool = False  # Friction at every point, in place of once for each pair of faces.
    friction_in_bias_pass: bool = False

    def world(self, friction, table_friction):
        return RapierWorld(friction, table_friction, self)

    def parameters(self):
        chosen = rapier.IntegrationParameters()
        chosen.dt = self.step_ms / 1000
        chosen.num_solver_iterations, chosen.num_internal_pgs_iterations = self.substeps, self.iterations
        softness = rapier.SpringCoefficients(self.contact_hz, self.damping)
        chosen.contact_softness = chosen.static_contact_softness = softness
        chosen.normalized_prediction_distance = self.prediction_mm * MM * LENGTH
        chosen.normalized_allowed_linear_error = self.allowed_mm * MM * LENGTH
        chosen.normalized_contact_recycle_distance = self.recycle_mm * MM * LENGTH
        chosen.contact_recycling = self.recycle_mm > 0
        chosen.normalized_max_linear_velocity = FASTEST * LENGTH
        chosen.friction_model = getattr(rapier.FrictionModel, "COULOMB" if self.coulomb else "SIMPLIFIED")
        chosen.friction_in_bias_pass = self.friction_in_bias_pass
        return chosen


def _scaled(vector, scale=LENGTH):
    return tuple((vector * scale).tolist())


def _rotation(matrix):
    return rapier.Rotation3.from_quaternion(*np.roll(quaternions(matrix), 1).tolist())


def _isometry(pose):
    return rapier.Isometry3(_scaled(pose.position), _rotation(pose.rotation))


class RapierWorld:
    bends, unconverged_steps, air = False, 0, None

    @property
    def creased(self):
        return np.zeros(len(self._handles), bool)

    def __init__(self, friction, table_friction, settings):
        self.step_s = self.own_step_s = settings.step_ms / 1000
        self.stopwatch, self._friction = Stopwatch(), max(friction, LEAST_FRICTION)
        self._handles, self._grip = [], None
        self._use(rapier.PhysicsWorld())
        self._world.integration_parameters = settings.parameters()
        table = rapier.Collider.halfspace((0.0, 0.0, 1.0)).friction(table_friction / self._friction)
        self._world.add_collider(table.friction_combine_rule(rapier.CoefficientCombineRule.MULTIPLY))

    def add(self, shape, pose, material=None):
        principal = shape.principal_frame
        inertia = rapier.MassProperties(
            _scaled(principal.position),
            shape.mass * MASS,
            _scaled(shape.principal_inertia, MASS * LENGTH**2),
            _rotation(principal.rotation),
        )
        body = rapier.RigidBody.dynamic().position(_isometry(pose)).additional_mass_properties(inertia)
        boxes = [
            rapier.Collider.cuboid(*_scaled(half)).position(_isometry(shape.rectangles[index]))
            for index, half in enumerate(shape.half_extents)
        ]
        colliders = [box.density(0.0).friction(self._friction) for box in boxes]
        self._handles.append(self._world.add_body(body.can_sleep(False).gyroscopic_forces(True), colliders))
        return len(self._handles) - 1

    def remove(self, body):
        self.hold(None)
        self._body(body).is_enabled = False

    def move(self, body, pose):
        moved = self._body(body)
        moved.position, moved.linvel, moved.angvel = _isometry(pose), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)

    def hold(self, grip, hand=0):
        if self._grip is not None:
            self._let_go(self._body(self._grip.body))
        self._grip, self._held_s = grip, 0.0

    def poses(self):
        bodies = map(self._body, range(len(self._handles)))
        places = np.reshape([(*body.translation, *body.rotation.quaternion) for body in bodies], (-1, 7))
        return Poses(places[:, :3] / LENGTH, matrices(places[:, 3:]))

    def save(self):
        """The bodies must be the same when it is restored."""
        return self._world.snapshot()

    def restore(self, state):
        self._use(rapier.PhysicsWorld.restore(state))

    def step(self, support, frames=1, wind=None):
        seen, grip_force = [], np.zeros(frames)
        for frame, gravities in enumerate(np.split(support.gravity * LENGTH, frames)):
            for gravity in gravities.tolist():
                self._world.gravity = gravity
                if self._grip is not None:
                    grip_force[frame] = max(grip_force[frame], self._apply_grip())
                self._step()
            seen.append(self.poses())
        poses = Poses.stack(seen)
        if not np.isfinite(poses.position).all():
            raise DivergedError("Rapier found a place that is no finite number")
        return Frames(poses, grip_force)

    def _use(self, world):
        world.set_num_threads(1)
        self._world, self._step = world, self.stopwatch.timing(world.step)

    def _body(self, body):
        return self._world.rigid_bodies[self._handles[body]]

    @staticmethod
    def _let_go(held):
        held.reset_forces()
        held.reset_torques()

    def _apply_grip(self):
        grip, held = self._grip, self._body(self._grip.body)
        self._held_s += self.step_s
        point = held.position.transform_point(_scaled(grip.point))
        force = grip.stiffness * (grip.target + self._held_s * grip.velocity - np.array([*point]) / LENGTH)
        force *= grip.max_force / max(np.linalg.norm(force), grip.max_force)
        self._let_go(held)
        held.add_force_at_point(_scaled(force, MASS * LENGTH), point)
        return np.linalg.norm(force)
