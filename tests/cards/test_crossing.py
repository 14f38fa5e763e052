import numpy as np

from castle_sim.cards.crossing import TABLE, crossings
from castle_sim.cards.poses import Poses, matrices
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock


def scattered(count, across):
    rng = np.random.default_rng(0)
    poses = Poses(
        rng.uniform((0, 0, 0.03), (across, 0.1, 0.15), (count, 3)), matrices(rng.normal(size=(count, 4)))
    )
    return [card_shape(Kind.HEKI, Stock.of())] * count, poses


def test_a_crowd_has_the_crossings_of_its_pairs():
    shapes, poses = scattered(80, across=2.0)
    near = np.argwhere(np.tril(np.abs(poses.position[:, :1] - poses.position[:, 0]) < 0.12, -1)).tolist()
    expected = [tuple(pair) for pair in near if (1, 0) in crossings(shapes[:2], poses[pair])]
    assert len(expected) > 20
    assert [pair for pair in crossings(shapes, poses) if TABLE not in pair] == expected


def test_cards_that_could_bend_but_are_flat_cross_as_rigid_ones_do():
    shapes, poses = scattered(12, across=0.3)
    assert crossings(shapes, poses.bent_by(np.zeros((3, 6)))) == crossings(shapes, poses) != []
