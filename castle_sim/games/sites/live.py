"""A move by hand, as it happens."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from castle_sim.cards.poses import Poses
from castle_sim.errors import InputError
from castle_sim.games.hand.arm import LONGEST_S, HandScript
from castle_sim.games.moves import STROKE_S, Move, Outcome
from castle_sim.simulation.loop import Run
from castle_sim.simulation.replay import Replay

DECIMALS = 6  # Of a metre, in a path. More would only swell a saved game.


class Underway(NamedTuple):
    """A move's run, and what takes that to its end and says what came of it."""

    run: Run
    conclude: Callable[[], tuple[Outcome, Replay | None]]


class LiveMove:
    """Call `stroke` for each `STROKE_S` while it `is_holding`, and then give it to `Game.play`.

    It changes no game until then. Playing its `move` instead comes to exactly the same.
    """

    def __init__(self, move: Move, underway: Underway, longest: float = LONGEST_S) -> None:
        self.run, self.conclude = underway
        self.longest = longest  # Seconds, after which the hand lets go.
        self._move = move

    @property
    def script(self) -> HandScript:
        return cast(HandScript, self.run.script)

    @property
    def move(self) -> Move:
        """With the path so far."""
        return replace(cast(Any, self._move), hand=self.script.gesture)

    @property
    def poses(self) -> Poses:
        """Of the cards, on their support."""
        return self.run.poses if self.time else self.run.stage.poses()

    @property
    def time(self) -> float:
        return self.run.time

    @property
    def is_holding(self) -> bool:
        return self.script.is_holding and not self.run.is_done and self._has_time(self.script.path)

    def stroke(self, hand: Sequence[float]) -> None:
        """Go on for `STROKE_S`, with the hand at an x, y and z from where it began."""
        if len(hand) != 3 or not all(map(math.isfinite, hand)):
            raise InputError("The hand's place must be three numbers: an x, a y and a z.")
        if self.is_holding:
            x, y, z = (round(float(along), DECIMALS) for along in hand)
            self.script.path.append((x, y, z))
            self.run.advance()

    def coast(self) -> None:
        """Let go, and go on for one stroke. This is only for watching, until the `run` is done."""
        self.run.advance()

    def _has_time(self, path: Sequence[object]) -> bool:
        return (len(path) + 1) * STROKE_S <= self.longest + 1e-9
