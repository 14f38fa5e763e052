"""Bent cards in the forms that are drawn: a grid of points, or small flat tiles."""

from functools import cache
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.bends import PANEL_TERMS, panel_terms, term_values
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape

TILE_OVERLAP = 0.04  # Tiles that are made larger by this share leave no cracks on a twisted card.


class Tiles(NamedTuple):
    """Parallelograms, each (cards, columns, rows, 3): the middle, and from there to two of the sides."""

    middles: Floats
    along_x: Floats
    along_y: Floats


@cache
def grid_places(cells: tuple[int, int]) -> Floats:
    """(columns + 1, rows + 1, 2): the corners of equal cells, from -1 to 1."""
    return 2 * np.moveaxis(np.indices((cells[0] + 1, cells[1] + 1)), 0, -1) / cells - 1


@cache
def grid_terms(cells: tuple[int, int], terms: int, derivative: tuple[int, int] = (0, 0)) -> Floats:
    """(places, terms): each term of a bend at those corners, on a card that runs from -1 to 1."""
    return term_values(grid_places(cells).reshape(-1, 2), np.ones(2), terms, derivative)


def card_terms(shape: Shape, cells: tuple[int, int], terms: int) -> Floats:
    """As `grid_terms`. A folded card has such a grid on each of its panels."""
    if not shape.folds:
        return grid_terms(cells, terms)
    from scipy.linalg import block_diag

    grid = grid_terms(cells, 2 * PANEL_TERMS)
    return np.asarray(block_diag(*(grid[:, panel_terms(panel)] for panel in shape.panels)))[:, :terms]


def grid_points(half_sizes: Floats, poses: Poses, cells: tuple[int, int]) -> Floats:
    """(cards, columns + 1, rows + 1, 3): points of each card's middle surface, as seen from outside."""
    places = grid_places(cells)
    local = np.pad(half_sizes[:, None] * places.reshape(-1, 2), ((0, 0), (0, 0), (0, 1)))
    if poses.bend is not None:
        local += grid_terms(cells, poses.bend.shape[-1]) @ poses.bend.swapaxes(1, 2)
    points = poses.position[:, None] + local @ poses.rotation.swapaxes(1, 2)
    return points.reshape(len(poses), *places.shape[:2], 3)


def tiles(half_sizes: Floats, poses: Poses, cells: tuple[int, int]) -> Tiles:
    """The nearest parallelogram to each cell of each card."""
    points = grid_points(half_sizes, poses, cells)
    first, across, beside, opposite = (
        points[:, x, y] / 4 for y in (slice(-1), slice(1, None)) for x in (slice(-1), slice(1, None))
    )
    return Tiles(
        first + across + beside + opposite,
        across + opposite - first - beside,
        beside + opposite - first - across,
    )
