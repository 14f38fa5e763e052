"""Saving, and the questions that it asks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import require_writable
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or, confirm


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

        buttons = (
            Button("Don't save", discard),
            *cancel_or(self._host, "Save", partial(self.ask, work, leave)),
        )
        self._host.dialog = Dialog(
            f"Save the {work.what} first?", "Its latest changes will be lost otherwise.", buttons
        )


def _named(typed: str, suffix: str) -> Path:
    if not typed.strip():
        raise InputError("Type a name for the file.")
    path = Path(typed.strip()).expanduser()
    return path if path.suffix or path.is_dir() else path.with_suffix(suffix)


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_mtime_ns, path.stat().st_size
