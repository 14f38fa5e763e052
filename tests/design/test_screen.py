"""The quick geometry and statics, against the builder and the full statics that they stand in for."""

import math
from random import Random

import numpy as np
import pytest

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import CORNER, INDEX, QUARTER_TURN, Colonnade, Single, Tower
from castle_sim.design.genome import Buttress, Genome, Group, Storey, Symmetry
from castle_sim.design.mutations import Mutator
from castle_sim.design.outline import DesignSpace
from castle_sim.design.planning import plan_of
from castle_sim.design.screen import ReducedStatics, rough_load, rough_sway, simple_limits
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.strength import strength
from castle_sim.units import DEG, MM

STOCK = Stock.of()
KIT = dict(zip(Kind, (6, 6, 4, 34), strict=True))
SPACE = DesignSpace(STOCK, KIT)
PAIR = (Group(Kind.HEKI, 30 * MM + 0j, 0.0, Symmetry.HALF_TURN),)
ROOF = Storey((Group(Kind.GAMEN),), (), 18 * DEG)


def hut(tents=PAIR, lean=18, floors=(), roof=ROOF):
    return Genome((Storey(floors, tents, lean * DEG), roof))


@pytest.mark.parametrize("layout", ["parallel", "perpendicular"])
def test_the_small_programme_agrees_with_the_full_statics(layout):
    tower = Tower(2, "roof", layout=layout)
    outline = SPACE.outline(Genome.of_tower(tower, STOCK))
    castle = drawn((tower,), STOCK).castle()
    assert outline.height + STOCK.simegu_height == pytest.approx(castle.height, abs=0.5 * MM)
    for direction, limit in strength(castle, 4).by_direction.items():
        # Its friction pyramids have four edges where the full ones have eight.
        assert ReducedStatics(outline, STOCK).limit(direction * DEG) == pytest.approx(limit, rel=0.05)


def test_a_bare_tent_bears_what_its_ridge_does():
    outline = SPACE.outline(Genome((Storey((), (Group(Kind.HEKI),), 25 * DEG),)))
    expected = 0.6 * math.tan(25 * DEG) ** 2
    assert min(simple_limits(outline, STOCK)) == pytest.approx(expected)
    assert ReducedStatics(outline, STOCK).limit(0.0) == pytest.approx(expected)


def test_turning_a_castle_changes_none_of_its_limits():
    genome = Genome.of_tower(Tower(3, "karigoya"), STOCK)
    turned = Genome(tuple(storey._replace(turn=37 * DEG) for storey in genome.storeys))
    one, other = SPACE.outline(genome), SPACE.outline(turned)
    assert simple_limits(other, STOCK) == pytest.approx(simple_limits(one, STOCK), rel=1e-4)
    assert ReducedStatics(other, STOCK).limit(127 * DEG) == pytest.approx(
        ReducedStatics(one, STOCK).limit(QUARTER_TURN)
    )


@pytest.mark.parametrize(
    "genome",
    [
        hut(tents=(Group(Kind.HEKI),)),  # A roof on one ridge.
        hut(tents=(PAIR[0]._replace(at=20 * MM + 0j),)),  # Tents inside each other.
        hut(tents=(PAIR[0]._replace(at=45 * MM + 0j),), lean=28),  # Feet that slip on the table.
        hut(floors=(Group(Kind.HEKI),)),  # Feet off their floor.
        hut(roof=ROOF._replace(ballast=(Kind.GAMEN,) * 4)),  # Five Gamen.
        Genome((Storey((), (Group(Kind.HEKI),), 44 * DEG),)),  # All but lying flat.
        Genome((Storey((Group(Kind.LARGE_YANEGAE),), (Group(Kind.HEKI, 12j * MM),), 18 * DEG),)),  # On tabs.
    ],
)
def test_what_cannot_be_built_has_no_outline(genome):
    assert SPACE.outline(hut()) is not None
    assert SPACE.outline(genome) is None


@pytest.mark.parametrize(
    ("kit", "start"),
    [(KIT, Tower(2, "roof")), ({INDEX: 14}, Colonnade(2)), ({INDEX: 2, CORNER: 8}, Colonnade(2))],
)
def test_the_builder_finds_no_fault_in_any_mutation(kit, start):
    space = DesignSpace(STOCK, kit)
    mutator = Mutator(space, Random(3))
    outline, seen = space.outline(Genome.of_tower(start, STOCK)), set()
    for _ in range(12):
        for _ in range(8):
            outline = mutator.changed(outline.genome, may_grow=False) or outline
        builder = drawn(plan_of(outline.genome, space), STOCK)
        castle = builder.castle()
        assert builder.faults == [] and castle.levels == 2
        assert castle.height == pytest.approx(outline.height, abs=5 * MM)  # A roof's tabs stand 4 mm higher.
        assert all(used <= kit[kind] for kind, used in space.taken(castle.kit).items())
        assert Genome.from_data(outline.genome.to_data()) == outline.genome
        seen.add(outline.genome)
    assert len(seen) == 12


@pytest.mark.parametrize("card", ["corner", "channel", "triangle"])
def test_a_colonnade_is_bred_as_it_is_built_and_screened_as_the_full_statics_has_it(card):
    space, plain = DesignSpace(STOCK, {INDEX: 10}), Colonnade(2, Kind.named(card))
    outline = space.outline(Genome.of_tower(plain, STOCK))
    both = [drawn(plan, STOCK) for plan in (plan_of(outline.genome, space), (plain,))]
    bred, built = (np.sort(one.boxes().corners.reshape(-1, 3), axis=0) for one in both)
    assert bred == pytest.approx(built, abs=0.3 * MM)
    limits = strength(both[1].castle(), 4).by_direction
    for direction, limit in limits.items():
        assert ReducedStatics(outline, STOCK).limit(direction * DEG) == pytest.approx(limit, rel=0.1)
    assert min(simple_limits(outline, STOCK)) == pytest.approx(min(limits.values()), rel=0.2)


def test_buttresses_lean_on_the_castle_and_stay_up():
    genome = hut()._replace(buttresses=(Buttress(Kind.GAMEN, 0.0, 0.0, 20 * DEG, 2),))
    plan = plan_of(genome, SPACE)
    stage = set_up(load({"bending": False}).with_plan(plan))
    assert [type(part) for part in plan[-2:]] == [Single, Single] and plan[-1].hand_errors
    assert not stage.fallen.any() and not stage.castle.structure.castle_of.any()


def lattice(storeys):
    """Two narrow tents to a storey, whose feet cross both ridges below."""
    floors, tents = (Group(Kind.LARGE_YANEGAE, 0j, QUARTER_TURN),), (PAIR[0]._replace(at=21 * MM + 0j),)
    *lower, top = (Storey(floors, tents, 10 * DEG, n % 2 * QUARTER_TURN) for n in range(storeys + 1))
    return Genome((*lower, top._replace(tents=())))


@pytest.mark.parametrize(
    ("genome", "firmness", "simulated_g"),
    [(Genome.of_tower(Tower(6, "roof"), STOCK), 0.0, 0.033), (lattice(9), 1.0, 0.049)],
)
def test_the_screen_knows_what_tall_castles_of_paper_bear(genome, firmness, simulated_g):
    outline = DesignSpace(STOCK, {Kind.HEKI: 36, Kind.LARGE_YANEGAE: 10}).outline(genome)
    assert outline.joints[0].firmness == pytest.approx(firmness, abs=0.01)
    assert min(simple_limits(outline, STOCK, bending=True)) == pytest.approx(simulated_g, rel=0.15)


def test_floors_that_bend_would_sway_an_unturned_tower_and_not_a_turned_one():
    space = DesignSpace(STOCK, {Kind.HEKI: 28, Kind.LARGE_YANEGAE: 8})
    low, high, turned = (
        rough_sway(space.outline(Genome.of_tower(Tower(storeys, "roof", is_turned), STOCK)), STOCK)
        for storeys, is_turned in ((3, False), (7, False), (7, True))
    )
    assert turned < low < 0.1 and high > 0.5


def test_ballast_stiffens_a_roof_until_its_own_weight_costs_more():
    space = DesignSpace(STOCK, {Kind.HEKI: 210, Kind.GAMEN: 1})
    huts = (hut(roof=ROOF._replace(ballast=(Kind.HEKI,) * cards)) for cards in (0, 50, 200))
    bare, some, pile = (rough_load(space.outline(one), STOCK) for one in huts)
    assert some > max(bare, pile)
