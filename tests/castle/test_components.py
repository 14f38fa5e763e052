import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from castle_sim.castle.structure import component_labels


@pytest.mark.parametrize("links", [0, 1, 30, 60, 300])
def test_groups_are_those_that_scipy_finds(links):
    first, second = np.random.default_rng(links).integers(100, size=(2, links))
    labels = connected_components(coo_array((np.ones(links), (first, second)), (100, 100)), directed=False)[1]
    assert component_labels(100, first, second).tolist() == [labels.tolist().index(label) for label in labels]


def test_a_long_shuffled_chain_is_one_group():
    chain = np.random.default_rng(0).permutation(2000)
    assert not component_labels(2000, chain[1:], chain[:-1]).any()
