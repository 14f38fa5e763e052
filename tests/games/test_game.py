from dataclasses import replace

import numpy as np
import pytest

from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor, Single, Tent
from castle_sim.errors import InputError
from castle_sim.games.audit import discrepancy
from castle_sim.games.bots.pulling import pulling_move
from castle_sim.games.game import Game
from castle_sim.games.moves import Finish, Place, Pull, Shake, StartAgain, TakeBack
from castle_sim.games.placing import castle_of
from castle_sim.games.sight import look
from castle_sim.games.sites import heap
from castle_sim.games.variants import load_variant
from castle_sim.physics.solver.world import RigidWorld
from castle_sim.physics.world import DivergedError

ENDINGS = {
    "race": {"goal"},
    "survival": {"last_standing"},
    "piles": {"pile_empty"},
    "pulling": {"pile_empty", "last_karigoya"},
}
# benchmarks/games.py plays every variant at both ends, with the slow ones that are left out here.
WHOLE_GAMES = [
    *((name, count) for name in ("siote", "namatsu", "hakkobu") for count in (2, 4)),
    *((name, count) for name in ("nanatsu", "idzzi", "saiten") for count in (2, 3)),
    ("issyo", 4),
    ("kentikussi", 2),
    ("keudzyou", 4),
    ("yakata", "bot:wide"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "players"), WHOLE_GAMES)
def test_bots_play_a_variant_to_its_proper_end(name, players, tmp_path):
    game = Game.new(name, players).play_out()
    assert game.ended_by in ENDINGS[game.variant.mechanism]
    assert discrepancy(game.state) is None
    assert game.state.players[game.winners[0]].name in game.end_text
    game.save(tmp_path / "over.json")
    kept = Game.load(tmp_path / "over.json")
    assert (kept.ended_by, kept.winners, kept.scores) == (game.ended_by, game.winners, game.scores)
    if game.variant.mechanism == "piles":
        assert min(game.castles[seat].levels for seat in game.winners) >= 4


def test_bots_play_a_small_kitzune_to_its_end(small_kitzune, tmp_path):
    game = Game.new(small_kitzune, 4).play_out()
    assert game.ended_by in ENDINGS["pulling"] and discrepancy(game.state) is None
    game.save(tmp_path / "over.json")
    assert Game.load(tmp_path / "over.json").winners == game.winners != ()


@pytest.mark.slow
def test_over_20_seeds_hasty_bots_suffer_more_collapses_and_either_style_can_win():
    rules = load_variant("siote", {"bending": False})
    games = [Game.new(rules, "bot:careful,bot:hasty", seed=seed).play_out() for seed in range(20)]
    careful, hasty = (sum(game.state.sides[side].collapses for game in games) for side in (0, 1))
    assert hasty >= careful + 3
    assert {game.winners for game in games} == {(0,), (1,)}


@pytest.mark.slow
def test_the_same_seed_gives_the_same_game_whether_or_not_it_is_recorded():
    def played(seed, record):
        game = Game.new("siote", "bot:hasty,bot:hasty", seed=seed)
        texts = []
        while not game.is_over:
            texts.append(game.play_bot(record=record).text)
        return texts, game.state.clocks, [castle.poses.position.tolist() for castle in game.castles]

    assert played(3, record=False) == played(3, record=True) != played(4, record=False)


@pytest.mark.slow
def test_a_race_is_played_on_either_engine(engine):
    game = Game.new(load_variant("siote", {"goal.antei": 1, "house_rules.stand_s": 0.3}), engine=engine)
    assert game.play_out().ended_by == "goal"


def test_tents_stood_one_by_one_are_equally_high_only_with_slack():
    def unevenness(slack_deg, seed):
        game = Game.new(load_variant("yakata", {"house_rules.slack_deg": slack_deg}), seed=seed)
        for _ in range(3):
            game.play_bot()
        return np.ptp(game.castles[0].poses.position[1:, 2])

    assert (
        max(unevenness(1, seed) for seed in range(5)) < 10e-6 < max(unevenness(0, seed) for seed in range(5))
    )


def test_the_physics_decides_and_a_fall_is_kept_for_the_window():
    game = Game.new("yakata")
    game.play(Place(Tent()))
    played = game.play(Place(Floor(at=(0.04, 0.0))), record=True)  # Off the ridge.
    assert played.text.startswith("Bot 1 lays a large Yanegae. It collapses. A ridge on level 1 slipped")
    assert (game.castles[0].cards, game.state.side.kit) == ((), game.state.dealt(0))
    heights = played.replay.poses.position[:, 2, 2]
    assert heights[0] - heights[-1] > 0.02


def test_in_namatsu_a_card_that_falls_by_itself_is_only_picked_up():
    game = Game.new("namatsu")
    game.play(Place(Tent()))
    played = game.play(Place(Single(position=(0.2, 0.0, 0.05))))
    assert ([card.id for card in played.outcome.removed], played.outcome.collapsed) == ([2], False)
    assert (len(game.castles[0].cards), game.state.side.kit[Kind.HEKI]) == (2, 32)


def test_moves_can_be_taken_back_by_the_rules_or_by_an_earlier_state():
    game = Game.new("yakata")
    assert game.plain_moves() == []
    game.play(Place(Tent()))
    earlier = game.state
    assert game.plain_moves() == [Finish(), TakeBack(), StartAgain()]
    game.play(Place(Tent(at=(0.1, 0.0))))
    assert len(game.play(TakeBack()).outcome.castle.cards) == 2
    game.play(StartAgain())
    game.state = earlier
    game.play(Finish())
    assert (game.ended_by, game.scores) == ("goal", (84,))


def test_a_move_in_which_the_solver_fails_is_void(monkeypatch):
    game = Game.new("yakata")
    game.play(Place(Tent()))
    before, step = game.state, RigidWorld.step

    def fail(world, support, *rest):
        if len(support.gravity):
            raise DivergedError("a test")
        return step(world, support, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(RigidWorld, "step", fail)
        assert "void" in game.play(Place(Tent(at=(0.1, 0.0)))).text
    assert (game.state.sides, game.state.castles) == (before.sides, before.castles)
    assert len(game.play(Place(Tent(at=(0.1, 0.0)))).outcome.castle.cards) == 4


def test_namatsu_shakes_saved_castles_on_one_table():
    game = Game.new("namatsu", "West,East", castles=["nanatsu", {"castle": {"storeys": 3, "cap": "roof"}}])
    assert game.plain_moves() == [Shake()]
    assert game.one_table().structure.castles == 2
    played = game.play(Shake(), record=True)
    assert len(played.replay.cards) == 33 + 16
    falls = [castle["collapse"] for castle in played.replay.result["castles"]]
    loser = min((fall["time_s"], side) for side, fall in enumerate(falls) if fall)[1]
    assert game.end_text == f"{('East', 'West')[loser]} wins: no rival was left standing."
    assert game.state.sides[loser].is_out


@pytest.mark.parametrize(
    ("name", "castles", "message"),
    [
        ("namatsu", ["issyo"], "issyo.yaml cannot be played in Namatsu. That takes 7 large Yanegae"),
        ("namatsu", [None, "antei"], "at least 3 levels"),
        ("namatsu", ["siote"] * 3, "3 saved castles for 2 places"),
        ("namatsu", ["pyramid"], "The game has no poker card"),
        ("namatsu", ["grid"], "with no heap, cell or weight"),
        ("siote", ["siote"], "Siote takes no saved castles"),
    ],
)
def test_a_saved_castle_must_keep_to_the_rules(name, castles, message):
    with pytest.raises(InputError, match=message):
        Game.new(name, castles=castles)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("keudzyou", {"kit": {"large_yanegae": 2, "small_yanegae": 2, "gamen": 1, "heki": 9}}),
        ("siote", {"goal": {"antei": 2, "cap": False}, "stock.lean_deg": 20}),
        ("yakata", {"kit": {"large_yanegae": 0, "small_yanegae": 0, "gamen": 0, "heki": 3}}),
        ("saiten", {"deck": {"ones": 3, "twos": 2, "threes": 2, "fours": 2}}),
    ],
)
def test_bots_finish_a_changed_variant(name, changes):
    game = Game.new(load_variant(name, changes)).play_out()
    assert game.ended_by in ENDINGS[game.variant.mechanism]


def laid_out(game, places):
    """The game with the Heki of its heap flat at given places, in building order."""
    castle = game.state.castle
    poses = Poses.concatenate(
        [Poses.stack([Poses.at(place) for place in places]), castle.poses[len(places) :]]
    )
    game.state = replace(game.state, castles=(castle_of(castle.stock, castle.cards, poses),))
    return game


def test_a_kitzune_bot_goes_by_what_shows(small_kitzune):
    row = [(0.1 * card, 0.3, 0.00015) for card in range(7)]
    state = laid_out(Game.new(small_kitzune), [*row, (0.0, 0.3, 0.00045), (0.144, 0.3, 0.00045)]).state
    sight = look(state)
    showing = dict(zip(sight.cards.tolist(), sight.showing.tolist(), strict=True))
    assert 0 not in showing
    assert (showing[1], showing[7]) == (pytest.approx(0.5, abs=0.1), 1)
    cards = (replace(state.castle.cards[0], value=99), *state.castle.cards[1:])
    tempted = replace(state, castles=(replace(state.castle, cards=cards),))
    assert pulling_move(tempted, np.random.default_rng(0)) == pulling_move(state, np.random.default_rng(0))


@pytest.mark.parametrize("stays", [True, False])
def test_a_karigoya_that_falls_after_the_card_is_out_still_costs_the_card(small_kitzune, monkeypatch, stays):
    game = Game.new(load_variant(small_kitzune, {"house_rules.toppling_card_stays": stays}))
    laid_out(game, [(0.1 * card, 0.3, 0.00015) for card in range(9)])
    result = heap.PullScript.result
    monkeypatch.setattr(
        heap.PullScript, "result", lambda *args, **keys: replace(result(*args, **keys), toppled=(0,))
    )
    assert game.play(Pull(4, np.pi / 2)).outcome.freed
    assert (game.scores, len(game.state.heap)) == ((-8,), 9 if stays else 8)
    assert discrepancy(game.state) is None
