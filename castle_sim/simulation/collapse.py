"""The collapse detector: which cards have fallen, and what that means for each castle."""

import math
from collections.abc import Collection

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.castle.falling import has_fallen
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.simulation.results import CastleResult, Fall, Verdict
from castle_sim.units import MM, G

# Walls that have turned less may only be rocking. A tall tower drops its top sooner, so it needs less.
HINGE_TURN = math.radians(15)
# A castle has slid once every card that it has on the table has moved this far, and tipped less than this.
SLID, SLID_TIP = 5 * MM, math.radians(2)


class Detector:
    """Watches frames of a run. Cards are compared with their poses in `castle`; `ignored` ones never fall."""

    def __init__(self, castle: Castle, ignored: Collection[int] = ()) -> None:
        self.castle = castle
        self.fall_times = np.full(len(castle.cards), np.inf)
        self.max_drift = 0.0
        self.slides: dict[int, float] = {}  # By castle: the peak acceleration by which it had slid.
        self._on_table = np.array([NONE in under for under in castle.structure.supports], bool)
        self._watched = castle.structure.castle_of != NONE
        self._numbers: list[int] = np.unique(castle.structure.castle_of[self._watched]).tolist()
        self._first_falls: dict[int, Fall] = {}
        self._collapses: dict[int, Fall] = {}
        self.ignore(ignored)

    def ignore(self, cards: Collection[int]) -> None:
        """Stop watching cards that a hand has taken hold of."""
        self._watched[list(cards)] = False

    @property
    def fallen(self) -> Bools:
        return np.isfinite(self.fall_times)

    @property
    def collapsed(self) -> set[int]:
        """The numbers of the castles that have collapsed."""
        return set(self._collapses)

    @property
    def all_collapsed(self) -> bool:
        return 0 < len(self._numbers) == len(self._collapses)

    def observe(self, frames: Poses, times: Floats, peaks: Floats) -> None:
        """Take in frames (frames, cards), with their times and the peak acceleration up to each."""
        start = self.castle.poses
        moved = (frames.position - start.position)[:, self._watched]
        self.max_drift = max(
            self.max_drift, math.sqrt(np.einsum("fci,fci->fc", moved, moved).max(initial=0.0))
        )
        if self.max_drift > SLID:
            self._note_slides(frames[-1], float(peaks[-1]))
        down = has_fallen(start, frames, self.castle.structure.base) & (self._watched & ~self.fallen)
        for frame in np.flatnonzero(down.any(axis=1)):
            new = np.flatnonzero(down[frame] & ~self.fallen)
            self.note_falls(new, frames[frame], float(times[frame]), float(peaks[frame]))

    def note_falls(self, cards: Ints, poses: Poses, time: float, peak: float) -> None:
        """Count cards as fallen at one moment. The lowest of them is taken to be the first."""
        structure = self.castle.structure
        self.fall_times[cards] = time
        for number in set(structure.castle_of[cards].tolist()) - {NONE} - self._collapses.keys():
            own = cards[structure.castle_of[cards] == number]
            own = own[np.argsort(structure.level[own], kind="stable")]
            if number not in self._first_falls:
                self._first_falls[number] = self._fall(int(own[0]), poses, time, peak)
            vital = own[~structure.expendable[own]]
            if len(vital) or not self._levels_standing(structure.castle_of == number):
                self._collapses[number] = self._fall(
                    int(vital[0] if len(vital) else own[0]), poses, time, peak
                )

    def results(self) -> tuple[CastleResult, ...]:
        return tuple(self._result(number) for number in self._numbers)

    def _result(self, number: int) -> CastleResult:
        structure = self.castle.structure
        own = structure.castle_of == number
        first_fall, collapse = self._first_falls.get(number), self._collapses.get(number)
        return CastleResult(
            verdict=Verdict.COLLAPSED if collapse else Verdict.DAMAGED if first_fall else Verdict.STANDS,
            first_fall=first_fall,
            collapse=collapse,
            cards=int(own.sum()),
            levels=int(structure.level[own & structure.upright].max(initial=0)),
            levels_standing=self._levels_standing(own),
            number=number,
        )

    def _note_slides(self, poses: Poses, peak: float) -> None:
        start = self.castle.poses
        for number in set(self._numbers) - self.slides.keys() - self._collapses.keys():
            feet = self._on_table & self._watched & (self.castle.structure.castle_of == number)
            shifts = np.linalg.norm((poses.position - start.position)[feet, :2], axis=1)
            tips = np.linalg.norm((poses.rotation - start.rotation)[feet, 2], axis=1)  # Whatever its spin.
            if feet.any() and shifts.min() > SLID and tips.max() < SLID_TIP:
                self.slides[number] = peak

    def _levels_standing(self, own: Bools) -> int:
        structure = self.castle.structure
        return int(structure.level[own & structure.upright & self._watched & ~self.fallen].max(initial=0))

    def _fall(self, card: int, poses: Poses, time: float, peak: float) -> Fall:
        structure = self.castle.structure
        traces = np.einsum("cij,cij->c", self.castle.poses.rotation, poses.rotation)
        turns = np.arccos(np.clip((traces - 1) / 2, -1.0, 1.0))
        limit = np.clip(turns[card] / 2, HINGE_TURN / 3, HINGE_TURN)
        tipped = (turns > limit) & structure.upright & ~structure.expendable
        own = self._watched & (structure.castle_of == structure.castle_of[card])
        level = int(structure.level[card])
        return Fall(
            time_s=round(time, 6),
            peak_g=round(peak / G, 6),
            level=level,
            card=card,
            card_name=self.castle.cards[card].name,
            hinge_level=int(structure.level[tipped & own].min(initial=level)),
        )
