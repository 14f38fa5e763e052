"""A scene with its bends enlarged, and the way back from what is shown to what is simulated."""

from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.bends import bent_points
from castle_sim.cards.exaggeration import Exaggerated, describe_exaggeration, exaggerated
from castle_sim.viewer.scene import Scene, SceneCards
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import TextLabel

STEPS = (1.0, 3.0, 10.0, 30.0)


class Exaggerator:
    """Keeps its last answer, since a castle at rest is asked for in every frame."""

    def __init__(self, factor: float = 1.0) -> None:
        self.factor = factor
        self._last: tuple[object, Exaggerated] | None = None

    def step(self) -> None:
        """On to the next of `STEPS`, and round again."""
        self.factor = next((step for step in STEPS if step > self.factor), STEPS[0])

    def toggle_flat(self) -> None:
        self.factor = 0.0 if self.factor else 1.0

    def label(self, scene: Scene) -> TextLabel | None:
        """What must be written over the scene, if `shown` changes it."""
        if not self._changes(scene):
            return None
        return TextLabel(describe_exaggeration(self.factor, self._of(scene).is_limited), theme.GOLD)

    def shown(self, scene: Scene) -> Scene:
        """Pins go with their cards."""
        if not self._changes(scene):
            return scene
        true = scene.solid
        solid = replace(true, poses=self._of(scene).poses)
        pins = [
            pin if pin.is_tag else pin._replace(point=_carried(pin.point, true, solid)) for pin in scene.pins
        ]
        return replace(scene, solid=solid, pins=pins)

    def _of(self, scene: Scene) -> Exaggerated:
        cards = scene.solid
        key = (self.factor, scene.speed, replace(cards, tints=None).fingerprint())
        if self._last is None or self._last[0] != key:
            self._last = key, exaggerated(cards.shapes(), cards.poses, self.factor, scene.speed)
        return self._last[1]

    def _changes(self, scene: Scene) -> bool:
        return self.factor != 1 and scene.solid.poses.bend is not None and len(scene.solid.cards) > 0


def surface_point(cards: SceneCards, card: int, place: Floats) -> Floats:
    """Where a point of one flat card is, in the table's frame."""
    pose = cards.poses[card]
    return pose.apply(
        place if pose.bend is None else bent_points(cards.shapes()[card], pose.bend, place[None])[0]
    )


def _carried(point: Floats, true: SceneCards, shown: SceneCards) -> Floats:
    """A point, moved as the nearest part of the nearest card is."""
    local, halves = true.poses.inverse().apply(point), np.pad(true.half_sizes(), ((0, 0), (0, 1)))
    places = np.clip(local, -halves, halves)
    card = int(np.linalg.norm(local - places, axis=1).argmin())
    return point + surface_point(shown, card, places[card]) - surface_point(true, card, places[card])
