"""Time histories of a recorded run: signed columns, each named with its unit, and a row for each frame."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.units import DEG, MM, G

History: TypeAlias = dict[str, Floats]
NamedColumns: TypeAlias = Iterator[tuple[str, Floats]]


class SupportTrack(NamedTuple):
    """How the table or the hand moved."""

    times: Floats
    poses: Poses  # (frames,), in the room.
    acceleration: Floats  # (frames, 3): as felt on it.
    is_turning: bool  # Whether the cards felt its turning. A tilt's is only drawn.


class CardTracks(NamedTuple):
    """How the cards moved on the support, and what each belongs to."""

    shapes: list[Shape]
    poses: Poses  # (frames, cards)
    levels: Ints
    castle_of: Ints
    fall_times: Floats
    applied: Floats  # (frames, cards, 3): the force of hands and air on each, or NaN where it is not known.


def history(support: SupportTrack, cards: CardTracks) -> History:
    columns = dict(_support_columns(support))
    numbers = np.unique(cards.castle_of[cards.castle_of != NONE]).tolist()
    for number in numbers:
        prefix = f"castle_{number}_" if numbers[1:] else ""
        own = _castle_columns(support, cards, cards.castle_of == number)
        columns |= {prefix + name: values for name, values in own}
    return {name: values + 0.0 for name, values in columns.items()}  # Copies, with no negative zero.


def causes(event: str, wind: Floats | None, puff: Floats | None, applied: Floats | None) -> History:
    """The columns for what else tried the cards: any wind or puff, and the weight in `load`."""
    columns = {} if wind is None else dict(_by_axis("wind", wind, "m_s"))
    if puff is not None:
        columns["puff_speed_m_s"] = np.linalg.norm(puff[:, 3:], axis=1)
    if event == "load" and applied is not None:
        columns["load_grams"] = -applied[..., 2].sum(axis=1) / G * 1000
    return {name: values + 0.0 for name, values in columns.items()}


def _support_columns(support: SupportTrack) -> NamedColumns:
    yield "time_s", support.times
    yield from _by_axis("table_acceleration", support.acceleration / G, "g")
    yield from _by_axis("table_displacement", (support.poses.position - support.poses.position[0]) / MM, "mm")
    rotation = support.poses.rotation
    yield from _by_axis("table_lean", _lean(rotation[:, :, 2]), "deg")
    yield "table_turn_deg", np.unwrap(np.arctan2(rotation[:, 1, 0], rotation[:, 0, 0])) / DEG


def _castle_columns(support: SupportTrack, cards: CardTracks, own: Bools) -> NamedColumns:
    start = cards.poses[0]
    mass, centre = _centre_of_mass(cards, own)
    # By Newton's second law, the support gives whatever the hands and the air do not.
    force = mass * _felt(support, centre) - cards.applied[:, own].sum(axis=1)
    yield from _by_axis("base_shear", force[:, :2], "n")
    heights = np.where(own, start.position[:, 2], -np.inf)
    # A tent's walls are equally high, and rounding in a saved replay must not choose between them.
    top = cards.poses.position[:, (heights > heights.max() - 0.001 * MM).argmax()]
    yield from _by_axis("top_displacement", (top - top[0]) / MM, "mm")
    for level in np.unique(cards.levels[own]).tolist():
        members = own & (cards.levels == level)
        walls = members & is_upright(start)
        leaning = walls if walls.any() else members
        up = np.einsum("fcij,cj->fi", cards.poses.rotation[:, leaning], start.rotation[leaning, 2])
        centre = _centre_of_mass(cards, members)[1]
        yield from _by_axis(f"level_{level}_displacement", (centre - centre[0]) / MM, "mm")
        yield from _by_axis(f"level_{level}_acceleration", _felt(support, centre) / G, "g")
        yield from _by_axis(f"level_{level}_lean", _lean(up), "deg")
        yield f"level_{level}_cards_fallen", (cards.fall_times[members] <= support.times[:, None]).sum(axis=1)


def _by_axis(name: str, vectors: Floats, unit: str) -> NamedColumns:
    return ((f"{name}_{axis}_{unit}", values) for axis, values in zip("xyz", vectors.T, strict=False))


def _lean(up: Floats) -> Floats:
    """(frames, 2): the degrees by which a line that was vertical leans towards +x and +y."""
    return np.arctan2(up[:, :2], up[:, 2:]) / DEG


def _centre_of_mass(cards: CardTracks, members: Bools) -> tuple[float, Floats]:
    """The mass of some cards, and their centre (frames, 3)."""
    shapes = [cards.shapes[card] for card in np.flatnonzero(members)]
    masses = np.array([shape.mass for shape in shapes])
    centres = cards.poses[:, members].apply([shape.centre_of_mass for shape in shapes])
    return float(masses.sum()), np.average(centres, axis=1, weights=masses)


def _felt(support: SupportTrack, places: Floats) -> Floats:
    """What an accelerometer on a moving point would read, less 1 g upward, along the support's axes."""
    if not support.is_turning:
        return support.acceleration + _second_derivative(places, support.times)
    rotation = support.poses.rotation
    in_room = _second_derivative(np.einsum("fij,fj->fi", rotation, places), support.times)
    return support.acceleration + np.einsum("fji,fj->fi", rotation, in_room)


def _second_derivative(places: Floats, times: Floats) -> Floats:
    """By central differences. The run begins at rest, and its last frame repeats the one before."""
    if len(times) < 3:
        return np.zeros_like(places)
    gaps = np.diff(times)[:, None]
    inner = np.diff(np.diff(places, axis=0) / gaps, axis=0) / ((gaps[1:] + gaps[:-1]) / 2)
    return np.concatenate([np.zeros((1, 3)), inner, inner[-1:]])
