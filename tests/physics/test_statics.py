import math

import numpy as np
import pytest

from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics import statics
from castle_sim.physics.equilibrium import distinct, equilibrium
from castle_sim.physics.world import TABLE, Contacts
from castle_sim.units import G

BODY = Shape.of(Poses.at((0, 0, 0))[None], np.array([[0.05, 0.05]]), 0.001, 1.0)
CORNERS = [(x, y) for x in (-0.02, 0.02) for y in (-0.01, 0.01)]


def feet(places):
    count = len(places)
    points, up = np.column_stack([places, np.zeros(count)]), np.tile([0.0, 0.0, 1.0], (count, 1))
    return Contacts(np.zeros(count, int), np.full(count, TABLE), points, up, np.zeros(count), 0 * up)


def stool(friction=1.0, x=0.0, places=CORNERS):
    """A body 100 mm above its feet."""
    pose = Poses.at((x, 0, 0.1))[None]
    return equilibrium([BODY], pose, feet(places), np.full(len(places), friction), np.array([0]))


@pytest.mark.parametrize(("degrees", "limit"), [(0, 0.25), (180, 0.15), (90, 0.1), (45, 0.1 * math.sqrt(2))])
def test_a_body_tips_away_from_the_acceleration_at_its_lever_arm_over_its_height(degrees, limit):
    found = statics.limit(stool(x=0.005), math.radians(degrees), most=1.0)
    assert found.g == pytest.approx(limit)
    assert found.giving_way.all()


@pytest.mark.parametrize(("degrees", "share"), [(0, 1.0), (45, 1.0), (22.5, math.cos(math.pi / 8))])
def test_it_slides_at_its_friction_or_a_little_under(degrees, share):
    assert statics.limit(stool(0.05), math.radians(degrees), most=1.0).g == pytest.approx(0.05 * share)


@pytest.mark.parametrize(("x", "falls"), [(0.0199, False), (0.0201, True)])
def test_it_stands_only_over_its_feet(x, falls):
    assert statics.unsupported(stool(x=x)).tolist() == [falls]


@pytest.mark.parametrize(("x", "shares"), [(0.01, [1 / 12, 7 / 12, 4 / 12]), (0.018, [0, 0.9, 0.1])])
def test_resting_forces_are_those_of_springs_that_cannot_pull(x, shares):
    forces = statics.resting_forces(stool(0.0, x, [(-0.02, 0), (0.02, 0), (0, 0)]))
    assert forces[:, 2] / (BODY.mass * G) == pytest.approx(shares, abs=1e-3)


def test_contacts_that_nearly_coincide_are_one():
    assert len(distinct(feet([(0, 0), (0.0001, 0), (0.01, 0)])).first) == 2
