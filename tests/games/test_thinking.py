from dataclasses import replace

import numpy as np
import pytest

from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import InputError
from castle_sim.games.game import Game
from castle_sim.games.match import match
from castle_sim.games.moves import Finish, Pass, Place, TakeBack
from castle_sim.games.placing import castle_of
from castle_sim.games.sight import as_seen
from castle_sim.games.variants import load_variant

SHORT_RACE = {"goal.antei": 1, "house_rules.stand_s": 0.2}


def test_it_beats_the_careful_bot_at_idzzi_from_the_second_seat():
    game = Game.new(load_variant("idzzi", {"deck.fours": 4}), "bot:careful,bot:thinking").play_out()
    assert game.winners == (1,)


def test_in_saiten_it_waits_for_the_high_values_but_never_passes_into_a_loss(paper_game):
    deck = {"deck": {"ones": 12, "twos": 0, "threes": 0, "fours": 4}, "kit": dict.fromkeys(Kind, 0)}
    game = paper_game("saiten", changes=deck)
    game.build(Tent())
    assert Game(game.state).hint() == Pass()
    assert Game(game.turn_of(0).play(Pass())).hint() != Pass()


def test_a_hint_leads_out_of_a_dead_end_and_on_to_the_goal_from_a_castle_of_ones_own():
    game = Game.new(
        load_variant("siote", {"goal.antei": 2, "players.fewest": 1, "house_rules.stand_s": 0.2}), "Me"
    )
    game.play(Place(Floor(at=(0.2, 0.1), turn=0.5)))
    game.play(Place(Tent(at=(0.2, 0.1), turn=0.5)))
    assert game.hint() == TakeBack()
    game.play(TakeBack())
    game.play(Place(Tent(at=(0.2 + 0.0325 * np.cos(0.5), 0.1 + 0.0325 * np.sin(0.5)), turn=0.5)))
    for _ in range(6):
        game.play(game.hint())
    assert game.hint() == Finish()


def test_a_hint_builds_on_a_tent_that_stands_on_the_bare_table():
    game = Game.new(load_variant("namatsu", {"goal.levels": 2}))
    game.play(Place(Tent(at=(0.1, 0.1), turn=1.0)))
    for _ in range(3):
        game.play(game.hint())
    assert game.hint() == Finish()


def test_it_never_touches_the_games_random_draws(small_kitzune, monkeypatch):
    building = Game.new("yakata")
    building.play(Place(Floor(Kind.GAMEN)))  # No design begins so, and it must simulate.
    for game in (building, Game.new(small_kitzune)):
        hint = game.hint()
        with monkeypatch.context() as patch:
            patch.setattr(Game, "_rng", None)
            assert Game(game.state, seed=game.seed + 1).hint() == hint
        asked, unasked = game.copy(), game.copy()
        asked.hint()
        poses = [one.play(hint) and one.state.castle.poses.position for one in (asked, unasked)]
        np.testing.assert_array_equal(*poses)


def test_neither_the_value_nor_the_place_of_a_buried_heki_is_seen(small_kitzune):
    game = Game.new(small_kitzune)
    castle, row = game.state.castle, [(0.1 * card, 0.4, 0.00015) for card in range(8)]

    def with_buried(value, x):
        poses = Poses.stack([Poses.at(place) for place in ((x, 0.4, 0.00015), *row[1:], (0, 0.4, 0.00045))])
        cards = (replace(castle.cards[0], value=value), *castle.cards[1:])
        heap = castle_of(castle.stock, cards, Poses.concatenate([poses, castle.poses[9:]]))
        return replace(game.state, castles=(heap,))

    one, other = with_buried(1, 0.0), with_buried(3, 0.003)
    assert as_seen(one).castle.cards == as_seen(other).castle.cards
    np.testing.assert_array_equal(as_seen(one).castle.poses.position, as_seen(other).castle.poses.position)
    assert Game(one).hint() == Game(other).hint()


def test_a_match_takes_a_plain_function_which_cannot_touch_the_game():
    seeds = set()

    def copycat(game):
        seeds.add(game.seed)
        move = game.suggestion()
        game.play(move)
        return move

    rules = load_variant("siote", SHORT_RACE)
    result = match(rules, [copycat, "bot"], 1)
    assert list(result.by_style) == ["copycat", "careful tall"]
    assert result.games[0].turns == Game.new(rules, "bot,bot").play_out().state.turns
    assert 0 not in seeds


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        ([lambda game: Finish(), "bot"], {}, "The bot lambda chose .*Finish.* The goal is 1 Antei"),
        ([lambda game: None, "bot"], {}, "That is no move"),
        ([lambda game: None, "bot"], {"jobs": 2}, "workers cannot import the bot lambda"),
        ([3, "bot"], {}, "a function or callable object"),
        (len, {}, "a list with an entry for each seat"),
    ],
)
def test_a_bad_bot_gets_one_message(players, options, message):
    with pytest.raises(InputError, match=message):
        match(load_variant("siote", SHORT_RACE), players, 1, **options)


def test_a_thinking_bot_is_saved_as_one(tmp_path):
    Game.new("siote", ["bot:thinking", lambda game: None]).save(tmp_path / "bots.game")
    styles = [player.style for player in Game.load(tmp_path / "bots.game").state.players]
    assert styles == ["thinking", "careful tall"]
