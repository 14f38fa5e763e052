import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Single, Tower
from castle_sim.simulation.check import check_design
from castle_sim.units import DEG
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.editing.placing import Tool
from tests.viewer.harness import Hands

STOREY = 0.084  # m


def storeys(hands, count):
    for storey in range(count):
        hands.click_point((0.004, -0.003, storey * STOREY))
    return hands.mode.document


@pytest.mark.slow
def test_rough_clicks_build_exactly_the_standard_tower(empty):
    document = storeys(empty, 3)
    empty.key("3", "c")
    empty.click_point((0.01, 0.01, 3 * STOREY))
    empty.key("2")
    empty.click_point((-0.005, 0.004, 3 * STOREY))
    built = document.draft.castle
    standard = drawn((Tower(3),), built.stock)
    assert np.allclose(built.poses.position, standard.poses().position, atol=2e-5)
    assert document.cards_left() == {
        Kind.LARGE_YANEGAE: 15,
        Kind.SMALL_YANEGAE: 17,
        Kind.GAMEN: 12,
        Kind.HEKI: 88,
    }
    empty.mode.study.wait()
    statics = check_design(document.draft.scenario, statics_only=True).strength
    assert empty.mode.study.strength.min_g == statics.min_g


def test_a_tent_snaps_to_the_simegu_in_the_direction_chosen(empty):
    empty.key("3")
    empty.click_point((0, 0, 0))
    empty.key("2")
    empty.point_at((0.04, 0.01, 0))
    (tent,) = empty.mode.placer.ghost.parts
    assert (tent.at, tent.turn) == ((0.0325, 0.0), 0.0)
    empty.key("r")
    assert empty.mode.placer.ghost.parts[0].turn == pytest.approx(90 * DEG)
    empty.key("g")
    assert empty.mode.placer.ghost.parts[0].at == pytest.approx((0.04, 0.01), abs=0.0011)


@pytest.mark.parametrize(("tool", "point"), [("3", (0.115, -0.02, 0)), ("2", (0.03, -0.04, 0))])
def test_a_part_that_does_not_fit_is_red_and_refused(empty, tool, point):
    document = storeys(empty, 2)
    empty.key(tool)
    empty.point_at(point)
    ghost = empty.mode.placer.ghost
    assert ghost.problem and ghost.cards.tints[0, 0] > ghost.cards.tints[0, 1]
    empty.click_point(point)
    assert len(document.draft.plan) == 6 and ghost.problem in empty.viewer.message.text


def test_a_veto_refuses_a_part_that_fits(empty):
    empty.mode.placer.veto = lambda parts: "Not your turn."
    assert not storeys(empty, 1).draft.plan
    assert "Not your turn." in empty.viewer.message.text


def test_a_floor_bridges_two_tents(empty):
    empty.key("2", "g")
    for x in (-0.04, 0.04):
        empty.click_point((x, -0.06, 0))
    empty.key("3", "c", "c", "g")
    empty.click_point((0.005, -0.06, STOREY))
    castle = empty.mode.document.draft.castle
    assert castle.cards[4].kind is Kind.GAMEN
    assert {castle.cards[wall].piece for wall in castle.structure.supports[4]} == {0, 1}


@pytest.mark.parametrize("kind", [Kind.HEKI, Kind.GAMEN])
def test_a_single_card_tips_until_it_touches_and_loads_again(empty, kind, tmp_path):
    document = storeys(empty, 1)
    empty.mode.placer.choose(Tool.CARD, kind)
    empty.key("r", "r")
    empty.point_at((0.25, 0, 0))
    assert empty.mode.placer.ghost.remark == "Lies flat"
    empty.click_point((0.095, 0, 0))
    assert isinstance(document.draft.plan[-1], Single)
    assert document.draft.castle.structure.upright[5] and document.draft.castle.structure.castles == 1
    document.save(tmp_path / "leaning.yaml")
    assert castle_sim.stand(tmp_path / "leaning.yaml", seconds=0.1).cards == 6


def test_removing_takes_what_rests_on_the_part_and_can_be_undone(empty):
    document = storeys(empty, 3)
    whole = document.draft.plan
    document.remove(6)
    assert document.draft.plan == (*whole[:4], whole[5])
    empty.key("ctrl+z")
    assert document.draft.plan == whole
    empty.key("ctrl+y", "ctrl+y")
    assert len(document.draft.plan) == 5


def test_a_new_edit_ends_the_redo_history(empty):
    document = storeys(empty, 2)
    empty.key("ctrl+z", "ctrl+z", "ctrl+z")
    assert not document.draft.plan and document.can_redo
    storeys(empty, 1)
    assert not document.can_redo


def test_an_edited_scenario_keeps_its_other_keys(tmp_path):
    scenario = castle_sim.load({"seed": 7, "stock": {"friction": 0.4}, "castle": {"storeys": 1}})
    hands = Hands(make_viewer(scenario))
    hands.click_button("Build")
    hands.mode.document.remove(6)
    hands.mode.document.save(tmp_path / "edited.yaml")
    saved = castle_sim.load(tmp_path / "edited.yaml")
    assert (saved.seed, saved.stock.friction, len(saved.castle.parts)) == (7, 0.4, 4)


def test_nothing_is_overwritten_without_asking(empty, tmp_path):
    theirs = tmp_path / "castle.yaml"
    theirs.write_text("# precious")
    document = storeys(empty, 1)
    empty.key("ctrl+s", "enter", "enter")
    assert theirs.read_text() == "# precious" and empty.viewer.dialog.title == "Replace the file?"
    empty.click_button("Replace")
    assert not document.is_unsaved and len(castle_sim.load(theirs).castle.parts) == 3
    empty.key("ctrl+s", "enter")
    assert empty.viewer.dialog is None, "its own save is replaced without a question"
    theirs.write_text("# edited since")
    empty.key("ctrl+s", "enter")
    assert empty.viewer.dialog.title == "Replace the file?"


@pytest.mark.parametrize("name", [" ", "nowhere/a.yaml", ".", "x" * 300, "~nobody-at-all/a"])
def test_a_bad_name_keeps_the_work_and_the_window(empty, name, tmp_path):
    document = storeys(empty, 1)
    empty.key("ctrl+q", "enter")
    empty.viewer.dialog.type(name)
    empty.key("enter")
    assert empty.viewer.dialog.problem and document.is_unsaved and not empty.viewer.is_closed
    assert not list(tmp_path.iterdir())
    empty.key("escape", "ctrl+q", "enter", "enter")
    assert empty.viewer.is_closed and (tmp_path / "castle.yaml").exists()
