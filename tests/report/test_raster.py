import numpy as np
import pytest
from PIL import Image

from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.report import raster

STOCK = Stock.of()


def owners(kinds, poses):
    cards, poses = [Card(id, kind, 1, "card", id) for id, kind in enumerate(kinds)], Poses.stack(poses)
    projection = raster.Projection.on(raster.corners(STOCK, cards, poses), 2000, (400, 400))
    found = raster.paint(STOCK, cards, poses, projection, Image.new("RGB", (400, 400)))
    return found, lambda point: found[tuple(projection.see(np.array(point))[1::-1].astype(int))]


def test_cards_that_cross_each_hide_part_of_the_other():
    _, at = owners([Kind.GAMEN] * 2, [Poses.at((0, 0, 0)), Poses.at((0, 0, 0), turned(np.pi / 2, axis=0))])
    assert at((0, 0, 0.01)) == at((0, 0.01, 0)) == 1
    assert at((0, 0, -0.01)) == at((0, -0.01, 0)) == 0


def test_a_weight_is_drawn_as_a_solid():
    kind = Kind.weighing(0.5)
    side, thickness = STOCK.size(kind)[0], STOCK.spec(kind).thickness
    found, _ = owners([kind], [Poses.at((0, 0, 0))])
    area = np.abs(raster.VIEW[2]) @ (side * thickness, side * thickness, side**2)
    assert abs((found == 0).sum() / (area * 2000**2) - 1) < 0.01


@pytest.mark.parametrize("is_bent", [False, True])
def test_a_card_s_picture_reaches_all_of_its_edges(is_bent):
    cards, poses = [Card(0, Kind.HEKI, 1, "card", 0)], Poses.at((0, 0, 0), turned(np.pi, axis=0))[None]
    poses = poses.bent_by(np.zeros((1, 3, 6))) if is_bent else poses
    projection = raster.Projection.on(raster.corners(STOCK, cards, poses), 6000, (800, 800))
    image = Image.new("RGB", projection.size)
    shown = raster.paint(STOCK, cards, poses, projection, image) == 0
    assert shown.any() and np.array_equal(np.asarray(image).any(axis=2), shown)
