"""New, Open and Games."""

import time
from pathlib import Path

import pytest

import castle_sim
from castle_sim.cancelling import Cancelled, stop_if_cancelled
from castle_sim.design.findings import Contender
from castle_sim.design.search import SearchProgress
from castle_sim.games.game import Game
from castle_sim.games.variants import variant_names
from castle_sim.simulation.replay_file import save_replay
from castle_sim.viewer.modes import designing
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


@pytest.mark.parametrize(
    ("variant", "said"),
    [("Siote", ["Each side has 4 large Yanegae, 1 small Yanegae, 18 Heki."]), ("Kitzune", [])],
)
def test_only_a_game_with_a_kit_tells_of_it(empty, variant, said):
    press(empty, "Games", variant)
    (goal,) = (row for row in empty.viewer.dialog.rows() if isinstance(row, Illustration))
    assert [note.text for note in goal.beside if note.text.startswith("Each side has")] == said


@pytest.mark.slow
def test_a_game_is_chosen_with_its_goal_on_show(empty):
    press(empty, "Games")
    dialog = empty.viewer.dialog
    dialog.picture.job.join()
    (goal,) = (row for row in dialog.rows() if isinstance(row, Illustration))
    assert "4 Antei" in goal.beside[0].text and goal.drawing.image.height > goal.drawing.image.width
    assert {button.label.lower() for button in dialog.rows()[0].buttons} == set(variant_names())
    press(
        empty, "Kitzune", "4 players", "4 people", "Siote", "3 players", "2 people", "Thinking bots", "Start"
    )
    empty.wait_for_dialog()
    state = empty.mode.session.position.state
    assert (state.variant.name, [player.is_bot for player in state.players]) == (
        "Siote",
        [False, False, True],
    )
    assert state.players[2].thinks
    press(empty, "Rules")
    assert empty.viewer.dialog.title == "The rules of Siote"


def test_the_instructions_are_saved_behind_a_dialog(empty):
    press(empty, "Instructions")
    assert empty.viewer.dialog is None, "the table is empty"
    empty.key("2")
    empty.click_point((0, 0, 0))
    press(empty, "Instructions")
    empty.viewer.dialog.type("steps.html")
    empty.viewer.key("enter")
    empty.wait_for_dialog()
    assert (
        empty.viewer.message.text == "Saved steps.html, with 1 step."
        and "Heki" in Path("steps.html").read_text()
    )


def test_a_search_is_refused_or_stopped_early_and_its_best_is_an_edit(empty, monkeypatch):
    def endless_search(kit, goal, *, progress, **options):
        best = Contender(castle_sim.load("karigoya"), False, 80.0, 1, kit, 0.3)
        while True:
            progress(SearchProgress("searching", 0.5, 7, best))
            stop_if_cancelled()
            time.sleep(0.01)

    empty.click_point((0, 0, 0))
    before = empty.mode.document.draft
    press(empty, "Design", "These cards", "Search")
    empty.wait_for_dialog()
    assert "cannot make a castle of 3 levels" in empty.viewer.dialog.problem
    monkeypatch.setattr(designing, "design_castle", endless_search)
    for way_out, cards in (("Cancel", 5), ("Take the best so far", 3)):
        press(empty, "Search")
        waiting = empty.viewer.dialog
        while not waiting.text:
            time.sleep(0.01)
        press(empty, way_out)
        with pytest.raises(Cancelled):
            waiting.job.result()
        assert waiting.text.startswith("7 castles tried") and len(empty.mode.site.castle.cards) == cards
    empty.key("ctrl+z")
    assert empty.mode.document.draft is before
