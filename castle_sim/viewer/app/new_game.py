"""Choosing a game: its variant, with the goal on show, and who plays."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from castle_sim.cards.stock import kit_text
from castle_sim.errors import counted
from castle_sim.games import referee
from castle_sim.games.bots.blueprints import goal_castle
from castle_sim.games.placing import castle_of
from castle_sim.games.players import Player, seat_players
from castle_sim.games.state import State
from castle_sim.games.variants import Variant, load_variant, variant_names
from castle_sim.viewer.modes.common import option, toggle
from castle_sim.viewer.playing.goal import GoalPicture, goal_row
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or
from castle_sim.viewer.ui.rows import ButtonGrid, Heading, Note, Row

FIRST = "siote"  # The book's first game, and the simplest.


class NewGameDialog(Dialog):
    """`start` is given the variant and its players.

    `own` is a user's variant, which is offered before the bundled ones.
    """

    def __init__(
        self,
        host: DialogHost,
        start: Callable[[Variant, tuple[Player, ...]], object],
        own: Variant | None = None,
    ) -> None:
        buttons = cancel_or(host, "Start", lambda: start(self.variant, self.seated()))
        super().__init__("Choose a game", "", buttons, width=600)
        names = sorted(variant_names(), key=lambda name: name != FIRST)
        self._variants = [*([own] if own else []), *map(load_variant, names)]
        self._pictures = [
            GoalPicture(partial(goal_castle, variant), variant.goal) for variant in self._variants
        ]
        self.people, self.bots_think = 1, False
        self.choose(0)

    def choose(self, index: int) -> None:
        self.variant, self.picture, self.problem = self._variants[index], self._pictures[index], ""
        self._seat(self.variant.players.counts[0])

    def seated(self) -> tuple[Player, ...]:
        players = seat_players(self.players, self.variant, self.people)
        return tuple(replace(one, thinks=self.bots_think) if one.is_bot else one for one in players)

    def rows(self) -> list[Row]:
        variants = tuple(
            Button(variant.name, partial(self.choose, index), is_on=variant is self.variant)
            for index, variant in enumerate(self._variants)
        )
        players = tuple(
            Button(counted(count, "player"), partial(self._seat, count), is_on=count == self.players)
            for count in self.variant.players.counts
        )
        people = tuple(option(self, "people", count, _people(count)) for count in range(self.players + 1))
        thinking = toggle(self, "bots_think", "Thinking bots")
        return [
            ButtonGrid(variants, columns=6),
            goal_row(self._goal, self.picture, 210, *self._kit),
            Heading("Who plays: people share this window, and bots take the other seats"),
            ButtonGrid(players, columns=6),
            ButtonGrid((*people, thinking) if self.people < self.players else people, columns=6),
            Note("", size=2),
        ]

    def _seat(self, players: int) -> None:
        self.players, self.people = players, min(self.people, players)
        variant = self.variant
        tables = (castle_of(variant.stock.to_stock()),) * variant.players.sides(players)
        self._goal = referee.goal_text(State.start(variant, seat_players(players, variant), tables))
        kit = variant.kit_for(players)
        self._kit = [Note(f"Each side has {kit_text(kit)}.")] if any(kit.values()) else []


def _people(count: int) -> str:
    return {0: "Only bots", 1: "1 person"}.get(count, f"{count} people")
