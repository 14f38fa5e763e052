import base64
import json
import struct

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from castle_sim import export
from castle_sim.cards.art import card_face
from castle_sim.cards.art.motifs import VERMILION
from castle_sim.cards.mesh import shape_mesh
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import Kind

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def read(path):
    """The tree and each accessor's array, checked against the rules of glTF 2.0 on the way."""
    data = path.read_bytes()
    if path.suffix == ".glb":
        magic, version, length, text_length, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, length, kind, text_length % 4) == (b"glTF", 2, len(data), b"JSON", 0)
        tree, buffer = json.loads(data[20 : 20 + text_length]), data[28 + text_length :]
        assert struct.unpack_from("<I4s", data, 20 + text_length) == (len(buffer), b"BIN\0")
    else:
        tree = json.loads(data)
        buffer = base64.b64decode(tree["buffers"][0]["uri"].partition(",")[2])
    assert tree["buffers"][0]["byteLength"] == len(buffer)
    arrays = []
    for accessor in tree["accessors"]:
        view = tree["bufferViews"][accessor["bufferView"]]
        assert view["byteOffset"] % 4 == 0
        kind = np.dtype({5126: "<f4", 5123: "<u2"}[accessor["componentType"]])
        array = np.frombuffer(buffer, kind, view["byteLength"] // kind.itemsize, view["byteOffset"])
        arrays.append(array.reshape(accessor["count"], WIDTHS[accessor["type"]]))
        bounds = [arrays[-1].min(0).tolist(), arrays[-1].max(0).tolist()]
        assert kind != "<f4" or [accessor["min"], accessor["max"]] == bounds
    return tree, arrays


def assert_cards_at(scene, stock, cards, poses):
    names = sorted(scene.graph.nodes_geometry)
    assert names == [f"card_{card.id:04d}_{card.kind}" for card in cards]
    for card, name in zip(cards, names, strict=True):
        matrix, mesh = scene.graph[name]
        assert matrix[:3, 3] == pytest.approx(Y_UP @ poses[card.id].position, abs=1e-7)
        assert matrix[:3, :3] == pytest.approx(Y_UP @ poses[card.id].rotation, abs=1e-6)
        assert scene.geometry[mesh].triangles == pytest.approx(
            shape_mesh(card_shape(card.kind, stock)).triangles, abs=1e-7
        )


@pytest.fixture(scope="module")
def scene(castle, tmp_path_factory):
    return trimesh.load(export(castle, tmp_path_factory.mktemp("glb") / "castle.glb").path)


def test_a_glb_loads_again_with_the_right_cards_and_poses(scene, castle):
    assert_cards_at(scene, castle.stock, castle.cards, castle.poses)
    assert scene.bounds[:, 1] == pytest.approx([0, castle.height], abs=1e-4)


def test_a_time_picks_one_frame(replay, tmp_path):
    path = export(replay, tmp_path / "frame.gltf", time=replay.times[-20]).path
    assert_cards_at(trimesh.load(path), replay.stock, replay.cards, replay.poses[-20])
    assert "animations" not in read(path)[0]


def painted(mesh, point, normal):
    """The colour that a loader shows at a point of a card's surface."""
    points = np.tile(point, (len(mesh.faces), 1))
    distances = np.linalg.norm(trimesh.triangles.closest_point(mesh.triangles, points) - point, axis=1)
    face = np.where(mesh.face_normals @ normal > 0.9, distances, np.inf).argmin()
    weights = trimesh.triangles.points_to_barycentric(mesh.triangles[[face]], [point])
    uv = weights @ mesh.visual.uv[mesh.faces[face]]
    return trimesh.visual.uv_to_color(uv, mesh.visual.material.baseColorTexture)[0, :3].astype(int)


@pytest.mark.parametrize("side", [1, -1])
def test_each_side_of_each_card_shows_its_own_art(scene, castle, side):
    for card in {(card.kind, card.value): card for card in castle.cards}.values():
        mesh = scene.geometry[scene.graph[f"card_{card.id:04d}_{card.kind}"][1]]
        art = card_face(card.kind, card.value, castle.stock, 10, back=side < 0)
        length, width = castle.stock.size(card.kind)
        errors = []
        for across, down in np.random.default_rng(0).random((40, 2)):
            point = ((across - 0.5) * length, (0.5 - down) * width, side * castle.stock.thickness / 2)
            expected = art.getpixel((across * art.width, down * art.height))
            errors.append(np.abs(painted(mesh, point, (0, 0, side)) - expected).max())
        assert np.quantile(errors, 0.75) < 16  # Some points lie on a painted edge.


def test_a_tab_is_red_outside_and_not_towards_its_tent(scene, castle):
    mesh = scene.geometry[scene.graph["card_0000_large_yanegae"][1]]
    for tab in folded_tabs(Kind.LARGE_YANEGAE, castle.stock):
        inward, point = np.eye(3)[tab.axis] * tab.facing, np.array([tab.x, tab.y, 0.002])
        outside = painted(mesh, point - inward * castle.stock.thickness, -inward)
        assert outside == pytest.approx(VERMILION, abs=12)
        assert painted(mesh, point, inward)[1] > VERMILION[1] + 40


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_the_animation_is_valid_and_replays_the_run_in_the_room(replay, tmp_path, suffix):
    tree, arrays = read(export(replay, tmp_path / f"run{suffix}").path)
    (animation,) = tree["animations"]
    tracks = {}
    for channel in animation["channels"]:
        sampler = animation["samplers"][channel["sampler"]]
        times = arrays[sampler["input"]][:, 0]
        assert (np.diff(times) > 0).all()
        np.testing.assert_allclose(times, replay.times, atol=1e-6)
        tracks[channel["target"]["node"], channel["target"]["path"]] = arrays[sampler["output"]]
    assert len(tracks) == len(animation["channels"]) == 2 * (len(replay.cards) + 1)
    for turns in (track for (_, path), track in tracks.items() if path == "rotation"):
        np.testing.assert_allclose(np.linalg.norm(turns, axis=1), 1, atol=1e-6)
        assert ((turns[1:] * turns[:-1]).sum(axis=1) > 0).all()

    def walk(index, origin, turn):
        node = tree["nodes"][index]
        shift, own = (np.array(tracks.get((index, key), node[key])) for key in ("translation", "rotation"))
        origin, turn = origin + turn.apply(shift), turn * Rotation.from_quat(own)
        if "mesh" in node:
            yield node["extras"]["id"], origin, turn.as_matrix()
        for child in node.get("children", ()):
            yield from walk(child, origin, turn)

    found = list(walk(tree["scenes"][0]["nodes"][0], np.zeros(3), Rotation.identity()))
    assert len(found) == len(replay.cards)
    assert np.linalg.norm(replay.table.position[-1]) > 0.1
    for card, origin, axes in found:
        expected = replay.table @ replay.poses[:, card]
        np.testing.assert_allclose(origin, expected.position @ Y_UP.T, atol=1e-6)
        np.testing.assert_allclose(axes, Y_UP @ expected.rotation, atol=1e-6)


def test_an_animated_glb_loads_at_its_first_frame(replay, tmp_path):
    scene = trimesh.load(export(replay, tmp_path / "run.glb").path)
    assert_cards_at(scene, replay.stock, replay.cards, replay.table[0] @ replay.poses[0])
