"""Tents, towers and pyramids, against closed forms, the laws of similarity and a model of drag."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock, default_settings
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.scenario import Scenario
from castle_sim.simulation.blow import blow
from castle_sim.simulation.events import stand
from castle_sim.simulation.load_test import load_test
from castle_sim.simulation.results import Verdict
from castle_sim.simulation.stage import set_up
from castle_sim.units import GRAM, MM, G
from castle_sim.validation.case import Case, KnownMiss, threshold
from castle_sim.validation.rigs import DOWN, bring_on, ideal, keep_on, roofed

_SQUARE_EDGES = (
    "the formula needs a level contact at the ridge. Boxes meet there edge to edge, "
    "and one wall rides over the other early, at no sharp threshold."
)
_SPRINGY = "its contacts give a little, so a tall tower leans by a millimetre or two before it tips."
_LENGTH_KEYS = tuple(key for key in default_settings() if key.endswith("_mm"))

SLIPPED = 0.5 * MM  # Of a pyramid's wall. One that holds moves a tenth of this as it settles.
_HOLDS_WITH_LESS = "its feet hold with about 5% less friction than statics allows. The cause is not known."

# By storeys, in m/s: from a separate, simple program with drag alone, in which no card shelters another.
FELLING_WINDS = {2: 2.1, 4: 1.6, 8: 1.1}
HEAD_START = 0.7  # The wind begins at this share of the expected speed, which is outside the tolerance.
LOADED_STIFFNESS_MNM = 10.0


def cases() -> Iterator[Case]:
    stock = Stock.of()
    least = math.tan(stock.lean) / 2
    yield Case.within("Bare tent: least friction", least, 0.03, "", partial(_least_friction, near=least))
    slipping = stock.friction * math.tan(stock.karigoya_lean) ** 2
    measure, early = partial(_ridge_slip, near=slipping), KnownMiss("bullet", _SQUARE_EDGES, (0.008, 0.06))
    yield Case.within("Free ridge slips", slipping, 0.05, "g", measure, limitations=(early,))
    yield Case("Slippery Antei stands with tabs", 1, 0, "yes", partial(_slippery_antei_stands, tab_mm=4))
    yield Case("Slippery Antei stands without tabs", 0, 0, "yes", partial(_slippery_antei_stands, tab_mm=0))
    for storeys, how in ((4, " on its tents' feet"), (5, ""), (9, "")):
        name, measure = f"Roofed {storeys} tips{how}", partial(tipping, storeys=storeys)
        known = (KnownMiss("bullet", _SPRINGY, (0.056, 0.061)),) if storeys == 9 else ()
        yield Case.within(name, tipping_g(storeys), 0.05, "g", measure, limitations=known)
    for grammage in (100, 1000):
        name = f"Roofed 5 tips alike at {grammage:,} g/m²"
        yield Case(name, 1, 0.01, "×", partial(_relative_tipping, grammage_gsm=grammage))
    for scale, size in ((0.5, "half"), (2, "twice")):
        name = f"Roofed 5 tips alike at {size} the size"
        yield Case(name, 1, 0.01, "×", partial(_relative_tipping, scale=scale))
    yield Case("Nine storeys at rest drift", 0.0, 0.1, "mm", partial(_drift, castle={"storeys": 9}))
    yield Case("Kentikussi at rest drifts", 0.0, 0.1, "mm", partial(_drift, castle={"preset": "kentikussi"}))


def tipping_g(storeys: int) -> float:
    """The steady acceleration along y that tips a roofed tower: the lesser of its two ways to go."""
    stock = Stock.of()
    return min(tipping_on_ridges_g(stock, storeys), _tipping_on_feet_g(stock, storeys))


def tipping_on_ridges_g(stock: Stock, storeys: int) -> float:
    """All that the first storey carries tips as one block: 0.488 / (storeys − 1) for the default stock.

    It turns about the line from the end of the ridge that runs along y to the far end of the other ridge.
    """
    slope, ridge = stock.wall_size(Kind.HEKI)
    bay = stock.size(Kind.LARGE_YANEGAE)[0] / 4
    arm = ridge / 2 * (bay + ridge / 2) / (2 * bay + ridge / 2)  # Along y, from the middle to that line.
    storey_height = slope * math.cos(stock.lean) + stock.thickness
    return arm / ((storeys - 1) * storey_height / 2)


def _tipping_on_feet_g(stock: Stock, storeys: int) -> float:
    """By virtual work, for a small turn about x of everything that the first storey carries.

    The tent whose ridge runs along y tips on the ends of its feet. The other tent's leading wall turns on its
    foot and lifts the floor, while its second wall follows it down. Friction at that ridge is left out.
    """
    slope, ridge = stock.wall_size(Kind.HEKI)
    height, reach = slope * math.cos(stock.lean), slope * math.sin(stock.lean)
    bay = stock.size(Kind.LARGE_YANEGAE)[0] / 4
    wall, floor = (card_shape(kind, stock).mass for kind in (Kind.HEKI, Kind.LARGE_YANEGAE))
    above = storeys * floor + 4 * (storeys - 1) * wall
    rise = ridge / 2 + (reach - ridge / 2) * bay / (2 * bay + ridge / 2)
    return (above * rise + wall * ridge) / (above * height * (storeys + 1) / 2 + 2 * wall * height)


def _least_friction(engine: str, near: float) -> float:
    def holds(friction: float) -> bool:
        return _stands(ideal(engine, {"parts": [{"tent": {}}]}, stock={"table_friction": friction}))

    return threshold(holds, near)


def _ridge_slip(engine: str, near: float) -> float:
    def slips(g: float) -> bool:
        world, leaning = set_up(ideal(engine, {"storeys": 0})).world, (-g * G, 0, -G)
        before = world.poses().position
        bring_on(world, leaning, 0.3, start=DOWN)
        keep_on(world, leaning, 0.5)
        # The walls' tops are twice as far from their feet as their middles are.
        rise = 2 * (world.poses().position - before)[1:, 2]
        return bool(abs(rise[0] - rise[1]) > 0.01 * MM)

    return threshold(slips, near, halvings=9, span=0.96)


def _slippery_antei_stands(engine: str, tab_mm: float) -> float:
    return _stands(ideal(engine, roofed(1), stock={"friction": 0.1, "simegu_height_mm": tab_mm}))


def _stands(scenario: Scenario) -> bool:
    return stand(scenario, 1.0).verdict is Verdict.STANDS


@cache
def tipping(
    engine: str, storeys: int, scale: float = 1.0, bending: bool = False, halvings: int = 6, **stock: object
) -> float:
    """With every length `scale` times the default's, and so every time √`scale` times as long."""
    sizes = {key: np.multiply(default_settings()[key], scale).tolist() for key in _LENGTH_KEYS}
    stage = set_up(ideal(engine, roofed(storeys), bending=bending, stock=sizes | stock))
    world, saved, slower = stage.world, stage.world.save(), math.sqrt(scale)

    def tips(g: float) -> bool:
        world.restore(saved)
        bring_on(world, (0, -g * G, -G), 0.8 * slower, start=DOWN)
        for _ in range(12):
            keep_on(world, (0, -g * G, -G), 0.1 * slower)
            if abs(world.poses().position[-1, 1] - stage.castle.poses.position[-1, 1]) > 10 * MM * scale:
                return True
        return False

    return threshold(tips, tipping_g(storeys), halvings, span=0.1)


def _relative_tipping(engine: str, **changes: Any) -> float:
    """Rigid cards tip at the same acceleration whatever their mass and size."""
    return tipping(engine, storeys=5, **changes) / tipping(engine, storeys=5)


def _drift(engine: str, castle: dict[str, Any]) -> float:
    result = stand({"engine": engine, "bending": False, "castle": castle}, 2.0)
    # A castle that fell while it was being built has not drifted, but has failed: report its whole height.
    return result.max_drift_mm if result.simulated_s else set_up(ideal(engine, castle)).castle.height / MM


def pyramid_cases() -> Iterator[Case]:
    """Only two levels are statically determinate. In a taller one, a tent that slips can shed its load."""
    least = _pyramid_friction(ridge_load=(2 + 1) / 2)  # Half of the top tent, and half of the flat card.

    def measure(engine: str) -> float:
        return threshold(lambda friction: feet_hold(engine, 2, friction), least)

    known = (KnownMiss("bullet", _HOLDS_WITH_LESS, (0.215, 0.227)),)
    yield Case.within(
        "Pyramid of two levels: least table friction", least, 0.03, "", measure, limitations=known
    )


def _pyramid_friction(ridge_load: float) -> float:
    """A wall of weight 1, under half of a ridge's load P, presses down with P/2 + 1.

    Moments about its top edge give the thrust at its foot: (P/2 + 1/2) tan(lean).
    """
    return math.tan(Stock.of().lean) * (ridge_load + 1) / (ridge_load + 2)


def feet_hold(engine: str, levels: int, friction: float) -> bool:
    """Whether no foot slips. One that does may be stopped by the next tent's, and bring no fall."""
    scenario = ideal(engine, {"parts": [{"pyramid": {"levels": levels}}]}, stock={"table_friction": friction})
    planned = drawn(scenario.to_plan(), scenario.to_stock()).poses()
    moved = (set_up(scenario).poses().position - planned.position)[: 2 * levels]
    return bool(np.abs(moved).max() < SLIPPED)


def wind_and_load_cases() -> Iterator[Case]:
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
    stiffness = LOADED_STIFFNESS_MNM / 1000 * (1 - POISSON**2 / 2)
    return 2 * math.cos(stock.lean) * math.pi**2 * stiffness * width / height**2 / G / GRAM


def tent_load(engine: str) -> float:
    """On a table so rough that the feet cannot slip first."""
    stock = {"stiffness_mnm": LOADED_STIFFNESS_MNM, "table_friction": 1.0}
    scenario = ideal(engine, {"parts": [{"tent": {}}]}, bending=True, stock=stock)
    return load_test(scenario, until_verdict=True).peak_load_grams
