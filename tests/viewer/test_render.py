import os
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Kind
from castle_sim.cli import main
from castle_sim.simulation.replay_file import save_replay
from castle_sim.viewer.film import Shot, render
from castle_sim.viewer.scene import Scene, SceneCards, framing_points
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.ui.fonts import text_mask
from tests.cli.test_start_up import SLOW, words_printed

SMALL = Shot(size=(160, 120))


def scene_of(name):
    scenario = castle_sim.load(name)
    castle = drawn(scenario.to_plan(), scenario.to_stock()).castle()
    return Scene(SceneCards(castle.stock, castle.cards, castle.poses), radius=0.6)


def pixels(renderer, scene, camera, is_smooth=True):
    renderer.draw(scene, camera, camera.size, is_smooth)
    return np.asarray(renderer.image(), float)


def test_draw_calls_do_not_grow_with_the_cards(renderer):
    from castle_sim.viewer.drawing.objects import Mesh

    def calls(scene):
        before = Mesh.draw_calls
        renderer.draw(scene, Camera((64, 64)), (64, 64))
        return Mesh.draw_calls - before

    whole = scene_of("keudzyou")
    one_of_each = list({card.kind: card.id for card in whole.solid.cards}.values())
    few = SceneCards(
        whole.solid.stock, [whole.solid.cards[card] for card in one_of_each], whole.solid.poses[one_of_each]
    )
    assert (len(whole.solid.cards), len(few.cards)) == (150, 4)
    assert calls(whole) == calls(Scene(few, 0.6)) > 0


def test_cards_are_drawn_where_they_are_picked_and_cast_shadows(renderer):
    from castle_sim.viewer.drawing.renderer import LAMP
    from castle_sim.viewer.scene.picking import pick

    scene = scene_of("karigoya")
    camera = Camera((240, 180), pitch=0.6).framing(framing_points(scene.solid))
    blue = replace(scene.solid, tints=np.tile((0.0, 0.0, 1.0, 1.0), (3, 1)))
    picture = pixels(renderer, replace(scene, solid=blue), camera)
    grid = [(x, y) for x in range(2, 240, 6) for y in range(2, 180, 6)]
    picked = np.array([pick(camera.ray(x + 0.5, y + 0.5), blue).card is not None for x, y in grid])
    drawn_blue = np.array([picture[y, x, 2] > 2 * picture[y, x, 0] + 20 for x, y in grid])
    assert picked.sum() > 50 and (picked != drawn_blue).sum() < 0.12 * picked.sum()

    above = Camera((240, 180), target=(0, 0, 0), pitch=1.5, distance=0.6)
    high = np.array([0.0, 0.0, 0.068])
    x, y = above.project(high - LAMP * high[2] / LAMP[2]).astype(int)
    bare = replace(scene, solid=SceneCards(blue.stock, [], blue.poses[:0]))
    assert pixels(renderer, scene, above)[y, x].sum() < 0.85 * pixels(renderer, bare, above)[y, x].sum()


def test_edges_are_smoothed_and_refused_samples_are_survived(renderer):
    from castle_sim.viewer.drawing.objects import Framebuffer

    scene = scene_of("karigoya")
    blue = replace(scene, solid=replace(scene.solid, tints=np.tile((0.0, 0.0, 1.0, 1.0), (3, 1))))
    camera = Camera((240, 180)).framing(framing_points(scene.solid))
    smooth, rough = (
        np.diff(pixels(renderer, blue, camera, is_smooth), axis=1) for is_smooth in (True, False)
    )
    assert (smooth**2).sum() < 0.9 * (rough**2).sum()
    target = Framebuffer.picture((8, 8), samples=1024)
    target.clear()
    assert target.image().size == (8, 8)


def test_a_graphics_card_s_settings_give_the_same_picture_and_no_errors(renderer, monkeypatch):
    from pyglet import gl

    from castle_sim.viewer.drawing import renderer as module

    while gl.glGetError():
        pass
    monkeypatch.setattr(module, "SOFTWARE_DRIVERS", ())
    scene = scene_of("antei")
    camera = Camera((240, 180)).framing(framing_points(scene.solid))
    assert np.abs(pixels(module.Renderer(), scene, camera) - pixels(renderer, scene, camera)).mean() < 4
    assert gl.glGetError() == gl.GL_NO_ERROR


def test_a_gif_has_the_frames_and_timing_asked_for(opengl, fall, tmp_path):
    shot = replace(SMALL, fps=10, speed=0.5, start=fall.result["collapse"]["time_s"] - 0.2)
    assert render(fall, tmp_path / "fall.gif", replace(shot, end=shot.start + 0.4)) == 9
    with Image.open(tmp_path / "fall.gif") as gif:
        assert (gif.size, gif.n_frames, gif.info["duration"]) == ((160, 120), 9, 100)


def test_an_mp4_goes_round_a_scenario(opengl, tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    render("karigoya", tmp_path / "round.MP4", Shot(size=(161, 119), fps=1))
    details, *frames = ffmpeg.read_frames(str(tmp_path / "round.MP4"))
    assert (details["size"], len(set(frames))) == ((162, 120), 6)


@pytest.mark.slow
def test_a_film_that_ffmpeg_cannot_finish_replaces_nothing(opengl, fall, tmp_path, full_disk):
    pytest.importorskip("imageio_ffmpeg")
    save_replay(fall, run := tmp_path / "run.replay")
    (film := tmp_path / "fall.mp4").write_bytes(earlier := b"\0\0\0 ftypisom")
    done = full_disk("render", str(run), "-o", str(film), "--size", "160x120", "--fps", "4")
    assert done.returncode == 2 and "ffmpeg failed" in done.stderr and "Wrote" not in done.stdout
    assert film.read_bytes() == earlier and len(list(tmp_path.iterdir())) == 2


def test_japanese_is_drawn_as_letters_and_not_as_boxes():
    masks = {text_mask(f"A {name}", 14, "bold").tobytes() for name in ("太郎", "花子", "ガト", "カ\u3099ト")}
    assert len(masks) == 3


@pytest.mark.slow
def test_the_command_needs_no_display(opengl, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    arguments = ["render", "antei", "--event", "stand", "-o", "a.png", "--size", "200x100"]
    command = [sys.executable, "-c", "from castle_sim.cli import main; main()", *arguments]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.size == (200, 100) and np.asarray(picture).std() > 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.jpeg", "Allowed: .png, .gif, .mp4"),
        ("-o nowhere/a.png", "does not exist"),
        ("-o a.png --size 10x10", "from 64 to 4096"),
        ("-o a.png --size big", "such as 800x600"),
        ("-o a.png --zoom nan", "zoom is nan"),
        ("-o a.gif --fps 0", "fps is 0"),
        ("-o a.png --at 500", "after the end"),
        ("-o a.gif --start 1 --end 0.5", "must be after the start"),
        ("-o a.gif --speed 0.01", "write an MP4"),
        ("-o a.png --event shake", "goes with a scenario"),
        ("-o a.png --seed 2", "go with a scenario"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(opengl, fall, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    save_replay(fall, "run.replay")
    result = CliRunner().invoke(main, ["render", "run.replay", *arguments.split()])
    assert result.exit_code == 2 and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run.replay"]


def test_the_glossarys_picture_can_be_drawn_again_and_names_every_kind_of_card(opengl, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "draw_parts.py"))
    labels = " ".join(pin.text for pin in script["labelled_scene"]().pins).lower()
    assert all(kind.label.lower() in labels for kind in Kind)
    script["draw"](tmp_path / "parts.png")
    assert Image.open(tmp_path / "parts.png").size == script["SIZE"]


@pytest.mark.slow
@pytest.mark.usefixtures("opengl")
def test_a_picture_imports_only_what_draws_it(tmp_path):
    assert SLOW & words_printed("render tower.yaml -o tower.png", tmp_path) == {"PIL", "pyglet"}
