"""The narrow interface that every engine offers. Nothing outside `physics` knows which one runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.air import Air, Wind
from castle_sim.units import G

TABLE = -1  # Stands for the support wherever a body's index is expected.


class DivergedError(ArithmeticError):
    """The solver failed. This says nothing about the castle."""


class SupportMotion(NamedTuple):
    """How the support moves, one row (3,) for each step, in the support's own frame.

    Worlds are stepped in that frame, so its motion acts on the bodies as inertial forces.
    """

    gravity: Floats  # True gravity less the acceleration of the support's origin.
    spin: Floats  # Angular velocity.
    spin_rate: Floats  # Angular acceleration.

    @classmethod
    def accelerating(cls, acceleration: Floats) -> "SupportMotion":
        """A level support that does not turn, with the given accelerations (steps, 3)."""
        still = np.zeros_like(acceleration)
        return cls(np.array([0.0, 0.0, -G]) - acceleration, still, still)

    @classmethod
    def at_rest(cls, steps: int) -> "SupportMotion":
        """A level support that keeps still."""
        return cls.accelerating(np.zeros((steps, 3)))


@dataclass(frozen=True, eq=False)
class Grip:
    """Fingers on one body: a force-limited spring from a point on it to a target that moves steadily."""

    body: int
    point: Floats  # In the body's own frame.
    target: Floats  # In the support's frame, at the moment that the grip is set.
    velocity: Floats  # Of the target.
    stiffness: float = 200.0  # N/m
    max_force: float = 0.5  # N


@dataclass(frozen=True, eq=False)
class Load:
    """A steady force and torque on one body, in the support's frame."""

    body: int
    force: Floats
    point: Floats | None = None  # Where the force acts, in the body's own frame. None: at its centre of mass.
    torque: Floats | None = None


class TableTop(NamedTuple):
    """The bounds in x and y of a table or a tray, and how far below it the floor is."""

    low: tuple[float, float]
    high: tuple[float, float]
    drop: float


class Frames(NamedTuple):
    """What a run of steps looked like, at regular intervals."""

    poses: Poses  # (frames, bodies)
    grip_force: Floats  # (frames,): the largest of any grip since the frame before.
    air_force: Floats | None = None  # (frames, bodies, 3), if there is air.


class Contacts(NamedTuple):
    """Points at which bodies touch. Normals and forces act on `first`; `second` may be `TABLE`."""

    first: Ints
    second: Ints
    point: Floats
    normal: Floats
    gap: Floats
    force: Floats

    def where(self, keep: Bools) -> "Contacts":
        """Only the contacts that are marked."""
        return Contacts(*(column[keep] for column in self))  # type: ignore[arg-type]


class World(Protocol):
    """Bodies on a support plane at z = 0, held up by contact and friction alone.

    Bodies are numbered from 0 in the order added. A removed body keeps its number and its last pose.
    """

    step_s: float
    own_step_s: float  # The step that the engine takes unless it is told another, and is validated at.
    bends: bool  # Whether the first rectangle of each body bends. If so, poses come with bends.
    air: Air | None  # What the bodies move through, if anything. It may be changed between steps.
    top: TableTop | None  # So may this. Without one, the table has no edge.

    @property
    def creased(self) -> Bools:
        """Which bodies have been bent as far as the model allows, and held from bending more."""

    @property
    def unconverged_steps(self) -> int:
        """How many steps so far have left a body out of balance. 0 from an engine that cannot tell."""

    def add(self, shape: Shape, pose: Poses, material: Material | None = None) -> int:
        """Add a body at rest, and return its number. With no material, it has the world's own frictions."""

    def remove(self, body: int) -> None:
        """Take a body out of play, with its grips and loads."""

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        """Set a body's pose, and its velocities (6,) or rest. For builders: an event never does this."""

    def hold(self, grip: Grip | None, hand: int = 0) -> None:
        """Set the grip of one of any number of hands, or let that hand go."""

    def push(self, loads: Sequence[Load]) -> None:
        """Replace all the loads."""

    def step(self, support: SupportMotion, frames: int = 1, wind: Wind | None = None) -> Frames:
        """Take one step for each row of `support`, whose length `frames` must divide.

        With no `wind`, any air keeps still with the support. Raises `DivergedError` if the solver fails.
        """

    def poses(self) -> Poses:
        """The pose of every body."""

    def velocities(self) -> Floats:
        """(bodies, 6): the velocity of each centre of mass, then the angular velocity."""

    def contacts(self) -> Contacts:
        """The contacts that carried force in the last step."""

    def internal_energy(self) -> float:
        """The joules of bending, of vibration and of the air that bodies carry along."""

    def save(self) -> object:
        """The whole state, for `restore`."""

    def restore(self, state: object) -> None:
        """Go back to a saved state, any number of times. Bit for bit on the card solver only."""
