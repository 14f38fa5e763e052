"""How a notebook shows the objects of layers that lie below `output`, which is loaded only when one asks."""

from pkgutil import resolve_name

_WORDED_BY = {
    "scenario": "castle_sim.output.export.page:notebook_scenario",
    "result": "castle_sim.output.export.page:notebook_result",
    "rating": "castle_sim.rating.report:rating_report",
}


def as_html(kind: str, shown: object) -> str:
    return str(resolve_name("castle_sim.report.html:notebook_html")(resolve_name(_WORDED_BY[kind])(shown)))
