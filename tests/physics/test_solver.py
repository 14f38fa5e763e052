"""The card solver's fast paths, against plain numpy."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from castle_sim.building.settling import rest
from castle_sim.cards.crossing import crossings
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.engines import make_world, touching
from castle_sim.physics.solver import tuning
from castle_sim.physics.world import TABLE, SupportMotion
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

STOCK = Stock.of()
HEKI = card_shape(Kind.HEKI, STOCK)


def toppling(storeys=6):
    stage = set_up(load({"bending": False, "air": False, "castle": {"storeys": storeys}}))
    stage.world.step(SupportMotion.accelerating(np.tile([0, 0.4 * G, 0], (300, 1))))
    return stage


def gap_between(one, other):
    """By bounded least squares over a point on each card's core."""
    core = np.tile(HEKI.half_sizes[0] - STOCK.thickness / 2, 2)
    spans = np.hstack([one.rotation[:, :2], -other.rotation[:, :2]])
    closest = lsq_linear(spans, other.position - one.position, (-core, core), method="bvls")
    return np.linalg.norm(closest.fun) - STOCK.thickness


def test_the_least_gap_of_every_near_pair_is_found():
    rng = np.random.default_rng(1)
    poses = Poses(rng.uniform((0, 0, 0.1), (0.3, 0.3, 0.4), (50, 3)), Rotation.random(50, rng).as_matrix())
    found, within, compared = touching([HEKI] * 50, poses, 20 * MM), 20 * MM, 0
    for second, first in itertools.combinations(range(50), 2):
        gap = gap_between(poses[first], poses[second])
        gaps = found.gap[(found.first == first) & (found.second == second)]
        if gap > within:
            assert len(gaps) == 0
        elif gap > 0:
            assert gaps.min() == pytest.approx(gap, abs=1e-9)
            compared += 1
    assert compared > 30


def net_forces(world):
    # Friction lags by a step, so it may act where nothing presses: take every listed contact.
    contacts, forces = world._listed_contacts(), np.zeros((len(world.poses()) + 1, 3))
    np.add.at(forces, contacts.first, contacts.force)
    np.subtract.at(forces, contacts.second, contacts.force)
    return forces[:TABLE]


def test_each_step_of_a_collapse_balances_momentum_with_its_contact_forces():
    stage = toppling()
    world, masses = stage.world, np.array([shape.mass for shape in stage.castle.shapes])[:, None]
    checked = 0
    for _ in range(60):
        rest(world, 0.01)
        before = world.velocities()[:, :3]
        rest(world, world.step_s)
        if world._state.scene["step"][0] < world.step_s:
            continue  # Taken in parts, of which only the last one's forces are kept.
        checked += 1
        acceleration = (world.velocities()[:, :3] - before) / world.step_s
        assert acceleration == pytest.approx(net_forces(world) / masses - (0, 0, G), abs=0.002 * G)
    assert checked > 20


def test_an_island_that_is_solved_in_patches_ends_each_step_in_balance():
    stage = set_up(
        load({"bending": False, "air": False, "castle": {"parts": [{"grid": {"cells": [11, 10]}}]}})
    )
    world, poses = stage.world, stage.poses()
    masses = np.array([shape.mass for shape in stage.castle.shapes])[:, None]
    for card in range(len(masses) - 16, len(masses)):
        world.move(card, poses[card].shifted((0, 0, 0.05 * MM)))
    for _ in range(8):
        before = world.velocities()[:, :3]
        rest(world, world.step_s)
        acceleration = (world.velocities()[:, :3] - before) / world.step_s
        assert acceleration == pytest.approx(net_forces(world) / masses - (0, 0, G), abs=0.002 * G)
    assert len(masses) > tuning.LARGEST_PATCH and stage.castle.structure.castles == 1
    assert world.poses().position[-16:] == pytest.approx(poses.position[-16:], abs=0.02 * MM)


def test_newton_needs_one_step_and_hardly_any_factors_at_rest():
    world = set_up(load({"bending": False, "castle": {"storeys": 9}})).world
    before = world.effort()
    rest(world, 1.0)
    spent = {name: total - before[name] for name, total in world.effort().items()}
    assert spent["islands"] == spent["steps"] == 100  # Each is a stride of ten.
    assert spent["factors"] < 5


@pytest.mark.parametrize(
    "stock",
    [
        {"grammage_gsm": 50},  # About the lightest that is factorised in single precision.
        {"grammage_gsm": 10, "thickness_mm": 0.1},
        {"grammage_gsm": 10, "heki_mm": [88, 10], "large_yanegae_mm": [1000, 900]},
    ],
    ids=["paper", "tissue", "slivers under sheets"],
)
def test_the_lightest_cards_stay_in_balance_through_a_collapse(stock):
    stage = set_up(load({"bending": False, "castle": {"storeys": 7}, "stock": stock}))
    stage.world.step(SupportMotion.accelerating(np.tile([0, 0.4 * G, 0], (600, 1))))
    rest(stage.world, 2.0)
    assert stage.world.poses().position[:, 2].max() < 0.3
    assert stage.world.effort()["unconverged"] == 0
    # Under a sheet of a thousand times their mass, two slivers cross in about one collapse in ten.
    assert len(crossings(stage.castle.shapes, stage.world.poses())) <= ("heki_mm" in stock)


def test_a_very_light_card_can_join_a_castle_that_is_already_standing():
    stage = set_up(load({"bending": False, "castle": {"storeys": 3}}))
    world, before = stage.world, stage.world.poses().position
    tissue = world.add(
        card_shape(Kind.HEKI, load({"castle": {"storeys": 1}, "stock": {"grammage_gsm": 10}}).to_stock()),
        Poses.at((1, 0, 0.01)),
    )
    rest(world, 0.5)
    assert world.poses().position[:tissue] == pytest.approx(before, abs=0.01 * MM)
    assert world.poses().position[tissue, 2] == pytest.approx(STOCK.thickness / 2, abs=0.001 * MM)


def test_the_way_that_steps_are_batched_changes_no_bit():
    whole, piecemeal = toppling().world, toppling().world
    rest(whole, 0.7)
    for _ in range(100):
        rest(piecemeal, 0.007)
    assert np.array_equal(whole.poses().position, piecemeal.poses().position)


def test_no_cards_cross_in_a_rain_at_6_m_per_s():
    rng, world = np.random.default_rng(2), make_world("native", 0.6, 0.5)
    shapes = [card_shape(kind, STOCK) for kind in rng.permutation(np.repeat(list(Kind), 30))]
    for index, shape in enumerate(shapes):
        place = (0.16 * (index % 3), 0.16 * (index // 3 % 3), 0.1 + 0.16 * (index // 9))
        world.add(shape, Poses.at(place, Rotation.random(None, rng).as_matrix()))
    rest(world, 1.2)
    assert world.poses().position[:, 2].max() < 0.15
    assert len(crossings(shapes, world.poses())) == 0


def test_the_crossing_check_sees_cards_that_cross():
    on_edge = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    assert (
        len(crossings([HEKI] * 2, Poses.stack([Poses.at((0, 0, 0.1)), Poses.at((0, 0, 0.11), on_edge)]))) == 1
    )
    assert len(crossings([HEKI], Poses.at((0, 0, 0.02), on_edge)[None])) == 1


@pytest.mark.slow
def test_compiling_is_announced_once_and_cached_code_gives_the_same_bits(tmp_path):
    program = """
import castle_sim
from castle_sim.physics.engines import prepare
prepare(lambda: print("compiling"))
print(castle_sim.shake(castle_sim.load("tower.yaml", {"bending": False})).max_drift_mm)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env=environment) for _ in range(2)
    )
    assert first == b"compiling\n" + second
