"""A run kept frame by frame, to plot, scrub, render or export."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, Castle

MOST_POSES = 2_000_000  # Frames times cards. A longer run is kept at a lower frame rate.


@dataclass(frozen=True, eq=False)
class Replay:
    """Card poses are in the support's frame; `table[i] @ poses[i]` places them in the room."""

    stock: Stock
    cards: tuple[Card, ...]
    levels: Ints  # (cards,)
    fall_times: Floats  # (cards,): infinite for a card that did not fall.
    times: Floats  # (frames,), from 0.
    poses: Poses  # (frames, cards)
    table: Poses  # (frames,)
    acceleration: Floats  # (frames, 3): as felt on the support.
    result: dict[str, Any]  # As `Result.to_dict` gives it.

    def frame_at(self, time: float) -> int:
        """The last frame at or before a time."""
        return max(int(np.searchsorted(self.times, time + 1e-9, side="right")) - 1, 0)


class Recorder:
    """Collects frames, and drops every other one whenever they grow too many."""

    def __init__(self, start: Poses) -> None:
        self._frames = [(0.0, start, np.zeros(3))]
        self._last = self._frames[0]
        self._seen, self._stride = 1, 1

    def add(self, times: Floats, poses: Poses, accelerations: Floats) -> None:
        for index, time in enumerate(times.tolist()):
            pose = poses[index]
            # Copied, so that a kept frame does not keep the dropped ones beside it alive.
            self._last = (time, Poses(pose.position.copy(), pose.rotation.copy()), accelerations[index])
            if self._seen % self._stride == 0:
                self._frames.append(self._last)
            self._seen += 1
        if len(self._frames) * max(len(poses[0]), 10) >= MOST_POSES:
            self._frames, self._stride = self._frames[::2], 2 * self._stride

    def replay(
        self, castle: Castle, table: Callable[[Floats], Poses], fall_times: Floats, result: dict[str, Any]
    ) -> Replay:
        frames = self._frames if self._frames[-1] is self._last else [*self._frames, self._last]
        times, poses, accelerations = zip(*frames, strict=True)
        return Replay(
            stock=castle.stock,
            cards=castle.cards,
            levels=castle.structure.level,
            fall_times=fall_times.copy(),
            times=np.array(times),
            poses=Poses.stack(list(poses)),
            table=table(np.array(times)),
            acceleration=np.array(accelerations),
            result=result,
        )
