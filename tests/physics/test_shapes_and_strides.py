"""Cards that bend in a few shapes and long strides, against all of their shapes and short steps."""

from functools import partial

import numpy as np
import pytest

from castle_sim.building.settling import rest
from castle_sim.cards.bends import bent_points
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.engines import make_world, touching
from castle_sim.physics.flexible.world import FlexibleWorld
from castle_sim.physics.world import Load, SupportMotion
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

STOCK = Stock.of()
HEKI, FLOOR = card_shape(Kind.HEKI, STOCK), card_shape(Kind.LARGE_YANEGAE, STOCK)
PINCHED = np.array([(-50, 10, 0), (-30, 10, 0), (-10, 10, 0)]) * MM


def tower(storeys, turned=True, **keys):
    castle = {"storeys": storeys, "cap": "roof", "quarter_turn": turned}
    return set_up(load({"hand": "perfect", "castle": castle, **keys})).world


def leaned(world, g, degrees):
    """How far the top moves under an acceleration that is eased on. It is the mean over a second's sway."""
    before, heading = world.poses().position[-1], np.radians(degrees)
    shares = np.sin(np.linspace(0, np.pi / 2, round(2 / world.step_s))) ** 2
    accelerations = np.outer(shares * g * G, (np.cos(heading), np.sin(heading), 0))
    world.step(SupportMotion.accelerating(accelerations))
    held = SupportMotion.accelerating(np.tile(accelerations[-1], (round(1 / world.step_s), 1)))
    return np.linalg.norm(world.step(held, frames=100).poses.position[:, -1].mean(axis=0) - before)


@pytest.mark.slow
@pytest.mark.parametrize(("turned", "degrees"), [(True, 80), (False, 90)])
def test_a_tower_leans_as_it_does_in_all_of_its_shapes(monkeypatch, turned, degrees):
    """To within a tenth of the load. Near its limit, the lean itself grows several times as fast as that."""
    few = tower(4, turned, hand="steady")
    monkeypatch.setattr(
        "castle_sim.physics.flexible.world.FlexibleWorld", partial(FlexibleWorld, full_basis=True)
    )
    every = [tower(4, turned, hand="steady") for _ in range(2)]
    assert few._column("chunks").sum() < every[0]._column("chunks").sum() / 2
    less, more = (leaned(world, g, degrees) for world, g in zip(every, (0.063, 0.077), strict=True))
    found = leaned(few, 0.07, degrees)
    assert 0.5 * MM < less < found < more


def test_a_card_finds_shapes_for_a_new_load_and_drops_them_when_it_is_gone():
    dents = []
    for full_basis in (True, False):
        world = FlexibleWorld(0.6, 0.5, full_basis=full_basis)
        world.add(FLOOR, Poses.at((0, 0, 100)))
        world.push(
            [Load(0, np.array([0, 0, 0.1 * k]), at) for k, at in zip((1, -2, 1), PINCHED, strict=True)]
        )
        dents.append(bent_points(FLOOR, rest(world, 1.0).bend[0, 0], PINCHED)[:, 2] @ (1, -2, 1))
    assert dents[1] == pytest.approx(dents[0], rel=0.05)
    world.push([])
    rest(world, 4.0)
    assert world._column("chunks")[0] == 1


def test_a_level_card_that_is_rippled_meets_the_table_between_its_corners_and_middles():
    bend = np.zeros((3, 15))
    bend[2, 10] = 0.5 * MM  # Of the fourth degree, so that it is lowest half way to its ends.
    found = touching([HEKI], Poses.at((0, 0, 1 * MM)).bent_by(bend)[None], 2 * MM)
    assert found.gap.min() == pytest.approx((1 - 0.15 - 0.5 * 0.29) * MM, abs=0.01 * MM)


def test_changes_of_step_keep_no_vibration_going():
    world = make_world("native", 0.6, 0.5, bending=True)
    world.add(FLOOR, Poses.at((0, 0, 100)))
    world.push([Load(0, np.array([0, 0, 0.1 * k]), at) for k, at in zip((1, -2, 1), PINCHED, strict=True)])
    swing = np.ptp(rest(world, 1.0, frames=100).bend[50:, 0, 2], axis=0)
    assert swing.max() < 0.002 * MM


def test_a_card_falls_by_half_g_t_squared_in_strides():
    world = make_world("native", 0.6, 0.5, bending=True)
    world.add(HEKI, Poses.at((0, 0, 10)))
    assert rest(world, 0.5).position[0, 0, 2] == pytest.approx(10 - G * 0.5**2 / 2, abs=1e-9)
    assert world.effort()["steps"] < 70


@pytest.mark.parametrize("seconds", [0.001, 0.013])
def test_a_brief_push_after_a_long_stride_gives_its_own_impulse(seconds):
    world = make_world("native", 0.6, 0.5, bending=True)
    world.add(HEKI, Poses.at((0, 0, 10)))
    rest(world, 0.1)
    world.push([Load(0, np.array([0.01, 0, 0]))])
    rest(world, seconds)
    world.push([])
    rest(world, 0.1)
    assert world.velocities()[0, 0] == pytest.approx(0.01 * seconds / HEKI.mass, rel=1e-3)


def test_a_quick_shake_takes_shorter_strides_than_a_slow_one():
    steps = []
    for hertz in (1, 6):
        world = make_world("native", 0.6, 0.5, bending=True)
        world.add(HEKI, Poses.at((0, 0, STOCK.thickness / 2)))
        world.step(
            SupportMotion.accelerating(
                np.outer(np.sin(np.arange(1000) * 2e-3 * np.pi * hertz), (0.2 * G, 0, 0))
            )
        )
        steps.append(world.effort()["steps"])
    assert steps[0] < 300 and steps[1] > 600


@pytest.mark.slow
def test_long_strides_damp_a_towers_sway_by_under_a_hundredth_of_critical():
    hertz, damping = [], []
    for step_ms in (1, 0.25):
        world = tower(4, turned=False, step_ms=step_ms)
        leaned(world, 0.04, 90)
        sway = rest(world, 3.0, frames=300).position[100:, -1, 1]  # Once its feet have stopped slipping.
        first, second = np.std(np.split(sway, 2), axis=1)
        assert second > 0.2 * MM
        hertz.append(np.abs(np.fft.rfft(sway - sway.mean(), 10_000)).argmax() / 100)
        damping.append(np.log(first / second) / (2 * np.pi * hertz[-1]))
    assert hertz[0] == pytest.approx(hertz[1], rel=0.1)
    assert damping[0] == pytest.approx(damping[1], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "seed"), [({"pyramid": {"levels": 8}}, 0), ({"pyramid": {"levels": 8}}, 1), ({"heap": {}}, 4)]
)
def test_overlapping_cards_come_to_rest_and_do_not_flutter(part, seed):
    """A pyramid's floors have nearly parallel edges. A heap's cards bear far more than their weight."""
    world = set_up(load({"seed": seed, "stock": {"surface": "felt"}, "castle": {"parts": [part]}})).world
    rest(world, 1.0)
    before = world.effort()["steps"]
    rest(world, 0.2)
    assert np.abs(world.velocities()[:, :3]).max() < 0.1 * MM
    assert world.effort()["steps"] - before < 30


@pytest.mark.parametrize("seed", [1, 3])
def test_a_tall_tower_grows_calm_enough_for_the_longest_strides(seed):
    tower = {"seed": seed, "stock": {"surface": "felt"}, "castle": {"parts": [{"tower": {"storeys": 9}}]}}
    world = set_up(load(tower)).world
    rest(world, 1.0)
    before = world.effort()["steps"]
    rest(world, 0.2)
    assert world.effort()["steps"] - before < 30
