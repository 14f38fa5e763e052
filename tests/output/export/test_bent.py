"""Bent cards, and cards that are none of the game's, read back from each format."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from castle_sim import export
from castle_sim.cards.bends import bent_points
from castle_sim.cards.exaggeration import exaggerated, fastest_speeds
from castle_sim.cards.mesh import DIVISIONS, shape_mesh
from castle_sim.cards.shapes import card_shape
from castle_sim.errors import InputError
from castle_sim.output.export.printing import lay_out
from castle_sim.report.diagram import PAPERS
from castle_sim.report.sketch import TABLE, sketch
from castle_sim.units import MM
from tests.bent_cards import beer_mat, bent_fall, warped_floor
from tests.output.export.test_gltf import Y_UP, read


def true_vertices(stock, card, pose):
    flat = np.array(shape_mesh(card_shape(card.kind, stock), DIVISIONS).vertices)
    return pose.apply(bent_points(card_shape(card.kind, stock), pose.bend, flat))


def farthest(points, others):
    return max(KDTree(points).query(others)[0].max(), KDTree(others).query(points)[0].max())


@pytest.mark.parametrize("suffix", [".glb", ".stl", ".obj"])
def test_a_model_has_the_bent_shape(suffix, tmp_path):
    floor = warped_floor()
    mesh = trimesh.load(export(floor, tmp_path / f"floor{suffix}").path, force="mesh", process=False)
    points = mesh.vertices @ Y_UP if suffix == ".glb" else mesh.vertices * MM
    assert farthest(points, true_vertices(floor.stock, floor.cards[0], floor.poses[0])) < 1e-6
    assert mesh.volume > 0


def test_normals_follow_the_bend(tmp_path):
    tree, arrays = read(export(warped_floor(), tmp_path / "floor.glb").path)
    (primitive,) = tree["meshes"][0]["primitives"]
    corners = arrays[primitive["indices"]].reshape(-1, 3)
    points, normals = (arrays[primitive["attributes"][key]][corners] for key in ("POSITION", "NORMAL"))
    areas = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    sizes = np.linalg.norm(areas, axis=1)
    agreement = (areas * normals.mean(axis=1)).sum(axis=1) / sizes
    is_face = sizes > 20 * MM**2
    assert agreement[is_face].min() > 0.995 and np.abs(areas[is_face, 2] / sizes[is_face]).min() < 0.98


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 5])
def test_a_replays_bends_are_animated(factor, tmp_path):
    replay = bent_fall()
    shapes = [card_shape(card.kind, replay.stock) for card in replay.cards]
    tree, arrays = read(export(replay, tmp_path / "run.glb", exaggerate=factor).path)
    (animation,) = tree["animations"]
    tracks = {
        (one["target"]["node"], one["target"]["path"]): arrays[
            animation["samplers"][one["sampler"]]["output"]
        ]
        for one in animation["channels"]
    }
    assert ("extras" in tree["asset"]) == (factor != 1)
    for frame in (0, len(replay.times) // 3, -1):
        poses = exaggerated(
            shapes, replay.poses[frame], factor, fastest_speeds(replay.times, replay.poses)[frame]
        ).poses
        for card in replay.cards:
            (primitive,) = tree["meshes"][tree["nodes"][card.id]["mesh"]]["primitives"]
            points = arrays[primitive["attributes"]["POSITION"]]
            if targets := primitive.get("targets"):
                weights = tracks[card.id, "weights"].reshape(len(replay.times), len(targets))[frame]
                points = points + np.tensordot(weights, [arrays[one["POSITION"]] for one in targets], 1)
                assert np.count_nonzero(weights) <= 8 and 0 <= weights.min() <= weights.max() <= 1
            placed = Rotation.from_quat(tracks[card.id, "rotation"][frame]).apply(points.astype(float))
            placed += tracks[card.id, "translation"][frame]
            assert farthest(placed, true_vertices(replay.stock, card, poses[card.id])) < factor * 0.1 * MM
    assert np.abs(replay.poses.bend[-1] - replay.poses.bend[0]).max() > 0.2 * MM


def test_an_exaggerated_or_flattened_model_says_so(tmp_path):
    written = export(bent_fall(), tmp_path / "large.stl", exaggerate=4)
    assert (
        written.notes == ("Bending exaggerated × 4.",)
        and b"exaggerated x 4" in written.path.read_bytes()[:80]
    )
    tree, _ = read(export(bent_fall(), tmp_path / "flat.glb", exaggerate=0, time=0).path)
    assert tree["asset"]["extras"]["note"] == "Bent cards drawn flat" and len(tree["meshes"]) == 3


@pytest.mark.parametrize(
    ("name", "factor", "message"),
    [
        ("a.glb", 5, "rigid"),
        ("a.glb", -1, "from 0"),
        ("a.glb", float("nan"), "from 0"),
        ("a.pdf", 0, "only for"),
    ],
)
def test_a_useless_exaggeration_is_refused(castle, tmp_path, name, factor, message):
    with pytest.raises(InputError, match=message):
        export(castle, tmp_path / name, exaggerate=factor)


def test_a_sketch_shows_the_bend():
    floor = warped_floor()
    moments = [floor.poses, floor.poses.bent_by(None), floor.poses.bent_by(0 * floor.poses.bend)]
    bent, flat, tiled = (np.asarray(sketch(floor.stock, floor.cards, one), float) for one in moments)
    is_bare = [(picture == TABLE).all(axis=2) for picture in (bent, flat, tiled)]
    assert (is_bare[0] != is_bare[1]).sum() > 3 * (is_bare[2] != is_bare[1]).sum()
    assert np.abs(tiled - flat).mean() < 2


def test_any_kind_of_card_is_exported_at_its_own_size(castle, tmp_path):
    mat = beer_mat()
    assert trimesh.load(export(mat, tmp_path / "mat.stl").path).extents == pytest.approx([100, 50, 2])
    tree, arrays = read(export(mat, tmp_path / "mat.glb").path)
    assert np.ptp(arrays[tree["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"]][:, 0]) == 1
    assert export(mat, tmp_path / "mat.pdf").cards == 1
    sheets = lay_out(mat.stock, [castle.cards[1], *mat.cards], PAPERS["a4"])
    assert [[slot.card.kind for slot in sheet] for sheet in sheets] == [["heki"], ["beer_mat"]]
