"""The pushes and grips that a script keeps on the cards."""

from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.bodies import CardBodies
from castle_sim.cards.bends import bent_points
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.physics.world import Grip, Load, World


@dataclass
class PushesAndGrips:
    """At most one push on each card, and one grip on each point of it. Loads and grips name cards."""

    bodies: CardBodies
    loads: dict[int, Load] = field(default_factory=dict)
    numbers: dict[tuple[int, tuple[float, ...]], int] = field(default_factory=dict)  # By card and point.

    def copy(self) -> "PushesAndGrips":
        return PushesAndGrips(self.bodies, dict(self.loads), dict(self.numbers))

    def push(self, world: World, load: Load) -> None:
        self.loads[load.body] = load
        self._apply_loads(world)

    def hold(self, world: World, grip: Grip) -> None:
        free = next(number for number in count() if number not in self.numbers.values())
        hand = self.numbers.setdefault((grip.body, tuple(grip.point)), free)
        world.hold(replace(grip, body=self.bodies[grip.body]), hand)

    def release(self, world: World, card: int | None) -> None:
        """Take every hand off one card, or off all."""
        self.loads = {body: load for body, load in self.loads.items() if card not in (None, body)}
        self._apply_loads(world)
        for held in [held for held in self.numbers if card in (None, held[0])]:
            world.hold(None, self.numbers.pop(held))

    def forces(self, cards: int) -> Floats | None:
        """(cards, 3): the push on each card, and NaN for one that is held. None if no hand is on any."""
        if not self.loads and not self.numbers:
            return None
        forces = np.zeros((cards, 3))
        for body, load in self.loads.items():
            forces[body] = load.force
        forces[[body for body, _ in self.numbers]] = np.nan
        return forces

    def _apply_loads(self, world: World) -> None:
        world.push([replace(load, body=self.bodies[card]) for card, load in self.loads.items()])


def place_of(shape: Shape, pose: Poses, point: Floats) -> Floats:
    """Where a point of the flat card is on the table. A grip aimed anywhere else would start with a jerk."""
    return pose.apply(point if pose.bend is None else bent_points(shape, pose.bend, point[None])[0])
