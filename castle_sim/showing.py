"""How a notebook shows the objects of layers that lie below `report`, which is loaded only when one asks."""

from pkgutil import resolve_name

_WORDED_BY = {
    "scenario": "castle_sim.report.scenario:scenario_report",
    "result": "castle_sim.report.result:result_report",
}


def as_html(kind: str, shown: object) -> str:
    return str(resolve_name("castle_sim.report.html:notebook_html")(resolve_name(_WORDED_BY[kind])(shown)))
