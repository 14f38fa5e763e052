"""The solver's plates against finite elements, which share no mechanics with them.

Both are Rayleigh-Ritz methods, so both err on the stiff side, and the polynomials by far the more.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.linalg import eigh, null_space
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from benchmarks.finite_elements.plate import POISSON, MeshedPlate
from castle_sim.cards.bends import term_values
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.flexible.plates import FLAT_TERMS, plate_of
from castle_sim.physics.flexible.slots import PLANE_TERMS
from castle_sim.physics.flexible.tables import Sheet

STOCK = Stock.of()
STIFFNESS = (13e-3, 6e-3)
REFINED = 4


@cache
def meshed(kind):
    return MeshedPlate(STOCK.size(kind), STIFFNESS, STOCK.areal_density)


def polynomial(kind, refinement=0):
    return plate_of(card_shape(kind, STOCK), STIFFNESS, refinement)


def terms_at(plate, places):
    return term_values(places, plate.shape.half_sizes[0], plate.terms)


def test_the_elements_give_leissas_frequencies():
    side = 0.08
    frequencies = MeshedPlate((side, side), (1.0, 1.0), 1.0, cell=side / 4).vibrations(3)[0]
    # To the last digit that he gives.
    assert frequencies * side**2 == pytest.approx([13.47, 19.60, 24.27], abs=0.005)


def test_the_elements_stretch_a_twisted_strip_as_weber_found():
    width, thickness, energies = 0.04, 3e-4, []
    for length in (2 * width, 3 * width):  # Their difference is free of the ends' effects.
        strip = MeshedPlate((length, width), (0.01, 0.01), 1.0, cell=width / 4)
        corners = strip.half * [(1, 1), (-1, -1), (1, -1), (-1, 1)]
        twist = strip.deflection(corners, np.array([1.0, 1.0, -1.0, -1.0]))
        twist *= strip.half.prod() / (strip.at(corners) @ twist)[0]  # One radian a metre.
        stretches = strip.reduced_geometric_stiffness(strip.self_stresses(thickness, 40), twist[:, None]) / 2
        energies.append((stretches**2).sum() / 2)
    modulus = 12 * (1 - POISSON**2) * 0.01 / thickness**3
    # The self-stresses that are left out hold under 1% of the energy.
    assert np.diff(energies)[0] / width == pytest.approx(
        modulus * thickness * width**5 / 1440, rel=0.01, abs=0
    )


# A Heki has fewer terms than a floor, and the last of these six shapes needs those of the highest degree.
@pytest.mark.parametrize(("kind", "tolerance"), [(Kind.HEKI, 0.04), (Kind.LARGE_YANEGAE, 0.003)])
def test_free_vibrations(kind, tolerance):
    expected = meshed(kind).vibrations(6)[0]
    assert polynomial(kind).vibrations[0][:6] == pytest.approx(expected, rel=tolerance)
    # Smooth shapes converge fast, so any error in the matrices would show here.
    assert polynomial(kind, REFINED).vibrations[0][:6] == pytest.approx(expected, rel=3e-4)


def line(start, end, total):
    """Gauss points along a line, and their shares of an even load."""
    roots, weights = np.polynomial.legendre.leggauss(16)
    return np.add(start, np.outer((roots + 1) / 2, np.subtract(end, start))), weights * total / 2


@pytest.mark.parametrize("turned", [False, True])
def test_a_floor_under_a_tents_feet(turned):
    """The feet stand on either side of a ridge, in one bay of a large Yanegae."""
    order = slice(None, None, -1 if turned else 1)
    lines = [
        line((offset, -0.031)[order], (offset, 0.031)[order], load)
        for offset, load in ((-0.0272, -0.1), (0.0272, -0.1), (0.0, 0.2))
    ]
    places, loads = (np.concatenate(parts) for parts in zip(*lines, strict=True))
    places[:, 0] += 0.0325
    floor = meshed(Kind.LARGE_YANEGAE)
    grid, deflection = floor.basis.mesh.p.T, floor.deflection(places, loads)
    expected = floor.at(grid) @ deflection
    # Shear jumps at a line load, so polynomials converge slowly. The shares are of the deflection's range.
    for refinement, tolerance in ((0, 0.02), (REFINED, 0.004)):
        plate = polynomial(Kind.LARGE_YANEGAE, refinement)
        forces = loads @ terms_at(plate, places)[:, FLAT_TERMS:]
        modes = np.linalg.solve(plate.stiffness_matrix, forces)
        found = terms_at(plate, grid)[:, FLAT_TERMS:] @ modes
        assert found == pytest.approx(expected, abs=tolerance * np.ptp(expected))


def buckling_by_elements(places, loads):
    wall = meshed(Kind.HEKI)
    softening = -wall.geometric_stiffness(np.tensordot(loads, wall.membrane_forces(places)[:, 0], 1))
    ends = wall.basis.get_dofs(lambda x: np.isclose(abs(x[0]), wall.half[0])).all(["u", "u_y", "u_yy"])
    free = wall.basis.complement_dofs(ends)
    softening, stiffness = (matrix[free][:, free].tocsc() for matrix in (softening, wall.stiffness))
    return 1 / eigsh(softening, 1, stiffness, which="LA", v0=np.ones(len(free)))[0][0]


def buckling_by_polynomials(plate, places, loads):
    half = plate.shape.half_sizes[0]
    work = np.tensordot(loads @ terms_at(plate, places)[:, :PLANE_TERMS], plate.shortening[:PLANE_TERMS], 1)
    ends = half * [(x, y) for x in (-1, 1) for y in np.linspace(-1, 1, 20)]
    # The wall may also shift and tilt, so its ends need only lie in one plane.
    pinned = null_space(terms_at(plate, ends))[FLAT_TERMS:]
    return 1 / eigh(pinned.T @ work @ pinned, pinned.T @ plate.stiffness_matrix @ pinned)[0][-1]


# An even load stresses the wall evenly, which its cubic motion in the plane holds exactly. That motion smears
# the peak of stress under a narrow load, and refinement adds nothing to it, so 3% of error stays.
@pytest.mark.parametrize(
    ("span", "tolerances"),
    [((-1.0, 1.0), (0.01, 1e-4)), ((0.7, 0.9), (0.05, 0.04))],
    ids=["even", "near a corner"],
)
def test_a_pinned_wall_buckles(span, tolerances):
    """Equal and opposite loads along the same stretch of its top and bottom edges."""
    x, y = meshed(Kind.HEKI).half
    lines = [line((end * x, span[0] * y), (end * x, span[1] * y), -end) for end in (-1, 1)]
    places, loads = (np.concatenate(parts) for parts in zip(*lines, strict=True))
    expected = buckling_by_elements(places, loads)
    for refinement, tolerance in zip((0, REFINED), tolerances, strict=True):
        found = buckling_by_polynomials(polynomial(Kind.HEKI, refinement), places, loads)
        assert found == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("kind", [Kind.HEKI, Kind.GAMEN, Kind.LARGE_YANEGAE])
def test_the_threads_of_blas_change_no_bit(kind):
    """Commands and workers have one, and a user's program may have many."""
    tables = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            tables.append(Sheet(replace(polynomial(kind))).tables.numbers)
    assert np.array_equal(*tables)
