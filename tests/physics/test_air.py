"""The air, on both engines and with bending."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.air import Air, Jet, Wind
from castle_sim.physics.engines import make_world
from castle_sim.physics.solver import tuning
from castle_sim.physics.world import SupportMotion
from castle_sim.units import G

HEKI = card_shape(Kind.HEKI, Stock.of())
AREA = 4 * HEKI.half_sizes[0].prod()
FACING_X = turned(math.pi / 2, axis=1)


def floating(engine, *places, air=None, bending=False):
    world = make_world(engine, 0.5, 0.5, bending=bending, air=air or Air())
    for x, y in places:
        world.add(HEKI, Poses.at((x, y, 5), FACING_X))
    return world


def drift(world, seconds, velocity=(0, 0, 0), jet=None):
    """With no gravity. The gain of each body's velocities."""
    steps, before = round(seconds / world.step_s), world.velocities()
    jet = jet and jet._replace(speed=np.full(steps, jet.speed))
    world.step(SupportMotion(*np.zeros((3, steps, 3))), wind=Wind(np.tile(velocity, (steps, 1)), jet))
    return world.velocities() - before


def energy(world, shape):
    frame, twist = world.poses()[0] @ shape.principal_frame, world.velocities()[0]
    turning = shape.principal_inertia @ (frame.rotation.T @ twist[3:]) ** 2
    return (shape.mass * twist[:3] @ twist[:3] + turning) / 2 + world.internal_energy()


@pytest.mark.parametrize("grammage", [0.01, 0.07, 0.3])
@pytest.mark.parametrize("step", [1e-3, 1e-2])
def test_still_air_never_adds_energy(grammage, step):
    rng = np.random.default_rng(1)
    for _ in range(4):
        shape = Shape.of(Poses.at((0, 0, 0))[None], rng.uniform(0.02, 0.08, (1, 2)), 1e-4, grammage)
        world = make_world("native", 0.5, 0.5, step, air=Air())
        pose = Poses.at((0, 0, 50), Rotation.random(random_state=rng).as_matrix())
        world.move(world.add(shape, pose), pose, rng.normal(size=6) * [2, 2, 2, 10, 10, 10])
        energies = []
        for _ in range(150):
            drift(world, step)
            energies.append(energy(world, shape))
        assert np.diff(energies).max() < 0


def test_a_card_let_go_on_edge_tumbles_and_drifts(engine):
    world = make_world(engine, 0.5, 0.5, air=Air())
    world.add(HEKI, Poses.at((0, 0, 20), turned(1.4, axis=0)))
    seen = world.step(SupportMotion.at_rest(round(2 / world.step_s)), 100).poses
    assert np.count_nonzero(np.diff(np.sign(seen.rotation[:, 0, 2, 2]))) >= 6
    assert abs(seen.position[-1, 0, 1]) > 0.5


def test_a_card_takes_an_eighth_of_its_mass_in_air_with_it():
    world = make_world("native", 0.5, 0.5, air=Air())
    world.add(HEKI, Poses.at((0, 0, 1)))
    world.add(HEKI, Poses.at((1, 0, 1), FACING_X))
    world.step(SupportMotion.at_rest(10))
    flat, on_edge = -world.velocities()[:, 2] / (0.01 * G)
    assert on_edge == pytest.approx(1, abs=0.005)
    assert 1 / flat == pytest.approx(1.13, abs=0.015)


def test_wind_presses_with_the_drag_of_a_plate(engine):
    gained = drift(floating(engine, (0, 0)), 0.002, (2, 0, 0))[0, 0]
    carried = 1.13 if engine == "native" else 1.0
    assert gained * carried * HEKI.mass / 0.002 == pytest.approx(0.6 * 1.17 * AREA * 2**2, rel=0.03)


@pytest.mark.parametrize("bending", [False, True])
def test_only_motion_through_the_air_matters(bending):
    pose, wind = Poses.at((0, 0, 5), turned(0.5, axis=1) @ turned(0.3)), np.array([2.0, 0.5, 0])
    blown, thrown = (floating("native", (0, 0), bending=bending) for _ in range(2))
    blown.move(0, pose)
    thrown.move(0, pose, np.append(-wind, np.zeros(3)))
    assert drift(blown, 0.2, wind) == pytest.approx(drift(thrown, 0.2), abs=1e-6)


def test_a_card_shelters_one_behind_it_and_not_one_beside_it(engine):
    places = (0, 0), (0.05, 0), (0, 0.07), (0.05, 0.07 + HEKI.half_sizes[0, 1]), (3, 0)
    front, behind, beside, half_hidden, far = drift(floating(engine, *places), 0.002, (2, 0, 0))[:, 0]
    assert behind < 0.05 * front
    assert [beside, far] == pytest.approx([front, front], rel=0.02)
    assert half_hidden == pytest.approx(front / 2, rel=0.1)
    unsheltered = drift(floating(engine, *places, air=Air(sheltering=False)), 0.002, (2, 0, 0))
    assert unsheltered[:, 0] == pytest.approx(front)


@pytest.mark.parametrize("bending", [False, True])
def test_a_card_shelters_one_in_another_zone(monkeypatch, bending):
    gains = []
    for smallest, zones in ((1, 3), (100, 1)):
        monkeypatch.setattr(tuning, "SMALLEST_ZONE", smallest)
        world = floating("native", (0, 0), (0.15, 0), (0, 0.2), bending=bending)
        drift(world, 0.04, (0.5, 0, 0))
        gains.append(drift(world, 0.04, (0.5, 0, 0))[:, 0])
        assert len(world._zones.states) == zones
    front, behind, beside = gains[0]
    assert behind < 0.8 * front and beside == pytest.approx(front)
    assert gains[0] == pytest.approx(gains[1], rel=0.02)


def test_a_narrow_jet_gives_its_momentum_where_it_strikes(engine):
    jet = Jet(np.array([-0.06, 0.012, 5]), np.array([1.0, 0, 0]), 0.004, 5.0)
    struck, aside, behind_the_mouth = drift(floating(engine, (0, 0), (0, 0.2), (-0.1, 0)), 0.002, jet=jet)
    carried = 1.13 if engine == "native" else 1.0
    force = struck[0] * carried * HEKI.mass / 0.002
    assert force == pytest.approx(1.2 * math.pi * 0.004**2 * 5**2, rel=0.05)
    assert struck[5] < 0
    assert not aside.any() and not behind_the_mouth.any()


def test_air_that_is_turned_off_leaves_no_trace():
    aired, plain = floating("native", (0, 0)), make_world("native", 0.5, 0.5)
    plain.add(HEKI, aired.poses()[0])
    aired.air = None
    for world in (aired, plain):
        world.move(0, plain.poses()[0], np.arange(6.0))
    assert (drift(aired, 0.1, (3, 0, 0)) == drift(plain, 0.1)).all()


def test_a_saved_state_keeps_the_air():
    world = floating("native", (0, 0), (0.05, 0.02))
    drift(world, 0.013, (1, 1, 0))
    saved, first = world.save(), drift(world, 0.1, (2, 0, 1))
    world.air = None
    world.restore(saved)
    assert (drift(world, 0.1, (2, 0, 1)) == first).all()


def test_wind_needs_a_row_for_each_step(engine):
    with pytest.raises(ValueError, match="each of 5 steps"):
        floating(engine, (0, 0)).step(SupportMotion.at_rest(5), wind=Wind.calm(4))
