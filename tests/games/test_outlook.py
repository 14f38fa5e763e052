from collections import Counter
from dataclasses import replace

import pytest

from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Tower, pieces
from castle_sim.games import outlook, referee
from castle_sim.games.game import Game
from castle_sim.games.goals import variant_problems
from castle_sim.games.moves import Carry, Finish, Pass, Place, TakeBack
from castle_sim.games.narration import tell_end
from castle_sim.games.variants import load_variant

END = Tent(at=(0.0325, 0.0))


@pytest.mark.parametrize("turn", [0.0, QUARTER_TURN])
def test_a_first_tent_in_the_middle_is_a_dead_end_and_blocks_the_seats(paper_game, turn):
    game = paper_game("siote")
    game.build(Floor())
    assert outlook.warning(game.state, Place(END)) is None
    assert "no seat for the other" in outlook.warning(game.state, Place(Tent(turn=turn)))
    game.build(Tent(turn=turn))
    assert "seat is blocked by Heki #" in outlook.warning(game.state, Place(END))
    assert outlook.dead_end(game.state) and not outlook.dead_end(game.play(TakeBack(), seconds=0.0))


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        (END, "only double it"),
        (Tent(at=(0.3, 0.0)), "It would be wasted there: the goal needs 16 more Heki, with 14 left."),
        (Floor(Kind.SMALL_YANEGAE, (0.3, 0.0)), "1 more small Yanegae, with none left"),
    ],
)
def test_a_wasted_card_is_warned_of(paper_game, part, reason):
    game = paper_game("siote")
    game.build(Floor(), END)
    assert reason in outlook.warning(game.state, Place(part))


def test_a_card_that_is_already_astray_is_to_be_taken_back(paper_game):
    game = paper_game("siote")
    game.build(Floor(), Floor(at=(0.3, 0.0)))
    assert outlook.dead_end(game.state) == (
        "A card is out of place, so take it back: the goal needs 3 more large Yanegae, with 2 left."
    )


@pytest.mark.parametrize(
    ("name", "parts"), [("siote", 14), ("hakkobu", 14), ("kentikussi", 14), ("namatsu", 9)]
)
def test_no_step_of_the_goals_plan_is_warned_of(paper_game, name, parts):
    game = paper_game(name)
    assert variant_problems(Game(game.state).goal_castle(), game.state.variant) == []
    for part in Game(game.state).goal_plan()[:parts]:
        assert outlook.warning(game.state, Place(part)) is None
        game.build(part)


def test_a_first_tent_that_is_not_turned_is_told_so(paper_game):
    game = paper_game("siote")
    game.build(*pieces((Tower(1, "roof"),), Stock.of()))
    assert "a quarter turn from the one beneath" in outlook.warning(
        game.state, Place(Tent(at=(-0.0325, 0.0)))
    )


def test_a_filled_seat_on_a_lower_floor_is_no_obstacle(paper_game):
    game = paper_game("yakata")
    game.build(*pieces((Tower(1, "none"),), Stock.of()), Floor(Kind.GAMEN))
    assert outlook.warning(game.state, Place(END)) is None


def test_the_goal_is_the_seats_own_and_points_have_none(paper_game):
    game = Game(paper_game("siote", "West,East:expert").state)
    assert [game.goal_castle(seat).levels for seat in (0, 1)] == [5, 6]
    assert Game(paper_game("idzzi").state).goal_plan() is None


def test_parallel_tents_are_a_house_rule(paper_game):
    for accepted in (True, False):
        game = paper_game("siote", changes={"house_rules.parallel_tents": accepted})
        game.build(Floor(), END)
        assert (game.refusal(Place(Tent(at=(-0.0325, 0.0)))) is None) is accepted


def test_a_flat_pile_is_no_castle_unless_the_file_is_from_before_that_rule(tmp_path):
    def refusal(version):
        kit = "{large_yanegae: 1, small_yanegae: 0, gamen: 0, heki: 4}"
        (tmp_path / "small.yaml").write_text(f"{version}extends: keudzyou\nkit: {kit}")
        game = Game.new(tmp_path / "small.yaml")
        for part in (Floor(Kind.HEKI), Floor(Kind.HEKI), Floor(), Tent()):
            game.state = replace(game.state, seat=0)
            game.play(Place(part))
        game.state = replace(game.state, seat=0)
        return game.refusal(Finish())

    assert "2 Heki as single walls above level 1, and it has 0" in refusal("version: 2\n")
    assert refusal("") is None
    assert load_variant("keudzyou").goal.raised_percent == 50


def test_nobody_wins_without_scoring_or_carrying(paper_game):
    assert tell_end(paper_game("idzzi").play(Pass(), Pass())) == (
        "Nobody wins: every player passed, and no castle scored."
    )
    assert referee.winners(paper_game("hakkobu").play(Place(Floor()), Place(Floor()), collapses=True)) == ()
    assert (
        referee.winners(paper_game("namatsu", changes={"house_rules.turn_limit": 1}).play(Place(Floor())))
        == ()
    )
    game = paper_game("hakkobu")
    game.build(*pieces((Tower(1, "roof"),), Stock.of()))
    game.play(Carry())
    assert referee.winners(game.play(Place(Floor()), collapses=True)) == (0,)


def test_a_race_uses_no_more_fours_than_the_box_has(paper_game):
    game = paper_game("nanatsu", changes={"deck": {"ones": 40, "fours": 6}})
    game.build(*pieces((Tower(5, "none"),), Stock.of()))
    assert Counter(card.value for card in game.state.castle.cards) == {0: 5, 1: 4, 2: 4, 3: 6, 4: 6}
