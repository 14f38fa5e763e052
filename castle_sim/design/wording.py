"""A search's findings in words and tables, for the terminal and the report alike."""

from collections.abc import Iterator

from castle_sim.batch.report.wording import NONE, Cell, Figure, Table
from castle_sim.design.checks import CheckEnding, FinalistCheck, Physics
from castle_sim.design.findings import Contender, Findings, Measurement
from castle_sim.design.goals import DesignGoal, MostLoad, Tallest
from castle_sim.errors import counted
from castle_sim.simulation.results import cards_in_words


def headline(findings: Findings) -> str:
    text = findings.goal.describe()
    return text[0].upper() + text[1:]


def amount(goal: DesignGoal, figure: float) -> str:
    return f"{_number(goal, figure)} {goal.unit}"


def size(castle: Contender) -> str:
    return f"{counted(castle.levels, 'level')}, {castle.height_mm:,.0f} mm, {counted(castle.cards, 'card')}"


def tower_keys(castle: Contender) -> str:
    keys = castle.scenario.castle
    turn = "true" if keys.quarter_turn else "false"
    return f"storeys: {keys.storeys}, cap: {keys.cap}, quarter_turn: {turn}, layout: {keys.layout}"


def verdict(findings: Findings) -> str:
    """The finding, in a sentence or two."""
    goal, best = findings.goal, findings.best
    verb = {Tallest: "bore", MostLoad: "carried"}.get(type(goal), "took")
    text = f"It is {best.height_mm:,.0f} mm high, and {verb} "
    if best.fresh is None:
        text += f"{amount(goal, best.in_search)} in the search. It has not been tested on fresh seeds."
    else:
        where = " in its weakest direction" * (len(goal.directions) > 1)
        text += f"{amount(goal, best.fresh.mean)}{where}, on {counted(len(best.fresh.seeds), 'fresh seed')}."
    if best.is_plain:
        return f"{text} It is a plain tower: the search found nothing better."
    if findings.baseline is None:
        return f"{text} No plain tower from this kit meets the goal."
    if findings.gain is None:
        return text
    interval = " ({:.2f} to {:.2f})".format(*findings.gain_interval) if findings.gain_interval else ""
    quality = {Tallest: "tall", MostLoad: "much"}.get(type(goal), "strong")
    return f"{text} That is {findings.gain:.2f} times as {quality}{interval} as the best plain tower."


def effort(findings: Findings) -> str:
    return (
        f"It screened {counted(findings.screened, 'castle')} and simulated {findings.simulated:,}, "
        f"in {findings.minutes:.1f} minutes and {findings.cpu_minutes:.1f} CPU-minutes."
    )


def results_table(findings: Findings) -> Table:
    """The winner beside the plain tower."""
    goal, best = findings.goal, findings.best
    is_directed = len(goal.directions) > 1
    headings = [
        "Castle",
        "Cards",
        "Height",
        "Physics",
        "Seeds",
        f"{'Strength' if is_directed else 'Load'} ({goal.unit})",
    ]
    headings += ["Towards"] * is_directed + ([f"Bore {goal.bear_g:g} g"] if isinstance(goal, Tallest) else [])
    rows: list[list[Cell]] = []
    for name, castle in (("Best found", best), ("Plain tower", None if best.is_plain else findings.baseline)):
        if castle is None:
            continue
        first: list[Cell] = [name, castle.cards, Figure(f"{castle.height_mm:,.0f} mm")]
        if castle.fresh is None:
            rows.append([*first, "in the search", NONE, Figure(_number(goal, castle.in_search))])
            rows[-1] += [NONE] * (len(headings) - len(rows[-1]))
        else:
            rows.append([*first, *_cells(goal, castle.fresh)])
    return Table(headings, rows)


def directions_table(findings: Findings) -> Table | None:
    goal = findings.goal
    castles = {"Best found": findings.best, "Plain tower": findings.baseline}
    rows: list[list[Cell]] = [
        [name, *(Figure(_number(goal, mean)) for mean in castle.fresh.by_direction.values())]
        for name, castle in castles.items()
        if castle and castle.fresh
    ]
    return (
        Table(["Castle", *(f"{way:g}°" for way in goal.directions)], rows)
        if rows and goal.directions[1:]
        else None
    )


def checks(findings: Findings) -> Iterator[str]:
    """The checks that the winner passed, and the castles that gave way to it. `notes` has the rest."""
    goal = findings.goal
    for check in findings.best.checks:
        if check.ending is CheckEnding.PASSED:
            yield f"Checked {_checked(goal, check)}."
    for castle in findings.passed_over:
        failed = next(check for check in castle.checks if check.has_failed)
        gave = f"{size(castle)}; {amount(goal, castle.in_search)} in the search"
        yield f"One castle ({gave}) was passed over: {_checked(goal, failed)}."


def notes(findings: Findings) -> Iterator[str]:
    """Whatever should lower a reader's trust in the winner."""
    yield from _doubts_from_checks(findings)
    goal, fresh = findings.goal, findings.best.fresh
    if fresh is None:
        return
    seeds = len(fresh.seeds)
    if fresh.stood < seeds:
        yield f"It did not stand with {seeds - fresh.stood} of the {seeds} fresh seeds, which count as 0."
    if isinstance(goal, Tallest) and fresh.bore(goal.bear_g) < seeds:
        yield f"It bore {goal.bear_g:g} g with only {fresh.bore(goal.bear_g)} of the {seeds} fresh seeds."
    if findings.gain is not None and findings.gain < 1:
        yield "On fresh seeds the plain tower was the better. A longer search may do better."
    if isinstance(goal, MostLoad) and fresh.mean >= findings.scenario.load.max_grams:
        yield "It carried all of load.max_grams, so that is only a lower bound."


def _doubts_from_checks(findings: Findings) -> Iterator[str]:
    for check in findings.best.checks:
        if check.ending is not CheckEnding.PASSED:
            is_unlike = check.has_failed and check.physics.bending and not findings.scenario.bending
            advice = " The search itself used rigid cards." * is_unlike
            advice += " A larger budget tries it again, for longer." * (
                check.ending is CheckEnding.UNFINISHED
            )
            yield f"Checked {_checked(findings.goal, check)}.{advice}"
    if any(check.has_failed for check in findings.best.checks):
        yield "No finalist passed every check, so this one wins in spite of that."


def _cells(goal: DesignGoal, measured: Measurement) -> Iterator[Cell]:
    interval = "–".join(_number(goal, end) for end in measured.interval or ())
    yield from (_physics(Physics(measured.engine, measured.bending)), len(measured.seeds))
    yield Figure(_number(goal, measured.mean), interval) if measured.stood else Figure("fell")
    if len(goal.directions) > 1:
        yield Figure(f"{measured.direction_deg:g}°") if measured.stood else NONE
    if isinstance(goal, Tallest):
        yield Figure(f"{measured.bore(goal.bear_g)} of {len(measured.seeds)}")


def _checked(goal: DesignGoal, check: FinalistCheck) -> str:
    """As in "on PyBullet, it held at 0.400 g"."""
    asked = amount(goal, check.asked) + f" towards {check.direction_deg:g}°" * (len(goal.directions) > 1)
    ending = {
        CheckEnding.PASSED: f"it held at {asked}" if check.asked else "it stood; no more was asked of it",
        CheckEnding.FELL: f"it did not hold at {asked}",
        CheckEnding.UNBUILDABLE: "it did not stand",
        CheckEnding.UNFINISHED: "the run did not finish, so nothing is known",
    }[check.ending]
    return f"{'on' if check.physics.engine == 'bullet' else 'with'} {_physics(check.physics)}, {ending}"


def _physics(physics: Physics) -> str:
    if physics.engine == "bullet":
        return "PyBullet"
    return cards_in_words(physics.bending)


def _number(goal: DesignGoal, figure: float) -> str:
    return f"{figure:,.0f}" if isinstance(goal, MostLoad) else f"{figure:.3f}"
