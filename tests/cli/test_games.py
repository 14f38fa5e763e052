import json

import pytest
from click.testing import CliRunner

from castle_sim.cli import main
from castle_sim.games.comparison import Change
from castle_sim.games.game import Game
from castle_sim.games.report import detectability
from castle_sim.games.variants import load_variant
from castle_sim.stats.paired import Difference, are_too_few


def run(*arguments):
    return CliRunner().invoke(main, list(arguments))


@pytest.mark.slow
def test_a_match_is_the_seeded_games_with_the_seats_rotated():
    players = "West,bot:hasty"
    result = run(
        "match",
        "siote",
        "--set",
        "goal.antei=1",
        "--players",
        players,
        "--games",
        "3",
        "--seed",
        "7",
        "--jobs",
        "2",
        "--json",
    )
    assert result.exit_code == 0
    assert "a careful one stands in for West" in result.stderr
    data = json.loads(result.stdout)
    games = data["games"]
    assert data["variant"] == "siote"
    assert [(game["seed"], game["seats"][0]) for game in games] == [(7, "West"), (8, "Bot 2"), (9, "West")]
    alone = Game.new(load_variant("siote", {"goal.antei": 1}), players, seed=9).play_out()
    assert (games[2]["turns"], tuple(games[2]["scores"].values())) == (alone.state.turns, alone.scores)
    assert {game["ended_by"] for game in games} == {"goal"}
    assert data["by_style"]["hasty tall"]["wins"] == sum("Bot 2" in game["winners"] for game in games)
    first = data["by_seat"][0]
    assert first["wins"] == sum(game["seats"][0] in game["winners"] for game in games)
    assert first["interval"][0] <= first["win_rate"] <= first["interval"][1]


def test_varied_rules_are_compared_and_a_race_that_nobody_finishes_has_no_winner(tmp_path):
    rules = [
        "--set",
        "goal.antei=1",
        "--set",
        "house_rules.stand_s=0.2",
        "--vary",
        "house_rules.turn_limit=30,2",
    ]
    page = tmp_path / "limits.html"
    result = run("match", "siote", *rules, "--games", "2", "--jobs", "1", "--out", str(page), "--json")
    data = json.loads(result.stdout)
    whole, cut = data["settings"]
    assert (whole["unfinished"]["value"], cut["unfinished"]["value"], cut["turns"]["value"]) == (0, 1, 2)
    assert [seat["win_rate"] for seat in cut["match"]["by_seat"]] == [0, 0]
    assert cut["first_seat"] is None
    changes = {change["measure"]: change["mean"] for change in data["changes"]}
    assert changes["turns"] == 2 - whole["match"]["turns"]["mean"]
    assert "turn_limit=2: Siote was unplayable" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("pairs", "interval", "p_value", "word"),
    [
        (20, (4.9, 11.1), 0.01, "yes"),
        (20, (4.9, 11.1), 0.5, "too few games"),
        (20, (-1, 17), 0.5, "no"),
        (20, (-30, 46), 0.5, "too few games"),
        (20, None, 1, "no"),
        (3, None, 1, "too few games"),
    ],
)
def test_too_few_games_never_pass_for_no_change(pairs, interval, p_value, word):
    found = Difference(8.0 if interval else 0.0, interval, p_value)
    assert detectability(Change("b", "turns", *found, are_too_few(found, pairs, 1, scale=100))) == word


@pytest.mark.slow
def test_a_match_of_saved_castles_prints_a_table():
    result = run("match", "namatsu", "--castle", "nanatsu", "--castle", "siote", "--games", "1")
    assert result.exit_code == 0
    for text in ("Namatsu, 1 game", "95% interval", "Seat 2", "Turns: median 5", "last_standing 1"):
        assert text in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["match", "siot"], "Did you mean siote?"),
        (["match", "siote", "--players", "1"], "Siote is for 2, 3 or 4 players, not 1"),
        (["match", "siote", "--games", "0"], "games: 0 is not allowed"),
        (["match", "siote", "--seed", "-1"], "seed: -1 is not allowed"),
        (["match", "siote", "--engine", "bulet"], "Did you mean bullet?"),
        (["match", "siote", "--set", "kit.heki=40"], "18 Heki short"),
        (["match", "siote", "--castle", "siote"], "takes no saved castles"),
        (["match", "siote", "--vary", "kit.heki=18,40"], "With kit.heki=40: "),
        (["match", "siote", "--vary", "kit.heki"], "write KEY=A,B,C"),
        (["match", "siote", "--vary", "penalty=1,2", "--set", "penalty=3"], "both set and varied"),
        (["match", "siote", "--out", "siote.html"], "the comparison that --vary makes"),
        (["match", "siote", "--players", "bot:thinking:hasty,bot"], "both thinking and hasty"),
        (["score", "siote", "--variant", "kitzune"], "gives a castle no points"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_score_explains_every_card():
    result = run("score", "siote", "--variant", "saiten")
    assert result.exit_code == 0
    assert result.stdout.count("upright on the top two levels") == 6
    assert "24 on the top two levels × 5 levels = 120" in result.stdout


def test_score_as_json_adds_up():
    data = json.loads(run("score", "nanatsu", "--variant", "idzzi", "--json").stdout)
    assert data["score"] == sum(card["points"] for card in data["cards"]) == 18
    assert data["problems"] == ["It uses 14 fours, and the deck has 12."]
