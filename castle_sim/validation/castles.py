"""Tents and towers, against closed forms and against what two independent engines agreed on."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.motion.record import Record, Recorded
from castle_sim.physics.engines import ENGINES
from castle_sim.physics.world import SupportMotion, World
from castle_sim.scenario import load
from castle_sim.simulation.events import run_script, shake, stand
from castle_sim.simulation.loop import Script
from castle_sim.simulation.results import Result, Verdict
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import DEG, MM, G
from castle_sim.validation.case import Case, threshold

# Seconds at which four roofed storeys fall in El Centro 1940 (180°), by its peak in g.
EL_CENTRO_FALLS = {0.3: 5.0, 0.4: 2.5, 0.5: 2.3}

_SQUARE_EDGES = (
    "the formula needs a level contact at the ridge. Boxes meet there edge to edge, "
    "and one wall rides over the other sooner than a rounded edge does."
)
_FIRST_STOREY_GIVES = (
    "the formula takes the first storey for rigid. With four storeys it is not: its tents tip on their feet "
    "8% sooner, as the next case works out."
)
_SPRINGY = "its contacts give a little, so a tall tower leans by a millimetre or two before it tips."
_ON_A_KNIFE_EDGE = (
    "this peak is on a knife edge. The tower falls to the pulse at 2.9 s from about 0.29 g up, "
    "and below that rocks on until the pulse at 5 s."
)


def cases() -> Iterator[Case]:
    stock = Stock.of()
    least = math.tan(stock.lean) / 2
    yield Case("Bare tent: least friction", least, 0.03 * least, "", _least_friction)
    slipping = stock.friction * math.tan(stock.karigoya_lean) ** 2
    yield Case(
        "Free ridge slips",
        slipping,
        0.05 * slipping,
        "g",
        partial(_ridge_slip, near=slipping),
        (("bullet", _SQUARE_EDGES),),
    )
    yield Case("Slippery Antei stands with tabs", 1, 0, "yes", partial(_slippery_antei_stands, tab_mm=4))
    yield Case("Slippery Antei stands without tabs", 0, 0, "yes", partial(_slippery_antei_stands, tab_mm=0))
    four, tipping = partial(_tipping, storeys=4), tipping_g(4)
    yield Case("Roofed 4 tips", tipping, 0.05 * tipping, "g", four, _on_both(_FIRST_STOREY_GIVES))
    tipping = _tipping_on_feet_g(stock, storeys=4)
    yield Case("Roofed 4 tips on its tents' feet", tipping, 0.05 * tipping, "g", four)
    for storeys in (5, 9):
        tipping = tipping_g(storeys)
        known = (("bullet", _SPRINGY),) if storeys == 9 else ()
        yield Case(
            f"Roofed {storeys} tips", tipping, 0.05 * tipping, "g", partial(_tipping, storeys=storeys), known
        )
    yield Case("Nine storeys at rest drift", 0.0, 0.1, "mm", partial(_drift, castle={"storeys": 9}))
    yield Case("Kentikussi at rest drifts", 0.0, 0.1, "mm", partial(_drift, castle={"preset": "kentikussi"}))
    yield Case("Siote collapses in a rising shake", 0.27, 0.2 * 0.27, "g", _siote_collapse)


def el_centro_cases(record: Record) -> Iterator[Case]:
    def stands(engine: str) -> float:
        return _el_centro(engine, record, 0.2).verdict is Verdict.STANDS

    def fall_time(engine: str, peak_g: float) -> float:
        result = _el_centro(engine, record, peak_g)
        return result.collapse.time_s if result.collapse else result.simulated_s

    yield Case("Roofed 4 stands in El Centro at 0.2 g", 1, 0, "yes", stands)
    for peak_g, seconds in EL_CENTRO_FALLS.items():
        known = _on_both(_ON_A_KNIFE_EDGE) if peak_g == 0.3 else ()
        name = f"Roofed 4 falls in El Centro at {peak_g:g} g"
        yield Case(name, seconds, 0.1 * seconds, "s", partial(fall_time, peak_g=peak_g), known)


def tipping_g(storeys: int) -> float:
    """The first storey's ridges give an arm of 20.5 mm, and each storey lifts the mass above by 42 mm."""
    return 0.488 / (storeys - 1)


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


def _on_both(reason: str) -> tuple[tuple[str, str], ...]:
    return tuple((engine, reason) for engine in ENGINES)


def _built(engine: str, castle: dict[str, Any], **stock: float) -> Stage:
    return set_up(load({"engine": engine, "hand": "perfect", "castle": castle, "stock": stock}))


def _roofed(storeys: int) -> dict[str, Any]:
    return {"storeys": storeys, "cap": "roof"}


def _lean_on(world: World, g: float, direction: int, ramp: float = 0.0, seconds: float = 0.0) -> None:
    """Bring a steady acceleration on smoothly along an axis, or hold it."""
    phases = np.linspace(0, math.pi, round(ramp / world.step_s))
    acceleration = np.zeros((len(phases) + round(seconds / world.step_s), 3))
    acceleration[:, direction] = g * G
    acceleration[: len(phases), direction] *= (1 - np.cos(phases)) / 2
    world.step(SupportMotion.accelerating(acceleration))


def _least_friction(engine: str) -> float:
    def holds(friction: float) -> bool:
        tent: dict[str, Any] = {"parts": [{"tent": {}}]}
        scenario = {
            "engine": engine,
            "hand": "perfect",
            "castle": tent,
            "stock": {"table_friction": friction},
        }
        return stand(scenario, 1.0).verdict is Verdict.STANDS

    return threshold(holds, math.tan(Stock.of().lean) / 2)


def _ridge_slip(engine: str, near: float) -> float:
    def slips(g: float) -> bool:
        world = _built(engine, {"storeys": 0}).world
        before = world.poses().position
        _lean_on(world, g, direction=0, ramp=0.3, seconds=0.5)
        # The walls' tops are twice as far from their feet as their middles are.
        rise = 2 * (world.poses().position - before)[1:, 2]
        return bool(abs(rise[0] - rise[1]) > 0.01 * MM)

    return threshold(slips, near, halvings=8, span=0.8)


def _slippery_antei_stands(engine: str, tab_mm: float) -> float:
    stock = {"friction": 0.1, "simegu_height_mm": tab_mm}
    return (
        stand({"engine": engine, "hand": "perfect", "castle": _roofed(1), "stock": stock}, 1.0).verdict
        is Verdict.STANDS
    )


@cache
def _tipping(engine: str, storeys: int) -> float:
    stage = _built(engine, _roofed(storeys))
    world, saved = stage.world, stage.world.save()

    def tips(g: float) -> bool:
        world.restore(saved)
        _lean_on(world, g, direction=1, ramp=0.8)
        for _ in range(12):
            _lean_on(world, g, direction=1, seconds=0.1)
            if abs(world.poses().position[-1, 1] - stage.castle.poses.position[-1, 1]) > 10 * MM:
                return True
        return False

    return threshold(tips, tipping_g(storeys), halvings=5)


def _drift(engine: str, castle: dict[str, Any]) -> float:
    result = stand({"engine": engine, "castle": castle}, 2.0)
    # A castle that fell while it was being built has not drifted, but has failed: report its whole height.
    return result.max_drift_mm if result.simulated_s else _built(engine, castle).castle.height / MM


def _siote_collapse(engine: str) -> float:
    result = shake({"engine": engine, "hand": "perfect", "castle": {"preset": "siote"}}, until_verdict=True)
    return result.collapse.peak_g if result.collapse else result.peak_g


def _el_centro(engine: str, record: Record, peak_g: float) -> Result:
    script = Script("shake", Recorded(record, 90 * DEG, peak_g * G))
    return run_script(_built(engine, _roofed(4)), script, until_verdict=True)
