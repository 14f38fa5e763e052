from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.output.export.printing import FOOTER, MARGIN, lay_out
from castle_sim.report.diagram import PAPERS

sizes = st.tuples(st.floats(10, 240), st.floats(10, 190))


def cards_of(kinds):
    return [Card(number, kind, int(kind is Kind.HEKI), "", number) for number, kind in enumerate(kinds)]


@given(st.lists(st.sampled_from(Kind), max_size=30), sizes, sizes, st.sampled_from(list(PAPERS.values())))
def test_every_card_is_placed_once_inside_the_margins_and_clear_of_the_rest(kinds, heki, gamen, paper):
    stock = Stock.of(heki_mm=heki, gamen_mm=gamen)
    sheets = lay_out(stock, cards_of(kinds), paper)
    assert sorted(slot.card.id for slots in sheets for slot in slots) == list(range(len(kinds)))
    for slots in sheets:
        boxes = []
        for slot in slots:
            half = 500 * np.array(stock.size(slot.card.kind))[:: -1 if slot.is_turned else 1]
            middle = np.array([slot.x, slot.y])
            low, high = middle - half, middle + half
            assert (low + 1e-5 >= (MARGIN, MARGIN)).all()
            assert (high - 1e-5 <= (paper.width - MARGIN, paper.height - MARGIN - FOOTER)).all()
            boxes.append((low, high))
        for (low, high), (other_low, other_high) in combinations(boxes, 2):
            assert (low > other_high).any() or (other_low > high).any()


@pytest.mark.parametrize(("kind", "count"), [(Kind.HEKI, 8), (Kind.LARGE_YANEGAE, 4)])
def test_cards_are_turned_to_save_paper(kind, count):
    assert len(lay_out(Stock.of(), cards_of([kind] * count), PAPERS["a4"])) == 1


def test_a_card_is_never_shrunk_to_fit():
    with pytest.raises(InputError, match="Gamen of 300 × 200 mm does not fit on A4"):
        lay_out(Stock.of(gamen_mm=(300, 200)), cards_of([Kind.GAMEN]), PAPERS["a4"])
