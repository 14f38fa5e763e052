"""What one person does with the mouse and the keys. Each has their own, so it keeps their settings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from castle_sim.games.game import IllegalMoveError
from castle_sim.games.moves import Move
from castle_sim.games.narration import tell_advice
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.modes.host import Host
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.rows import Row
from castle_sim.viewer.ui.theme import Colour


class Prompt(NamedTuple):
    """What to do next."""

    text: str
    colour: Colour | None = None


class Controls(ABC):
    """`tick`, `aim`, `press`, `click` and `prompt` are called only while the game waits for this person."""

    gestures: tuple[tuple[str, str], ...]
    viewer: Host  # Set when the mode is entered.

    def __init__(self, session: Session, area: PlayArea, seat: int) -> None:
        self.session, self.area, self.seat = session, area, seat
        self.advice: Move | None = None  # The hint that is on show.
        self.awaits_advice = False

    @property
    def is_on_turn(self) -> bool:
        return self.session.awaits_a_person and self.session.position.state.seat == self.seat

    def require_turn(self) -> None:
        if reason := self.session.wait_reason():
            raise IllegalMoveError(reason)

    def begin_turn(self) -> None:
        self.drop_advice()

    def tick(self, seconds: float) -> None:
        if self.awaits_advice and (job := self.session.thinking) and job.is_done:
            self.awaits_advice = False
            self.show_advice(job.result())

    def hint(self) -> None:
        """Show what a bot would do, or do it if that is on show."""
        self.require_turn()
        if self.advice is None:
            self.session.think()
            self.awaits_advice = True
        else:
            self.follow(self.advice)

    def show_advice(self, move: Move) -> None:
        self.advice = move

    def follow(self, move: Move) -> None:
        self.session.play(move)

    def drop_advice(self) -> None:
        self.advice, self.awaits_advice = None, False

    def hint_button(self) -> Button:
        is_on = self.is_on_turn and (self.advice is not None or self.awaits_advice)
        return Button("Hint", self.hint, "hint", "t", "Show what a bot would do; again, do it", is_on)

    def advice_prompt(self) -> Prompt | None:
        if self.advice is None:
            return Prompt("Thinking…", theme.SKY) if self.awaits_advice else None
        advice = tell_advice(self.session.position.state, self.advice)
        return Prompt(f"{advice} Press Hint again to do so, or Esc not to.", theme.SKY)

    def press(self, pointer: Pointer) -> bool:
        """As `Mode.press`, and so are `drag` and `release`."""
        return False

    def drag(self, pointer: Pointer) -> None:
        return

    def release(self) -> None:
        return

    @abstractmethod
    def aim(self, pointer: Pointer | None) -> None: ...

    @abstractmethod
    def click(self, pointer: Pointer) -> None: ...

    @abstractmethod
    def prompt(self) -> Prompt: ...

    @abstractmethod
    def marked(self, scene: Scene, pending: Move | None) -> Scene:
        """The scene with the move that is being aimed, or else the one that is being simulated."""

    @abstractmethod
    def tools(self) -> Sequence[tuple[Button, ...]]: ...

    @abstractmethod
    def keys(self) -> tuple[Button, ...]: ...

    @abstractmethod
    def rows(self) -> list[Row]: ...
