"""How a notebook shows the objects of lower layers. The code that words them is loaded only when one asks."""

from pkgutil import resolve_name

_WORDED_BY = {
    "Scenario": "output.export.page:notebook_scenario",
    "Result": "output.export.page:notebook_result",
    "Replay": "output.export.page:notebook_replay",
    "Check": "report.check:check_report",
    "Booklet": "output.instructions.chapters:steps_report",
    "BatchSummary": "batch.report:summary_report",
    "Evaluation": "batch.evaluation:evaluation_report",
    "Rating": "rating.report:rating_report",
    "Findings": "design.wording:summary_report",
    "Appraisal": "games.report:score_report",
    "MatchResult": "games.report:match_report",
    "Comparison": "games.report:comparison_report",
}


class ShownAsReport:
    """A class of the table above."""

    def _repr_html_(self) -> str:
        name = next(one.__name__ for one in type(self).__mro__ if one.__name__ in _WORDED_BY)
        report = resolve_name(f"castle_sim.{_WORDED_BY[name]}")(self)
        return str(resolve_name("castle_sim.report.html:notebook_html")(report))
