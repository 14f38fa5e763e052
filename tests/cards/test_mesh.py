from itertools import pairwise

import numpy as np
import pytest
import trimesh
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from castle_sim.cards.mesh import DIVISIONS, shape_mesh, triangles
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import folded_tabs, seats
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.units import MM


def assert_closed(mesh):
    merged = trimesh.Trimesh(mesh.vertices, mesh.faces)  # As a tool that reads STL would see it.
    assert len(merged.vertices) == len(mesh.vertices)
    assert merged.is_volume
    assert merged.area_faces.min() > 0


def covered_area(rectangles):
    """The area of a union of (x0, x1, y0, y1), by sweeping along x."""
    edges = sorted({x for rectangle in rectangles for x in rectangle[:2]})
    area = 0.0
    for left, right in pairwise(edges):
        top = -np.inf
        for y0, y1 in sorted(each[2:] for each in rectangles if each[0] <= left and right <= each[1]):
            area += (right - left) * max(0.0, y1 - max(y0, top))
            top = max(top, y1)
    return area


def expected_volume(kind, stock):
    tabs = folded_tabs(kind, stock)
    roots = [tab.footprint(stock, -stock.thickness, 0) for tab in tabs]
    holes = [tab.footprint(stock, 0, stock.simegu_height) for tab in tabs]
    plate = np.prod(stock.size(kind)) - covered_area(roots + holes) + covered_area(roots)
    return plate * stock.thickness + covered_area(roots) * stock.simegu_height


@pytest.mark.parametrize(("kind", "holes"), list(zip(Kind, [12, 3, 0, 0], strict=True)))
def test_folding_a_tab_leaves_a_hole_and_keeps_the_volume(kind, holes):
    stock = Stock.of(simegu_height_mm=3)
    mesh = shape_mesh(card_shape(kind, stock))
    assert_closed(mesh)
    assert mesh.euler_number == 2 - 2 * holes
    assert mesh.volume == pytest.approx(np.prod(stock.size(kind)) * stock.thickness, rel=1e-9)


@pytest.mark.parametrize("kind", Kind)
def test_the_mesh_has_the_mass_that_the_engines_move(kind):
    stock = Stock.of()
    mesh, shape = shape_mesh(card_shape(kind, stock)), card_shape(kind, stock)
    mesh.density = stock.areal_density / stock.thickness
    assert mesh.mass == pytest.approx(shape.mass, rel=1e-9)
    # The shape spreads a tab's mass down to the middle of the plate: 0.08 mm lower, for 3% of the mass.
    assert mesh.center_mass == pytest.approx(shape.centre_of_mass, abs=0.005 * MM)
    assert np.diag(mesh.moment_inertia) == pytest.approx(np.diag(shape.inertia), rel=1e-3)


def test_tabs_stand_up_from_the_plate():
    bounds = shape_mesh(card_shape(Kind.LARGE_YANEGAE, Stock.of())).bounds / MM
    assert bounds == pytest.approx(np.array([[-65, -45, -0.15], [65, 45, 4.15]]))


@pytest.mark.parametrize("divisions", [0, DIVISIONS])
def test_the_bare_triangles_are_those_of_the_mesh(divisions):
    shape = card_shape(Kind.LARGE_YANEGAE, Stock.of())
    mesh, (corners, normals) = shape_mesh(shape, divisions), triangles(shape, divisions)
    assert np.array_equal(corners, mesh.triangles) and np.allclose(normals, mesh.face_normals)


def test_triangles_are_few():
    assert len(shape_mesh(card_shape(Kind.HEKI, Stock.of())).faces) == 12
    assert len(shape_mesh(card_shape(Kind.LARGE_YANEGAE, Stock.of(simegu_height_mm=0))).faces) == 12
    assert len(shape_mesh(card_shape(Kind.LARGE_YANEGAE, Stock.of())).faces) < 600


def test_changing_a_mesh_does_not_change_the_next():
    shape_mesh(card_shape(Kind.HEKI, Stock.of())).vertices += 1
    assert shape_mesh(card_shape(Kind.HEKI, Stock.of())).centroid == pytest.approx([0, 0, 0])


def test_cut_outs_that_meet_at_a_corner_leave_no_pinched_edge():
    half_span = seats(Kind.LARGE_YANEGAE, Stock.of(lean_deg=8))[0].tabs[1].x + 130 * MM / 4
    stock = Stock.of(lean_deg=8, simegu_height_mm=half_span / MM - 4)
    mesh = shape_mesh(card_shape(Kind.LARGE_YANEGAE, stock))
    assert_closed(mesh)
    assert mesh.volume == pytest.approx(expected_volume(Kind.LARGE_YANEGAE, stock), rel=1e-6)


@settings(max_examples=60)
@given(
    kind=st.sampled_from([Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE]),
    lean_deg=st.floats(1, 21),
    karigoya_lean_deg=st.floats(1, 30),
    thickness_mm=st.floats(0.05, 2),
    simegu_height_mm=st.floats(0, 20),
    simegu_width_mm=st.floats(1, 50),
)
def test_any_stock_gives_a_closed_mesh_of_the_right_volume(kind, **changes):
    stock = Stock.of(**changes)
    try:
        volume = expected_volume(kind, stock)
    except InputError:
        assume(False)
    mesh = shape_mesh(card_shape(kind, stock))
    assert_closed(mesh)
    assert mesh.volume == pytest.approx(volume, rel=1e-4)
