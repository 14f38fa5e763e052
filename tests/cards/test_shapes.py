import numpy as np
import pytest

from castle_sim.cards.mesh import shape_mesh
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import folded_tabs, seats
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.units import DEG, MM

STOCK = Stock.of()


@pytest.mark.parametrize(("kind", "tabs"), list(zip(Kind, (12, 3, 0, 0), strict=True)))
def test_folding_tabs_moves_mass_but_adds_none(kind, tabs):
    shape = card_shape(kind, STOCK)
    assert len(shape.masses) == 1 + tabs
    assert shape.mass == pytest.approx(np.prod(STOCK.size(kind)) * 0.3)


@pytest.mark.parametrize("kind", Kind)
def test_mass_properties_match_the_mesh(kind):
    shape, mesh = card_shape(kind, STOCK), shape_mesh(card_shape(kind, STOCK))
    # A tab's mass is spread over its buried root too, which sets it 0.075 mm lower than in the mesh.
    assert shape.centre_of_mass == pytest.approx(mesh.center_mass, abs=0.003 * MM)
    assert shape.inertia == pytest.approx(
        mesh.moment_inertia * shape.mass / mesh.volume, abs=1e-3 * shape.inertia.max()
    )


def test_a_small_yanegae_seats_a_wide_tent_and_an_off_centre_one():
    wide, narrow = seats(Kind.SMALL_YANEGAE, STOCK)
    assert (wide.x, wide.lean / DEG) == pytest.approx((0, 28))
    assert (narrow.x / MM, narrow.lean / DEG) == pytest.approx((14.1, 18), abs=0.05)


@pytest.mark.parametrize(("lean", "tabs"), [(15, 12), (18, 12), (19, 10), (21, 10)])
def test_a_tab_that_would_touch_a_foot_is_left_flat(lean, tabs):
    assert len(folded_tabs(Kind.LARGE_YANEGAE, Stock.of(lean_deg=lean))) == tabs


def test_a_lean_that_puts_a_tab_off_its_card_is_refused():
    with pytest.raises(InputError, match="22° puts a Simegu off the large Yanegae"):
        card_shape(Kind.LARGE_YANEGAE, Stock.of(lean_deg=22))


def test_the_refusal_names_the_keys_that_cure_it():
    with pytest.raises(InputError, match="a smaller karigoya_lean_deg or a larger small_yanegae_mm"):
        card_shape(Kind.SMALL_YANEGAE, Stock.of(thickness_mm=2))
    assert folded_tabs(Kind.SMALL_YANEGAE, Stock.of(thickness_mm=2, karigoya_lean_deg=25))


def test_unfolded_tabs_leave_a_plain_card():
    assert len(card_shape(Kind.LARGE_YANEGAE, Stock.of(simegu_height_mm=0)).masses) == 1
