import pytest

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor
from castle_sim.games.goals import variant_problems
from castle_sim.games.variants import load_variant
from castle_sim.scenario import load


def problems(variant, castle, keep=lambda part: True):
    scenario = load({"castle": castle})
    built = drawn(tuple(filter(keep, scenario.to_plan())), scenario.to_stock()).castle()
    return " ".join(variant_problems(built, load_variant(variant)))


@pytest.mark.parametrize("name", ["siote", "nanatsu", "issyo", "kentikussi", "keudzyou", "yakata", "kitzune"])
def test_each_preset_meets_its_own_variant(name):
    assert problems(name, {"preset": name}) == ""


@pytest.mark.parametrize(
    ("variant", "castle", "expected"),
    [
        ("siote", {"storeys": 3}, "The goal is 4 Antei, one on another, and the tallest stack has 3"),
        ("siote", {"storeys": 4, "cap": "none"}, "The top Antei has no ceiling"),
        ("nanatsu", {"storeys": 6, "cap": "roof"}, "The tower has no cap"),
        ("siote", {"storeys": 5}, "It uses 22 Heki, and Siote allows 18: 4 too many"),
        ("kentikussi", {"storeys": 9}, "two side towers of 3 Karigoya, and the castle has 0"),
        ("namatsu", {"storeys": 1}, "at least 3 levels, and the castle has 2"),
        ("keudzyou", {"storeys": 1}, "these are left: 17 large Yanegae"),
        ("keudzyou", {"parts": [{"tent": {}}, {"tent": {"at_mm": [200, 0]}}]}, "is not joined to it"),
        ("saiten", {"storeys": 6}, "It uses 14 fours, and the deck has 12"),
        ("idzzi", {"parts": [{"tent": {"values": [1, 3]}}]}, "on level 1, but threes go only on level 3"),
        ("keudzyou", {"parts": [{"pyramid": {"levels": 1}}]}, "It uses 2 poker cards, and Keudzyou allows 0"),
        ("siote", {"parts": [{"floor": {}}, {"weight": {"grams": 5}}]}, "and Siote has no weights"),
        ("kitzune", {"storeys": 0}, "a heap of 90 Heki, and this has 0"),
    ],
)
def test_what_a_castle_lacks_is_named(variant, castle, expected):
    assert expected in problems(variant, castle)


def test_side_towers_must_be_bridged():
    def is_no_bridge(part):
        return not (isinstance(part, Floor) and part.kind is Kind.GAMEN)

    assert "side tower" in problems("kentikussi", {"preset": "kentikussi"}, is_no_bridge)


def test_one_roofed_antei_may_be_carried():
    assert problems("hakkobu", {"storeys": 1, "cap": "roof"}) == ""


def test_a_goal_that_names_no_height_still_asks_for_one_level():
    bare_floor = {"parts": [{"floor": {}}]}
    assert "The goal is at least 1 level, and the castle has 0." in problems("keudzyou", bare_floor)
