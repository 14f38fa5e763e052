"""The viewer's mode for a game. It runs with no window too."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.transcribing import as_it_stands
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.errors import InputError
from castle_sim.games.game import Game
from castle_sim.games.hand import CarryByHand
from castle_sim.games.moves import Carry, Pull, StartAgain
from castle_sim.games.narration import tell_deed
from castle_sim.games.saving import SUFFIX
from castle_sim.games.state import GameState
from castle_sim.games.table import places
from castle_sim.games.variants import scenario_of
from castle_sim.scenario import save_scenario
from castle_sim.units import DEG
from castle_sim.viewer.live.steering import USUAL_HELP, HandSettings
from castle_sim.viewer.modes import common
from castle_sim.viewer.modes.base import Hud, Mode, Pointer, Shareable
from castle_sim.viewer.playing import scoreboard
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.building import BuildControls, PileControls
from castle_sim.viewer.playing.controls import Controls, Prompt, all_built, can_carry
from castle_sim.viewer.playing.playback import Playback
from castle_sim.viewer.playing.pulling import PullControls, StandControls
from castle_sim.viewer.playing.scoreboard import GoalPicture, RulesDialog
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.playing.survival import CarryControls, ShakeControls
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.shell.viewer import Viewer
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Saveable, confirm
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Button, ButtonRow, Heading, Illustration, Note, Readout, Row, Title

TWO_PANELS_FROM = 1050  # Points of window.
WIDEST_ROW = 0.75  # m between the end places. A wider one is shown a castle at a time, at first.
ROW_VIEW, HEAP_VIEW = (-76 * DEG, 22 * DEG), (-82 * DEG, 50 * DEG)  # Yaw and pitch.
CARRY_VIEW = (-25 * DEG, 32 * DEG)  # Its yaw is from behind the carrier's seat.
TURNING_SECONDS = 0.15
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
        rules = game.variant.house_rules
        self.hands = [HandSettings(help=min(USUAL_HELP, rules.most_help)) for _ in seats]
        self._controls, self._standing, self._shaking, self._carrying = (
            [phase(self.session, self.area, seat, self.hands[seat]) for seat in seats]
            for phase in (kind, StandControls, ShakeControls, CarryControls)
        )
        castle = self.session.position.game.goal_castle
        self._goals = [GoalPicture(partial(castle, seat), state.goal(state.side_of(seat))) for seat in seats]
        self._people = [seat for seat, player in enumerate(state.players) if not player.is_bot]
        # Whose controls are shown: the person who is to move, or who moved last.
        self.seat = self._people[0] if self._people else state.seat
        self.is_close_up = bool(self._people) and bool(np.ptp(self.area.places, axis=0).max() > WIDEST_ROW)
        name = "".join(letter if letter.isalnum() else "-" for letter in game.variant.name.lower())
        self._path, self._deal = path or Path(name + SUFFIX), deal
        self._begun = 0
        self._faced: tuple[float, float] | None = None  # The yaw and pitch that the camera last turned to.
        self._follow_the_turn()

    @property
    def controls(self) -> Controls:
        position = self.session.position
        if position.state.to_stand:
            return self._standing[self.seat]
        if can_carry(position):
            return self._carrying[self.seat]
        return (self._shaking if all_built(position) else self._controls)[self.seat]

    @property
    def worksite(self) -> object:
        session, state = self.session, self.session.shown
        if not self._people or state.ended_by is not None or all_built(session.position):
            return None
        if self._carry_on_show or self._is_about_to_carry or self._view != self._faced:
            return None
        return self._watched_seat(state) % len(state.castles) if self.is_close_up else self.area

    def enter(self) -> None:
        for controls in (*self._controls, *self._standing, *self._shaking, *self._carrying):
            controls.viewer = self.viewer

    def first_view(self, camera: Camera) -> Camera:
        yaw, pitch = self._faced = self._view
        return replace(camera, yaw=yaw, pitch=pitch)

    @property
    def can_exaggerate(self) -> bool:
        return not self.session.awaits_a_person and self.session.hand is None

    def saveable(self) -> Saveable:
        return Saveable("game", self._path, self._save, self.session.is_unsaved)

    def shareable(self) -> Shareable:
        highlight, cards = self.session.highlight, self.area.scene((), None, 0).solid
        run = highlight.played.replay if highlight else None
        return Shareable(cards if cards.cards else None, run, self._path.stem)

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        session, hand, site = self.session, self.session.hand, self.session.position.state.site
        self.controls.steer(seconds)
        for watched in session.tick(seconds):
            if watched.is_news and not session.position.game.is_over:
                self.viewer.tell(watched.played.text, theme.VERMILION if watched.has_fall else None)
        if hand and not session.hand and isinstance(hand.live.script, CarryByHand):
            self.area.set_down(site, hand.live.script.place)
        self._follow_the_turn()
        is_building = bool(self._people) and not all_built(session.position)
        self.area.tick(session.shown, seconds, self.seat % len(self.area.places) if is_building else None)
        self._face_the_seat(seconds)
        if self.controls.is_on_turn:
            self.controls.aim(pointer)
            self.controls.tick(seconds)

    def press(self, pointer: Pointer) -> bool:
        controls, session = self.controls, self.session
        if controls.is_on_turn or (session.hand and isinstance(controls, CarryControls)):
            return controls.press(pointer)
        # A hand that comes a moment too soon must not swing the view.
        return session.position.is_a_persons_turn and session.hand is not None

    def drag(self, pointer: Pointer) -> None:
        if self.controls.is_on_turn or self.session.hand:
            self.controls.drag(pointer)

    def scroll(self, notches: float) -> None:
        self.controls.scroll(notches)

    def release(self) -> None:
        self.controls.release()

    def click(self, pointer: Pointer) -> None:
        if self._people and not self.session.position.game.is_over:
            self.session.require_legal()
            self.controls.click(pointer)

    def scene(self) -> Scene:
        session = self.session
        scene = self.area.scene(session.playbacks, session.hand, session.position.state.site)
        is_own = session.position.is_a_persons_turn and session.playback is None and not session.is_replaying
        is_marked = is_own or isinstance(session.pending, Pull)
        return self.controls.marked(scene, session.pending) if is_marked else scene

    def framing_points(self) -> Floats:
        state = self.session.shown
        site = self._watched_seat(state) % len(state.castles)
        if self._is_about_to_carry:
            return self.area.route_points(site)
        is_building = state.ended_by is None and any(side.is_building for side in state.sides)
        place = site if self.is_close_up and is_building else None
        return self.area.framing_points(place, self._carry_on_show)

    def hud(self) -> Hud:
        session, controls = self.session, self.controls
        rows, extra = self._panels()
        if session.is_replaying:
            stop = Button("Stop", session.stop_watching, "flag", "escape", "Go to the end of the game")
            return Hud(rows, ((stop,), self._watching()), *self._prompt(), extra=extra)
        if session.position.game.is_over and not session.is_busy:
            return Hud(rows, (self._ending_buttons(),), extra=extra, banner=self._banner().panel())
        tools, keys = [*controls.tools()], controls.keys()
        if StartAgain in session.position.game.move_kinds and isinstance(controls, BuildControls):
            clear = Button("Clear", self._ask_to_clear, "remove", "delete", "Take the castle down, as a move")
            tools[-1] = (tools[-1][0], clear, *tools[-1][1:])
        if not self._people:
            tools, keys = [], ()
        prompt = self._prompt()
        gestures = controls.gestures if self._people else ()
        groups = tuple(filter(None, (*tools, self._watching())))
        return Hud(rows, groups, *prompt, keys=keys, gestures=gestures, extra=extra)

    def _banner(self) -> scoreboard.Banner:
        return scoreboard.banner(self.session.position)

    def _ending_buttons(self) -> tuple[Button, ...]:
        state = self.session.position.state
        is_kept, tip = len(state.history) == state.turns, "Replay the whole game, move for move"
        return (
            *self._reviewing(),
            Button("Watch all", self.session.watch_it_all, "fast", "w", tip, is_enabled=is_kept),
            Button("Play again", self._play_again, "play", "n", "The same players, with the next seed"),
            Button("Quit", self.viewer.close, "quit", tip="Close the window"),
        )

    @property
    def _carry_on_show(self) -> Playback | None:
        """A walk that is watched from beside its tray."""
        playback = self.session.playback
        is_a_walk = playback and isinstance(playback.played.move, Carry) and not self.session.hand
        return playback if is_a_walk else None

    @property
    def _is_about_to_carry(self) -> bool:
        is_own = self.session.position.is_a_persons_turn and not self.session.is_replaying
        return is_own and isinstance(self.controls, CarryControls) and not self._carry_on_show

    @property
    def _view(self) -> tuple[float, float]:
        """The yaw and the pitch. Round a table they are from the watched seat, so that its left is left."""
        state = self.session.shown
        if state.variant.end != "carry" or not self._people:
            return HEAP_VIEW if state.variant.mechanism == "pulling" else ROW_VIEW
        x, y, _ = places(state)[state.site]
        behind = math.atan2(y, x)
        if self._is_about_to_carry:
            return behind + CARRY_VIEW[0], CARRY_VIEW[1]
        return behind + ROW_VIEW[0] + QUARTER_TURN, ROW_VIEW[1]

    def _face_the_seat(self, seconds: float) -> None:
        if (view := self._view) != self._faced and not self._carry_on_show:
            camera, share = self.viewer.camera, 1 - math.exp(-seconds / TURNING_SECONDS)
            yaw, pitch = math.remainder(view[0] - camera.yaw, math.tau), view[1] - camera.pitch
            self.viewer.camera = camera.orbited(share * yaw, share * pitch)
            if max(abs(yaw), abs(pitch)) < 0.2 * DEG:
                self._faced = view
                self.viewer.frame()

    def _follow_the_turn(self) -> None:
        position = self.session.position
        if self.session.turn == self._begun:
            return
        self._begun = self.session.turn
        if position.is_a_persons_turn or not self._people:
            self.seat = position.state.seat
        if position.is_a_persons_turn:
            self.controls.begin_turn()

    def _panels(self) -> tuple[tuple[Row, ...], Panel | None]:
        """The right panel's rows, and the left panel if there is room for one."""
        position = self.session.position
        name, goal = position.state.variant.name, Note(position.game.goal_text_for(self.seat), theme.PAPER)
        scores = scoreboard.score_rows(position, self._shaking_now())
        log = scoreboard.log_rows(self.session.recent_moves)
        turn = scoreboard.turn_title(position)
        is_narrow = self.viewer.camera.size[0] / self.viewer.scale < TWO_PANELS_FROM
        has_castles = position.state.variant.mechanism != "pulling"
        keep = Button("Save castle", self._save_castle, tip="Save your castle as it stands, to test or print")
        rules = Button("Rules", self._show_rules, tip="How to play, with a picture of the goal")
        shown = ButtonRow((rules, keep) if has_castles else (rules,))
        if position.game.is_over:
            left: tuple[Row, ...] = (Title(name), shown, *scores)
            return (left, None) if is_narrow else ((turn, *log), Panel(left))
        clock = [Readout("Clock", f"{self.session.now:.0f} s", theme.GOLD)] * self.session.is_on_the_clock
        if is_narrow:
            return (turn, *clock, goal, shown, *scores, *self._kit_rows()), None
        drawing = self._goals[self.seat].drawing
        picture = (Illustration(drawing, 170),) if drawing else ()
        return (turn, *clock, *self._kit_rows(), *log), Panel((Title(name), goal, *picture, shown, *scores))

    def _shaking_now(self) -> scoreboard.Shaking | None:
        playback, live = self.session.playback, cast(ShakeControls, self._shaking[self.seat]).live
        if playback and playback.played.site is None and playback.played.replay:
            time = playback.timeline.time if playback.timeline else 0.0
            return scoreboard.Shaking(time, playback.played.replay.fall_times)
        is_live = live is not None and self.session.awaits_a_person
        return scoreboard.Shaking(live.time, live.run.detector.fall_times) if live and is_live else None

    def _show_rules(self) -> None:
        self.viewer.dialog = RulesDialog(self.viewer, self.session.shown.variant, self._goals[self.seat])

    def _save_castle(self) -> None:
        state = self.session.position.state
        if not (castle := state.castles[self.seat % len(state.castles)]).cards:
            raise InputError("There is nothing to save: your place is empty.")
        scenario = scenario_of(state.variant).with_plan(tuple(as_it_stands(castle)))
        self.viewer.saver.ask(Saveable("castle", Path("castle.yaml"), partial(save_scenario, scenario)))

    def _kit_rows(self) -> list[Row]:
        state = self.session.position.state
        if state.variant.mechanism == "pulling":
            return [Heading("On the table"), *self.controls.rows()]
        if all_built(self.session.position) and self._people:
            return [Heading("Shaking by hand"), *self.controls.rows()]
        if self._is_about_to_carry:
            return [Heading("Carrying"), *self.controls.rows()]
        seat = self._watched_seat(state)
        whose = "The team" if len(state.sides) < len(state.players) else state.players[seat].name
        return [Heading(f"{whose}'s kit"), *self._controls[seat].rows()]

    def _watched_seat(self, state: GameState) -> int:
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
        if session.hand is not None:
            return self.controls.hand_prompt(session.hand)
        move = session.pending
        return Prompt(tell_deed(state, move), colour) if move else Prompt("")

    def _watching(self) -> tuple[Button, ...]:
        session = self.session
        switch = partial(setattr, session, "is_paused", not session.is_paused)
        pause = common.pause_button(session.is_paused, switch)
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
