"""Choosing a game: a variant and who plays it; or for one player, the lesson or a challenge."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from castle_sim.cards.stock import kit_text
from castle_sim.errors import InputError, counted
from castle_sim.games.bots.blueprints import goal_castle
from castle_sim.games.challenges import Bests, challenges, figure_text, lesson
from castle_sim.games.narration import summary_of
from castle_sim.games.players import Player, seat_players
from castle_sim.games.variants import Variant, load_variant, variant_names
from castle_sim.viewer.playing.scoreboard import GoalPicture, RulesDialog, goal_row
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, cancel_or
from castle_sim.viewer.ui.rows import Button, ButtonGrid, Heading, ListItem, Note, Row, toggle

FIRST = "siote"  # The book's first game, and the simplest.

WELCOME = (
    "Japanese Castle is a game of steady hands. A lesson of about two minutes shows you how to hold a card, "
    "and ends with your first storey. It is under Learn whenever you want it, with ten challenges."
)


class NewGameDialog(Dialog):
    """`start` is given the variant and its players.

    `names` are the people's, by seat, and are changed as they are typed.
    `own` is a user's variant, which is offered before the bundled ones.
    """

    def __init__(
        self,
        host: DialogHost,
        start: Callable[[Variant, tuple[Player, ...]], object],
        names: dict[int, str],
        own: Variant | None = None,
    ) -> None:
        buttons = Button("Rules", self._show_rules), *cancel_or(host, "Start", self._start)
        super().__init__("Choose a game", "", buttons, width=600, is_at_top=True)
        bundled = sorted(variant_names(), key=lambda name: name != FIRST)
        self._variants = [*([own] if own else []), *map(load_variant, bundled)]
        self._pictures = [GoalPicture(partial(goal_castle, one), one.goal) for one in self._variants]
        self.players, self.people, self.bots_think = 2, 1, False
        self._host, self._begin, self._names = host, start, names
        self._experts: set[int] = set()
        self._naming = 0  # The seat whose name is being typed.
        self.choose(0)

    def choose(self, index: int) -> None:
        self.variant, self.picture, self.problem = self._variants[index], self._pictures[index], ""
        counts = self.variant.players.counts
        self._seat(self.players if self.players in counts else counts[0])

    def seated(self) -> tuple[Player, ...]:
        """Raises InputError if the names or the experts cannot play together."""
        seated = [
            replace(
                one,
                name=one.name if one.is_bot else self._name(seat),
                thinks=one.is_bot and self.bots_think,
                is_expert=seat in self._experts and self.variant.expert is not None,
            )
            for seat, one in enumerate(seat_players(self.players, self.variant, self.people))
        ]
        return seat_players(seated, self.variant)

    def type(self, text: str) -> None:
        super().type(text)
        self._names[self._naming], self.problem = self.typed or "", ""

    def backspace(self) -> None:
        super().backspace()
        self._names[self._naming] = self.typed or ""

    def rows(self) -> list[Row]:
        variants = tuple(
            Button(variant.name, partial(self.choose, index), is_on=variant is self.variant)
            for index, variant in enumerate(self._variants)
        )
        players = tuple(
            Button(counted(count, "player"), partial(self._seat, count), is_on=count == self.players)
            for count in self.variant.players.counts
        )
        people = tuple(
            Button(_people(count), partial(self._seat, self.players, count), is_on=count == self.people)
            for count in range(self.players + 1)
        )
        thinking = toggle(self, "bots_think", "Thinking bots")
        return [
            ButtonGrid(variants, columns=6),
            goal_row(summary_of(self.variant), self.picture, 170, *self._kit),
            Heading("Who plays: people share this window, and bots take the other seats"),
            ButtonGrid(players, columns=6),
            ButtonGrid((*people, thinking) if self.people < self.players else people, columns=6),
            *self._seat_rows(),
        ]

    def _seat_rows(self) -> list[Row]:
        names = [self._name(seat) for seat in range(self.people)]
        names += [f"Bot {seat + 1}" for seat in range(self.people, self.players)]
        rows: list[Row] = []
        if expert := self.variant.expert:
            switch = self._experts.symmetric_difference_update
            experts = tuple(
                Button(f"Expert: {name}", partial(switch, {seat}), is_on=seat in self._experts)
                for seat, name in enumerate(names)
            )
            storeys = self.variant.goal.antei + expert.antei
            rows += [Heading(f"An expert builds {storeys} Antei"), ButtonGrid(experts)]
        if self.people:
            seats = tuple(
                Button(name, partial(self._rename, seat), is_on=seat == self._naming)
                for seat, name in enumerate(names[: self.people])
            )
            rows += [Heading("Names: choose a person, and type"), ButtonGrid(seats)]
        return rows

    def _name(self, seat: int) -> str:
        return self._names.get(seat, "").strip() or f"Player {seat + 1}"

    def _rename(self, seat: int) -> None:
        self._naming, self.typed, self.is_selected = seat, self._name(seat) if self.people else None, True

    def _show_rules(self) -> None:
        self._host.dialog = RulesDialog(self._host, self.variant.by_hand(), self.picture)

    def _start(self) -> None:
        try:
            self._begin(self.variant, self.seated())
        except InputError as error:
            text = str(error).removeprefix("players: ")
            self.problem = text[0].upper() + text[1:]

    def _seat(self, players: int, people: int | None = None) -> None:
        self.players, self.people = players, min(self.people if people is None else people, players)
        self._rename(0)
        kit = self.variant.kit_for(players)
        self._kit = [Note(f"Each side has {kit_text(kit)}.")] if any(kit.values()) else []


def _people(count: int) -> str:
    return {0: "Only bots", 1: "1 person"}.get(count, f"{count} people")


def welcome(host: DialogHost, start: Callable[[Variant], object]) -> Dialog:
    buttons = (
        Button("Just build", host.dismiss, key="escape"),
        Button("Take the lesson", partial(start, lesson().variant), key="enter", is_on=True),
    )
    return Dialog("Welcome", WELCOME, buttons, width=460)


class LearnDialog(Dialog):
    """`start` is given the variant of the lesson, or of a challenge."""

    def __init__(self, host: DialogHost, start: Callable[[Variant], object]) -> None:
        text = "Each is played alone, and by hand. They grow harder down the list."
        close = Button("Close", host.dismiss, key="escape")
        super().__init__("The lesson and the challenges", text, (close,), width=640)
        bests, first = Bests().read(), lesson().variant
        self._rows: list[Row] = []
        for task, variant in (lesson(), *challenges()):
            best = bests.get(variant.name)
            result = ""
            if best is not None:
                result = "Done" if variant is first else f"Best: {figure_text(variant, best)}"
            button = Button(variant.name, partial(start, variant))
            self._rows.append(ListItem((button,), text=task, result=result))

    def rows(self) -> list[Row]:
        return self._rows
