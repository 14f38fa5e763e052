"""What the `World` protocol promises, on both engines."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from castle_sim.building.settling import rest
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import TABLE, DivergedError, Grip, Load, SupportMotion
from castle_sim.units import MM, G

STOCK = Stock.of()
HEKI, SMALL = card_shape(Kind.HEKI, STOCK), card_shape(Kind.SMALL_YANEGAE, STOCK)


def pile(engine, count, friction=0.6, table_friction=0.5):
    world = make_world(engine, friction, table_friction)
    for layer in range(count):
        world.add(HEKI, Poses.at((0, 0, (layer + 0.5) * STOCK.thickness), turned(0.3 * layer)))
    rest(world, 0.05)
    return world


def push(world, g, seconds):
    return world.step(SupportMotion.accelerating(np.tile([g * G, 0, 0], (round(seconds / world.step_s), 1))))


def test_a_pose_reads_back_as_it_was_given(engine):
    pose = Poses.at((0.1, -0.2, 0.3), turned(1.0) @ turned(0.4, axis=0))
    world = make_world(engine, 0.6, 0.5)
    assert [world.add(HEKI, pose.shifted((1, 0, 0))), world.add(SMALL, pose)] == [0, 1]
    assert world.poses().position[1] == pytest.approx(pose.position)
    assert world.poses().rotation[1] == pytest.approx(pose.rotation)


def test_contact_forces_carry_the_weight_above(engine):
    contacts = pile(engine, 3).contacts()
    on_table = contacts.force[contacts.second == TABLE].sum(axis=0)
    on_top = contacts.force[contacts.first == 2].sum(axis=0) - contacts.force[contacts.second == 2].sum(
        axis=0
    )
    assert on_table[2] == pytest.approx(3 * HEKI.mass * G, rel=0.01)
    assert on_top[2] == pytest.approx(HEKI.mass * G, rel=0.01)


def test_friction_shows_in_the_contact_forces(engine):
    world = pile(engine, 1)
    push(world, 0.3, 0.05)
    assert world.contacts().force.sum(axis=0)[0] == pytest.approx(0.3 * HEKI.mass * G, rel=0.02)


def test_cards_and_table_have_their_own_friction(engine):
    world = pile(engine, 2, friction=0.2, table_friction=0.8)
    push(world, 0.4, 0.1)
    assert world.velocities()[:, 0] == pytest.approx([0, -0.2 * G * 0.1], abs=0.004)


def test_the_table_grips_frictionless_cards(engine):
    world = pile(engine, 1, friction=0.0)
    push(world, 0.4, 0.1)
    assert abs(world.poses().position[0, 0]) < 0.001 * MM


def test_a_removed_card_keeps_its_number_and_holds_nothing_up(engine):
    world = pile(engine, 2)
    before = world.poses().position
    world.remove(0)
    rest(world, 0.05)
    assert world.poses().position[0] == pytest.approx(before[0])
    assert world.poses().position[1, 2] == pytest.approx(STOCK.thickness / 2, abs=0.005 * MM)
    assert set(world.contacts().first) == {1}
    assert world.add(HEKI, Poses.at((1, 0, 1))) == 2


def test_a_grip_drags_a_card_with_the_force_of_friction(engine):
    world, edge = pile(engine, 1), np.array([44 * MM, 0, 0])
    world.hold(Grip(0, edge, world.poses()[0].apply(edge), np.array([0.01, 0, 0])))
    forces = world.step(SupportMotion.at_rest(round(1 / world.step_s)), frames=100).grip_force
    assert world.poses().position[0, 0] == pytest.approx(10 * MM, abs=0.1 * MM)
    # The spring rings, by as much as the grip's speed times the root of its stiffness and the card's mass.
    assert forces[50:].max() == pytest.approx(0.5 * HEKI.mass * G, abs=0.01 * (200 * HEKI.mass) ** 0.5 * 1.05)


def test_a_grip_never_exceeds_its_limit(engine):
    world, limit = pile(engine, 1), 0.4 * HEKI.mass * G
    world.hold(Grip(0, np.zeros(3), world.poses().position[0], np.array([0.1, 0, 0]), max_force=limit))
    assert push(world, 0, 0.2).grip_force[0] == pytest.approx(limit)
    assert abs(world.poses().position[0, 0]) < 0.001 * MM


def test_two_hands_lift_a_card_and_let_go_one_at_a_time(engine):
    world, ends = pile(engine, 1), np.array([(-44 * MM, 0, 0), (44 * MM, 0, 0)])
    for hand, end in zip((3, 7), ends, strict=True):
        world.hold(Grip(0, end, world.poses()[0].apply(end), np.array([0, 0, 0.02])), hand)
    rest(world, 0.5)
    assert world.poses()[0].apply(ends)[:, 2] == pytest.approx([10 * MM, 10 * MM], abs=0.4 * MM)
    world.hold(None, 3)
    rest(world, 0.5)
    assert world.poses()[0].apply(ends)[:, 2] == pytest.approx([0, 20 * MM], abs=0.4 * MM)


def test_loads_add_up_and_turn_a_body_about_its_centre_of_mass(engine):
    world, pose, seconds = make_world(engine, 0.6, 0.5), Poses.at((0, 0, 1), turned(0.7)), 0.02
    world.add(SMALL, pose)
    force, point, torque = np.array([0.01, 0.02, 0.0]), np.array([0.03, 0.0, 0.0]), np.array([0, 0, -2e-4])
    world.push([Load(0, force, point), Load(0, np.array([0, 0, SMALL.mass * G]), torque=torque)])
    rest(world, seconds)
    turning = torque + np.cross(pose.rotation @ (point - SMALL.centre_of_mass), force)
    spin = np.linalg.solve(pose.rotation @ SMALL.inertia @ pose.rotation.T, turning * seconds)
    assert world.velocities()[0, :3] == pytest.approx(force / SMALL.mass * seconds, abs=1e-6)
    assert world.velocities()[0, 3:] == pytest.approx(spin, abs=0.05 * np.linalg.norm(spin))
    world.push([])
    rest(world, seconds)
    assert world.velocities()[0, 2] == pytest.approx(-G * seconds)


def test_each_body_has_its_own_material(engine):
    world = make_world(engine, 0.9, 0.9)
    for x, layer, material in [(0, 0, None), (1, 0, Material(0.9, 0.2)), (0, 1, Material(0.1, 0.9))]:
        world.add(HEKI, Poses.at((x, 0, (layer + 0.5) * STOCK.thickness)), material)
    rest(world, 0.05)
    world.restore(world.save())
    push(world, 0.5, 0.1)
    assert world.velocities()[:, 0] / (G * 0.1) == pytest.approx([0, 0.2 - 0.5, 0.3 - 0.5], abs=0.01)


@pytest.mark.parametrize("height", [0.1, 0.31, 0.5, 0.77, 2.0])
def test_a_card_dropped_flat_on_another_stays_on_top(engine, height):
    world = pile(engine, 1)
    world.add(HEKI, Poses.at((0, 0, height)))
    rest(world, 1.2)
    assert world.poses().position[:, 2] / STOCK.thickness == pytest.approx([0.5, 1.5], abs=0.1)


def test_a_restored_world_runs_as_it_did(engine):
    world = pile(engine, 1, table_friction=0.3)
    push(world, 0.6, 0.05)
    saved = world.save()
    first = push(world, 0.45, 0.1).poses.position
    world.add(HEKI, Poses.at((0, 0, 0.1)))
    for _ in range(2):
        world.restore(saved)
        again = push(world, 0.45, 0.1).poses.position
        assert again == pytest.approx(first, abs=0 if engine == "native" else 0.2 * MM, rel=0)


def test_a_free_body_moves_alike_seen_from_a_turning_support(engine):
    """The support spins up about a slanted axis; undoing its turn must give the motion in the room."""
    axis, start_speed, rate, seconds = np.array([1.0, 2.0, 2.0]) / 3, 1.0, 4.0, 0.3
    pose, twist = Poses.at((0.2, 0.1, 1.0), turned(0.5, axis=1)), np.array([0.3, 0, 0, 2.0, -1.0, 3.0])
    worlds = [make_world(engine, 0.6, 0.5) for _ in range(2)]
    frame_twist = np.concatenate([np.cross(start_speed * axis, pose.position), start_speed * axis])
    for world, velocity in zip(worlds, (twist, twist - frame_twist), strict=True):
        world.move(world.add(HEKI, pose), pose, velocity)
    times = (np.arange(round(seconds / worlds[0].step_s)) + 0.5) * worlds[0].step_s
    none = np.zeros((len(times), 3))
    worlds[0].step(SupportMotion(none, none, none))
    worlds[1].step(SupportMotion(none, np.outer(start_speed + rate * times, axis), none + rate * axis))
    support = Poses.at(
        (0, 0, 0), Rotation.from_rotvec((start_speed * seconds + rate * seconds**2 / 2) * axis).as_matrix()
    )
    in_room = support @ worlds[1].poses()
    assert in_room.position == pytest.approx(worlds[0].poses().position, abs=1.5 * MM)
    # Both are first order in the step; leaving out any one inertial term errs by ten times as much.
    assert in_room.rotation == pytest.approx(worlds[0].poses().rotation, abs=0.015)


def test_a_tumbling_card_keeps_its_angular_momentum(engine):
    world, pose = make_world(engine, 0.6, 0.5), Poses.at((0, 0, 5))
    world.move(world.add(HEKI, pose), pose, np.array([0, 0, 0, 3.0, 20.0, 3.0]))
    before = HEKI.inertia @ world.velocities()[0, 3:]
    rest(world, 0.5)
    axes = world.poses().rotation[0]
    after = axes @ HEKI.inertia @ axes.T @ world.velocities()[0, 3:]
    assert np.linalg.norm(after - before) < 0.02 * np.linalg.norm(before)


def test_numbers_that_are_not_finite_are_reported(engine):
    with pytest.raises(DivergedError):
        push(pile(engine, 2), np.nan, 0.01)


def test_frames_must_divide_the_steps(engine):
    with pytest.raises(ValueError, match="do not divide"):
        pile(engine, 1).step(SupportMotion.at_rest(10), frames=3)


def test_an_unknown_engine_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean bullet"):
        make_world("bulet", 0.6, 0.5)
