"""Building from shared piles, as in Idzzi and Saiten. Heki are drawn as they are placed, or to hold."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from castle_sim.games.game import IllegalMoveError
from castle_sim.games.moves import Draw
from castle_sim.games.variants import VALUE_NAMES
from castle_sim.viewer.modes.placer_panel import value_row
from castle_sim.viewer.playing.building import BuildControls
from castle_sim.viewer.playing.controls import Prompt
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.rows import Button, Heading, Note, Row, Stacks


class PileControls(BuildControls):
    picked: tuple[int, ...] = ()  # From the piles, and not yet drawn.

    def begin_turn(self) -> None:
        super().begin_turn()
        self.picked, self.placer.value = (), None

    def pick(self, value: int) -> None:
        """Add a Heki to those to be drawn; when they are as many as may be, begin again with it."""
        is_full = len(self.picked) >= self.session.position.state.variant.house_rules.most_drawn
        picked = (value,) if is_full else (*self.picked, value)
        self.session.require_legal(Draw(picked))
        self.picked = picked

    def draw(self) -> None:
        self.session.require_legal()
        if not self.picked:
            raise IllegalMoveError("Click a pile first, once for each Heki that you want.")
        self.session.play(Draw(self.picked))

    def prompt(self) -> Prompt:
        if not self.picked:
            return super().prompt()
        cards = " and ".join(f"a {value}" for value in self.picked)
        return Prompt(f"Press Draw to take {cards}, and end your turn. Esc puts them back.", theme.GOLD)

    def tools(self) -> Sequence[tuple[Button, ...]]:
        *others, calls = super().tools()
        tip = "Take the picked Heki into the hand"
        return [*others, (Button("Draw", self.draw, "draw", "enter", tip, bool(self._picked)), *calls)]

    def rows(self) -> list[Row]:
        state = self.session.position.state
        piles = tuple(
            Button(
                name.capitalize(),
                partial(self.pick, value),
                tip=f"Pick a {value} to hold. To build, just place a tent: its Heki are drawn for you",
                is_on=value in self._picked,
            )
            for value, name in VALUE_NAMES.items()
        )
        counts = tuple(str(state.piles[value] - self._picked.count(value)) for value in VALUE_NAMES)
        return [*super().rows(), Heading("Shared piles"), Stacks(piles, counts=counts), *self._hand_rows()]

    @property
    def _picked(self) -> tuple[int, ...]:
        return self.picked if self.is_on_turn else ()

    def _hand_rows(self) -> list[Row]:
        state = self.session.position.state
        hand = Counter(state.sides[state.side_of(self.seat)].hand)
        if not hand:
            return []
        held = ", ".join(f"{count} × {value}" for value, count in sorted(hand.items()))
        rows: list[Row] = [Note(f"In the hand: {held}.", theme.PAPER)]
        if state.variant.draw == "by_level" or len(hand) == 1:
            return rows
        return [*rows, value_row(self.placer, sorted(hand), "Lowest", "Which Heki of the hand to place")]

    def drop_advice(self) -> None:
        super().drop_advice()
        self.picked = ()
