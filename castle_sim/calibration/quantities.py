"""What each test measures, as Latin hypercube samples that can be carried through any formula.

Lengths are in mm, and the rest in the units of a stock's keys.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean

import numpy as np
from scipy import special

from castle_sim.arrays import Floats
from castle_sim.calibration.droop import Overhang, strip_stiffness
from castle_sim.calibration.measurements import Droop, Measurements, Readings
from castle_sim.cards.stock import default_settings
from castle_sim.units import DEG, GRAM, MILLINEWTON_METRE, MM, G

SAMPLES = 2_000
# A few readings say little of their own scatter, so what is usual for the test counts as this many more.
USUAL_SCATTER_WEIGHT = 3

TIP_ERROR = 0.02  # Of a coin's stated mass, or of a tenth of ten that are weighed together.
PLATE_ERROR = 0.5  # Of the curl and dip of a plate that droops little: a coin is no point, nor a card flat.
UNWEIGHED_ERROR = 0.2  # Of the default grammage, which stands in for a deck that was not weighed.
# The usual ratio of the stiffness across a card to that along it, and how many times off that may be.
USUAL_CROSSWISE, CROSSWISE_ERROR = 6 / 13, 2.2
_MOST_SINE, _MOST_DROOP = 0.99, 0.9  # These keep far samples possible: of a lean, and of the overhang.


def within(name: str, low: float, high: float) -> Floats:
    """Anywhere between two ends. As in all samples, the first is the best estimate.

    The rest are evenly spread, and shuffled by the name, so each quantity is independent of the others and
    no interval depends on which other tests were made.
    """
    shares = np.random.default_rng(zlib.crc32(name.encode())).permutation(SAMPLES) + 0.5
    return low + (high - low) * np.append(0.5, shares / SAMPLES)


def measured(name: str, readings: Sequence[float], error: float, usual_scatter: float = 0.0) -> Floats:
    """The mean of readings, with Student's t for their scatter, and an instrument's error common to all."""
    mean, count = float(np.mean(readings)), len(readings)
    freedom = USUAL_SCATTER_WEIGHT + count - 1
    squares = USUAL_SCATTER_WEIGHT * usual_scatter**2 + float(np.sum((np.array(readings) - mean) ** 2))
    student = _student(name, freedom)
    # As a factor, so that no sample is negative; the bound keeps the far tail finite.
    factor = np.exp(np.clip(student * np.sqrt(squares / freedom / count) / mean, -5, 5))
    return np.maximum(mean + within(name, -error, error), mean / 100) * factor


@lru_cache
def _student(name: str, freedom: int) -> Floats:
    return special.stdtrit(freedom, within(f"{name} scatter", 0, 1))


def interval(samples: Floats) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.quantile(samples[1:], (0.025, 0.975))
    return min(float(low), samples[0]), max(float(high), samples[0])


def usual_scatter(key: str, readings: Readings) -> float:
    """The standard deviation that we assume of a test's repeats, until the repeats themselves show it."""
    if key.endswith("_deg"):
        return 1.5
    return fmean(readings) * {"grams": 0.0, "height_mm": 0.01, "droop_mm": 0.05, "drop_mm": 0.1}.get(
        key, 0.03
    )


@dataclass(frozen=True)
class Quantities:
    """Each is None if its test was not made."""

    given: Measurements

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        long, short = self.given.deck.sides
        return self._length("long side", long), self._length("short side", short)

    @cached_property
    def grammage(self) -> Floats | None:
        deck, error = self.given.deck, self.given.reading_error.scales_grams
        if not (deck.grams and deck.cards):
            return None
        return _read("deck", "grams", deck.grams, error) / deck.cards / (np.prod(self.sides, axis=0) * MM**2)

    @cached_property
    def thickness(self) -> Floats | None:
        deck = self.given.deck
        if not (deck.height_mm and deck.cards):
            return None
        return _read("deck", "height_mm", deck.height_mm, self.given.reading_error.ruler_mm) / deck.cards

    def sliding_friction(self, key: str) -> Floats | None:
        if not (angles := getattr(self.given, key)):
            return None
        return np.tan(np.minimum(_read("", key, angles, self.given.reading_error.protractor_deg), 89) * DEG)

    def tent_friction(self, key: str) -> Floats | None:
        """The moments about a foot balance when friction is (tan θ − t/L) / 2, at a lean of θ."""
        if not (spans := getattr(self.given, key)):
            return None
        length = self.sides[0]
        sine = _read("", key, spans, self.given.reading_error.ruler_mm) / (2 * length)
        thickness = default_settings()["thickness_mm"] if self.thickness is None else self.thickness
        return (np.tan(np.arcsin(np.minimum(sine, max(_MOST_SINE, sine[0])))) - thickness / length) / 2

    @cached_property
    def stiffnesses(self) -> tuple[Floats | None, Floats | None]:
        """Along a card, and across it."""
        along, across = self.given.droop_along, self.given.droop_across
        long, short = self.sides
        first = self._as_strip("droop_along", along, short) if along else None
        second = self._as_strip("droop_across", across, long) if across else None
        crosswise = USUAL_CROSSWISE if first is None or second is None else second[0] / first[0]
        if along and first is not None:
            first *= self._plate_factor("droop_along", along, short[0], first[0], crosswise)
        if across and second is not None:
            second *= self._plate_factor("droop_across", across, long[0], second[0], 1 / crosswise)
        return first, second

    @cached_property
    def crease_length(self) -> Floats | None:
        """What the flap's own bending leaves of the drop is a turn about the fold."""
        test, (along, across) = self.given.crease, self.stiffnesses
        if test is None or across is None:
            return None
        flap, width = self._length("flap", test.flap_mm), self.sides[0]
        drop = _read("crease", "drop_mm", test.drop_mm, self.given.reading_error.ruler_mm)
        force = test.tip_grams * GRAM * G * within("crease tip", 1 - TIP_ERROR, 1 + TIP_ERROR)
        crosswise = 1 / USUAL_CROSSWISE if along is None else along[0] / across[0]
        dip = Overhang(flap[0], width[0], across[0], crosswise, 0.0, force[0]).linear_factor()
        level = np.sqrt(1 - np.minimum(drop / flap, _MOST_DROOP) ** 2)  # The share of the lever that is left.
        curvature = force * flap * level / (across * width)  # 1/mm, since a mN·m is a N·mm.
        turn = np.arcsin(np.minimum(drop / flap, _MOST_DROOP)) - dip * curvature * flap / 3
        return np.maximum(turn / curvature, 0.0)

    @cached_property
    def _weight(self) -> Floats:
        """N/m²"""
        share = within("grammage", 1 - UNWEIGHED_ERROR, 1 + UNWEIGHED_ERROR)
        usual = default_settings()["grammage_gsm"] * share
        return (usual if self.grammage is None else self.grammage) * GRAM * G

    def _length(self, name: str, value: float) -> Floats:
        return measured(name, [value], self.given.reading_error.ruler_mm)

    def _as_strip(self, key: str, test: Droop, width: Floats) -> Floats:
        length = self._length(f"{key} overhang", test.overhang_mm)
        droop = _read(key, "droop_mm", test.droop_mm, self.given.reading_error.ruler_mm)
        tip = test.tip_grams * GRAM * G * within(f"{key} tip", 1 - TIP_ERROR, 1 + TIP_ERROR) / (width * MM)
        droop = np.minimum(droop, _MOST_DROOP * length)
        return strip_stiffness(length * MM, droop * MM, self._weight, tip) / MILLINEWTON_METRE

    def _plate_factor(self, key: str, test: Droop, width: float, strip: float, crosswise: float) -> Floats:
        sides, tip = (test.overhang_mm * MM, width * MM), test.tip_grams * GRAM * G
        plate = Overhang(*sides, strip * MILLINEWTON_METRE, crosswise, self._weight[0], tip)
        thickness = default_settings()["thickness_mm"] if self.thickness is None else self.thickness[0]
        doubt = (plate.linear_factor() - 1) * within(f"{key} plate", -PLATE_ERROR, PLATE_ERROR)
        return plate.factor(thickness * MM) * np.exp(doubt / plate.linear_factor())


def guessed_crosswise() -> Floats:
    """The stiffness across a card for each unit along it, where only one of them was measured."""
    return USUAL_CROSSWISE * CROSSWISE_ERROR ** within("crosswise", -1, 1)


def _read(section: str, key: str, readings: Readings, error: float) -> Floats:
    return measured(f"{section} {key}", readings, error, usual_scatter(key, readings))
