"""What can be filmed: a castle as built, or a run."""

from typing import TypeAlias

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.stage import set_up
from castle_sim.viewer.scene import Cards, Scene, framing_points, table_radius
from castle_sim.viewer.scene.falls import verdict_name
from castle_sim.viewer.scene.marks import Marks
from castle_sim.viewer.scene.timeline import Timeline
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Label

TURNTABLE_SECONDS = 6.0
AFTER_THE_FALL = 0.08  # s: a still shows the cards in the air.


class BuiltCastle:
    """A scenario's castle as built, which looks the same at any time."""

    duration, still_time, orbit_deg = TURNTABLE_SECONDS, 0.0, 360.0

    def __init__(self, scenario: Scenario) -> None:
        stage = set_up(scenario)
        marks = Marks(stage.castle.poses)
        if falling := np.flatnonzero(stage.fallen).tolist():
            marks.tint(falling, theme.GOLD)
            marks.label(falling[0], "This falls", theme.GOLD)
        cards = Cards(stage.castle.stock, stage.castle.cards, stage.castle.poses, marks.tints)
        self._scene = Scene(cards, table_radius(cards), pins=marks.pins)

    def framing_points(self) -> Floats:
        return framing_points(self._scene.solid)

    def at(self, time: float) -> tuple[Scene, Label | None]:
        return self._scene, None


class ReplayedRun:
    """A run, with a caption."""

    orbit_deg = 0.0

    def __init__(self, replay: Replay) -> None:
        self._timeline = Timeline(replay)
        self.duration, self.framing_points = self._timeline.duration, self._timeline.framing_points
        fall = replay.result["collapse"] or replay.result["first_fall"]
        self.still_time = min(fall["time_s"] + AFTER_THE_FALL, self.duration) if fall else self.duration
        if replay.result["event"] == "load":  # The weight is gone by the time that the cards are falling.
            self.still_time = float(replay.times[self._timeline.gauge.values.argmax()])

    def at(self, time: float) -> tuple[Scene, Label | None]:
        timeline = self._timeline
        timeline.seek(time)
        verdict = verdict_name(timeline.verdict, timeline.replay.result["collapse"])
        text = f"{verdict} · {timeline.time:.2f} s · peak {timeline.gauge.peak(timeline.frame)}"
        return timeline.scene(), Label(text, theme.VERDICT_COLOURS[timeline.verdict])


Subject: TypeAlias = BuiltCastle | ReplayedRun
