"""Bent cards: how they are drawn and picked, and the viewer's controls for them."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import castle_sim
from castle_sim.cards.bends import bent_points, surface_frames
from castle_sim.cards.poses import Poses
from castle_sim.cli import main
from castle_sim.units import MM
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.editing import study
from castle_sim.viewer.scene import Scene, SceneCards
from castle_sim.viewer.scene.camera import Camera, Ray
from castle_sim.viewer.scene.exaggerating import surface_point
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.scene.timeline import Timeline
from tests.bent_cards import UNTURNED, beer_mat, bent_fall, warped_floor
from tests.viewer.harness import Hands
from tests.viewer.test_live import figures
from tests.viewer.test_render import pixels

PLACES = np.array([(-0.055, 0.035, 0.0), (0.05, -0.033, 0.0), (0.02, 0.038, 0.0), (-0.06, -0.036, 0.0)])


def cards_of(castle):
    return SceneCards(castle.stock, castle.cards, castle.poses)


def texts(viewer):
    return [getattr(row, "text", "") for row in viewer.mode.hud().rows]


@pytest.mark.usefixtures("opengl")
def test_only_a_card_that_hardly_bends_is_drawn_with_few_triangles():
    from castle_sim.viewer.drawing.card_meshes import ROUGH_DIVISIONS, Instances

    floor = warped_floor()
    pose = floor.poses[0]
    poses = Poses.stack([pose.bent_by(pose.bend * share) for share in (0.02, 1.0)])
    gentle, sharp = Instances(SceneCards(floor.stock, floor.cards * 2, poses), [0, 0]).divisions(is_fine=True)
    assert gentle == ROUGH_DIVISIONS < sharp


@pytest.mark.usefixtures("opengl")
@pytest.mark.parametrize("flat_before", [0, 30])
def test_the_shader_puts_the_plate_and_its_tabs_where_bent_points_does(flat_before):
    from pyglet import gl

    from castle_sim.viewer.drawing.card_meshes import CardMeshes
    from castle_sim.viewer.drawing.shadows import Shadows

    floor = warped_floor()
    (shape,), pose, lamp = floor.shapes, floor.poses[0], np.array([0.0, -0.6, 0.8])
    # Other cards, under it, move it to a later row of the texture of bends.
    poses = Poses.stack([pose.bent_by(None).shifted(-0.04 * lamp)] * flat_before + [pose])
    cards = SceneCards(floor.stock, floor.cards * len(poses), poses)
    meshes, shadows = CardMeshes(floor.stock, False), Shadows(False)
    shadows.cast(meshes, meshes.instances(cards), cards.outline(), lamp, True)
    depths = np.empty((2048, 2048), np.float32)
    projection = shadows.card_uniforms["shadow_projection"]
    shadows.card_uniforms["shadow_map"].bind()
    gl.glGetTexImage(gl.GL_TEXTURE_2D, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, depths.ctypes.data)

    flat = np.vstack([PLACES + np.array([0, 0, shape.thickness / 2]), shape.rectangles.position[1:]])
    seen = pose.apply(bent_points(shape, pose.bend, flat)) @ projection[:3, :3].T
    x, y, depth = (seen + projection[:3, 3]).T / 2 + 0.5
    metres = 2 / np.linalg.norm(projection[0, :3])
    errors = np.abs(depths[(y * 2048).astype(int), (x * 2048).astype(int)] - depth) * metres
    assert errors[: len(PLACES)].max() < 0.15 * MM
    assert np.median(errors[len(PLACES) :]) < 0.7 * MM  # A tab's middle is under its face.
    assert np.abs(bent_points(shape, pose.bend, flat) - flat).max() > 4 * MM


@pytest.mark.parametrize("place", PLACES)
def test_close_up_a_bent_card_looks_like_a_flat_one_that_touches_it_there(renderer, place):
    """Which takes the right position, art and light."""
    floor = warped_floor()
    frame = floor.poses[0] @ surface_frames(floor.shapes[0], floor.poses.bend[0], place[None, :2])[0]
    camera = Camera((64, 64), tuple(frame.position), pitch=1.2, distance=0.06)

    def middle(poses, tints=None):
        cards = replace(cards_of(floor), poses=poses, tints=tints)
        return pixels(renderer, Scene(cards, 0.5), camera)[28:36, 28:36]

    def differences(tints):
        touching = middle((frame @ Poses.at(-place))[None], tints)
        return [
            np.abs(middle(poses, tints) - touching).mean()
            for poses in (floor.poses, floor.poses.bent_by(None))
        ]

    for tints in (None, np.ones((1, 4))):  # White shows the light alone.
        bent, flat = differences(tints)
        assert bent < flat / 2


def test_any_kind_of_card_is_drawn_at_its_own_size(renderer):
    cards = replace(cards_of(beer_mat()), tints=np.array([(0.0, 0.0, 1.0, 1.0)]))
    camera = Camera((200, 200), (0, 0, 0), yaw=-np.pi / 2, pitch=1.55, distance=0.4)
    picture = pixels(renderer, Scene(cards, 0.5), camera)
    blue = np.argwhere(picture[..., 2] > 2 * picture[..., 0] + 20)
    assert np.ptp(blue, axis=0)[::-1] == pytest.approx(np.ptp(camera.project(cards.corners()), axis=0), abs=3)


@pytest.mark.parametrize("place", PLACES)
def test_a_bent_card_is_picked_on_its_surface(place):
    cards, direction = cards_of(warped_floor()), np.array([0.6, 0.0, -0.8])
    point = surface_point(cards, 0, place)
    hit = pick(Ray(point - direction, direction), cards)
    assert hit.point == pytest.approx(point, abs=0.4 * MM) and hit.place == pytest.approx(place, abs=0.4 * MM)


def test_bends_are_blended_between_frames():
    timeline = Timeline(replay := bent_fall())
    timeline.seek(replay.times[10:12].mean())
    assert timeline.scene().solid.poses.bend == pytest.approx(replay.poses.bend[10:12].mean(axis=0))


def test_the_switch_rebuilds_the_castle_and_is_undone_and_saved(testing, tmp_path):
    hands = testing(castle={"storeys": 1}, bending=False)
    document = hands.mode.document
    hands.key("s", "b")
    hands.mode.study.wait()
    hands.wait(0.04)
    assert hands.mode.trial.run.world.bends and hands.mode.scene().solid.poses.bend.any()
    assert document.is_unsaved and figures(hands)["First card"].endswith(" g")
    document.save(tmp_path / "bent.yaml")
    assert castle_sim.load(tmp_path / "bent.yaml").bending and not document.is_unsaved
    hands.click_button("Build")
    assert hands.mode.scene().solid.poses.bend.any()
    hands.key("ctrl+z")
    hands.mode.study.wait()
    assert not hands.mode.study.stage.world.bends and hands.mode.scene().solid.poses.bend is None


def test_pybullet_refuses_the_switch(testing):
    pytest.importorskip("pybullet")
    hands = testing(castle={"storeys": 0}, engine="bullet")
    hands.key("b")
    assert "--engine native" in hands.viewer.message.text and not hands.mode.document.can_undo


def test_the_window_says_that_the_solver_is_compiling(monkeypatch):
    began, done = threading.Event(), threading.Event()

    def compile_slowly(bending, on_note):
        on_note("Compiling")
        began.set()
        done.wait(60)

    monkeypatch.setattr(study, "load_solvers", compile_slowly)
    hands = Hands(make_viewer(castle_sim.load({"castle": {"storeys": 0}})))
    began.wait(60)
    for mode in ("Test", "Build"):
        hands.click_button(mode)
        assert any("Compiling the solver" in text for text in texts(hands.viewer))
    done.set()
    hands.mode.study.wait()
    assert not any("Compiling" in text for text in texts(hands.viewer))


def test_an_exaggerated_card_is_gripped_where_it_is_drawn_with_no_jerk(testing):
    hands = testing(**UNTURNED)
    hands.key("x", "x", "x")
    true, shown, place = hands.mode.scene().solid, hands.viewer.picture().scene.solid, PLACES[1]
    assert np.linalg.norm(surface_point(shown, 10, place) - surface_point(true, 10, place)) > 3 * MM
    x, y = hands.viewer.pixel_of(surface_point(shown, 10, place))
    hands.mouse.press(x, y)
    fingers = hands.mode.trial.script.fingers
    assert fingers.card == 10 and fingers.point == pytest.approx(place, abs=1.5 * MM)
    hands.wait_until(lambda: hands.mode.trial.run.time > 0.1)
    assert hands.mode.trial.run.poses.position == pytest.approx(true.poses.position, abs=0.1 * MM)
    hands.mouse.move(x, y - 80)
    hands.wait_until(lambda: hands.mode.trial.run.poses.position[10, 2] > true.poses.position[10, 2] + 5 * MM)


def test_a_replay_is_labelled_whenever_it_is_not_to_scale():
    hands = Hands(make_viewer(bent_fall()))
    hands.key("space", "r")
    sag = np.abs(bent_fall().poses.bend[0, :, 2]).max()
    sprites = len(hands.viewer.picture().sprites)
    for key, factor in (("x", 3), ("x", 10), ("b", 0), ("b", 1)):
        hands.key(key)
        picture = hands.viewer.picture()
        assert np.abs(picture.scene.solid.poses.bend_in(45)[:, 2]).max() == pytest.approx(factor * sag)
        assert len(picture.sprites) == sprites + (factor != 1)


@pytest.mark.usefixtures("opengl")
def test_render_says_when_it_exaggerates_even_with_no_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    castle_sim.save_replay(bent_fall(), "bent.replay")
    rigid = castle_sim.stand({"bending": False, "castle": {"storeys": 0}}, 0.1, record=True)
    castle_sim.save_replay(rigid.replay, "rigid.replay")

    def render(line):
        return CliRunner().invoke(main, f"render {line} --at 0 --size 400x300 --no-labels -o out.png".split())

    def corner(options):
        assert render(f"bent.replay {options}").exit_code == 0
        return np.asarray(Image.open("out.png"), float)[-70:, :150]

    true = corner("")
    assert np.array_equal(true, corner("--exaggerate 1"))
    assert np.array_equal(corner("--no-bending"), flat := corner("--exaggerate 0"))
    assert min(np.abs(other - true).mean() for other in (flat, corner("--exaggerate 10"))) > 10
    for line, message in (
        ("rigid.replay --exaggerate 5", "no bends to enlarge"),
        ("rigid.replay --bending", "were rigid"),
        ("karigoya --no-bending --exaggerate 5", "no bends to enlarge"),
        ("bent.replay --exaggerate 500", "from 0 (flat) to 100"),
        ("bent.replay --exaggerate 5 --no-bending", "cannot go with"),
    ):
        assert message in render(line).stderr
