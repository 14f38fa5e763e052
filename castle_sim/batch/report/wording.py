"""A summary's tables as text, worded once for the terminal and the report."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from castle_sim.batch.stats.comparisons import SHARES, PairedComparison
from castle_sim.batch.stats.curves import Curve, Fitted, Interval
from castle_sim.batch.stats.findings import OUTCOMES, BatchFindings, DesignSummary, Drawn, Share
from castle_sim.batch.storage.measures import ACCELERATION, MEASURES, Measure, measure_of
from castle_sim.stats.survival import Median


@dataclass(frozen=True)
class Figure:
    """An estimate, and its interval if it has one."""

    value: str
    interval: str = ""


Cell = str | int | Figure
NONE = Figure("–")


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def headline(summary: BatchFindings) -> str:
    designs, files = len(summary.designs), {design.file for design in summary.designs}
    of = f"{designs:,} designs"
    if len(files) == 1:
        of = files.pop() + (f", in {of}" if designs > 1 else "")
    return f"{summary.rows:,} {summary.event} trial{'s' * (summary.rows != 1)} of {of}"


def common_motion(summary: BatchFindings) -> str | None:
    motions = {design.motion for design in summary.designs}
    return motions.pop() if len(motions) == 1 else None


def outcome_table(summary: BatchFindings) -> Table:
    """The four outcomes always have a column. Any other is left out if no design has anything for it."""
    designs = summary.designs
    columns: dict[str, Callable[[DesignSummary], Cell]] = {"Design": lambda design: design.design}
    columns |= {outcome.capitalize(): _sharer(outcome) for outcome in OUTCOMES}
    for verdict in ("diverged", "error"):
        if any(design.verdicts[verdict] for design in designs):
            columns[verdict.capitalize()] = _counter(verdict)
    if summary.event == "pull":
        columns["Card freed"] = lambda design: _share(design.freed)
    return _design_table(designs, columns)


def fall_table(summary: BatchFindings) -> Table | None:
    """Of the castles that were built. None if there is no ramp, and no card fell."""
    designs, measure = summary.designs, measure_of(summary.event)
    columns: dict[str, Callable[[DesignSummary], Cell]] = {"Design": lambda design: design.design}
    if any(design.first_fall_levels for design in designs):
        columns["First to fall"] = _first_to_fall
    if any(design.median_collapse for design in designs):
        columns["Median first fall"] = lambda design: _median(design.median_first_fall, measure)
        columns["Median collapse"] = lambda design: _median(design.median_collapse, measure)
    if any(design.collapse_tilt_deg is not None for design in designs):
        columns["As a tilt"] = lambda design: _amount(design.collapse_tilt_deg, "{:.1f}°")
    return _design_table(designs, columns) if len(columns) > 1 else None


def _design_table(
    designs: Sequence[DesignSummary], columns: dict[str, Callable[[DesignSummary], Cell]]
) -> Table:
    return Table(list(columns), [[cell(design) for cell in columns.values()] for design in designs])


def _first_to_fall(design: DesignSummary) -> Figure:
    """The level that most often lost the first card."""
    if not (levels := design.first_fall_levels):
        return NONE
    level = max(levels, key=levels.__getitem__)
    return Figure(f"level {level}", f"{levels[level]:,} of {sum(levels.values()):,}")


def sliding_table(summary: BatchFindings) -> Table | None:
    """None if no castle slid."""
    rows: list[list[Cell]] = [
        [
            design.design,
            design.slid.count if design.slid else 0,
            _amount(design.slid_at_g, "{:.2f} g"),
            design.collapse_causes.get("slid", 0),
            design.collapse_causes.get("fell", 0),
        ]
        for design in summary.designs
    ]
    headings = ["Design", "Slid whole", "Median start", "Left the table", "Fell down"]
    if not any(row[1] or row[3] for row in rows):
        return None
    if measure_of(summary.event) is not ACCELERATION:  # The table keeps still, so no slide starts at some g.
        return Table(headings[:2] + headings[3:], [row[:2] + row[3:] for row in rows])
    return Table(headings, rows)


def draw_table(summary: BatchFindings) -> Table | None:
    """None unless stocks were drawn."""
    rows: list[list[Cell]] = [
        [
            design.design,
            drawn.key,
            Figure(f"{drawn.median:.3g}"),
            Figure(f"{drawn.least:.3g} to {drawn.greatest:.3g}"),
            _amount(drawn.correlation, "{:+z.2f}"),
            _effect(drawn),
        ]
        for design in summary.designs
        for drawn in design.drawn_stock
    ]
    return Table(["Design", "Drawn", "Median", "Range", "Correlation", "Finding"], rows) if rows else None


def _effect(drawn: Drawn) -> str:
    if drawn.correlation is None:
        return "too little to tell"
    return (
        f"more is {'stronger' if drawn.correlation > 0 else 'weaker'}"
        if drawn.matters
        else "no detectable effect"
    )


def agreement_lines(summary: BatchFindings) -> list[str]:
    return [f"Real castles beside {each.name}. {each.statement}" for each in summary.observed]


def model_words(summary: BatchFindings) -> str:
    """What the trials took the cards and the room to be."""

    def said(key: str, always: str, never: str, sometimes: str) -> str:
        used = {bool(design.scenario.get(key)) for design in summary.designs}
        return sometimes if len(used) > 1 else always if used.pop() else never

    cards = said("bending", "bend", "are rigid", "bend in some designs")
    air = said("air", "feel the air", "meet no air", "feel the air in some designs")
    unproven = "" if summary.observed else ", and nothing here has been compared with a real castle"
    return f"The cards {cards} and {air}{unproven}."


def unconverged_table(summary: BatchFindings) -> Table | None:
    """None if the solver finished every step."""
    rows: list[list[Cell]] = [[d.design, d.unconverged_trials, d.unconverged_steps] for d in summary.designs]
    return Table(["Design", "Trials with any", "Steps in all"], rows) if any(row[1] for row in rows) else None


def curve_table(curves: Sequence[Curve]) -> Table:
    """A row with no fit is short: its statement stands for the figures."""
    rows = [
        [
            curve.name,
            curve.state,
            *(fit_cells(curve.fit, curve.axis) if curve.fit else [str(curve.statement)]),
        ]
        for curve in curves
    ]
    return Table(["Design", "State", "Fitted median", "Spread β"], rows)


def fit_cells(fit: Fitted, axis: str) -> list[Figure]:
    if axis == "shindo":
        median = Figure(f"shindo {fit.median:.2f}", between(fit.median_interval, "{:.2f}".format))
    else:
        median = Figure(
            MEASURES[axis].amount(fit.median), between(fit.median_interval, MEASURES[axis].number)
        )
    return [median, Figure(f"{fit.beta:.2f}", between(fit.beta_interval, "{:.2f}".format))]


def comparison_table(comparisons: Sequence[PairedComparison]) -> Table:
    rows: list[list[Cell]] = []
    for each in comparisons:
        shared, first, second = _split_names(each.first, each.second)
        finding = each.statement
        if each.stronger is not None:
            finding = (first if each.stronger == each.first else second) + finding[len(each.stronger) :]
        key = first.partition("=")[0]
        compared = f"{first} → {second.removeprefix(f'{key}=')}" + (f", with {shared}" if shared else "")
        rows.append([compared, each.pairs, _change(each), _p_value(each.p_value), finding])
    return Table(["From → to", "Pairs", "Change", "p", "Finding"], rows)


def _split_names(first: str, second: str) -> tuple[str, str, str]:
    """What two names have in common, and what each has of its own."""
    ones, others = (re.split(r" (?=[\w.]+=)", name) for name in (first, second))  # A value may hold spaces.
    if len(ones) != len(others):
        return "", first, second
    pairs = list(zip(ones, others, strict=True))
    return (
        " ".join(one for one, other in pairs if one == other),
        " ".join(one for one, other in pairs if one != other),
        " ".join(other for one, other in pairs if one != other),
    )


def count_table(summary: BatchFindings, field: str, heading: Callable[[Any], str]) -> Table | None:
    """One of the designs' tallies, such as `hinge_levels`, with a column for each of its keys."""
    counts = [getattr(design, field) for design in summary.designs]
    keys = sorted({key for count in counts for key in count})
    rows = [
        [d.design, *(count.get(key, 0) for key in keys)]
        for d, count in zip(summary.designs, counts, strict=True)
    ]
    return Table(["Design", *map(heading, keys)], rows) if keys else None


def _sharer(outcome: str) -> Callable[[DesignSummary], Cell]:
    return lambda design: _share(design.outcomes[outcome])


def _counter(verdict: str) -> Callable[[DesignSummary], Cell]:
    return lambda design: design.verdicts[verdict]


def _amount(value: float | None, form: str) -> Figure:
    return NONE if value is None else Figure(form.format(value))


def _share(share: Share | None) -> Cell:
    if share is None:
        return NONE
    low, high = map(_percent, share.interval)
    return Figure(f"{_percent(share.probability)}%", f"{low} to {high}")


def _percent(probability: float) -> str:
    """With as many decimals as it takes not to round a chance to a certainty."""
    texts = (f"{100 * probability:.{decimals}f}" for decimals in range(9))
    return next(text for text in texts if 0 < float(text) < 100 or probability in (0, 1))


def _median(found: Median | None, measure: Measure) -> Cell:
    if found is None:
        return NONE
    value = (
        f"over {measure.amount(found.survived or 0)}"
        if found.median is None
        else measure.amount(found.median)
    )
    low, high = found.interval or (None, None)
    if low is None:
        return Figure(value)
    return Figure(
        value, f"{measure.number(low)} or more" if high is None else between((low, high), measure.number)
    )


def between(interval: Interval | None, form: Callable[[float], str]) -> str:
    return " to ".join(map(form, interval)) if interval else ""


def _change(comparison: PairedComparison) -> Figure:
    if comparison.measure in SHARES:
        interval = between(comparison.interval, lambda share: f"{100 * share:+z.0f}")
        what = "surviving" if comparison.measure.endswith("survival") else comparison.measure
        return Figure(f"{100 * comparison.difference:+z.0f} points {what}", interval)
    measure = next(each for each in MEASURES.values() if comparison.measure == f"collapse_{each.suffix}")
    interval = between(comparison.interval, lambda change: measure.number(change, "+"))
    return Figure(measure.amount(comparison.difference, "+"), interval)


def _p_value(p_value: float) -> Figure:
    return Figure("<0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}")
