"""A place in a replay, and the scene there."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.exaggeration import fastest_speeds
from castle_sim.cards.poses import Poses
from castle_sim.simulation.replay import Replay
from castle_sim.units import DEG, GRAM, MM, G
from castle_sim.viewer.scene import (
    TRAY,
    Line,
    Scene,
    SceneCards,
    arrow_beside,
    framing_of_run,
    radius_under,
    table_radius,
)
from castle_sim.viewer.scene.marks import Marks, is_slide, with_air, with_load

FOLLOWED_BEYOND = 0.25  # m: the camera goes with a table that travels farther.


class Gauge(NamedTuple):
    """A measure of how hard a castle is tried, in each frame. `form` writes one value with its unit."""

    name: str
    form: str
    values: Floats

    def at(self, frame: int) -> str:
        return self.form.format(self.values[frame])

    def peak(self, frame: int) -> str:
        return self.form.format(self.values[: frame + 1].max())


class Timeline:
    """Plays, pauses, steps and scrubs."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.time, self.is_playing = 0.0, False
        self.duration = float(replay.times[-1])
        self.sideways_g = np.hypot(*replay.acceleration[:, :2].T) / G
        self._start = SceneCards(replay.stock, replay.cards, replay.poses[0])
        is_carried = replay.result["event"] == "carry"
        least = TRAY if is_carried else table_radius(self._start)
        self._radius = replay.top or radius_under(replay.poses, least)
        self._is_followed = is_carried or bool(np.abs(replay.table.position).max() > FOLLOWED_BEYOND)

    @cached_property
    def gauge(self) -> Gauge:
        """What the castle was tried with."""
        replay = self.replay
        if replay.result["event"] == "load" and replay.applied is not None:
            return Gauge("Load", "{:.0f} grams", -np.nansum(replay.applied[..., 2], axis=1) / G / GRAM + 0.0)
        winds = [air[:, -3:] for air in (replay.wind, replay.puff) if air is not None]
        if winds and not self.sideways_g.any():
            return Gauge("Wind", "{:.2f} m/s", np.linalg.norm(winds, axis=2).max(axis=0))
        return Gauge("Acceleration", "{:.2f} g", self.sideways_g)

    @property
    def frame(self) -> int:
        return self.replay.frame_at(self.time)

    @property
    def verdict(self) -> str:
        """As it was at this moment."""
        result = self.replay.result
        if self.time >= self.duration or result["verdict"] == "unbuildable":
            return str(result["verdict"])
        if self.has_passed("collapse"):
            return "collapsed"
        return "damaged" if self.has_passed("first_fall") else "stands"

    def has_passed(self, fall: str) -> bool:
        """Whether the result's "first_fall" or "collapse" has happened by now."""
        found = self.replay.result[fall]
        return found is not None and self.time >= found["time_s"] - 1e-6

    def seek(self, time: float) -> None:
        self.time = min(max(time, 0.0), self.duration)

    def step(self, frames: int) -> None:
        self.is_playing = False
        self.time = float(self.replay.times[np.clip(self.frame + frames, 0, len(self.replay.times) - 1)])

    def toggle(self) -> None:
        self.is_playing = not self.is_playing
        if self.is_playing and self.time >= self.duration:
            self.time = 0.0

    def tick(self, seconds: float) -> None:
        if self.is_playing:
            self.seek(self.time + seconds)
            self.is_playing = self.time < self.duration

    def scene(self) -> Scene:
        replay, frame = self.replay, self.frame
        poses, table = self._between(replay.poses), self._between(replay.table)
        marks = Marks(poses)
        if self.has_passed("first_fall"):
            marks.fall(replay.result["collapse" if self.has_passed("collapse") else "first_fall"])
        marks.names(replay.names, replay.castle_of, self._start)
        cards = SceneCards(replay.stock, replay.cards, poses, marks.tints)
        speed = 0.0 if poses.bend is None else float(np.interp(self.time, replay.times, self._speeds))
        scene = Scene(cards, self._radius, table, self._is_followed, pins=marks.pins)
        scene = replace(scene, speed=speed, lines=self._arrow)
        wind, puff = (None if air is None else air[frame] for air in (replay.wind, replay.puff))
        scene = with_air(scene, self._start, self.time, wind, puff)
        if replay.result["event"] == "load" and replay.applied is not None:
            at = np.multiply(replay.result["at_mm"], MM)
            scene = with_load(scene, self._start.poses, replay.applied[frame], at)
        return scene

    def framing_points(self) -> Floats:
        replay, result, slid = self.replay, self.replay.result, None
        if is_slide(result["collapse"]):
            cards = replace(self._start, poses=replay.poses[-1])
            slid = Scene(cards, self._radius, replay.table[-1], self._is_followed)
        route = replay.table if result["event"] == "carry" else None
        return framing_of_run(self._start, bool(result["first_fall"]), result["event"] == "load", route, slid)

    def chart(self, columns: int = 240) -> tuple[float, ...]:
        """The gauge's highest value in each stretch of the run, as a share of the peak."""
        starts = np.searchsorted(self.replay.times, np.linspace(0, self.duration, columns, endpoint=False))
        peaks = np.maximum.reduceat(self.gauge.values, starts)
        return tuple((peaks / max(peaks.max(), 1e-9)).tolist())

    @cached_property
    def _arrow(self) -> list[Line]:
        """The direction of a shake."""
        direction = self.replay.result.get("direction_deg")
        if direction is None or self.replay.result["event"] not in ("shake", "live"):
            return []
        return arrow_beside(self._start, direction * DEG)

    @cached_property
    def _speeds(self) -> Floats:
        return fastest_speeds(self.replay.times, self.replay.poses)

    def _between(self, frames: Poses) -> Poses:
        """Blended from the two nearest frames, so that slow motion is smooth."""
        times, before = self.replay.times, self.frame
        if before == len(times) - 1 or self.time - times[before] < 1e-6:
            return frames[before]
        share = (self.time - times[before]) / (times[before + 1] - times[before])
        one, other = frames[before], frames[before + 1]
        left, _, right = np.linalg.svd((1 - share) * one.rotation + share * other.rotation)
        bend = None if one.bend is None or other.bend is None else (1 - share) * one.bend + share * other.bend
        return Poses((1 - share) * one.position + share * other.position, left @ right, bend)
