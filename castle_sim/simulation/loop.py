"""The one stepping loop, for commands, batches, games and the viewer alike."""

import time as clock
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import STILL_WINDOW, STILL_WITHIN, movement
from castle_sim.cards.poses import Poses
from castle_sim.motion.base import Motion
from castle_sim.physics.world import DivergedError, SupportMotion
from castle_sim.simulation.collapse import Detector
from castle_sim.simulation.replay import Recorder
from castle_sim.simulation.results import SLIDING, CastleResult, Fall, Result, Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM, G

FRAME = 0.01  # s: how often the cards are looked at.
LONGEST_ROCKING = 10.0  # s to wait for stillness after the event, while a castle is left,
LONGEST_AFTERMATH = 3.0  # and once none is.


class Script:
    """An event: a motion of the support, which ends early once every castle is down.

    Subclasses may also move a grip. No script sets a card's pose.
    """

    frames_per_act = 10

    def __init__(self, event: str, motion: Motion) -> None:
        self.event, self.motion = event, motion

    def act(self, run: "Run") -> bool:
        """Called before each stretch of frames, until it returns False to end the event."""
        return run.time < self.motion.duration - 1e-9 and not run.detector.all_collapsed

    def result(self, run: "Run", **found: Any) -> Result:
        """The result, from the fields that every event has."""
        return Result(**found)


class Run:
    """One event on a stage: the script, then a wait for the cards to be still.

    Call `finish`, or else `advance` until `is_done` and then `result`. With `until_verdict` it stops
    as soon as every castle has collapsed, so `levels_standing` and the drift are those of that moment.
    """

    def __init__(
        self, stage: Stage, script: Script, *, record: bool = False, until_verdict: bool = False
    ) -> None:
        self.stage, self.world, self.script = stage, stage.world, script
        self.detector = Detector(stage.castle, slide_limit=stage.slide_limit, slope=script.motion.slope)
        self.poses = stage.castle.poses
        self.acceleration = np.zeros(3)  # As felt on the support, in its own frame.
        self.peak = self.peak_grip_force = self.wall_s = 0.0
        self.ended_at: float | None = None  # When the script ended.
        self.has_diverged = stage.has_diverged
        self.notes = [*stage.notes, *script.motion.notes]
        self._until_verdict = until_verdict
        self._steps = 0
        self._steps_per_frame = max(1, round(FRAME / self.world.step_s))
        self._lately: list[Poses] = []
        self._is_unbuildable = bool(stage.fallen.any())
        self.is_done = self._is_unbuildable or self.has_diverged
        if self._is_unbuildable:
            self.poses = self.world.poses()
            self.detector.note_falls(np.flatnonzero(stage.fallen), self.poses, 0.0, 0.0)
        self._recorder = Recorder(self.poses) if record else None

    @property
    def time(self) -> float:
        return self._steps * self.world.step_s

    @property
    def frame_s(self) -> float:
        return self._steps_per_frame * self.world.step_s

    @property
    def verdict(self) -> Verdict:
        """The verdict so far."""
        if self.has_diverged or self._is_unbuildable:
            return Verdict.DIVERGED if self.has_diverged else Verdict.UNBUILDABLE
        verdicts = (castle.verdict for castle in self.detector.results())
        return max(verdicts, key=lambda verdict: verdict.severity, default=Verdict.STANDS)

    def table_poses(self, times: Floats) -> Poses:
        """Where to draw the support. It stops where it was when the script ended."""
        return self.script.motion.track(times if self.ended_at is None else np.minimum(times, self.ended_at))

    def advance(self, frames: int | None = None) -> None:
        """Go on for some frames of about 10 ms; by default, as far as the script may be left alone."""
        if self.is_done:
            return
        started = clock.perf_counter()
        if self.ended_at is None and not self.script.act(self):
            self.ended_at = self.time
        try:
            self._step(frames or self.script.frames_per_act)
        except DivergedError as error:
            self.has_diverged = True
            self.notes.append(f"The solver failed after {self.time:.2f} s: {error}.")
        is_certain = self._until_verdict and self.detector.all_collapsed
        self.is_done = self.has_diverged or is_certain or self._has_come_to_rest()
        self.wall_s += clock.perf_counter() - started

    def finish(self, progress: Callable[["Run"], object] | None = None) -> Result:
        """Run to the end, calling `progress` along the way."""
        while not self.is_done:
            self.advance()
            if progress is not None:
                progress(self)
        return self.result()

    def result(self) -> Result:
        castles = tuple(self._as_found(castle) for castle in self.detector.results())
        result = self.script.result(
            self,
            event=self.script.event,
            engine=self.stage.engine,
            seed=self.stage.seed,
            verdict=self.verdict,
            cards=len(self.stage.castle.cards),
            levels=self.stage.castle.levels,
            levels_standing=max((castle.levels_standing for castle in castles), default=0),
            first_fall=_earliest([castle.first_fall for castle in castles]),
            collapse=_earliest([castle.collapse for castle in castles]),
            castles=castles,
            peak_g=round(self.peak / G, 6),
            max_drift_mm=round(self.detector.max_drift / MM, 6),
            simulated_s=round(self.time, 6),
            wall_s=round(self.wall_s, 4),
            motion=self.script.motion.describe(),
            notes=(*self._caveats(), *self.notes),
            slid_at_g=min((one.slid_at_g for one in castles if one.slid_at_g is not None), default=None),
            unconverged_steps=self.world.unconverged_steps - self.stage.unconverged_before,
        )
        if self._recorder is None:
            return result
        replay = self._recorder.replay(
            self.stage.castle, self.table_poses, self.detector.fall_times, result.to_dict()
        )
        return replace(result, replay=replay)

    def _caveats(self) -> Iterator[str]:
        """What would make a verdict look better than it is."""
        castle = self.stage.castle
        if castle.cards and all(card.loose for card in castle.cards):
            yield "There is no castle, only a heap, whose cards never count as fallen."
        if peak := min((one.slid_at_g for one in self.detector.results() if one.slid_at_g), default=0.0):
            subject = "It" if castle.structure.castles == 1 else "A castle"
            yield f"{subject} {SLIDING} by {peak:.2f} g, so it felt less than the table did."

    def _step(self, frames: int) -> None:
        steps = frames * self._steps_per_frame
        if self.ended_at is None:
            support = self.script.motion.support((self._steps + 0.5 + np.arange(steps)) * self.world.step_s)
        else:
            support = SupportMotion.at_rest(steps)
        seen = self.world.step(support, frames)
        times = self.time + np.arange(1, frames + 1) * self.frame_s
        frame_ends = slice(self._steps_per_frame - 1, None, self._steps_per_frame)
        sideways = np.hypot(support.gravity[:, 0], support.gravity[:, 1])
        peaks = np.maximum(np.maximum.accumulate(sideways)[frame_ends], self.peak)
        accelerations = np.array([0.0, 0.0, -G]) - support.gravity[frame_ends]
        self._steps += steps
        self.poses, self.acceleration, self.peak = seen.poses[-1], accelerations[-1], float(peaks[-1])
        self.peak_grip_force = max(self.peak_grip_force, float(seen.grip_force.max()))
        self.detector.observe(seen.poses, times, peaks)
        if self._recorder is not None:
            self._recorder.add(times, seen.poses, accelerations)
        if self.ended_at is not None:
            self._lately.append(seen.poses)

    def _has_come_to_rest(self) -> bool:
        if self.ended_at is None or sum(map(len, self._lately)) * self.frame_s < STILL_WINDOW - 1e-9:
            return False
        lately, self._lately = Poses.concatenate(self._lately), []
        if movement(lately) < STILL_WITHIN:
            return True
        waited = self.time - self.ended_at
        if self.detector.all_collapsed:
            return waited >= LONGEST_AFTERMATH
        if waited >= LONGEST_ROCKING:
            self.notes.append(f"Some cards were still moving {LONGEST_ROCKING:g} s after the event.")
        return waited >= LONGEST_ROCKING

    def _as_found(self, castle: CastleResult) -> CastleResult:
        if self.has_diverged:
            return replace(castle, verdict=Verdict.DIVERGED, collapse=None)
        if self._is_unbuildable and castle.first_fall is not None:
            return replace(castle, verdict=Verdict.UNBUILDABLE)
        return castle


def _earliest(falls: list[Fall | None]) -> Fall | None:
    return min(filter(None, falls), key=lambda fall: fall.time_s, default=None)
