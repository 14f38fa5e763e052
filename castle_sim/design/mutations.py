"""The changes that the search makes to a castle. Many give one that cannot be built, which costs little."""

import math
from collections.abc import Callable
from random import Random
from typing import TypeVar

from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.design.genome import Buttress, Genome, Group, PieceSlot, Storey, Symmetry
from castle_sim.design.outline import NARROWEST, WIDEST, DesignSpace, Outline
from castle_sim.design.sampling import Sampler, tidy
from castle_sim.units import DEG, MM

Item = TypeVar("Item")

TRIES = 40  # To find a change that can be built.
MOST_BUTTRESS_GROUPS = 2


class Mutator(Sampler):
    def __init__(self, space: DesignSpace, rng: Random, may_ballast: bool = True) -> None:
        super().__init__(space, rng)
        self._may_ballast = may_ballast and bool(space.plain_kinds)

    def changed(self, genome: Genome, may_grow: bool) -> Outline | None:
        """A different castle that can be built. It keeps its number of levels unless it `may_grow`."""
        changes: dict[Callable[[Genome, int], Genome], float] = {
            self._in_one_storey: 12,
            self._in_like_storeys: 2,
            self._turned: 1.5,
            self._repeated: 1.5,
            self._ballasted: (3 if may_grow else 0.7) * self._may_ballast,
            self._roofed: 0.6,
            self.taller: 2 * may_grow,
            self._shorter: 0.3 * may_grow,
            self._latticed: 1.5 * may_grow,
        }
        for _ in range(TRIES):
            child = genome
            count = self.rng.choice((1, 1, 2))
            for change in self.rng.choices(list(changes), list(changes.values()), k=count):
                child = change(child, self.rng.randrange(len(child.storeys)))
            is_allowed = child != genome and (may_grow or child.levels == genome.levels)
            is_buildable = is_allowed and all(map(self.space.tier, child.storeys))
            if is_buildable and (outline := self.space.outline(self._paid_for(child))):
                return outline
        return None

    def crossed(self, lower: Genome, upper: Genome) -> Genome:
        """The top of one castle on the bottom of another."""
        cut = self.rng.randint(1, max(1, min(lower.levels, upper.levels) - 1))
        turn = self.angle()
        top = tuple(storey._replace(turn=storey.turn + turn) for storey in upper.storeys[cut:])
        return self._paid_for(lower._replace(storeys=lower.storeys[:cut] + top))

    def buttressed(self, genome: Genome) -> Genome:
        """With one group of buttresses more or fewer."""
        if len(genome.buttresses) > self.rng.randrange(MOST_BUTTRESS_GROUPS) or not self.space.plain_kinds:
            return genome._replace(buttresses=self._without_one(genome.buttresses))
        lean = self.rng.randint(round(NARROWEST / DEG), round(WIDEST / DEG)) * DEG
        aside, count = self.rng.choice((0, self.rng.randint(-40, 40))) * MM, self.rng.choice((1, 2, 2, 4))
        new = Buttress(self.kind(self.space.plain_kinds), self.angle(), aside, lean, count)
        return genome._replace(buttresses=(*genome.buttresses, new))

    def _in_one_storey(self, genome: Genome, index: int) -> Genome:
        return genome.with_storey(index, self._storey(genome.storeys[index], on_table=not index))

    def _in_like_storeys(self, genome: Genome, index: int) -> Genome:
        """One change to all the storeys that have the same tents, since a tower is as weak as any of them."""
        old = genome.storeys[index]
        new = self._storey(old, on_table=False)
        return genome._replace(
            storeys=tuple(
                new._replace(turn=one.turn + new.turn - old.turn, ballast=one.ballast)
                if (one.tents, one.floors) == (old.tents, old.floors)
                else one
                for one in genome.storeys
            )
        )

    def _turned(self, genome: Genome, index: int) -> Genome:
        """One storey, or all from there up."""
        end, turn = self.rng.choice((index + 1, len(genome.storeys))), self.angle()
        turned = tuple(one._replace(turn=one.turn + turn) for one in genome.storeys[index:end])
        return genome._replace(storeys=genome.storeys[:index] + turned + genome.storeys[end:])

    def _repeated(self, genome: Genome, index: int) -> Genome:
        """One storey copied over some that are next to it, each turned from the last or not."""
        model, turn = genome.storeys[index], self.rng.choice((0.0, QUARTER_TURN))
        way, count = self.rng.choice((-1, 1)), 1 + int(self.rng.expovariate(0.5))
        for step in range(1, count + 1):
            if 0 <= (other := index + way * step) < genome.levels:
                copy = model._replace(
                    turn=model.turn + step % 2 * turn, ballast=genome.storeys[other].ballast
                )
                genome = genome.with_storey(other, copy)
        return genome

    def _latticed(self, genome: Genome, index: int) -> Genome:
        """Some storeys made of two narrow tents side by side, each storey across the last.

        Every foot then crosses both ridges below, which suits paper. Small steps would seldom lead there.
        """
        lean = NARROWEST + self.rng.randrange(4) * DEG
        wall = self.kind(self.space.wall_kinds)
        apart = self.space.tent_area(PieceSlot(wall, 0j, 0.0), lean).half_x + self.rng.uniform(2, 8) * MM
        floor = Group(self.kind(self.space.floor_kinds), 0j, self.rng.randrange(2) * QUARTER_TURN)
        model = self.fitted(Storey((floor,), (Group(wall, tidy(apart), 0.0, Symmetry.HALF_TURN),), lean))
        start, turn = self.rng.choice((0, index)), self.angle()
        end = self.rng.choice((genome.levels - 1, self.rng.randint(start, genome.levels)))
        for place in range(start, end):
            storey = model._replace(turn=turn + place % 2 * QUARTER_TURN)
            genome = genome.with_storey(place, storey)
        return genome

    def _ballasted(self, genome: Genome, index: int) -> Genome:
        storey = genome.storeys[index]
        if not index or (storey.ballast and self.rng.random() < 0.4):
            return genome.with_storey(index, storey._replace(ballast=self._without_one(storey.ballast)))
        more = (self.kind(self.space.plain_kinds),) * self.rng.choice((1, 1, 2, 4))
        return genome.with_storey(index, storey._replace(ballast=tuple(sorted(storey.ballast + more))))

    def _roofed(self, genome: Genome, index: int) -> Genome:
        *lower, top = genome.storeys
        if lower and top.lean and len(top.tent_slots) == 1:  # A roof cannot lie on one ridge.
            storey = lower[-1]._replace(turn=lower[-1].turn + QUARTER_TURN, ballast=())
            roof = storey._replace(tents=(), turn=lower[-1].turn) if storey.floors else self.roof()
            return genome._replace(storeys=(*lower, storey if storey.floors else self.storey(), roof))
        if top.tents:
            return genome._replace(storeys=(*genome.storeys, self.roof()))
        capped = (*genome.storeys[:-2], self.cap()) if self.rng.random() < 0.7 else genome.storeys[:-1]
        return genome._replace(storeys=capped or genome.storeys)

    def taller(self, genome: Genome, index: int) -> Genome:
        """A storey doubled, or a new one put in. What is above turns with it, so that it still fits."""
        model, turn = genome.storeys[index], self.rng.choice((0.0, QUARTER_TURN))
        if not model.tents:
            return genome.with_storey(index, self.storey())
        if not model.floors or (model.lean and len(model.tent_slots) == 1) or self.rng.random() < 0.2:
            return genome._replace(
                storeys=(*genome.storeys[:index], self.storey(on_table=not index), *genome.storeys[index:])
            )
        above = (model._replace(ballast=()), *genome.storeys[index + 1 :])
        turned = tuple(one._replace(turn=one.turn + turn) for one in above)
        return genome._replace(storeys=genome.storeys[: index + 1] + turned)

    def _shorter(self, genome: Genome, index: int) -> Genome:
        return genome._replace(storeys=genome.storeys[:index] + genome.storeys[index + 1 :] or genome.storeys)

    def _paid_for(self, genome: Genome) -> Genome:
        """Where the kit runs short, ballast is taken back, or else a floor is made of another card."""
        for _ in range(6):
            if not (short := self.space.shortfall(genome)):
                break
            storeys = list(enumerate(genome.storeys))
            if spare := [(index, one) for index, one in storeys if short[0] in one.ballast]:
                index, storey = self.rng.choice(spare)
                place = storey.ballast.index(short[0])
                storey = storey._replace(ballast=storey.ballast[:place] + storey.ballast[place + 1 :])
            elif users := [
                (index, one) for index, one in storeys if one.floors and one.floors[0].kind is short[0]
            ]:
                index, storey = self.rng.choice(users)
                kind = self.kind(self.space.floor_kinds)
                storey = storey._replace(floors=tuple(one._replace(kind=kind) for one in storey.floors))
            else:
                break
            genome = genome.with_storey(index, storey)
        return genome

    def _storey(self, storey: Storey, on_table: bool) -> Storey:
        if not storey.tents:
            return self.roof() if self.rng.random() < 0.5 else self._with_floors_changed(storey)
        changes: dict[Callable[[Storey], Storey], float] = {
            self._with_tents_changed: 5,
            self._leaned: 3 * bool(storey.lean),
            self._spread: 1.5,
            self._with_floors_changed: 1.5,
            self._with_new_tents: 1,
            lambda old: (
                old._replace(floors=(), ballast=()) if on_table and old.floors else self.floored(old)
            ): 0.8,
            lambda old: self.storey(on_table): 1.2,
        }
        return self.rng.choices(list(changes), list(changes.values()))[0](storey)

    def _with_tents_changed(self, storey: Storey) -> Storey:
        return self._with_room(self.fitted(storey._replace(tents=self._groups(storey.tents, are_tents=True))))

    def _with_floors_changed(self, storey: Storey) -> Storey:
        floors = self._groups(storey.floors, are_tents=False)
        return storey._replace(floors=self.packed(floors, self.space.floor_area))

    def _with_new_tents(self, storey: Storey) -> Storey:
        lean = self.rng.choice((storey.lean, self.lean())) or self.lean()
        return self.fitted(storey._replace(tents=self.tents(lean), lean=lean))

    def _leaned(self, storey: Storey) -> Storey:
        """Another lean. Half of the time the tents move too, so that their outer feet stay where they are."""
        lean = min(max(storey.lean + self._step(3) * DEG, NARROWEST), WIDEST)
        tents = storey.tents
        if self.rng.random() < 0.5:
            slope = self.space.stock.wall_size(tents[0].kind)[0]
            gained = slope * (math.sin(storey.lean) - math.sin(lean))
            tents = tuple(_moved_out(group, gained) for group in tents)
        return self._with_room(storey._replace(tents=tents, lean=lean))

    def _spread(self, storey: Storey) -> Storey:
        scale = math.exp(self.rng.gauss(0.03, 0.12))
        tents = tuple(group._replace(at=tidy(group.at * scale)) for group in storey.tents)
        return self._with_room(storey._replace(tents=tents))

    def _with_room(self, storey: Storey) -> Storey:
        """If it cannot be built, its tents make room for each other, and then it may get new floors."""
        if self.space.tier(storey):
            return storey
        tents = self.packed(storey.tents, lambda tent: self.space.tent_area(tent, storey.lean))
        storey = storey._replace(tents=tents)
        return storey if self.space.tier(storey) or self.rng.random() < 0.85 else self.floored(storey)

    def _groups(self, groups: tuple[Group, ...], are_tents: bool) -> tuple[Group, ...]:
        kinds = self.space.wall_kinds if are_tents else self.space.floor_kinds
        if not groups or self.rng.random() < 0.08:
            return (*groups, self.group(kinds))
        index = self.rng.randrange(len(groups))
        group = groups[index]
        choices: dict[tuple[Group, ...], float] = {
            (group._replace(at=tidy(group.at + self._step(5) * MM)),): 3,
            (group._replace(at=tidy(group.at + self._step(8) * MM * 1j)),): 3,
            (group._replace(turn=group.turn + self._step(10) * DEG),): 1,
            (
                group._replace(turn=round(group.turn / QUARTER_TURN + self.rng.randrange(2)) * QUARTER_TURN),
            ): 1,
            (group._replace(kind=self.kind(kinds)),): 1 if are_tents else 6,
            (group._replace(symmetry=self.rng.choice(list(Symmetry))),): 0.7,
            tuple(Group(*slot) for slot in group.slots()): 0.2,  # From now on each goes its own way.
            (): 0.7 * (len(groups) > 1),
        }
        (new,) = self.rng.choices(list(choices), list(choices.values()))
        return groups[:index] + new + groups[index + 1 :]

    def _step(self, usual: float) -> int:
        """A whole number other than 0: often small, and now and then large."""
        return self.rng.choice((-1, 1)) * math.ceil(self.rng.expovariate(1 / usual))

    def _without_one(self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        index = self.rng.randrange(len(items) or 1)
        return items[:index] + items[index + 1 :]


def _moved_out(tents: Group, by: float) -> Group:
    """Moved square to their ridges, away from the middle."""
    across = complex(math.cos(tents.turn), math.sin(tents.turn))
    offset = (tents.at / across).real
    if abs(offset) < MM:
        return tents
    return tents._replace(at=tidy(tents.at + math.copysign(1.0, offset) * by * across))
