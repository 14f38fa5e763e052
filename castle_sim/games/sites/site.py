"""One side's place at the table: its castle in a world of its own."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

import numpy as np

from castle_sim.building.builder import Builder
from castle_sim.building.settling import set_down
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Tent
from castle_sim.games.hand import CARRY_HEIGHT, CarryByHand, HandScript, HoldScript, Underway, taken_up
from castle_sim.games.moves import (
    BROUGHT,
    STROKE_S,
    Bring,
    Built,
    Carry,
    Finish,
    Move,
    Place,
    StartAgain,
    TakeBack,
)
from castle_sim.games.placing import GameBuilder, castle_of, hand_at, seconds_to_place
from castle_sim.games.referee import briskness
from castle_sim.games.referee.building import last_part, with_part
from castle_sim.games.state import GameState
from castle_sim.games.table import TABLE_HEIGHT, next_seat, top_at_the_site, tray_under
from castle_sim.motion.carry import STYLES, walked_carry
from castle_sim.motion.gait import LIFT_HEIGHT
from castle_sim.motion.signals import Still
from castle_sim.physics.air import Air
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import DivergedError, TableTop
from castle_sim.simulation import events
from castle_sim.simulation.building_falls import origin_in_building
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Result, Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG

LATEST_FALL = 0.999  # Of a carry: a castle that falls after it is set down has still not survived it.


def begin_on_castle(
    state: GameState, move: Move, engine: str, rng: np.random.Generator, record: bool
) -> Underway:
    """A move ends with a wait for the cards to be still. Whatever has fallen is then picked up."""
    rules, before = state.variant.house_rules, state.castle
    every_card = range(len(before.cards))
    lifted = last_part(before) if isinstance(move, TakeBack) else every_card if move == StartAgain() else ()
    castle = without(before, lifted) if lifted else before
    builder = builder_at(castle, engine, state.variant.bending)
    script: Script = Script("stand", Still(rules.stand_s if isinstance(move, Finish) else 0.0))
    label, top = f"turn {state.turns + 1}", None
    if isinstance(move, Carry):
        script = _carry_of_the_round(state, move, rng)
        top = tray_under(castle, CARRY_HEIGHT if move.hand else TABLE_HEIGHT + LIFT_HEIGHT)
    seconds = script.motion.duration
    if isinstance(move, Place) and move.hand is not None:
        castle = with_part(state, replace(move.part, label=label))
        held = taken_up(builder, castle)
        script = HoldScript(stage_of(builder, castle, engine), held, move.hand)
    elif not isinstance(move, Finish | Carry):
        haste = move.haste if isinstance(move, Place) else 0.0
        seconds = seconds_to_place(isinstance(move, Place) and isinstance(move.part, Tent), haste, rules, rng)
        builder.hand, builder.rng = hand_at(haste, rules), rng
        if isinstance(move, Place):
            builder.place_one(replace(move.part, label=label), rules.slack_deg * DEG)
        elif isinstance(move, Bring):
            builder.place(tuple(replace(part, label=BROUGHT) for part in move.plan))
        castle = castle if lifted else builder.castle()
    stage = furnished(stage_of(builder, castle, engine), state.with_castle(castle), top)
    run = Run(stage, script, record=record, until_verdict=not record)

    def conclude() -> tuple[Built, Replay | None]:
        built, replay = cleared_up(run, builder, "all" if rules.any_fall_is_a_collapse else "collapsed")
        removed = (*(before.cards[card] for card in lifted), *built.removed)
        took = len(script.path) * STROKE_S if isinstance(script, HandScript) else seconds
        return replace(built, removed=removed, seconds=took), replay

    return Underway(run, conclude)


def cleared_up(
    run: Run, builder: Builder, clears: Literal["fallen", "collapsed", "all"]
) -> tuple[Built, Replay | None]:
    """Finish a run. It `clears` what has fallen, or everything after a collapse, or after any fall at all."""
    before = run.stage.castle
    if not before.cards:
        return Built(before), None
    result = run.finish()
    if result.verdict is Verdict.DIVERGED and not run.detector.all_collapsed:
        raise DivergedError(result.notes[-1])
    # The detector sees neither a card that touched no castle, nor one that fell while it was built.
    unseen = builder.settle(0.0)
    if isinstance(run.script, HoldScript):
        unseen[run.script.held.start :] = False  # These were meant to come down.
    fallen = run.detector.fallen | before.has_fallen(run.poses) | unseen
    collapsed = bool(run.detector.collapsed) or (clears == "all" and bool(fallen.any()))
    lost = np.flatnonzero(fallen | (collapsed and clears != "fallen")).tolist()
    after = without(replace(before, poses=run.poses), lost) if lost else builder.castle()
    fall = result.collapse or result.first_fall
    share = _share_survived(run.script, fall.time_s) if collapsed and fall else 1.0
    removed = tuple(before.cards[card] for card in lost)
    origin = origin_in_building(builder) if lost and not (fall and fall.why) else fall
    why = origin.why if origin else ""
    return Built(after, removed, collapsed, share_survived=share, why=why), result.replay


def finished(run: Run) -> Result:
    """Take a run to its end. Raises `DivergedError` if the solver fails."""
    result = run.finish()
    if run.has_diverged:
        raise DivergedError(result.notes[-1])
    return result


def _share_survived(script: Script, time: float) -> float:
    if isinstance(script, CarryByHand):
        return min(script.share_by(time), LATEST_FALL)
    return min(time / script.motion.duration, LATEST_FALL) if script.motion.duration else 1.0


def furnished(stage: Stage, state: GameState, top: TableTop | None = None) -> Stage:
    """With the air and the edge that a game has: by default its table's, as seen from the mover's place."""
    stage.world.air = Air() if state.variant.air else None
    if state.variant.house_rules.table_edge:
        stage.world.top = top or top_at_the_site(state)
    return stage


def without(castle: Castle, cards: Collection[int]) -> Castle:
    kept = [card for card in castle.cards if card.id not in cards]
    return castle_of(castle.stock, kept, castle.poses[[card.id for card in kept]])


def builder_in_a_world(stock: Stock, engine: str, bending: bool) -> GameBuilder:
    return GameBuilder(stock, make_world(engine, stock.friction, stock.table_friction, bending=bending))


def builder_at(castle: Castle, engine: str, bending: bool, absent: Collection[int] = ()) -> GameBuilder:
    """A new world, with the cards at rest where they were, and gripping each other as they did."""
    builder = builder_in_a_world(castle.stock, engine, bending)
    builder.adopt(castle.cards, castle.poses)
    assert builder.world is not None
    for card in sorted(absent):
        builder.world.remove(builder.bodies[card])
    set_down(builder.world, [builder.bodies[card.id] for card in castle.cards if card.id not in absent])
    return builder


def stage_of(builder: GameBuilder, castle: Castle, engine: str) -> Stage:
    """A builder's cards, ready for an event just as they are, with no wait for them to be still."""
    assert builder.world is not None
    return Stage(builder.world, castle, np.zeros(len(castle.cards), bool), engine, bodies=builder.bodies)


def _carry_of_the_round(state: GameState, move: Carry, rng: np.random.Generator) -> Script:
    rules = state.variant.house_rules
    walk = walked_carry(rules.carry_style, rules.carry_m, rng, briskness=briskness(state))
    if move.hand is None:
        return events.CarryScript(walk)
    return CarryByHand(next_seat(state), STYLES[rules.carry_style], walk, move.hand)
