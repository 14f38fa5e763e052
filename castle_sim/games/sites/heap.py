"""The heap, and the Karigoya that stand on it. Its cards keep their ids for the whole game."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.lowering import lowered
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Floor, Heap, Plan, Tent
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.errors import InputError
from castle_sim.games.moves import Pull, Pulled
from castle_sim.games.placing import hand_at
from castle_sim.games.sites.site import builder_in_a_world, stage_of
from castle_sim.games.variants import Variant
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.pull import after_pull, pull_card
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM

SPACING = (125 * MM, 130 * MM)  # Of the Karigoya, along x and y.
ATTEMPTS = 10  # To lay a heap on which every Karigoya stands.


class HeapSite:
    def __init__(self, stage: Stage) -> None:
        self.stage = replace(stage, castle=_with_karigoya_numbered(stage.castle, stage.absent))

    @classmethod
    def of(cls, castle: Castle, absent: frozenset[int], engine: str, bending: bool) -> "HeapSite":
        """A new world, with the cards at rest where they were."""
        builder = builder_in_a_world(castle.stock, engine, bending)
        builder.adopt(castle.cards, castle.poses)
        stage = replace(stage_of(builder, castle, engine), absent=absent)
        for card in sorted(absent):
            stage.world.remove(stage.bodies[card])
        return cls(stage)

    def pull(self, move: Pull, variant: Variant, record: bool) -> tuple[Pulled, Replay | None]:
        before = self.stage
        result = pull_card(before, move.card, move.direction, move.speed, record=record)
        if result.verdict is Verdict.DIVERGED:
            raise DivergedError(result.notes[-1])
        let_go_at = before.poses().position[move.card]
        self.stage = after_pull(before, result)
        # Clearing one ruin away can bring down a neighbour that leant on it.
        while late := self._fallen_karigoya():
            self.stage = after_pull(self.stage, replace(result, freed=False, toppled=late))
        if self.stage.absent - before.absent - {move.card}:
            stays = variant.house_rules.toppling_card_stays
            if stays and result.freed:  # The Karigoya fell just after the card came clear.
                self._put_back(move.card, let_go_at)
            elif not stays and not result.freed:
                self.stage.world.remove(self.stage.bodies[move.card])
                self.stage = after_pull(self.stage, replace(result, freed=True, toppled=()))
        removed = tuple(before.castle.cards[card] for card in sorted(self.stage.absent - before.absent))
        return Pulled(self.stage.castle, removed, result.freed), result.replay

    def _put_back(self, card: int, place: Floats) -> None:
        """Lay a card flat again, on top of whatever is at a place."""
        castle, absent = self.stage.castle, self.stage.absent
        boxes = Boxes.of(castle.shapes, castle.poses)
        in_play = boxes[~np.isin(boxes.owners, list(absent))]
        laid = lowered(castle.shapes[card], Poses.at(place)[None], in_play)[0]
        poses = Poses.concatenate([castle.poses[:card], laid, castle.poses[card + 1 :]])
        engine, bending = self.stage.engine, self.stage.world.bends
        self.stage = HeapSite.of(replace(castle, poses=poses), absent - {card}, engine, bending).stage

    def _fallen_karigoya(self) -> tuple[int, ...]:
        castle = self.stage.castle
        down = np.array([card.kind is Kind.HEKI for card in castle.cards]) & ~is_upright(castle.poses)
        return tuple(sorted(set(castle.structure.castle_of[down].tolist()) - {NONE}))


def lay_heap(variant: Variant, engine: str, rng: np.random.Generator) -> HeapSite:
    """Shuffle the ones, twos and threes into a heap and stand the Karigoya on it, again if one falls."""
    values = list(Counter({**variant.heki_by_value, 4: 0}).elements())
    for _ in range(ATTEMPTS):
        builder = builder_in_a_world(variant.stock.to_stock(), engine, variant.bending)
        builder.hand, builder.rng = hand_at(0.0, variant.house_rules), rng
        try:
            builder.place(_plan(variant, len(values)))
            for card, value in enumerate(rng.permutation(values).tolist()):
                builder.cards[card] = replace(builder.cards[card], value=value)
            stage = Stage.of(builder, engine)
        except DivergedError:
            continue
        if not stage.fallen.any():
            return HeapSite(stage)
    raise InputError(
        f"{variant.name}: in {ATTEMPTS} tries the Karigoya never all stood on the heap. "
        "Try fewer of them, a wider house_rules.heap_mm, or more friction."
    )


def _plan(variant: Variant, heap: int) -> Plan:
    count, (width, depth) = variant.karigoya, variant.house_rules.heap_mm
    columns = min(math.ceil(math.sqrt(count * width / depth)), count)
    grid = np.array([(index % columns, index // columns) for index in range(count)])
    places = [(x, y) for x, y in ((grid - grid.max(axis=0) / 2) * SPACING).tolist()]
    return (
        Heap(heap, size=(width * MM, depth * MM)),
        *(Floor(Kind.SMALL_YANEGAE, at, label=f"Karigoya {n}") for n, at in enumerate(places, 1)),
        *(Tent(at=at, values=(4, 4), label=f"Karigoya {n}") for n, at in enumerate(places, 1)),
    )


def _with_karigoya_numbered(castle: Castle, absent: Collection[int]) -> Castle:
    """Each Karigoya is a castle of its own, with its floor as its base, even when it touches another."""
    floors = np.flatnonzero([card.kind is Kind.SMALL_YANEGAE for card in castle.cards])
    numbers = np.arange(len(floors))
    castle_of = np.concatenate([np.full(floors[0], NONE), numbers, np.repeat(numbers, 2)])
    base = np.where(castle_of == NONE, NONE, floors[castle_of])
    castle_of[list(absent)] = NONE
    return replace(castle, structure=replace(castle.structure, castle_of=castle_of, base=base))
