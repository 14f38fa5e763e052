"""The events `blow` and `load`, against a drag model and Euler's load."""

import math
from collections.abc import Iterator
from functools import partial

from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.simulation.blow import blow
from castle_sim.simulation.load_test import load_test
from castle_sim.units import GRAM, G
from castle_sim.validation.case import Case
from castle_sim.validation.rigs import (
    ideal,
    roofed,
)

# By storeys, in m/s: from a separate, simple program with drag alone, in which no card shelters another.
FELLING_WINDS = {2: 2.1, 4: 1.6, 8: 1.1}
HEAD_START = 0.7  # The wind begins at this share of the expected speed, which is outside the tolerance.
STIFFNESS_MNM = 10.0


def cases() -> Iterator[Case]:
    for storeys, speed in FELLING_WINDS.items():
        measure = partial(felling_wind, storeys=storeys, start=HEAD_START * speed)
        yield Case.within(f"Roofed {storeys} falls in a wind, unsheltered", speed, 0.2, "m/s", measure)
    name = "Bending: a tent carries its buckling load"
    yield Case.within(name, tent_buckling_grams(), 0.05, "grams", tent_load, needs_bending=True)


def felling_wind(engine: str, storeys: int, start: float) -> float:
    wind = {"direction_deg": 90, "start_m_s": start, "speed_m_s": 2 * start}
    result = blow(ideal(engine, roofed(storeys), air={"sheltering": False}, blow=wind), until_verdict=True)
    return (result.collapse and result.collapse.speed_m_s) or result.peak_speed_m_s


def tent_buckling_grams() -> float:
    """Each wall is pinned at both ends, and carries half the weight over the cosine of its lean.

    A Heki is neither narrow nor wide, so its stiffness is taken midway between the two.
    """
    stock = Stock.of()
    height, width = stock.wall_size(Kind.HEKI)
    stiffness = STIFFNESS_MNM / 1000 * (1 - POISSON**2 / 2)
    return 2 * math.cos(stock.lean) * math.pi**2 * stiffness * width / height**2 / G / GRAM


def tent_load(engine: str) -> float:
    """On a table so rough that the feet cannot slip first."""
    stock = {"stiffness_mnm": STIFFNESS_MNM, "table_friction": 1.0}
    scenario = ideal(engine, {"parts": [{"tent": {}}]}, bending=True, stock=stock)
    return load_test(scenario, until_verdict=True).peak_load_grams
