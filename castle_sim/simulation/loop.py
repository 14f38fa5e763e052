"""The one stepping loop, for commands, batches, games and the viewer alike."""

import copy
import math
import time as clock
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import STILL_WINDOW, STILL_WITHIN, movement
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import card_total
from castle_sim.castle.structure import NONE
from castle_sim.errors import InputError
from castle_sim.motion.base import Motion
from castle_sim.motion.wind import Draught
from castle_sim.physics.air import Air
from castle_sim.physics.world import DivergedError
from castle_sim.simulation import caveats
from castle_sim.simulation.airflow import Airflow
from castle_sim.simulation.collapse import Detector
from castle_sim.simulation.replay import Recorder
from castle_sim.simulation.results import CastleResult, Fall, Result, Verdict
from castle_sim.simulation.ride import Course, Ride
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG, MM, G

FRAME = 0.01  # s: how often the cards are looked at.
LONGEST_ROCKING = 10.0  # s to wait for stillness after the event, while a castle is left,
LONGEST_AFTERMATH = 3.0  # and once none is.

RunWatcher: TypeAlias = Callable[["Run"], object]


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

    def readings(self, run: "Run", time: float) -> dict[str, float]:
        """What the event adds to a `Fall` at a time."""
        return {}

    def gauge(self, run: "Run") -> str:
        """How hard the castle has been tried so far, for a progress bar."""
        return f"{run.peak / G:.2f} g"

    def result(self, run: "Run", **found: Any) -> Result:
        """The result, from the fields that every event has."""
        return Result(**found)


class SavedRun(NamedTuple):
    run: "Run"
    world: object
    air: Air | None


class Run:
    """One event on a stage: the script, then a wait for the cards to be still.

    Call `finish`, or else `advance` until `is_done` and then `result`. With `until_verdict` it stops
    as soon as every castle has collapsed, so `levels_standing` and the drift are those of that moment.
    """

    def __init__(
        self, stage: Stage, script: Script, *, record: bool = False, until_verdict: bool = False
    ) -> None:
        if math.isnan(script.motion.aim or 0.0):
            raise InputError(
                "This motion goes in the weakest direction, which is not found yet. Give it one."
            )
        self.stage, self.world, self.script = stage, stage.world, script
        self._followed = (script.motion, script.motion.at_step(self.world.step_s))
        self.detector = Detector(stage.castle, slide_limit=stage.slide_limit, motion=self.motion)
        self.poses = stage.castle.poses
        self.acceleration = np.zeros(3)  # As felt on the support, in its own frame.
        self.peak = self.peak_grip_force = self.wall_s = 0.0
        self.ended_at: float | None = None  # When the script ended.
        self.has_diverged = stage.has_diverged
        self.notes = [*stage.notes, *self.motion.notes]
        self.out_of_play = set(stage.absent)
        self.applied: Floats | None = None  # (cards, 3): what a script's hands apply, for the history.
        self.airflow = Airflow()
        self._blown_towards: float | None = None
        self._until_verdict = until_verdict
        self._steps = 0
        self._ride: Ride | None = None
        self._steps_per_frame = max(1, round(FRAME / self.world.step_s))
        self._lately: list[Poses] = []
        self._is_unbuildable = bool(stage.fallen.any())
        self.is_done = self._is_unbuildable or self.has_diverged
        if self._is_unbuildable:
            self.poses = stage.poses()
            self.detector.note_falls(np.flatnonzero(stage.fallen), self.poses, 0.0, 0.0)
            self.detector.creased = stage.crushed
        self._recorder = Recorder(self.poses) if record else None

    @property
    def motion(self) -> Motion:
        """The script's motion, as far as the world's step can follow it."""
        if self._followed[0] is not self.script.motion:
            self._followed = (self.script.motion, self.script.motion.at_step(self.world.step_s))
        return self._followed[1]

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
        return self.detector.verdict

    def table_poses(self, times: Floats) -> Poses:
        """Where to draw the support. It stops where it was when the script ended."""
        return self.motion.track(times if self.ended_at is None else np.minimum(times, self.ended_at))

    def blow(self, draught: Draught) -> None:
        """Start a wind in place of any other wind, or a puff in place of any other. It turns the air on."""
        self.world.air = self.world.air or Air()
        self.airflow = self.airflow.joined_by(draught, self.time)
        self._blown_towards = draught.direction

    def advance(self, frames: int | None = None) -> None:
        """Go on for some frames of about 10 ms; by default, as far as the script may be left alone."""
        if self.is_done:
            return
        if self.ended_at is None and not self.script.act(self):
            self.ended_at, self.airflow = self.time, self.airflow.calmed(self.time)
        self.take_steps((frames or self.script.frames_per_act) * self._steps_per_frame)
        is_certain = self._until_verdict and self.detector.all_collapsed
        self.is_done = self.has_diverged or is_certain or self._has_come_to_rest()

    def take_steps(self, steps: int) -> None:
        """Go on without asking the script. Steps left over from whole frames make one short frame."""
        stop_if_cancelled()
        started = clock.perf_counter()
        frames, left = divmod(steps, self._steps_per_frame)
        try:
            if frames:
                self._step(frames, self._steps_per_frame)
            if left:
                self._step(1, left)
        except DivergedError as error:
            self.fail(f"The solver failed after {self.time:.2f} s: {error}.")
        self.wall_s += clock.perf_counter() - started

    def fail(self, note: str) -> None:
        """End the run as the solver's failure."""
        self.has_diverged = self.is_done = True
        self.notes.append(note)

    def save(self) -> SavedRun:
        """The world, the time, the detector and the frames so far. A script's own state is not kept."""
        return SavedRun(self._copy(), self.world.save(), self.world.air)

    def restore(self, saved: SavedRun) -> None:
        vars(self).update(vars(saved.run._copy()))
        self.world.restore(saved.world)
        self.world.air = saved.air

    def finish(self, progress: RunWatcher | None = None) -> Result:
        """Run to the end, calling `progress` along the way."""
        while not self.is_done:
            self.advance()
            if progress is not None:
                progress(self)
        return self.result()

    def result(self) -> Result:
        castles = self._castles()
        first_fall, collapse = earliest_falls(castles)
        slid_at_g = min((one.slid_at_g for one in castles if one.slid_at_g is not None), default=None)
        unconverged = self.world.unconverged_steps - self.stage.unconverged_before
        notes = [
            *caveats.of_castle(self.stage.castle, slid_at_g),
            *caveats.of_solver(self.stage, unconverged),
            *caveats.of_bending(self.stage),
        ]
        if not self.has_diverged:
            notes += caveats.of_crossed_cards(self.stage.castle, self.poses, self.out_of_play)
            notes += caveats.of_weights(self.stage.castle, self.poses, self.out_of_play)
        slope = self.motion.slope(self.time if self.ended_at is None else self.ended_at)
        result = self.script.result(
            self,
            event=self.script.event,
            engine=self.stage.engine,
            seed=self.stage.seed,
            verdict=self.verdict,
            cards=card_total(self.stage.castle.cards),
            levels=max((castle.levels for castle in castles), default=0),
            levels_standing=max((castle.levels_standing for castle in castles), default=0),
            first_fall=first_fall,
            collapse=collapse,
            castles=castles,
            peak_g=round(self.peak / G, 6),
            max_drift_mm=round(self.detector.max_drift / MM, 6),
            simulated_s=round(self.time, 6),
            wall_s=round(self.wall_s, 4),
            motion="; ".join(filter(None, [self.motion.describe(), self.airflow.describe()])),
            notes=(*notes, *self.notes),
            direction_deg=self._direction_deg(),
            slid_at_g=slid_at_g,
            unconverged_steps=unconverged,
            bending=self.world.bends,
            air=self.world.air is not None,
            creased=tuple(sorted(self.detector.creased)),
            tilt_deg=None if slope is None else round(slope / DEG, 3),
        )
        if self._recorder is None:
            return result
        replay = self._recorder.replay(
            self.stage.castle, self.table_poses, self.detector.fall_times, result.to_dict()
        )
        if self.airflow.winds:
            replay = replace(replay, wind=self.airflow.wind(replay.times))
        if self.airflow.puffs:
            replay = replace(replay, puff=self.airflow.puff(replay.times))
        return replace(result, replay=replace(replay, scenario=self.stage.scenario, top=self.world.top))

    def _direction_deg(self) -> float | None:
        """Of the table's motion, or else of the latest wind or puff."""
        aim = self._blown_towards if self.motion.aim is None else self.motion.aim
        return None if aim is None else round(aim / DEG, 6)

    def _copy(self) -> "Run":
        twin = copy.copy(self)
        for name in ("detector", "notes", "out_of_play", "_lately", "_recorder"):
            setattr(twin, name, copy.copy(getattr(self, name)))
        return twin

    def _step(self, frames: int, steps_per_frame: int) -> None:
        steps = frames * steps_per_frame
        course = Course(self.motion, self.ended_at, self.world.air is not None, self.world.step_s)
        self._ride = Ride.covering(course, self._steps, steps, self._ride)
        support, passage = self._ride.during(self._steps, steps)
        if passage is None:  # No wind is passed: a user's own world may not take one.
            seen = self.world.step(support, frames)
        else:
            middles = (self._steps + 0.5 + np.arange(steps)) * self.world.step_s
            seen = self.world.step(support, frames, self.airflow.met(middles, passage))
        poses = seen.poses[:, self.stage.bodies.rows]
        times = self.time + np.arange(1, frames + 1) * (steps_per_frame * self.world.step_s)
        frame_ends = slice(steps_per_frame - 1, None, steps_per_frame)
        sideways = np.hypot(support.gravity[:, 0], support.gravity[:, 1])
        peaks = np.maximum(np.maximum.accumulate(sideways)[frame_ends], self.peak)
        accelerations = np.array([0.0, 0.0, -G]) - support.gravity[frame_ends]
        self._steps += steps
        self.poses, self.acceleration, self.peak = poses[-1], accelerations[-1], float(peaks[-1])
        self.peak_grip_force = max(self.peak_grip_force, float(seen.grip_force.max()))
        self.detector.observe(poses, times, peaks)
        if self.world.bends:
            creased = self.world.creased[self.stage.bodies.rows]
            self.detector.note_creases(creased, self.poses, self.time, self.peak)
        if self._recorder is not None:
            air = None if seen.air_force is None else seen.air_force[:, self.stage.bodies.rows]
            self._recorder.add(times, poses, accelerations, self.applied, air)
        if self.ended_at is not None:
            self._lately.append(poses)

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

    def readings(self, time: float) -> dict[str, float]:
        """The strongest wind and the heaviest load until a time, if there was any."""
        wind = {"speed_m_s": round(self.airflow.peak(time), 6)} if self.airflow else {}
        return wind | self.script.readings(self, time)

    def _castles(self) -> tuple[CastleResult, ...]:
        found = self.detector.results(self.readings)
        if self.has_diverged:
            return tuple(replace(one, verdict=Verdict.DIVERGED, collapse=None) for one in found)
        return tuple(map(self._as_built, found)) if self._is_unbuildable else found

    def _as_built(self, castle: CastleResult) -> CastleResult:
        """A castle that lost a card in building was finished only up to the level below it."""
        structure, fallen = self.stage.castle.structure, self.stage.fallen
        # A card that was drawn touching no castle may have been meant for any of them.
        lost = structure.level[fallen & np.isin(structure.castle_of, (castle.number, NONE))]
        if not len(lost):
            return castle
        standing = min(castle.levels_standing, int(lost.min()) - 1)
        origin = self.stage.origins.get(castle.number)
        first, collapse = (
            replace(fall, **origin._asdict()) if fall and origin else fall
            for fall in (castle.first_fall, castle.collapse)
        )
        return replace(
            castle, verdict=Verdict.UNBUILDABLE, levels_standing=standing, first_fall=first, collapse=collapse
        )


def earliest_falls(castles: Sequence[CastleResult]) -> tuple[Fall | None, Fall | None]:
    """The first fall and the first collapse, of any castle."""
    first, collapse = (
        min(filter(None, falls), key=lambda fall: fall.time_s, default=None)
        for falls in ([one.first_fall for one in castles], [one.collapse for one in castles])
    )
    return first, collapse
