"""The real program in a real window, with events from the X server."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import castle_sim
from castle_sim.simulation.replay_file import save_replay
from castle_sim.viewer.ui import theme
from tests.viewer.harness import Screen

SIZE = ("--size", "800x560")
STOREY = 0.084  # m


def patch(picture, pixel, half=12):
    x, y = map(round, pixel)
    return np.asarray(picture.convert("RGB"), float)[y - half : y + half, x - half : x + half]


def change(one, other, pixel):
    return np.abs(patch(one, pixel) - patch(other, pixel)).mean()


def count(picture, colour):
    panel = np.asarray(picture.convert("RGB"), int)[60:200, -200:-20]
    return int((np.abs(panel - colour).max(axis=2) < 14).sum())


@pytest.mark.slow
def test_build_undo_save_and_shake_down(screen, tmp_path):
    with screen.open("view", *SIZE, cwd=tmp_path) as window:
        middle = window.pixel_of((0, 0, 0.04))
        window.move(5, 300)
        window.key("5")
        bare = window.screenshot()
        red, green, blue = patch(bare, middle).mean(axis=(0, 1))
        assert red > green > blue > 40, "wood"
        window.click_button("Antei")
        window.move(*window.pixel_of((0, 0, 0)))
        red, green, _ = patch(window.screenshot(), middle).mean(axis=(0, 1))
        assert green > red, "a ghost that fits"

        for storey in range(3):
            window.click_point((0, 0, storey * STOREY))
        assert window.ask("mode.document.draft.castle.levels") == 3
        window.key("ctrl+z", "ctrl+z", "ctrl+y", "ctrl+s")
        window.type("two storeys")
        window.key("Return")
        saved = castle_sim.load(tmp_path / "two storeys.yaml")
        assert len(saved.castle.parts) == 6
        result = castle_sim.stand(saved, seconds=0.5)
        assert (result.verdict, result.cards, result.levels) == ("stands", 10, 2)

        window.click_button("Test")
        window.wait_for("mode.trial is not None")
        upstairs = window.pixel_of((0.0325, 0, 1.5 * STOREY))
        standing = window.screenshot()
        window.click(*window.control("How hard", 0.9))
        window.key("s")
        window.wait_for("mode.trial.run.detector.results()[0].levels_standing < 2")
        window.key("s")
        window.wait_for("mode.trial.is_at_rest or mode.trial.run.time > 8")
        window.key("space")
        fallen = window.screenshot()
        assert change(standing, fallen, upstairs) > 25
        assert count(standing, theme.VERMILION) == 0 < count(fallen, theme.VERMILION), "the verdict's colour"

        window.key("r")
        assert change(standing, window.screenshot(), upstairs) < 8
        window.key("ctrl+q", sync=False)
        assert window.wait_for_exit() == 0


@pytest.mark.slow
def test_camera_grip_table_and_the_question_before_quitting(screen, tmp_path):
    with screen.open("view", "antei", *SIZE, cwd=tmp_path) as window:
        window.wait_for("mode.trial is not None")
        yaw, distance = window.ask("viewer.camera.yaw, viewer.camera.distance")
        window.drag((100, 90), (130, 90), steps=2)
        window.click(100, 90, button=5)
        assert window.ask(f"viewer.camera.yaw < {yaw} and viewer.camera.distance > {distance}")
        window.resize(640, 440)
        window.key("f", "d")

        x, y = window.pixel_of((0.1, -0.05, 0))
        window.drag((x, y), (x - 6, y), steps=2)
        window.wait_for("mode.trial.table_pose.position[0] < -0.001")
        window.key("d", "r")

        x, y = window.pixel_of(window.ask("mode.trial.run.poses.position[3]"))
        window.drag((x, y), (x - 40, y - 110), release=False)
        card = window.ask("mode.trial.script.fingers.card")
        window.wait_for(f"mode.trial.run.poses.position[{card}, 2] > 0.06")
        window.release()

        window.click_button("Build")
        window.key("5")
        window.click_point(window.ask("mode.site.castle.poses.position[3]"))
        window.key("ctrl+q")
        assert window.ask("viewer.dialog.title") == "Save the castle first?"
        window.key("Escape", "Escape")
        assert window.ask("viewer.dialog is None and not viewer.is_closed")
        window.key("ctrl+q")
        window.click_button("Don't save", sync=False)
        assert window.wait_for_exit() == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("is_unsaved", [False, True])
def test_ctrl_c_asks_about_unsaved_work(screen, tmp_path, is_unsaved):
    with screen.open("view", "--size", "640x440", cwd=tmp_path) as window:
        if is_unsaved:
            window.click_button("Antei")
            window.click_point((0, 0, 0))
            window.wait_for("mode.document.is_unsaved")
        window.process.send_signal(signal.SIGINT)
        if is_unsaved:
            window.wait_for("viewer.dialog is not None")
            window.key("Return")
            window.key("Return", sync=False)
        assert window.wait_for_exit() == 130
    assert (tmp_path / "castle.yaml").exists() == is_unsaved


@pytest.mark.slow
def test_view_flag_opens_the_run_with_a_timeline(screen, tmp_path):
    with screen.open("shake", "antei", "--set", "shake.rate_g_per_s=1", "--view", cwd=tmp_path) as window:
        window.resize(800, 560)
        window.click(*window.control("Timeline", 0.0))
        middle = window.pixel_of((0.0325, 0, 0.06))
        start = window.screenshot()
        window.drag(window.control("Timeline", 0.2), window.control("Timeline", 1.1), steps=2)
        assert window.ask("mode.timeline.time == mode.timeline.duration")
        assert change(start, window.screenshot(), middle) > 20


@pytest.mark.slow
def test_quitting_while_the_strength_is_being_measured(screen, tmp_path):
    with screen.open("view", "keudzyou", "--size", "640x440", cwd=tmp_path) as window:
        window.wait_for("mode.trial is not None")
        window.key("ctrl+q", sync=False)
        assert window.wait_for_exit() == 0


def test_a_display_without_opengl_says_what_to_install(screen, tmp_path, fall):
    save_replay(fall, tmp_path / "run.replay")
    with Screen(options=("-extension", "GLX")) as plain:
        command = [sys.executable, "-c", "from castle_sim.cli import main; main()", "view", "run.replay"]
        done = subprocess.run(command, env=plain.environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "OpenGL 3.3" in done.stderr and "apt install" in done.stderr and "castle-sim render" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_says_what_to_use_instead(monkeypatch):
    from castle_sim.viewer.app import open_viewer

    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(castle_sim.InputError, match=r"needs a display.*castle-sim render"):
        open_viewer(None)
