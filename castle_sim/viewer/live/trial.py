"""A castle under live physics, from one reset to the next."""

import numpy as np

from castle_sim.building.settling import STILL_WITHIN, movement
from castle_sim.cards.poses import Poses
from castle_sim.motion.base import Motion
from castle_sim.simulation.loop import Run
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Cause, Fall
from castle_sim.simulation.stage import Stage
from castle_sim.viewer.live.handling import HandsOn, LiveTable

STILL_FOR = 0.5  # s


class LiveTrial:
    """A recorded run that a person can interfere with. `event` is a motion to play from its start."""

    def __init__(self, stage: Stage, name: str = "live", event: Motion | None = None) -> None:
        self.table = LiveTable(None if event is None else event.at_step(stage.world.step_s))
        self.script = HandsOn(name, self.table)
        self.run = Run(stage, self.script, record=True)
        self.speed = 0.0  # Of the fastest card, over the last advance.
        self._still_since, self._still_poses = -STILL_FOR, self.run.poses

    @property
    def is_playing_event(self) -> bool:
        return self.run.time < self.table.event_ends and not self.run.is_done

    @property
    def is_at_rest(self) -> bool:
        """Nothing moves and nothing is about to, so the clock may stop."""
        return self.run.is_done or (not self._is_driven and self.run.time - self._still_since >= STILL_FOR)

    @property
    def has_slid_away(self) -> bool:
        _, collapse = self.falls()
        return collapse is not None and collapse.cause is Cause.SLID

    @property
    def table_pose(self) -> Poses:
        return self.run.table_poses(np.array([self.run.time]))[0]

    def advance(self, frames: int) -> None:
        self.script.frames_per_act = frames
        was_driven, before = self._is_driven, self.run.poses.position
        self.run.advance(frames)
        farthest = np.linalg.norm(self.run.poses.position - before, axis=1).max(initial=0.0)
        self.speed = float(farthest) / (frames * self.run.frame_s)
        if was_driven or movement(Poses.stack([self._still_poses, self.run.poses])) > STILL_WITHIN:
            self._still_since, self._still_poses = self.run.time, self.run.poses

    def stop_event(self) -> None:
        self.table.event_ends = min(self.table.event_ends, self.run.time)

    def falls(self) -> tuple[Fall | None, Fall | None]:
        """The first fall and the first collapse, of any castle."""
        castles = self.run.detector.results()
        first, collapse = (
            min(filter(None, falls), key=lambda fall: fall.time_s, default=None)
            for falls in ([one.first_fall for one in castles], [one.collapse for one in castles])
        )
        return first, collapse

    def replay(self) -> Replay:
        replay = self.run.result().replay
        assert replay is not None
        return replay

    @property
    def _is_driven(self) -> bool:
        return self.is_playing_event or self.table.is_handled or self.script.fingers is not None
