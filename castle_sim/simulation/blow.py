"""What wind a castle takes."""

from typing import Any, Unpack, cast

from castle_sim.cards.boxes import Boxes
from castle_sim.castle.structure import NONE
from castle_sim.motion.signals import Still
from castle_sim.motion.wind import Draught
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.events import RunOptions, Source, run_script
from castle_sim.simulation.loop import Run, RunWatcher, Script
from castle_sim.simulation.results import BlowResult
from castle_sim.simulation.stage import Stage, Stream, set_up
from castle_sim.simulation.weakest import aimed_script
from castle_sim.units import DEG


class BlowScript(Script):
    """One wind or puff on a still table. The air is calm again once every castle is down."""

    def __init__(self, draught: Draught, wind: str) -> None:
        super().__init__("blow", Still(draught.duration))
        self.draught, self.wind = draught, wind

    def act(self, run: Run) -> bool:
        if run.time == 0:
            run.blow(self.draught)
        return super().act(run)

    def gauge(self, run: Run) -> str:
        return f"{run.airflow.peak(run.time):.2f} m/s"

    def result(self, run: Run, **found: Any) -> BlowResult:
        found["motion"] = self.draught.describe()
        found["direction_deg"] = round(self.draught.direction / DEG, 6)  # Even if it never blew.
        if (fall := found["collapse"]) and self.wind == "rising" and fall.time_s > self.draught.duration:
            found["notes"] += ("It fell only as the wind died away, so it may have leant on the wind.",)
        return BlowResult(**found, wind=self.wind, peak_speed_m_s=round(run.airflow.peak(run.time), 6))


def blow_script(scenario: Scenario, stage: Stage, progress: RunWatcher | None = None) -> BlowScript:
    """The wind of a scenario's `blow` section, aimed at the castle on a stage."""
    return cast(BlowScript, aimed_script("blow", _blow_towards, scenario, stage, progress))


def _blow_towards(scenario: Scenario, stage: Stage, direction: float) -> BlowScript:
    castle = stage.castle
    boxes = Boxes.of(castle.shapes, castle.poses.bent_by(None))
    is_castle = castle.structure.castle_of[boxes.owners] != NONE
    corners = boxes.corners[is_castle] if is_castle.any() else boxes.corners
    draught = scenario.blow.to_draught(Stream.MOTION.of(scenario.seed), corners.reshape(-1, 3), direction)
    return BlowScript(draught, scenario.blow.wind)


def blow(scenario: Source, **options: Unpack[RunOptions]) -> BlowResult:
    """Blow on a castle as the scenario's `blow` section says, with the air on whatever `air` says.

    By default the wind rises, in the weakest direction, and the result's `collapse.speed_m_s` is what it
    took. `options` are those of `stand`.
    """
    loaded = load(scenario).for_event("blow")
    stage = set_up(loaded)
    return cast(BlowResult, run_script(stage, blow_script(loaded, stage, options.get("progress")), **options))
