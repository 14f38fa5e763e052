"""What both environments share: a game, the moves on offer in it, and its picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from castle_sim.arguments import one_of
from castle_sim.envs.observing import Observation, observe
from castle_sim.games.candidates import candidates
from castle_sim.games.game import Game
from castle_sim.games.moves import Move
from castle_sim.report.sketch import TABLE, sketch

RENDER_MODES = ("rgb_array", "ansi")
FRAME = (384, 384)  # Pixels.
METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


class Episode:
    """An action is the number of one of `offered`."""

    def __init__(self, game: Game) -> None:
        self.game, self.told = game, ""
        self.offered = candidates(game.state)

    def move(self, action: Any) -> Move | None:
        """None for an action that is masked."""
        is_whole = np.ndim(action) == 0 and np.issubdtype(np.asarray(action).dtype, np.integer)
        return self.offered[int(action)].move if is_whole and 0 <= action < len(self.offered) else None

    def play(self, move: Move) -> None:
        self.told = self.game.play(move).text
        self.offered = candidates(self.game.state)

    def observe(self, seat: int) -> Observation:
        return observe(self.game.state, seat, self.offered if seat == self.game.state.seat else [])

    def render(self, mode: str | None) -> NDArray[np.uint8] | str | None:
        if mode == "ansi":
            scores = ", ".join(f"{score:g}" for score in self.game.scores)
            return f"{self.told} {self.game.end_text or self.game.goal_text} Scores: {scores}.".strip()
        return self._picture() if mode == "rgb_array" else None

    def _picture(self) -> NDArray[np.uint8]:
        row = self.game.one_table() if len(self.game.castles) > 1 else self.game.castles[0]
        frame = Image.new("RGB", FRAME, TABLE)
        if cards := [card for card in row.cards if card.id not in self.game.state.absent]:
            picture = sketch(row.stock, cards, row.poses[[card.id for card in cards]])
            frame = ImageOps.pad(picture, FRAME, color=TABLE)
        return np.array(frame)


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)
