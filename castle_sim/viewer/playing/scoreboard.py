"""What everyone at the screen may know: the goal, the scores, the last moves and the winner."""

from collections.abc import Iterable

from castle_sim.errors import counted
from castle_sim.games.game import Played
from castle_sim.games.narration import ENDINGS
from castle_sim.games.state import State
from castle_sim.viewer.playing.position import Position
from castle_sim.viewer.playing.widgets import Banner, ScoreLine, side_colour
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Panel
from castle_sim.viewer.ui.rows import Heading, Note, Row, Title

BANNER_WIDTH = 480
_SCORED = {
    "cards": "Cards standing",
    "size": "Height in mm",
    "carry": "Carries survived",
    "shake": "Seconds survived",
}


def turn_title(position: Position) -> Title:
    state = position.state
    if state.ended_by is not None:
        return Title("Game over")
    return Title(f"{position.game.player.name} to play", side_colour(state.side_of(state.seat)))


def goal_note(position: Position, seat: int) -> Note:
    """An expert's goal is their own, so it is told for one seat."""
    return Note(position.game.goal_text_for(seat), theme.PAPER)


def score_rows(position: Position) -> list[Row]:
    state, variant = position.state, position.state.variant
    raised = {state.side_of(seat) for seat in (position.winners if state.ended_by else [state.seat])}
    heading = _SCORED.get(variant.scoring) or _SCORED.get(variant.end, "Points")
    lines = (
        ScoreLine(
            state.side_name(side), side_colour(side), _figure(score), _detail(state, side), side in raised
        )
        for side, score in enumerate(position.scores)
    )
    return [Heading(heading), *lines]


def log_rows(told: Iterable[Played]) -> list[Row]:
    """The latest first."""
    texts = [played.text for played in told][::-1]
    notes = [Note(text, theme.MUTED if index else theme.PAPER) for index, text in enumerate(texts)]
    return [Heading("Last moves"), *notes] if notes else []


def banner(position: Position) -> Panel | None:
    state = position.state
    if state.ended_by is None:
        return None
    if not position.winners:
        return Panel(
            (Banner("No winner", position.end_text.partition(": ")[2].capitalize(), theme.MUTED),),
            BANNER_WIDTH,
            padding=12,
        )
    names = [state.players[seat].name for seat in position.winners]
    if len(state.sides) == 1:
        unit = {"size": "mm high", "cards": "cards"}.get(state.variant.scoring, "points")
        text = f"{state.side_name(0)}: {_figure(position.scores[0])} {unit}"
    else:
        text = f"{' and '.join(names)} {'wins' if len(names) == 1 else 'win'}"
    colour = side_colour(state.side_of(position.winners[0]))
    return Panel((Banner(text, _reason(position), colour),), BANNER_WIDTH, padding=12)


def _reason(position: Position) -> str:
    state = position.state
    assert state.ended_by is not None
    winner, reason = state.sides[state.side_of(position.winners[0])], ENDINGS[state.ended_by]
    if state.ended_by == "goal" and state.variant.end == "first_finished" and len(state.sides) > 1:
        return f"The first to finish, at {winner.finished_at:.1f} s."
    if state.ended_by == "last_standing" and winner.is_out:
        return "Every castle fell, and this one lasted the longest."
    if state.ended_by == "last_standing" and sum(not side.is_out for side in state.sides) > 1:
        return "More than one castle outlasted the hardest shake."
    return f"{reason[0].upper()}{reason[1:]}, after {counted(state.turns, 'move')}."


def _figure(score: float) -> str:
    return f"{score:.{0 if score == round(score) else 2}f}".replace("-", "−")


def _detail(state: State, number: int) -> str:
    side, mechanism = state.sides[number], state.variant.mechanism
    if mechanism == "pulling":
        return f"{len(side.hand)} taken · {side.collapses} toppled"
    left = f"{sum(side.kit.values())} in kit"
    if side.is_out:
        return "The castle fell"
    if mechanism == "race":
        clock = " / ".join(f"{state.clocks[seat]:.1f}" for seat in state.seats_of(number))
        facts = [f"{clock} s", left if side.is_building else "finished"]
        if side.is_building and state.ended_by == "goal":
            facts = ["Too late to finish"]
    elif mechanism == "piles":
        facts = [counted(state.castles[number].levels, "level"), left]
        facts += [f"holds {len(side.hand)}"] * bool(side.hand)
    else:
        done = "carried" if state.variant.end == "carry" else "standing" if state.ended_by else "ready"
        facts = [counted(state.castles[number].levels, "level"), left if side.is_building else done]
    return " · ".join(facts + [counted(side.collapses, "fall")] * bool(side.collapses))
