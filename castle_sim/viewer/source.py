"""Reading what is to be shown. The imports wait, so that a missing display is reported at once."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from castle_sim.output.subjects import Source
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay


def read_source(source: "Source") -> "Scenario | Replay":
    from castle_sim.output.subjects import opened

    return opened(source)
