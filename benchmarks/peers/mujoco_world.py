"""MuJoCo behind the `World` protocol, as far as the benchmarks need it. It is no engine of the product."""

from dataclasses import dataclass

import mujoco
import numpy as np

from castle_sim.cards.poses import Poses, matrices, quaternions
from castle_sim.physics.world import DivergedError, Frames
from castle_sim.units import MM

from .stopwatch import Stopwatch

OPTIONS = "integrator", "solver", "cone", "impratio", "noslip_iterations", "tolerance", "iterations"
FLAGS = "primalnoslip", "speculative", "diagexact", "island"


@dataclass(frozen=True)
class Mujoco:
    """Settings, by their names in MuJoCo's XML reference. Nothing sleeps, as in the card solver."""

    step_ms: float
    integrator: str = "discrete"
    solver: str = "Newton"
    cone: str = "elliptic"
    impratio: float = 10
    noslip_iterations: int = 0
    tolerance: float = 1e-8
    iterations: int = 100
    timeconst: float = 2  # Of solref, in steps.
    impedance: float = 0.99  # Of solimp, at first touch. It rises nine tenths of the way to 1 within 0.1 mm.
    margin_mm: float = 0  # Each box is made smaller by as much, so that no card is thickened.
    gap_mm: float = 0
    primalnoslip: bool = False
    speculative: bool = False
    diagexact: bool = False
    island: bool = True

    def world(self, friction, table_friction):
        return MujocoWorld(friction, table_friction, self)

    def option(self):
        options = " ".join(f'{name}="{getattr(self, name)}"' for name in OPTIONS)
        flags = " ".join(f'{name}="{"enable" if getattr(self, name) else "disable"}"' for name in FLAGS)
        return f'<option timestep="{self.step_ms / 1000}" {options}><flag {flags}/></option>'

    def contact(self):
        return (
            f'solref="{self.timeconst * self.step_ms / 1000} 1" '
            f'solimp="{self.impedance} {1 - (1 - self.impedance) / 10} 0.0001" '
            f'margin="{self.margin_mm * MM}" gap="{self.gap_mm * MM}"'
        )


def _text(values):
    return " ".join(map(repr, np.ravel(values).tolist()))


def _wxyz(rotation):
    return np.roll(quaternions(rotation), 1, axis=-1)


class MujocoWorld:
    """The model is compiled again whenever a body has been added or removed."""

    bends, unconverged_steps, air = False, 0, None

    @property
    def creased(self):
        return np.zeros(len(self._shapes), bool)

    def __init__(self, friction, table_friction, settings):
        self.step_s = self.own_step_s = settings.step_ms / 1000
        self._settings, self.stopwatch = settings, Stopwatch()
        self._step = self.stopwatch.timing(mujoco.mj_step)
        self._friction, self._table_friction = friction, table_friction
        self._shapes, self._removed = [], set()
        self._places, self._speeds = np.empty((0, 7)), np.empty((0, 6))
        self._data = self._grip = None

    def add(self, shape, pose, material=None):
        self._shapes.append(shape)
        self._places = np.vstack([self._places, np.zeros(7)])
        self._speeds = np.vstack([self._speeds, np.zeros(6)])
        self._data = None
        self.move(len(self._shapes) - 1, pose)
        return len(self._shapes) - 1

    def remove(self, body):
        self._removed.add(body)
        self._speeds[body] = 0
        self._data = self._grip = None

    def move(self, body, pose):
        self._places[body], self._speeds[body] = (*pose.position, *_wxyz(pose.rotation)), 0

    def hold(self, grip, hand=0):
        self._grip, self._held_s = grip, 0.0

    def poses(self):
        return Poses(self._places[:, :3].copy(), matrices(np.roll(self._places[:, 3:], -1, axis=1)))

    def save(self):
        """Only places and speeds: the bodies must be the same when it is restored."""
        return self._places.copy(), self._speeds.copy()

    def restore(self, state):
        self._places[:], self._speeds[:] = state

    def step(self, support, frames=1, wind=None):
        data = self._data = self._data or mujoco.MjData(mujoco.MjModel.from_xml_string(self._xml()))
        model, model_gravity = data.model, data.model.opt.gravity
        present = [body for body in range(len(self._shapes)) if body not in self._removed]
        data.qpos[:], data.qvel[:] = self._places[present].ravel(), self._speeds[present].ravel()
        data.xfrc_applied[:] = 0
        seen, grip_force = [], np.zeros(frames)
        for frame, gravities in enumerate(np.split(support.gravity, frames)):
            for gravity in gravities:
                model_gravity[:] = gravity
                if self._grip is not None:
                    force = self._apply_grip(data, 1 + present.index(self._grip.body))
                    grip_force[frame] = max(grip_force[frame], force)
                self._step(model, data)
            if data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
                raise DivergedError("MuJoCo found a bad acceleration")
            self._places[present], self._speeds[present] = data.qpos.reshape(-1, 7), data.qvel.reshape(-1, 6)
            seen.append(self.poses())
        return Frames(Poses.stack(seen), grip_force)

    def _apply_grip(self, data, index):
        grip = self._grip
        self._held_s += self.step_s
        point = data.xpos[index] + data.xmat[index].reshape(3, 3) @ grip.point
        force = grip.stiffness * (grip.target + self._held_s * grip.velocity - point)
        force *= grip.max_force / max(np.linalg.norm(force), grip.max_force)
        data.xfrc_applied[index] = *force, *np.cross(point - data.xipos[index], force)
        return np.linalg.norm(force)

    def _xml(self):
        bodies = "".join(
            self._body(shape) for body, shape in enumerate(self._shapes) if body not in self._removed
        )
        return f"""<mujoco>{self._settings.option()}<size memory="1G"/>
            <default><geom {self._settings.contact()} friction="{self._friction} 0 0"/></default>
            <worldbody>
            <geom type="plane" size="0 0 1" priority="1" margin="0" friction="{self._table_friction} 0 0"/>
            {bodies}</worldbody></mujoco>"""

    def _body(self, shape):
        boxes, principal = shape.rectangles, shape.principal_frame
        geoms = "".join(
            f'<geom type="box" size="{_text(half)}" pos="{_text(position)}" quat="{_text(_wxyz(rotation))}"/>'
            for half, position, rotation in zip(
                shape.half_extents - self._settings.margin_mm * MM,
                boxes.position,
                boxes.rotation,
                strict=True,
            )
        )
        return f"""<body><freejoint/><inertial mass="{shape.mass}" pos="{_text(principal.position)}"
            quat="{_text(_wxyz(principal.rotation))}" diaginertia="{_text(shape.principal_inertia)}"/>
            {geoms}</body>"""
