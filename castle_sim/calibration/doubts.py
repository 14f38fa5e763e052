"""Measurements that disagree with each other, and whatever had to be assumed."""

import math
from collections.abc import Iterator
from statistics import median

from castle_sim.arrays import Floats
from castle_sim.calibration.measurements import POKER_MM, Measurements, Readings
from castle_sim.calibration.quantities import UNWEIGHED_ERROR, Quantities, usual_scatter
from castle_sim.calibration.sampling import interval
from castle_sim.cards.stock import default_settings
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.scenario.validation import shown

DENSITIES = (0.3, 1.6)  # g/cm³: from a bulky board to more than a solid plastic.
MODULI = (0.3, 20.0)  # GPa: from a soft plastic to beyond any paper along its grain.
GRAMMAGES = (50, 1_000)  # g/m²: from thin writing paper to a heavy board.
LEAST_FRICTION = 0.08  # Well under that of new, coated cards.
STRAY = 4  # Usual scatters from the median, past which a repeat is named.
VAGUE = 1.5  # A stiffness whose interval spans this factor is worth measuring again.
# Each table or card under test: what an edge on it gives, and what a face does.
FRICTION_TESTS = {
    "friction": ("widest_tent_mm", "slide_on_card_deg"),
    "table_friction": ("widest_tent_on_table_mm", "slide_on_table_deg"),
}


def disagreements(found: Quantities) -> Iterator[str]:
    for name, readings, error in _repeats(found.given):
        middle = median(readings)
        reach = STRAY * usual_scatter(name.rpartition(".")[2], (middle,)) + 2 * error
        if strays := [reading for reading in readings if abs(reading - middle) > reach]:
            which = f"{strays[0]:g} is far from the rest" if readings[2:] else "the two are far apart"
            yield (
                f"The repeats of {name}, {shown(readings)}, disagree: {which}. All are counted, which widens "
                "the interval. Correct any slip, or repeat the test."
            )
    for tent, slide in FRICTION_TESTS.values():
        edge, face = found.tent_friction(tent), found.sliding_friction(slide)
        if edge is not None and face is not None and _is_outside(edge / face, (1, 1)):
            yield (
                f"{tent} and {slide} disagree: they give frictions of {edge[0]:.2f} and {face[0]:.2f}. A cut "
                "edge need not grip as a face does. Castles stand on edges, so the stock has the tent's."
            )
    yield from _of_material(found)
    yield from _of_units(found)


def assumptions(found: Quantities) -> Iterator[str]:
    given, (along, across) = found.given, found.stiffnesses
    droops = {"droop_along": along, "droop_across": across}
    has_droop = along is not None or across is not None
    needs_size = given.deck.grams or given.widest_tent_mm or given.widest_tent_on_table_mm or has_droop
    if needs_size and given.deck.size_mm is None:
        yield f"deck.size_mm is not given, so the cards are taken to be {POKER_MM[0]} × {POKER_MM[1]} mm."
    if has_droop and found.grammage is None:
        grammage = f"{default_settings()['grammage_gsm']} g/m², give or take {UNWEIGHED_ERROR:.0%}"
        yield f"deck.grams is not given, so the droop is taken to be that of cards of {grammage}."
    for key, stiffness in droops.items():
        if stiffness is None:
            if has_droop:
                yield f"{key} is not given, so that stiffness is only a guess from the other."
        elif (ends := interval(stiffness))[1] > VAGUE * ends[0]:
            cure = "A heavier weight" if getattr(given, key).tip_grams else "A coin on the tip (tip_grams)"
            yield (
                f"{key} fixes the stiffness only within a factor of {ends[1] / ends[0]:.1f}. {cure} makes "
                "the droop easier to read, and repeats help too."
            )


def _repeats(given: Measurements) -> Iterator[tuple[str, Readings, float]]:
    """Each repeated test's name, its readings, and the error of its instrument."""
    errors = given.reading_error
    tests = [
        ("deck.grams", given.deck.grams, errors.scales_grams),
        ("deck.height_mm", given.deck.height_mm, errors.ruler_mm),
    ]
    for tent, slide in FRICTION_TESTS.values():
        tests.append((tent, getattr(given, tent), errors.ruler_mm))
        tests.append((slide, getattr(given, slide), errors.protractor_deg))
    for key in ("droop_along", "droop_across"):
        if droop := getattr(given, key):
            tests.append((f"{key}.droop_mm", droop.droop_mm, errors.ruler_mm))
    return (test for test in tests if test[1][1:])


def _of_material(found: Quantities) -> Iterator[str]:
    thickness, (along, across) = found.thickness, found.stiffnesses
    if thickness is not None and found.grammage is not None:
        density = found.grammage / thickness / 1_000
        if _is_outside(density, DENSITIES):
            yield (
                f"deck.grams and deck.height_mm disagree: they give a density of {density[0]:.2g} g/cm³, and "
                f"paper and plastic have {DENSITIES[0]} to {DENSITIES[1]}. Check the size and the units."
            )
    for key, stiffness in (("droop_along", along), ("droop_across", across)):
        if thickness is not None and stiffness is not None:
            modulus = 12 * (1 - POISSON**2) * stiffness / thickness**3 / 1_000
            if _is_outside(modulus, MODULI):
                yield (
                    f"{key} and deck.height_mm disagree: they give a modulus of {modulus[0]:.2g} GPa, and "
                    f"paper and plastic have {MODULI[0]} to {MODULI[1]:g}. Check that the card was flat, and "
                    "held right to the edge."
                )
    if along is not None and across is not None and _is_outside(across / along, (0, 1)):
        yield (
            "droop_across gives a stiffer card than droop_along, though the grain usually runs along a card. "
            "Check that the two are not swapped."
        )


def _of_units(found: Quantities) -> Iterator[str]:
    """Results that a stock allows and no cards have, as come of reading ounces, centimetres or inches."""
    grammage = found.grammage
    # With a thickness, it is the density that tells.
    if grammage is not None and found.thickness is None and _is_outside(grammage, GRAMMAGES):
        yield (
            f"deck.grams gives {grammage[0]:.0f} g/m², and cards have {GRAMMAGES[0]} to {GRAMMAGES[1]:,}. "
            "Check the number of cards, and that the scales show grams."
        )
    for tent, _ in FRICTION_TESTS.values():
        if (edge := found.tent_friction(tent)) is not None and _is_outside(edge, (LEAST_FRICTION, math.inf)):
            yield (
                f"{tent} gives a friction of {edge[0]:.2f}, on which hardly a castle would stand. "
                "Check that it is in millimetres, from one foot to the other."
            )


def _is_outside(samples: Floats, ends: tuple[float, float]) -> bool:
    """Beyond what the errors of measurement could explain."""
    low, high = interval(samples)
    return high < ends[0] or low > ends[1]
