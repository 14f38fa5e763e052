"""Dialogs: questions that must be answered, and long work that must be waited for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeAlias, TypeVar

from castle_sim.errors import InputError
from castle_sim.viewer.background import Job
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import ButtonRow, Note, ProgressBar, Row, TextField, Title

T = TypeVar("T")
ShowProgress: TypeAlias = Callable[[float | None, str], None]  # The share that is done, if known; a remark.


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
    is_at_top: bool = False  # For one whose height changes, so that its first rows stay under the pointer.

    def type(self, text: str) -> None:
        if self.typed is not None and text.isprintable():
            self.typed, self.is_selected = ("" if self.is_selected else self.typed) + text, False

    def backspace(self) -> None:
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
        rows += [TextField(self.typed, self.is_selected)] if self.typed is not None else []
        rows += [Note(self.problem, theme.VERMILION)] if self.problem else []
        return Panel((*rows, ButtonRow(self.buttons, height=34)), self.width, padding=20)


class DialogHost(Protocol):
    """What shows dialogs and messages."""

    dialog: Dialog | None

    def dismiss(self) -> None:
        """Close the dialog."""

    def tell(self, text: str, colour: theme.Colour | None = None) -> None:
        """Show a message for a few seconds."""


class ProgressDialog(Dialog, Generic[T]):
    """It shows itself at once, and hands the result to `then`.

    If the work is cancelled or refused, the dialog that was up before comes back, with the reason.
    """

    def __init__(
        self, host: DialogHost, title: str, work: Callable[[ShowProgress], T], then: Callable[[T], object]
    ) -> None:
        super().__init__(title, "", (Button("Cancel", self._cancel, key="escape"),))
        self._host, self._then, self._before = host, then, host.dialog
        self._share: float | None = None
        self.job = Job(lambda: work(self._report))
        host.dialog = self

    def rows(self) -> list[Row]:
        return [] if self._share is None else [ProgressBar(round(self._share, 2))]

    def tick(self) -> None:
        if not self.job.is_done:
            return
        self._host.dismiss()
        try:
            self._then(self.job.result())
        except InputError as error:
            if self._before is None:
                raise
            self._host.dialog, self._before.problem = self._before, str(error)

    def _report(self, share: float | None, remark: str) -> None:
        self._share, self.text = share, remark

    def _cancel(self) -> None:
        self.job.cancel()
        self._host.dialog = self._before


def cancel_or(host: DialogHost, label: str, action: Callable[[], object]) -> tuple[Button, ...]:
    """The usual buttons of a dialog: Escape closes it, and Enter does `action`."""
    return Button("Cancel", host.dismiss, key="escape"), Button(label, action, key="enter", is_on=True)


def confirm(
    host: DialogHost, title: str, text: str, refuse: str, accept: str, action: Callable[[], object]
) -> None:
    """Ask before an `action` that loses something. Either button brings back the dialog that was up.

    Enter does not accept, so that pressing it twice can lose nothing.
    """
    go_back = partial(setattr, host, "dialog", host.dialog)

    def go_on() -> None:
        go_back()
        action()

    host.dialog = Dialog(
        title, text, (Button(refuse, go_back, key="escape", is_on=True), Button(accept, go_on))
    )
