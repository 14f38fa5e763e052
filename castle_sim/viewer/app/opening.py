"""Choosing a file, by its thumbnail or by typing its name: from a folder, or from the bundled castles."""

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from castle_sim.building.builder import drawn
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.castle.plan import card_count
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import bundled, kind_of, reason_for
from castle_sim.games.bots.blueprints import goal_castle
from castle_sim.games.game import Game
from castle_sim.games.saving import SUFFIX
from castle_sim.games.variants import load_variant
from castle_sim.output.subjects import opened
from castle_sim.report.sketch import sketch
from castle_sim.scenario import Scenario
from castle_sim.scenario.document import printable
from castle_sim.viewer.background import Job
from castle_sim.viewer.scene import SceneCards
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or
from castle_sim.viewer.ui.rows import Button, ButtonGrid, ButtonRow, Gallery, Heading, Note, Row, RowImage

SUFFIXES = (".yaml", ".yml", ".replay", ".html", SUFFIX)
UP = "Up one folder"
COLUMNS, PICTURE_HEIGHT = 8, 88
PAGE = 2 * COLUMNS

# Of thumbnails.
LARGEST_FILE = 20_000_000  # Bytes. A larger one is not read only to be looked at.
MOST_CARDS = 400
SIDE = 160  # Pixels.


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
        folders = [(label, path) for label, path in self._shown if label.endswith(("/", UP))]
        files = [entry for entry in self._shown if entry not in folders]
        pages = math.ceil(len(self._entries) / PAGE) or 1
        turn_over = partial(self._turn_to, (self._page + 1) % pages)
        more = Button(f"More (page {self._page + 1} of {pages})", turn_over)
        return [
            Heading("Castles that come with castle-sim"),
            self._gallery([(path.stem, path) for path in self._examples]),
            Heading("Your castles, replays, saved games and variants"),
            Note(printable(str(self._folder.absolute()), 120)),
            self._gallery(files),
            ButtonGrid(self._buttons(folders), columns=5),
            *([ButtonRow((more,))] if pages > 1 else []),
            Note("Or type a name:"),
        ]

    @property
    def _shown(self) -> list[tuple[str, Path]]:
        return self._entries[self._page * PAGE :][:PAGE]

    def _buttons(self, entries: list[tuple[str, Path]]) -> tuple[Button, ...]:
        return tuple(Button(label, partial(self._choose, path)) for label, path in entries)

    def _gallery(self, files: list[tuple[str, Path]]) -> Gallery:
        pictures = tuple(self.thumbnails.pictures.get(path) for _, path in files)
        return Gallery(self._buttons(files), PICTURE_HEIGHT, COLUMNS, pictures)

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


class Thumbnails:
    """Small pictures, drawn in the background. A file that cannot be read has none: opening it says why."""

    def __init__(self) -> None:
        self.pictures: dict[Path, RowImage | None] = {}
        self.job: Job[None] | None = None

    def draw(self, paths: Sequence[Path]) -> None:
        """These, in order, in place of any that were waiting."""

        def work() -> None:
            for path in paths:
                stop_if_cancelled()
                if path not in self.pictures:
                    self.pictures[path] = _picture(path)

        self.stop()
        self.job = Job(work)

    def stop(self) -> None:
        if self.job is not None:
            self.job.cancel()


def _picture(path: Path) -> RowImage | None:
    try:
        cards = _cards(path) if path.is_file() and path.stat().st_size <= LARGEST_FILE else None
    except (InputError, OSError):
        return None
    if cards is None or not 0 < len(cards.cards) <= MOST_CARDS:
        return None
    image = sketch(cards.stock, cards.cards, cards.poses.bent_by(None))
    image.thumbnail((SIDE, SIDE))
    return RowImage(image)


def _cards(path: Path) -> SceneCards | None:
    if (kind := kind_of(path)) is FileKind.VARIANT:
        castle = goal_castle(load_variant(path.absolute()))
        return SceneCards.of(castle) if castle else None
    if kind is FileKind.GAME:
        game = Game.load(path)
        largest = max(game.castles, key=lambda castle: len(castle.cards))
        return SceneCards.of(largest).without(game.state.absent)
    if not isinstance(content := opened(path), Scenario):
        return SceneCards(content.stock, content.cards, content.poses[0])
    if sum(map(card_count, plan := content.to_plan())) > MOST_CARDS:
        return None
    return SceneCards.of(drawn(plan, content.to_stock()).castle())
