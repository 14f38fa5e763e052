import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from castle_sim.building.builder import Builder
from castle_sim.building.lowering import LEVEL_PREFERENCE, lowest_plane
from castle_sim.building.surroundings import runs_apart
from castle_sim.cards.poses import matrices, quaternions
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import HANDS, Floor, Tent, Tower, pieces
from castle_sim.physics.engines import make_world
from castle_sim.units import DEG, MM

STOCK = Stock.of()
TOWERS = tuple(Tower(at=(0.3 * number, 0.0)) for number in range(3))


def built(plan, has_spare):
    worlds = []

    def new_world():
        worlds.append(make_world("native", STOCK.friction, STOCK.table_friction))
        return worlds[-1]

    spare = new_world if has_spare else None
    builder = Builder(STOCK, new_world(), HANDS["steady"], np.random.default_rng(4), spare)
    builder.place(plan)
    return builder, builder.settle(), len(worlds) - 1


def test_a_spare_table_builds_the_same_castles():
    (plain, _, _), (quick, fallen, spares) = built(TOWERS, False), built(TOWERS, True)
    assert spares == 1 and not fallen.any() and quick.cards == plain.cards
    assert np.abs(quick.poses().position - plain.poses().position).max() < 0.0001 * MM


def test_what_falls_is_built_on_the_real_table_with_the_same_errors():
    plan = (*TOWERS[:2], Floor(Kind.GAMEN, (0.6, 0.0)), Tent(at=(0.6, 0.0), lean=60 * DEG))
    (plain, expected, _), (quick, fallen, spares) = built(plan, False), built(plan, True)
    assert spares == 1 and fallen.tolist() == expected.tolist() == [False] * 47 + [True] * 2
    assert np.array_equal(quick.poses().position, plain.poses().position)


def test_a_later_bridge_keeps_its_towers_in_one_run():
    def sizes(plan):
        return [len(run) for run in runs_apart(pieces(plan, STOCK), STOCK, HANDS["steady"])]

    assert sizes(TOWERS) == [14, 14, 14]
    assert sizes((*TOWERS, Floor(at=(0.45, 0.0)))) == [14, 29]


@pytest.mark.parametrize("seed", range(30))
def test_the_lowest_plane_is_that_of_a_general_solver(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-60, 60, (rng.integers(2, 40), 3)) * (1, 1, 10.0 ** -rng.integers(0, 5))
    points = points.round(9) if seed % 3 else rng.integers(-2, 3, (20, 3)) * (30.0, 30, 1)  # With many ties.
    (x, y, z), charge = points.T, LEVEL_PREFERENCE / MM
    rows = -np.column_stack([np.ones_like(x), x, -x, y, -y])
    best = linprog([1] + [charge] * 4, rows, -z, bounds=[(None, None)] + [(0, 0.2)] * 4).fun
    height, *slopes = lowest_plane(points * MM, 0.2)
    assert height / MM + charge * np.abs(slopes).sum() == pytest.approx(best, abs=1e-6)
    assert np.abs(slopes).max() < 0.2 + 1e-9


def test_one_matrix_comes_back_from_its_quaternion():
    for rotation in [*Rotation.random(20, 0).as_matrix(), np.diag([1.0, -1, -1]), np.diag([-1.0, -1, 1])]:
        assert matrices(quaternions(rotation)) == pytest.approx(rotation)
