"""What a peer must pass to be timed: cases of `validate`, at their own tolerances, cheapest first."""

from unittest.mock import patch

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Stock
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM
from castle_sim.validation import castles, single_bodies
from castle_sim.validation.case import Case

TIPPED_STOREYS = 5


def cases():
    """The peers' boxes are square-edged, so none is asked for the slip of a free ridge."""
    single = list(single_bodies.cases())
    rocking = [case for case in single if case.name.startswith("Housner")]
    drift = next(case for case in castles.cases() if case.name == "Nine storeys at rest drift")
    return [
        *(case for case in single if case not in rocking),
        Case(f"Roofed {TIPPED_STOREYS} tips within 5% of its limit", 1, 0, "yes", _tips_at_its_limit),
        drift,
        Case("Nine storeys sink", 0.0, Stock.of().thickness / MM, "mm", _sinking),
        *rocking,
    ]


def _tips_at_its_limit(engine):
    # Two halvings are enough to tell. The function's cache is passed by, since it knows nothing of settings.
    found = castles.tipping.__wrapped__(engine, TIPPED_STOREYS, bending=False, halvings=2)
    return abs(found / castles.tipping_g(TIPPED_STOREYS) - 1) < 0.05


def _sinking(engine):
    """How far any card of a finished tower is below its place in the plan."""
    scenario = castle_sim.load(
        {"engine": engine, "bending": False, "hand": "perfect", "castle": {"storeys": 9}}
    )
    planned = drawn(scenario.to_plan(), scenario.to_stock()).poses()
    return (planned.position - set_up(scenario).poses().position)[:, 2].max() / MM


def miss(case, settings):
    """How a peer with these settings misses a case, or nothing if it passes."""

    def world(friction, table_friction, _step_s):
        return settings.world(friction, table_friction)

    # Scenarios know only the product's engines, so every peer goes by the name of one.
    with patch("castle_sim.physics.engines._world_class", lambda *_: world):
        try:
            outcome = case.run("bullet")
        except DivergedError as error:
            return f"{case.name}: {error}"
    if outcome.ok:
        return ""
    if case.unit == "yes":
        return f"{case.name}: no"
    return f"{case.name}: {outcome.measured:.4g} {case.unit}, not {case.expected:.4g} ± {case.tolerance:.2g}"
