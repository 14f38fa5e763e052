"""Lowering a part with the pointer, in Build and in a game."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.castle.plan import Point
from castle_sim.games.hand import CORNERS, LIFT, HoldScript, on_panels
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.live.steering import Steering
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.model import Line, Pin
from castle_sim.viewer.ui import theme

GEAR = 0.35 * MM  # For each point that the pointer moves, at any zoom.
NOTCH = 1 * MM  # Of the wheel.
TAKEN_UP_AFTER = 0.3  # s of a press that does not move.
PUT_BACK_ABOVE = -LIFT / 3
HEAVY = 10 * GRAM * G  # A press that is worth a warning.
ON_ITS_FEET = 3 * MM  # The corners this near to a part's lowest are those that it will stand on.


class Lowering:
    """A press on a ghost. It is a click until it moves or lasts; then `take_up` puts the part in the hand.

    The part moves in the upright plane that faces the camera, and the wheel moves that plane.
    """

    def __init__(self, pixel: Point, camera: Camera, take_up: Callable[[], Steering]) -> None:
        self.steering: Steering | None = None
        self.has_moved = False
        self._pressed_at, self._take_up = pixel, take_up
        self._right = camera.pose.rotation[:, 0]
        self._pixel, self._depth, self._held_for = pixel, 0.0, 0.0

    def tick(self, seconds: float) -> None:
        self._held_for += seconds
        if self._held_for > TAKEN_UP_AFTER:
            self._steer()

    def drag(self, pixel: Point, has_travelled: bool) -> None:
        self._pixel, self.has_moved = pixel, self.has_moved or has_travelled
        if self.has_moved:
            self._steer()

    def scroll(self, notches: float) -> None:
        self._depth += notches * NOTCH
        self.drag(self._pixel, has_travelled=True)

    @property
    def can_put_back(self) -> bool:
        """A part that is still high, and has touched nothing, costs nothing to think better of."""
        steering = self.steering
        return steering is None or (not _script(steering).has_touched and steering.goal[2] > PUT_BACK_ABOVE)

    def _steer(self) -> None:
        self.steering = self.steering or self._take_up()
        right, down = np.subtract(self._pixel, self._pressed_at) * GEAR
        away = np.cross((0.0, 0.0, 1.0), self._right)
        self.steering.move_to(right * self._right + self._depth * away - (0.0, 0.0, down))


def plumb_lines(steering: Steering) -> tuple[list[Line], list[Pin]]:
    """From the part's feet straight down to the height of its place, with its footprint there and the gap."""
    if not steering.is_holding:
        return [], []
    script, castle = _script(steering), steering.live.run.stage.castle
    aimed, now = (
        np.vstack([poses[card].apply(on_panels(castle.shapes[card], CORNERS)) for card in script.held])
        for poses in (castle.poses, steering.live.poses)
    )
    is_foot = aimed[:, 2] < aimed[:, 2].min() + ON_ITS_FEET
    feet, meant = now[is_foot], aimed[is_foot]
    below = np.column_stack([feet[:, :2], np.minimum(meant[:, 2], feet[:, 2])])
    text, colour = _feeling(script, float((feet - meant)[:, 2].mean()))
    lines = [Line(_ring(meant), theme.PAPER), Line(_ring(below), colour)]
    lines += [Line(np.array(ends), colour) for ends in zip(feet, below, strict=True)]
    return lines, [Pin(feet[(feet @ (1, -0.5, 0)).argmax()], text, colour)]


def lowering_prompt(steering: Steering) -> tuple[str, theme.Colour | None]:
    script = _script(steering)
    if not steering.is_holding:
        return "", None
    if script.press > HEAVY:
        return "You are pressing on the castle. Ease up a little, and then let go.", theme.VERMILION
    if script.is_touching:
        return "It is touching. Keep still, and let go of the button.", theme.JADE
    return "Drag down slowly until it touches. The wheel moves it nearer or farther.", theme.SKY


def _feeling(script: HoldScript, gap: float) -> tuple[str, theme.Colour]:
    if script.press > HEAVY:
        return f"Pressing: {script.press / G / GRAM:.0f} grams", theme.VERMILION
    return ("Touching", theme.JADE) if script.is_touching else (f"{max(gap / MM, 0):.0f} mm", theme.SKY)


def _ring(points: Floats) -> Floats:
    middle = points.mean(axis=0)
    ordered = sorted(points, key=lambda point: math.atan2(*(point - middle)[:2]))
    return np.array([*ordered, ordered[0]])


def _script(steering: Steering) -> HoldScript:
    return cast(HoldScript, steering.live.script)
