"""A search's findings in words and tables, and the summary that a terminal shows. `report` adds pictures."""

from collections.abc import Iterator

from castle_sim.cards.stock import kit_text
from castle_sim.design.findings import Contender, Findings, Measurement
from castle_sim.design.goals import DesignGoal, MostLoad, Tallest
from castle_sim.design.problem import CheckEnding, FinalistCheck, Physics
from castle_sim.errors import counted
from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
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
    capitalised,
    warnings,
)
from castle_sim.simulation.results import cards_in_words


def summary_report(findings: Findings) -> Report:
    remarks = [f"The best found takes {cards(findings.best)}."]
    if findings.baseline is not None:
        remarks.append(f"The plain tower is {{{tower_keys(findings.baseline)}}}.")
    blocks: list[Block] = [
        Paragraph(verdict(findings)),
        results_table(findings),
        *map(Paragraph, (*remarks, *checks(findings))),
        aside(
            findings.goal.method(findings.scenario),
            stock(findings),
            "Ranges are 95% intervals.",
            effort(findings),
        ),
        *warnings(notes(findings)),
    ]
    return Report(headline(findings), blocks)


def headline(findings: Findings) -> str:
    return capitalised(findings.goal.describe())


def amount(goal: DesignGoal, figure: float) -> str:
    return f"{_number(goal, figure)} {goal.unit}"


def size(castle: Contender) -> str:
    return f"{counted(castle.levels, 'level')}, {castle.height_mm:,.0f} mm, {counted(castle.cards, 'card')}"


def cards(castle: Contender) -> str:
    return kit_text(castle.kit) + f" (folded: {kit_text(castle.folded)})" * bool(castle.folded)


def tower_keys(castle: Contender) -> str:
    keys = castle.scenario.castle
    if keys.parts and (own := keys.parts[0].colonnade):
        return f"colonnade: {{storeys: {own.storeys}, card: {own.card}, floor: {own.floor}}}"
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
    text += f" That is {findings.gain:.2f} times as {quality}{interval} as the best plain tower"
    if findings.slippery_gain is not None:
        text += f", and {findings.slippery_gain:.2f} times with slippery cards"
    return f"{text}."


def stock(findings: Findings) -> str:
    """The doubts that the search spanned."""
    words = {
        "friction": "a friction of {:g} to {:g} between cards",
        "table_friction": "a table's friction of {:g} to {:g}",
        "stiffness": "{:.2g} to {:.2g} times the stock's stiffness",
    }
    spans = "; ".join(words[key].format(*ends) for key, ends in findings.doubts.items())
    check = " A check has the least friction." * ("friction" in findings.doubts)
    return spans and f"The seeds span {spans}.{check}"


def effort(findings: Findings) -> str:
    return (
        f"It screened {counted(findings.screened, 'castle')} and simulated {findings.simulated:,}, "
        f"in {findings.minutes:.1f} minutes and {findings.cpu_minutes:.1f} CPU-minutes."
    )


def compared(findings: Findings) -> dict[str, Contender]:
    """The winner, and the plain tower unless the winner is one."""
    castles = {"Best found": findings.best}
    if findings.baseline and not findings.best.is_plain:
        castles["Plain tower"] = findings.baseline
    return castles


def results_table(findings: Findings) -> DataTable:
    goal = findings.goal
    is_directed = len(goal.directions) > 1
    headings = ["Castle", "Cards", "Height", "Physics", "Seeds"]
    headings += [f"Strength ({goal.unit})", "Towards"] if is_directed else [f"Load ({goal.unit})"]
    headings += [f"Bore {goal.bear_g:g} g"] if isinstance(goal, Tallest) else []
    rows: list[list[TableCell]] = []
    for name, castle in compared(findings).items():
        first: list[TableCell] = [name, castle.cards, Statistic(f"{castle.height_mm:,.0f} mm")]
        if castle.fresh is None:
            rows.append([*first, "in the search", BLANK, Statistic(_number(goal, castle.in_search))])
            rows[-1] += [BLANK] * (len(headings) - len(rows[-1]))
        else:
            rows.append([*first, *_cells(goal, castle.fresh)])
    return DataTable(headings, rows)


def directions_table(findings: Findings) -> DataTable | None:
    goal = findings.goal
    rows: list[list[TableCell]] = [
        [name, *(Statistic(_number(goal, mean)) for mean in castle.fresh.by_direction.values())]
        for name, castle in compared(findings).items()
        if castle.fresh
    ]
    headings = ["Castle", *(f"{way:g}°" for way in goal.directions)]
    title = "By the direction of the table's acceleration, in g"
    return DataTable(headings, rows, title) if rows and goal.directions[1:] else None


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
    if findings.is_cut_short and fresh is None:
        yield "Time ran out early, perhaps before every plain tower was tried. A larger budget goes on."
    if fresh is None:
        return
    seeds = len(fresh.seeds)
    if fresh.stood < seeds:
        yield f"It did not stand with {seeds - fresh.stood} of the {seeds} fresh seeds, which count as 0."
    if isinstance(goal, Tallest) and fresh.bore(goal.bear_g) < seeds:
        yield f"It bore {goal.bear_g:g} g with only {fresh.bore(goal.bear_g)} of the {seeds} fresh seeds."
    if findings.gain is not None and findings.gain < 1:
        yield "On fresh seeds the plain tower was the better. A longer search may do better."
    elif findings.slippery_gain is not None and findings.slippery_gain < 1:
        yield "With slippery cards the plain tower was the better. Calibrate yours, and search with those."
    if isinstance(goal, MostLoad) and fresh.mean >= findings.scenario.load.max_grams:
        yield "It carried all of load.max_grams, so that is only a lower bound."


def _doubts_from_checks(findings: Findings) -> Iterator[str]:
    for check in findings.best.checks:
        if check.ending is not CheckEnding.PASSED:
            is_unlike = check.has_failed and check.physics.bending and not findings.scenario.bending
            advice = " The search itself used rigid cards." * is_unlike
            advice += " A larger budget tries it again, for longer." * (not check.has_failed)
            yield f"Checked {_checked(findings.goal, check)}.{advice}"
    if any(check.has_failed for check in findings.best.checks):
        yield "No finalist passed every check, so this one wins in spite of that."


def _cells(goal: DesignGoal, measured: Measurement) -> Iterator[TableCell]:
    interval = between(measured.interval, lambda end: _number(goal, end))
    yield from (_physics(Physics(measured.engine, measured.bending)), len(measured.seeds))
    yield Statistic(_number(goal, measured.mean), interval) if measured.stood else Statistic("fell")
    if len(goal.directions) > 1:
        yield Statistic(f"{measured.direction_deg:g}°") if measured.stood else BLANK
    if isinstance(goal, Tallest):
        yield Statistic(f"{measured.bore(goal.bear_g)} of {len(measured.seeds)}")


def _checked(goal: DesignGoal, check: FinalistCheck) -> str:
    """As in "on PyBullet, it held at 0.400 g"."""
    asked = amount(goal, check.asked) + f" towards {check.direction_deg:g}°" * (len(goal.directions) > 1)
    ending = {
        CheckEnding.PASSED: f"it held at {asked}" if check.asked else "it stood; no more was asked of it",
        CheckEnding.FELL: f"it did not hold at {asked}",
        CheckEnding.UNBUILDABLE: "it did not stand",
        CheckEnding.UNFINISHED: "the run did not finish, so nothing is known",
    }[check.ending]
    return f"{'with' if check.physics.engine == DEFAULT_ENGINE else 'on'} {_physics(check.physics)}, {ending}"


def _physics(physics: Physics) -> str:
    is_usual = physics.engine == DEFAULT_ENGINE
    return cards_in_words(physics.bending) if is_usual else engine_named(physics.engine).label


def _number(goal: DesignGoal, figure: float) -> str:
    return f"{figure:,.0f}" if isinstance(goal, MostLoad) else f"{figure:.3f}"
