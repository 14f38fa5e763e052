"""An evaluation, for a notebook."""

import statistics
from collections.abc import Collection, Mapping

from castle_sim.batch.storage.measures import Measure
from castle_sim.report.document import BLANK, DataTable, Report, Statistic, TableCell, aside, between
from castle_sim.report.html import notebook_html
from castle_sim.simulation.results import Result, Verdict

_FALLEN = {Verdict.DAMAGED, Verdict.COLLAPSED}


def evaluation_html(title: str, by_scenario: Mapping[str, Mapping[int, Result]], measure: Measure) -> str:
    """A row for each scenario, with a column for each verdict that any run had."""
    seen = {result.verdict for by_seed in by_scenario.values() for result in by_seed.values()}
    verdicts = [verdict for verdict in Verdict if verdict in seen]
    rows: list[list[TableCell]] = [
        [
            str(name),
            len(by_seed),
            *(sum(result.verdict == verdict for result in by_seed.values()) for verdict in verdicts),
            *(_mean_fall(by_seed.values(), fall, measure) for fall in ("first_fall", "collapse")),
        ]
        for name, by_seed in by_scenario.items()
    ]
    headings = ["Scenario", "Runs", *map(str.capitalize, verdicts), "Mean first fall", "Mean collapse"]
    remark = aside("A mean is of the built castles that fell so, and the small figures are their extremes.")
    return notebook_html(Report(title, [DataTable(headings, rows), *[remark] * bool(seen & _FALLEN)]))


def _mean_fall(results: Collection[Result], which: str, measure: Measure) -> Statistic:
    falls = [getattr(each, which) for each in results if each.verdict in _FALLEN]
    took = [getattr(fall, measure.key) for fall in falls if fall]
    if not took:
        return BLANK
    return Statistic(measure.amount(statistics.fmean(took)), between((min(took), max(took)), measure.number))
