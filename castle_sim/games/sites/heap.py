"""The heap, and the Karigoya that stand on it. Its cards keep their ids for the whole game."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import count
from typing import cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.lowering import lowered
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Heap
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.errors import InputError
from castle_sim.games.hand import SlideScript, Underway
from castle_sim.games.moves import Built, Pull, Pulled, Stand
from castle_sim.games.placing import hand_at
from castle_sim.games.sites.site import builder_at, builder_in_a_world, finished, furnished, stage_of
from castle_sim.games.spots import good_stands, karigoya_parts
from castle_sim.games.state import GameState
from castle_sim.games.table import TABLE_HEIGHT
from castle_sim.games.variants import Variant
from castle_sim.motion.signals import Still
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.pull import PullScript, after_pull
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import PullResult
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM

ATTEMPTS = 10  # To lay a heap on which every Karigoya stands.


def heap_stage(castle: Castle, absent: frozenset[int], engine: str, bending: bool) -> Stage:
    """A heap in a new world, without the cards that have left it."""
    builder = builder_at(castle, engine, bending, absent)
    return replace(stage_of(builder, with_karigoya_numbered(castle, absent), engine), absent=absent)


def begin_pull(state: GameState, move: Pull, engine: str, record: bool) -> Underway:
    stage = furnished(heap_stage(state.castle, state.absent, engine, state.variant.bending), state)
    script: Script = (
        PullScript(stage, move.card, move.direction, move.speed)
        if move.hand is None
        else SlideScript(stage, move.card, move.grip, move.hand)
    )
    run = Run(stage, script, record=record)
    return Underway(run, partial(_after_the_pull, state, move, run))


def _after_the_pull(state: GameState, move: Pull, run: Run) -> tuple[Pulled, Replay | None]:
    before, result = run.stage, cast(PullResult, finished(run))
    let_go_at, stage = before.poses().position[move.card], after_pull(before, result)
    # Clearing one ruin away can bring down a neighbour that leant on it.
    while late := _fallen_karigoya(stage.castle):
        stage = after_pull(stage, replace(result, freed=False, toppled=late))
    if stage.absent - before.absent - {move.card}:
        stays = state.variant.house_rules.toppling_card_stays
        if stays and result.freed:  # The Karigoya fell just after the card came clear.
            stage = _put_back(stage, move.card, let_go_at)
        elif not stays and not result.freed:
            stage.world.remove(stage.bodies[move.card])
            stage = after_pull(stage, replace(result, freed=True, toppled=()))
    for card in np.flatnonzero(stage.castle.poses.position[:, 2] < -TABLE_HEIGHT / 2).tolist():
        stage = _put_back(stage, card, state.castle.poses.position[card])  # It was pushed off the table.
    removed = tuple(before.castle.cards[card] for card in sorted(stage.absent - before.absent))
    why = result.collapse.why if result.collapse else ""
    return Pulled(stage.castle, removed, result.freed, why), result.replay


def _put_back(stage: Stage, card: int, place: Floats) -> Stage:
    """Lay a card flat again, on top of whatever is at a place."""
    castle, boxes = stage.castle, Boxes.of(stage.castle.shapes, stage.castle.poses)
    in_play = boxes[~np.isin(boxes.owners, [card, *stage.absent])]
    laid = lowered(castle.shapes[card], Poses.at(place)[None], in_play)[0]
    poses = Poses.concatenate([castle.poses[:card], laid, castle.poses[card + 1 :]])
    return heap_stage(replace(castle, poses=poses), stage.absent - {card}, stage.engine, stage.world.bends)


def _fallen_karigoya(heap: Castle) -> tuple[int, ...]:
    down = np.array([card.kind is Kind.HEKI for card in heap.cards]) & ~is_upright(heap.poses)
    return tuple(sorted(set(heap.structure.castle_of[down].tolist()) - {NONE}))


def lay_heap(variant: Variant, engine: str, rng: np.random.Generator) -> Castle:
    """Shuffle the ones, twos and threes into a heap, and stand the Karigoya on it unless the players do."""
    rules, values = variant.house_rules, list(Counter({**variant.heki_by_value, 4: 0}).elements())
    for _ in range(ATTEMPTS):
        builder = builder_in_a_world(variant.stock.to_stock(), engine, variant.bending)
        builder.hand, builder.rng = hand_at(0.0, rules), rng
        try:
            builder.place((Heap(len(values), size=(rules.heap_mm[0] * MM, rules.heap_mm[1] * MM)),))
            for card, value in enumerate(rng.permutation(values).tolist()):
                builder.cards[card] = replace(builder.cards[card], value=value)
            if not rules.players_stand_karigoya:
                stands = good_stands(builder.castle(), variant.karigoya, rng)
                floors, tents = zip(*map(karigoya_parts, stands, count(1)), strict=True)
                builder.place((*floors, *tents))
            stage = Stage.of(builder, engine)
        except DivergedError:
            continue
        if not stage.fallen.any():
            return with_karigoya_numbered(stage.castle, ())
    raise InputError(
        f"{variant.name}: in {ATTEMPTS} tries the Karigoya never all stood on the heap. "
        "Try fewer of them, a wider house_rules.heap_mm, or more friction."
    )


def stand_karigoya(
    state: GameState, move: Stand, engine: str, rng: np.random.Generator, record: bool
) -> tuple[Built, Replay | None]:
    """Stand one on the heap. If it falls, or fells another, all is put back as it was."""
    heap, variant = state.castle, state.variant
    builder = builder_at(heap, engine, variant.bending)
    builder.hand, builder.rng = hand_at(0.0, variant.house_rules), rng
    builder.place(karigoya_parts(move, len(state.karigoya) + 1))
    placed = with_karigoya_numbered(builder.castle(), ())
    run = Run(furnished(stage_of(builder, placed, engine), state), Script("stand", Still(0.0)), record=record)
    result = finished(run)
    if run.detector.fallen.any() or builder.settle(0.0).any():
        return Built(heap, placed.cards[len(heap.cards) :], collapsed=True), result.replay
    return Built(replace(placed, poses=run.poses)), result.replay


def with_karigoya_numbered(castle: Castle, absent: Collection[int]) -> Castle:
    """Each Karigoya is a castle of its own, with its floor as its base, even when it touches another."""
    floors = [card.id for card in castle.cards if card.kind is Kind.SMALL_YANEGAE]
    walls = [card.id for card in castle.cards if card.kind is Kind.HEKI and not card.loose]
    castle_of, base = np.full((2, len(castle.cards)), NONE)
    for number, floor in enumerate(floors):
        own = [floor, *walls[2 * number : 2 * number + 2]]
        castle_of[own], base[own] = number, floor
    castle_of[list(absent)] = NONE
    return replace(castle, structure=replace(castle.structure, castle_of=castle_of, base=base))
