"""The words for a comparison of rules, a match and a score."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from castle_sim.errors import counted
from castle_sim.report.document import (
    BLANK,
    Block,
    DataTable,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    aside,
    between,
    chapters,
    warnings,
)

if TYPE_CHECKING:  # A command loads only the one that it shows.
    from castle_sim.games.checking import Appraisal
    from castle_sim.games.comparison import Change, Comparison, MatchEstimate
    from castle_sim.games.match import MatchResult

# Each measure's heading, and the format of its figures.
COLUMNS = {
    "turns": ("Moves", "g"),
    "collapses": ("Collapses", ".2f"),
    "first_seat": ("First seat wins", ".0%"),
    "unfinished": ("Unfinished", ".0%"),
}
LEGEND = (
    "Moves is the median length of a game, and collapses the mean for one player in one game. "
    "The first seat's wins are a share of the games that some won and some lost. "
    "A game is unfinished if it reached the limit on turns, or if nobody won it. Ranges are 95% intervals."
)
METHOD = (
    "Each setting is compared with the first, seed by seed, by the change in its mean. "
    "Intervals allow for the number of comparisons, and show how large a change could have been missed."
)


def headline(comparison: Comparison) -> str:
    settings = counted(len(comparison.settings), "setting")
    return f"{comparison.variant}: {counted(comparison.games, 'game')} with each of {settings}"


def settings_table(comparison: Comparison) -> DataTable:
    rows: list[list[TableCell]] = [
        [one.name, *(_figure(getattr(one, measure), form) for measure, (_, form) in COLUMNS.items())]
        for one in comparison.settings
    ]
    return DataTable(("Setting", *(heading for heading, _ in COLUMNS.values())), rows)


def findings(comparison: Comparison) -> Iterator[str]:
    """What the games were enough to show."""
    first, found = comparison.settings[0].name, [one for one in comparison.changes if one.is_detectable]
    for change in found:
        figure = _change(change)
        interval = f" ({figure.interval})" * bool(figure.interval)
        heading = COLUMNS[change.measure][0]
        yield f"{heading}: {figure.value}{interval} with {change.setting}, against {first}."
    if not found and any(change.too_few_games for change in comparison.changes):
        yield f"These are too few games to tell whether anything differs from {first}."
    elif not found and comparison.changes:
        yield f"These games show no difference from {first}. More of them could find a smaller one."
    for one in comparison.settings:
        fair, share = 1 / one.sides, one.first_seat
        if share and share.interval and not share.interval[0] <= fair <= share.interval[1]:
            yield f"With {one.name}, the first seat wins {share.value:.0%}, where {fair:.0%} would be fair."


def comparison_report(comparison: Comparison) -> Report:
    first = comparison.settings[0]
    parts: dict[str, list[Block]] = {
        "Settings": [settings_table(comparison), aside(LEGEND), *map(Paragraph, findings(comparison))]
    }
    if changes := [
        (one.setting, COLUMNS[one.measure][0], _change(one), detectability(one)) for one in comparison.changes
    ]:
        table = DataTable(("Setting", "Measure", "Change", "Detectable"), changes)
        parts[f"Changes from {first.name}"] = [table, aside(METHOD)]
    players = ", ".join(player.style for player in first.result.players)
    subtitle = f"Bots: {players}. Seeds {comparison.seed} to {comparison.seed + comparison.games - 1}."
    return Report(headline(comparison), [*warnings(comparison.notes), *chapters(parts)], subtitle)


def _figure(estimate: MatchEstimate | None, form: str) -> Statistic:
    if estimate is None:
        return BLANK
    return Statistic(format(estimate.value, form), between(estimate.interval, lambda end: format(end, form)))


def detectability(change: Change) -> str:
    return "yes" if change.is_detectable else "too few games" if change.too_few_games else "no"


def _change(change: Change) -> Statistic:
    if COLUMNS[change.measure][1].endswith("%"):
        interval = between(change.interval, lambda end: f"{100 * end:+.0f}")
        return Statistic(f"{100 * change.mean:+.0f} points", interval)
    written = ("{:+.1f}" if change.measure == "turns" else "{:+.2f}").format
    return Statistic(written(change.mean), between(change.interval, written))


def match_report(result: MatchResult) -> Report:
    players = ", ".join(f"{player.name} ({player.style})" for player in result.players)
    title = f"{result.variant}, {counted(len(result.games), 'game')}: {players}"
    if not result.games:
        return Report(title, [])
    seats = ((f"Seat {seat}", standings) for seat, standings in enumerate(result.by_seat, 1))
    rows: list[list[TableCell]] = [
        [
            label,
            one.wins,
            Statistic(f"{one.win_rate:.0%}", between(one.interval, "{:.0%}".format)),
            Statistic(f"{one.mean_score:.1f}"),
            Statistic(f"{one.mean_collapses:.2f}"),
        ]
        for label, one in (*seats, *result.by_style.items())
    ]
    blocks: list[Block] = [
        DataTable(("", "Wins", "Win rate (95% interval)", "Mean score", "Mean collapses"), rows),
        Paragraph("Turns: median {median:g}, from {min:g} to {max:g}.".format(**result.turns)),
        Paragraph(f"Ended by: {', '.join(f'{ending} {games}' for ending, games in result.endings.items())}."),
    ]
    return Report(title, [*blocks, *warnings(result.notes)])


def score_report(result: Appraisal) -> Report:
    rows: list[list[TableCell]] = [
        [card.id, card.kind.label, card.value or BLANK, line.card.level, line.points, line.reason]
        for card, line in zip(result.cards, result.sheet.lines, strict=True)
    ]
    tables = [DataTable(("Id", "Card", "Value", "Level", "Points", "Why"), rows)] if rows else []
    problems = warnings(f"Against the rules: {problem}" for problem in result.problems)
    return Report(f"{result.variant} score: {result.sheet.working}", [*tables, *problems])
