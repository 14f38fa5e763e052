"""Watching a run again, with a timeline to scrub."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from castle_sim.arrays import Floats
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.replay_file import save_replay
from castle_sim.viewer.live.pacing import SPEEDS
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.modes import common
from castle_sim.viewer.modes.base import Hud, Mode, Pointer, Shareable
from castle_sim.viewer.scene import Scene, SceneCards
from castle_sim.viewer.scene.timeline import Timeline
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Saveable
from castle_sim.viewer.ui.rows import Button, Heading, Note, Readout, Row, Scrubber

BEFORE_THE_FALL = 0.6  # s


class ReplayMode(Mode):
    """Shows one replay, or whichever trial a function gives when the mode is chosen."""

    title = "Replay"
    tip = "Watch the last test again"
    timeline: Timeline

    def __init__(self, source: Replay | Callable[[], LiveTrial | None]) -> None:
        self._source = source
        self.speed = SPEEDS[0]
        self._chart: tuple[float, ...] = ()

    @property
    def is_available(self) -> bool:
        return isinstance(self._source, Replay) or self._source() is not None

    def enter(self) -> None:
        trial = None if isinstance(self._source, Replay) else self._source()
        replay = trial.replay() if trial else self._source
        assert isinstance(replay, Replay)
        self.timeline = Timeline(replay)
        self._chart = self.timeline.chart()
        self.timeline.toggle()

    def saveable(self) -> Saveable | None:
        if self.viewer.mode is not self:
            return None
        return Saveable("replay", Path("run.replay"), partial(save_replay, self.timeline.replay))

    def shareable(self) -> Shareable:
        replay = self.timeline.replay
        castle = replay.scenario or SceneCards(replay.stock, replay.cards, replay.poses[0])
        return Shareable(castle, replay, "run")

    def tick(self, seconds: float, pointer: Pointer | None) -> None:
        self.timeline.tick(seconds * self.speed)

    def scene(self) -> Scene:
        return self.timeline.scene()

    def framing_points(self) -> Floats:
        return self.timeline.framing_points()

    def scrub(self, time: float) -> None:
        self.timeline.is_playing = False
        self.timeline.seek(time)

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def go_to_fall(self) -> None:
        self.timeline.seek(self.timeline.replay.result["first_fall"]["time_s"] - BEFORE_THE_FALL)
        self.timeline.is_playing = True

    def hud(self) -> Hud:
        timeline, result = self.timeline, self.timeline.replay.result
        has_fall, fall_tip = result["first_fall"] is not None, "Jump to just before the first fall"
        tools: tuple[tuple[Button, ...], ...] = (
            (
                Button("Back", partial(timeline.step, -1), "back", ",", "One frame back"),
                common.pause_button(not timeline.is_playing, timeline.toggle),
                Button("Step", partial(timeline.step, 1), "step", ".", "One frame on"),
            ),
            (
                common.slow_button(self.speed, self.next_speed),
                Button("Start", partial(timeline.seek, 0.0), "reset", "r", "Back to the start"),
                Button("The fall", self.go_to_fall, "fall", "j", fall_tip, is_enabled=has_fall),
            ),
        )
        if timeline.replay.poses.bend is not None:
            exaggerator = self.viewer.exaggerator
            tip, is_bent = "Draw the cards bent, or flat", exaggerator.factor != 0
            bend = Button("Bend", exaggerator.toggle_flat, "bend", "b", tip, is_bent)
            tools += ((bend, common.exaggeration_button(exaggerator, is_bent)),)
        gestures = (("Drag the timeline", "Scrub"),)
        return Hud(tuple(self._rows()), tools, strip=self._scrubber(), gestures=gestures)

    def _scrubber(self) -> Scrubber:
        timeline, length = self.timeline, self.timeline.duration
        result = timeline.replay.result
        falls = (result["first_fall"], theme.GOLD), (result["collapse"], theme.VERMILION)
        marks = tuple((fall["time_s"] / length, colour) for fall, colour in falls if fall and length)
        text = f"{timeline.time:.2f} / {length:.2f} s"
        return Scrubber(
            "Timeline", text, timeline.time, 0.0, length, 0.001, self.scrub, chart=self._chart, marks=marks
        )

    def _rows(self) -> list[Row]:
        timeline, result = self.timeline, self.timeline.replay.result
        motion = str(result["motion"])
        return [
            common.verdict_title(timeline.verdict, result["collapse"]),
            Readout("Time", f"{timeline.time:.2f} s"),
            Readout(timeline.gauge.name, timeline.gauge.at(timeline.frame)),
            Readout("Peak", timeline.gauge.peak(timeline.frame)),
            Readout("Speed", f"{self.speed:g} × real time" if timeline.is_playing else "paused"),
            Heading("The whole run"),
            Note(motion[:1].upper() + motion[1:200] + ".", theme.PAPER),
            common.levels_row(result),
            *common.castle_rows(result["castles"]),
            *common.fall_rows(result["first_fall"], result["collapse"]),
        ]
