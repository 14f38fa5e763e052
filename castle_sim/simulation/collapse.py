"""The collapse detector: which cards have fallen or been crushed, why, and each castle's verdict."""

import copy
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.castle.falling import SLIDE_LIMIT
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.motion.base import Motion
from castle_sim.motion.signals import Still
from castle_sim.simulation.diagnosis import Diagnosis, slid_off
from castle_sim.simulation.lookback import Lookback
from castle_sim.simulation.results import CastleResult, Cause, Fall, Verdict
from castle_sim.units import DEG, MM, G

# Walls that have turned less may only be rocking. A tall tower drops its top sooner, so it needs less.
HINGE_TURN = math.radians(15)

_AT_REST = Still(0.0)
FallReadings: TypeAlias = Callable[[float], Mapping[str, Any]]

SLIP_ONSET = 0.1 * MM  # Well over what contacts give before they slip.
# A slip counts as a slide once it is this long and the feet are still upright. Feet also skid in a topple.
SLID, SLID_TIP = 5 * MM, math.radians(2)
_CORNERS = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)])


class Moment(NamedTuple):
    time: float
    peak: float  # The largest sideways acceleration until then.


class Detector:
    """Watches frames of a run. Cards are compared with their poses in `castle`.

    A castle that slides `slide_limit` has left the table. `motion` gives a fall's tilt or amplitude.
    """

    def __init__(self, castle: Castle, slide_limit: float = SLIDE_LIMIT, motion: Motion = _AT_REST) -> None:
        self.castle = castle
        self.fall_times = np.full(len(castle.cards), np.inf)
        self.creased: frozenset[int] = frozenset()  # Those of the fallen that failed by being crushed.
        self.max_drift = 0.0
        self._motion = motion
        self._watched = castle.structure.castle_of != NONE
        self._numbers: list[int] = np.unique(castle.structure.castle_of[self._watched]).tolist()
        self._slides = {number: Slide(castle, number, slide_limit) for number in self._numbers}
        self._first_falls: dict[int, Fall] = {}
        self._collapses: dict[int, Fall] = {}
        self._held = np.zeros(len(castle.cards), bool)
        self._lookback = Lookback()
        self._diagnoses: dict[int, Diagnosis] = {}  # By the card that fell.

    def __copy__(self) -> "Detector":
        """A detector that goes on by itself from this moment."""
        twin = object.__new__(Detector)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        twin._slides = {number: copy.copy(slide) for number, slide in self._slides.items()}
        return twin

    def ignore(self, cards: Collection[int]) -> None:
        """Stop watching cards that a hand has taken hold of."""
        self._watched[list(cards)] = False
        self.note_held(cards)

    def note_held(self, cards: Collection[int]) -> None:
        """A hand has hold of these cards. If it moves one, and its castle then falls, it was pulled."""
        self._held[list(cards)] = True

    @property
    def fallen(self) -> Bools:
        return np.isfinite(self.fall_times)

    @property
    def collapsed(self) -> set[int]:
        """The numbers of the castles that have collapsed."""
        return set(self._collapses)

    @property
    def collapse_time(self) -> float:
        """When the first castle collapsed. It is infinite until then."""
        return min((fall.time_s for fall in self._collapses.values()), default=math.inf)

    @property
    def all_collapsed(self) -> bool:
        return 0 < len(self._numbers) == len(self._collapses)

    @property
    def verdict(self) -> Verdict:
        """The worst of the castles' so far."""
        return _verdict(self._first_falls, self._collapses)

    def observe(self, frames: Poses, times: Floats, peaks: Floats) -> None:
        """Take in frames (frames, cards), with their times and the peak acceleration up to each."""
        if not self.all_collapsed:
            self._lookback = self._lookback.with_frames(times, frames)
        start, in_place = self.castle.poses, self._watched & ~self.fallen
        moved = (frames.position - start.position)[:, self._watched]
        self.max_drift = max(
            self.max_drift, math.sqrt(np.einsum("fci,fci->fc", moved, moved).max(initial=0.0))
        )
        down = self.castle.has_fallen(frames) & in_place
        is_eventful = down.any(axis=1)
        distances = {}
        if self.max_drift > SLIP_ONSET:
            for number in self._slides.keys() - self._collapses.keys():
                distances[number] = self._slides[number].distances(frames, in_place)
                is_eventful |= distances[number] > self._slides[number].next_mark
        for frame in np.flatnonzero(is_eventful):
            moment = Moment(float(times[frame]), float(peaks[frame]))
            self.note_falls(np.flatnonzero(down[frame] & ~self.fallen), frames[frame], *moment)
            for number in distances.keys() - self._collapses.keys():
                self._note_slide(number, float(distances[number][frame]), frames[frame], moment)

    def note_creases(self, creased: Bools, poses: Poses, time: float, peak: float) -> None:
        """A card that is bent as far as the model allows has fallen: only that limit is holding it up.

        A collapse creases cards anyway, so only those of a castle that still stands count.
        """
        crushed = creased & self._watched & ~self.fallen
        if crushed.any():
            cards = np.flatnonzero(crushed & ~np.isin(self.castle.structure.castle_of, list(self._collapses)))
            self.creased |= frozenset(cards.tolist())
            self.note_falls(cards, poses, time, peak)

    def note_falls(self, cards: Ints, poses: Poses, time: float, peak: float) -> None:
        """Count cards as fallen at one moment. The lowest of them is taken to be the first."""
        structure = self.castle.structure
        self.fall_times[cards] = time
        for number in set(structure.castle_of[cards].tolist()) - {NONE} - self._collapses.keys():
            own = cards[structure.castle_of[cards] == number]
            own = own[np.argsort(structure.level[own], kind="stable")]
            if number not in self._first_falls:
                self._first_falls[number] = self._fall(int(own[0]), poses, Moment(time, peak))
                self._diagnose(int(own[0]), time)
            vital = own[~structure.expendable[own]]
            if len(vital) or not self._highest_wall(structure.castle_of == number):
                card = int(vital[0] if len(vital) else own[0])
                self._collapses[number] = self._fall(card, poses, Moment(time, peak))
                self._diagnose(card, time)

    def results(self, readings: FallReadings = lambda time: {}) -> tuple[CastleResult, ...]:
        """Each castle's fate so far. `readings` gives a fall's other fields, such as the wind, at a time."""
        return tuple(self._result(number, readings) for number in self._numbers)

    def _read(self, fall: Fall | None, number: int, readings: FallReadings) -> Fall | None:
        if fall is None:
            return None
        slide = self._slides[number]
        if slide.began and fall.cause is Cause.SLID:
            origin = slid_off(self.castle, slide.feet, slide.began.time)
            return replace(fall, **readings(slide.began.time), **origin._asdict())
        diagnosis = self._diagnoses.get(fall.card)
        return replace(fall, **readings(fall.time_s), **(diagnosis.origin._asdict() if diagnosis else {}))

    def _diagnose(self, card: int, time: float) -> None:
        if card in self._diagnoses or not self._lookback.recent:
            return
        castle_of = self.castle.structure.castle_of
        pieces = np.array([one.piece for one in self.castle.cards])
        # A tent's other wall may have gone first.
        is_in_it = (self.fall_times >= time) | (pieces == pieces[card])
        standing = self._watched & is_in_it & (castle_of == castle_of[card])
        earlier = self._diagnoses.get(self._first_falls[castle_of[card]].card)
        self._diagnoses[card] = diagnosis = Diagnosis(
            self.castle,
            card,
            time,
            self._lookback,
            standing,
            self._held.copy(),
            card in self.creased,
            earlier,
        )
        if len(self._numbers) > 1:
            _ = diagnosis.origin  # Now, or each of many castles would keep its own frames of them all.

    def _result(self, number: int, readings: FallReadings) -> CastleResult:
        structure = self.castle.structure
        own = structure.castle_of == number
        first_fall, collapse = self._first_falls.get(number), self._collapses.get(number)
        levels = int(structure.level[own & structure.upright].max(initial=0))
        began = self._slides[number].began
        return CastleResult(
            verdict=_verdict(first_fall, collapse),
            first_fall=self._read(first_fall, number, readings),
            collapse=self._read(collapse, number, readings),
            cards=int(own.sum()),
            levels=levels,
            levels_standing=self._levels_standing(own) if first_fall else levels,
            number=number,
            slid_at_g=None if began is None else round(began.peak / G, 6),
            name=self.castle.names.get(number),
        )

    def _note_slide(self, number: int, distance: float, poses: Poses, moment: Moment) -> None:
        slide = self._slides[number]
        if distance > slide.next_mark:
            slide.note(distance, poses, moment)
        if slide.began is None or distance <= slide.limit:
            return
        # It bore only what set it sliding. How much more the table reached by now depends on the ramp.
        fall = self._fall(int(slide.feet[0]), self.castle.poses, slide.began)
        self._collapses[number] = replace(fall, time_s=round(moment.time, 6), cause=Cause.SLID)
        self._first_falls.setdefault(number, self._collapses[number])
        self.fall_times[(self.castle.structure.castle_of == number) & self._watched & ~self.fallen] = (
            moment.time
        )

    def _highest_wall(self, own: Bools) -> int:
        structure = self.castle.structure
        return int(structure.level[own & structure.upright & self._watched & ~self.fallen].max(initial=0))

    def _levels_standing(self, own: Bools) -> int:
        """A level stands if it still has a wall, and nothing that bore a load has fallen at or below it."""
        structure = self.castle.structure
        broken = structure.level[own & self.fallen & ~structure.expendable]
        return int((broken - 1).min(initial=self._highest_wall(own)))

    def _fall(self, card: int, poses: Poses, moment: Moment) -> Fall:
        structure = self.castle.structure
        traces = np.einsum("cij,cij->c", self.castle.poses.rotation, poses.rotation)
        turns = np.arccos(np.clip((traces - 1) / 2, -1.0, 1.0))
        limit = np.clip(turns[card] / 2, HINGE_TURN / 3, HINGE_TURN)
        tipped = (turns > limit) & structure.upright & ~structure.expendable
        own = self._watched & (structure.castle_of == structure.castle_of[card])
        level, slope = int(structure.level[card]), self._motion.slope(moment.time)
        amplitude = self._motion.amplitude(moment.peak)
        return Fall(
            time_s=round(moment.time, 6),
            peak_g=round(moment.peak / G, 6),
            level=level,
            card=card,
            card_name=self.castle.cards[card].name,
            hinge_level=int(structure.level[tipped & own].min(initial=level)),
            tilt_deg=None if slope is None else round(slope / DEG, 3),
            amplitude_mm=None if amplitude is None else round(amplitude / MM, 3),
        )


def _verdict(first_fall: object, collapse: object) -> Verdict:
    return Verdict.COLLAPSED if collapse else Verdict.DAMAGED if first_fall else Verdict.STANDS


class Slide:
    """How far one castle has slid, as distinct from rocking, toppling or spreading its feet.

    It is measured at the feet, which are the cards that rest on the support or on a heap.
    """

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
        if middle.max() <= SLIP_ONSET:
            return middle
        turns = (frames.rotation[:, feet] - start.rotation)[..., :2, :]
        corners = shifts[:, :, None] + np.einsum("fcij,ckj->fcki", turns, self._corners[keep])
        return np.minimum(middle, np.linalg.norm(corners, axis=-1).min(axis=(1, 2)))

    @property
    def next_mark(self) -> float:
        """The distance beyond which `note` has something to record."""
        return self.limit if self.began else min(SLID, self.limit) if self._slipped else SLIP_ONSET

    def note(self, distance: float, poses: Poses, moment: Moment) -> None:
        """Take in one frame in which the castle is beyond `next_mark`."""
        self._slipped = self._slipped or moment
        tips = np.linalg.norm((poses.rotation[self.feet] - self._start.rotation)[:, 2], axis=1)
        if distance > self.limit or (distance > SLID and tips.max() < SLID_TIP):
            self.began = self._slipped
