"""The words for a scenario that has not been run."""

from collections.abc import Iterator

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import kit_text
from castle_sim.castle.model import card_total
from castle_sim.errors import InputError
from castle_sim.report.document import Fact, Facts, Gallery, Graphic, Report
from castle_sim.report.result import marked_picture, size_in_words
from castle_sim.scenario import Scenario
from castle_sim.simulation.results import cards_in_words
from castle_sim.simulation.stage import Stream
from castle_sim.units import MM


def scenario_report(scenario: Scenario) -> Report:
    """The castle as drawn, with no physics, and its key facts. One that cannot be drawn gives the reason."""
    try:
        builder = drawn(scenario.to_plan(), scenario.to_stock())
    except InputError as error:
        return Report(scenario.name, [Facts.of([("Problem", str(error)), *_settings(scenario)])])
    castle = builder.castle()
    facts = [
        *(("Castles", name) for name in castle.names.values()),
        ("Kit", kit_text(castle.kit)),
        *(("Weights", weight.name) for weight in castle.weights),
        *_settings(scenario),
        *(("Fault", fault.text) for fault in builder.faults),
    ]
    picture = marked_picture(castle, cards=[one.card for one in builder.faults])
    gallery = Gallery([Graphic(picture, "The castle", caption="As drawn")])
    size = size_in_words(card_total(castle.cards), castle.levels, castle.height / MM)
    return Report(scenario.name, [gallery, Facts.of(facts)], size=size)


def _settings(scenario: Scenario) -> Iterator[Fact]:
    stock = scenario.to_stock()
    yield "Friction", f"{stock.friction:g} between cards, {stock.table_friction:g} on the table"
    yield "Hand", scenario.hand if isinstance(scenario.hand, str) else "custom"
    try:
        yield "Shake", scenario.shake_motion(Stream.MOTION.of(scenario.seed)).describe()
    except InputError as error:
        yield "Shake", str(error)
    yield "Run", f"{cards_in_words(scenario.bending)}, engine {scenario.engine}, seed {scenario.seed}"
