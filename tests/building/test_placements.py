import pytest

from castle_sim.building.builder import drawn
from castle_sim.building.placements import Placements
from castle_sim.cards.stock import Stock
from castle_sim.castle.constructions import recognise
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Tower

BAY = 0.0325  # m


def offered(*plan):
    return Placements(drawn(plan, Stock.of()).castle())


def test_a_tent_fits_every_free_seat_and_an_outer_one_leaves_the_far_bay_free():
    bare = offered(Floor())
    assert len(bare.free_seats) == len(bare.seats) > 4
    assert all(bare.tried((place.tent(),)).problem is None for place in bare.free_seats)
    assert [place.at for place in offered(Floor(), Tent(at=(-BAY, 0))).free_seats] == [(BAY, 0)] * 2


def test_a_tent_in_the_middle_blocks_every_seat_of_its_floor():
    middle = next(place for place in offered(Floor()).free_seats if place.at == (0, 0))
    places = offered(Floor(), middle.tent())
    assert {places.blocker(seat) for seat in places.seats} <= {1, 2}
    assert places.nested_on(middle.tent()).walls == (1, 2)
    assert places.nested_on(Tent(turn=middle.turn + QUARTER_TURN)) is None


@pytest.mark.parametrize("turn", [0.0, 0.6])
def test_only_the_top_of_a_tower_is_offered_wherever_it_stands(turn):
    places = offered(Tower(2, "none", at=(0.1, -0.05), turn=turn))
    assert not places.free_seats
    (top,) = places.floor_places
    assert (top.at, top.storey) == (pytest.approx((0.1, -0.05), abs=1e-4), 2)
    roofed = offered(Tower(2, "none", at=(0.1, -0.05), turn=turn), top.floor())
    assert {(place.on, place.storey) for place in roofed.free_seats} == {((10,), 2)}
    assert all(antei.ceilings for antei in recognise(roofed.castle).antei)
