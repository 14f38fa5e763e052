"""The shape of a folded card, and how it is drawn."""

import numpy as np
import pytest
import trimesh

import castle_sim
from castle_sim.cards.bends import PANEL_TERMS, bent_points
from castle_sim.cards.exaggeration import exaggerated
from castle_sim.cards.mesh import shape_mesh
from castle_sim.cards.panels import Panels
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import READY_FOLDS, Kind, Stock
from castle_sim.errors import InputError
from castle_sim.output.export.skins import skin
from castle_sim.units import MM
from castle_sim.viewer.scene import SceneCards
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import pick

STOCK = Stock.of()


def card(folds):
    return {
        "cards": {"own": {"size_mm": [76, 127], "folds": folds}},
        "castle": {"parts": [{"column": {"card": "own"}}]},
    }


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ([{"at_mm": 90}], "outside the card"),
        ([{"at_mm": 0.5}], "too near an edge"),
        ([{"at_mm": 30}, {"at_mm": 31}], "meet"),
        ([{"at_mm": 38, "angle_deg": 180}], "lays the card on itself"),
        ([{"at_mm": 30, "angle_deg": 150}, {"at_mm": 46, "angle_deg": 150}], "through itself"),
        ([{"at_mm": 4 * n} for n in range(1, 18)], "16"),
        ({"accordion": 18}, "17"),
    ],
)
def test_an_impossible_fold_is_refused(folds, message):
    with pytest.raises(InputError, match=f"cards.own.folds.*{message}"):
        castle_sim.set_up(card(folds))


def test_a_card_of_ones_own_that_has_a_ready_folds_name_stays_flat():
    stock = castle_sim.load({"cards": {"fan": {"size_mm": [90, 60]}}}).to_stock()
    assert not stock.spec(Kind.named("fan")).folds


@pytest.mark.parametrize("name", READY_FOLDS)
def test_folding_keeps_the_paper_and_the_mesh_is_closed(name):
    flat, mesh = (
        shape_mesh(card_shape(Kind.named("index"), STOCK)),
        shape_mesh(card_shape(Kind.named(name), STOCK)),
    )
    assert mesh.is_volume and mesh.volume == pytest.approx(flat.volume, rel=1e-3)
    assert mesh.center_mass == pytest.approx(np.zeros(3), abs=0.05 * MM)
    uv = skin(Kind.named(name), STOCK).uv
    assert (uv.min(axis=0), uv.max(axis=0)) == (
        pytest.approx((0, 0), abs=0.01),
        pytest.approx((1, 1), abs=0.01),
    )


def test_panels_lie_on_the_bent_card():
    shape = card_shape(Kind.named("channel"), STOCK)
    bend = np.random.default_rng(0).normal(0, 0.1 * MM, (1, 3, 3 * PANEL_TERMS))
    pose = Poses.at((1, 2, 3), turned(1.0))[None].bent_by(bend)
    panels, place = Panels.of([shape], pose), np.array([[3 * MM, 20 * MM, 0.0]])
    for number, panel in enumerate(panels.shapes):
        by_card = pose[0].apply(bent_points(shape, bend[0], shape.rectangles[number].apply(place)))
        by_panel = panels.poses[number].apply(bent_points(panel, panels.poses.bend[number], place))
        assert by_panel == pytest.approx(by_card, abs=1e-9)


@pytest.fixture(scope="module")
def bridges():
    return castle_sim.set_up("bridges").castle


def test_the_pointer_meets_the_panel_that_it_is_over(bridges):
    hit = pick(Ray(np.array([30 * MM, -50 * MM, 1.0]), np.array([0, 0, -1.0])), SceneCards.of(bridges))
    pose = bridges.poses[hit.card]
    assert bridges.cards[hit.card].kind == "fan"
    assert pose.apply(bent_points(bridges.shapes[hit.card], pose.bend, hit.place[None]))[0] == pytest.approx(
        hit.point, abs=0.1 * MM
    )


def test_exaggeration_lowers_only_the_coin_on_the_flat_card(bridges):
    on_flat, on_fan = (bridges.poses.position - exaggerated(bridges.shapes, bridges.poses, 3).poses.position)[
        -2:, 2
    ]
    assert on_flat > 3 * MM and abs(on_fan) < 0.5 * MM


@pytest.mark.parametrize("suffix", ["stl", "glb"])
def test_an_export_has_the_folded_shape(tmp_path, suffix):
    castle_sim.export(card([{"at_mm": 38}]) | {"hand": "perfect"}, tmp_path / f"column.{suffix}")
    size = np.sort(trimesh.load(tmp_path / f"column.{suffix}").extents) * (1000 if suffix == "glb" else 1)
    assert size == pytest.approx((38, 38, 127), abs=0.5)
