import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.cards.stock import Kind
from castle_sim.errors import InputError
from castle_sim.games.players import Player, seat_players
from castle_sim.games.variants import Variant, load_variant, variant_names

RULE_BOOK = {
    "siote": ([2, 3, 4], (4, 1, 0, 18)),
    "nanatsu": ([2, 3], (6, 1, 0, 26)),
    "issyo": ([4], (7, 1, 0, 30)),
    "kentikussi": ([2], (9, 7, 6, 50)),
    "hakkobu": ([2, 3, 4], (4, 1, 0, 18)),
    "namatsu": ([2, 3, 4], (6, 6, 4, 34)),
    "idzzi": ([2, 3], (6, 6, 4, 0)),
    "saiten": ([2, 3], (6, 6, 4, 0)),
    "yakata": ([1, 2, 3, 4], (18, 18, 12, 102)),
    "keudzyou": ([2, 4], (18, 18, 12, 102)),
    "kitzune": ([1, 2, 3, 4], (0, 0, 0, 0)),
}


def written(tmp_path, text, name="mine.yaml"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def test_the_bundled_variants_are_those_of_the_rule_book():
    variants = {name: load_variant(name) for name in variant_names()}
    found = {name: (one.players.counts, tuple(one.kit_for(2).values())) for name, one in variants.items()}
    assert found == RULE_BOOK
    assert tuple(variants["namatsu"].kit_for(4).values()) == (4, 4, 3, 25)
    assert tuple(variants["siote"].kit_for(2, is_expert=True).values()) == (5, 1, 0, 22)
    enforcing = {name for name, one in variants.items() if one.enforces_antei}
    assert enforcing == {"siote", "nanatsu", "issyo", "kentikussi", "hakkobu"}


def test_a_name_ignores_case_and_is_never_corrected():
    assert [load_variant(name).name for name in (" NAMATSU ", "Nanatsu")] == ["Namatsu", "Nanatsu"]
    with pytest.raises(InputError, match=r"no variant 'siotte'\. Did you mean siote\?"):
        load_variant("siotte")


def test_a_file_changes_only_what_it_names(tmp_path):
    written(tmp_path, "extends: idzzi\ndeck: {fours: 8}\nhouse_rules: {hasty: {tent_s: 2}}", "base.yaml")
    variant = load_variant(
        written(tmp_path, "extends: base.yaml\nkit: {gamen: 2}\nhouse_rules: {stand_s: 5}")
    )
    assert variant.name == "mine"
    assert variant.heki_by_value == {1: 30, 2: 30, 3: 30, 4: 8}
    assert tuple(variant.kit_for(2).values()) == (6, 6, 2, 0)
    rules = variant.house_rules
    assert (rules.stand_s, rules.hasty.tent_s, rules.hasty.shift_mm) == (5, 2, 0.9)


def test_overrides_change_and_remove_keys():
    variant = load_variant("namatsu", {"crowded_kit": None, "players.most": 3, "KIT.heki": "20"})
    assert variant.kit_for(3)[Kind.HEKI] == 20
    assert variant.crowded_kit is None
    assert load_variant(variant) == variant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "extends: siote\nkit: {large_yanegae: 44}",
            r"line 2: kit: for 2 players the box is 70 large Yanegae short \(88 needed, 18 there\)",
        ),
        ("extends: siote\ndeck: {ones: 0, twos: 20}", r"for 4 players the box is 10 Heki short"),
        ("extends: keudzyou\nboxes: 1", r"18 large Yanegae short .* and 102 Heki short"),
        ("extends: siote\ngoal: {antei: 5}", r"the goal takes 5 large Yanegae, but the kit has 4"),
        ("extends: siote\ngoal: {cap: no}\nkit: {small_yanegae: 0}", r"the top Antei's ceiling"),
        ("extends: kitzune\nkarigoya: 7", r"line 2: karigoya: .* 2 fours short"),
        ("extends: idzzi\nkit: {heki: 4}", r"line 2: kit.heki: Heki come from the shared piles"),
        ("extends: idzzi\ndeck: {fours: 0}", r"deck.fours: play ends when the fours are gone"),
        ("extends: siote\nscoring: taken", r"line 2: scoring: taken does not go with the mechanism race"),
        ("extends: siote\nhouse_rules:\n  stand: 2", r"line 3: house_rules.stand: .* Did you mean stand_s"),
        ("extends: issyo\nplayers: {teams: 3}", r"make no 3 even teams"),
        ("extends: sioet", r"line 1: extends: There is no variant 'sioet'"),
        ("extends: mine.yaml", r"in a circle"),
        ("extends: [siote]", r"is not the name or the path"),
        ("extends: siote\nversion: 3\nnew_key: 1", r"version 3 is too new"),
        ("castle: {storeys: 4}", r"castle: unknown key"),
        ("", r"The shortest is: extends: siote"),
    ],
)
def test_a_bad_variant_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_variant(written(tmp_path, text))


SECTIONS = {"kit": "heki", "deck": "fours", "goal": "antei", "players": "teams", "house_rules": "hasty"}
KEYS = [*Variant.model_fields, *(f"{section}.{key}" for section, key in SECTIONS.items())]
VALUES = st.sampled_from([None, 0, 1, 7, -1, 1e9, True, "", "carry", "piles", "out", [], {}, {"heki": 3}])


@settings(max_examples=150)
@given(st.sampled_from(sorted(RULE_BOOK)), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_any_change_gives_a_variant_that_the_box_can_supply_or_an_input_error(name, changes):
    try:
        variant = load_variant(name, changes)
    except InputError:
        return
    for players in variant.players.counts:
        sides = variant.players.sides(players)
        assert all(sides * count <= variant.supply[kind] for kind, count in variant.kit_for(players).items())


def test_players_are_a_list_or_a_count():
    siote = load_variant("siote")
    assert seat_players(" West:Expert , BOT:hasty:wide", siote) == (
        Player("West", is_expert=True),
        Player("Bot 2", is_bot=True, pace="hasty", shape="wide"),
    )
    counted = seat_players("3", siote, people=1)
    assert [(one.is_bot, one.pace) for one in counted] == [
        (False, "careful"),
        (True, "careful"),
        (True, "hasty"),
    ]
    assert [one.shape for one in seat_players(None, load_variant("saiten"))] == ["tall", "wide"]


def test_a_box_allows_two_experts_among_four_players():
    siote = load_variant("siote")
    assert len(seat_players("A:expert,B:expert,C,D", siote)) == 4
    with pytest.raises(InputError, match=r"3 experts among 4 players, the box is 1 large Yanegae short"):
        seat_players("A:expert,B:expert,C:expert,D", siote)


@pytest.mark.parametrize(
    ("name", "players", "message"),
    [
        ("siote", "5", "Siote is for 2, 3 or 4 players, not 5"),
        ("keudzyou", 3, "for 2 or 4 players, not 3"),
        ("siote", "West,west", "2 players are called"),
        ("siote", "West,", "the name '' is not allowed"),
        ("siote", "West,B\x1bb", "is not allowed"),
        ("siote", "West,bot:hasy", "Did you mean hasty"),
        ("siote", "West:hasty,bot", "A bot is written bot:STYLE"),
        ("siote", "West,bot:tall:wide", "cannot be both tall and wide"),
        ("nanatsu", "West:expert,bot", "no handicap"),
    ],
)
def test_bad_players_are_refused(name, players, message):
    with pytest.raises(InputError, match=message):
        seat_players(players, load_variant(name))
