"""One move as it is watched: the hand comes down, the cards do what the physics did, and the eye rests."""

from dataclasses import replace

import numpy as np

from castle_sim.castle.plan import card_count
from castle_sim.games.game import Played
from castle_sim.games.moves import (
    STROKE_S,
    Built,
    Carry,
    Place,
    Pull,
    Pulled,
    Shake,
    Stand,
    StartAgain,
    TakeBack,
    gesture_of,
)
from castle_sim.games.narration import tell_deed
from castle_sim.games.state import GameState
from castle_sim.units import MM
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.timeline import Timeline

LOWERED_FROM = 45 * MM
KARIGOYA_CARDS = 3
LOWERING, LEAD_IN = 0.35, 0.8  # s before the physics: of a placement; of a pull, carry or shake.
SHORT_HOLD, LONG_HOLD = 0.15, 1.3  # s after it: if nothing happened; if something did.


class Playback:
    """`time` is 0 when the recorded physics begins."""

    def __init__(self, before: GameState, played: Played) -> None:
        self.before, self.played = before, played
        self.timeline = Timeline(played.replay) if played.replay else None
        self.is_event = isinstance(played.move, Pull | Carry | Shake)
        self.time = -LEAD_IN if self.is_event else STROKE_S if gesture_of(played.move) else -LOWERING
        self._length = self.timeline.duration if self.timeline else 0.0
        self._hold = LONG_HOLD if self.has_fall or self.is_event else SHORT_HOLD

    @property
    def has_fall(self) -> bool:
        match self.played.outcome:
            case Built(removed=removed):
                return bool(removed) and not isinstance(self.played.move, TakeBack | StartAgain)
            case Pulled(removed=removed):
                return not all(card.loose for card in removed)
        return isinstance(self.played.move, Shake)

    @property
    def is_news(self) -> bool:
        """Whether it was more than one more part going up, as meant."""
        return self.has_fall or not isinstance(self.played.move, Place) or self.played.outcome is None

    @property
    def shows_outcome(self) -> bool:
        return self.time >= self._length

    @property
    def is_over(self) -> bool:
        return self.time >= self._length + self._hold

    @property
    def caption(self) -> str:
        """It does not give the outcome away."""
        if self.shows_outcome:
            return self.played.text
        deed = tell_deed(self.before, self.played.move)
        if self.timeline and isinstance(self.played.move, Shake | Carry):
            peak = self.timeline.sideways_g[: self.timeline.frame + 1].max()
            return f"{deed} {self.timeline.time:.1f} s, {peak:.2f} g"
        return deed

    def tick(self, seconds: float) -> None:
        self.time += seconds
        if self.timeline:
            self.timeline.seek(self.time)

    def skip_to(self, time: float) -> None:
        """Leave out what was seen as it happened. If all went well, there is nothing to dwell on."""
        self.tick(time - self.time)
        self._hold = self._hold if self.has_fall else 0.0

    def scene(self) -> Scene | None:
        """The place at which the move was made; None if it touched no card."""
        if self.timeline is None:
            return None
        scene = self.timeline.scene()
        move = self.played.move
        if self.time >= 0 or not isinstance(move, Place | Stand):
            return scene
        poses = scene.solid.poses
        lifts = np.zeros_like(poses.position)
        count = card_count(move.part) if isinstance(move, Place) else KARIGOYA_CARDS
        lifts[-count:, 2] = LOWERED_FROM * (self.time / LOWERING) ** 2
        return replace(scene, solid=replace(scene.solid, poses=poses.shifted(lifts)))
