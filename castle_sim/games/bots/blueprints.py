"""The castles that bots set out to build: one for each style, and those that the thinking bot weighs."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice, product

import numpy as np

from castle_sim.building.lowering import heading
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.simegu import seats
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN, Floor, Single, Tent, Tower, antei, pieces
from castle_sim.games.moves import Placeable
from castle_sim.games.placing import castle_of, hand_at, with_plan
from castle_sim.games.players import seat_players
from castle_sim.games.referee.building import ARMS_REACH, cards_of
from castle_sim.games.sites.site import builder_in_a_world
from castle_sim.games.state import GameState
from castle_sim.games.variants import Goal, HouseRules, Variant
from castle_sim.motion.signals import Rising
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import load
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG, MM, G

Blueprint = tuple[Placeable, ...]
Counts = Mapping[Kind, int]

WING_GAP = 2 * MM  # Between the two floors of a hall's storey.
FLANK_GAP = 2 * MM  # Between a side tower's floor and the centre's.
BRIDGE_OVERLAP = 1 * MM  # Short of the middle of the centre, where a Gamen bridge begins.
YARD_PITCH = 1.1  # Of the longest side of a small Yanegae or a Heki.
SIZE_KEPT = 0.8  # The share of its blueprint that a bot building for size still attempts after each collapse.

TRIAL_S = 4.0  # In which a trial shake rises to 1 g. The game's own is slower, and would cost more.


def blueprint_for(state: GameState) -> Blueprint:
    """What the side to move is building. It changes only after a collapse, when the table is empty."""
    variant, kit, goal, stock = state.variant, state.dealt(), state.goal(), state.castle.stock
    is_wide = state.players[state.side_of(state.seat)].shape == "wide"
    if variant.mechanism == "piles":
        return _for_piles(state, kit, is_wide)
    if goal.antei:
        blueprint = _for_antei(goal, kit, stock)
    elif goal.every_card and cards_of(_preset("keudzyou")) == Counter(kit):
        return _preset("keudzyou")
    elif variant.end == "shake":
        blueprint = _low(goal.levels, kit, stock, is_wide)
    else:
        blueprint = _biggest(kit, stock, is_wide, SIZE_KEPT**state.side.collapses)
    return (*_plinth(Counter(kit) - cards_of(blueprint)), *blueprint) if goal.every_card else blueprint


def goal_plan(state: GameState) -> Blueprint | None:
    """A castle that meets the whole goal of the side to move; None where play is for points."""
    if state.variant.mechanism not in ("race", "survival"):
        return None
    return blueprint_for(state.with_side(collapses=0))


def goal_castle(variant: Variant) -> Castle | None:
    """A variant's goal as it is drawn, before any game."""
    players, empty = seat_players(None, variant), castle_of(variant.stock.to_stock())
    plan = goal_plan(GameState.start(variant, players, (empty,) * variant.players.sides(len(players))))
    return None if plan is None else with_plan(empty, plan)


def tower(floors: Sequence[Kind], stock: Stock, is_capped: bool) -> Blueprint:
    """Two tents on each of these floors, a quarter turn from storey to storey."""
    parts: list[Placeable] = []
    for storey, kind in enumerate(floors):
        floor, *tents = antei(Tower(), storey, stock)
        parts += [Floor(kind, floor.at, floor.turn), *tents]
    return (*parts, Floor(Kind.SMALL_YANEGAE), Tent()) if is_capped else tuple(parts)


def hall(floors: Sequence[Kind], stock: Stock) -> Blueprint:
    """Two floors and four tents to a storey. Each storey lies across the last, which bonds the two halves."""
    length, width = stock.size(Kind.LARGE_YANEGAE)
    parts: list[Placeable] = []
    for storey, kinds in enumerate(zip(floors[::2], floors[1::2], strict=False)):
        turn = storey % 2 * QUARTER_TURN

        def at(x: float, y: float, turn: float = turn) -> tuple[float, float]:
            return (y, x) if turn else (x, y)

        wings = (-(width + WING_GAP) / 2, (width + WING_GAP) / 2)
        parts += [Floor(kind, at(0.0, y), turn) for kind, y in zip(kinds, wings, strict=True)]
        places = [at(x, y) for y in wings for x in (-length / 4, length / 4)]
        parts += [Tent(at=place, turn=turn + QUARTER_TURN) for place in places]
    return tuple(parts)


def wide_floors(kit: Counts) -> list[Kind]:
    """The floors that hold two tents. Those with Simegu go lowest, where the load is."""
    return [Kind.LARGE_YANEGAE] * kit[Kind.LARGE_YANEGAE] + [Kind.GAMEN] * kit[Kind.GAMEN]


def _affordable(blueprint: Blueprint, kit: Counts) -> Blueprint:
    """As much of a blueprint, from the bottom, as the kit can build."""
    while cards_of(blueprint) - Counter(kit):
        blueprint = blueprint[:-1]
    return blueprint


def _for_antei(goal: Goal, kit: Counts, stock: Stock) -> Blueprint:
    blueprint = tower([Kind.LARGE_YANEGAE] * goal.antei, stock, goal.cap)
    flanks = [_flank_storey(stock)] * goal.flank_karigoya
    spare = Counter(kit) - cards_of([*blueprint, *(part for storey in flanks for part in storey)])
    parts: list[Placeable] = []
    for storey in range(goal.antei):
        parts += [*blueprint[3 * storey : 3 * storey + 3], *(flanks[storey] if storey < len(flanks) else ())]
    ceiling = blueprint[3 * goal.antei :] or [Floor(kind) for kind in Kind if spare[kind]][:1]
    return (*parts, *ceiling)


def _flank_storey(stock: Stock) -> Blueprint:
    """A Karigoya on either side, in the narrow span that makes it as high as an Antei, and the bridges."""
    floor = (stock.size(Kind.LARGE_YANEGAE)[0] + stock.size(Kind.SMALL_YANEGAE)[0]) / 2 + FLANK_GAP
    tent = floor - seats(Kind.SMALL_YANEGAE, stock)[1].x
    bridge = stock.size(Kind.GAMEN)[0] / 2 + BRIDGE_OVERLAP
    return (
        Floor(Kind.SMALL_YANEGAE, (-floor, 0.0)),
        Floor(Kind.SMALL_YANEGAE, (floor, 0.0), math.pi),
        *(Tent(at=(sign * tent, 0.0)) for sign in (-1, 1)),
        *(Floor(Kind.GAMEN, (sign * bridge, 0.0)) for sign in (-1, 1)),
    )


def _low(levels: int, kit: Counts, stock: Stock, is_wide: bool) -> Blueprint:
    """For a shake: no higher than the goal demands. A wide hall if the kit allows, or else a tower."""
    levels, floors = max(levels, 1), wide_floors(kit)
    wide = hall(floors[: 2 * levels], stock)
    if is_wide and len(floors) >= 2 * levels and _affordable(wide, kit) == wide:
        return wide
    return _affordable(tower(floors[:levels], stock, is_capped=True), kit)


def _biggest(kit: Counts, stock: Stock, is_wide: bool, ambition: float) -> Blueprint:
    blueprint = _preset("keudzyou" if is_wide else "yakata")
    if cards_of(blueprint) - Counter(kit):
        blueprint = _affordable(tower(wide_floors(kit), stock, kit[Kind.SMALL_YANEGAE] > 0), kit)
    if len(blueprint) > 1:
        return blueprint[: max(round(ambition * len(blueprint)), 2)]
    return (Tent(Kind.HEKI if kit[Kind.HEKI] >= 2 else Kind.GAMEN),)


def _for_piles(state: GameState, kit: Counts, is_wide: bool) -> Blueprint:
    """A keep, with a yard of single tents for the Heki that it has no room for."""
    stock, floors, smalls = state.castle.stock, wide_floors(kit), kit[Kind.SMALL_YANEGAE]
    keep = hall(floors, stock) if is_wide else tower(floors, stock, is_capped=smalls > 0)
    heki = state.variant.supply[Kind.HEKI]
    yard = list(islice(_yard(stock, smalls - cards_of(keep)[Kind.SMALL_YANEGAE]), heki // 2))
    # Where the low values must be drawn first, they go to the yard, and leave the top for the high ones.
    surplus = heki / len(state.sides) - cards_of(keep)[Kind.HEKI]
    first = max(math.ceil(surplus / 2), 0) if state.variant.draw == "lowest_first" else 0
    return tuple(part for group in (keep[:1], *yard[:first], keep[1:], *yard[first:]) for part in group)


def _yard(stock: Stock, floors: int) -> Iterator[Blueprint]:
    """Tents round the keep, from the nearest out: Karigoya while the floors last, then on the bare table."""
    pitch = YARD_PITCH * max(*stock.size(Kind.SMALL_YANEGAE), *stock.size(Kind.HEKI))
    clear = stock.size(Kind.LARGE_YANEGAE)[1] + WING_GAP + pitch / 2
    steps = range(-int(0.7 * ARMS_REACH / pitch), int(0.7 * ARMS_REACH / pitch) + 1)
    places = [(x * pitch, y * pitch) for x, y in product(steps, steps) if max(abs(x), abs(y)) * pitch > clear]
    for index, at in enumerate(sorted(places, key=lambda at: math.hypot(*at))):
        yield (Floor(Kind.SMALL_YANEGAE, at), Tent(at=at)) if index < floors else (Tent(at=at),)


def _plinth(cards: Counts) -> Blueprint:
    """Spare cards, stacked flat under a castle that must use them all. Those with Simegu go on top."""
    return tuple(Floor(kind) for kind in reversed(Kind) for _ in range(cards[kind]))


@cache
def _preset(name: str) -> Blueprint:
    scenario = load({"castle": {"preset": name}})
    parts = pieces(scenario.to_plan(), scenario.to_stock())
    return tuple(replace(part, label=name) for part in parts if isinstance(part, Placeable))


def for_points(kit: Counts, stock: Stock) -> list[Blueprint]:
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
    return [blueprint for blueprint in found if blueprint]


def for_a_shake(state: GameState) -> tuple[Blueprint, ...]:
    """Castles no higher than the goal demands, from the one that lasts longest in a trial shake down."""
    kit, levels = tuple(state.dealt().items()), max(state.goal().levels, 1)
    return _ranked(kit, levels, state.castle.stock, state.variant.house_rules)


@lru_cache(maxsize=8)
def _ranked(
    kit: tuple[tuple[Kind, int], ...], levels: int, stock: Stock, rules: HouseRules
) -> tuple[Blueprint, ...]:
    blueprints = [
        moved(blueprint, Poses.at((0, 0, 0), turned(turn + rules.shake_direction_deg * DEG)))
        for blueprint in _low_choices(dict(kit), levels, stock)
        if not cards_of(blueprint) - Counter(dict(kit))
        for turn in (0.0, -QUARTER_TURN)
    ]
    return tuple(sorted(blueprints, key=lambda blueprint: -_endurance(blueprint, stock, rules)))


def _low_choices(kit: Counts, levels: int, stock: Stock) -> Iterator[Blueprint]:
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


def _endurance(blueprint: Blueprint, stock: Stock, rules: HouseRules) -> float:
    """The seconds for which a castle, built by a careful hand, stands in the trial shake."""
    builder = builder_in_a_world(stock, DEFAULT_ENGINE, bending=False)  # Quick, and enough for low castles.
    builder.hand, builder.rng = hand_at(0.0, rules), np.random.default_rng(0)
    shake = Rising(G / TRIAL_S, rules.shake_hz, G, rules.shake_direction_deg * DEG)
    try:
        builder.place(blueprint)
        stage = Stage.of(builder)
    except DivergedError:
        return 0.0
    result = Run(stage, Script("shake", shake), until_verdict=True).finish()
    return result.collapse.time_s if result.collapse else min(result.simulated_s, TRIAL_S)


def _moved(part: Placeable, frame: Poses) -> Placeable:
    if isinstance(part, Single):
        x, y, z = frame.apply(part.position).tolist()
        roll, pitch, yaw = part.rotation
        return replace(part, position=(x, y, z), rotation=(roll, pitch, yaw + heading(frame)))
    x, y, _ = frame.apply((*part.at, 0.0)).tolist()
    return replace(part, at=(x, y), turn=part.turn + heading(frame))


def moved(blueprint: Blueprint, frame: Poses) -> Blueprint:
    """The same parts, with their origin at a level frame."""
    return tuple(_moved(part, frame) for part in blueprint)
