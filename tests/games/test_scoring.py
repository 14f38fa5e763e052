from dataclasses import replace

import pytest

from castle_sim.cards.stock import Kind
from castle_sim.errors import InputError
from castle_sim.games import referee
from castle_sim.games.checking import score
from castle_sim.games.players import seat_players
from castle_sim.games.scoring import ScoredCard, score_cards
from castle_sim.games.state import GameState
from castle_sim.games.variants import load_variant
from castle_sim.scenario import read_yaml

POSTURES = {"flat": "flat", "doubled": "double", "hand": "hand"}


def cards_of(player):
    """Levels run from the bottom: a digit is an upright Heki, and G a Gamen wall."""
    walls = [
        ScoredCard(Kind.GAMEN, 0, level, "wall")
        if mark == "G"
        else ScoredCard(Kind.HEKI, int(mark), level, "wall")
        for level, marks in enumerate(player["levels"], 1)
        for mark in marks
    ]
    top = len(player["levels"])
    spare = [(int(mark), posture) for key, posture in POSTURES.items() for mark in player.get(key, "")]
    return walls + [ScoredCard(Kind.HEKI, value, top, posture) for value, posture in spare]


def scores_and_winners(name, players):
    variant = load_variant(name)
    if name != "kitzune":
        scores = [score_cards(cards_of(player), variant).total for player in players]
        return scores, [side for side, total in enumerate(scores) if total == max(scores)]
    state = GameState.start(variant, seat_players(len(players), variant), ())
    sides = [
        replace(
            side,
            hand=tuple(value for value, count in enumerate(player["taken"], 1) for _ in range(count)),
            collapses=player["collapses"],
        )
        for side, player in zip(state.sides, players, strict=True)
    ]
    state = replace(state, sides=tuple(sides), ended_by="pile_empty")
    return list(referee.scores(state)), list(referee.winners(state))


@pytest.fixture(scope="module")
def worked_examples(records):
    path = records.parent / "scoring.yaml"
    if not path.is_file():
        pytest.skip(f"no worked examples at {path}")
    return read_yaml(path, "list of examples").data


@pytest.mark.parametrize("name", ["idzzi", "saiten", "kitzune"])
@pytest.mark.parametrize("number", [1, 2, 3])
def test_the_worked_examples(worked_examples, name, number):
    assert len(worked_examples) == 9
    (example,) = (one for one in worked_examples if one["id"].startswith(f"{name}-{number}-"))
    names, players = zip(*example["players"].items(), strict=True)
    scores, winners = scores_and_winners(name, players)
    assert scores == [player["score"] for player in players]
    assert [names[side].upper() for side in winners] == example["winners"]


@pytest.mark.parametrize(
    ("name", "player", "expected"),
    [
        ("idzzi", {"levels": ["11", "22"]}, 0),
        ("idzzi", {"levels": ["11", "2222", "333333", "GG44"], "flat": "44", "hand": "3"}, 8),
        ("idzzi", {"levels": ["1133", "22", "3344"]}, 2),  # Only the threes on level 3 are at home.
        ("saiten", {"levels": []}, 0),
        ("saiten", {"levels": ["1122"]}, 6),
        ("saiten", {"levels": ["4444", "1223", "34"], "doubled": "4"}, (8 + 7) * 3),
        ("saiten", {"levels": ["11", "22", "33", "GG"]}, 6 * 4),  # Gamen make a level, and add no value.
        ("kitzune", {"taken": [2, 0, 1], "collapses": 2}, 5 - 16),
    ],
)
def test_examples_of_our_own(name, player, expected):
    assert scores_and_winners(name, [player])[0] == [expected]


# Ones, twos and threes, and a Karigoya of fours with a second tent nested on it. A three lies on the table.
BUILT = {
    "hand": "perfect",
    "castle": {
        "parts": [
            {"tower": {"storeys": 3}},
            {"tent": {"values": [4, 4], "lean_deg": 28}},
            {"floor": {"card": "heki", "at_mm": [150, 0], "value": 3}},
        ]
    },
}


@pytest.mark.parametrize(
    ("name", "one_scores", "expected"),
    [("idzzi", True, 4 + 2), ("idzzi", False, 4), ("saiten", True, (12 + 8) * 4), ("saiten", False, 12 * 4)],
)
def test_a_built_castle_with_flat_and_doubled_cards(name, one_scores, expected):
    result = score(BUILT, load_variant(name, {"house_rules.one_of_a_double_scores": one_scores}))
    assert result.verdict == "stands"
    assert result.score == expected
    assert [line.card.posture for line in result.sheet.lines[-5:]] == [
        *["doubled"] * 2,
        *["double"] * 2,
        "flat",
    ]


def test_a_castle_that_falls_scores_nothing():
    result = score({"castle": {"storeys": 3}, "stock": {"friction": 0.01, "simegu_height_mm": 0}}, "saiten")
    assert (result.verdict, result.score) == ("unbuildable", 0)


def test_size_is_height_then_levels_then_cards():
    sheet = score({"castle": {"storeys": 2, "cap": "roof"}, "hand": "perfect"}, "yakata").sheet
    assert sheet.total == pytest.approx(2 * 84 + 4, abs=2)  # Walls of 88 mm at 18°, and the roof's Simegu.
    assert sheet.tie_breaks == (2, 11)


def test_a_variant_without_points_for_a_castle_says_so():
    with pytest.raises(InputError, match="Hakkobu gives a castle no points"):
        score("siote", "hakkobu")
