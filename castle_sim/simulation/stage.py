"""A scenario's castle, built in its world and ready for an event."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, partial

import numpy as np

from castle_sim.arrays import Bools
from castle_sim.building.bodies import CardBodies
from castle_sim.building.builder import Builder, drawn
from castle_sim.cards.poses import Poses
from castle_sim.castle.falling import SLIDE_LIMIT
from castle_sim.castle.model import Card, Castle, card_total
from castle_sim.castle.plan import Single
from castle_sim.errors import InputError, counted
from castle_sim.physics.engines import DEFAULT_ENGINE, make_world
from castle_sim.physics.world import DivergedError, World
from castle_sim.scenario import Scenario, load
from castle_sim.scenario.loading import Source
from castle_sim.simulation.building_falls import origin_in_building
from castle_sim.simulation.diagnosis import Origin
from castle_sim.units import MM

PILE_OFFSET = 150 * MM  # Cards out of play are piled this far from the rest.


class Stream(IntEnum):
    """Separate random streams from one seed, so that changing the castle does not change its earthquake."""

    HAND = 0
    MOTION = 1

    def of(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, self.value])


@dataclass(frozen=True, eq=False)
class Stage:
    """A castle in a world. If cards fell while it was being built, `castle` is the plan as drawn."""

    world: World
    castle: Castle
    fallen: Bools
    engine: str = DEFAULT_ENGINE
    seed: int = 0
    notes: tuple[str, ...] = ()
    has_diverged: bool = False
    absent: frozenset[int] = frozenset()  # Cards that earlier pulls took out of play, or that were left over.
    slide_limit: float = SLIDE_LIMIT
    unconverged_before: int = 0  # The world's unconverged steps that earlier results have reported.
    scenario: Scenario | None = None  # What it was built from, if that can be built again.
    # If none are given, the cards are the world's first bodies, in order.
    bodies: CardBodies = field(default_factory=CardBodies)
    crushed: frozenset[int] = frozenset()  # Those of `fallen` that were crushed where they stood.
    origins: Mapping[int, Origin] = field(default_factory=dict)  # Of the falls in building, by castle.

    def __post_init__(self) -> None:
        if not self.bodies.numbers:
            object.__setattr__(self, "bodies", CardBodies(tuple(range(len(self.castle.cards)))))

    @classmethod
    def of(cls, builder: Builder, engine: str = DEFAULT_ENGINE, seed: int = 0) -> "Stage":
        """What a builder has placed so far, once it is still."""
        if builder.world is None:
            raise ValueError("a stage needs a builder with a world")
        fallen = builder.settle()
        notes = tuple(fault.text for fault in builder.faults)
        notes += tuple(
            f"The {weight.name} fell before the event began." for weight in builder.dropped_weights()
        )
        crushed = frozenset(np.flatnonzero(builder.crushed()).tolist())
        castle, bodies = builder.castle(), builder.bodies
        return cls(builder.world, castle, fallen, engine, seed, notes, crushed=crushed, bodies=bodies)

    def copy(self) -> "Stage":
        """The same, in a world of its own."""
        stock, world = self.castle.stock, self.world
        twin = make_world(self.engine, stock.friction, stock.table_friction, world.step_s, world.bends)
        twin.restore(world.save())
        return replace(self, world=twin)

    def poses(self) -> Poses:
        """Where the cards are now."""
        return self.world.poses()[self.bodies.rows]

    @property
    def has_long_step(self) -> bool:
        """Whether the world's step is longer than the one at which its engine is validated."""
        return self.world.step_s > self.world.own_step_s * (1 + 1e-9)

    def blame_step(self, when: str) -> str:
        """The note for cards that fell by themselves at a long step, and do not at the engine's own."""
        return (
            f"Cards fell {when} with step_ms at {self.world.step_s * 1000:g}, "
            f"and do not at the engine's own {self.world.own_step_s * 1000:g}."
        )


def set_up(scenario: Source) -> Stage:
    """Build a scenario's castle with its hand, let it settle, and return it ready for a `Run`."""
    scenario = load(scenario)
    stage = _built(scenario)
    if stage.fallen.any() and stage.has_long_step:
        control = _built(scenario.changed({"step_ms": None}))
        if not control.fallen.any() and not control.has_diverged:
            nothing = np.zeros_like(stage.fallen)
            stage = replace(
                stage, fallen=nothing, notes=(stage.blame_step("in building"),), has_diverged=True
            )
    stage.world.air = scenario.to_air()  # Only now, so that air does not change the castle that is built.
    limit = math.inf if scenario.slide_limit_mm is None else scenario.slide_limit_mm * MM
    return replace(stage, slide_limit=limit, scenario=scenario)


def _built(scenario: Scenario) -> Stage:
    stock, plan = scenario.to_stock(), scenario.to_plan()
    drawing = cache(lambda: drawn(plan, stock))
    as_drawn = cache(lambda: drawing().castle(scenario.bending))
    if any(isinstance(part, Single) for part in plan):
        try:
            drawing()
        except InputError as error:
            raise InputError(f"{scenario.name}: {error}") from error
    step_s = scenario.step_ms and scenario.step_ms / 1000
    frictions = stock.friction, stock.table_friction
    new_world = partial(make_world, scenario.engine, *frictions, step_s, scenario.bending)
    world = new_world()
    builder = Builder(stock, world, scenario.to_hand(), Stream.HAND.of(scenario.seed), new_world)
    try:
        # Cards that bend are costly, and a pile of them the most, so one castle is not built on its ruins.
        builder.place(plan, until_fall=scenario.bending and as_drawn().structure.castles == 1)
        stage = Stage.of(builder, scenario.engine, scenario.seed)
    except DivergedError as error:
        castle = as_drawn()
        notes: tuple[str, ...] = (f"The solver failed while building: {error}.",)
        return Stage(
            world, castle, np.zeros(len(castle.cards), bool), scenario.engine, scenario.seed, notes, True
        )
    if not stage.fallen.any():
        return stage
    first = int(stage.fallen.argmax())
    fate = "was crushed" if first in stage.crushed else "fell"
    cause = f"{stage.castle.cards[first].name} {fate} before the event began."
    castle_of = as_drawn().structure.castle_of
    numbers = np.unique(castle_of[: len(stage.fallen)][stage.fallen]).tolist()
    found = {number: origin_in_building(builder, castle_of == number, as_drawn()) for number in numbers}
    stage = replace(stage, origins={number: origin for number, origin in found.items() if origin})
    if unplaced := drawing().cards[len(builder.cards) :]:
        cause += f" Building stopped there, with {counted(card_total(unplaced), 'card')} left over."
        _set_aside(builder, unplaced)
    notes = (*(fault.text for fault in drawing().faults), cause)
    fallen = np.append(stage.fallen, np.array([not card.kind.is_weight for card in unplaced], bool))
    absent = frozenset(card.id for card in unplaced)
    return replace(stage, castle=as_drawn(), fallen=fallen, notes=notes, bodies=builder.bodies, absent=absent)


def _set_aside(builder: Builder, cards: Sequence[Card]) -> None:
    """In a pile beside the ruins, and out of play."""
    x, first = builder.poses().position[:, 0].max() + PILE_OFFSET, len(builder.cards)
    thicknesses = np.array([builder.stock.spec(card.kind).thickness for card in cards])
    heights = thicknesses.cumsum() - thicknesses / 2
    builder.adopt(cards, Poses.stack([Poses.at((x, 0.0, z)) for z in heights]))
    assert builder.world is not None
    for card in range(first, len(builder.cards)):
        builder.world.remove(builder.bodies[card])
