"""A table with an edge."""

import numpy as np
import pytest

from castle_sim.building.settling import rest
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import SupportMotion, TableTop
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

STOCK = Stock.of()
FLOOR = card_shape(Kind.LARGE_YANEGAE, STOCK)
TOP = TableTop((-0.2, -0.15), (0.1, 0.25), 0.3)


@pytest.fixture(params=[("native", True), ("native", False), ("bullet", False)], ids=str)
def world(request):
    engine, bending = request.param
    if engine == "bullet":
        pytest.importorskip("pybullet")
    world = make_world(engine, 0.6, 0.5, bending=bending)
    world.top = TOP
    return world


@pytest.mark.parametrize("turn", [0, 0.5, np.pi / 2])
@pytest.mark.parametrize(("x", "y"), [(0.1, 0), (0, -0.15)])
@pytest.mark.parametrize(("beyond_mm", "height"), [(-5, 0), (5, -TOP.drop)])
def test_a_card_falls_off_once_its_middle_is_past_the_edge(world, x, y, turn, beyond_mm, height):
    middle = np.array([x, y]) + beyond_mm * MM * np.sign([x, y])
    world.add(FLOOR, Poses.at((*middle, STOCK.thickness / 2), turned(turn)))
    assert rest(world, 0.9).position[0, 0, 2] == pytest.approx(height, abs=70 * MM if height else 1 * MM)


def test_a_card_rests_over_a_corner(world):
    world.add(FLOOR, Poses.at((0.1 - 20 * MM, 0.25 - 15 * MM, STOCK.thickness / 2)))
    assert rest(world, 0.5).position[0, 0, 2] == pytest.approx(0, abs=1 * MM)


def test_a_saved_state_keeps_the_edge_and_none_takes_it_away(world):
    world.add(FLOOR, Poses.at((0.5, 0, 1 * MM)))
    saved = world.save()
    world.top = None
    assert rest(world, 0.4).position[0, 0, 2] == pytest.approx(0, abs=1 * MM)
    world.restore(saved)
    assert world.top == TOP
    assert rest(world, 0.6).position[0, 0, 2] == pytest.approx(-TOP.drop, abs=1 * MM)


@pytest.mark.slow
@pytest.mark.parametrize("bending", [True, False])
def test_castles_that_are_tipped_off_end_on_the_floor(bending):
    towers = [{"tower": {"storeys": 3, "at_mm": [0, y]}} for y in (-300, 300)]
    world = set_up(load({"bending": bending, "castle": {"parts": towers}})).world
    world.top = TableTop((-0.2, -0.6), (0.1, 0.6), 0.3)
    world.step(SupportMotion.accelerating(np.tile([-0.8 * G, 0, 0], (1500, 1))))
    heights = rest(world, 1.5).position[0, :, 2]
    assert heights.min() > -0.3 and heights.max() < -0.25
