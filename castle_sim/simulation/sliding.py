"""How far a castle has slid on its support, as distinct from rocking, toppling or spreading its feet."""

import math
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.units import MM

ONSET = 0.1 * MM  # Well over what contacts give before they slip.
# A slip counts as a slide once it is this long and the feet are still upright. Feet also skid in a topple.
SLID, SLID_TIP = 5 * MM, math.radians(2)
_CORNERS = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)])


class Moment(NamedTuple):
    time: float
    peak: float  # The largest sideways acceleration until then.


class Slide:
    """The slide of one castle, measured at its feet: the cards that rest on the support or on a heap."""

    def __init__(self, castle: Castle, number: int, limit: float) -> None:
        structure = castle.structure
        ground = {NONE, *(card.id for card in castle.cards if card.loose)}
        own = np.flatnonzero(structure.castle_of == number)
        self.feet: Ints = own[[bool(structure.supports[card] & ground) for card in own]]
        self.limit = limit
        self.began: Moment | None = None  # When it first slipped, if it has gone on to slide.
        self._slipped: Moment | None = None
        self._start = castle.poses[self.feet]
        halves = [castle.shapes[card].half_box for card in self.feet]
        self._corners = _CORNERS * np.reshape(halves, (-1, 1, 3))

    def distances(self, frames: Poses, counted: Bools) -> Floats:
        """(frames,): the least that any corner of the counted feet has moved, or their middle if less."""
        keep = counted[self.feet]
        if not keep.any():
            return np.zeros(len(frames))
        feet, start = self.feet[keep], self._start[keep]
        shifts = (frames.position[:, feet] - start.position)[..., :2]
        middle = np.linalg.norm(shifts.mean(axis=1), axis=-1)
        if middle.max() <= ONSET:
            return middle
        turns = (frames.rotation[:, feet] - start.rotation)[..., :2, :]
        corners = shifts[:, :, None] + np.einsum("fcij,ckj->fcki", turns, self._corners[keep])
        return np.minimum(middle, np.linalg.norm(corners, axis=-1).min(axis=(1, 2)))

    @property
    def next_mark(self) -> float:
        """The distance beyond which `note` has something to record."""
        return self.limit if self.began else min(SLID, self.limit) if self._slipped else ONSET

    def note(self, distance: float, poses: Poses, moment: Moment) -> None:
        """Take in one frame in which the castle is beyond `next_mark`."""
        self._slipped = self._slipped or moment
        tips = np.linalg.norm((poses.rotation[self.feet] - self._start.rotation)[:, 2], axis=1)
        if distance > self.limit or (distance > SLID and tips.max() < SLID_TIP):
            self.began = self._slipped
