"""The solver for cards that bend. The closed forms are among the validation cases."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from castle_sim.building.settling import rest
from castle_sim.cards.bends import bent_points
from castle_sim.cards.crossing import crossings
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.physics.engines import make_world, touching
from castle_sim.physics.flexible import tuning
from castle_sim.physics.flexible.buckling import buckling_factor
from castle_sim.physics.flexible.plates import plate_of
from castle_sim.physics.world import TABLE, Grip, Load, SupportMotion
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

STOCK = Stock.of()
HEKI, FLOOR = card_shape(Kind.HEKI, STOCK), card_shape(Kind.LARGE_YANEGAE, STOCK)
PAPER = Material(0.6, 0.5, (0.25e-3, 0.11e-3))


def empty():
    return make_world("native", 0.6, 0.5, bending=True)


def built(storeys=2, **keys):
    castle = {"parts": [{"tower": {"storeys": storeys, "cap": "roof", **keys.pop("tower", {})}}]}
    return set_up(load({"bending": True, "hand": "perfect", "castle": castle, **keys}))


def arc(depth):
    bend = np.zeros((3, 6))
    bend[2, 3] = depth
    return bend


def test_pybullet_refuses_to_bend():
    with pytest.raises(InputError, match="rigid"):
        make_world("bullet", 0.6, 0.5, bending=True)


def test_single_precision_serves_stiff_cards_under_a_thousand_times_their_mass():
    parts = [{"tower": {"storeys": 1, "cap": "roof"}}, {"weight": {"grams": 2000}}]
    stage = set_up(load({"bending": True, "stock": {"stiffness_mnm": 1e4}, "castle": {"parts": parts}}))
    contacts = stage.world.contacts()
    weight = G * sum(shape.mass for shape in stage.castle.shapes)
    assert contacts.where(contacts.second == TABLE).force[:, 2].sum() == pytest.approx(weight, rel=0.01)
    assert stage.world.unconverged_steps == 0


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_card_slides_at_its_friction_in_any_direction(degrees):
    world, heading = empty(), turned(np.radians(degrees))[:, 0]
    world.add(HEKI, Poses.at((0, 0, STOCK.thickness / 2)))
    rest(world, 0.05)
    world.step(SupportMotion.accelerating(np.tile(0.49 * G * heading, (200, 1))))
    assert np.abs(world.poses().position[0, :2]).max() < 0.001 * MM
    world.step(SupportMotion.accelerating(np.tile(0.7 * G * heading, (200, 1))))
    assert world.velocities()[0, :3] == pytest.approx(-0.2 * G * 0.2 * heading, abs=0.004)


def test_a_bent_card_keeps_its_length_and_carries_its_tabs():
    world = empty()
    world.add(FLOOR, Poses.at((0, 0, 1)).bent_by(arc(5 * MM)))
    pose = world.poses()[0]
    middle = bent_points(FLOOR, pose.bend, np.linspace((-65 * MM, 0, 0), (65 * MM, 0, 0), 200))
    assert np.ptp(middle[:, 0]) < 129 * MM
    assert np.linalg.norm(np.diff(middle, axis=0), axis=1).sum() == pytest.approx(130 * MM, rel=2e-4)
    # Upside down, it is the tabs that come nearest to the table.
    over = Poses.at((0, 0, 0.02), turned(np.pi, axis=0)).bent_by(pose.bend)
    tips = FLOOR.rectangles[1:].apply(FLOOR.half_extents[1:] * (0, 1, 0))
    found = touching([FLOOR], over[None], 30 * MM)
    heights = over.apply(bent_points(FLOOR, pose.bend, tips))[:, 2]
    assert np.abs(found.gap[:, None] - heights).min(axis=0).max() < 0.5 * MM
    assert np.abs(heights - over.apply(tips)[:, 2]).max() > 2 * MM


def test_a_free_vibration_decays_by_the_stated_damping_at_any_step():
    plate = plate_of(HEKI, Material(0, 0).stiffness)
    frequencies, shapes = plate.vibrations
    bend = np.zeros((3, plate.terms))
    bend[2, 3:] = 0.01 * MM * shapes[:, 0] / np.abs(shapes[:, 0]).max()
    for step in (1e-3, 0.25e-3):
        world = make_world("native", 0.6, 0.5, step, bending=True)
        world.add(HEKI, Poses.at((0, 0, 10)).bent_by(bend))
        swing = rest(world, 0.4, frames=400).bend[:, 0, 2] @ bend[2]
        decay = np.log(np.std(swing[:200]) / np.std(swing[200:])) / 0.2
        assert decay == pytest.approx(tuning.RETARDATION * frequencies[0] ** 2 / 2, rel=0.05)


def test_a_load_at_a_point_bends_a_card_and_one_spread_over_it_does_not():
    bends = []
    for point in (None, np.zeros(3)):
        world = empty()
        world.add(HEKI, Poses.at((0, 0, 1)))
        world.push([Load(0, np.array([0, 0, HEKI.mass * G]), point)])
        bends.append(np.abs(rest(world, 0.3).bend).max())
        assert world.velocities()[0] == pytest.approx(np.zeros(6), abs=1e-4)
    assert bends[0] == 0 and bends[1] > 0.005 * MM


def test_the_table_carries_a_sagging_tower_whatever_its_place_and_heading():
    stages = built(), built(tower={"at_mm": [700, -300], "turn_deg": 37})
    for stage in stages:
        rest(stage.world, 0.5)
        contacts, weight = stage.world.contacts(), sum(shape.mass for shape in stage.castle.shapes) * G
        assert contacts.force[contacts.second == TABLE, 2].sum() == pytest.approx(weight, rel=0.01)
    here, there = (stage.world.poses().bend[5, 2] for stage in stages)
    assert np.abs(here).max() > 0.03 * MM
    assert there == pytest.approx(here, abs=0.05 * np.abs(here).max())


def test_a_card_resists_twisting_more_once_it_must_stretch():
    def corner_lift(force):
        world, corners = (
            empty(),
            np.array([(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)]) * HEKI.half_extents[0],
        )
        world.add(HEKI, Poses.at((0, 0, 10)))
        for share in np.minimum(np.linspace(0, 2, 40), 1):
            world.push([Load(0, np.array([0, 0, share * force * (-1) ** k]), corners[k]) for k in range(4)])
            bend = rest(world, 0.01).bend
        return bend[0, 0, 2, 4]

    twisting_stiffness = (1 - tuning.POISSON) * np.sqrt(13e-3 * 6e-3)
    linear = 44 * MM * 31 * MM / (2 * twisting_stiffness)  # For each newton at each corner.
    assert corner_lift(2e-4) == pytest.approx(2e-4 * linear, rel=0.02)
    assert corner_lift(0.05) < 0.7 * 0.05 * linear


def test_only_the_ratio_of_stiffness_to_weight_matters():
    light, heavy, rounded = (
        built(stock={"grammage_gsm": 300 * k, "stiffness_mnm": 10 * k}).castle.poses for k in (1, 16, 3)
    )
    assert heavy.bend == pytest.approx(light.bend, abs=1e-6 * MM)
    # This factor rounds differently, so a card may choose other shapes.
    assert rounded.bend == pytest.approx(light.bend, abs=0.01 * MM)


def test_a_restored_world_and_batched_steps_change_no_bit():
    world, push = built().world, np.tile([0, 0.6 * G, 0], (300, 1))
    saved = world.save()
    whole = world.step(SupportMotion.accelerating(push)).poses[-1]
    world.add(HEKI, Poses.at((1, 0, 0.1)))
    world.restore(saved)
    for part in np.split(push, 30):
        world.step(SupportMotion.accelerating(part))
    assert np.array_equal(whole.position, world.poses().position)
    assert np.array_equal(whole.bend, world.poses().bend)


# Paper that lands at over 4 m/s can cross, which is a known limit. It is kept from getting worse.
@pytest.mark.parametrize(("grammage", "most_crossed"), [(300, 0), (80, 1)])
def test_crossings_in_a_rain(grammage, most_crossed):
    rng, world, stock = np.random.default_rng(3), empty(), Stock.of(grammage_gsm=grammage)
    shapes = [card_shape(kind, stock) for kind in rng.permutation(np.repeat(list(Kind), 2))]
    for index, shape in enumerate(shapes):
        pose = Poses.at((0, 0, 0.1 + 0.16 * index), Rotation.random(None, rng).as_matrix())
        world.add(shape, pose, stock.spec(Kind.HEKI).material)
    frames = rest(world, 1.0)
    assert frames.position[-1, :, 2].max() < 0.1
    assert len(crossings(shapes, frames[-1])) <= most_crossed
    assert world.unconverged_steps == 0


def test_a_card_is_not_bent_past_the_model_and_says_so():
    world = empty()
    world.add(HEKI, Poses.at((0, 0, 1)), PAPER)
    for hand, side in enumerate((-1, 1)):
        end = np.array([side * 44 * MM, 0, 0])
        world.hold(
            Grip(0, end, world.poses()[0].apply(end), np.array([-side * 0.05, 0, 0]), max_force=0.1), hand
        )
    rest(world, 0.01)
    assert not world.creased[0]
    rest(world, 0.7)
    assert world.creased[0]
    pose, line = world.poses()[0], np.linspace((-44 * MM, 0, 0), (44 * MM, 0, 0), 100)
    # It has shortened by a tenth, under five times its buckling load.
    assert np.ptp(bent_points(HEKI, pose.bend, line)[:, 0]) == pytest.approx(79 * MM, abs=3 * MM)


def test_the_crossing_check_follows_the_bent_surfaces():
    def stacked(gap, upper_depth):
        lower, upper = (
            Poses.at((0, 0, 0.1 + z)).bent_by(arc(d)) for z, d in ((0, 8 * MM), (gap, upper_depth))
        )
        return crossings([card_shape(Kind.GAMEN, STOCK)] * 2, Poses.stack([lower, upper]))

    assert stacked(-0.3 * MM, 8 * MM) == []
    assert stacked(-0.3 * MM, 0.0) == [(1, 0)]


def test_a_walls_margin_is_eulers_and_less_under_a_corner():
    plate, along = plate_of(HEKI, (10e-3, 10e-3)), np.linspace(-31, 31, 400) * MM

    def factor(places, sign=1):
        ends = np.array([(end * 44 * MM, y) for end in (-1, 1) for y in places])
        return buckling_factor(plate, ends, sign * np.sign(ends) * (-1, 0) / len(places), up=0)

    assert 0.72 < factor(along) < 0.79
    assert factor(along[-1:]) < 0.9 * factor(along)
    assert factor(along, sign=-1) > 1000
