"""The lesson, and the challenges: games for one, with a word of guidance or a best to beat."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from castle_sim.games.challenges import Bests, challenges, figure_text, lesson
from castle_sim.games.game import Game
from castle_sim.games.moves import Finish, Place
from castle_sim.games.state import GameState
from castle_sim.viewer.modes.base import Hud, Pointer
from castle_sim.viewer.playing import scoreboard
from castle_sim.viewer.playing.building import BuildControls
from castle_sim.viewer.playing.controls import move_buttons
from castle_sim.viewer.playing.mode import PlayMode
from castle_sim.viewer.playing.session import GamePosition
from castle_sim.viewer.scene import Pin, Scene, SceneCards
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Saveable
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Button, Heading, Illustration, Note, ProgressBar, Row, Title

LESSON_HELP = 0.8
# By the number of cards that stand.
STEPS = {
    0: ("Lay a floor", "A floor is called a Yanegae. Its gold tabs will stop the walls from slipping."),
    1: ("Stand a tent", "Two walls, called Heki, lean together. Their feet go between the tabs."),
    3: (
        "And another",
        "The second tent goes at the other end, square to the first. Mind that one as you pass.",
    ),
    5: ("Lay the ceiling", "Gently now: a card that lands hard, or moves sideways, takes the tents with it."),
    6: ("Hands off", "That is an Antei, one storey of a castle. Press Finish, and see that it stands."),
}
HOW = "Press on the mark, and keep the button down. Drag down slowly until it says Touching. Then let go."


def mode_for(
    game: Game, path: Path | None, deal: Callable[[Game], Game], onward: tuple[Button, ...] = ()
) -> PlayMode:
    """`onward` are the buttons that lead on from the lesson or a challenge."""
    rules = game.variant.model_dump()
    if not game.player.is_bot and rules == lesson().variant.model_dump():
        return LessonMode(game, path, deal, onward)
    is_a_challenge = not game.player.is_bot and any(rules == one.variant.model_dump() for one in challenges())
    return ChallengeMode(game, path, deal, onward) if is_a_challenge else PlayMode(game, path, deal)


class ChallengeMode(PlayMode):
    def __init__(
        self, game: Game, path: Path | None, deal: Callable[[Game], Game], onward: tuple[Button, ...]
    ) -> None:
        super().__init__(game, path, deal)
        self._onward, self._bests = onward, Bests()
        self._best, self._is_best = self._bests.read().get(game.variant.name), False
        self._is_recorded = game.is_over

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        super().tick(seconds, pointer)
        state = self.session.position.state
        if state.ended_by is None:
            self._is_recorded = self.session.is_replaying
        elif not self._is_recorded:
            self._is_recorded, self._is_best = True, False
            self._is_best = self._bests.record(state)
            self._best = self._bests.read().get(state.variant.name)

    def hud(self) -> Hud:
        hud = super().hud()
        return replace(hud, extra=hud.extra and Panel((*hud.extra.rows, Note(self._best_text, theme.GOLD))))

    @property
    def _best_text(self) -> str:
        variant = self.session.position.state.variant
        return "" if self._best is None else f"Your best is {figure_text(variant, self._best)}."

    def _banner(self) -> scoreboard.Banner:
        remark = "That is your best yet." if self._is_best else self._best_text
        return scoreboard.banner(self.session.position, remark)

    def _ending_buttons(self) -> tuple[Button, ...]:
        return (*super()._ending_buttons()[:-1], *self._onward)


class LessonMode(ChallengeMode):
    """It shows one step at a time, and no more buttons than that needs."""

    def enter(self) -> None:
        super().enter()
        self.hands[0].help = LESSON_HELP
        self._marked: tuple[GamePosition, list[Pin]] | None = None
        if isinstance(controls := self.controls, BuildControls):
            veto, caution = controls.placer.veto, controls.placer.caution
            controls.placer.veto = lambda parts: veto(parts) or caution(parts)

    def saveable(self) -> Saveable:
        return replace(super().saveable(), is_unsaved=False)

    def scene(self) -> Scene:
        scene = super().scene()
        return replace(scene, pins=self._mark()) if self.session.awaits_a_person else scene

    def hud(self) -> Hud:
        session, state = self.session, self.session.position.state
        if state.ended_by is not None:
            return Hud(tools=(self._onward or self._ending_buttons(),), banner=self._banner().panel())
        hud, is_ready = super().hud(), session.position.refusal(Finish()) is None
        needs_telling = session.awaits_a_person and not is_ready and hud.hint_colour != theme.VERMILION
        tools, hint = (move_buttons(session, session.awaits_a_person),), HOW if needs_telling else hud.hint
        return Hud((), tools, hint, hud.hint_colour, extra=self._step(state))

    def _banner(self) -> scoreboard.Banner:
        moral = "Taller castles are more of the same, and a steadier hand."
        return scoreboard.Banner("It stands", moral, theme.JADE)

    def _step(self, state: GameState) -> Panel:
        done = [cards for cards in STEPS if cards <= len(state.castle.cards)]
        title, text = STEPS[done[-1]]
        drawing = self._goals[0].drawing
        share = (len(done) - 1) / (len(STEPS) - 1)
        rows: list[Row] = [Title(title), Note(text, theme.PAPER, 13), ProgressBar(share)]
        if len(state.castle.cards) not in STEPS or self.session.position.dead_end:
            rows.append(Note("A card is astray. Press Take back.", theme.GOLD, 13))
        return Panel((*rows, Heading("The goal"), Illustration(drawing, 150)))

    def _mark(self) -> list[Pin]:
        """Where the next part goes."""
        position = self.session.position
        if self._marked is None or self._marked[0] is not position:
            game = Game(replace(position.state, players=(replace(position.game.player, is_bot=True),)))
            move, pins = game.suggestion(), []
            if isinstance(move, Place):
                cards, poses, _ = position.site.tried([move.part])
                corners = SceneCards(position.state.castle.stock, cards, poses).corners()
                middle = np.append(corners[:, :2].mean(axis=0), corners[:, 2].min())
                pins = [Pin(middle, "Press here", theme.JADE)]
            self._marked = position, pins
        return self._marked[1]
