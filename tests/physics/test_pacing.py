"""Strides and zones save work, and must change nothing that matters."""

import math

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.building.settling import rest
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.engines import make_world
from castle_sim.physics.solver import tuning
from castle_sim.physics.world import Grip, SupportMotion
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

STOCK = Stock.of()
HEKI = card_shape(Kind.HEKI, STOCK)


def along_y(g):
    return SupportMotion.accelerating(np.outer(g, [0, G, 0]))


def sine(peak_g, seconds):
    return along_y(peak_g * np.sin(2 * math.tau * np.arange(round(seconds * 1000)) / 1000))


def tower():
    return set_up(
        castle_sim.load({"bending": False, "castle": {"storeys": 4, "cap": "roof"}, "seed": 1})
    ).world


def steps_taken(world, support, frames=1):
    before = world.effort()["steps"]
    world.step(support, frames)
    return world.effort()["steps"] - before


def flat_cards(places, bending=False):
    world = make_world("native", 0.5, 0.5, bending=bending)
    for x, y in places:
        world.add(HEKI, Poses.at((x, y, STOCK.thickness / 2)))
    rest(world, 0.1)
    return world


def test_a_castle_that_holds_firm_takes_strides_and_does_not_creep():
    world = tower()
    before = world.poses().position
    assert steps_taken(world, sine(0.08, 10)) < 3000
    assert np.abs(world.poses().position - before).max() < 0.02 * MM


@pytest.mark.parametrize("start", [103, 107])
def test_a_stride_does_not_pass_over_a_short_knock(start):
    knock = np.zeros(200)
    knock[start : start + 2] = 5.0
    slips = []
    for frames in (1, 200):  # A frame at every step leaves no room for strides.
        world = flat_cards([(0, 0)])
        world.step(along_y(knock), frames)
        slips.append(world.poses().position[0, 1])
    assert slips[0] < -0.5 * MM
    assert slips[0] == pytest.approx(slips[1], rel=0.01)


def test_strides_do_not_move_the_moment_of_tipping():
    ramp, leans = along_y(np.linspace(0, 0.2, 2000)), []
    for frames in (1, 2000):
        world = tower()
        world.step(ramp, frames)
        leans.append(world.poses().position[-1, 1])
    assert leans[0] < -20 * MM
    assert leans[0] == pytest.approx(leans[1], rel=0.05)


@pytest.fixture
def small_zones(monkeypatch):
    monkeypatch.setattr(tuning, "SMALLEST_ZONE", 1)
    monkeypatch.setattr(tuning, "FEWEST_FOR_THREADS", 1)


def village(bending=False):
    """Three tents, each on a floor, and a card that will land on the last."""
    parts = [
        {part: {"at_mm": [300 * place, 0]}} for place in range(3) for part in ("floor", "tent")
    ]  # fmt: skip
    world = make_world("native", STOCK.friction, STOCK.table_friction, bending=bending)
    Builder(STOCK, world).place(castle_sim.load({"castle": {"parts": parts}}).to_plan())
    pose = Poses.at((0.6, 0.0, 0.9), turned(0.4, axis=0))
    world.move(world.add(HEKI, pose), pose, np.array([0, 0, -3.0, 0, 0, 0]))
    return world


@pytest.mark.parametrize("bending", [False, True])
def test_any_number_of_threads_gives_one_result(small_zones, monkeypatch, bending):
    ends = []
    for threads in "13":
        monkeypatch.setenv("CASTLE_SIM_THREADS", threads)
        world = village(bending)
        world.step(sine(0.3, 0.23))
        assert len(world._zones.states) == 3  # Four, until the card met its tent.
        ends.append(world.poses().position)
    assert (ends[0] == ends[1]).all()


def test_zones_that_meet_go_back_and_collide(small_zones, monkeypatch):
    parted = village()
    parted.step(SupportMotion.at_rest(215))
    monkeypatch.setattr(tuning, "SMALLEST_ZONE", 100)
    whole = village()
    whole.step(SupportMotion.at_rest(215))
    assert abs(whole.velocities()[-1, 3]) > 2
    assert parted.velocities()[-1] == pytest.approx(whole.velocities()[-1], rel=0.05, abs=0.5)


def test_looking_saving_and_stopping_change_nothing(small_zones):
    straight, watched, motion = village(), village(), sine(0.3, 0.3)
    straight.step(motion)
    for start in range(0, 300, 30):
        saved, piece = watched.save(), SupportMotion(*(rows[start : start + 30] for rows in motion))
        watched.step(sine(1.0, 0.02))
        watched.restore(saved)
        seen = watched.step(piece, 3)
        assert (seen.poses.position[-1] == watched.poses().position).all()
        assert len(watched.contacts().first)
    assert (straight.poses().position == watched.poses().position).all()


def test_hands_grip_in_separate_zones(small_zones):
    world = flat_cards([(0, 0), (1, 0), (2, 0)])
    for card, speed in ((0, 0.1), (2, 0.2)):
        start = world.poses().position[card]
        world.hold(Grip(card, np.zeros(3), start, np.array([0, speed, 0])), hand=card)
    forces = world.step(SupportMotion.at_rest(500), 5).grip_force
    assert len(world._zones.states) == 3
    assert world.poses().position[:, 1] == pytest.approx([0.05, 0, 0.1], abs=0.001)
    assert forces[-1] == pytest.approx(0.5 * HEKI.mass * G, rel=0.05)
