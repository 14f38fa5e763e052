import math

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.castle.rules import broken_rules
from castle_sim.output.export.printing import lay_out
from castle_sim.report.diagram import PAPERS
from castle_sim.simulation.caveats import of_bending
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.strength import strength
from castle_sim.units import DEG, GRAM, MM, G
from castle_sim.validation.castles import feet_hold

CELL = {"grid": {"cells": [1, 1]}}
THICK = {"board": {"size_mm": [70, 100], "thickness_mm": 1.5, "grammage_gsm": 900}}


def scenario(*parts, **keys):
    return castle_sim.load({"castle": {"parts": list(parts)}, **keys})


@pytest.mark.parametrize(("name", "cards", "levels"), [("pyramid", 40, 5), ("grid", 90, 2)])
def test_the_bundled_ones_stand_as_one_castle_with_no_antei_advice(name, cards, levels):
    stage = set_up(castle_sim.load(name))
    castle = stage.castle
    assert not stage.fallen.any() and stage.notes == () and broken_rules(castle) == []
    assert (castle.kit["poker"], castle.levels, castle.structure.castles) == (cards, levels, 1)


@pytest.mark.parametrize("card", ["poker", "bridge", "heki", "gamen", "board"])
@pytest.mark.parametrize("part", [{"pyramid": {"levels": 2}}, {"grid": {"cells": [2, 1], "storeys": 2}}])
def test_any_card_is_laid_out_with_no_fault_and_no_overlap(part, card):
    ((name, keys),) = part.items()
    loaded = scenario({name: {**keys, "card": card, "turn_deg": 25}}, cards=THICK)
    builder = drawn(loaded.to_plan(), loaded.to_stock())
    boxes, thickness = builder.boxes(), builder.castle().shapes[0].thickness
    assert builder.faults == [] and builder.castle().levels == 2
    for one in range(len(builder.cards)):  # Square corners may overlap where rounded ones would not.
        assert deepest_overlap(boxes[boxes.owners == one], boxes[boxes.owners != one])[0] < 0.1 * thickness


def test_a_flat_card_that_touches_the_foot_of_a_wall_adds_no_level():
    castle = set_up(castle_sim.load("pyramid", {"seed": 18, "hand": "shaky"})).castle
    walls = [card for card in castle.cards if castle.structure.upright[card.id]]
    assert [f"row {castle.structure.level[wall.id]}" for wall in walls] == [wall.part[-5:] for wall in walls]


def test_a_thick_tent_is_seated_between_thin_simegu():
    loaded = scenario("floor", {"tent": {"card": "board"}}, cards=THICK)
    builder = drawn(loaded.to_plan(), loaded.to_stock())
    feet = Boxes.of(builder.castle().shapes[1:], builder.poses()[1:]).bounds[1][:, 0].max()
    heki = 88 * MM * math.sin(18 * DEG) + 0.3 * MM * math.cos(18 * DEG)
    assert builder.faults == [] and feet == pytest.approx(heki, abs=0.01 * MM)


def test_a_pyramid_needs_the_table_friction_of_the_hand_calculation():
    # Each bottom wall bears its own weight, and a quarter of the three cards above.
    least = math.tan(18 * DEG) * (0.75 + 0.5) / (0.75 + 1)
    assert feet_hold("native", 2, 1.03 * least) and not feet_hold("native", 2, 0.97 * least)


def test_the_statics_use_each_kinds_own_friction():
    castle = set_up(scenario(CELL, cards={"poker": {"table_friction": 0.1}}, hand="perfect")).castle
    assert castle.table_friction == 0.1 and 0.03 < strength(castle, 1).min_g <= 0.1


def test_a_weight_loads_the_cards_but_is_not_one(tmp_path):
    loaded = scenario(CELL, {"weight": {"grams": 7.5}})
    found = castle_sim.check(loaded, statics_only=True, directions=1)
    report = found.to_dict()
    assert (report["ok"], report["cards"], report["levels"], report["weights_grams"]) == (True, 5, 1, [7.5])
    assert report["loads_n"][4] == pytest.approx(7.5 * GRAM * G, rel=0.01) and sum(found.kit.values()) == 5
    assert [len(sheet) for sheet in lay_out(found.castle.stock, found.castle.cards, PAPERS["a4"])] == [5]
    result = castle_sim.stand(loaded, 0.1, record=True)
    castle_sim.save_replay(result.replay, tmp_path / "coin.replay")
    again = castle_sim.load_replay(tmp_path / "coin.replay")
    assert (result.cards, again.cards[5].kind.label, again.cards[0].kind) == (5, "7.5 g weight", "poker")
    assert np.allclose(again.poses.position, result.replay.poses.position, atol=1e-6)


def test_a_weight_that_drops_off_is_reported_and_is_no_fall():
    result = castle_sim.stand(scenario(CELL, {"weight": {"grams": 0.2, "at_mm": [0, 34]}}), 0.1)
    assert result.verdict == "stands"
    assert "The 0.2 g weight #5 (castle.parts[1]) fell before the event began." in result.notes


def test_with_bending_a_weight_stays_flat_and_its_floor_sags():
    stage = set_up(
        scenario(CELL, {"weight": {"grams": 7.5}}, bending=True, cards={"poker": {"thickness_mm": 0.27}})
    )
    assert "poker card's stiffness of [9.48, 4.37] mN·m is an estimate" in next(of_bending(stage))
    floor, weight = np.abs(stage.castle.poses.bend[4:, 2]).sum(axis=1)
    assert floor > 0.02 * MM and weight < floor / 1000
