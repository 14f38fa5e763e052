"""report.html: one page that needs no other file, no network and no script."""

import base64
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from castle_sim.batch.quoting import as_text
from castle_sim.batch.report import wording
from castle_sim.batch.report.charts import AXIS_LABELS, COLOURS, REAL_COLOUR, STATE_COLOURS, fragility_svg
from castle_sim.batch.report.markup import Html, aside, document, joined, section, table, tag
from castle_sim.batch.stats.agreement import Agreement
from castle_sim.batch.stats.comparisons import SHARES
from castle_sim.batch.stats.curves import Curve
from castle_sim.batch.stats.findings import BatchFindings, DesignSummary
from castle_sim.batch.storage.measures import ACCELERATION, measure_of

MOST_CHARTS = 24
_CHANCE_OF = {"collapsed": "collapse", "damaged": "losing a card"}


def report_html(summary: BatchFindings) -> str:
    title, motion = wording.headline(summary), wording.common_motion(summary)
    body = joined(
        tag("header", tag("h1", title), motion and tag("p", motion[:1].upper() + motion[1:])),
        (tag("p", note, class_="note") for note in summary.notes),
        section("Outcomes", _outcomes(summary)),
        section("Your real castles", _real_castles(summary)),
        section("Sliding", _sliding(summary)),
        section("Comparisons", _comparisons(summary)),
        section("Fragility curves", _fragility(summary)),
        section("The stocks that were drawn", _draws(summary)),
        section("Where it fails", _failures(summary)),
        section("Steps that did not converge", _unconverged(summary)),
        section("Run it again", _reproduction(summary)),
    )
    return document(title, body)


def _outcomes(summary: BatchFindings) -> Iterator[Html]:
    yield table(wording.outcome_table(summary))
    if falls := wording.fall_table(summary):
        yield joined(tag("h3", "How the built castles fell"), table(falls))
    has_ramp, noun = any(design.median_collapse for design in summary.designs), measure_of(summary.event).noun
    yield aside(
        "Small figures are 95% intervals. Unharmed, damaged and collapsed add up to built, and the rest",
        "fell in building. A damaged castle lost a card and did not collapse.",
        f"A median is the {noun} by which half of those built had lost a card, or had collapsed." * has_ramp,
        "Each trial drew its own stock, so these odds include what is not known of the cards."
        * any(design.drawn_stock for design in summary.designs),
        wording.model_words(summary),
    )


def _real_castles(summary: BatchFindings) -> Iterator[Html]:
    for each in summary.observed:
        yield tag("p", tag("b", f"{each.name}."), " ", each.statement)
    if summary.observed:
        yield aside(
            "The curves below show them as black diamonds.",
            "The test is of whether they are weaker or stronger on the whole.",
            "A few castles agree with almost any curve.",
            "They share one stock, so in a ramp with drawn stocks only their median is tested."
            * any(design.drawn_stock and design.median_collapse for design in summary.designs),
        )


def _draws(summary: BatchFindings) -> Iterator[Html]:
    if draws := wording.draw_table(summary):
        yield table(draws)
        yield aside(
            "The correlation is of ranks, between a drawn value and how well its castle did.",
            "A key with a clear effect is the one to measure better. trials.csv has every draw.",
        )


def _sliding(summary: BatchFindings) -> Iterator[Html]:
    if slides := wording.sliding_table(summary):
        yield table(slides)
        yield aside(
            "The start is the acceleration at which a castle began to slide whole."
            * (measure_of(summary.event) is ACCELERATION),
            "One that slides further than slide_limit_mm has left the table, and counts as collapsed."
            * (summary.physics_revision > 1),
        )


def _comparisons(summary: BatchFindings) -> Iterator[Html]:
    if not (comparisons := summary.comparisons):
        return
    measures, took = {comparison.measure for comparison in comparisons}, measure_of(summary.event)
    yield table(wording.comparison_table(comparisons))
    yield aside(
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


def _fragility(summary: BatchFindings) -> Iterator[Html]:
    if not (curves := summary.curves):
        return
    real, measure = {each.name: each for each in summary.observed}, measure_of(summary.event)
    # Each subject's curves are side by side, one for each limit state.
    subjects = [curves[start : start + len(_CHANCE_OF)] for start in range(0, len(curves), len(_CHANCE_OF))]
    charts = [
        *_overlays(curves),
        *(_subject_chart(own, real.get(own[0].name)) for own in subjects[:MOST_CHARTS]),
    ]
    yield tag("div", charts, class_="charts")
    yield table(wording.curve_table(curves))
    yield aside(
        "Dots are the trials, lines are lognormal fits by maximum likelihood, and bands are 95% intervals.",
        f"Damaged includes collapsed. β is the standard deviation of the {measure.noun}'s logarithm.",
        "A rising sine tries one crest after another, and the fit places each limit between two crests. "
        "So a fitted median tends to be half a step under the median collapse above."
        * (measure is ACCELERATION and any(curve.is_ramp for curve in curves)),
        f"Only the first {MOST_CHARTS} are drawn; summary.json has them all." * (len(subjects) > MOST_CHARTS),
    )


def _overlays(curves: Sequence[Curve]) -> Iterator[Html]:
    """All the designs in one picture, if they can be told apart."""
    for state, axis in itertools.product(_CHANCE_OF, AXIS_LABELS):
        own = [curve for curve in curves if (curve.state, curve.axis) == (state, axis)]
        if 1 < len(own) <= len(COLOURS):
            title = f"Every design: {state}"
            yield _chart(title, own, COLOURS[: len(own)], [curve.name for curve in own], _CHANCE_OF[state])


def _subject_chart(curves: Sequence[Curve], real: Agreement | None) -> Html:
    labels = [curve.state + (f". {curve.statement}" if curve.statement else "") for curve in curves]
    return _chart(
        curves[0].name, curves, [STATE_COLOURS[curve.state] for curve in curves], labels, "failing", real
    )


def _chart(
    title: str,
    curves: Sequence[Curve],
    colours: Sequence[str],
    labels: Sequence[str],
    chance_of: str,
    real: Agreement | None = None,
) -> Html:
    picture = base64.b64encode(fragility_svg(curves, colours, chance_of, real)).decode()
    if real:
        labels, colours = [*labels, "real castles, collapsed"], [*colours, REAL_COLOUR]
    keys = (tag("li", label, style=f"--key: {colour}") for label, colour in zip(labels, colours, strict=True))
    return tag(
        "figure",
        tag("figcaption", title),
        tag("img", src=f"data:image/svg+xml;base64,{picture}", alt=f"Fragility curves: {title}"),
        tag("ul", keys),
    )


def _failures(summary: BatchFindings) -> Iterator[Html]:
    level = "Level {}".format
    for field, heading, title in (
        ("first_fall_levels", level, "The level of the first card to fall"),
        ("hinge_levels", level, "The level that gave way: the lowest whose walls had tipped at the collapse"),
        ("phases", lambda phase: phase.replace("_", " ").capitalize(), "The phase of the carry"),
    ):
        if counts := wording.count_table(summary, field, heading):
            yield joined(tag("h3", title), table(counts, is_shaded=True))


def _unconverged(summary: BatchFindings) -> Iterator[Html]:
    if steps := wording.unconverged_table(summary):
        yield table(steps)


def _reproduction(summary: BatchFindings) -> Iterator[Html]:
    if summary.command:
        yield tag("pre", summary.command)
    versions = ", ".join(f"{name} {version}" for name, version in summary.versions.items())
    yield aside(f"Seed {summary.seed}. Physics revision {summary.physics_revision}. Made with {versions}.")
    yield tag("p", "Any trial runs alone from its design's file and the seed in its row:")
    for index, design in enumerate(summary.designs):
        unfolded = {"open": ""} if index == 0 else {}
        yield tag("details", tag("summary", design.design), _design_details(design), **unfolded)


def _design_details(design: DesignSummary) -> Iterator[Html]:
    if design.motion:
        yield aside(design.motion)
    for example in design.examples:
        yield tag("p", f"Trial {example.trial}: {example.what}", example.note and f". {example.note}")
        yield tag("pre", f"{example.command} --view")
    yield tag("p", "Settings")
    yield tag("pre", "\n".join(_settings(design.scenario)))
    if design.records:
        yield joined(tag("p", "SHA-256 of the record"), tag("pre", "\n".join(design.records)))


def _settings(scenario: dict[str, Any]) -> Iterator[str]:
    for name, value in scenario.items():
        if isinstance(value, dict):
            yield f"{name}: {{{', '.join(f'{key}: {as_text(inner)}' for key, inner in value.items())}}}"
        elif name != "seed":
            yield f"{name}: {as_text(value)}"
