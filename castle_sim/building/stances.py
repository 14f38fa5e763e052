"""How a single card is held as it is lowered: flat, on its edge, or with its fold up."""

import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.folds import panel_headings, profile, resting_tilt, ridge_up_tilt
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.cards.stock import CardSpec
from castle_sim.castle.plan import Column, Floor, Gable, Point

ON_EDGE = turned(-math.pi / 2, axis=0)  # A card's face looks along the table's y.


def held_level(piece: Floor | Column | Gable, spec: CardSpec) -> tuple[Poses, float]:
    """A card's pose over a level surface, and the turn of that surface's frame.

    A column is turned in that frame so that its footprint is square to the axes.
    """
    if isinstance(piece, Column):
        return Poses.at((0, 0, spec.size[1] / 2), ON_EDGE), piece.turn - panel_headings(
            spec.size[0], spec.folds
        )[0]
    if not spec.folds:
        return Poses.at((0, 0, 0)), piece.turn
    tilt = (ridge_up_tilt if isinstance(piece, Gable) else resting_tilt)(profile(spec.size[0], spec.folds))
    return Poses.at((0, 0, 0), turned(-tilt, axis=1)), piece.turn


def underside(shape: Shape, pose: Poses) -> tuple[Point, Point]:
    """The lowest and highest x and y of a card in a pose."""
    low, high = Boxes.of([shape], pose[None])[: len(shape.panels)].bounds
    return _point(low.min(axis=0)), _point(high.max(axis=0))


def _point(corner: Floats) -> Point:
    x, y = np.asarray(corner[:2]).tolist()
    return x, y
