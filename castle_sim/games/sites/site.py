"""One side's place at the table: its castle in a world of its own."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from castle_sim.building.settling import set_down
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Tent
from castle_sim.games.moves import BROUGHT, Bring, Built, Carry, Finish, Move, Place, StartAgain, TakeBack
from castle_sim.games.placing import GameBuilder, castle_of, hand_at, seconds_to_place
from castle_sim.games.referee.building import last_part
from castle_sim.games.settings import HouseRules
from castle_sim.games.state import State
from castle_sim.motion.base import Motion
from castle_sim.motion.carry import walked_carry
from castle_sim.motion.signals import Still
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import DivergedError
from castle_sim.simulation import events
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG

LATEST_FALL = 0.999  # Of a carry: a castle that falls after it is set down has still not survived it.


def play_on_castle(
    state: State, move: Move, engine: str, rng: np.random.Generator, record: bool
) -> tuple[Built, Replay | None]:
    """A move ends with a wait for the cards to be still. Whatever has fallen is then picked up."""
    rules, before = state.variant.house_rules, state.castle
    every_card = range(len(before.cards))
    lifted = last_part(before) if isinstance(move, TakeBack) else every_card if move == StartAgain() else ()
    castle = _without(before, lifted) if lifted else before
    builder = builder_at(castle, engine, state.variant.bending)
    if isinstance(move, Finish | Carry):
        stand = Script("stand", Still(rules.stand_s))
        script = events.CarryScript(_carry_of_the_round(state, rng)) if isinstance(move, Carry) else stand
        return _watched(builder, stage_of(builder, castle, engine), script, rules, record)
    haste = move.haste if isinstance(move, Place) else 0.0
    seconds = seconds_to_place(isinstance(move, Place) and isinstance(move.part, Tent), haste, rules, rng)
    builder.hand, builder.rng = hand_at(haste, rules), rng
    if isinstance(move, Place):
        builder.place_one(replace(move.part, label=f"turn {state.turns + 1}"), rules.slack_deg * DEG)
    elif isinstance(move, Bring):
        builder.place(tuple(replace(part, label=BROUGHT) for part in move.plan))
    stage = stage_of(builder, castle if lifted else builder.castle(), engine)
    built, replay = _watched(builder, stage, Script("stand", Still(0.0)), rules, record)
    removed = (*(before.cards[card] for card in lifted), *built.removed)
    return replace(built, removed=removed, seconds=seconds), replay


def _watched(
    builder: GameBuilder, stage: Stage, script: Script, rules: HouseRules, record: bool
) -> tuple[Built, Replay | None]:
    """Play a script under the castle, and clear away what falls: everything, if it has collapsed."""
    before, seconds = stage.castle, script.motion.duration
    if not before.cards:
        return Built(before), None
    run = Run(stage, script, record=record, until_verdict=not record)
    result = run.finish()
    if result.verdict is Verdict.DIVERGED and not run.detector.all_collapsed:
        raise DivergedError(result.notes[-1])
    # The detector sees neither a card that touched no castle, nor one that fell while it was built.
    fallen = run.detector.fallen | before.has_fallen(run.poses) | builder.settle(0.0)
    collapsed = bool(run.detector.collapsed) or (rules.any_fall_is_a_collapse and bool(fallen.any()))
    lost = np.flatnonzero(fallen | collapsed).tolist()
    after = _without(replace(before, poses=run.poses), lost) if lost else builder.castle()
    fall = result.collapse or result.first_fall
    share = min(fall.time_s / seconds, LATEST_FALL) if collapsed and fall and seconds else 1.0
    return Built(after, tuple(before.cards[card] for card in lost), collapsed, seconds, share), result.replay


def _without(castle: Castle, cards: Collection[int]) -> Castle:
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


def _carry_of_the_round(state: State, rng: np.random.Generator) -> Motion:
    """Once there is nothing more to build, each round's walk is brisker than the last."""
    rules, goal = state.variant.house_rules, state.variant.goal
    briskness = 1 + rules.brisker_by * max(state.round - goal.antei - goal.cap, 0)
    return walked_carry(rules.carry_style, rules.carry_m, rng, briskness=briskness)
