"""A picture of the castle that a game asks for."""

from collections.abc import Callable
from functools import cached_property

from castle_sim.castle.model import Castle
from castle_sim.games.settings import Goal
from castle_sim.report.sketch import sketches
from castle_sim.viewer.background import Job
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost
from castle_sim.viewer.ui.rows import Illustration, Note, Row, RowImage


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
        return None if castle is None else RowImage(sketches(castle.stock, castle.cards, [castle.poses])[0])


class GoalDialog(Dialog):
    """The goal in words, beside its picture."""

    def __init__(self, host: DialogHost, title: str, words: str, picture: GoalPicture) -> None:
        super().__init__(title, "", (Button("Close", host.dismiss, key="escape", is_on=True),), width=560)
        self._words, self._picture = words, picture

    def rows(self) -> list[Row]:
        return [goal_row(self._words, self._picture, 320 if self._picture.drawing else 0)]


def goal_row(words: str, picture: GoalPicture, height: float, *more: Row) -> Illustration:
    caption = [Note(picture.caption)] if picture.drawing else []
    return Illustration(picture.drawing, height, (Note(words, theme.PAPER, 14), *more, *caption))
