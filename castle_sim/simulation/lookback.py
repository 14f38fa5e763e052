"""The frames before a fall, which are kept whether or not the run is recorded."""

from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.bends import term_count
from castle_sim.cards.poses import Poses

RECENT = 1.5  # s of which every frame is kept. Cards take under a second to fall once they are going.
SPARSE_EVERY, SPARSE = 0.5, 30.0  # s: one frame in so long is kept for so long, for cards that creep.
TERMS = term_count(4)  # Of a bend. The rest are dents, of a fraction of a millimetre.


class Stretch(NamedTuple):
    times: Floats
    poses: Poses  # (frames, cards)
    before: float  # The time of the frame before the first.

    @property
    def is_sparse(self) -> Any:
        """(frames,): which are the first in their interval of `SPARSE_EVERY`."""
        return np.diff((np.append(self.before, self.times) + 1e-9) // SPARSE_EVERY) > 0


class Lookback(NamedTuple):
    """It never changes, so a saved run shares it. What it gives depends on times, and not on stretches."""

    old: tuple[Stretch, ...] = ()
    recent: tuple[Stretch, ...] = ()

    def with_frames(self, times: Floats, poses: Poses) -> "Lookback":
        old, recent = self
        before = float(recent[-1].times[-1]) if recent else 0.0
        while recent and recent[0].times[-1] < before - RECENT:
            leaving, recent = recent[0], recent[1:]
            if (leaving.times[-1] + 1e-9) // SPARSE_EVERY > (leaving.before + 1e-9) // SPARSE_EVERY:
                keep = leaving.is_sparse
                old = (*old, Stretch(leaving.times[keep], leaving.poses[keep], leaving.before))
                old = old[-round(SPARSE / SPARSE_EVERY) - 1 :]
        bend: Any = None if poses.bend is None else poses.bend[..., :TERMS].astype(np.float32)
        return Lookback(old, (*recent, Stretch(times, Poses(poses.position, poses.rotation, bend), before)))

    def came_within(self, low: Floats, high: Floats) -> Bools:
        """Which cards' middles have been inside a box."""
        places = np.concatenate([one.poses.position for one in (*self.old, *self.recent)])
        return np.asarray(((places > low) & (places < high)).all(axis=2).any(axis=0))

    def until(self, time: float, cards: Ints) -> tuple[Floats, Poses]:
        """The times and the poses of some cards, up to a time in the last stretch."""
        stretches = (*self.old, *self.recent)
        times = np.concatenate([one.times for one in stretches])
        ages, is_sparse = time - times, Stretch(times, stretches[0].poses, stretches[0].before).is_sparse
        keep = (ages > -1e-9) & (ages < np.where(is_sparse, SPARSE, RECENT) - 1e-6)
        rows = slice(None) if len(cards) == stretches[0].poses.position.shape[1] else cards
        poses = [one.poses[:, rows] for one in stretches]
        bend = None if poses[0].bend is None else np.concatenate([_bend(one) for one in poses])
        position, rotation = (np.concatenate([getattr(one, name) for one in poses]) for name in _RIGID)
        return times[keep], Poses(position, rotation, bend)[keep]


_RIGID = ("position", "rotation")


def _bend(poses: Poses) -> Floats:
    return poses.bend if poses.bend is not None and poses.bend.shape[-1] == TERMS else poses.bend_in(TERMS)
