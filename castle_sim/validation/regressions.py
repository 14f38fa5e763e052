"""Falls that no theory gives. The expected values are the card solver's own, so these show only a change."""

from collections.abc import Iterator
from functools import partial

from castle_sim.motion.record import Record, Recorded
from castle_sim.simulation.events import run_script, shake
from castle_sim.simulation.loop import Script
from castle_sim.simulation.results import Result, Verdict
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG, G
from castle_sim.validation.case import Basis, Case, KnownMiss
from castle_sim.validation.rigs import ideal, roofed

SIOTE_COLLAPSE_G = 0.238
# Seconds at which four roofed storeys fall in El Centro 1940 (180°), by its peak in g.
EL_CENTRO_FALLS = {0.3: 2.95, 0.4: 2.52, 0.5: 2.32}
_ON_THE_EDGE = KnownMiss(
    "bullet", "the tower only just falls at this peak, so rounding decides which swing fells it.", (2.6, 5.5)
)

_check = partial(Case, basis=Basis.REGRESSION)


def cases() -> Iterator[Case]:
    name, expected = "Siote collapses in a rising shake", SIOTE_COLLAPSE_G
    yield _check(name, expected, 0.2 * expected, "g", _siote_collapse)


def el_centro_cases(record: Record) -> Iterator[Case]:
    def stands(engine: str) -> float:
        return _el_centro(engine, record, 0.2).verdict is Verdict.STANDS

    def fall_time(engine: str, peak_g: float) -> float:
        result = _el_centro(engine, record, peak_g)
        return result.collapse.time_s if result.collapse else result.simulated_s

    yield _check("Roofed 4 stands in El Centro at 0.2 g", 1, 0, "yes", stands)
    for peak_g, seconds in EL_CENTRO_FALLS.items():
        known = (_ON_THE_EDGE,) if peak_g == min(EL_CENTRO_FALLS) else ()
        name = f"Roofed 4 falls in El Centro at {peak_g:g} g"
        yield _check(name, seconds, 0.1 * seconds, "s", partial(fall_time, peak_g=peak_g), known)


def _siote_collapse(engine: str) -> float:
    scenario = ideal(engine, {"preset": "siote"}, air=False, shake={"direction_deg": 90})
    result = shake(scenario, until_verdict=True)
    return result.collapse.peak_g if result.collapse else result.peak_g


def _el_centro(engine: str, record: Record, peak_g: float) -> Result:
    stage = set_up(ideal(engine, roofed(4), air=False))
    return run_script(stage, Script("shake", Recorded(record, 90 * DEG, peak_g * G)), until_verdict=True)
