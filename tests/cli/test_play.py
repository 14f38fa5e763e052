import pytest
from click.testing import CliRunner

from castle_sim.cli import main
from castle_sim.games.game import Game
from castle_sim.viewer import app


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Runs the command up to its window. Returns the result, and the mode that would be shown."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(app, "require_display", lambda: None)

    def run(*arguments):
        shown = [None]
        monkeypatch.setattr(app, "show", lambda viewer, size: shown.append(viewer.mode))
        return CliRunner().invoke(main, ["play", *arguments]), shown[-1]

    return run


def test_by_default_one_person_meets_bots_and_the_seed_is_told(play):
    result, mode = play("Siote", "--set", "goal.antei=2")
    game = mode.session.position.game
    assert [player.is_bot for player in game.state.players] == [False, True]
    assert game.variant.goal.antei == 2 and f"with seed {game.seed}." in result.stderr


def test_namatsu_takes_saved_castles(play):
    _, mode = play("namatsu", "--castle", "siote", "--players", "West,East", "--seed", "0")
    state = mode.session.position.state
    assert ([len(castle.cards) for castle in state.castles], state.seat) == ([23, 0], 1)


def test_a_saved_game_is_known_by_its_content_but_never_hides_a_variant(play):
    for name in ("kept.json", "siote"):
        Game.new("idzzi", "West,East", seed=7).save(name)
    _, mode = play("kept.json")
    assert (mode.session.position.game.seed, mode.saveable().suggestion.name) == (7, "kept.json")
    assert play("siote")[1].session.position.game.variant.name == "Siote"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["siot"], "siote"),
        (["siote", "--players", "9"], "Siote is for 2, 3 or 4 players, not 9."),
        (["siote", "--castle", "antei"], "Siote takes no saved castles"),
        (["siote", "--seed", "-1"], "seed: -1 is not allowed"),
        (["siote", "--engine", "bulet"], "bullet"),
        (["lost.game"], "lost.game: cannot read this saved game"),
        (["cut.game"], "cut short"),
        (["kept.game", "--players", "3", "--seed", "0"], "Leave out --players and --seed."),
    ],
)
def test_bad_input_opens_no_window(play, tmp_path, arguments, message):
    Game.new("siote").save("kept.game")
    (tmp_path / "cut.game").write_text((tmp_path / "kept.game").read_text()[:300])
    result, mode = play(*arguments)
    assert (result.exit_code, mode) == (2, None) and message in result.stderr
