"""A picture of the castle that a game asks for."""

from collections.abc import Callable
from functools import cached_property, partial

from castle_sim.castle.model import Castle
from castle_sim.games.narration import rules_of
from castle_sim.games.variants import Goal, Variant
from castle_sim.report.sketch import sketch
from castle_sim.viewer.background import Job
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost
from castle_sim.viewer.ui.rows import Button, Illustration, Note, Row, RowImage


class GoalPicture:
    """It is drawn in the background, once it is first asked for. A game that is won on points has none."""

    def __init__(self, castle: Callable[[], Castle | None], goal: Goal) -> None:
        self._castle = castle
        self.caption = (
            "The picture shows the finished castle."
            if goal.antei
            else "The picture shows one castle that would do."
        )

    @property
    def drawing(self) -> RowImage | None:
        return self.job.result() if self.job.is_done else None

    @cached_property
    def job(self) -> Job[RowImage | None]:
        return Job(self._draw)

    def _draw(self) -> RowImage | None:
        castle = self._castle()
        return None if castle is None else RowImage(sketch(castle.stock, castle.cards, castle.poses))


class RulesDialog(Dialog):
    """A variant's rules, beside the picture of its goal."""

    def __init__(self, host: DialogHost, variant: Variant, picture: GoalPicture) -> None:
        close = Button("Close", partial(setattr, host, "dialog", host.dialog), key="escape", is_on=True)
        super().__init__(f"The rules of {variant.name}", "", (close,), width=680)
        self._words, *more = rules_of(variant)
        self._more, self._picture = [Note(rule, theme.PAPER, 13) for rule in more], picture

    def rows(self) -> list[Row]:
        return [goal_row(self._words, self._picture, 320 if self._picture.drawing else 0, *self._more)]


def goal_row(words: str, picture: GoalPicture, height: float, *more: Row) -> Illustration:
    caption = [Note(picture.caption)] if picture.drawing else []
    return Illustration(picture.drawing, height, (Note(words, theme.PAPER, 14), *more, *caption))
