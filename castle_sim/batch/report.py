"""A batch's findings in words and tables: a summary for a terminal or a notebook, and report.html."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from castle_sim.batch.quoting import as_text
from castle_sim.batch.stats.comparisons import SHARES, PairedComparison
from castle_sim.batch.stats.curves import Curve, Fitted
from castle_sim.batch.stats.findings import OUTCOMES, BatchSummary, DesignSummary, Drawn, Share
from castle_sim.batch.storage.measures import ACCELERATION, MEASURES, Measure, measure_of
from castle_sim.batch.storage.tally import STATES
from castle_sim.report.document import (
    BLANK,
    Block,
    Chapter,
    DataTable,
    Gallery,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    aside,
    between,
    capitalised,
    chapters,
    warnings,
)
from castle_sim.stats.survival import Median

MOST_CHARTS = 24

_Columns: TypeAlias = dict[str, Callable[[DesignSummary], TableCell]]


def summary_report(summary: BatchSummary) -> Report:
    # A ramp's median is in the table of falls; a series has only its curve's.
    series = [curve for curve in summary.curves if not curve.is_ramp]
    tables = (
        outcome_table(summary),
        fall_table(summary),
        _sliding_table(summary),
        _curve_table(curve for curve in series if curve.fit),
        comparison_table(summary.comparisons),
        _draw_table(summary),
    )
    remarks = [
        *(Paragraph(f"{each.name}, {each.state}. {each.statement}") for each in series if each.statement),
        *_agreements(summary),
        aside("Ranges are 95% intervals."),
        *warnings(summary.notes),
    ]
    for example in summary.designs[0].examples[:1]:
        remarks.append(aside(f"To watch trial {example.trial} ({example.what}): {example.command} --view"))
    shown = [table for table in tables if table.rows]
    return Report(_headline(summary), [*shown, *remarks], _common_motion(summary))


def page_report(summary: BatchSummary) -> Report:
    """The tables of the summary, with charts and what a reader needs to understand them."""
    parts = {
        "Outcomes": _outcomes(summary),
        "Your real castles": _real_castles(summary),
        "Sliding": _sliding(summary),
        "Comparisons": _comparisons(summary),
        "Fragility curves": _fragility(summary),
        "The stocks that were drawn": _draws(summary),
        "Where it fails": _failures(summary),
        "Steps that did not converge": _explained(_unconverged_table(summary)),
        "Run it again": _reproduction(summary),
    }
    blocks: list[Block] = [*warnings(summary.notes), *chapters(parts)]
    return Report(_headline(summary), blocks, _common_motion(summary))


def _explained(table: DataTable, *sentences: str) -> list[Block]:
    """A table with small print under it, or nothing if it has no rows."""
    return [table, *[aside(*sentences)] * any(sentences)] if table.rows else []


def _outcomes(summary: BatchSummary) -> Iterator[Block]:
    yield outcome_table(summary)
    yield from _explained(fall_table(summary))
    has_ramp, noun = any(design.median_collapse for design in summary.designs), measure_of(summary.event).noun
    yield aside(
        "Small figures are 95% intervals. Unharmed, damaged and collapsed add up to built, and the rest",
        "fell in building. A damaged castle lost a card and did not collapse.",
        f"A median is the {noun} by which half of those built had lost a card, or had collapsed." * has_ramp,
        "Each trial drew its own stock, so these odds include what is not known of the cards."
        * any(design.drawn_stock for design in summary.designs),
        _model_words(summary),
    )


def _real_castles(summary: BatchSummary) -> Iterator[Block]:
    yield from _agreements(summary)
    if summary.observed:
        yield aside(
            "The curves below show them as black diamonds.",
            "The test is of whether they are weaker or stronger on the whole.",
            "A few castles agree with almost any curve.",
            "They share one stock, so in a ramp with drawn stocks only their median is tested."
            * any(design.drawn_stock and design.median_collapse for design in summary.designs),
        )


def _draws(summary: BatchSummary) -> list[Block]:
    return _explained(
        _draw_table(summary),
        "The correlation is of ranks, between a drawn value and how well its castle did.",
        "A key with a clear effect is the one to measure better. trials.csv has every draw.",
    )


def _sliding(summary: BatchSummary) -> list[Block]:
    return _explained(
        _sliding_table(summary),
        "The start is the acceleration at which a castle began to slide whole."
        * (measure_of(summary.event) is ACCELERATION),
        "One that slides further than slide_limit_mm has left the table, and counts as collapsed."
        * (summary.physics_revision > 1),
    )


def _comparisons(summary: BatchSummary) -> list[Block]:
    comparisons, took = summary.comparisons, measure_of(summary.event)
    measures = {comparison.measure for comparison in comparisons}
    return _explained(
        comparison_table(comparisons),
        "Designs that differ in one thing are compared seed by seed.",
        f"A change in {took.unit} is that of the mean collapse {took.noun}." * bool(measures - {*SHARES}),
        f"A survivor counts as collapsing when its {took.ordeal} ended, which understates a change."
        * any(comparison.capped_at is not None for comparison in comparisons),
        "A change in points is that of a percentage." * bool(measures & {*SHARES}),
        "Surviving is not collapsing, among the castles that were built."
        * bool(measures & {"survival", "mean_survival"}),
        "It is averaged over the intensities that were tried." * ("mean_survival" in measures),
        "Intervals and p-values allow for the number of pairs of designs." * (len(comparisons) > 1),
        "Where no difference is detectable, the interval shows how large a one could have been missed.",
    )


def _fragility(summary: BatchSummary) -> Iterator[Block]:
    if not (curves := summary.curves):
        return
    from castle_sim.batch.charts import fragility_charts  # Only a page waits for matplotlib.

    measure = measure_of(summary.event)
    yield Gallery(fragility_charts(curves, summary.observed, MOST_CHARTS), columns=2)
    yield _curve_table(curves)
    yield aside(
        "Dots are the trials, lines are lognormal fits by maximum likelihood, and bands are 95% intervals.",
        f"Damaged includes collapsed. β is the standard deviation of the {measure.noun}'s logarithm.",
        "A rising sine tries one crest after another, and the fit places each limit between two crests. "
        "So a fitted median tends to be half a step under the median collapse above."
        * (measure is ACCELERATION and any(curve.is_ramp for curve in curves)),
        f"Only the first {MOST_CHARTS} are drawn; summary.json has them all."
        * (len(curves) > len(STATES) * MOST_CHARTS),
    )


def _failures(summary: BatchSummary) -> Iterator[Block]:
    """A table for each of the designs' tallies, with a column for each of its keys."""
    level = "Level {}".format
    for field, heading, title in (
        ("first_fall_levels", level, "The level of the first card to fall"),
        ("hinge_levels", level, "The level that gave way: the lowest whose walls had tipped at the collapse"),
        ("phases", lambda phase: phase.replace("_", " ").capitalize(), "The phase of the carry"),
    ):
        counts = {design.design: getattr(design, field) for design in summary.designs}
        if keys := sorted({key for count in counts.values() for key in count}):
            rows = [[name, *(count.get(key, 0) for key in keys)] for name, count in counts.items()]
            yield DataTable(["Design", *map(heading, keys)], rows, title, is_shaded=True)


def _reproduction(summary: BatchSummary) -> Iterator[Block]:
    if summary.command:
        yield Paragraph(summary.command, "code")
    versions = ", ".join(f"{name} {version}" for name, version in summary.versions.items())
    yield aside(f"Seed {summary.seed}. Physics revision {summary.physics_revision}. Made with {versions}.")
    yield Paragraph("Any trial runs alone from its design's file and the seed in its row:")
    for index, design in enumerate(summary.designs):
        yield Chapter(design.design, list(_design_details(design)), is_open=index == 0)


def _design_details(design: DesignSummary) -> Iterator[Block]:
    if design.motion:
        yield aside(design.motion)
    for example in design.examples:
        yield Paragraph(f"Trial {example.trial}: {example.what}" + f". {example.note}" * bool(example.note))
        yield Paragraph(f"{example.command} --view", "code")
    yield from (Paragraph("Settings"), Paragraph("\n".join(_settings(design.scenario)), "code"))
    if design.records:
        yield from (Paragraph("SHA-256 of the record"), Paragraph("\n".join(design.records), "code"))


def _settings(scenario: dict[str, Any]) -> Iterator[str]:
    for name, value in scenario.items():
        if isinstance(value, dict):
            yield f"{name}: {{{', '.join(f'{key}: {as_text(inner)}' for key, inner in value.items())}}}"
        elif name != "seed":
            yield f"{name}: {as_text(value)}"


def _headline(summary: BatchSummary) -> str:
    designs, files = len(summary.designs), {design.file for design in summary.designs}
    of = f"{designs:,} designs"
    if len(files) == 1:
        of = files.pop() + (f", in {of}" if designs > 1 else "")
    return f"{summary.rows:,} {summary.event} trial{'s' * (summary.rows != 1)} of {of}"


def _common_motion(summary: BatchSummary) -> str:
    """Empty unless every design has the same."""
    motions = {design.motion for design in summary.designs}
    return capitalised(motions.pop() or "") if len(motions) == 1 else ""


def outcome_table(summary: BatchSummary) -> DataTable:
    """The four outcomes always have a column. Any other is left out if no design has anything for it."""
    designs, is_pull = summary.designs, summary.event == "pull"
    failures = [kind for kind in ("diverged", "error") if any(design.verdicts[kind] for design in designs)]
    rows: list[list[TableCell]] = [
        [
            design.design,
            *(_share(design.outcomes[outcome]) for outcome in OUTCOMES),
            *(design.verdicts[kind] for kind in failures),
            *[_share(design.freed)] * is_pull,
        ]
        for design in designs
    ]
    return DataTable(
        ["Design", *map(str.capitalize, (*OUTCOMES, *failures)), *["Card freed"] * is_pull], rows
    )


def fall_table(summary: BatchSummary) -> DataTable:
    """Like the tables below, it has no rows if it has nothing to say."""
    designs, measure = summary.designs, measure_of(summary.event)
    columns: _Columns = {}
    if any(design.first_fall_levels for design in designs):
        columns["First to fall"] = _first_to_fall
    if any(design.median_collapse for design in designs):
        columns["Median first fall"] = lambda design: _median(design.median_first_fall, measure)
        columns["Median collapse"] = lambda design: _median(design.median_collapse, measure)
    if any(design.collapse_tilt_deg is not None for design in designs):
        columns["As a tilt"] = lambda design: _amount(design.collapse_tilt_deg, "{:.1f}°")
    return _by_design(summary, columns, "How the built castles fell")


def _by_design(summary: BatchSummary, columns: _Columns, title: str = "") -> DataTable:
    """With no rows if every cell would be 0 or blank."""
    is_empty = all(cell(design) in (0, BLANK) for design in summary.designs for cell in columns.values())
    named: _Columns = {"Design": lambda design: design.design, **columns}
    return DataTable.of([] if is_empty else summary.designs, named, title)


def _first_to_fall(design: DesignSummary) -> Statistic:
    """The level that most often lost the first card."""
    if not (levels := design.first_fall_levels):
        return BLANK
    level = max(levels, key=levels.__getitem__)
    return Statistic(f"level {level}", f"{levels[level]:,} of {sum(levels.values()):,}")


def _sliding_table(summary: BatchSummary) -> DataTable:
    columns: _Columns = {"Slid whole": lambda design: design.slid.count if design.slid else 0}
    if measure_of(summary.event) is ACCELERATION:  # Otherwise the table keeps still.
        columns["Median start"] = lambda design: _amount(design.slid_at_g, "{:.2f} g")
    columns["Left the table"] = lambda design: design.collapse_causes.get("slid", 0)
    if _by_design(summary, columns).rows:
        columns["Fell down"] = lambda design: design.collapse_causes.get("fell", 0)
    return _by_design(summary, columns)


def _draw_table(summary: BatchSummary) -> DataTable:
    rows: list[list[TableCell]] = [
        [
            design.design,
            drawn.key,
            Statistic(f"{drawn.median:.3g}"),
            Statistic(f"{drawn.least:.3g} to {drawn.greatest:.3g}"),
            _amount(drawn.correlation, "{:+z.2f}"),
            _effect(drawn),
        ]
        for design in summary.designs
        for drawn in design.drawn_stock
    ]
    return DataTable(["Design", "Drawn", "Median", "Range", "Correlation", "Finding"], rows)


def _effect(drawn: Drawn) -> str:
    if drawn.correlation is None:
        return "too little to tell"
    if not drawn.matters:
        return "no detectable effect"
    return f"more is {'stronger' if drawn.correlation > 0 else 'weaker'}"


def _agreements(summary: BatchSummary) -> list[Paragraph]:
    return [Paragraph(f"Real castles beside {each.name}. {each.statement}") for each in summary.observed]


def _model_words(summary: BatchSummary) -> str:
    """What the trials took the cards and the room to be."""

    def said(key: str, always: str, never: str, sometimes: str) -> str:
        used = {bool(design.scenario.get(key)) for design in summary.designs}
        return sometimes if len(used) > 1 else always if used.pop() else never

    cards = said("bending", "bend", "are rigid", "bend in some designs")
    air = said("air", "feel the air", "meet no air", "feel the air in some designs")
    unproven = "" if summary.observed else ", and nothing here has been compared with a real castle"
    return f"The cards {cards} and {air}{unproven}."


def _unconverged_table(summary: BatchSummary) -> DataTable:
    columns: _Columns = {
        "Trials with any": lambda design: design.unconverged_trials,
        "Steps in all": lambda design: design.unconverged_steps,
    }
    return _by_design(summary, columns)


def _curve_table(curves: Iterable[Curve]) -> DataTable:
    """A row with no fit is short: its statement stands for the figures."""
    rows = [
        [curve.name, curve.state, *(_fit(curve.fit, curve.axis) if curve.fit else [str(curve.statement)])]
        for curve in curves
    ]
    return DataTable(["Design", "State", "Fitted median", "Spread β"], rows)


def _fit(fit: Fitted, axis: str) -> list[Statistic]:
    if axis == "shindo":
        median = Statistic(f"shindo {fit.median:.2f}", between(fit.median_interval, "{:.2f}".format))
    else:
        measure = MEASURES[axis]
        median = Statistic(measure.amount(fit.median), between(fit.median_interval, measure.number))
    return [median, Statistic(f"{fit.beta:.2f}", between(fit.beta_interval, "{:.2f}".format))]


def comparison_table(comparisons: Sequence[PairedComparison]) -> DataTable:
    rows: list[list[TableCell]] = []
    for each in comparisons:
        shared, first, second = _split_names(each.first, each.second)
        finding = each.statement
        if each.stronger is not None:
            finding = (first if each.stronger == each.first else second) + finding[len(each.stronger) :]
        key = first.partition("=")[0]
        compared = f"{first} → {second.removeprefix(f'{key}=')}" + (f", with {shared}" if shared else "")
        rows.append([compared, each.pairs, _change(each), _p_value(each.p_value), finding])
    return DataTable(["From → to", "Pairs", "Change", "p", "Finding"], rows)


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


def _amount(value: float | None, form: str) -> Statistic:
    return BLANK if value is None else Statistic(form.format(value))


def _share(share: Share | None) -> TableCell:
    if share is None:
        return BLANK
    return Statistic(f"{_percent(share.probability)}%", between(share.interval, _percent))


def _percent(probability: float) -> str:
    """With as many decimals as it takes not to round a chance to a certainty."""
    texts = (f"{100 * probability:.{decimals}f}" for decimals in range(9))
    return next(text for text in texts if 0 < float(text) < 100 or probability in (0, 1))


def _median(found: Median | None, measure: Measure) -> TableCell:
    if found is None:
        return BLANK
    amount = found.survived if found.median is None else found.median
    value = "over " * (found.median is None) + measure.amount(amount or 0)
    low, high = found.interval or (None, None)
    if low is None:
        return Statistic(value)
    end = "or more" if high is None else f"to {measure.number(high)}"
    return Statistic(value, f"{measure.number(low)} {end}")


def _change(comparison: PairedComparison) -> Statistic:
    if comparison.measure in SHARES:
        interval = between(comparison.interval, lambda share: f"{100 * share:+z.0f}")
        what = "surviving" if comparison.measure.endswith("survival") else comparison.measure
        return Statistic(f"{100 * comparison.difference:+z.0f} points {what}", interval)
    measure = next(each for each in MEASURES.values() if comparison.measure == f"collapse_{each.suffix}")
    interval = between(comparison.interval, lambda change: measure.number(change, "+"))
    return Statistic(measure.amount(comparison.difference, "+"), interval)


def _p_value(p_value: float) -> Statistic:
    return Statistic("<0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}")
