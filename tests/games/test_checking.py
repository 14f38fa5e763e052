import pytest

import castle_sim
from castle_sim.errors import InputError

UNTURNED = {"castle": {"storeys": 4, "quarter_turn": False}}


def check(*parts, **keys):
    return castle_sim.check({"castle": {"parts": list(parts)}, **keys}, directions=1)


def test_a_rigid_siote_meets_its_goal():
    found = castle_sim.check(castle_sim.load("siote", {"bending": False}), "siote").to_dict()
    assert (found["ok"], found["problems"], found["advice"], found["levels"]) == (True, [], [], 5)
    assert found["kit"] == {"large_yanegae": 4, "small_yanegae": 1, "gamen": 0, "heki": 18}
    assert found["height_mm"] == pytest.approx(414, abs=0.5)
    limit = found["limit_g"]
    assert list(limit["by_direction"]) == [str(degrees) for degrees in range(0, 360, 45)]
    assert (limit["direction_deg"], limit["min"]) == (90, min(limit["by_direction"].values()))
    assert found["gives_way"][0]["level"] == 1 and len(found["loads_n"]) == 23


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kentikussi", "keudzyou", "yakata", "kitzune"])
def test_a_preset_meets_the_goal_of_its_variant(name):
    found = castle_sim.check(name, name, directions=1, statics_only=True)
    assert (found.problems, found.advice) == ((), ())


@pytest.mark.parametrize(
    ("variant", "problems", "advice"), [(None, 0, 3), ("namatsu", 0, 3), ("siote", 3, 0)]
)
def test_the_antei_rules_bind_only_where_a_goal_names_antei(variant, problems, advice):
    found = castle_sim.check(UNTURNED, variant, directions=1, statics_only=True)
    assert (len(found.problems), len(found.advice), found.ok) == (problems, advice, not problems)


def test_a_variants_kit_and_goal_are_problems():
    assert "too many" in castle_sim.check("nanatsu", "siote", directions=1, statics_only=True).problems[0]
    assert "6 Antei" in castle_sim.check("siote", "nanatsu", directions=1, statics_only=True).problems[0]


def test_an_unknown_variant_is_refused():
    with pytest.raises(InputError, match="siote"):
        castle_sim.check("siote", "siotte")


@pytest.mark.slow
def test_the_answer_is_about_the_design_unless_the_scenarios_own_hand_is_asked_for():
    scenarios = [{"castle": {"storeys": 2}, "hand": "shaky", "seed": seed} for seed in (1, 2)]
    one, other = (castle_sim.check(scenario, directions=4) for scenario in scenarios)
    assert one.to_dict() == other.to_dict() and one.hand == "perfect"
    own = castle_sim.check(scenarios[0], directions=4, own_hand=True)
    assert own.hand == "shaky" and own.limit_g != one.limit_g


def test_a_floor_off_its_ridge_is_a_problem_that_names_it():
    found = check({"tent": {}}, {"floor": {"at_mm": [20, 0]}}, bending=False)
    assert found.problems[0].startswith("castle.parts[1]: the large Yanegae is not balanced")
    assert found.problems[1] == "It does not stand: large Yanegae #2 (castle.parts[1]) falls."
    assert (found.stands, found.limit_g["min"]) == (False, 0)


@pytest.mark.parametrize("height", [5, 300])
def test_a_card_in_mid_air_is_a_problem_however_far_it_drops(height):
    found = check({"tower": {"storeys": 1}}, {"card": {"position_mm": [200, 0, height]}})
    assert found.problems[0].startswith("castle.parts[1]: this Heki is in mid-air")
    assert found.to_dict()["castles"][0]["stands"]


def test_cards_inside_each_other_are_refused():
    with pytest.raises(InputError, match=r"parts\[1\].*inside Heki #0"):
        check({"card": {}}, {"card": {}})


def test_a_floor_must_balance_before_a_later_card_weighs_it_down():
    overhang = [{"tent": {"at_mm": [x, 0]}} for x in (-60, 0)] + [
        {"floor": {"card": "gamen", "at_mm": [1, 0]}}
    ]
    counterweight = {"floor": {"card": "gamen", "at_mm": [-30, 0]}}
    assert (
        check(*overhang, counterweight).problems[0].startswith("castle.parts[2]: the Gamen is not balanced")
    )


def test_a_heap_alone_has_nothing_to_fall():
    found = check({"heap": {"count": 3}})
    assert (found.ok, found.levels, found.to_dict()["castles"]) == (True, 0, [])
