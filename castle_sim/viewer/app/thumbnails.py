"""Small pictures of files, drawn in the background."""

from collections.abc import Sequence
from pathlib import Path

from castle_sim.building.builder import drawn
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.castle.plan import card_count
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import kind_of
from castle_sim.games.bots.blueprints import goal_castle
from castle_sim.games.game import Game
from castle_sim.games.variants import load_variant
from castle_sim.report.sketch import sketch
from castle_sim.scenario import Scenario
from castle_sim.viewer.background import Job
from castle_sim.viewer.scene import SceneCards
from castle_sim.viewer.source import read_source
from castle_sim.viewer.ui.rows import RowImage

LARGEST_FILE = 20_000_000  # Bytes. A larger one is not read only to be looked at.
MOST_CARDS = 400
SIDE = 160  # Pixels.


class Thumbnails:
    """A file that cannot be read has none. Opening it says why."""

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
        return SceneCards.of(max(game.castles, key=lambda castle: len(castle.cards))).without(
            game.state.absent
        )
    if not isinstance(content := read_source(path), Scenario):
        return SceneCards(content.stock, content.cards, content.poses[0])
    if sum(map(card_count, plan := content.to_plan())) > MOST_CARDS:
        return None
    return SceneCards.of(drawn(plan, content.to_stock()).castle())
