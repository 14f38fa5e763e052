"""The pushes and grips that a script keeps on the cards."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.physics.world import Grip, Load, World


@dataclass
class Hands:
    """At most one push on each card, and one grip on each point of it."""

    loads: dict[int, Load] = field(default_factory=dict)
    numbers: dict[tuple[int, tuple[float, ...]], int] = field(default_factory=dict)  # By card and point.

    def copy(self) -> "Hands":
        return Hands(dict(self.loads), dict(self.numbers))

    def push(self, world: World, load: Load) -> None:
        self.loads[load.body] = load
        world.push(list(self.loads.values()))

    def hold(self, world: World, grip: Grip) -> None:
        free = next(number for number in count() if number not in self.numbers.values())
        world.hold(grip, self.numbers.setdefault((grip.body, tuple(grip.point)), free))

    def release(self, world: World, card: int | None) -> None:
        """Take every hand off one card, or off all."""
        self.loads = {body: load for body, load in self.loads.items() if card not in (None, body)}
        world.push(list(self.loads.values()))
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
