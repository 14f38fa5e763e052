import numpy as np

from castle_sim.building.bodies import NOT_A_CARD
from castle_sim.building.builder import Builder
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Floor, Tent
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import TABLE
from castle_sim.simulation.events import run_script
from castle_sim.simulation.pull import PullScript, after_pull
from castle_sim.simulation.stage import Stage

STOCK = Stock.of()


def karigoya(strangers):
    """Built in a world that has bodies which are no cards, far off, before and among its cards."""
    world = make_world("native", STOCK.friction, STOCK.table_friction)
    builder = Builder(STOCK, world)
    for number, part in enumerate((Floor(Kind.SMALL_YANEGAE), Tent())):
        if strangers:
            world.add(card_shape(Kind.GAMEN, STOCK), Poses.at((-1, number, STOCK.thickness / 2)))
        builder.place((part,))
    return Stage.of(builder)


def test_a_pull_is_the_same_among_bodies_that_are_not_cards():
    alone, crowded = karigoya(False), karigoya(True)
    assert (alone.bodies.numbers, crowded.bodies.numbers) == ((0, 1, 2), (1, 3, 4))
    one, other = (run_script(stage, PullScript(stage, 1), record=True) for stage in (alone, crowded))
    assert (other.verdict, other.freed, other.collapse.card) == (one.verdict, one.freed, one.collapse.card)
    assert np.allclose(other.replay.poses.position[:20], one.replay.poses.position[:20], atol=1e-4)
    assert len(after_pull(crowded, other).castle.poses) == 3
    assert np.allclose(crowded.world.poses().position[[0, 2], 0], -1)


def test_contacts_name_cards():
    stage = karigoya(True)
    contacts = stage.bodies.between_cards(stage.world.contacts())
    pairs = {tuple(sorted(pair)) for pair in zip(contacts.first, contacts.second, strict=True)}
    assert pairs == {(NOT_A_CARD, TABLE), (TABLE, 0), (0, 1), (0, 2), (1, 2)}
