"""The viewer's mode for a game. It runs with no window too."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.games.game import Game
from castle_sim.games.moves import Carry, Pull, StartAgain
from castle_sim.games.narration import tell_deed
from castle_sim.games.saving import SUFFIX
from castle_sim.games.state import State
from castle_sim.units import DEG
from castle_sim.viewer.modes import common
from castle_sim.viewer.modes.base import Hud, Mode, Pointer
from castle_sim.viewer.playing import scoreboard
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.building import BuildControls
from castle_sim.viewer.playing.controls import Controls, Prompt, all_built
from castle_sim.viewer.playing.goal import GoalDialog, GoalPicture
from castle_sim.viewer.playing.piles import PileControls
from castle_sim.viewer.playing.pulling import PullControls
from castle_sim.viewer.playing.session import GamePosition, Session
from castle_sim.viewer.playing.shaking import ShakeControls
from castle_sim.viewer.playing.standing import StandControls
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.shell import Viewer
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import confirm
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import ButtonRow, Heading, Illustration, Note, Row, Title
from castle_sim.viewer.ui.saving import Saveable

TWO_PANELS_FROM = 1050  # Points of window.
WIDEST_ROW = 0.75  # m between the end places. A wider one is shown a castle at a time, at first.
ROW_VIEW, HEAP_VIEW = (-76 * DEG, 22 * DEG), (-82 * DEG, 50 * DEG)  # Yaw and pitch.
_CONTROLS: dict[str, type[Controls]] = {"piles": PileControls, "pulling": PullControls}


def game_viewer(game: Game, path: Path | None = None, deal: Callable[[Game], Game] = Game.rematch) -> Viewer:
    """The `Viewer` that plays a game. It needs no window; `show_viewer` puts it in one.

    `path` is the name that Save offers. `deal` makes the next game from the last, for Play again.
    """
    return Viewer([PlayMode(game, path, deal)], title=game_title(game))


def game_title(game: Game) -> str:
    return f"castle-sim: {game.variant.name}"


class PlayMode(Mode):
    title = "Playing"

    def __init__(self, game: Game, path: Path | None, deal: Callable[[Game], Game]) -> None:
        state = game.state
        self.session, self.area = Session(game), PlayArea(state)
        kind = _CONTROLS.get(game.variant.mechanism, BuildControls)
        seats = range(len(state.players))
        self._controls, self._standing, self._shaking = (
            [phase(self.session, self.area, seat) for seat in seats]
            for phase in (kind, StandControls, ShakeControls)
        )
        self._goals = [
            GoalPicture(
                partial(self.session.position.game.goal_castle, seat), state.goal(state.side_of(seat))
            )
            for seat in seats
        ]
        self._people = [seat for seat, player in enumerate(state.players) if not player.is_bot]
        # Whose controls are shown: the person who is to move, or who moved last.
        self.seat = self._people[0] if self._people else state.seat
        self.is_close_up = bool(self._people) and bool(np.ptp(self.area.places[:, 0]) > WIDEST_ROW)
        name = "".join(letter if letter.isalnum() else "-" for letter in game.variant.name.lower())
        self._path, self._deal = path or Path(name + SUFFIX), deal
        self._begun: GamePosition | None = None
        self._follow_the_turn()

    @property
    def controls(self) -> Controls:
        position = self.session.position
        if position.state.to_stand:
            return self._standing[self.seat]
        return (self._shaking if all_built(position) else self._controls)[self.seat]

    @property
    def worksite(self) -> object:
        session, state = self.session, self.session.shown
        is_carried = session.playback is not None and isinstance(session.playback.played.move, Carry)
        if not self._people or is_carried or state.ended_by is not None or all_built(session.position):
            return None
        return self._watched_seat(state) % len(state.castles) if self.is_close_up else self.area

    def enter(self) -> None:
        for controls in (*self._controls, *self._standing, *self._shaking):
            controls.viewer = self.viewer

    def first_view(self, camera: Camera) -> Camera:
        yaw, pitch = HEAP_VIEW if self.session.shown.variant.mechanism == "pulling" else ROW_VIEW
        return replace(camera, yaw=yaw, pitch=pitch)

    @property
    def can_exaggerate(self) -> bool:
        return not self.session.awaits_a_person

    def saveable(self) -> Saveable:
        return Saveable("game", self._path, self._save, self.session.is_unsaved)

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        watched = self.session.tick(seconds)
        if watched is not None and watched.is_news and not self.session.position.game.is_over:
            self.viewer.tell(watched.played.text, theme.VERMILION if watched.has_fall else None)
        self._follow_the_turn()
        is_building = bool(self._people) and not all_built(self.session.position)
        self.area.tick(
            self.session.shown, seconds, self.seat % len(self.area.places) if is_building else None
        )
        if self.controls.is_on_turn:
            self.controls.aim(pointer)
            self.controls.tick(seconds)

    def press(self, pointer: Pointer) -> bool:
        return self.controls.is_on_turn and self.controls.press(pointer)

    def drag(self, pointer: Pointer) -> None:
        if self.controls.is_on_turn:
            self.controls.drag(pointer)

    def release(self) -> None:
        self.controls.release()

    def click(self, pointer: Pointer) -> None:
        if self._people and not self.session.position.game.is_over:
            self.session.require_legal()
            self.controls.click(pointer)

    def scene(self) -> Scene:
        session = self.session
        scene = self.area.scene(session.playback)
        is_own = session.position.is_a_persons_turn and session.playback is None
        return (
            self.controls.marked(scene, session.pending)
            if is_own or isinstance(session.pending, Pull)
            else scene
        )

    def framing_points(self) -> Floats:
        state = self.session.shown
        seat = self._watched_seat(state)
        is_building = state.ended_by is None and any(side.is_building for side in state.sides)
        is_close_up = self.is_close_up and is_building
        return self.area.framing_points(
            seat % len(state.castles) if is_close_up else None, self.session.playback
        )

    def hud(self) -> Hud:
        session, controls = self.session, self.controls
        rows, extra = self._panels()
        if session.position.game.is_over and not session.is_busy:
            again = Button(
                "Play again", self._play_again, "play", "n", "The same players, with the next seed"
            )
            ending = (
                *self._reviewing(),
                again,
                Button("Quit", self.viewer.close, "quit", tip="Close the window"),
            )
            return Hud(rows, (ending,), extra=extra, banner=scoreboard.banner(session.position))
        tools, keys = [*controls.tools()], controls.keys()
        if StartAgain in session.position.game.move_kinds and not all_built(session.position):
            clear = Button("Clear", self._ask_to_clear, "remove", "delete", "Take the castle down, as a move")
            tools[-1] = (tools[-1][0], clear, *tools[-1][1:])
        if not self._people:
            tools, keys = [], ()
        prompt = self._prompt()
        gestures = controls.gestures if self._people else ()
        return Hud(rows, (*tools, self._watching()), *prompt, keys=keys, gestures=gestures, extra=extra)

    def _follow_the_turn(self) -> None:
        position = self.session.position
        if position is self._begun:
            return
        self._begun = position
        if position.is_a_persons_turn or not self._people:
            self.seat = position.state.seat
        if position.is_a_persons_turn:
            self.controls.begin_turn()

    def _panels(self) -> tuple[tuple[Row, ...], Panel | None]:
        """The right panel's rows, and the left panel if there is room for one."""
        position = self.session.position
        name, goal = position.state.variant.name, Note(position.game.goal_text_for(self.seat), theme.PAPER)
        scores, log = scoreboard.score_rows(position), scoreboard.log_rows(self.session.recent_moves)
        turn = scoreboard.turn_title(position)
        is_narrow = self.viewer.camera.size[0] / self.viewer.scale < TWO_PANELS_FROM
        if position.game.is_over:
            return (
                ((Title(name), *scores), None) if is_narrow else ((turn, *log), Panel((Title(name), *scores)))
            )
        show = ButtonRow(
            (Button("Show the goal", self._show_goal, tip="What you have to do, with a picture"),)
        )
        has_goal = position.state.variant.mechanism in ("race", "survival")  # Others are for points.
        shown = (show,) if has_goal else ()
        if is_narrow:
            return (turn, goal, *shown, *scores, *self._kit_rows()), None
        drawing = self._goals[self.seat].drawing
        picture = (Illustration(drawing, 170),) if drawing else ()
        return (turn, *self._kit_rows(), *log), Panel((Title(name), goal, *picture, *shown, *scores))

    def _show_goal(self) -> None:
        position = self.session.position
        words = position.game.goal_text_for(self.seat)
        self.viewer.dialog = GoalDialog(
            self.viewer, position.state.variant.name, words, self._goals[self.seat]
        )

    def _kit_rows(self) -> list[Row]:
        state = self.session.position.state
        if state.variant.mechanism == "pulling":
            return [Heading("On the table"), *self.controls.rows()]
        if all_built(self.session.position) and self._people:
            return [Heading("Shaking by hand"), *self.controls.rows()]
        seat = self._watched_seat(state)
        whose = "The team" if len(state.sides) < len(state.players) else state.players[seat].name
        return [Heading(f"{whose}'s kit"), *self._controls[seat].rows()]

    def _watched_seat(self, state: State) -> int:
        """In a race the turn changes too often to follow the bots."""
        return self.seat if state.variant.mechanism == "race" else state.seat

    def _prompt(self) -> Prompt:
        session, state = self.session, self.session.shown
        colour = theme.side_colour(state.side_of(state.seat))
        if session.is_dealing:
            return Prompt("Setting out the next game…")
        if session.awaits_a_person:
            return self.controls.prompt()
        if session.is_paused:
            return Prompt("Paused. Press Space to go on.")
        if session.playback is not None:
            return Prompt(session.playback.caption, colour)
        move = session.pending or session.position.bots_move
        return Prompt(tell_deed(state, move), colour) if move else Prompt("")

    def _watching(self) -> tuple[Button, ...]:
        session = self.session
        pause = common.pause_button(
            session.is_paused, partial(setattr, session, "is_paused", not session.is_paused)
        )
        tip = "Watch at 1, 4 or 16 times the speed"
        speed = Button(f"{session.speed} ×", session.next_speed, "fast", "m", tip, session.speed != 1)
        buttons = (pause, speed, *self._reviewing())
        if len(self.area.places) == 1:
            return buttons
        tip = "Look at one castle, or at them all"
        return (*buttons, Button("Close up", self._toggle_close_up, "magnify", "v", tip, self.is_close_up))

    def _reviewing(self) -> tuple[Button, ...]:
        session, tip = self.session, "Watch the last event or fall again"
        can_replay = session.highlight is not None and not session.is_busy
        replay = Button("Replay", session.watch_again, "reset", "j", tip, is_enabled=can_replay)
        if all(castle.poses.bend is None for castle in session.shown.castles):
            return (replay,)
        return replay, common.exaggeration_button(self.viewer.exaggerator)

    def _toggle_close_up(self) -> None:
        self.is_close_up = not self.is_close_up
        self.viewer.frame()

    def _save(self, path: Path) -> None:
        self.session.save(path)
        self._path = path

    def _ask_to_clear(self) -> None:
        self.session.require_legal(StartAgain())
        clear, text = partial(self.session.play, StartAgain()), "All its cards go back to your kit."
        confirm(self.viewer, "Take the castle down?", text, "Keep it", "Take it down", clear)

    def _play_again(self) -> None:
        self.viewer.saver.forget()
        self.session.begin_again(self._deal)
        self.viewer.frame()
