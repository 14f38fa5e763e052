"""New, Open, Games and Learn, which put other work in the window; and Share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import bundled, kind_of
from castle_sim.games.challenges import Bests
from castle_sim.games.game import Game
from castle_sim.games.players import Player, seat_players
from castle_sim.games.saving import SUFFIX
from castle_sim.games.variants import Variant, load_variant
from castle_sim.output.subjects import opened
from castle_sim.scenario import Scenario, find, load
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.solvers import load_solvers
from castle_sim.viewer.app.new_game import LearnDialog, NewGameDialog, welcome
from castle_sim.viewer.app.opening import OpenDialog
from castle_sim.viewer.background import cancel_jobs
from castle_sim.viewer.editing.document import CastleDocument
from castle_sim.viewer.editing.study import Studies
from castle_sim.viewer.modes.base import Mode
from castle_sim.viewer.modes.build import BuildMode
from castle_sim.viewer.modes.live import LiveMode
from castle_sim.viewer.modes.replay import ReplayMode
from castle_sim.viewer.playing.mode import PlayMode, game_title
from castle_sim.viewer.playing.session import any_seed
from castle_sim.viewer.playing.solo import mode_for
from castle_sim.viewer.sharing import ShareDialog
from castle_sim.viewer.shell.viewer import Viewer
from castle_sim.viewer.ui.dialogs import ProgressDialog, ShowProgress
from castle_sim.viewer.ui.rows import Button


def modes_for(
    content: Scenario | Replay | None, path: Path | None, base: Scenario
) -> tuple[list[Mode], Mode]:
    """The modes that show a scenario, a replay or an empty table, and the one to begin in."""
    if isinstance(content, Replay):
        replay = ReplayMode(content)
        return [replay], replay
    document = CastleDocument(content, path) if content else CastleDocument(base, is_empty=True)
    studies = Studies()
    build, live = BuildMode(document, studies), LiveMode(document, studies)
    return [build, live, ReplayMode(live.last_run)], build if content is None else live


class Menu:
    """Gives a viewer its menu. An empty table takes its stock, hand and events from `base`.

    The question about unsaved work comes last, once its replacement is ready, so a bad file loses nothing.
    """

    def __init__(self, viewer: Viewer, base: Scenario | None = None) -> None:
        self._viewer, self._base = viewer, base or load({})
        self._names: dict[int, str] = {}  # Kept from one game to the next.
        viewer.menu = (
            Button("New", self.new, key="ctrl+n", tip="Begin again on an empty table"),
            Button("Open", self.ask_for_a_file, key="ctrl+o", tip="Open a castle, a replay or a game"),
            Button("Games", self.ask_for_a_game, key="ctrl+g", tip="Choose a game to play"),
            Button("Learn", self.ask_for_a_challenge, key="ctrl+l", tip="The lesson, and ten challenges"),
        )
        viewer.extra_buttons = (
            Button("Share", self.share, "share", "ctrl+e", "Make a picture, a film or a page"),
        )

    def welcome(self) -> None:
        """Offer the lesson, the first time that a user opens the window."""
        if (bests := Bests()).is_new:
            bests.begin()
            self._viewer.dialog = welcome(self._viewer, self._start_alone)

    def share(self) -> None:
        if not (shown := self._viewer.mode.shareable()):
            raise InputError("There is nothing to share: the table is empty.")
        ShareDialog(self._viewer, shown)

    def ask_for_a_challenge(self) -> None:
        self._viewer.dialog = LearnDialog(self._viewer, self._start_alone)

    def new(self) -> None:
        self._replace(*modes_for(None, None, self._base))

    def ask_for_a_file(self) -> None:
        self._viewer.dialog = OpenDialog(self._viewer, self.open)

    def ask_for_a_game(self, own: Variant | None = None) -> None:
        self._viewer.dialog = NewGameDialog(self._viewer, self._start, self._names, own)

    def open(self, name: str) -> None:
        """A file of any kind that the window can show, or a bundled scenario."""
        path, _ = find(name)
        kind, is_bundled = kind_of(path), path.parent == bundled("scenarios")
        if kind is FileKind.VARIANT:
            self.ask_for_a_game(load_variant(path.absolute()))
        elif kind is FileKind.GAME or path.suffix.lower() == SUFFIX:
            self._play(f"Opening {path.name}", partial(Game.load, path), path)
        else:

            def read(report: ShowProgress) -> tuple[list[Mode], Mode]:
                content = opened(path)
                if isinstance(content, Scenario):
                    load_solvers(bending=False, on_note=partial(report, None))
                return modes_for(content, Path(path.name) if is_bundled else path, self._base)

            ProgressDialog(self._viewer, f"Opening {path.name}", read, lambda modes: self._replace(*modes))

    def _start_alone(self, variant: Variant) -> None:
        self._start(variant, seat_players(1, variant, people=1))

    def _start(self, variant: Variant, players: tuple[Player, ...]) -> None:
        deal = partial(Game.new, variant.by_hand(), players, seed=any_seed())
        self._play(f"Setting out {variant.name}", deal, bending=variant.bending)

    def _play(
        self, title: str, make: Callable[[], Game], path: Path | None = None, bending: bool = False
    ) -> None:
        """`bending` is whether `make` itself needs that solver, as it does to lay a heap."""

        def work(report: ShowProgress) -> PlayMode:
            load_solvers(bending, partial(report, None), rigid_too=True)
            game = make()
            load_solvers(game.variant.bending, partial(report, None))
            onward = (
                Button("Challenges", self.ask_for_a_challenge, "flag", tip="Choose a challenge"),
                Button("Games", self.ask_for_a_game, "play", tip="Play against bots or friends"),
                Button("Build", self.new, "antei", tip="Build freely, and test what you build"),
            )
            return mode_for(game, path, Game.rematch, onward)

        def show(mode: PlayMode) -> None:
            self._replace([mode], mode, game_title(mode.session.position.game))

        ProgressDialog(self._viewer, title, work, show)

    def _replace(self, modes: list[Mode], first: Mode, title: str = "castle-sim") -> None:
        def go_on() -> None:
            cancel_jobs()
            self._viewer.load(modes, first, title)

        self._viewer.leave(go_on)
