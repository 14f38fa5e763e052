"""Fragments of HTML for a notebook, which styles tables by itself."""

import statistics
from collections.abc import Collection, Mapping

from castle_sim.batch.report import wording
from castle_sim.batch.report.markup import Html, table, tag
from castle_sim.batch.stats.findings import BatchFindings
from castle_sim.batch.storage.measures import ACCELERATION, Measure
from castle_sim.simulation.results import Result, Verdict

MOST_ROWS = 40
_FALLEN = {Verdict.DAMAGED, Verdict.COLLAPSED}


def summary_html(summary: BatchFindings) -> Html:
    fitted = [curve for curve in summary.curves if curve.fit and not curve.is_ramp]
    tables = [
        wording.outcome_table(summary),
        wording.fall_table(summary),
        wording.sliding_table(summary),
        wording.curve_table(fitted),
        wording.comparison_table(summary.comparisons),
        wording.draw_table(summary),
    ]
    remarks = ["Small figures are 95% intervals.", *wording.agreement_lines(summary), *summary.notes]
    return _fragment(wording.headline(summary), [each for each in tables if each and each.rows], remarks)


def evaluation_html(
    title: str, by_scenario: Mapping[str, Mapping[int, Result]], measure: Measure = ACCELERATION
) -> Html:
    """A row for each scenario, with a column for each verdict that any run had."""
    seen = {result.verdict for by_seed in by_scenario.values() for result in by_seed.values()}
    verdicts = [verdict for verdict in Verdict if verdict in seen]
    rows: list[list[wording.Cell]] = [
        [
            str(name),
            len(by_seed),
            *(sum(result.verdict == verdict for result in by_seed.values()) for verdict in verdicts),
            *(_mean_fall(by_seed.values(), fall, measure) for fall in ("first_fall", "collapse")),
        ]
        for name, by_seed in by_scenario.items()
    ]
    headings = ["Scenario", "Runs", *map(str.capitalize, verdicts), "Mean first fall", "Mean collapse"]
    remark = (
        "A mean is of the built castles that fell so, and the small figures are their least and greatest."
    )
    return _fragment(title, [wording.Table(headings, rows)], [remark] * bool(seen & _FALLEN))


def _mean_fall(results: Collection[Result], which: str, measure: Measure) -> wording.Figure:
    falls = [getattr(each, which) for each in results if each.verdict in _FALLEN]
    took = [getattr(fall, measure.key) for fall in falls if fall]
    if not took:
        return wording.NONE
    return wording.Figure(
        measure.amount(statistics.fmean(took)), wording.between((min(took), max(took)), measure.number)
    )


def _fragment(title: str, tables: list[wording.Table], remarks: list[str]) -> Html:
    # The classes keep a notebook from reading a user's dollar signs as mathematics.
    return tag(
        "div",
        tag("p", tag("b", title)),
        map(_shortened, tables),
        (tag("p", remark) for remark in remarks),
        class_="tex2jax_ignore mathjax_ignore",
    )


def _shortened(content: wording.Table) -> Html:
    if (more := len(content.rows) - MOST_ROWS) > 0:
        content = wording.Table(content.headings, [*content.rows[:MOST_ROWS], [f"and {more:,} more"]])
    return table(content)
