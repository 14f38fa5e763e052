"""New, Open and Games."""

from pathlib import Path

import pytest

from castle_sim.games.game import Game
from castle_sim.games.variants import variant_names
from castle_sim.simulation.replay_file import save_replay
from castle_sim.viewer.ui.rows import Illustration


def press(hands, *labels):
    for label in labels:
        hands.click_button(label)


def test_new_asks_about_unsaved_work_first(empty):
    empty.click_point((0, 0, 0))
    press(empty, "New", "Cancel")
    assert empty.mode.document.draft.plan
    press(empty, "New", "Don't save")
    assert not empty.mode.document.draft.plan and empty.viewer.dialog is None


def test_every_kind_of_file_opens_with_the_mouse(empty, fall):
    Path("mine").mkdir()
    save_replay(fall, Path("mine/run.replay"))
    Game.new("siote", "West,East").save("race.game")
    Path("low.yaml").write_text("extends: siote\ngoal: {antei: 1}\n")
    for labels, title in (
        (["antei"], "Test"),
        (["mine/", "run.replay"], "Replay"),
        (["race.game"], "Playing"),
        (["low.yaml", "Start"], "Playing"),
    ):
        press(empty, "Open", *labels)
        empty.wait_for_dialog()
        assert (empty.mode.title, empty.viewer.dialog) == (title, None)
        assert title != "Test" or empty.mode.saveable().suggestion == Path("antei.yaml")
    assert empty.viewer.title == "castle-sim: low"


@pytest.mark.parametrize("name", ["bad.yaml", "bad.game", "missing.yaml", "x" * 300, "~nobody-at-all/a", ""])
def test_a_bad_file_gives_its_reason_and_loses_nothing(empty, name):
    Path("bad.yaml").write_text("castle: {storeys: many}")
    Path("bad.game").write_text("{")
    empty.click_point((0, 0, 0))
    empty.key("ctrl+o")
    opening = empty.viewer.dialog
    opening.type(name)
    empty.viewer.key("enter")
    if empty.viewer.dialog is not opening:
        empty.wait_for_dialog()
    assert empty.viewer.dialog is opening and opening.problem and empty.mode.document.draft.plan


def test_a_game_is_chosen_with_its_goal_on_show(empty):
    press(empty, "Games")
    dialog = empty.viewer.dialog
    dialog.picture.job.join()
    (goal,) = (row for row in dialog.rows() if isinstance(row, Illustration))
    assert "4 Antei" in goal.beside[0].text and goal.drawing.image.height > goal.drawing.image.width
    assert {button.label.lower() for button in dialog.rows()[0].buttons} == set(variant_names())
    press(empty, "Kitzune", "4 players", "4 people", "Siote", "3 players", "Start")
    empty.wait_for_dialog()
    state = empty.mode.session.position.state
    assert (state.variant.name, [player.is_bot for player in state.players]) == (
        "Siote",
        [False, False, True],
    )
    press(empty, "Show the goal")
    assert empty.viewer.dialog.title == "Siote"
