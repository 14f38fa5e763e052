"""Random moves, good and bad, checked against a count of the cards and a second statement of the rules."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor, Single, Tent
from castle_sim.games.audit import discrepancy
from castle_sim.games.game import Game, IllegalMoveError
from castle_sim.games.moves import Carry, Draw, Finish, Pass, Place, Pull, Shake, StartAgain, TakeBack
from castle_sim.games.variants import load_variant

SMALL_DECK = {"deck": {"ones": 5, "twos": 4, "threes": 3, "fours": 3}}
ONE_STOREY = {"goal.antei": 1, "kit": {"large_yanegae": 2, "heki": 7}}
GAMES = {
    "siote": ONE_STOREY,
    "issyo": ONE_STOREY,
    "hakkobu": ONE_STOREY,
    "namatsu": {"goal.levels": 1},
    "idzzi": SMALL_DECK,
    "saiten": SMALL_DECK,
}

kinds = st.sampled_from([*Kind, Kind.HEKI, Kind.HEKI])
values = st.integers(0, 5)
places = st.tuples(
    st.sampled_from([0.0, -0.0325, 0.0325, 0.2, 0.4, 3.0, math.nan]), st.sampled_from([0.0, 0.2])
)
turns = st.sampled_from([0.0, math.pi / 2, 0.4])
parts = st.one_of(
    st.builds(Floor, kinds, places, turns, st.none() | values),
    st.builds(Tent, kinds, places, turns, st.none(), st.none() | st.tuples(values, values)),
    st.builds(Single, kinds, st.sampled_from([(0.0, 0.0, 0.0), (0.0, -0.2, 0.05)])),
)
moves = st.one_of(
    st.builds(Place, parts, st.sampled_from([0.0, 1.0, 1.0, 1.5])),
    st.builds(Draw, st.lists(values, max_size=3).map(tuple)),
    st.sampled_from([Finish(), Carry(), Shake(), Pass(), TakeBack(), StartAgain(), Pull(0)]),
    st.none(),  # The bot's move, so that games get somewhere.
    st.none(),
)


def assert_conserved(state):
    has_piles = state.variant.mechanism == "piles"
    shared = Counter(state.piles)
    for number, (side, castle) in enumerate(zip(state.sides, state.castles, strict=True)):
        own = Counter(card.kind for card in castle.cards if not (has_piles and card.kind is Kind.HEKI))
        assert {kind: side.kit[kind] + own[kind] for kind in Kind} == state.dealt(number)
        assert min(side.kit.values()) >= 0
        shared.update([*side.hand, *(card.value for card in castle.cards if has_piles and card.value)])
    assert min(state.piles.values()) >= 0
    assert shared == Counter(state.variant.heki_by_value if has_piles else {})
    assert discrepancy(state) is None


def assert_was_legal(before, move, after):
    """What must be true of any move that was accepted. It is played without a collapse."""
    name, side = before.variant.name, before.side_of(before.seat)
    own_moves = {
        "Siote": (Finish, TakeBack, StartAgain),
        "Issyo": (Finish, TakeBack, StartAgain),
        "Hakkobu": (Carry, TakeBack, StartAgain),
        "Namatsu": (Finish, TakeBack, StartAgain),
    }
    assert before.ended_by is None
    assert before.side.is_building
    assert isinstance(move, (Place, *own_moves.get(name, (Draw, Pass))))
    assert all(
        before.castles[other] is after.castles[other] for other in range(len(before.castles)) if other != side
    )
    if isinstance(move, Place):
        assert 0 <= move.haste <= 1
        assert abs(after.castles[side].poses.position).max() < 1.1
    if isinstance(move, Finish | Carry):
        assert before.castle.levels >= (2 if name in ("Siote", "Issyo") else 1)
    drawn = Counter(before.piles) - Counter(after.piles)
    assert drawn.total() <= 2
    if name == "Saiten" and drawn:
        assert not any(after.piles[value] for value in range(1, max(drawn)))
        assert not before.side.hand or not after.sides[side].hand
    if name == "Idzzi":
        castle = after.castles[side]
        new = [card for card in castle.cards[len(before.castle.cards) :] if card.kind is Kind.HEKI]
        assert all(card.value == min(castle.structure.level[card.id], 4) for card in new)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=12)
@given(st.lists(st.tuples(moves, st.integers(0, 7)), min_size=25, max_size=25))
def test_the_referee_conserves_cards_and_accepts_no_illegal_move(paper_game, name, steps):
    game = paper_game(name, changes=GAMES[name])
    for move, luck in steps:
        before = game.state
        move = move or (Pass() if before.ended_by else game.suggestion())
        if reason := game.refusal(move):
            assert reason.endswith(".")
        elif not isinstance(move, Shake):
            collapses = luck == 7 and isinstance(move, Place | Finish | Carry)
            after = game.play(move, collapses=collapses)
            assert_conserved(after)
            if not collapses:
                assert_was_legal(before, move, after)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["siote", "namatsu", "idzzi", "saiten"])
@settings(max_examples=4)
@given(st.lists(moves, min_size=20, max_size=20), st.integers(0, 99))
def test_real_falls_conserve_cards_and_a_refused_move_changes_nothing(name, steps, seed):
    game = Game.new(load_variant(name, GAMES[name] | {"house_rules.shake_peak_g": 0.05}), seed=seed)
    for move in steps:
        before = game.state
        move = move or (Pass() if game.is_over else game.suggestion())
        if reason := game.refusal(move):
            with pytest.raises(IllegalMoveError) as refused:
                game.play(move)
            assert (str(refused.value), game.state) == (reason, before)
        else:
            game.play(move)
            assert_conserved(game.state)


@settings(max_examples=5)
@given(
    st.lists(st.builds(Pull, st.integers(-1, 15), st.floats(0, 6), st.just(0.3)), min_size=12, max_size=12)
)
def test_every_card_of_the_heap_is_in_it_or_in_a_hand(small_kitzune, pulls):
    game = Game.new(small_kitzune, 2)
    for move in pulls:
        is_legal = not game.is_over and move.card in [card.id for card in game.state.heap]
        assert (game.refusal(move) is None) == is_legal
        if is_legal:
            game.play(move)
        state = game.state
        held = [value for side in state.sides for value in side.hand]
        assert Counter([*held, *(card.value for card in state.heap)]) == {1: 4, 2: 3, 3: 2}
        assert len(state.karigoya) + sum(side.collapses for side in state.sides) == 2
        assert discrepancy(state) is None
