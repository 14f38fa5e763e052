"""A run kept frame by frame, to plot, scrub, render or export."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.building.builder import Builder
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.structure import NONE
from castle_sim.physics.world import TableTop
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.history import CardTracks, History, SupportTrack, causes, history

MOST_POSES = 2_000_000  # Frames times cards. A longer run is kept at a lower frame rate.
TERMS_PER_POSE = 4  # Against that limit, so many terms of a bend count as one more pose.


def pose_count(frames: int, cards: int, bend_terms: int) -> float:
    """The size of a recording, to compare with `MOST_POSES`."""
    return frames * cards * (1 + bend_terms / TERMS_PER_POSE)


@dataclass(frozen=True, eq=False)
class Replay(ShownAsReport):
    """Card poses are in the support's frame; `table[i] @ poses[i]` places them in the room."""

    stock: Stock
    cards: tuple[Card, ...]
    levels: Ints  # (cards,)
    fall_times: Floats  # (cards,): infinite for a card that did not fall.
    times: Floats  # (frames,), from 0.
    poses: Poses  # (frames, cards), with single-precision bends if the cards bent.
    table: Poses  # (frames,)
    acceleration: Floats  # (frames, 3): as felt on the support.
    result: dict[str, Any]  # As `Result.to_dict` gives it.
    castle_of: Ints | None = None  # (cards,): each card's castle, or `NONE`. Not every file has it.
    applied: Floats | None = None  # (frames, cards, 3): a script's forces on the cards; NaN under a grip.
    wind: Floats | None = None  # (frames, 3): the wind in the room, if one blew.
    puff: Floats | None = None  # (frames, 6): a mouth's place on the support, then the air's velocity there.
    air_force: Floats | None = None  # (frames, cards, 3), if there was air. Older files lack it.
    scenario: Scenario | None = None  # What the castle was built from. Games and older files have none.
    top: TableTop | None = None  # The table's edges, if it had any.

    @property
    def names(self) -> dict[int, str]:
        """Of those castles that have one, by number."""
        return {one["number"]: one["name"] for one in self.result["castles"] if one.get("name")}

    def frame_at(self, time: float) -> int:
        """The last frame at or before a time."""
        return max(int(np.searchsorted(self.times, time + 1e-9, side="right")) - 1, 0)

    def history(self) -> History:
        """The table's motion, each level's response and the base shear, as named columns."""
        support = SupportTrack(self.times, self.table, self.acceleration, self.result["event"] == "carry")
        shapes = [card_shape(card.kind, self.stock) for card in self.cards]
        applied = self.applied
        if applied is None:
            pulled = [[np.nan if card.id == self.result.get("card") else 0.0] for card in self.cards]
            applied = np.broadcast_to(pulled, self.poses.position.shape)
        if self.air_force is not None:
            applied = applied + self.air_force
        elif self.wind is not None or self.puff is not None:
            applied = np.full(self.poses.position.shape, np.nan)
        cards = CardTracks(shapes, self.poses, self.levels, self._castles(), self.fall_times, applied)
        return history(support, cards) | causes(self.result["event"], self.wind, self.puff, self.applied)

    def _castles(self) -> Ints:
        if self.castle_of is not None:
            return self.castle_of
        loose = np.array([card.loose or card.kind.is_weight for card in self.cards], bool)
        if [castle["cards"] for castle in self.result["castles"]] == [(~loose).sum()]:
            return np.where(loose, NONE, 0)
        builder = Builder(self.stock)
        builder.adopt(self.cards, self.poses[0])
        return builder.castle().structure.castle_of


class _Frame(NamedTuple):
    time: float
    poses: Poses
    acceleration: Floats
    applied: Floats | None = None
    air_force: Floats | None = None


class Recorder:
    """Collects frames, and drops every other one whenever they grow too many."""

    def __init__(self, start: Poses) -> None:
        self._frames = [_Frame(0.0, start, np.zeros(3))]
        self._last = self._frames[0]
        self._seen, self._stride = 1, 1

    def __copy__(self) -> "Recorder":
        twin = object.__new__(Recorder)
        vars(twin).update(vars(self), _frames=copy.copy(self._frames))
        return twin

    def add(
        self,
        times: Floats,
        poses: Poses,
        accelerations: Floats,
        applied: Floats | None = None,
        air: Floats | None = None,
    ) -> None:
        for index, time in enumerate(times.tolist()):
            air_force = None if air is None else air[index].copy()
            self._last = _Frame(time, _copied(poses[index]), accelerations[index], applied, air_force)
            if self._seen % self._stride == 0:
                self._frames.append(self._last)
            self._seen += 1
        if pose_count(len(self._frames), max(len(poses[0]), 10), bend_terms(poses)) >= MOST_POSES:
            self._frames, self._stride = self._frames[::2], 2 * self._stride

    def replay(
        self, castle: Castle, table: Callable[[Floats], Poses], fall_times: Floats, result: dict[str, Any]
    ) -> Replay:
        frames = self._frames if self._frames[-1] is self._last else [*self._frames, self._last]
        times, poses, accelerations, applied, air = zip(*frames, strict=True)
        return Replay(
            stock=castle.stock,
            cards=castle.cards,
            levels=castle.structure.level,
            fall_times=fall_times.copy(),
            times=np.array(times),
            poses=_stacked(poses),
            table=table(np.array(times)),
            acceleration=np.array(accelerations),
            result=result,
            castle_of=castle.structure.castle_of,
            applied=_stacked_forces(applied),
            air_force=_stacked_forces(air),
        )


def _stacked_forces(frames: Sequence[Floats | None]) -> Floats | None:
    """None if no frame has any."""
    some = next((forces for forces in frames if forces is not None), None)
    return None if some is None else np.array([np.zeros_like(some) if one is None else one for one in frames])


def bend_terms(poses: Poses) -> int:
    return 0 if poses.bend is None else poses.bend.shape[-1]


def _copied(frame: Poses) -> Poses:
    """A copy, so that a kept frame does not keep the dropped ones beside it alive."""
    bend: Any = None if frame.bend is None else frame.bend.astype(np.float32)
    return Poses(frame.position.copy(), frame.rotation.copy(), bend)


def _stacked(frames: Sequence[Poses]) -> Poses:
    """As `Poses.stack`, which would hold the bends twice over in double precision."""
    flat, terms = Poses.stack([frame.bent_by(None) for frame in frames]), max(map(bend_terms, frames))
    if not terms:
        return flat
    bend: Any = np.empty((*flat.position.shape, terms), np.float32)
    for index, frame in enumerate(frames):
        bend[index] = frame.bend_in(terms)
    return replace(flat, bend=bend)
