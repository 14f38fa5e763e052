import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.errors import InputError
from castle_sim.games.audit import discrepancy
from castle_sim.games.game import Game
from castle_sim.games.saving import as_saved, is_saved_game
from castle_sim.games.sites.site import builder_at
from castle_sim.games.variants import load_variant
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "game.json"


def test_the_kept_saiten_of_version_1_opens_and_plays_on():
    game = Game.load(SAMPLES / "saiten-version-1.json")
    assert (game.variant.name, game.player.name, game.state.turns) == ("Saiten", "West", 12)
    assert (game.scores, game.state.sides[1].hand) == ((20, 0), (1, 1, 1, 1, 2, 2))
    assert game.play_out().ended_by == "pile_empty"


def test_the_kept_kitzune_of_version_1_opens_and_plays_on():
    game = Game.load(SAMPLES / "kitzune-version-1.json")
    assert (game.scores, len(game.state.heap), len(game.state.karigoya)) == ((4, -6), 9, 1)
    game.play_bot()
    assert discrepancy(game.state) is None


def exactly(game):
    """The whole state, with the poses to the last bit."""
    castles = [
        (castle.cards, repr(castle.structure), [np.array(each).tolist() for each in astuple(castle.poses)])
        for castle in game.castles
    ]
    return vars(game.state) | {"castles": castles}


SMALL_HEAP = {"deck": {"ones": 2, "twos": 1, "threes": 1}, "karigoya": 1, "house_rules.heap_mm": [300, 200]}


@pytest.mark.slow
@pytest.mark.parametrize("bending", [True, False])
@pytest.mark.parametrize(
    ("name", "changes", "moves"),
    [
        ("hakkobu", {"house_rules.carry_m": 1}, 5),
        ("idzzi", {}, 6),
        ("kitzune", SMALL_HEAP, 2),
        ("namatsu", {}, 14),
    ],
)
def test_a_resumed_game_goes_on_exactly_as_the_first_does(scratch, name, changes, moves, bending):
    game = Game.new(load_variant(name, changes | {"bending": bending}), seed=5)
    while game.state.turns < moves and not game.is_over:
        game.save(scratch)
        resumed = Game.load(scratch)
        assert exactly(resumed) == exactly(game)
        assert resumed.play_bot().text == game.play_bot().text
        assert exactly(resumed) == exactly(game)
    assert is_saved_game(scratch)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.stem)
def test_saving_an_older_game_again_changes_nothing(scratch, sample):
    game = Game.load(sample)
    game.save(scratch)
    assert exactly(Game.load(scratch)) == exactly(game)


@pytest.mark.parametrize("bending", [True, False])
def test_a_castle_does_not_creep_as_it_is_set_up_for_move_after_move(bending):
    castle = built = set_up(load("antei", {"bending": bending})).castle
    for _ in range(10):
        builder = builder_at(castle, "native", bending)
        builder.settle()
        castle = as_saved(builder.castle())
    np.testing.assert_allclose(castle.poses.position, built.poses.position, atol=1e-5, rtol=0)


def changed(name, path, value):
    data = json.loads((SAMPLES / f"{name}-version-1.json").read_text("utf-8"))
    holder = data
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    return json.dumps(data)


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("saiten", ["version"], 4, "version 4 is too new: this castle-sim reads saved games up to version 3"),
        ("saiten", ["format"], "other", "not a saved game"),
        ("saiten", ["piles", "fours"], 1, "damaged: the Heki in the piles, hands and castles"),
        ("saiten", ["sides", 0, "kit", "gamen"], 9, "the kit and the castle of West"),
        ("saiten", ["seat"], 2, "no such seat"),
        ("saiten", ["tables", 0, 0, "quaternion"], [0, 0, 0, 0], r"tables\[0\]\[0\].quaternion"),
        ("kitzune", ["absent"], [], "damaged"),
        ("kitzune", ["sides", 0, "collapses"], 5, "not those that were toppled"),
    ],
)
def test_a_damaged_game_is_refused_by_name(scratch, name, path, value, message):
    scratch.write_text(changed(name, path, value))
    with pytest.raises(InputError, match=message):
        Game.load(scratch)


def opens_or_is_refused(path):
    try:
        game = Game.load(path)
    except InputError as error:
        assert str(path) in str(error)
        return
    assert game.goal_text and len(game.scores) == len(game.state.sides)
    assert game.is_over or game.refusal(game.suggestion()) is None


@settings(max_examples=80)
@given(st.binary(max_size=12), st.floats(0, 1), st.sampled_from([0, 1, 10**6]))
def test_any_bytes_give_a_game_or_an_input_error(scratch, junk, where, cut):
    sample = (SAMPLES / "saiten-version-1.json").read_bytes()
    at = int(where * len(sample))
    scratch.write_bytes(sample[:at] + junk + sample[at + cut :])
    opens_or_is_refused(scratch)


def paths_in(data, path=()):
    inner = data.items() if isinstance(data, dict) else enumerate(data[:2]) if isinstance(data, list) else ()
    return [found for key, value in inner for found in [(*path, key), *paths_in(value, (*path, key))]]


PLACES = [
    (name, path)
    for name in ("saiten", "kitzune")
    for path in paths_in(json.loads((SAMPLES / f"{name}-version-1.json").read_text("utf-8")))
]
ODD_VALUES = [
    None,
    True,
    0,
    1,
    3,
    -1,
    10**30,
    1e300,
    float("nan"),
    "",
    "goal",
    "heki",
    "\ud800",
    [],
    [[]],
    {},
]


@settings(max_examples=250)
@given(st.sampled_from(PLACES), st.sampled_from(ODD_VALUES))
def test_any_value_anywhere_gives_a_game_or_an_input_error(scratch, place, value):
    scratch.write_text(changed(*place, value))
    opens_or_is_refused(scratch)
