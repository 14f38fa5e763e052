"""What a drag of the pointer does: it pulls a card, slides the table, or lowers a part."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.errors import InputError
from castle_sim.games.hand import CORNERS, LIFT, HoldScript, on_panels
from castle_sim.units import GRAM, MM, G
from castle_sim.viewer.live.handling import Fingers
from castle_sim.viewer.live.steering import Steering
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.modes.base import Host, Pointer, PointerHandler
from castle_sim.viewer.scene import Line, Pin, Scene, SceneCards
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.exaggerating import surface_point
from castle_sim.viewer.scene.marks import Marks
from castle_sim.viewer.scene.picking import Hit
from castle_sim.viewer.ui import theme

FARTHEST_DRAG = 0.4  # m. Near the horizon, a pixel is a long way.

# Lowering a part.
GEAR = 0.35 * MM  # For each point that the pointer moves, at any zoom.
NOTCH = 1 * MM  # Of the wheel.
TAKEN_UP_AFTER = 0.3  # s of a press that does not move.
PUT_BACK_ABOVE = -LIFT / 3
HEAVY = 10 * GRAM * G  # A press that is worth a warning.
ON_ITS_FEET = 3 * MM  # The corners this near to a part's lowest are those that it will stand on.
PUT_BACK = "It was put back. Drag it down until it touches, and only then let go."


class CardDrag(PointerHandler):
    """Dragging up the picture lifts the card; dragging down it slides the card out level, towards the eye."""

    def __init__(self, trial: LiveTrial, hit: Hit, ray: Ray, scene: Callable[[], Scene]) -> None:
        assert hit.card is not None and hit.place is not None
        self._cards = replace(SceneCards.of(trial.run.stage.castle), poses=trial.run.poses)
        # With the bends exaggerated, the point that was pressed is not where it is drawn.
        point = surface_point(self._cards, hit.card, hit.place)
        self._to_true, self._scene = point - hit.point, scene
        self._script, self._start, self._facing = trial.script, hit.point, ray.direction
        self.fingers = self._script.fingers = Fingers(hit.card, hit.place, point)

    def drag(self, pointer: Pointer) -> None:
        ray = pointer.ray.seen_from(self._scene().seen_table)
        distance = ray.to_plane(self._start, self._facing)
        if np.isfinite(distance) and ray.at(distance)[2] < self._start[2]:
            distance = min(distance, ray.to_height(self._start[2]))
        if np.isfinite(distance):
            self.fingers.goal = ray.at(distance) + self._to_true

    def release(self) -> None:
        self._script.fingers = None

    def mark(self, marks: Marks) -> None:
        marks.tint([self.fingers.card], theme.SKY, 0.5)
        point = surface_point(replace(self._cards, poses=marks.poses), self.fingers.card, self.fingers.point)
        marks.pins.append(Pin(point, "", theme.SKY))


class Draggable(Protocol):
    """A table that heads for `drag_goal`, and has got as far as `dragged_to`."""

    drag_goal: Floats
    dragged_to: Floats


class TableDrag(PointerHandler):
    """Slides the table level, so that the point that was pressed follows the pointer, and then glides on."""

    def __init__(self, table: Draggable, pose: Poses, hit: Hit) -> None:
        self._table, self._pose, self._start = table, pose, hit.point
        self._dragged_from = table.dragged_to

    def drag(self, pointer: Pointer) -> None:
        # Measured against the table as it was, or its own movement would feed back.
        ray = pointer.ray.seen_from(self._pose)
        if np.isfinite(distance := ray.to_height(self._start[2])):
            shift = (ray.at(distance) - self._start)[:2]
            shift *= FARTHEST_DRAG / max(float(np.linalg.norm(shift)), FARTHEST_DRAG)
            self._table.drag_goal = self._dragged_from + shift


class Lowering(PointerHandler):
    """A press on a ghost. It is a `click` until it moves or lasts; then `take_up` puts the part in the hand.

    The part moves in the upright plane that faces the camera, and the wheel moves that plane.
    """

    def __init__(
        self,
        pressed: Pointer,
        viewer: Host,
        take_up: Callable[[], Steering],
        put_back: Callable[[], object],
        click: Callable[[Pointer], object],
    ) -> None:
        self._pressed, self._viewer = pressed, viewer
        self._take_up, self._put_back, self._click = take_up, put_back, click
        self._steering: Steering | None = None
        self._right = viewer.camera.pose.rotation[:, 0]
        self._pixel, self._depth, self._held_for, self._has_moved = pressed.pixel, 0.0, 0.0, False

    def tick(self, seconds: float) -> None:
        self._held_for += seconds
        if self._held_for > TAKEN_UP_AFTER:
            self._steer()

    def drag(self, pointer: Pointer) -> None:
        self._pixel, self._has_moved = pointer.pixel, self._has_moved or pointer.has_travelled
        if self._has_moved:
            self._steer()

    def scroll(self, notches: float) -> None:
        self._depth, self._has_moved = self._depth + notches * NOTCH, True
        self._steer()

    def release(self) -> None:
        """A part that is still high, and has touched nothing, costs nothing to think better of."""
        if (held := self._steering) and (_script(held).has_touched or held.goal[2] <= PUT_BACK_ABOVE):
            held.is_let_go = True
            return
        self._put_back()
        if self._has_moved:
            self._viewer.tell(PUT_BACK)
        else:
            self._click(self._pressed)

    def _steer(self) -> None:
        self._steering = self._steering or self._take_up()
        right, down = np.subtract(self._pixel, self._pressed.pixel) * GEAR
        away = np.cross((0.0, 0.0, 1.0), self._right)
        self._steering.move_to(right * self._right + self._depth * away - (0.0, 0.0, down))


class RefusedDrag(PointerHandler):
    """A press with nothing to take up. It is a `click`, unless it moves: then the `reason` is given."""

    def __init__(self, pressed: Pointer, click: Callable[[Pointer], object], reason: str) -> None:
        self._pressed, self._click, self._reason, self._has_moved = pressed, click, reason, False

    def drag(self, pointer: Pointer) -> None:
        if pointer.has_travelled and not self._has_moved:
            self._has_moved = True
            raise InputError(self._reason)

    def release(self) -> None:
        if not self._has_moved:
            self._click(self._pressed)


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
