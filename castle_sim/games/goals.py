"""Whether a built castle keeps to a variant's kit and meets its goal."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from castle_sim.cards.stock import Kind, kit_text
from castle_sim.castle.constructions import Constructions, Stack, bridges, recognise
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import doubled_pairs
from castle_sim.errors import counted
from castle_sim.games.variants import VALUE_NAMES, Goal, Variant


def variant_problems(castle: Castle, variant: Variant) -> list[str]:
    """How a castle falls short of a variant's kit and goal, in a game of its fewest players."""
    kit = variant.kit_for(variant.players.counts[0])
    if variant.mechanism == "pulling":
        return [*kit_problems(castle, variant.supply, variant.name), *_heap_problems(castle, variant)]
    if variant.mechanism == "piles":
        kit[Kind.HEKI] = variant.supply[Kind.HEKI]
        return [*kit_problems(castle, kit, variant.name), *_value_problems(castle, variant)]
    # A castle may be carried from its first storey on.
    goal = round_goal(variant.goal, 1) if variant.end == "carry" else variant.goal
    return [
        *kit_problems(castle, kit, variant.name),
        *goal_problems(castle, goal, kit),
        *parallel_problems(castle, variant),
    ]


def kit_problems(castle: Castle, kit: Mapping[Kind, int], name: str) -> list[str]:
    held = Counter(kit)
    return [
        f"It uses {kind.counted(used)}, and {name} allows {held[kind]}: {used - held[kind]} too many."
        for kind, used in castle.kit.items()
        if used > held[kind]
    ] + [f"It holds {weight.name}, and {name} has no weights." for weight in castle.weights[:1]]


def goal_problems(castle: Castle, goal: Goal, kit: Mapping[Kind, int]) -> list[str]:
    """What the castle lacks. `kit` is all that its builder was dealt."""
    problems = list(_tower_problems(castle, goal)) if goal.antei else []
    if castle.levels < (levels := max(goal.levels, 0 if goal.antei else 1)):
        problems.append(
            f"The goal is at least {counted(levels, 'level')}, and the castle has {castle.levels}."
        )
    if goal.every_card:
        problems.extend(_every_card_problems(castle, kit))
    if goal.raised_percent:
        problems.extend(_raised_problems(castle, goal, kit))
    return problems


def parallel_problems(castle: Castle, variant: Variant) -> list[str]:
    """The Antei whose tents are parallel, where only the book's square ones are accepted."""
    if variant.house_rules.parallel_tents or not variant.enforces_antei:
        return []
    return [
        f"The tents on level {antei.level} are parallel, and those of an Antei are at right angles."
        for antei in recognise(castle).antei
        if antei.layout == "parallel"
    ]


def round_goal(goal: Goal, round_number: int) -> Goal:
    """What must stand before a round's carry: an Antei more each round from the first, then the rest."""
    return Goal(antei=round_number) if round_number <= goal.antei else goal


def describe_goal(goal: Goal) -> str:
    """A goal as the object of "build"."""
    parts = []
    if goal.antei:
        parts.append(f"{goal.antei} Antei {'and a Karigoya cap' if goal.cap else 'under a ceiling'}")
    if goal.flank_karigoya:
        parts.append(f"with a tower of {goal.flank_karigoya} Karigoya on either side, joined to it by Gamen")
    if goal.levels or not (goal.antei or goal.every_card):
        parts.append(f"at least {counted(max(goal.levels, 1), 'level')}")
    if goal.every_card:
        parts.append("one connected castle of every card")
    if goal.raised_percent:
        parts.append(f"with {goal.raised_percent}% of the Heki as walls above level 1")
    return ", ".join(parts)


def value_for_level(level: int) -> int:
    """The one value of Heki that a level takes, where Heki are drawn by level."""
    return min(max(level, 1), max(VALUE_NAMES))


def home_of_value(value: int) -> str:
    return f"{VALUE_NAMES[value]} go only on level {value}{' and up' * (value == max(VALUE_NAMES))}"


def _tower_problems(castle: Castle, goal: Goal) -> Iterator[str]:
    found = recognise(castle)
    stack = found.tallest
    if len(stack.antei) < goal.antei:
        yield f"The goal is {goal.antei} Antei, one on another, and the tallest stack has {len(stack.antei)}."
    elif not stack.antei[goal.antei - 1].ceilings:
        yield "The top Antei has no ceiling: lay a Yanegae on both of its tents."
    elif goal.cap and not stack.is_capped:
        yield "The tower has no cap: that is a tent of Heki on a small Yanegae, on the top Antei."
    if goal.flank_karigoya and stack.antei:
        yield from _flank_problems(castle, found, stack, goal.flank_karigoya)


def _flank_problems(castle: Castle, found: Constructions, stack: Stack, height: int) -> Iterator[str]:
    towers = [tower for tower in found.karigoya_stacks if len(tower) >= height]
    joined = [tower for tower in towers if len(bridges(castle, stack.antei, tower)) >= height]
    places = castle.poses.position[:, :2]
    offsets = [places[tower[0].floor] - places[stack.antei[0].floor] for tower in joined]
    if len(towers) < 2:
        yield f"The goal has two side towers of {height} Karigoya, and the castle has {len(towers)}."
    elif len(joined) < 2:
        yield f"Each side tower must be joined to the centre by {height} flat Gamen, one on each storey."
    elif all(one @ other >= 0 for one in offsets for other in offsets):
        yield "The side towers must stand on opposite sides of the centre."


def _every_card_problems(castle: Castle, kit: Mapping[Kind, int]) -> Iterator[str]:
    if unused := {kind: kit[kind] - used for kind, used in castle.kit.items() if used < kit.get(kind, 0)}:
        yield f"The goal is to use every card, and these are left: {kit_text(unused)}."
    castle_of = castle.structure.castle_of
    if len(castle_of):
        largest = np.bincount(castle_of[castle_of != NONE], minlength=1).argmax()
        if len(apart := np.flatnonzero(castle_of != largest)):
            yield f"The goal is one connected castle, and {castle.cards[apart[0]].name} is not joined to it."


def _raised_problems(castle: Castle, goal: Goal, kit: Mapping[Kind, int]) -> Iterator[str]:
    wanted = kit[Kind.HEKI] * goal.raised_percent // 200 * 2  # In whole tents.
    walls = np.flatnonzero(castle.structure.upright & (castle.structure.level > 1)).tolist()
    single = set(walls) - {later for _, later in doubled_pairs(castle)}
    if (raised := sum(castle.cards[wall].kind is Kind.HEKI for wall in single)) < wanted:
        yield f"The goal is a castle, with {wanted} Heki as single walls above level 1, and it has {raised}."


def _value_problems(castle: Castle, variant: Variant) -> Iterator[str]:
    heki = [card for card in castle.cards if card.kind is Kind.HEKI]
    used = Counter(card.value for card in heki)
    for value, held in variant.heki_by_value.items():
        if used[value] > held:
            yield f"It uses {used[value]} {VALUE_NAMES[value]}, and the deck has {held}."
    for card in heki if variant.draw == "by_level" else ():
        if card.value != value_for_level(level := int(castle.structure.level[card.id])):
            yield f"{card.name} is a {card.value} on level {level}, but {home_of_value(card.value)}."


def _heap_problems(castle: Castle, variant: Variant) -> Iterator[str]:
    heap, wanted = sum(card.loose for card in castle.cards), variant.heap_size
    if heap != wanted:
        yield f"{variant.name} begins with a heap of {wanted} Heki, and this has {heap}."
    if (karigoya := len(recognise(castle).karigoya)) != variant.karigoya:
        yield f"{variant.name} begins with {variant.karigoya} Karigoya, and this has {karigoya}."
