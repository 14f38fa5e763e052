"""Random storeys and castles, packed so that most of them can be built."""

import cmath
import math
from collections.abc import Callable, Sequence
from random import Random

from castle_sim.cards.simegu import seats
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.design.genome import Genome, Group, PieceSlot, Storey, Symmetry
from castle_sim.design.geometry import Rectangle
from castle_sim.design.outline import GRIP, NARROWEST, WIDEST, DesignSpace, any_overlap
from castle_sim.units import DEG, MM

STRIDE = 2 * MM  # By which a group is moved outwards until it has room.
STRIDES = 80
TRIES = 30  # For each storey of a new castle,
PATIENCE = 10  # and before the one beneath is taken down again.
ASKEW = 0.1  # The chance of an angle that is not square.
_SYMMETRIES = {
    Symmetry.NONE: 3,
    Symmetry.HALF_TURN: 4,
    Symmetry.MIRROR: 1,
    Symmetry.TWO_MIRRORS: 1,
    Symmetry.PINWHEEL: 1.5,
}


class Sampler:
    def __init__(self, space: DesignSpace, rng: Random) -> None:
        self.space, self.rng = space, rng

    def castle(self, levels: int) -> Genome | None:
        """A castle under a roof, or with bare tents on top. None if this attempt came to nothing."""
        genome, failures = Genome(()), 0
        for _ in range(TRIES * (levels + 1)):
            level = len(genome.storeys)
            storey = self.roof() if level == levels else self.storey(on_table=not level)
            if level == levels - 1 and self.rng.random() < 0.3:
                storey = self.cap()
            elif 0 < level < levels and self.rng.random() < 0.2:
                storey = genome.storeys[-1]._replace(turn=self.angle())
            taller, failures = Genome((*genome.storeys, storey)), failures + 1
            if self._leaves_enough(taller, levels) and self.space.outline(taller):
                genome, failures = taller, 0
            elif failures > PATIENCE and level < levels:  # Nothing may fit on the last storey.
                genome, failures = Genome(genome.storeys[:-1]), 0
            if genome.levels == levels and (failures > PATIENCE or not genome.storeys[-1].tents):
                return genome
        return None

    def storey(self, on_table: bool = False) -> Storey:
        if self.rng.random() < 0.15 and (seated := self.seated()):
            return seated
        lean = self.lean()
        storey = self.fitted(Storey((), self.tents(lean), lean, self.angle()))
        return storey if on_table and self.rng.random() < 0.4 else self.floored(storey)

    def seated(self) -> Storey | None:
        """A group of floors, each with a tent against its Simegu, which chance would seldom find."""
        kinds = [kind for kind in self.space.floor_kinds if kind not in self.space.plain_kinds]
        if not kinds or Kind.HEKI not in self.space.kit:
            return None
        (floors,) = self.packed([self.group(kinds)], self.space.floor_area)
        seat = self.rng.choice(seats(floors.kind, self.space.stock))
        at = floors.at + cmath.rect(seat.x, floors.turn)
        tents = Group(Kind.HEKI, at, floors.turn + seat.turn, floors.symmetry)
        return Storey((floors,), (tents,), seat.lean, self.angle())

    def cap(self) -> Storey:
        """One tent on one floor. With nothing to carry it can lean widely, and has to, or its ridge slips."""
        tent, floor = Group(self.kind(self.space.wall_kinds)), Group(self.kind(self.space.floor_kinds))
        return self.fitted(Storey((floor,), (tent,), WIDEST - self.rng.randrange(10) * DEG, self.angle()))

    def fitted(self, storey: Storey) -> Storey:
        """With no lean if it has columns, and otherwise with some."""
        has_columns = any(group.kind in self.space.column_kinds for group in storey.tents)
        return storey._replace(lean=0.0 if has_columns else storey.lean or self.lean())

    def roof(self) -> Storey:
        return Storey(self.floors(), (), self.space.stock.lean, self.angle())

    def floored(self, storey: Storey) -> Storey:
        """The storey on new floors: some under the whole of it, or one under each tent."""
        for _ in range(4):
            kind = self.kind(self.space.floor_kinds)
            own = tuple(tents._replace(kind=kind) for tents in storey.tents)
            storey = storey._replace(floors=own if own and self.rng.random() < 0.15 else self.floors())
            if self.space.tier(storey):
                break
        return storey

    def tents(self, lean: float) -> tuple[Group, ...]:
        groups = [self.group(self.space.wall_kinds)]
        if self.rng.random() < (0.8 if groups[0].symmetry is Symmetry.NONE else 0.1):
            are_columns = groups[0].kind in self.space.column_kinds
            groups.append(self.group(self.space.column_kinds if are_columns else self.space.plain_kinds))
        return self.packed(groups, lambda tent: self.space.tent_area(tent, lean))

    def floors(self) -> tuple[Group, ...]:
        group = self.group(self.space.floor_kinds)
        if group.symmetry is Symmetry.NONE or self.rng.random() < 0.3:
            return (Group(group.kind, 0j, group.turn),)
        return self.packed([group], self.space.floor_area)

    def group(self, kinds: Sequence[Kind]) -> Group:
        """A group at the middle. Its `at` is only the way in which it will make room."""
        (symmetry,) = self.rng.choices(list(_SYMMETRIES), list(_SYMMETRIES.values()))
        is_in_line = symmetry not in (Symmetry.TWO_MIRRORS, Symmetry.PINWHEEL) and self.rng.random() < 0.7
        way = self.rng.randrange(4) * QUARTER_TURN if is_in_line else self.rng.uniform(0, math.tau)
        return Group(self.kind(kinds), cmath.rect(1e-9, way), self.angle(), symmetry)

    def packed(self, groups: Sequence[Group], area: Callable[[PieceSlot], Rectangle]) -> tuple[Group, ...]:
        """Each group moved outwards until it is clear of itself and of those before it."""
        done: list[Group] = []
        for group in groups:
            taken = [area(slot) for one in done for slot in one.slots()]
            stride = cmath.rect(STRIDE, cmath.phase(group.at))
            # Halving the range of distances finds the nearest that has room in a few tries.
            near, far = -1, STRIDES
            while far - near > 1:
                middle = (near + far) // 2 if near >= 0 else 0
                moved = group._replace(at=group.at + middle * stride)
                is_crowded = any_overlap(taken + [area(slot) for slot in moved.slots()])
                near, far = (middle, far) if is_crowded else (near, middle)
            done.append(group._replace(at=tidy(group.at + far * stride)))
        if all(group.symmetry is Symmetry.NONE for group in done):
            centre = sum(group.at for group in done) / max(len(done), 1)
            return tuple(group._replace(at=tidy(group.at - centre)) for group in done)
        return tuple(done)

    def kind(self, kinds: Sequence[Kind]) -> Kind:
        """The plentiful kinds are the likelier."""
        return self.rng.choices(kinds, [math.sqrt(self.space.supply[kind]) for kind in kinds])[0]

    def lean(self) -> float:
        stock = self.space.stock
        if self.rng.random() < 0.25:
            return self.rng.choice((stock.lean, stock.karigoya_lean))
        widest = WIDEST if self.rng.random() < 0.1 else math.atan(GRIP * stock.friction)
        return round(self.rng.uniform(NARROWEST, min(max(widest, NARROWEST), WIDEST)) / DEG) * DEG

    def angle(self) -> float:
        is_askew = self.rng.random() < ASKEW
        return self.rng.randrange(360) * DEG if is_askew else self.rng.randrange(4) * QUARTER_TURN

    def _leaves_enough(self, genome: Genome, levels: int) -> bool:
        """Whether the walls that are left would make two tents for each level but the last, or a column."""
        space, taken, left = self.space, self.space.taken(genome.cards), levels - genome.levels
        walls = sum(space.kit.get(kind, 0) - taken.get(kind, 0) for kind in space.wall_kinds)
        return walls >= (left if space.column_kinds else 4 * left - 2)


def tidy(at: complex) -> complex:
    """To the half millimetre, which a ruler can show."""
    return complex(round(2 * at.real / MM), round(2 * at.imag / MM)) * MM / 2
