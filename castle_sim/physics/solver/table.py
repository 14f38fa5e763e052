"""The table's top, its edge and the floor below it. Top and floor are the first two rectangles.

Near the edge, the top also meets cards as any other rectangle does. An endless table has its floor at zero.
"""

from castle_sim.physics.solver.broad_phase import box_centre
from castle_sim.physics.solver.closest import local_point
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import FLOOR, TOP
from castle_sim.physics.solver.vectors import Vec, extent, rows, vec


@inline
def height_under(rectangles: Array, point: Vec) -> float:
    """That of the top or of the floor, whichever a point would land on."""
    top, floor = rectangles[TOP], rectangles[FLOOR].centre[2]
    if floor == 0.0:
        return 0.0
    x, y, z = local_point(top, point)
    return 0.0 if abs(x) < top.half[0] and abs(y) < top.half[1] and z > 0.0 else floor


@inline
def is_near_edge(body: Record, rectangles: Array, reach: float) -> bool:
    """Whether it may reach the edge, or is anywhere but over the top."""
    top = rectangles[TOP]
    if rectangles[FLOOR].centre[2] == 0.0:
        return False
    (x, y, z), axes, half = local_point(top, box_centre(body)), rows(body.axes), vec(body.box_half)
    is_near_x = abs(x) + extent(axes, half, (1.0, 0.0, 0.0)) + reach > top.half[0]
    return is_near_x or abs(y) + extent(axes, half, (0.0, 1.0, 0.0)) + reach > top.half[1] or z < 0.0
