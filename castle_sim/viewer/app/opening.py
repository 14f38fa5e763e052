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
from castle_sim.viewer.app.thumbnails import Thumbnails
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or
from castle_sim.viewer.ui.rows import ButtonGrid, ButtonRow, Gallery, Heading, Note, Row

SUFFIXES = (".yaml", ".yml", ".replay", ".html", SUFFIX)
UP = "Up one folder"
COLUMNS, PICTURE_HEIGHT = 8, 88
PAGE = 2 * COLUMNS


class OpenDialog(Dialog):
    """`open_file` is given a path, and may raise InputError."""

    def __init__(self, host: DialogHost, open_file: Callable[[str], object]) -> None:
        buttons = (
            Button("Cancel", self._close, key="escape"),
            cancel_or(host, "Open file", self._open_typed)[1],
        )
        super().__init__("Open", "", buttons, typed="", width=820)
        self._host, self.thumbnails = host, Thumbnails()
        self._open_file = open_file
        self._examples = sorted(bundled("scenarios").glob("*.yaml"))
        self._folder, self._page = Path(), 0
        self._entries: list[tuple[str, Path]] = []
        self._choose(Path())

    def rows(self) -> list[Row]:
        folders = tuple(
            Button(label, partial(self._choose, path))
            for label, path in self._shown
            if label.endswith(("/", UP))
        )
        files = [(label, path) for label, path in self._shown if not label.endswith(("/", UP))]
        pages = math.ceil(len(self._entries) / PAGE) or 1
        more = Button(
            f"More (page {self._page + 1} of {pages})", partial(self._turn_to, (self._page + 1) % pages)
        )
        return [
            Heading("Castles that come with castle-sim"),
            self._gallery([(path.stem, path) for path in self._examples]),
            Heading("Your castles, replays, saved games and variants"),
            Note(printable(str(self._folder.absolute()), 120)),
            self._gallery(files),
            ButtonGrid(folders, columns=5),
            *([ButtonRow((more,))] if pages > 1 else []),
            Note("Or type a name:"),
        ]

    @property
    def _shown(self) -> list[tuple[str, Path]]:
        return self._entries[self._page * PAGE :][:PAGE]

    def _gallery(self, files: list[tuple[str, Path]]) -> Gallery:
        buttons = tuple(Button(label, partial(self._choose, path)) for label, path in files)
        pictures = tuple(self.thumbnails.pictures.get(path) for _, path in files)
        return Gallery(buttons, PICTURE_HEIGHT, COLUMNS, pictures)

    def _turn_to(self, page: int) -> None:
        self._page = page
        self.thumbnails.draw([*(path for _, path in self._shown), *self._examples])

    def _close(self) -> None:
        self.thumbnails.stop()
        self._host.dismiss()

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
            self._folder, self.typed, self.problem = path, "", ""
            self._turn_to(0)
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
    return [(UP, folder.resolve().parent), *listed]
