import itertools

import numpy as np
import pytest

import castle_sim
from castle_sim import Button, Hud, Mode, Poses, Scene, SceneCards, Viewer
from castle_sim.simulation.replay_file import load_replay
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.scene.timeline import Timeline
from castle_sim.viewer.shell.screen import SMALLEST_WINDOW
from tests.viewer.harness import Hands


def test_the_timeline_plays_steps_and_stops_at_its_ends(fall):
    timeline = Timeline(fall)
    timeline.step(-1)
    assert (timeline.time, timeline.verdict, timeline.scene().pins) == (0, "stands", [])
    timeline.step(3)
    assert timeline.frame == 3
    timeline.toggle()
    timeline.tick(1000)
    assert (timeline.time, timeline.is_playing, timeline.verdict) == (fall.times[-1], False, "collapsed")
    assert timeline.scene().solid.tints[fall.result["collapse"]["origin_cards"][0], 3] > 0
    timeline.toggle()
    assert timeline.time == 0


def test_between_frames_the_cards_are_between_and_still_rigid(fall):
    timeline = Timeline(fall)
    frame = fall.frame_at(fall.result["collapse"]["time_s"])
    timeline.seek(fall.times[frame : frame + 2].mean())
    poses = timeline.scene().solid.poses
    assert np.allclose(poses.position, fall.poses.position[frame : frame + 2].mean(axis=0))
    assert np.allclose(np.linalg.det(poses.rotation), 1)


def test_a_replay_is_scrubbed_and_saved(fall, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands = Hands(make_viewer(fall))
    hands.click_button("Timeline", share=0.25)
    hands.wait(0.1)
    assert hands.mode.timeline.time == pytest.approx(fall.times[-1] / 4, abs=0.002)
    hands.key("ctrl+s", "enter")
    assert load_replay("run.replay").result == fall.result


def test_dragging_orbits_and_places_nothing(empty):
    yaw = empty.viewer.camera.yaw
    empty.mouse.press(500, 500)
    empty.mouse.move(560, 500)
    empty.mouse.release()
    assert empty.viewer.camera.yaw < yaw and not empty.mode.document.draft.plan


def test_panels_and_help_keep_clicks_from_the_table(empty):
    empty.click(1200, 200)
    empty.key("h")
    empty.click(100, 600)
    assert not empty.viewer.shows_help and not empty.mode.document.draft.plan
    empty.click_button("Test")
    assert empty.mode.title == "Build", "there is nothing to test"


@pytest.mark.parametrize(("size", "ratio"), [(SMALLEST_WINDOW, 1), ((700, 1000), 1), ((2560, 1600), 2)])
def test_every_control_is_in_reach_in_every_mode(testing, size, ratio):
    hands = testing(shake={"rate_g_per_s": 2})
    hands.viewer.resize(size, ratio)
    hands.key("n", "l")
    hands.wait_until(lambda: hands.mode.trial.run.verdict == "collapsed")
    for title in ("Test", "Replay", "Build"):
        hands.click_button(title)
        hands.key("2")
        assert hands.mode.title == title
        for spot in hands.viewer.overlay.spots:
            x, y, width, height = spot.box
            assert min(x, y) >= 0 and x + width <= size[0] and y + height <= size[1]
        panels = [sheet for sheet in hands.viewer.overlay.sprites if sheet.size[1] > 30 * hands.viewer.scale]
        for one, other in itertools.combinations(panels, 2):
            apart = np.subtract(other.corner, one.corner)
            assert (apart >= one.size).any() or (-apart >= other.size).any()


def test_no_key_means_two_things(testing):
    hands = testing()
    hands.key(".")
    for mode in hands.viewer.modes:
        hands.viewer.switch(mode)
        keys = [button.key for button in hands.viewer.commands() if button.key]
        assert len(keys) == len(set(keys)) > 15


@pytest.mark.slow
def test_any_input_at_all_is_survived(empty):
    rng = np.random.default_rng(3)
    empty.click_point((0, 0, 0))
    seen = set()
    for _ in range(250):
        x, y = rng.uniform((0, 0), empty.viewer.camera.size)
        match rng.integers(6):
            case 0 | 1:
                empty.key(
                    str(
                        rng.choice([button.key for button in empty.viewer.commands()] + ["tab", "escape"] * 4)
                    )
                )
            case 2:
                empty.mouse.press(x, y, str(rng.choice(["left", "left", "right", "middle"])))
            case 3:
                empty.mouse.release()
            case 4:
                empty.click(x, y)
            case _:
                empty.mouse.move(x, y)
        empty.wait(0.02)
        empty.viewer.dismiss()
        seen.add(empty.mode.title)
        assert np.isfinite(empty.viewer.camera.pose.position).all()
    assert seen >= {"Build", "Test"}


def test_a_mode_of_ones_own_is_drawn_and_reaches_its_viewer():
    class Greeting(Mode):
        title = "Greeting"

        def scene(self):
            nowhere = Poses(np.empty((0, 3)), np.empty((0, 3, 3)))
            return Scene(SceneCards(castle_sim.load({}).to_stock(), (), nowhere), 0.4)

        def hud(self):
            return Hud(keys=(Button("Greet", lambda: self.viewer.tell("Hello"), key="g"),))

    viewer = Viewer([Greeting()])
    viewer.key("g")
    assert (viewer.message.text, viewer.picture().scene.radius) == ("Hello", 0.4)
