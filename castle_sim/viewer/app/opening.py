"""Choosing a file: from a folder, from the bundled castles, or by typing its name."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import bundled, reason_for
from castle_sim.games.saving import SUFFIX
from castle_sim.scenario.document import printable
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or
from castle_sim.viewer.ui.rows import ButtonGrid, ButtonRow, Heading, Note, Row

SUFFIXES = (".yaml", ".yml", ".replay", SUFFIX)
PAGE = 12


class OpenDialog(Dialog):
    """`open_file` is given a path, and may raise InputError."""

    def __init__(self, host: DialogHost, open_file: Callable[[str], object]) -> None:
        buttons = cancel_or(host, "Open file", self._open_typed)
        super().__init__("Open", "", buttons, typed="", width=600)
        self._open_file = open_file
        self._examples = sorted(bundled("scenarios").glob("*.yaml"))
        self._folder, self._page = Path(), 0
        self._entries: list[tuple[str, Path]] = []
        self._choose(Path())

    def rows(self) -> list[Row]:
        files = tuple(
            Button(label, partial(self._choose, path))
            for label, path in self._entries[self._page * PAGE :][:PAGE]
        )
        pages = math.ceil(len(self._entries) / PAGE)
        more = Button(
            f"More (page {self._page + 1} of {pages})",
            partial(setattr, self, "_page", (self._page + 1) % max(pages, 1)),
        )
        examples = tuple(Button(path.stem, partial(self._choose, path)) for path in self._examples)
        return [
            Heading("Castles that come with castle-sim"),
            ButtonGrid(examples, columns=6),
            Heading("Your castles, replays, saved games and variants"),
            Note(printable(str(self._folder.absolute()))),
            ButtonGrid(files, columns=3),
            *([ButtonRow((more,))] if pages > 1 else []),
            Note("Or type a name:"),
        ]

    def _open_typed(self) -> None:
        if not (name := (self.typed or "").strip()):
            self.problem = "Click a file, or type its name."
        else:
            self._choose(self._folder / os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)

    def _choose(self, path: Path) -> None:
        try:
            if not path.is_dir():
                self._open_file(str(path))
                return
            self._entries = _listing(path)
            self._folder, self._page, self.typed, self.problem = path, 0, "", ""
        except InputError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = f"{printable(str(path))[:80]}: {reason_for(error)}."


def _listing(folder: Path) -> list[tuple[str, Path]]:
    """The way up, then the files that can be opened, then the folders; each with its label."""
    with os.scandir(folder) as entries:
        shown = sorted(
            (entry.is_dir(), entry.name)
            for entry in entries
            if not entry.name.startswith(".") and (entry.is_dir() or entry.name.lower().endswith(SUFFIXES))
        )
    listed = [(printable(name) + "/" * is_folder, folder / name) for is_folder, name in shown]
    return [("Up one folder", folder.resolve().parent), *listed]
