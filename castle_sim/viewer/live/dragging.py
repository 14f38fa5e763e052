"""Turning a drag of the pointer into a goal for the fingers on a card, or for the table."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.viewer.live.handling import Fingers
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.scene import Pin, SceneCards
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.exaggerating import surface_point
from castle_sim.viewer.scene.marks import Marks
from castle_sim.viewer.scene.picking import Hit
from castle_sim.viewer.ui import theme

FARTHEST_DRAG = 0.4  # m. Near the horizon, a pixel is a long way.


class CardDrag:
    """Dragging up the picture lifts the card; dragging down it slides the card out level, towards the eye."""

    def __init__(self, trial: LiveTrial, hit: Hit, ray: Ray) -> None:
        assert hit.card is not None and hit.place is not None
        castle = trial.run.stage.castle
        self._cards = SceneCards(castle.stock, castle.cards, trial.run.poses)
        # With the bends exaggerated, the point that was pressed is not where it is drawn.
        point = surface_point(self._cards, hit.card, hit.place)
        self._to_true = point - hit.point
        self._script, self._start, self._facing = trial.script, hit.point, ray.direction
        self.fingers = self._script.fingers = Fingers(hit.card, hit.place, point)

    def follow(self, ray: Ray, table: Poses) -> None:
        ray = ray.seen_from(table)
        distance = ray.to_plane(self._start, self._facing)
        if np.isfinite(distance) and ray.at(distance)[2] < self._start[2]:
            distance = min(distance, ray.to_height(self._start[2]))
        if np.isfinite(distance):
            self.fingers.goal = ray.at(distance) + self._to_true

    def let_go(self) -> None:
        self._script.fingers = None

    def mark(self, marks: Marks) -> None:
        marks.tint([self.fingers.card], theme.SKY, 0.5)
        point = surface_point(replace(self._cards, poses=marks.poses), self.fingers.card, self.fingers.point)
        marks.pins.append(Pin(point, "", theme.SKY))


class Draggable(Protocol):
    """A table that heads for `drag_goal`, and has got as far as `dragged_to`."""

    drag_goal: Floats
    dragged_to: Floats


class TableDrag:
    """Slides the table level, so that the point that was pressed follows the pointer."""

    def __init__(self, table: Draggable, pose: Poses, hit: Hit) -> None:
        self._table, self._pose, self._start = table, pose, hit.point
        self._dragged_from = table.dragged_to

    def follow(self, ray: Ray, table: Poses) -> None:
        # Measured against the table as it was, or its own movement would feed back.
        ray = ray.seen_from(self._pose)
        if np.isfinite(distance := ray.to_height(self._start[2])):
            shift = (ray.at(distance) - self._start)[:2]
            shift *= FARTHEST_DRAG / max(float(np.linalg.norm(shift)), FARTHEST_DRAG)
            self._table.drag_goal = self._dragged_from + shift

    def let_go(self) -> None:
        """The table glides on to where it was last pulled."""
