"""A batch's report.html: the tables of `wording`, with charts and what a reader needs to understand them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from castle_sim.batch.quoting import as_text
from castle_sim.batch.report import wording
from castle_sim.batch.report.charts import AXIS_LABELS, REAL_COLOUR, STATE_COLOURS, fragility_svg
from castle_sim.batch.stats.agreement import Agreement
from castle_sim.batch.stats.comparisons import SHARES
from castle_sim.batch.stats.curves import Curve
from castle_sim.batch.stats.findings import BatchSummary, DesignSummary
from castle_sim.batch.storage.measures import ACCELERATION, measure_of
from castle_sim.output.plotting import COLOURS
from castle_sim.report.document import (
    Block,
    Chapter,
    DataTable,
    Gallery,
    Graphic,
    Paragraph,
    Report,
    aside,
    chapters,
    warnings,
)
from castle_sim.report.html import web_page

MOST_CHARTS = 24
_CHANCE_OF = {"collapsed": "collapse", "damaged": "losing a card"}


def report_html(summary: BatchSummary) -> str:
    parts = {
        "Outcomes": _outcomes(summary),
        "Your real castles": _real_castles(summary),
        "Sliding": _sliding(summary),
        "Comparisons": _comparisons(summary),
        "Fragility curves": _fragility(summary),
        "The stocks that were drawn": _draws(summary),
        "Where it fails": _failures(summary),
        "Steps that did not converge": _explained(wording.unconverged_table(summary)),
        "Run it again": _reproduction(summary),
    }
    blocks: list[Block] = [*warnings(summary.notes), *chapters(parts)]
    return web_page(Report(wording.headline(summary), blocks, wording.common_motion(summary)))


def _explained(table: DataTable, *sentences: str) -> list[Block]:
    """A table with small print under it, or nothing if it has no rows."""
    return [table, *[aside(*sentences)] * any(sentences)] if table.rows else []


def _outcomes(summary: BatchSummary) -> Iterator[Block]:
    yield wording.outcome_table(summary)
    yield from _explained(wording.fall_table(summary))
    has_ramp, noun = any(design.median_collapse for design in summary.designs), measure_of(summary.event).noun
    yield aside(
        "Small figures are 95% intervals. Unharmed, damaged and collapsed add up to built, and the rest",
        "fell in building. A damaged castle lost a card and did not collapse.",
        f"A median is the {noun} by which half of those built had lost a card, or had collapsed." * has_ramp,
        "Each trial drew its own stock, so these odds include what is not known of the cards."
        * any(design.drawn_stock for design in summary.designs),
        wording.model_words(summary),
    )


def _real_castles(summary: BatchSummary) -> Iterator[Block]:
    yield from wording.agreements(summary)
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
        wording.draw_table(summary),
        "The correlation is of ranks, between a drawn value and how well its castle did.",
        "A key with a clear effect is the one to measure better. trials.csv has every draw.",
    )


def _sliding(summary: BatchSummary) -> list[Block]:
    return _explained(
        wording.sliding_table(summary),
        "The start is the acceleration at which a castle began to slide whole."
        * (measure_of(summary.event) is ACCELERATION),
        "One that slides further than slide_limit_mm has left the table, and counts as collapsed."
        * (summary.physics_revision > 1),
    )


def _comparisons(summary: BatchSummary) -> list[Block]:
    comparisons, took = summary.comparisons, measure_of(summary.event)
    measures = {comparison.measure for comparison in comparisons}
    return _explained(
        wording.comparison_table(comparisons),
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
    real, measure = {each.name: each for each in summary.observed}, measure_of(summary.event)
    # Each subject's curves are side by side, one for each limit state.
    subjects = [curves[start : start + len(_CHANCE_OF)] for start in range(0, len(curves), len(_CHANCE_OF))]
    charts = [_subject_chart(own, real.get(own[0].name)) for own in subjects[:MOST_CHARTS]]
    yield Gallery([*_overlays(curves), *charts], columns=2)
    yield wording.curve_table(curves)
    yield aside(
        "Dots are the trials, lines are lognormal fits by maximum likelihood, and bands are 95% intervals.",
        f"Damaged includes collapsed. β is the standard deviation of the {measure.noun}'s logarithm.",
        "A rising sine tries one crest after another, and the fit places each limit between two crests. "
        "So a fitted median tends to be half a step under the median collapse above."
        * (measure is ACCELERATION and any(curve.is_ramp for curve in curves)),
        f"Only the first {MOST_CHARTS} are drawn; summary.json has them all." * (len(subjects) > MOST_CHARTS),
    )


def _overlays(curves: Sequence[Curve]) -> Iterator[Graphic]:
    """All the designs in one picture, if they can be told apart."""
    for state, axis in itertools.product(_CHANCE_OF, AXIS_LABELS):
        own = [curve for curve in curves if (curve.state, curve.axis) == (state, axis)]
        if 1 < len(own) <= len(COLOURS):
            title = f"Every design: {state}"
            legend = [(curve.name, COLOURS[index]) for index, curve in enumerate(own)]
            picture = fragility_svg(own, COLOURS[: len(own)], _CHANCE_OF[state])
            yield Graphic(picture, f"Fragility curves: {title}", title, legend=legend)


def _subject_chart(curves: Sequence[Curve], real: Agreement | None) -> Graphic:
    title, colours = curves[0].name, [STATE_COLOURS[curve.state] for curve in curves]
    labels = [curve.state + (f". {curve.statement}" if curve.statement else "") for curve in curves]
    legend = [*zip(labels, colours, strict=True), *[("real castles, collapsed", REAL_COLOUR)] * bool(real)]
    picture = fragility_svg(curves, colours, "failing", real)
    return Graphic(picture, f"Fragility curves: {title}", title, legend=legend)


def _failures(summary: BatchSummary) -> Iterator[Block]:
    level = "Level {}".format
    for field, heading, title in (
        ("first_fall_levels", level, "The level of the first card to fall"),
        ("hinge_levels", level, "The level that gave way: the lowest whose walls had tipped at the collapse"),
        ("phases", lambda phase: phase.replace("_", " ").capitalize(), "The phase of the carry"),
    ):
        yield from _explained(wording.count_table(summary, field, heading, title))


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
