"""What everyone at the screen may know: the goal and the rules, the scores, the last moves and the winner."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from castle_sim.arrays import Floats
from castle_sim.castle.model import Castle
from castle_sim.errors import counted
from castle_sim.games.challenges import solo_result
from castle_sim.games.game import Played
from castle_sim.games.narration import ENDINGS, rules_of
from castle_sim.games.sites.shaking import owners_of
from castle_sim.games.state import GameState
from castle_sim.games.variants import Goal, Variant
from castle_sim.report.sketch import sketch
from castle_sim.viewer.background import Job
from castle_sim.viewer.playing.session import GamePosition
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost
from castle_sim.viewer.ui.fonts import shortened, text_width
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Button, Heading, Illustration, Note, Row, RowImage, Title
from castle_sim.viewer.ui.theme import Colour

BANNER_WIDTH = 480
_SCORED = {
    "cards": "Cards standing",
    "size": "Height in mm",
    "carry": "Carries survived",
    "shake": "Seconds survived",
}


@dataclass(frozen=True)
class ScoreLine:
    """A side's line of the scores, raised while it is on the move."""

    name: str
    colour: Colour
    score: str
    detail: str
    is_raised: bool

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        if self.is_raised:
            canvas.box(Rect(x - 7, y, width + 14, 38), theme.RAISED, 7)
        canvas.dot(x + 4, y + 12, 4, self.colour)
        room = width - 22 - text_width(self.score, 14, "bold")
        canvas.text(shortened(self.name, room, 13), x + 14, y + 12)
        canvas.text(self.score, x + width, y + 12, 14, self.colour, "bold", "right")
        canvas.text(shortened(self.detail, width - 14, 11), x + 14, y + 28, 11, theme.MUTED)
        return 40


@dataclass(frozen=True)
class Banner:
    """Who has won, over the reason."""

    text: str
    reason: str
    colour: Colour

    def panel(self) -> Panel:
        return Panel((self,), BANNER_WIDTH, padding=12)

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        middle, text = x + width / 2, shortened(self.text, width - 40, 32, "title")
        half = text_width(text, 32, "title") / 2 + 20
        canvas.text(text, middle, y + 19, 32, self.colour, "title", "middle")
        if (rule := min(width / 2 - half - 20, 110)) > 20:
            for side in (-1, 1):
                canvas.box(Rect(middle + side * (half + rule / 2) - rule / 2, y + 21, rule, 1), theme.FAINT)
                canvas.dot(middle + side * half, y + 21.5, 2.5, self.colour)
        canvas.text(shortened(self.reason, width, 13), middle, y + 49, 13, theme.MUTED, align="middle")
        return 61


class Shaking(NamedTuple):
    """A shake that is under way."""

    time: float
    fall_times: Floats  # Of each card of the row; infinite for one that has not fallen.


def turn_title(position: GamePosition) -> Title:
    state = position.state
    if state.ended_by is not None:
        return Title("Game over")
    if state.variant.has_real_clock and position.game.player.is_bot:
        return Title("Racing")
    is_alone = sum(not player.is_bot for player in state.players) == 1
    doing = "" if is_alone and (state.variant.has_real_clock or len(state.players) == 1) else " to play"
    return Title(position.game.player.name + doing, theme.side_colour(state.side_of(state.seat)))


def score_rows(position: GamePosition, shaking: Shaking | None = None) -> list[Row]:
    state, variant = position.state, position.state.variant
    raised = {state.side_of(seat) for seat in (position.winners if state.ended_by else [state.seat])}
    heading = _SCORED.get(variant.scoring) or _SCORED.get(variant.end, "Points")
    figures = [(score, _detail(state, side)) for side, score in enumerate(position.scores)]
    lines = (
        ScoreLine(state.side_name(side), theme.side_colour(side), _figure(score), detail, side in raised)
        for side, (score, detail) in enumerate(_while_shaken(state, shaking) if shaking else figures)
    )
    return [Heading(heading), *lines]


def _while_shaken(state: GameState, shaking: Shaking) -> Iterator[tuple[float, str]]:
    """Each side's seconds and levels so far."""
    owners = owners_of(state.castles)
    for side, castle in enumerate(state.castles):
        times, structure = shaking.fall_times[owners == side], castle.structure
        is_down = times <= shaking.time
        lost_at = times[~structure.expendable & is_down].min(initial=shaking.time)
        levels = structure.level[structure.upright & ~is_down].max(initial=0)
        yield round(float(lost_at), 1), counted(int(levels), "level") + " left" * bool(is_down.any())


def log_rows(recent_moves: Iterable[Played]) -> list[Row]:
    """The latest first."""
    texts = [played.text for played in recent_moves][::-1]
    notes = [Note(text, theme.MUTED if index else theme.PAPER) for index, text in enumerate(texts)]
    return [Heading("Last moves"), *notes] if notes else []


def banner(position: GamePosition, remark: str = "") -> Banner:
    """Of a game that is over. A `remark` takes the place of the reason."""
    state, winners = position.state, position.winners
    if not winners:
        return Banner("No winner", position.end_text.partition(": ")[2].capitalize(), theme.MUTED)
    names = [state.players[seat].name for seat in winners]
    if len(state.sides) == 1:
        text = f"{state.side_name(0)}: {solo_result(state).text}"
    else:
        text = f"{' and '.join(names)} {'wins' if len(names) == 1 else 'win'}"
    return Banner(text, remark or _reason(position), theme.side_colour(state.side_of(winners[0])))


def _reason(position: GamePosition) -> str:
    state = position.state
    assert state.ended_by is not None
    winner, reason = state.sides[state.side_of(position.winners[0])], ENDINGS[state.ended_by]
    if len(state.sides) == 1 and state.ended_by == "last_standing":
        return "The castle gave way." if winner.is_out else "It outlasted the hardest shake."
    if state.ended_by == "goal" and state.variant.end == "first_finished" and len(state.sides) > 1:
        return f"The first to finish, at {winner.finished_at:.1f} s."
    if state.ended_by == "last_standing" and winner.is_out:
        return "No castle came through whole, and this one held out the longest."
    if state.ended_by == "last_standing" and sum(not side.is_out for side in state.sides) > 1:
        return "More than one castle outlasted the hardest shake."
    return f"{reason[0].upper()}{reason[1:]}, after {counted(state.turns, 'move')}."


def _figure(score: float) -> str:
    return f"{score:.{0 if score == round(score) else 2}f}".replace("-", "−")


def _detail(state: GameState, number: int) -> str:
    side, mechanism = state.sides[number], state.variant.mechanism
    if mechanism == "pulling":
        return f"{len(side.hand)} taken · {side.collapses} toppled"
    left = f"{sum(side.kit.values())} in kit"
    if side.is_out:
        levels = state.castles[number].levels
        return f"It gave way, with {counted(levels, 'level')} left" if levels else "The castle fell"
    if mechanism == "race":
        clock = " / ".join(f"{state.clocks[seat]:.1f}" for seat in state.seats_of(number))
        is_shared = sum(not player.is_bot for player in state.players) > 1
        has_a_clock = is_shared or not (state.variant.has_real_clock and side.is_building)
        facts = [*[f"{clock} s"] * has_a_clock, left if side.is_building else "finished"]
        if side.is_building and state.ended_by == "goal":
            facts = ["Too late to finish"]
    elif mechanism == "piles":
        facts = [counted(state.castles[number].levels, "level"), left]
        facts += [f"holds {len(side.hand)}"] * bool(side.hand)
    else:
        done = "carried" if state.variant.end == "carry" else "standing" if state.ended_by else "ready"
        facts = [counted(state.castles[number].levels, "level"), left if side.is_building else done]
    return " · ".join(facts + [counted(side.collapses, "fall")] * bool(side.collapses))


class GoalPicture:
    """Of the castle that a game asks for, if any. It is drawn in the background, when first asked for."""

    def __init__(self, castle: Callable[[], Castle | None], goal: Goal) -> None:
        self._castle = castle
        shown = "the finished castle" if goal.antei else "one castle that would do"
        self.caption = f"The picture shows {shown}."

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
