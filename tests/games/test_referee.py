import math
from dataclasses import replace

import pytest

from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import QUARTER_TURN, Floor, Heap, Single, Tent, Tower, pieces
from castle_sim.games import referee
from castle_sim.games.game import Game
from castle_sim.games.moves import (
    BROUGHT,
    Bring,
    Carry,
    Draw,
    Finish,
    Pass,
    Place,
    Pull,
    Pulled,
    Shake,
    Shaken,
    StartAgain,
    TakeBack,
)
from castle_sim.games.narration import tell_move

ONE_STOREY = {"goal.antei": 1}


def tower(storeys, cap="karigoya"):
    return pieces((Tower(storeys, cap),), Stock.of())


def aside(number, **keys):
    return Tent(at=(0.2 + 0.1 * number, 0.0), **keys)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Place(Floor(Kind.GAMEN)), "That takes 1 Gamen, and your kit has none left"),
        (Place(Floor(at=(1.5, 0.0))), "out of reach"),
        (Place(Floor(at=(math.nan, 0.0))), "out of reach"),
        (Place(Tent(turn=math.inf)), "not a number"),
        (Place(Tent(Kind.LARGE_YANEGAE)), "A tent is made of Heki or of Gamen"),
        (Place(Tent(lean=1.5)), "leans from 1° to 80°"),
        (Place(Tent(values=(1, 5))), "from 1 to 4"),
        (Place(Floor(value=2)), "A large Yanegae has no value"),
        (Place(Floor(), haste=2), "Haste runs from 0 to 1"),
        (Place(Tower()), "one floor, one tent or one card"),
        (Place(Single(rotation=(1.0, 0.0, 0.0))), "inside the table"),
        (TakeBack(), "nothing on your table"),
        (Finish(), "The goal is 4 Antei"),
        (Pass(), "Siote has no move Pass"),
    ],
)
def test_a_refusal_gives_its_reason(paper_game, move, reason):
    assert reason in paper_game("siote").refusal(move)


@pytest.mark.parametrize(("name", "is_refused"), [("siote", True), ("yakata", False)])
def test_the_quarter_turn_binds_only_where_the_goal_names_antei(paper_game, name, is_refused):
    game = paper_game(name)
    game.build(*tower(1, "roof"), Tent(at=(-0.0325, 0.0)))
    reason = game.refusal(Place(Tent(at=(0.0325, 0.0), turn=QUARTER_TURN)))
    assert ("is not a quarter turn" in (reason or "")) == is_refused


def test_taking_back_returns_the_last_part_to_the_kit(paper_game):
    game = paper_game("yakata")
    game.build(*tower(1, "none"))
    assert game.play(TakeBack()).side.kit[Kind.HEKI] == 100
    assert game.play(StartAgain()).side.kit == game.state.dealt(0)


def test_in_a_race_the_player_with_the_least_time_moves(paper_game):
    game = paper_game("siote", 3)
    seats = [game.play(Place(aside(n)), seconds=seconds).seat for n, seconds in enumerate([9, 2, 5, 2, 6])]
    assert seats == [1, 2, 1, 1, 2]


@pytest.mark.parametrize(("rival_at", "winners"), [(9.0, (1,)), (10.0, (0, 1)), (11.0, (0,))])
def test_the_earliest_finish_wins_a_race_and_a_tie_is_shared(paper_game, rival_at, winners):
    game = paper_game("siote", changes=ONE_STOREY)
    for seat in (1, 0):
        game.turn_of(seat).build(*tower(1))
    game.state = replace(game.state, clocks=(10.0, rival_at))
    while not game.state.ended_by:
        game.play(Finish(), seconds=3.0)
    assert (game.state.ended_by, referee.winners(game.state)) == ("goal", winners)
    assert game.refusal(Place(Floor())) == "The game is over."


def test_a_castle_that_falls_while_it_is_left_to_stand_is_rebuilt(paper_game):
    game = paper_game("siote", changes=ONE_STOREY)
    game.build(*tower(1))
    state = game.play(Finish(), collapses=True)
    assert state.ended_by is None
    assert (state.sides[0].kit, state.sides[0].collapses, state.castles[0].cards) == (state.dealt(0), 1, ())


def test_a_team_shares_a_castle_and_finishes_when_both_have_let_go(paper_game):
    game = paper_game("issyo", changes=ONE_STOREY)
    for turn, part in enumerate(tower(1)):
        game.turn_of(2 * (turn % 2)).play(Place(part), seconds=1.0)
    assert [len(castle.cards) for castle in game.state.castles] == [8, 0]
    assert game.turn_of(2).play(Finish(), seconds=3.0).sides[0].finished_at == 3 + 3


def test_an_expert_builds_a_storey_more(paper_game):
    game = paper_game("siote", "West:expert,East")
    game.build(*tower(4))
    assert "The goal is 5 Antei" in game.refusal(Finish())


def test_the_turn_limit_ends_any_game(paper_game):
    game = paper_game("siote", changes={"house_rules.turn_limit": 2})
    state = game.play(Place(Floor()), Place(Tent()))
    assert (state.ended_by, referee.winners(state)) == ("turn_limit", ())


@pytest.mark.parametrize(("share", "winners"), [(0.2, (0,)), (0.5, (0, 1)), (0.8, (1,)), (1.0, (1,))])
def test_the_later_fall_wins_hakkobu(paper_game, share, winners):
    game = paper_game("hakkobu")
    game.build(*tower(1, "roof"))
    assert game.play(Carry(), collapses=True, share=0.5).ended_by is None
    game.build(*tower(1, "roof"))
    state = game.play(Carry(), collapses=share < 1, share=share)
    assert (state.ended_by, referee.winners(state)) == ("last_standing", winners)


def test_each_round_of_hakkobu_needs_another_antei(paper_game):
    game = paper_game("hakkobu", 3)
    game.play(Place(Tent()), collapses=True)
    for _ in range(2):
        game.build(*tower(1, "roof"))
        game.play(Carry())
    assert (game.state.round, game.state.seat, game.state.sides[0].is_out) == (2, 1, True)
    assert "The goal is 2 Antei" in game.refusal(Carry())


def test_namatsu_is_shaken_once_every_castle_is_finished(paper_game):
    game = paper_game("namatsu")
    assert "and your kit has 6 left" in game.refusal(Bring((Tower(7),)))
    assert "no heap" in game.refusal(Bring((Heap(),)))
    game.play(Bring((Tower(1),)))
    assert "at least 3 levels" in game.refusal(Finish())
    assert "needs an empty table" in game.refusal(Bring((Tower(2),)))
    game.play(StartAgain(), Bring((Tower(2),)), Finish())
    assert game.refusal(Shake()).endswith("Still building: Bot 2.")
    state = game.play(Bring((Tower(2),)), Finish())
    assert "may not be touched" in game.refusal(TakeBack())
    assert game.refusal(Shake()) is None
    both = Shaken(state.castles, (True, True), (3.2, 3.1), "It tipped.")
    assert "after 3.10 s. It tipped. The castle of" in tell_move(state, Shake(), both, state)
    last_to_fall = referee.after(state, Shake(), Shaken(state.castles, (True, True), (3.1, 3.2)))
    assert (last_to_fall.ended_by, referee.winners(last_to_fall)) == ("last_standing", (1,))


def test_a_bot_adds_nothing_to_a_saved_castle(paper_game):
    game = paper_game("namatsu", "bot:wide,bot")
    game.play(Bring((Tower(2),)))
    castle = game.state.castle
    cards = tuple(replace(card, part=BROUGHT) for card in castle.cards)
    game.state = game.state.with_castle(replace(castle, cards=cards))
    assert game.suggestion() == Finish()


def test_a_place_may_be_given_as_a_list(paper_game):
    assert paper_game("idzzi").refusal(Place(Tent(at=[0.1, 0.0], values=[1, 1]))) is None


def test_idzzi_ties_each_value_to_its_level(paper_game):
    game = paper_game("idzzi")
    assert game.refusal(Place(Tent(values=(1, 2)))) == "That is level 1, and twos go only on level 2."
    game.build(*tower(4))
    assert [card.value for card in game.state.castle.cards if card.value] == [1] * 4 + [2] * 4 + [3] * 4 + [
        4
    ] * 6
    assert (referee.scores(game.state), game.state.piles) == ((10, 0), {1: 26, 2: 26, 3: 26, 4: 6})
    state = game.play(Place(aside(0)), collapses=True)
    assert (state.piles, state.sides[0].kit) == ({1: 30, 2: 30, 3: 30, 4: 12}, state.dealt(0))


def test_floors_keep_the_turn_and_a_draw_ends_it(paper_game):
    game = paper_game("idzzi")
    assert [game.play(move).seat for move in (Place(Floor()), Place(Tent()), Draw((1,)))] == [0, 1, 0]


def test_a_round_of_passes_blocks_idzzi(paper_game):
    game = paper_game("idzzi", changes={"deck.ones": 1})
    assert "The pile of ones has 1 left" in game.refusal(Place(Tent()))
    assert game.play(Pass(), Draw((1,)), Pass()).ended_by is None
    assert game.play(Pass()).ended_by == "blocked"


def test_saiten_draws_from_the_lowest_pile_up(paper_game):
    game = paper_game("saiten", changes={"deck": {"ones": 3, "twos": 1, "threes": 0, "fours": 1}})
    assert game.refusal(Place(Tent(values=(1, 2)))) == "No twos may be drawn while ones are left."
    assert "Draw from 1 to 2" in game.refusal(Draw((1, 1, 1)))
    state = game.play(Place(Tent()), Place(Tent()))
    assert [card.value for card in state.castles[1].cards] == [1, 2]
    assert "only one is left" in game.refusal(Place(aside(0)))
    state = game.play(Draw((4,)))
    assert (state.ended_by, referee.scores(state)) == ("pile_empty", (2, 3))


def test_after_a_collapse_in_saiten_the_kept_cards_come_first(paper_game):
    game = paper_game("saiten", changes={"deck.ones": 4})
    game.build(aside(0))
    assert game.play(Place(aside(1)), collapses=True).sides[0].hand == (1, 1, 1, 1)
    game.turn_of(0)
    for move in (Draw((2,)), Place(Tent(values=(1, 2)))):
        assert "You hold 4 Heki" in game.refusal(move)
    game.build(aside(0), aside(1), aside(2))
    assert [card.value for card in game.state.castle.cards] == [1, 1, 1, 1, 2, 2]


def test_a_house_rule_keeps_the_last_draw_in_the_hand(paper_game):
    deck = {"ones": 0, "twos": 0, "threes": 0, "fours": 2}
    game = paper_game("saiten", changes={"deck": deck, "house_rules.last_draw_is_placed": False})
    assert "cannot be placed" in game.refusal(Place(Tent()))
    assert referee.scores(game.play(Draw((4, 4)))) == (0, 0)


def test_kitzune_from_outcomes_alone(small_kitzune):
    start = Game.new(small_kitzune, 2).state
    cards = start.castle.cards
    karigoya = [(cards[9], cards[11], cards[12]), (cards[10], cards[13], cards[14])]

    def pull(state, card, removed, freed=False):
        assert referee.refusal(state, Pull(card)) is None
        return referee.after(state, Pull(card), Pulled(state.castle, removed, freed))

    stuck = pull(start, 0, ())
    assert (stuck.seat, referee.scores(stuck)) == (1, (0, 0))
    state = pull(pull(stuck, 0, karigoya[0]), 0, (cards[0],), freed=True)
    assert referee.scores(state) == (cards[0].value, -8)
    assert "already left" in referee.refusal(state, Pull(0))
    assert "part of a Karigoya" in referee.refusal(state, Pull(10))
    assert "no card 15" in referee.refusal(state, Pull(15))
    assert "mm/s" in referee.refusal(state, Pull(1, speed=0))
    assert "no move Pass" in referee.refusal(state, Pass())
    assert pull(state, 1, karigoya[1]).ended_by == "last_karigoya"
    for card in range(1, 9):
        state = pull(state, card, (cards[card],), freed=True)
    assert (state.ended_by, sum(referee.scores(state))) == ("pile_empty", 4 + 6 + 6 - 8)
