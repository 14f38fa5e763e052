"""How far a castle has come towards its goal, and whether the cards in hand can still take it there."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from castle_sim.building.placements import seat_placement
from castle_sim.building.tents import all_seats
from castle_sim.cards.stock import Kind
from castle_sim.castle.constructions import Constructions, Stack, recognise
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Tent
from castle_sim.castle.rules import Rule, broken_rules
from castle_sim.castle.walls import BuiltTent
from castle_sim.errors import counted
from castle_sim.games import referee
from castle_sim.games.moves import Move, Place
from castle_sim.games.placing import preview, trouble_with
from castle_sim.games.referee.building import cards_of, with_part
from castle_sim.games.state import GameState
from castle_sim.games.variants import Goal, HouseRules
from castle_sim.units import DEG


@dataclass(frozen=True)
class TowerSoFar:
    """The tower so far, and the storey that is being built on it."""

    found: Constructions
    stack: Stack
    floor: int | None  # Of the next Antei, or of the cap, once it is laid.
    tents: tuple[BuiltTent, ...]  # Of Heki, on that floor.

    @classmethod
    def of(cls, castle: Castle, goal: Goal) -> "TowerSoFar":
        found, cards, structure = recognise(castle), castle.cards, castle.structure
        stack = found.tallest
        grounded = np.flatnonzero((structure.level == 1) & ~structure.upright).tolist()
        kind = Kind.LARGE_YANEGAE if len(stack.antei) < goal.antei else Kind.SMALL_YANEGAE
        laid = stack.antei[-1].ceilings if stack.antei else grounded
        floors = [card for card in laid if cards[card].kind is kind]
        of_heki = [tent for tent in found.tents if all(cards[wall].kind is Kind.HEKI for wall in tent.walls)]
        tents = {floor: tuple(tent for tent in of_heki if floor in tent.floors) for floor in floors}
        floor = max(floors, key=lambda floor: (len(tents[floor]), floor), default=None)
        return cls(found, stack, floor, () if floor is None else tents[floor])


def warning(state: GameState, move: Move) -> str | None:
    """Why a legal placement is unwise: it cannot rest as it is aimed, or it puts the goal out of reach."""
    if not isinstance(move, Place) or referee.refusal(state, move):
        return None
    return trouble_with(state.castle, move.part) or dead_end(state, move)


def dead_end(state: GameState, move: Move | None = None) -> str | None:
    """Why the goal cannot be reached without taking something back: after a legal placement, or as it is."""
    if state.variant.mechanism not in ("race", "survival") or (move and referee.refusal(state, move)):
        return None
    castle, kit = state.castle, Counter(state.side.kit)
    if isinstance(move, Place):
        castle, kit = with_part(state, move.part), kit - cards_of([move.part])
    goal = state.goal()
    fault = "It would be wasted there" if move else "A card is out of place, so take it back"
    if goal.antei and (reason := _tower_dead_end(castle, goal, kit, state.variant.house_rules, fault)):
        return reason
    lacking, walls = max(goal.levels, 1) - castle.levels, kit[Kind.HEKI] + kit[Kind.GAMEN]
    if 2 * lacking > walls:
        return f"The goal needs {counted(lacking, 'level')} more, with {counted(walls, 'wall')} left."
    return None


def seat_tents(castle: Castle, floor: int) -> list[Tent]:
    """A tent for each seat of a floor, whether it is free or not."""
    seats = all_seats([card.kind for card in castle.cards], castle.poses, castle.stock, [floor])
    return [seat_placement(castle, seat).tent() for seat in seats]


def _lone_tent_problem(castle: Castle, floor: int, first: BuiltTent, rules: HouseRules) -> str | None:
    """Why no seated tent would make an Antei of a floor that has one."""
    problem = "An Antei takes two tents, and this one leaves no seat for the other: use an end of the floor."
    for tent in sorted(seat_tents(castle, floor), key=lambda tent: -round(math.dist(tent.at, first.at), 3)):
        built = preview(castle, tent, rules.slack_deg * DEG)
        found = recognise(built)
        made = [antei for antei in found.antei if antei.floor == floor]
        if made and (rules.parallel_tents or made[0].layout != "parallel"):
            if all(rule.rule is not Rule.QUARTER_TURN for rule in broken_rules(built, found)):
                return None
            problem = "Each tent of an Antei is a quarter turn from the one beneath it: turn this one."
    return problem


def _tower_dead_end(
    castle: Castle, goal: Goal, kit: Mapping[Kind, int], rules: HouseRules, fault: str
) -> str | None:
    progress = TowerSoFar.of(castle, goal)
    needed = Counter(goal.least_kit()) - _in_place(castle, goal, progress)
    if short := [kind for kind in needed if needed[kind] > kit[kind]]:
        kind = short[0]
        return f"{fault}: the goal needs {needed[kind]} more {kind.label}, with {kit[kind] or 'none'} left."
    if len(progress.stack.antei) >= goal.antei or progress.floor is None or len(progress.tents) != 1:
        return None
    return _lone_tent_problem(castle, progress.floor, progress.tents[0], rules)


def _in_place(castle: Castle, goal: Goal, progress: TowerSoFar) -> Counter[Kind]:
    """The cards that are part of the goal. Those that may yet become side towers count too."""
    antei, has_floor = min(len(progress.stack.antei), goal.antei), progress.floor is not None
    used = Counter({Kind.LARGE_YANEGAE: antei, Kind.HEKI: 4 * antei})
    if has_floor and (antei < goal.antei or goal.cap):
        used[Kind.LARGE_YANEGAE if antei < goal.antei else Kind.SMALL_YANEGAE] += 1
        used[Kind.HEKI] += 2 * bool(progress.tents)
    flanks, has_cap_floor = 2 * goal.flank_karigoya, has_floor and antei == goal.antei
    used[Kind.SMALL_YANEGAE] += min(castle.kit[Kind.SMALL_YANEGAE] - has_cap_floor, flanks)
    used[Kind.HEKI] += 2 * min(sum(one.floor != progress.floor for one in progress.found.karigoya), flanks)
    used[Kind.GAMEN] += min(castle.kit[Kind.GAMEN], flanks)
    return used
