"""Hakkobu: lift the castle by its bottom floor, walk with it, and set it down."""

import bisect
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.errors import InputError, choices_hint
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion import gait
from castle_sim.motion.base import Aimed, Motion
from castle_sim.motion.gait import Route, Style
from castle_sim.motion.record import Record, Recorded
from castle_sim.motion.series import sample
from castle_sim.physics.world import SupportMotion
from castle_sim.units import DEG, G

STYLES = {
    style.name: style
    for style in (
        Style("careful", peak=0.06 * G, tilt=1.2 * DEG, speed=0.3),
        Style("normal", peak=0.12 * G, tilt=2.4 * DEG, speed=0.6),
        Style("hurried", peak=0.18 * G, tilt=3.6 * DEG, speed=1.0),
    )
}
DT = 0.004  # Of a carry's tables: ten samples to the bump, its quickest part.


@dataclass(frozen=True, eq=False)
class CarryMotion(Aimed, Motion):
    """A carry as tables with a row every `DT`. It begins and ends level and at rest."""

    description: str
    stages: tuple[tuple[float, str], ...]  # When each phase begins, in order.
    positions: Floats
    accelerations: Floats  # In the room's frame.
    angles: Floats  # Roll, pitch and heading, applied in that order about the room's axes.
    # A recorded walk, which a level carry adds to its tables. They are too coarse to hold it.
    recorded: Recorded | None = None
    recorded_from: float = 0.0
    direction: float = 0.0  # In which it sets off.
    is_fixed = True

    @property
    def duration(self) -> float:
        return (len(self.positions) - 1) * DT

    @property
    def notes(self) -> tuple[str, ...]:
        return self.recorded.notes if self.recorded else ()

    def describe(self) -> str:
        return f"{self.description}: {self.recorded.describe()}" if self.recorded else self.description

    def at_step(self, step_s: float) -> "CarryMotion":
        return replace(self, recorded=self.recorded.at_step(step_s)) if self.recorded else self

    def acceleration(self, times: Floats) -> Floats:
        tabled = sample(self.accelerations, DT, times)
        return tabled + self.recorded.acceleration(times - self.recorded_from) if self.recorded else tabled

    def track(self, times: Floats) -> Poses:
        return Poses(sample(self.positions, DT, times), _rotations(sample(self.angles, DT, times)))

    def support(self, times: Floats) -> SupportMotion:
        if self.recorded:
            return super().support(times)
        return SupportMotion(*(sample(table, DT, times) for table in self._felt))

    def phase(self, time: float) -> str:
        begun = bisect.bisect_right(self.stages, time, key=lambda stage: stage[0])
        return self.stages[max(begun - 1, 0)][1]

    @cached_property
    def _felt(self) -> SupportMotion:
        level = SupportMotion.accelerating(self.accelerations)
        gravity = np.einsum("tji,tj->ti", _rotations(self.angles), level.gravity)
        spin = _spin(self.angles)
        return SupportMotion(gravity, spin, _rate(spin))


def walked_carry(
    style: str | Style,
    distance: float,
    rng: np.random.Generator | int,
    *,
    turn: float = math.pi / 2,
    briskness: float = 1.0,
    direction: float = 0.0,
) -> CarryMotion:
    """The motion of a walk of `distance` metres, which sets off in a `direction` and turns left by `turn`.

    `style` is careful, normal or hurried, and `briskness` scales it. `rng`, or a seed, draws the gait.
    Angles are in radians.
    """
    if not (distance >= 0 and briskness > 0):
        raise InputError(
            f"A carry needs a distance and a briskness above 0, not {distance:g}, {briskness:g}."
        )
    style, rng = _style(style).scaled(briskness), np.random.default_rng(rng)
    route = Route.plan(style, distance, turn)
    lift, touchdown = style.lift_seconds, 2 * style.lift_seconds + route.seconds
    times = _times(touchdown)

    positions = gait.walk(style, route, times - lift, rng)
    positions += gait.lift_and_set_down(style, times, touchdown, skid=rng.uniform(0, math.tau))
    tilt = gait.wrist(style, times, rng) * gait.plateau(times, touchdown, lift)[:, None]
    axes = turned(direction).T  # The tilts are small enough to turn as a vector does.
    positions, angles = positions @ axes, np.column_stack([tilt, route.heading(times - lift)]) @ axes

    turn_start = lift + route.turn_start
    turning = ((turn_start, "turn"), (turn_start + route.turn_seconds, "walk")) if turn else ()
    stages = ((0.0, "lift"), (lift, "walk"), *turning, (lift + route.seconds, "set_down"))
    shape = f"with a {abs(turn) / DEG:.4g}° turn" if turn else "straight ahead"
    description = (
        f"{style.name} carry of {distance:g} m {shape}, with steps of {style.peak / G:.2g} g on each axis"
    )
    return CarryMotion(
        description, stages, positions, _second_difference(positions), angles, direction=direction
    )


def recorded_carry(
    record: Record, rng: np.random.Generator | None = None, *, style: str | Style = "careful"
) -> CarryMotion:
    """A recorded walk, between the lift and the set-down of `style`. Without `rng` the bump does not skid.

    No tilt is added: a phone that records gravity has already felt the wrist, as a sideways acceleration.
    """
    style = _style(style)
    walk = Recorded(record, 0.0)
    lift, touchdown = style.lift_seconds, 2 * style.lift_seconds + walk.duration
    times = _times(touchdown)

    skid = None if rng is None else rng.uniform(0, math.tau)
    handling = gait.lift_and_set_down(style, times, touchdown, skid)
    accelerations = _second_difference(handling)
    positions = handling + walk.track(times - lift).position * gait.plateau(times, touchdown, lift)[:, None]

    stages = ((0.0, "lift"), (lift, "walk"), (lift + walk.duration, "set_down"))
    description = "carry along a recorded walk"
    return CarryMotion(description, stages, positions, accelerations, np.zeros_like(positions), walk, lift)


def _style(style: str | Style) -> Style:
    if isinstance(style, Style):
        return style
    if (name := style.strip().lower()) not in STYLES:
        raise InputError(f"There is no carry style {style!r}. {choices_hint(style, STYLES)}")
    return STYLES[name]


def _times(touchdown: float) -> Floats:
    """The times of the tables' rows. They run a little past the bump, so that the last row is at rest."""
    end = touchdown + gait.BUMP_SECONDS + 3 * DT
    if not end <= MAX_SECONDS:
        raise InputError(f"This carry would take {end:.0f} s, and at most {MAX_SECONDS:g} s are simulated.")
    return np.arange(math.ceil(end / DT) + 1, dtype=float) * DT


def _second_difference(positions: Floats) -> Floats:
    return np.pad(np.diff(positions, 2, axis=0) / DT**2, ((1, 1), (0, 0)))


def _rate(table: Floats) -> Floats:
    return np.pad((table[2:] - table[:-2]) / (2 * DT), ((1, 1), (0, 0)))


def _rotations(angles: Floats) -> Floats:
    """Roll about x, then pitch about y, then the heading about z."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles.T), np.sin(angles.T)
    entries = (
        *(cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz),
        *(cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz),
        *(-sy, sx * cy, cx * cy),
    )
    return np.array(entries).T.reshape(*angles.shape[:-1], 3, 3)


def _spin(angles: Floats) -> Floats:
    """The angular velocity in the carried frame, from the rates of its three angles."""
    roll, pitch, _ = angles.T
    roll_rate, pitch_rate, turn_rate = _rate(angles).T
    return np.column_stack(
        [
            roll_rate - turn_rate * np.sin(pitch),
            pitch_rate * np.cos(roll) + turn_rate * np.cos(pitch) * np.sin(roll),
            turn_rate * np.cos(pitch) * np.cos(roll) - pitch_rate * np.sin(roll),
        ]
    )
