"""Questions that must be answered before anything else is done."""

from dataclasses import dataclass
from typing import Protocol

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Choice, Field, Note, Row, Title


@dataclass
class Dialog:
    """A question. With `typed`, it has a line to type in, which the first letter typed replaces."""

    title: str
    text: str
    buttons: tuple[Button, ...]
    typed: str | None = None
    problem: str = ""
    is_selected: bool = True
    width: float = 420

    def type(self, text: str) -> None:
        if self.typed is not None and text.isprintable():
            self.typed, self.is_selected = ("" if self.is_selected else self.typed) + text, False

    def rub_out(self) -> None:
        if self.typed is not None:
            self.typed, self.is_selected = "" if self.is_selected else self.typed[:-1], False

    def rows(self) -> list[Row]:
        """What comes between the text and the buttons. It is asked for in every frame."""
        return []

    def tick(self) -> None:
        """Real time has passed."""

    def panel(self) -> Panel:
        rows: list[Row] = [
            Title(self.title),
            *([Note(self.text, size=13)] if self.text else []),
            *self.rows(),
        ]
        rows += [Field(self.typed, self.is_selected)] if self.typed is not None else []
        rows += [Note(self.problem, theme.VERMILION)] if self.problem else []
        return Panel((*rows, Choice(self.buttons, height=34)), self.width, padding=20)


class DialogHost(Protocol):
    """What shows dialogs and messages."""

    dialog: Dialog | None

    def dismiss(self) -> None:
        """Close the dialog."""

    def tell(self, text: str, colour: theme.Colour | None = None) -> None:
        """Show a message for a few seconds."""
