"""Kitzune's set-up: the players take turns to stand the Karigoya on the heap."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from castle_sim.building.placements import tidy_turn
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.games.game import IllegalMoveError
from castle_sim.games.moves import Move, Stand
from castle_sim.games.spots import karigoya_parts
from castle_sim.viewer.editing.placing import ghost_tint
from castle_sim.viewer.editing.snapping import free_place
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.placer_panel import FINE_TURN
from castle_sim.viewer.playing.controls import ADVISED, Controls, Prompt
from castle_sim.viewer.playing.session import GamePosition
from castle_sim.viewer.scene import Scene, SceneCards
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Readout, Row


class StandControls(Controls):
    gestures = (("Click", "Stand the Karigoya"),)
    turn = 0.0
    aimed: Stand | None = None
    _is_fresh = False  # Until the pointer finds another place, no red ghost covers the last Karigoya.

    def begin_turn(self) -> None:
        super().begin_turn()
        self.aimed = None

    def aim(self, pointer: Pointer | None) -> None:
        hit = pointer and pick(pointer.ray, self.area.cards(0), self.area.top)
        castle = self.session.position.state.castle
        self.aimed = Stand(free_place(hit, castle, self.turn, snaps=False).at, self.turn) if hit else None
        if self._is_fresh and self.aimed is not None:
            self._is_fresh = self.session.position.refusal(self.aimed) is not None
            self.aimed = None if self._is_fresh else self.aimed

    def click(self, pointer: Pointer) -> None:
        self._is_fresh = False
        self.aim(pointer)
        if self.advice is not None:
            self.drop_advice()
        elif self.aimed is not None:
            if reason := self.session.position.refusal(self.aimed):
                raise IllegalMoveError(f"Not placed. {reason}")
            self.session.play(self.aimed)
            self._is_fresh = True

    def prompt(self) -> Prompt:
        position = self.session.position
        if advice := self.advice_prompt():
            return advice
        if self.aimed is None:
            return Prompt(
                "Click on the heap to stand a Karigoya. Keep them apart, or one will fell the next."
            )
        if reason := position.refusal(self.aimed):
            return Prompt(reason, theme.VERMILION)
        if warning := position.warning(self.aimed):
            return Prompt(warning, theme.GOLD)
        return Prompt("Click to stand it here; R turns it.", theme.JADE)

    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        move = pending or self.advice or self.aimed
        if not isinstance(move, Stand):
            return scene
        cards = _ghost(self.session.position, move)
        return replace(scene, ghost=cards.tinted(ADVISED) if move is self.advice else cards)

    def tools(self) -> Sequence[tuple[Button, ...]]:
        turn = Button("Turn", lambda: self._turn(QUARTER_TURN), "turn", "r", "Turn it by a quarter")
        return [(turn, self.hint_button())]

    def keys(self) -> tuple[Button, ...]:
        return (
            Button("Nudge", lambda: self._turn(FINE_TURN), key="shift+r", tip="Turn it by 15°"),
            Button("Never mind", self.drop_advice, key="escape"),
        )

    def rows(self) -> list[Row]:
        state = self.session.position.state
        return [
            Readout("Heki in the heap", str(len(state.heap))),
            Readout("Karigoya to stand", f"{state.to_stand} of {state.variant.karigoya}"),
        ]

    def _turn(self, angle: float) -> None:
        self.turn = tidy_turn(self.turn + angle)


@lru_cache(maxsize=4)
def _ghost(position: GamePosition, move: Stand) -> SceneCards:
    """It is asked for in every frame."""
    site = position.site
    cards, poses, _ = site.tried(karigoya_parts(move, 1))
    problem = position.refusal(move)
    warning = None if problem else position.warning(move)
    return SceneCards(site.castle.stock, cards, poses).tinted(ghost_tint(problem, warning))
