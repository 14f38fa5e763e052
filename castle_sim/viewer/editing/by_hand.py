"""Adding a part to the document's castle by hand."""

from functools import partial

from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Piece
from castle_sim.games.hand import HoldScript, LiveMove, Underway, taken_up
from castle_sim.games.moves import Gesture, Place
from castle_sim.games.placing import preview
from castle_sim.games.sites.site import builder_at, cleared_up, stage_of
from castle_sim.games.variants import HouseRules
from castle_sim.physics.world import TableTop
from castle_sim.scenario import Scenario
from castle_sim.simulation.loop import Run
from castle_sim.units import DEG


def take_up(castle: Castle, part: Piece, scenario: Scenario, top: TableTop, help: float) -> LiveMove:
    """A part in the hand, over a castle in the scenario's physics. Only what falls is cleared away."""
    builder = builder_at(castle, scenario.engine, scenario.bending)
    aimed = preview(castle, part, HouseRules().slack_deg * DEG)
    held = taken_up(builder, aimed)
    stage = stage_of(builder, aimed, scenario.engine)
    stage.world.air, stage.world.top = scenario.to_air(), top
    run = Run(stage, HoldScript(stage, held, Gesture(help=help)), record=True)
    return LiveMove(Place(part), Underway(run, partial(cleared_up, run, builder, clears="fallen")))  # type: ignore[arg-type]
