"""A run kept frame by frame, to plot, scrub, render or export, and its time histories."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.building.builder import Builder
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.physics.world import TableTop
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport
from castle_sim.units import DEG, MM, G

MOST_POSES = 2_000_000  # Frames times cards. A longer run is kept at a lower frame rate.
TERMS_PER_POSE = 4  # Against that limit, so many terms of a bend count as one more pose.

History: TypeAlias = dict[str, Floats]
NamedColumns: TypeAlias = Iterator[tuple[str, Floats]]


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
        """The table's motion, each level's response and the base shear: named columns, a row to a frame."""
        columns, castle_of, applied = dict(_support_columns(self)), self._castles(), self._outside_forces()
        numbers = np.unique(castle_of[castle_of != NONE]).tolist()
        for number in numbers:
            prefix = f"castle_{number}_" if numbers[1:] else ""
            own = _castle_columns(self, castle_of == number, applied)
            columns |= {prefix + name: values for name, values in own}
        columns = {name: values + 0.0 for name, values in columns.items()}  # Copies, with no negative zero.
        return columns | causes(self.result["event"], self.wind, self.puff, self.applied)

    def _outside_forces(self) -> Floats:
        """(frames, cards, 3): the force of hands and air on each card, or NaN where it is not known."""
        applied = self.applied
        if applied is None:
            pulled = [[np.nan if card.id == self.result.get("card") else 0.0] for card in self.cards]
            applied = np.broadcast_to(pulled, self.poses.position.shape)
        if self.air_force is not None:
            return applied + self.air_force
        return applied if self.wind is None and self.puff is None else np.full(applied.shape, np.nan)

    def _castles(self) -> Ints:
        if self.castle_of is not None:
            return self.castle_of
        loose = np.array([card.loose or card.kind.is_weight for card in self.cards], bool)
        if [castle["cards"] for castle in self.result["castles"]] == [(~loose).sum()]:
            return np.where(loose, NONE, 0)
        builder = Builder(self.stock)
        builder.adopt(self.cards, self.poses[0])
        return builder.castle().structure.castle_of


def causes(event: str, wind: Floats | None, puff: Floats | None, applied: Floats | None) -> History:
    """The columns for what else tried the cards: any wind or puff, and the weight in `load`."""
    columns = {} if wind is None else dict(_by_axis("wind", wind, "m_s"))
    if puff is not None:
        columns["puff_speed_m_s"] = np.linalg.norm(puff[:, 3:], axis=1)
    if event == "load" and applied is not None:
        columns["load_grams"] = -applied[..., 2].sum(axis=1) / G * 1000
    return {name: values + 0.0 for name, values in columns.items()}


def _support_columns(replay: Replay) -> NamedColumns:
    yield "time_s", replay.times
    yield from _by_axis("table_acceleration", replay.acceleration / G, "g")
    yield from _by_axis("table_displacement", (replay.table.position - replay.table.position[0]) / MM, "mm")
    rotation = replay.table.rotation
    yield from _by_axis("table_lean", _lean(rotation[:, :, 2]), "deg")
    yield "table_turn_deg", np.unwrap(np.arctan2(rotation[:, 1, 0], rotation[:, 0, 0])) / DEG


def _castle_columns(replay: Replay, own: Bools, applied: Floats) -> NamedColumns:
    start = replay.poses[0]
    mass, centre = _centre_of_mass(replay, own)
    # By Newton's second law, the support gives whatever the hands and the air do not.
    force = mass * _felt(replay, centre) - applied[:, own].sum(axis=1)
    yield from _by_axis("base_shear", force[:, :2], "n")
    heights = np.where(own, start.position[:, 2], -np.inf)
    # A tent's walls are equally high, and rounding in a saved replay must not choose between them.
    top = replay.poses.position[:, (heights > heights.max() - 0.001 * MM).argmax()]
    yield from _by_axis("top_displacement", (top - top[0]) / MM, "mm")
    for level in np.unique(replay.levels[own]).tolist():
        members = own & (replay.levels == level)
        walls = members & is_upright(start)
        leaning = walls if walls.any() else members
        up = np.einsum("fcij,cj->fi", replay.poses.rotation[:, leaning], start.rotation[leaning, 2])
        centre = _centre_of_mass(replay, members)[1]
        yield from _by_axis(f"level_{level}_displacement", (centre - centre[0]) / MM, "mm")
        yield from _by_axis(f"level_{level}_acceleration", _felt(replay, centre) / G, "g")
        yield from _by_axis(f"level_{level}_lean", _lean(up), "deg")
        yield f"level_{level}_cards_fallen", (replay.fall_times[members] <= replay.times[:, None]).sum(axis=1)


def _by_axis(name: str, vectors: Floats, unit: str) -> NamedColumns:
    return ((f"{name}_{axis}_{unit}", values) for axis, values in zip("xyz", vectors.T, strict=False))


def _lean(up: Floats) -> Floats:
    """(frames, 2): the degrees by which a line that was vertical leans towards +x and +y."""
    return np.arctan2(up[:, :2], up[:, 2:]) / DEG


def _centre_of_mass(replay: Replay, members: Bools) -> tuple[float, Floats]:
    """The mass of some cards, and their centre (frames, 3)."""
    shapes = [card_shape(replay.cards[card].kind, replay.stock) for card in np.flatnonzero(members)]
    masses = np.array([shape.mass for shape in shapes])
    centres = replay.poses[:, members].apply([shape.centre_of_mass for shape in shapes])
    return float(masses.sum()), np.average(centres, axis=1, weights=masses)


def _felt(replay: Replay, places: Floats) -> Floats:
    """What an accelerometer on a moving point would read, less 1 g upward, along the support's axes."""
    if replay.result["event"] != "carry":  # A tilt's turning is only drawn, and the cards do not feel it.
        return replay.acceleration + _second_derivative(places, replay.times)
    rotation = replay.table.rotation
    in_room = _second_derivative(np.einsum("fij,fj->fi", rotation, places), replay.times)
    return replay.acceleration + np.einsum("fji,fj->fi", rotation, in_room)


def _second_derivative(places: Floats, times: Floats) -> Floats:
    """By central differences. The run begins at rest, and its last frame repeats the one before."""
    if len(times) < 3:
        return np.zeros_like(places)
    gaps = np.diff(times)[:, None]
    inner = np.diff(np.diff(places, axis=0) / gaps, axis=0) / ((gaps[1:] + gaps[:-1]) / 2)
    return np.concatenate([np.zeros((1, 3)), inner, inner[-1:]])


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
        if pose_count(len(self._frames), max(len(poses[0]), 10), poses.terms) >= MOST_POSES:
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


def _copied(frame: Poses) -> Poses:
    """A copy, so that a kept frame does not keep the dropped ones beside it alive."""
    bend: Any = None if frame.bend is None else frame.bend.astype(np.float32)
    return Poses(frame.position.copy(), frame.rotation.copy(), bend)


def _stacked(frames: Sequence[Poses]) -> Poses:
    """As `Poses.stack`, which would hold the bends twice over in double precision."""
    flat, terms = Poses.stack([frame.bent_by(None) for frame in frames]), max(frame.terms for frame in frames)
    if not terms:
        return flat
    bend: Any = np.empty((*flat.position.shape, terms), np.float32)
    for index, frame in enumerate(frames):
        bend[index] = frame.bend_in(terms)
    return replace(flat, bend=bend)
