"""The castles that the thinking bot weighs against one another, where the goal leaves the shape open."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Tower, pieces
from castle_sim.games.bots.designs import Design, Kit, hall, tower, wide_floors
from castle_sim.games.placing import hand_at
from castle_sim.games.referee.building import cards_of
from castle_sim.games.settings import HouseRules
from castle_sim.games.sites.site import builder_in_a_world
from castle_sim.games.state import State
from castle_sim.motion.signals import Rising
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG, G

TRIAL_S = 4.0  # In which a trial shake rises to 1 g. The game's own is slower, and would cost more.


def for_points(kit: Kit, stock: Stock) -> list[Design]:
    """Towers and halls as high as the floors allow: on a floor, on the bare table, or on tents of Gamen."""
    floors, large = wide_floors(kit), Kind.LARGE_YANEGAE
    has_cap = kit[Kind.SMALL_YANEGAE] > 0
    found = [
        tower(floors, stock, has_cap),
        tower([large, *floors], stock, has_cap)[1:],
        hall(floors, stock),
        hall([large, large, *floors], stock)[2:],
    ]
    if kit[Kind.GAMEN] >= 4:
        bay = stock.size(large)[0] / 4
        base = [Tent(Kind.GAMEN, (side * bay, 0.0)) for side in (-1, 1)]
        found.append((*base, *tower([large, *floors[:-4]], stock, has_cap)[3:]))
    return [design for design in found if design]


def for_a_shake(state: State) -> tuple[Design, ...]:
    """Castles no higher than the goal demands, from the one that lasts longest in a trial shake down."""
    side = state.side_of(state.seat)
    kit, levels = tuple(state.dealt(side).items()), max(state.goal(side).levels, 1)
    return _ranked(kit, levels, state.castle.stock, state.variant.house_rules)


@lru_cache(maxsize=8)
def _ranked(
    kit: tuple[tuple[Kind, int], ...], levels: int, stock: Stock, rules: HouseRules
) -> tuple[Design, ...]:
    designs = [
        _turned(design, turn + rules.shake_direction_deg * DEG)
        for design in _low(dict(kit), levels, stock)
        if not cards_of(design) - Counter(dict(kit))
        for turn in (0.0, -QUARTER_TURN)
    ]
    return tuple(sorted(designs, key=lambda design: -_endurance(design, stock, rules)))


def _low(kit: Kit, levels: int, stock: Stock) -> Iterator[Design]:
    """The top level is a single Karigoya, which is light, and whose fall is no collapse."""
    floors, below = wide_floors(kit), levels - 1
    if len(floors) >= below:
        yield tower(floors[:below], stock, is_capped=True)
    if below:
        parallel = pieces((Tower(below, quarter_turn=False, layout="parallel"),), stock)
        yield tuple(part for part in parallel if isinstance(part, Floor | Tent))
    if below and len(floors) >= 2 * below:
        wide = hall(floors[: 2 * below], stock)
        wing = wide[-6]
        assert isinstance(wing, Floor)
        yield (*wide, Floor(Kind.SMALL_YANEGAE, wing.at, wing.turn), Tent(at=wing.at, turn=wing.turn))


def _turned(design: Design, turn: float) -> Design:
    cos, sin = math.cos(turn), math.sin(turn)
    return tuple(
        replace(part, at=(x * cos - y * sin, x * sin + y * cos), turn=part.turn + turn)
        for part in design
        if isinstance(part, Floor | Tent)
        for x, y in [part.at]
    )


def _endurance(design: Design, stock: Stock, rules: HouseRules) -> float:
    """The seconds for which a castle, built by a careful hand, stands in the trial shake."""
    builder = builder_in_a_world(stock, "native", bending=False)  # Quick, and enough to rank low castles.
    builder.hand, builder.rng = hand_at(0.0, rules), np.random.default_rng(0)
    shake = Rising(G / TRIAL_S, rules.shake_hz, G, rules.shake_direction_deg * DEG)
    try:
        builder.place(design)
        stage = Stage.of(builder)
    except DivergedError:
        return 0.0
    result = Run(stage, Script("shake", shake), until_verdict=True).finish()
    return result.collapse.time_s if result.collapse else min(result.simulated_s, TRIAL_S)
