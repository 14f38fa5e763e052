"""What one person does with the mouse and the keys. Each has their own, so it keeps their settings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from castle_sim.games.game import IllegalMoveError
from castle_sim.games.moves import Move
from castle_sim.viewer.modes.base import Pointer
from castle_sim.viewer.playing.area import PlayArea
from castle_sim.viewer.playing.session import Session
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.rows import Row
from castle_sim.viewer.ui.theme import Colour


class Prompt(NamedTuple):
    """What to do next."""

    text: str
    colour: Colour | None = None


class Controls(ABC):
    """`aim`, `click` and `prompt` are called only while the game waits for this person."""

    gestures: tuple[tuple[str, str], ...]

    def __init__(self, session: Session, area: PlayArea, seat: int) -> None:
        self.session, self.area, self.seat = session, area, seat

    @property
    def is_on_turn(self) -> bool:
        return self.session.awaits_a_person and self.session.position.state.seat == self.seat

    def require_turn(self) -> None:
        if reason := self.session.wait_reason():
            raise IllegalMoveError(reason)

    @abstractmethod
    def begin_turn(self) -> None: ...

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
