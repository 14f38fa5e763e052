from itertools import combinations

import numpy as np
import pytest

from castle_sim.cards.art import card_face
from castle_sim.cards.art.motifs import INDIGO, INK, PINE, VERMILION
from castle_sim.cards.art.walls import CREST
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError

STOCK = Stock.of()
GRAIN = 12  # How far the paper's grain and the smoothing may move a colour.


def colour_at(picture, size, x, y):
    """At a point in the card's own frame, in metres."""
    return picture.getpixel(((0.5 + x / size[0]) * picture.width, (0.5 - y / size[1]) * picture.height))


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("back", [False, True])
def test_a_picture_has_the_cards_size_and_is_always_the_same(kind, back):
    picture = card_face(kind, 1, STOCK, 2, back)
    assert picture.mode == "RGB"
    assert picture.size == tuple(round(side * 2000) for side in STOCK.size(kind))
    assert picture.tobytes() == card_face(kind, 1, STOCK, 2, back).tobytes()


def test_the_walls_differ_even_from_afar_but_their_backs_do_not():
    walls = [np.array(card_face(Kind.HEKI, value, STOCK).resize((8, 6)), float) for value in range(1, 5)]
    assert min(np.abs(one - other).mean() for one, other in combinations(walls, 2)) > 25
    assert len({card_face(Kind.HEKI, value, STOCK, back=True).tobytes() for value in range(1, 5)}) == 1


@pytest.mark.parametrize(("value", "colour"), [(1, PINE), (2, VERMILION), (3, INDIGO), (4, INK)])
def test_a_walls_crest_is_towards_its_own_x(value, colour):
    size = STOCK.size(Kind.HEKI)
    beside_the_kanji = colour_at(card_face(Kind.HEKI, value, STOCK), size, size[0] / 2 - CREST / 1000, 0.009)
    assert beside_the_kanji == pytest.approx(colour, abs=GRAIN)


def test_a_screens_sea_is_at_its_foot():
    red, _, blue = np.moveaxis(np.array(card_face(Kind.GAMEN, 0, STOCK), float), -1, 0)
    assert (blue - red)[-70:-20].mean() > 0 > (blue - red)[20:70].mean()


@pytest.mark.parametrize("kind", [Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE])
@pytest.mark.parametrize("stock", [STOCK, Stock.of(lean_deg=13, simegu_height_mm=6, simegu_width_mm=14)])
def test_every_simegu_is_red_wherever_the_stock_puts_it(kind, stock):
    picture, holes = card_face(kind, 0, stock), card_shape(kind, stock).cut_outs
    assert len(holes) >= 3
    for x0, x1, y0, y1 in holes:
        for x, y in ((x0 + 3e-4, y0 + 3e-4), (x1 - 3e-4, y1 - 3e-4)):
            assert colour_at(picture, stock.size(kind), x, y) == pytest.approx(VERMILION, abs=GRAIN)


@pytest.mark.parametrize("kind", [Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE])
def test_a_roof_with_no_simegu_has_no_red(kind):
    pixels = np.array(card_face(kind, 0, Stock.of(simegu_height_mm=0)), int)
    assert np.abs(pixels - VERMILION).max(axis=-1).min() > 2 * GRAIN


@pytest.mark.parametrize("size", [(10, 10), (10, 300), (300, 10), (400, 400)])
def test_any_size_of_wall_is_painted(size):
    stock = Stock.of(heki_mm=size, gamen_mm=size)
    for kind, value in [*((Kind.HEKI, value) for value in range(1, 5)), (Kind.GAMEN, 0)]:
        for back in (False, True):
            picture = card_face(kind, value, stock, 1, back)
            assert picture.size == size
            assert np.array(picture).max(axis=-1).min() > 5  # A new canvas is black.


@pytest.mark.parametrize("value", [0, 5])
def test_a_heki_needs_a_real_value(value):
    with pytest.raises(InputError, match="1 to 4"):
        card_face(Kind.HEKI, value, STOCK)
