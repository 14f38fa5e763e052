"""Reading what is to be shown. The imports wait, so that a missing display is reported at once."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay


def read_source(source: "Scenario | Replay | str | os.PathLike[str]") -> "Scenario | Replay":
    from castle_sim.scenario import load
    from castle_sim.simulation.replay import Replay
    from castle_sim.simulation.replay_file import is_replay, load_replay

    if isinstance(source, str | os.PathLike) and is_replay(source):
        return load_replay(source)
    return source if isinstance(source, Replay) else load(source)
