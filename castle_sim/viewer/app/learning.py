"""The way in for a new player: a welcome, the lesson, and the list of challenges."""

from collections.abc import Callable
from functools import partial

from castle_sim.games.challenges import Bests, challenges, figure_text, lesson
from castle_sim.games.variants import Variant
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost
from castle_sim.viewer.ui.rows import ListItem, Row

WELCOME = (
    "Japanese Castle is a game of steady hands. A lesson of about two minutes shows you how to hold a card, "
    "and ends with your first storey. It is under Learn whenever you want it, with ten challenges."
)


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
        super().__init__(
            "The lesson and the challenges", text, (Button("Close", host.dismiss, key="escape"),), width=640
        )
        bests, first = Bests().read(), lesson().variant
        self._rows: list[Row] = []
        for task, variant in (lesson(), *challenges()):
            best = bests.get(variant.name)
            result = (
                "" if best is None else "Done" if variant is first else f"Best: {figure_text(variant, best)}"
            )
            self._rows.append(
                ListItem((Button(variant.name, partial(start, variant)),), text=task, result=result)
            )

    def rows(self) -> list[Row]:
        return self._rows
