"""PyBullet as a `World`: the independent reference for the card solver."""

import math
import os
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, matrices, quaternions
from castle_sim.cards.shapes import Shape
from castle_sim.errors import InputError, import_extra
from castle_sim.physics.air import Air, Wind
from castle_sim.physics.world import (
    TABLE,
    Contacts,
    DivergedError,
    Frames,
    Grip,
    Load,
    SupportMotion,
    TableTop,
)

if TYPE_CHECKING:
    from castle_sim.physics.solver.air.applied import AirForces

STEP = 1 / 4000  # s
# Bullet's tolerances suit objects of about one unit, so it works in centimetres and grams.
LENGTH, MASS = 100.0, 1000.0
FORCE = LENGTH * MASS
MOST_RECTANGLES = 16  # PyBullet silently drops the rest of a compound shape.
TABLE_HALF_SIZE = (1e5, 1e5, 10.0)  # A box, because a plane gives only one new contact a step.
LEAST_FRICTION = 1e-9  # Frictions multiply, so a card's must not be zero if the table is to grip.
# Boxes have contacts only while they overlap, so a card that gains a whole thickness on another in one step
# comes out on its far side. Such steps are taken in parts.
MAX_PASSING = 0.7  # of the thickness, in one part
MAX_PARTS = 16
LOOK_EVERY = 20  # steps, since reading every velocity costs as much as a step
AIR_STEP = 2e-3  # s: for the same reason, the air's forces are worked out this often.
SOLVER = {
    "numSolverIterations": 40,
    "solverResidualThreshold": 0,
    "contactERP": 0.5,
    "frictionERP": 0.9,
    "warmStartingFactor": 0.1,
    "contactSlop": 0,
    "useSplitImpulse": 0,
    "deterministicOverlappingPairs": 1,
}

Push = tuple[int, list[float], list[float]]  # A handle, a force and a torque, in PyBullet's units.


@contextmanager
def _without_banner() -> Iterator[None]:
    """PyBullet prints its build time from C, where `sys.stderr` cannot catch it."""
    sys.stderr.flush()
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)


with _without_banner():
    pybullet = import_extra("pybullet", "bullet", "The engine 'bullet'")


class _Client:
    """PyBullet's functions, bound to a private simulation that ends with this object."""

    def __init__(self) -> None:
        self._id = pybullet.connect(pybullet.DIRECT)
        weakref.finalize(self, pybullet.disconnect, self._id)

    def __getattr__(self, name: str) -> Any:
        function = self.__dict__[name] = partial(getattr(pybullet, name), physicsClientId=self._id)
        return function


def _own_friction(material: Material) -> float:
    return math.sqrt(max(material.friction, LEAST_FRICTION))


class BulletWorld:
    """See `World`. PyBullet moves each body's principal frame."""

    own_step_s = STEP
    bends = False
    unconverged_steps = 0  # It takes a fixed number of iterations, and does not say how well they did.
    _own_frames: Poses  # Each body's own frame, seen from its principal frame.
    _grips: dict[int, Grip]  # By hand, as is
    _held_s: dict[int, float]  # the time since each was set.
    _loads: list[Load]
    _parts: int
    _steps_until_look: int
    _air_forces: "AirForces | None"  # None once the bodies or the air have changed.

    def __init__(self, friction: float, table_friction: float, step_s: float | None = None) -> None:
        self.step_s = step_s or STEP
        self._material = Material(friction, table_friction)
        self._air: Air | None = None
        self._top: TableTop | None = None
        self._client = _Client()
        self._clear()

    @property
    def air(self) -> Air | None:
        return self._air

    @air.setter
    def air(self, air: Air | None) -> None:
        self._air, self._air_forces = air, None

    @property
    def top(self) -> TableTop | None:
        return self._top

    @top.setter
    def top(self, top: TableTop | None) -> None:
        if top != self._top:
            self._top = top
            self.restore(self.save())

    @property
    def creased(self) -> Bools:
        return np.zeros(len(self._shapes), bool)

    def add(self, shape: Shape, pose: Poses, material: Material | None = None) -> int:
        material = material or self._material
        slab = self._slab_for(material)
        if shape not in self._collision_shapes:
            self._collision_shapes[shape] = self._collision_shape(shape)
        handle = self._client.createMultiBody(
            shape.mass * MASS, self._collision_shapes[shape], useMaximalCoordinates=True
        )
        self._client.changeDynamics(
            handle,
            -1,
            mass=shape.mass * MASS,  # Without it, a new inertia gives NaN.
            localInertiaDiagonal=shape.principal_inertia * MASS * LENGTH**2,
            lateralFriction=_own_friction(material),
            frictionAnchor=1,  # Without anchors a stuck contact creeps.
            linearDamping=0,
            angularDamping=0,
            activationState=pybullet.ACTIVATION_STATE_DISABLE_SLEEPING,
        )
        body = len(self._shapes)
        self._shapes.append(shape)
        self._materials.append(material)
        self._handles[body], self._air_forces = handle, None
        for other in set(self._slabs.values()) - {slab}:
            self._client.setCollisionFilterPair(other, handle, -1, -1, 0)
        self._own_frames = Poses.concatenate([self._own_frames, shape.principal_frame.inverse()[None]])
        self.move(body, pose)
        return body

    def remove(self, body: int) -> None:
        self._grips = {hand: grip for hand, grip in self._grips.items() if grip.body != body}
        self._loads = [load for load in self._loads if load.body != body]
        self._last_places[body] = self._client.getBasePositionAndOrientation(self._handles[body])
        self._client.removeBody(self._handles.pop(body))
        self._air_forces = None

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        principal = pose @ self._shapes[body].principal_frame
        place = principal.position * LENGTH, quaternions(principal.rotation)
        if body in self._last_places:
            self._last_places[body] = place
            return
        handle = self._handles[body]
        self._client.resetBasePositionAndOrientation(handle, *place)
        twist = np.zeros(6) if velocity is None else np.asarray(velocity, float)
        self._client.resetBaseVelocity(handle, twist[:3] * LENGTH, twist[3:])
        self._steps_until_look = 0

    def hold(self, grip: Grip | None, hand: int = 0) -> None:
        self._grips.pop(hand, None)
        if grip is not None:
            self._grips[hand], self._held_s[hand] = grip, 0.0

    def push(self, loads: Sequence[Load]) -> None:
        self._loads = [load for load in loads if load.body in self._handles]

    def step(self, support: SupportMotion, frames: int = 1, wind: Wind | None = None) -> Frames:
        steps_per_frame, left_over = divmod(len(support.gravity), frames)
        if left_over:
            raise ValueError(f"{frames} frames do not divide {len(support.gravity)} steps")
        is_turning = support.spin.any() or support.spin_rate.any()
        seen, grip_force = [], np.zeros(frames)
        wind, air_steps = Wind.during(len(support.gravity), wind), max(1, round(AIR_STEP / self.step_s))
        air_pushes: list[Push] = []
        air_force, felt = np.zeros((frames, len(self._shapes), 3)), np.zeros((len(self._shapes), 3))
        for step, gravity in enumerate((support.gravity * LENGTH).tolist()):
            frame, into_frame = divmod(step, steps_per_frame)
            self._client.setGravity(*gravity)
            if self._steps_until_look == 0:
                self._divide_steps()
            self._steps_until_look -= 1
            if self._air and self._handles and step % air_steps == 0:
                wrenches = self._air_wrenches(self._air, wind, support.spin[step], step, air_steps)
                air_pushes, felt[list(self._handles)] = self._pushes(*wrenches), wrenches[0]
            for _ in range(self._parts):
                self._apply_pushes(air_pushes)
                if is_turning:
                    self._apply_turning(support.spin[step], support.spin_rate[step])
                for hand in self._grips:
                    grip_force[frame] = max(grip_force[frame], self._apply_grip(hand))
                for load in self._loads:
                    self._apply_load(load)
                self._client.stepSimulation()
            if into_frame == steps_per_frame - 1:
                seen.append(self.poses())
                air_force[frame] = felt
        return Frames(Poses.stack(seen), grip_force, air_force if self._air else None)

    def poses(self) -> Poses:
        return self._principal_frames() @ self._own_frames

    def velocities(self) -> Floats:
        twists = np.zeros((len(self._shapes), 6))
        for body, handle in self._handles.items():
            linear, angular = self._client.getBaseVelocity(handle)
            twists[body] = *linear, *angular
        twists[:, :3] /= LENGTH
        return twists

    def contacts(self) -> Contacts:
        bodies = {handle: body for body, handle in self._handles.items()}
        bodies |= dict.fromkeys(self._slabs.values(), TABLE)
        first, second, points, normals, gaps, forces = [], [], [], [], [], []
        for found in self._client.getContactPoints():
            _, a, b, _, _, point, _, normal, gap, push, drag_1, along_1, drag_2, along_2 = found
            if push > 0 and a in bodies and b in bodies:
                sign, (one, two) = (-1, (b, a)) if bodies[a] == TABLE else (1, (a, b))
                first.append(bodies[one])
                second.append(bodies[two])
                points.append(point)
                normals.append(sign * np.array(normal))
                gaps.append(gap)
                forces.append(sign * np.array([push, drag_1, drag_2]) @ np.array([normal, along_1, along_2]))
        return Contacts(
            np.array(first, np.int64),
            np.array(second, np.int64),
            np.reshape(points, (-1, 3)) / LENGTH,
            np.reshape(normals, (-1, 3)),
            np.array(gaps) / LENGTH,
            np.reshape(forces, (-1, 3)) / FORCE,
        )

    def internal_energy(self) -> float:
        return 0.0

    def save(self) -> object:
        bodies = list(zip(self._shapes, self._materials, strict=True))
        forces = dict(self._grips), dict(self._held_s), self._loads
        return bodies, set(self._last_places), self.poses(), self.velocities(), forces, self._air, self._top

    def restore(self, state: object) -> None:
        # PyBullet's own saved states do not hold compound shapes exactly, and its shapes leak until a reset.
        bodies, removed, poses, velocities, (grips, held_s, loads), self._air, self._top = cast(Any, state)
        self._clear()
        for body, (shape, material) in enumerate(bodies):
            self.move(self.add(shape, poses[body], material), poses[body], velocities[body])
            if body in removed:
                self.remove(body)
        self._grips, self._held_s, self._loads = dict(grips), dict(held_s), loads

    def _clear(self) -> None:
        self._client.resetSimulation()
        self._client.setPhysicsEngineParameter(fixedTimeStep=self.step_s, **SOLVER)
        self._parts, self._steps_until_look, self._air_forces = 1, 0, None
        self._slabs: dict[float, int] = {}  # The table, once for each friction that a body needs of it.
        self._shapes: list[Shape] = []
        self._materials: list[Material] = []
        self._handles: dict[int, int] = {}
        self._last_places: dict[int, Any] = {}
        self._collision_shapes: dict[Shape, int] = {}
        self._own_frames = Poses.stack([])
        self._grips, self._held_s, self._loads = {}, {}, []

    def _slab_for(self, material: Material) -> int:
        """The table as this material meets it. PyBullet multiplies the slab's friction by the body's."""
        friction = material.table_friction / _own_friction(material)
        if friction not in self._slabs:
            slab = self._slabs[friction] = self._client.createMultiBody(
                0, self._table_shape(), basePosition=(0, 0, -TABLE_HALF_SIZE[2]), useMaximalCoordinates=True
            )
            self._client.changeDynamics(slab, -1, lateralFriction=friction, frictionAnchor=1)
            for other in self._handles.values():
                self._client.setCollisionFilterPair(slab, other, -1, -1, 0)
        return self._slabs[friction]

    def _table_shape(self) -> int:
        if self._top is None:
            return int(self._client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=TABLE_HALF_SIZE))
        low, high = np.multiply([self._top.low, self._top.high], LENGTH)
        return int(
            self._client.createCollisionShapeArray(
                [pybullet.GEOM_BOX] * 2,
                halfExtents=[(*(high - low) / 2, TABLE_HALF_SIZE[2]), TABLE_HALF_SIZE],
                collisionFramePositions=[(*(high + low) / 2, 0), (0, 0, -self._top.drop * LENGTH)],
            )
        )

    def _divide_steps(self) -> None:
        """Choose the parts of the next steps, from how fast any two bodies that may meet pass each other."""
        present = list(self._handles)
        twists, self._steps_until_look = self.velocities()[present], LOOK_EVERY
        radii = np.array([self._shapes[body].radius for body in present])
        allowed = MAX_PASSING * min((self._shapes[body].thickness for body in present), default=1.0)
        speeds = np.linalg.norm(twists[:, :3], axis=1) + np.linalg.norm(twists[:, 3:], axis=1) * radii
        fast, parts = np.flatnonzero(2 * speeds * self.step_s > allowed), 1
        if len(fast):
            centres = self._principal_frames().position[present]
            offsets, relative = centres[fast, None] - centres, twists[fast, None] - twists
            passing = np.linalg.norm(relative[..., :3] - np.cross(twists[:, 3:], offsets), axis=2)
            passing += np.linalg.norm(relative[..., 3:], axis=2) * radii[fast, None]
            gaps = np.linalg.norm(offsets, axis=2) - radii[fast, None] - radii
            travel = self.step_s * passing[gaps < 2 * LOOK_EVERY * self.step_s * passing].max(initial=0.0)
            parts = 1 + int(min(travel / allowed, MAX_PARTS - 1))
        if parts != self._parts:
            self._parts = parts
            # Overlaps are undone at the same speed as before, or shorter steps would throw cards apart.
            rates = {name: SOLVER[name] / parts for name in ("contactERP", "frictionERP")}
            self._client.setPhysicsEngineParameter(fixedTimeStep=self.step_s / parts, **rates)

    def _collision_shape(self, shape: Shape) -> int:
        boxes, halves = shape.principal_frame.inverse() @ shape.rectangles, shape.half_extents * LENGTH
        if len(boxes) == 1:
            return self._client.createCollisionShape(
                pybullet.GEOM_BOX, halfExtents=np.abs(boxes.rotation[0]) @ halves[0]
            )
        if len(boxes) > MOST_RECTANGLES:
            raise InputError(
                f"PyBullet takes at most {MOST_RECTANGLES} rectangles in a body, not {len(boxes)}. "
                "Use the engine native."
            )
        return self._client.createCollisionShapeArray(
            [pybullet.GEOM_BOX] * len(boxes),
            halfExtents=halves.tolist(),
            collisionFramePositions=(boxes.position * LENGTH).tolist(),
            collisionFrameOrientations=quaternions(boxes.rotation).tolist(),
        )

    def _principal_frames(self) -> Poses:
        places = [
            self._last_places.get(body) or self._client.getBasePositionAndOrientation(self._handles[body])
            for body in range(len(self._shapes))
        ]
        positions = np.reshape([position for position, _ in places], (-1, 3))
        turns = np.reshape([turn for _, turn in places], (-1, 4))
        if not (np.isfinite(positions).all() and np.isfinite(turns).all()):
            raise DivergedError("a card's pose is no longer a finite number")
        return Poses(positions / LENGTH, matrices(turns))

    def _point_on(self, body: int, point: Floats) -> Floats:
        """A point in a body's own frame, as seen from the support."""
        position, turn = self._client.getBasePositionAndOrientation(self._handles[body])
        axes = np.reshape(pybullet.getMatrixFromQuaternion(turn), (3, 3))
        return np.array(position) / LENGTH + axes @ self._own_frames[body].apply(point)

    def _apply_load(self, load: Load) -> None:
        handle, own = self._handles[load.body], self._shapes[load.body].centre_of_mass
        point = self._point_on(load.body, own if load.point is None else load.point)
        self._client.applyExternalForce(handle, -1, load.force * FORCE, point * LENGTH, pybullet.WORLD_FRAME)
        if load.torque is not None:
            self._client.applyExternalTorque(handle, -1, load.torque * FORCE * LENGTH, pybullet.WORLD_FRAME)

    def _apply_grip(self, hand: int) -> float:
        self._held_s[hand] += self.step_s / self._parts
        grip = self._grips[hand]
        handle, point = self._handles[grip.body], self._point_on(grip.body, grip.point)
        force = grip.stiffness * (grip.target + self._held_s[hand] * grip.velocity - point)
        size = math.hypot(*force)
        if size > grip.max_force:
            force, size = force * grip.max_force / size, grip.max_force
        self._client.applyExternalForce(handle, -1, force * FORCE, point * LENGTH, pybullet.WORLD_FRAME)
        return size

    def _apply_turning(self, spin: Floats, spin_rate: Floats) -> None:
        """The inertial forces of a turning support. PyBullet adds each body's own gyroscopic term."""
        frames, twists = self._principal_frames(), self.velocities()
        masses = np.array([shape.mass for shape in self._shapes])[:, None]
        moments = np.array([shape.principal_inertia for shape in self._shapes])
        inertia = (frames.rotation * moments[:, None]) @ frames.rotation.swapaxes(1, 2)
        swirl, surge = (
            np.cross(np.eye(3), vector).T for vector in (spin, spin_rate)
        )  # v @ swirl is spin × v.
        forces = -masses * (frames.position @ surge + (frames.position @ swirl + 2 * twists[:, :3]) @ swirl)
        own, momentum = twists[:, 3:], partial(np.einsum, "nij,nj->ni", inertia)
        torques = (
            -momentum(spin_rate + own @ swirl) - momentum(own + spin) @ swirl - np.cross(own, inertia @ spin)
        )
        present = list(self._handles)
        self._apply_pushes(self._pushes(forces[present], torques[present]))

    def _air_wrenches(
        self, air: Air, wind: Wind, spin: Floats, step: int, steps: int
    ) -> tuple[Floats, Floats]:
        from castle_sim.physics.solver.air.applied import AirForces

        present = list(self._handles)
        self._air_forces = self._air_forces or AirForces(air, [self._shapes[body] for body in present])
        frames, twists = self._principal_frames()[present], self.velocities()[present]
        return self._air_forces.wrenches(frames, twists, wind, spin, step, steps * self.step_s)

    def _pushes(self, forces: Floats, torques: Floats) -> list[Push]:
        """From a force and a torque about the centre of mass, for each body that is in play."""
        scaled = (forces * FORCE).tolist(), (torques * FORCE * LENGTH).tolist()
        return list(zip(self._handles.values(), *scaled, strict=True))

    def _apply_pushes(self, pushes: list[Push]) -> None:
        for handle, force, torque in pushes:
            centre, _ = self._client.getBasePositionAndOrientation(handle)
            self._client.applyExternalForce(handle, -1, force, centre, pybullet.WORLD_FRAME)
            self._client.applyExternalTorque(handle, -1, torque, pybullet.WORLD_FRAME)
