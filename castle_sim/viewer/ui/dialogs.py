"""Dialogs: questions that must be answered, such as those of saving, and work that must be waited for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeAlias, TypeVar

from castle_sim.errors import InputError
from castle_sim.files import require_writable
from castle_sim.viewer.background import Job
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Button, ButtonRow, Note, ProgressBar, Row, TextField, Title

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
        rows: list[Row] = [Title(self.title)]
        rows += [Note(self.text, size=13)] if self.text else []
        rows += self.rows()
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

    buttons = Button(refuse, go_back, key="escape", is_on=True), Button(accept, go_on)
    host.dialog = Dialog(title, text, buttons)


@dataclass(frozen=True)
class Saveable:
    """Something that can be written to a file, such as "castle" or "replay". `write` may raise InputError."""

    what: str
    suggestion: Path
    write: Callable[[Path], object]
    is_unsaved: bool = False


class Saver:
    """Asks for a name, and before replacing any file that it did not itself leave as it is."""

    def __init__(self, host: DialogHost) -> None:
        self._host = host
        self._written: dict[Path, tuple[int, int]] = {}

    def ask(self, work: Saveable, then: Callable[[], object] = lambda: None) -> None:
        def write(path: Path) -> None:
            work.write(path)
            self._written[path.resolve()] = _stamp(path)
            self._host.dismiss()
            self._host.tell(f"Saved {path}", theme.JADE)
            then()

        self.ask_for_a_name(work.what, work.suggestion, write)

    def ask_for_a_name(self, what: str, suggestion: Path, use: Callable[[Path], object]) -> None:
        """`use` is given a path that may be written, and has to close the dialog."""

        def submit(may_replace: bool = False) -> None:
            try:
                path = _named(dialog.typed or "", suggestion.suffix)
                require_writable(path)
                if may_replace or not path.exists() or self._written.get(path.resolve()) == _stamp(path):
                    use(path)
                else:
                    loss = f"{path} already exists. All that it holds, comments included, will be lost."
                    replace = partial(submit, may_replace=True)
                    confirm(self._host, "Replace the file?", loss, "Choose another name", "Replace", replace)
            except (InputError, OSError, RuntimeError) as error:  # A name too long; a home that is unknown.
                dialog.problem = str(error)

        buttons = cancel_or(self._host, "Save", submit)
        text = "Type a file name. It goes in the folder that you started from, unless you give another."
        self._host.dialog = dialog = Dialog(f"Save the {what}", text, buttons, str(suggestion))

    def forget(self) -> None:
        """The work is now another, so the files that hold the old one must not be replaced unasked."""
        self._written.clear()

    def ask_before_leaving(self, work: Saveable, leave: Callable[[], object]) -> None:
        def discard() -> None:
            self._host.dismiss()
            leave()

        save = partial(self.ask, work, leave)
        buttons = Button("Don't save", discard), *cancel_or(self._host, "Save", save)
        loss = "Its latest changes will be lost otherwise."
        self._host.dialog = Dialog(f"Save the {work.what} first?", loss, buttons)


def _named(typed: str, suffix: str) -> Path:
    if not typed.strip():
        raise InputError("Type a name for the file.")
    path = Path(typed.strip()).expanduser()
    return path if path.suffix or path.is_dir() else path.with_suffix(suffix)


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_mtime_ns, path.stat().st_size
