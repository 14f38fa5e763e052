import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.errors import InputError
from castle_sim.games.audit import discrepancy
from castle_sim.games.game import Game
from castle_sim.games.saving import is_saved_game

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


@pytest.mark.parametrize(("name", "moves"), [("issyo", 0), ("siote", 12), ("hakkobu", 7), ("idzzi", 20)])
def test_a_resumed_game_goes_on_as_the_first_does(scratch, name, moves):
    game = Game.new(name, seed=5)
    for _ in range(moves):
        game.play_bot()
    game.save(scratch)
    resumed = Game.load(scratch)
    assert is_saved_game(scratch)
    for _ in range(5):
        for key in ("variant", "players", "sides", "piles", "clocks", "seat", "turns", "round"):
            assert getattr(resumed.state, key) == getattr(game.state, key)
        for one, other in zip(resumed.castles, game.castles, strict=True):
            assert one.cards == other.cards
            np.testing.assert_allclose(one.poses.position, other.poses.position, atol=2e-4)
        assert resumed.play_bot().text == game.play_bot().text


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
        ("saiten", ["version"], 3, "version 3 is too new: this castle-sim reads saved games up to version 2"),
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
