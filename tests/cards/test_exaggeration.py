import numpy as np
import pytest

from castle_sim.cards.bends import bent_points
from castle_sim.cards.bent_surfaces import grid_places, grid_points
from castle_sim.cards.boxes import Boxes, first_touch
from castle_sim.cards.exaggeration import describe_exaggeration, exaggerated, fastest_speeds
from castle_sim.cards.mesh import DIVISIONS, shape_mesh
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import MM
from tests.bent_cards import bent_fall, warped_floor


@pytest.fixture(scope="module")
def tower():
    replay = bent_fall()
    return [card_shape(card.kind, replay.stock) for card in replay.cards], replay.poses[0]


def worst_seating(shapes, poses):
    """The farthest that a floor or a tent of the tower is from just resting on the plates before it."""
    boxes = Boxes.of(shapes, poses)
    boxes, owners = boxes[~boxes.are_tabs], boxes.owners[~boxes.are_tabs]
    parts = ([0], [1, 2], [3, 4], [5], [6, 7], [8, 9], [10])
    return max(abs(first_touch(boxes[np.isin(owners, part)], boxes[owners < part[0]])[0]) for part in parts)


@pytest.mark.parametrize("kind", Kind)
def test_a_divided_mesh_is_the_same_solid(kind):
    whole, divided = (shape_mesh(card_shape(kind, Stock.of()), divisions) for divisions in (0, DIVISIONS))
    assert divided.volume == pytest.approx(whole.volume) and divided.is_watertight
    assert divided.edges_unique_length.max() < 14 * MM


def test_grid_points_are_on_the_bent_surface():
    floor = warped_floor()
    (shape,), pose = floor.shapes, floor.poses[0]
    flat = np.pad(grid_places((3, 2)).reshape(-1, 2) * shape.half_sizes[0], ((0, 0), (0, 1)))
    points = grid_points(shape.half_sizes[:1], floor.poses, (3, 2))
    assert points.reshape(-1, 3) == pytest.approx(pose.apply(bent_points(shape, pose.bend, flat)))


def test_exaggerated_cards_still_rest_on_one_another(tower):
    shapes, poses = tower
    shown = exaggerated(shapes, poses, 15).poses
    assert shown.bend[:, 2] == pytest.approx(15 * poses.bend[:, 2])
    assert (
        worst_seating(shapes, shown) < 0.5 * MM < 1.5 * MM < worst_seating(shapes, poses.bent_by(shown.bend))
    )


def test_with_0_cards_are_flat_and_with_1_as_they_are(tower):
    shapes, poses = tower
    flat = exaggerated(shapes, poses, 0).poses
    assert flat.bend is None and worst_seating(shapes, flat) < 0.1 * MM
    assert exaggerated(shapes, poses, 1).poses is poses
    assert exaggerated(shapes, flat, 10).poses is flat


def test_where_a_castle_stands_does_not_matter(tower):
    shapes, poses = tower
    frame = Poses.at((0.3, -0.2, 0.0), turned(1.0))
    here, there = exaggerated(shapes, poses, 10).poses, exaggerated(shapes, frame @ poses, 10).poses
    assert there.position == pytest.approx((frame @ here).position, abs=0.1 * MM)


def test_a_card_in_the_air_keeps_its_place_and_a_limited_bend_is_owned_up_to():
    floor = warped_floor()
    shown, is_limited = exaggerated(floor.shapes, floor.poses.shifted((0, 0, 1)), 100)
    assert shown.position == pytest.approx(floor.poses.position + np.array([0, 0, 1]))
    assert 1 < np.abs(shown.bend[0, 2]).max() / np.abs(floor.poses.bend[0, 2]).max() < 5
    assert describe_exaggeration(100, is_limited) == "Bending exaggerated up to × 100"
    assert not exaggerated(floor.shapes, floor.poses, 1.1).is_limited


def test_no_card_is_thrown_far_from_its_place(tower):
    shapes, frames = tower[0], bent_fall().poses
    speeds = fastest_speeds(bent_fall().times, frames)
    for index in range(0, len(frames), 8):
        shown = exaggerated(shapes, frames[index], 100, speeds[index]).poses
        assert np.abs(shown.position - frames.position[index]).max() < 60 * MM
    assert exaggerated(shapes, tower[1], 100, speeds.max()) == (tower[1], True)
