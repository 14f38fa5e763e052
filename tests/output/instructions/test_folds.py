"""Folded cards in a booklet and on printed sheets. The expected figures are worked out from the folds."""

import math
import re

import pytest

import castle_sim
from castle_sim.output.export import printing
from castle_sim.output.fold_marks import AWAY, TOWARDS
from castle_sim.report.diagram import Lettering, Polyline

HOOK = {"size_mm": [100, 60], "folds": [{"at_mm": 20, "angle_deg": 90}, {"at_mm": 70, "angle_deg": -60}]}


def texts(*parts):
    booklet = castle_sim.instructions({"cards": {"hook": HOOK}, "castle": {"parts": parts}, "bending": False})
    return booklet, [move.text for step in booklet.steps for move in step.moves]


def test_it_says_where_and_which_way_to_fold():
    booklet, (text,) = texts({"column": {"card": "hook"}})
    words = booklet.to_dict()["folding"]["hook"]
    assert "towards you at 20 mm, to 90°; and away from you at 70 mm, to 120°" in words
    apart = math.hypot(20 + 30 * math.cos(math.pi / 6), 50 + 30 * math.sin(math.pi / 6))
    assert float(re.search(r"([\d.]+) mm apart", words)[1]) == pytest.approx(apart, abs=0.25)
    assert "the edge that you measured from at the front left" in text


# A corner's first panel runs to the right and its second to the back, so it is open to the back left.
@pytest.mark.parametrize(("turn", "way"), [(0, "back left."), (135, "front."), (-90, "back right.")])
def test_a_column_is_told_by_its_open_side(turn, way):
    assert texts({"column": {"card": "corner", "turn_deg": turn}})[1][0].endswith(f"open to the {way}")


def test_columns_are_measured_between_their_sides():
    booklet, (_, second) = texts(*({"column": {"card": "corner", "at_mm": [x, 0]}} for x in (0, 60)))
    assert booklet.steps[0].title == "Stand 2 columns"
    assert float(re.search(r"gap of ([\d.]+) mm", second)[1]) == pytest.approx(60 - 38, abs=0.5)


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"tent": {"card": "corner"}}, "as a tent on the table, ridge running front to back"),
        ({"floor": {"card": "channel", "turn_deg": 90}}, "folds running left to right, with both edges up"),
    ],
)
def test_a_folded_card_that_lies_is_told_by_its_folds(part, said):
    assert said in texts(part)[1][0]


def test_the_bundled_bridges_make_a_booklet_with_a_chapter_for_each_fold(tmp_path):
    castle_sim.instructions(castle_sim.load("bridges", {"bending": False}), page := tmp_path / "steps.html")
    assert all(title in page.read_text("utf-8") for title in ("Fold 4 pier cards", "Fold 1 fan card"))


def test_a_printed_card_has_its_folds_at_true_size(tmp_path, monkeypatch):
    pages = []
    monkeypatch.setattr(printing.PdfFile, "add_page", lambda file, page: pages.append(page))
    scenario = {"cards": {"hook": HOOK}, "castle": {"parts": [{"column": {"card": "hook"}}]}}
    castle_sim.export(scenario, tmp_path / "cards.pdf")
    art, *marks = pages[0].marks
    lines = [mark for mark in marks if isinstance(mark, Polyline)]
    # The card is turned, to fit more on a sheet, so its left edge is at the bottom.
    towards, away = (next(one for one in lines if one.dashes == dashes) for dashes in (TOWARDS, AWAY))
    assert art.y + art.height - towards.points[:, 1] == pytest.approx([20, 20])
    assert art.y + art.height - away.points[:, 1] == pytest.approx([70, 70])
    words = {mark.text for mark in marks if isinstance(mark, Lettering)}
    assert {"90°", "120°", "Fold away from you, to the angle shown"} <= words
    assert not any("Simegu" in text for text in words)
