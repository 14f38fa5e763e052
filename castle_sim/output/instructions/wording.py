"""The sentences of a booklet. The builder sits at the front, which is −y, and has +x to the right."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.errors import counted
from castle_sim.output.instructions.measuring import RULER, Offset, Position, extent, rounded
from castle_sim.output.instructions.placements import Form, Placement, lettered_tabs
from castle_sim.output.instructions.steadiness import GRIP, Steadiness
from castle_sim.output.raster import corners
from castle_sim.units import DEG, MM

SQUARE = 1 * DEG  # A smaller turn or lean is not worth a word.
SLOPING = 3 * DEG  # Cards that lap over each other slope by less.
MOST_NAMED = 6
SIDES = (("left", "right"), ("front", "back"))  # By axis and side.
WAYS = ("right", "back", "left", "front")  # As `steadiness.HEADINGS`.
_BEYOND = (("left of", "right of"), ("in front of", "behind"))


def mm(length: float) -> str:
    """The number alone, as finely as a ruler shows it."""
    return f"{abs(rounded(length)) / MM:g}"


def listed(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def numbers(cards: Sequence[int], most: int = MOST_NAMED) -> str:
    """As "#3, #4 and #9"."""
    if len(cards) > most:
        return f"{', '.join(f'#{card}' for card in cards[:3])} and {len(cards) - 3} more"
    return listed([f"#{card}" for card in cards])


def runs(steps: Sequence[int]) -> str:
    """As "2, 3 and 7 to 12"."""
    words = []
    for _, group in groupby(enumerate(steps), lambda pair: pair[1] - pair[0]):
        run = [str(step) for _, step in group]
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return listed(words)


def title(step: Sequence[Placement]) -> str:
    """What a step does: "Stand 2 tents"."""
    if step[0].form is Form.HEAP:
        return "Scatter the heap"
    if step[0].form is Form.FLAT:
        kinds = Counter(one.kind.label for one in step)
        return "Lay " + listed([named(count, label) for label, count in kinds.items()])
    return f"{'Add' if step[0].form is Form.WEIGHT else 'Stand'} {counted(len(step), step[0].form.value)}"


def named(count: int, label: str) -> str:
    """The game's words have no plural."""
    return counted(count, label) if label.endswith("card") else f"{count} {label}"


def directions(
    castle: Castle,
    new: Placement,
    earlier: Sequence[Placement],
    position: Position | None,
    over: Placement | None,
) -> str:
    """What to do with one part."""
    on = _supports(new, earlier)
    match new.form:
        case Form.HEAP:
            width, depth = np.ptp(new.base[:, :2], axis=0)
            text = (
                f"Shuffle {named(len(new.cards), new.kind.label)}, and drop them flat, one by one, over an "
                f"area about {round(width / MM, -1):g} mm wide and {round(depth / MM, -1):g} mm deep."
            )
        case Form.FLAT:
            text = _flat(castle, new, on, over)
        case Form.TENT:
            text = _tent(new, on)
        case Form.WALL:
            text = _wall(new, on)
        case Form.WEIGHT:
            grams = castle.shapes[new.cards[0]].mass * 1000
            text = f"Lower a weight of {grams:.3g} g gently {on}."
    if position is not None:
        text += " " + _offsets(new, position)
    return text if earlier else text + _room(castle, new)


def warnings(steadiness: Steadiness, held_until: int | None) -> Iterator[str]:
    """`held_until` is the next step after which the castle stands by itself, if there is one."""
    if steadiness.falling:
        until = f"Hold on until step {held_until} is done." if held_until else "No later card cures this."
        yield f"This does not stand by itself: nothing keeps up {numbers(steadiness.falling)}. {until}"
    if steadiness.is_all_at_once:
        yield "These stand together, but not one by one. Let go only when all are in place."
    if miss := steadiness.miss:
        slack = "the least bit" if miss.size < RULER else f"{mm(miss.size)} mm"
        yield f"Measure well: {slack} too far to the {WAYS[miss.towards]} will tip {numbers(miss.cards)}."
    if steadiness.slipping:
        yield (
            f"This relies on friction: with {1 - GRIP:.0%} less, {numbers(steadiness.slipping)} would slip. "
            "Use cards that are not glossy, and do not press down."
        )
    if slope := steadiness.slope:
        at = f" at {numbers(slope.cards)}" if slope.cards else ""
        if slope.size < SQUARE / 2:
            yield f"This is balanced on a knife edge{at}. Steady it with a finger for as long as you can."
        else:
            yield (
                f"Touch it lightly: a slope of {slope.size / DEG:.1f}° down to the {WAYS[slope.towards]} "
                f"would make the castle so far give way{at}."
            )


def _supports(new: Placement, earlier: Iterable[Placement]) -> str:
    under = [one for one in earlier if one.carries(new)]
    ridges = [one.number for one in under if one.form is Form.TENT]
    names = [
        "the heap" if one.form is Form.HEAP else one.number for one in under if one.form is not Form.TENT
    ]
    if ridges:
        names.append(f"the {'ridges' if ridges[1:] else 'ridge'} of {listed(ridges)}")
    if NONE in new.rests_on:
        names.insert(0, "the table")
    return f"on {listed(names)}" if names else f"{mm(new.base[:, 2].min())} mm above the table"


def _flat(castle: Castle, new: Placement, on: str, over: Placement | None) -> str:
    pose, tabs = castle.poses[new.cards[0]], lettered_tabs(new.kind, castle.stock)
    text = f"Lay a {new.kind.label} {on}"
    if over is not None:
        text += f", exactly over {over.number}"
    text += f", long side {_running(new.heading)}"
    if tabs and pose.rotation[2, 2] < 0:
        text += ", Simegu downwards"
    if tabs and abs(lopsided := float(np.mean([tab.x for tab in tabs.values()]))) > MM:
        text += f", with its middle Simegu nearer the {_way(pose.rotation[:, 0] * lopsided)}"
    if (slope := math.acos(min(1.0, abs(pose.rotation[2, 2])))) > SLOPING:
        downhill = pose.rotation[:, 2] * pose.rotation[2, 2]
        text += f", sloping {slope / DEG:.0f}° down to the {_way(downhill)}"
    return text + "."


def _tent(new: Placement, on: str) -> str:
    text = f"Lean {named(2, new.kind.label)} together{_on_edge(new)} {on}, ridge {_running(new.heading)}"
    letters = listed([one.letter for one in new.simegu] or [""])
    if len(new.simegu) > 1:
        return f"{text}, feet against Simegu {letters}."
    against = f", one against Simegu {letters}" if new.simegu else ""
    return f"{text}, feet {mm(new.spread)} mm apart{against}."


def _wall(new: Placement, on: str) -> str:
    text = f"Stand a {new.kind.label}{_on_edge(new)} {on}, running {_running(new.heading)}"
    reach = new.top.mean(axis=0) - new.base.mean(axis=0)
    if math.atan2(math.hypot(*reach[:2]), reach[2]) > SQUARE:
        text += f", with its top leaning {mm(math.hypot(*reach[:2]))} mm to the {_way(reach)}"
    else:
        text += ", upright"
    if new.simegu:
        text += f", foot against Simegu {listed([one.letter for one in new.simegu])}"
    return text + (f", touching {numbers(new.leans_on)}." if new.leans_on else ".")


def _on_edge(new: Placement) -> str:
    foot = np.linalg.norm(new.base[1] - new.base[0])
    side = np.linalg.norm(new.top.mean(axis=0) - new.base[:2].mean(axis=0))
    length = "long" if foot > side else "short"
    return f", {length} {'edges' if new.form is Form.TENT else 'edge'} down,"


def _running(heading: float) -> str:
    turn = math.remainder(heading, math.pi)
    if abs(turn) < SQUARE:
        return "left to right"
    if abs(turn) > math.pi / 2 - SQUARE:
        return "front to back"
    return f"{abs(turn) / DEG:.0f}° {'anticlockwise' if turn > 0 else 'clockwise'} from left-to-right"


def _way(vector: Floats) -> str:
    return WAYS[round(math.atan2(vector[1], vector[0]) / (math.pi / 2)) % 4]


def _offsets(new: Placement, position: Position) -> str:
    return " ".join(_offset(new, position, offset) for offset in position.offsets)


def _offset(new: Placement, position: Position, offset: Offset) -> str:
    reference = position.reference
    own = _feature(new, new.base, offset.axis, offset.side)
    other = _feature(reference, position.outline, offset.axis, offset.from_side)
    name = "the heap" if reference.form is Form.HEAP else reference.number
    beyond = _BEYOND[offset.axis][offset.distance > 0]
    where = f"{mm(offset.distance)} mm {beyond}" if offset.distance else "in line with"
    return f"Its {own} is {where} the {other} of {name}."


def _feature(part: Placement, outline: Floats, axis: int, side: int) -> str:
    """What lies at one side of a part's outline: "left edge", "ridge", "front foot"."""
    word = SIDES[axis][side]
    if part.form in (Form.HEAP, Form.WEIGHT):
        return f"{word} side"
    if abs(math.remainder(part.heading, math.pi / 2)) > SQUARE:
        return f"{word}most corner"
    if not part.is_upright:
        return f"{word} edge"
    if abs(math.remainder(part.heading - axis * math.pi / 2, math.pi)) < SQUARE:
        return f"{word} end"
    if outline is part.top:
        return "ridge" if part.form is Form.TENT else "top"
    return f"{word} foot" if part.form is Form.TENT else "foot"


def _room(castle: Castle, first: Placement) -> str:
    """How much table the rest of the castle needs round its first part."""
    whole = extent(corners(castle.stock, castle.cards, castle.poses).reshape(-1, 3))
    beyond = np.abs(whole - extent(first.base))
    wanted = [
        f"{math.ceil(beyond[side, axis] / MM / 10) * 10} mm at the {SIDES[axis][side]}"
        for axis in (0, 1)
        for side in (0, 1)
        if beyond[side, axis] > 30 * MM
    ]
    return f" Leave room for the rest: {listed(wanted)}." if wanted else ""
