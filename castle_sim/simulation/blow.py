"""What wind a castle takes."""

import math
from collections.abc import Iterator
from typing import Any, Unpack, cast

import numpy as np

from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import turned
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.motion.signals import Still
from castle_sim.motion.wind import Draught
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.events import RunOptions, Source, run_script
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import BlowResult, Fall
from castle_sim.simulation.stage import Stage, Stream, set_up
from castle_sim.units import DEG

EDGE_ON = 0.25  # Of the area of wall that the squarest wind meets.


class Blow(Script):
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
        found["notes"] += tuple(self._notes(run, found["collapse"])) if run.time else ()
        return BlowResult(**found, wind=self.wind, peak_speed_m_s=round(run.airflow.peak(run.time), 6))

    def _notes(self, run: Run, collapse: Fall | None) -> Iterator[str]:
        if (face_on := _face_on_if_edge_on(run.stage.castle, self.draught.direction)) is not None:
            yield (
                "The air met the walls nearly edge on, where it has little hold on them. Face on, the castle "
                f"may take far less: try --direction {round(face_on / DEG) % 180}."
            )
        if collapse and self.wind == "rising" and collapse.time_s > self.draught.duration:
            yield "It fell only as the wind died away, so it may have been leaning on the wind."


def _face_on_if_edge_on(castle: Castle, direction: float) -> float | None:
    """The direction that meets the walls most squarely, if the given one meets them far less so."""
    walls = np.flatnonzero(castle.structure.upright)
    normals, heading = castle.poses.rotation[walls, :2, 2], turned(direction)[:2, 0]
    facing = normals.T * [castle.shapes[wall].half_sizes[0].prod() for wall in walls] @ normals
    areas, axes = np.linalg.eigh(facing)
    return math.atan2(axes[1, 1], axes[0, 1]) if heading @ facing @ heading < EDGE_ON * areas[1] else None


def draught_of(scenario: Scenario, stage: Stage) -> Draught:
    """The wind of a scenario's `blow` section, aimed at the castle on a stage."""
    castle = stage.castle
    boxes = Boxes.of(castle.shapes, castle.poses.bent_by(None))
    is_castle = castle.structure.castle_of[boxes.owners] != NONE
    corners = boxes.corners[is_castle] if is_castle.any() else boxes.corners
    return scenario.blow.to_draught(Stream.MOTION.of(scenario.seed), corners.reshape(-1, 3))


def blow(scenario: Source, **options: Unpack[RunOptions]) -> BlowResult:
    """Blow on the castle. By default the wind rises until it falls. The air is on, whatever `air` says."""
    loaded = load(scenario).for_event("blow")
    stage = set_up(loaded)
    return cast(BlowResult, run_script(stage, Blow(draught_of(loaded, stage), loaded.blow.wind), **options))
