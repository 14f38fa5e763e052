"""When a card counts as fallen. The limits are wide, so that rocking and sliding are not mistaken for it."""

import math
from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.units import MM

USUAL_WALL = 88 * MM  # The drops are for a wall of this height, and in proportion for any other.
DROP = 20 * MM  # Of a card's centre, relative to its castle's base.
GONE_FLAT = math.radians(70)  # An upright this far from the vertical.
TIPPED = math.radians(60)  # A flat card this far from the horizontal.
# A card propped at a shallow slope has too little height to drop by DROP. It has fallen once it lies down.
PROPPED, LYING, PROPPED_DROP = math.radians(8), math.radians(1), 5 * MM
SLIDE_LIMIT = 300 * MM  # The table has no edge, so a castle that has slid this far is taken to have left it.


def wall_heights(kinds: Sequence[Kind], stock: Stock) -> Floats:
    """What each card's drop is measured against: a Heki's height for the game's cards, or its own length.

    For a folded card it is half its shorter side, which is the slope of a tent that is folded from it.
    """
    heights = {kind: _wall_height(stock.spec(kind), stock) for kind in set(kinds)}
    return np.array([heights[kind] for kind in kinds])


def _wall_height(spec: CardSpec, stock: Stock) -> float:
    if spec.kind.is_games or spec.kind.is_weight:
        return stock.wall_size(Kind.HEKI)[0]
    return min(spec.size) / 2 if spec.folds else max(spec.size)


def are_folded(kinds: Sequence[Kind], stock: Stock) -> Bools:
    folded = {kind for kind in set(kinds) if stock.spec(kind).folds}
    return np.array([kind in folded for kind in kinds], bool)


def has_fallen(before: Poses, now: Poses, walls: Floats, folded: Bools, base: Ints | None = None) -> Bools:
    """Which cards have fallen since `before`. `now` may have a leading axis of frames.

    Drops are in proportion to `walls`, from `wall_heights`. A `folded` card has no one plane, so it has
    tipped once it has turned over by TIPPED in any direction.
    """
    drop = before.position[:, 2] - now.position[..., 2]
    if base is not None:
        drop = drop - np.where(base == NONE, 0.0, np.maximum(drop[..., base], 0.0))
    if now.bend is not None:
        drop = drop - np.where(folded, 0.0, _sag(before, now))
    drop = drop * (USUAL_WALL / walls)
    flatness = np.abs(now.rotation[..., 2, 2])
    tipped = np.where(is_upright(before), flatness > math.sin(GONE_FLAT), flatness < math.cos(TIPPED))
    was_propped = np.abs(before.rotation[:, 2, 2]) < math.cos(PROPPED)
    lies_down = was_propped & (flatness > math.cos(LYING)) & (drop > PROPPED_DROP)
    if folded.any():
        uprightness = np.einsum("ci,...ci->...c", before.rotation[:, 2], now.rotation[..., 2, :])
        tipped, lies_down = np.where(folded, uprightness < math.cos(TIPPED), tipped), lies_down & ~folded
    return (drop > DROP) | tipped | lies_down


def _sag(before: Poses, now: Poses) -> Floats:
    """The most that bending can have lowered each card's centre while part of it stays in place."""
    deflection = now.bend_in(now.terms)[..., 2, :] - before.bend_in(now.terms)[..., 2, :]
    return np.abs(deflection).sum(axis=-1) * np.abs(now.rotation[..., 2, 2])
