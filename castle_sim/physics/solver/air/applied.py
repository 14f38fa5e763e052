"""The air for an engine that takes forces from outside, and has no place for added mass."""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.air import Air, Wind
from castle_sim.physics.solver.air.impulses import press_all
from castle_sim.physics.solver.air.plates import aim_jet, describe_plate, describe_room, plate_frame
from castle_sim.physics.solver.air.state import PLATE, ROOM
from castle_sim.physics.solver.records import allocate


class AirForces:
    """The air's forces on some bodies."""

    def __init__(self, air: Air, shapes: list[Shape]) -> None:
        self._room, self._plates = allocate(ROOM, 1), allocate(PLATE, len(shapes))
        describe_room(self._room, air)
        for plate, shape in zip(self._plates, shapes, strict=True):
            describe_plate(plate, shape, has_added_mass=False)
        self._in_bodies = Poses.stack(
            [shape.principal_frame.inverse() @ plate_frame(shape) for shape in shapes]
        )

    def wrenches(
        self, frames: Poses, twists: Floats, wind: Wind, spin: Floats, row: int, seconds: float
    ) -> tuple[Floats, Floats]:
        """Forces, and torques about the centres of mass, from the bodies' principal frames and velocities.

        They are for a row of the wind and the support's spin, and are to last so many seconds.
        """
        plates, placed = self._plates, frames @ self._in_bodies
        plates["centre"], plates["axes"] = placed.position, placed.rotation.swapaxes(1, 2)
        arms = placed.position - frames.position
        plates["velocity"], plates["spin"] = twists[:, :3] + np.cross(twists[:, 3:], arms), twists[:, 3:]
        aim_jet(self._room, wind.jet)
        velocity, air_spin = (tuple(np.asarray(v, float).tolist()) for v in (wind.velocity[row], -spin))
        jet_speed = float(wind.jet.speed[row]) if wind.jet else 0.0
        press_all(plates, self._room, velocity, air_spin, jet_speed, seconds)
        return plates["force"], plates["torque"] + np.cross(arms, plates["force"])
