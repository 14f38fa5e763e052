"""Standing a cell: four walls on their long edges in a pinwheel, each leaning in on the end of the next."""

import math
from collections.abc import Sequence

import numpy as np

from castle_sim.building.lowering import aimed_rest, lowered
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import CardSpec, Stock
from castle_sim.castle.plan import QUARTER_TURN, Cell, Point, cell_width
from castle_sim.units import MM

PLAY = 0.005 * MM  # Between a wall's end and the wall that leans on it, so that neither starts in the other.


def stood(
    cell: Cell, leans: Sequence[float], slip: Poses, floor: Boxes, obstacles: Boxes, stock: Stock
) -> tuple[Poses, float, int | None]:
    """The walls on their `floor`, as `lowered` leaves them among `obstacles`."""
    walls = _walls(stock.spec(cell.kind), leans)
    aim = Poses.at((*cell.at, 0.0), turned(cell.turn))
    frame = aimed_rest(floor, aim, slip, _feet(stock.spec(cell.kind), leans)).frame
    poses, lift, touched = lowered(card_shape(cell.kind, stock), walls, obstacles.seen_from(frame))
    return frame @ poses, lift, touched


def _walls(spec: CardSpec, leans: Sequence[float]) -> Poses:
    """In the cell's frame, faces outward. Whatever the leans, the top edges make the same square."""
    height, length = sorted(spec.size)
    half, thickness = cell_width(spec) / 2, spec.thickness
    poses = []
    for side, lean in enumerate(leans):
        along = np.array([1.0, 0.0, 0.0])
        up = np.array([0.0, math.sin(lean), math.cos(lean)])
        core = (height - thickness) / 2  # From its middle to the axis of a rounded edge.
        middle = (
            length / 2 - half + thickness / 2 + PLAY,
            -half - core * up[1],
            core * up[2] + thickness / 2,
        )
        axes = (along, up) if spec.size[0] >= spec.size[1] else (-up, along)
        wall = Poses.at(middle, np.column_stack([*axes, np.cross(along, up)]))
        poses.append(Poses.at((0.0, 0.0, 0.0), turned(side * QUARTER_TURN)) @ wall)
    return Poses.stack(poses)


def _feet(spec: CardSpec, leans: Sequence[float]) -> list[tuple[Point, Point]]:
    """The strips that the walls' feet cover, in the cell's frame."""
    height, length = sorted(spec.size)
    half, strips = cell_width(spec) / 2, []
    for side, lean in enumerate(leans):
        y = -half - height * math.sin(lean)
        ends = np.array([(-half, y - spec.thickness / 2), (length - half, y + spec.thickness / 2)])
        (x0, y0), (x1, y1) = np.sort(ends @ turned(side * QUARTER_TURN)[:2, :2].T, axis=0).tolist()
        strips.append(((x0, y0), (x1, y1)))
    return strips
