"""Results that no cards have, measurements that disagree, and whatever had to be assumed."""

from collections.abc import Iterator
from statistics import median

from castle_sim.arrays import Floats
from castle_sim.calibration.measurements import POKER_MM, Measurements, Readings
from castle_sim.calibration.quantities import UNWEIGHED_ERROR, Quantities, interval, usual_scatter
from castle_sim.cards.stock import default_settings
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.scenario.validation import shown

DENSITIES = (0.3, 1.6)  # g/cm³: from a bulky board to more than a solid plastic.
MODULI = (0.3, 20.0)  # GPa: from a soft plastic to beyond any paper along its grain.
GRAMMAGES = (50, 1_000)  # g/m²: from thin writing paper to a heavy board.
LEAST_FRICTION = 0.08  # Well under that of new, coated cards.
STRAY = 4  # Usual scatters from the median, past which a repeat is named.
SLIP = 2  # Two measures of one thing that differ by this factor cannot both be right.
VAGUE = 1.5  # A stiffness whose interval spans this factor is worth measuring again.
# Each table or card under test: what an edge on it gives, and what a face does.
FRICTION_TESTS = {
    "friction": ("widest_tent_mm", "slide_on_card_deg"),
    "table_friction": ("widest_tent_on_table_mm", "slide_on_table_deg"),
}


def implausible(found: Quantities) -> Iterator[tuple[str, str]]:
    """The key and the problem of each result that a stock allows and no cards have, as wrong units give."""
    for name, readings, error in _repeats(found.given):
        # A curled card does droop very differently with its other side up.
        if not name.startswith("droop") and max(readings) - error > SLIP * (min(readings) + error):
            yield name, f"{shown(readings)} cannot all be right. Correct the slip, or repeat the test."
    yield from _of_friction(found)
    yield from _of_material(found)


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
    along, across = found.stiffnesses
    if along is not None and across is not None and _is_outside(across / along, (0, 1)):
        yield (
            "droop_across gives a stiffer card than droop_along, though the grain usually runs along a card. "
            "Check that the two are not swapped."
        )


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
    if given.crease:
        tests.append(("crease.drop_mm", given.crease.drop_mm, errors.ruler_mm))
    return (test for test in tests if test[1][1:])


def _of_friction(found: Quantities) -> Iterator[tuple[str, str]]:
    for tent, slide in FRICTION_TESTS.values():
        edge, face = found.tent_friction(tent), found.sliding_friction(slide)
        cures = {
            tent: "Check that it is in millimetres, from one foot to the other.",
            slide: "Check that it is in degrees, from the level.",
        }
        for key, friction in ((tent, edge), (slide, face)):
            if friction is not None and friction[0] < LEAST_FRICTION:
                problem = f"this gives a friction of {friction[0]:.2f}, and cards have over {LEAST_FRICTION}."
                yield key, f"{problem} {cures[key]}"
        if edge is not None and face is not None and _is_outside(edge / face, (1 / SLIP, SLIP)):
            problem = f"this gives a friction of {edge[0]:.2f}, but {slide} gives {face[0]:.2f}."
            yield tent, f"{problem} {cures[tent]} If it is, leave {slide} out."


def _of_material(found: Quantities) -> Iterator[tuple[str, str]]:
    grammage, thickness = found.grammage, found.thickness
    if grammage is not None and thickness is None and _is_outside(grammage, GRAMMAGES):
        problem = f"this gives {grammage[0]:.0f} g/m², and cards have {GRAMMAGES[0]} to {GRAMMAGES[1]:,}."
        yield "deck.grams", f"{problem} Check the number of cards, and that the scales show grams."
    if thickness is None:
        return
    if grammage is not None and _is_outside(density := grammage / thickness / 1_000, DENSITIES):
        problem = f"with deck.height_mm this gives a density of {density[0]:.2g} g/cm³"
        usual = f"paper and plastic have {DENSITIES[0]} to {DENSITIES[1]}"
        yield "deck.grams", f"{problem}, and {usual}. Check the size and the units."
    for key, stiffness in zip(("droop_along", "droop_across"), found.stiffnesses, strict=True):
        if stiffness is None:
            continue
        if _is_outside(modulus := 12 * (1 - POISSON**2) * stiffness / thickness**3 / 1_000, MODULI):
            problem = f"with deck.height_mm this gives a modulus of {modulus[0]:.2g} GPa"
            usual = f"paper and plastic have {MODULI[0]} to {MODULI[1]:g}"
            yield (
                key,
                f"{problem}, and {usual}. Check the units, and that the card was held right to the edge.",
            )


def _is_outside(samples: Floats, ends: tuple[float, float]) -> bool:
    """Beyond what the errors of measurement could explain."""
    low, high = interval(samples)
    return high < ends[0] or low > ends[1]
