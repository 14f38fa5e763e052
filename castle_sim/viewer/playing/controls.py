"""What one person does with the mouse and the keys. Each has their own, so it keeps their settings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from castle_sim.arrays import Floats
from castle_sim.games.moves import Carry, Finish, Gesture, Move, Pass, Place, Pull, Shake, TakeBack
from castle_sim.games.narration import tell_advice
from castle_sim.games.state import GameState
from castle_sim.games.variants import HouseRules
from castle_sim.viewer.live.steering import HandSettings, Steering
from castle_sim.viewer.modes.base import Host, Pointer, PointerHandler
from castle_sim.viewer.modes.placer_panel import hand_button, hand_rows
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.session import GamePosition, Session
from castle_sim.viewer.scene import Scene, tint_of
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Heading, Row
from castle_sim.viewer.ui.theme import Colour

ADVISED = tint_of(theme.SKY)  # The ghost of a hint.
_READY: dict[Move, str] = {
    Finish(): "The castle meets the goal. When it is as you want it, press Finish.",
    Carry(): "The castle is ready to be carried.",
    Shake(): "Every castle is ready. Shake runs the machine, and Drag table lets you do it by hand.",
}


class Prompt(NamedTuple):
    """What to do next."""

    text: str
    colour: Colour | None = None


class Controls(PointerHandler, ABC):
    """`tick`, `aim`, `press`, `click` and `prompt` are called only while the game waits for this person.

    `hand` is theirs for every phase of the game.
    """

    gestures: tuple[tuple[str, str], ...]
    viewer: Host  # Set when the mode is entered.

    def __init__(self, session: Session, area: PlayArea, seat: int, hand: HandSettings) -> None:
        self.session, self.area, self.seat, self.hand = session, area, seat, hand
        self.advice: Move | None = None  # The hint that is on show.
        self.awaits_advice = False

    @property
    def state(self) -> GameState:
        return self.session.position.state

    @property
    def _rules(self) -> HouseRules:
        return self.state.variant.house_rules

    @property
    def _site(self) -> int:
        return self.seat % len(self.area.places)

    @property
    def _place(self) -> Floats:
        return self.area.places[self._site]

    @property
    def is_on_turn(self) -> bool:
        return self.session.awaits_a_person and self.state.seat == self.seat

    def begin_turn(self) -> None:
        self.drop_advice()

    def tick(self, seconds: float) -> None:
        if self.awaits_advice and (job := self.session.hint_job) and job.is_done:
            self.awaits_advice = False
            self.show_advice(job.result())

    def steer(self, seconds: float) -> None:
        """Real time has passed, whether or not a move by hand is under way."""
        return

    def hand_prompt(self, hand: Steering) -> Prompt:
        """What to do next in a move by hand."""
        return Prompt("")

    def hand_buttons(self) -> tuple[Button, ...]:
        return () if self._rules.hand_only else (hand_button(self.hand),)

    def hand_rows(self) -> list[Row]:
        return [Heading("Hand"), *hand_rows(self.hand, self._rules.most_help)]

    def hint(self) -> None:
        """Show what a bot would do, or do it if that is on show."""
        self.session.require_legal()
        if self.advice is None:
            self.session.find_hint()
            self.awaits_advice = True
        else:
            self.follow(self.advice)

    def show_advice(self, move: Move) -> None:
        self.advice = move

    def follow(self, move: Move) -> None:
        if self._rules.hand_only and isinstance(move, Place | Pull | Carry):
            self.drop_advice()
        else:
            self.session.play(move)

    def drop_advice(self) -> None:
        self.advice, self.awaits_advice = None, False

    def hint_button(self) -> Button:
        is_on = self.is_on_turn and (self.advice is not None or self.awaits_advice)
        return Button("Hint", self.hint, "hint", "t", "Show a bot's move; again, play it", is_on)

    def advice_prompt(self) -> Prompt | None:
        if self.advice is None:
            return Prompt("Thinking…", theme.SKY) if self.awaits_advice else None
        advice = tell_advice(self.state, self.advice)
        then = "Esc hides that." if self._rules.hand_only else "Press Hint again to do so, or Esc not to."
        return Prompt(f"{advice} {then}", theme.SKY)

    def aim(self, pointer: Pointer | None) -> None:
        """The pointer is here, or with None off the scene."""
        return

    @abstractmethod
    def prompt(self) -> Prompt: ...

    @abstractmethod
    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        """The scene with the move that is being aimed, or else the one that is being simulated."""

    @abstractmethod
    def tools(self) -> Sequence[tuple[Button, ...]]: ...

    def keys(self) -> tuple[Button, ...]:
        return ()

    @abstractmethod
    def rows(self) -> list[Row]: ...


def move_buttons(session: Session, is_on_turn: bool) -> tuple[Button, ...]:
    """Moves that are a button each. One that is refused gives the reason; one that is due lights up."""
    position = session.position
    is_hand_only = position.state.variant.house_rules.hand_only
    calls: list[tuple[Move, str, str, str, str]] = [
        (TakeBack(), "Take back", "undo", "ctrl+z", "Lift off the last part, as a move"),
        (Pass(), "Pass", "step", "p", "End the turn with no Heki"),
        (Carry(), "Carry", "carry", "enter", "Carry the castle to the next seat"),
        (Finish(), "Finish", "flag", "enter", "Call the castle finished"),
    ]
    if all_built(position):
        calls = [(Shake(), "Shake", "quake", "enter", "Shake the table under every castle")]
    return tuple(
        Button(label, partial(session.play, move), icon, key, tip, is_on_turn and _is_ready(position, move))
        for move, label, icon, key, tip in calls
        if type(move) in position.game.move_kinds and not (move == Carry() and is_hand_only)
    )


def all_built(position: GamePosition) -> bool:
    """Whether all that is left to do is to shake the table."""
    return position.refusal(Shake()) is None


def can_carry(position: GamePosition) -> bool:
    return position.refusal(Carry(Gesture())) is None


def ready_prompt(position: GamePosition) -> str | None:
    """What to tell a person who could stop building now."""
    return next((text for move, text in _READY.items() if _is_ready(position, move)), None)


def _is_ready(position: GamePosition, move: Move) -> bool:
    return move in _READY and position.refusal(move) is None
