"""The sentences of a booklet. The builder sits at the front, which is −y, and has +x to the right."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.folds import panel_widths, profile
from castle_sim.cards.stock import CardSpec
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.errors import counted
from castle_sim.output.fold_marks import opening
from castle_sim.output.instructions.measuring import (
    HIGH,
    RULER,
    SQUARE,
    Location,
    Offset,
    directly_over,
    extent,
    is_square,
    rounded,
)
from castle_sim.output.instructions.placements import (
    Form,
    PlacedPart,
    card_outlines,
    is_stack,
    lettered_tabs,
    profile_of,
)
from castle_sim.output.instructions.steadiness import GRIP, Steadiness
from castle_sim.report.document import capitalised, listed
from castle_sim.units import DEG, MM

SLOPING = 3 * DEG  # Cards that lap over each other slope by less.
MOST_NAMED = 4
CLOSED = 3 * MM  # A folded card's edges meet if they are this near.
SIDES = (("left", "right"), ("front", "back"))  # By axis and side.
WAYS = ("right", "back", "left", "front")  # As `steadiness.HEADINGS`.
_BEYOND = (("to the left of", "to the right of"), ("in front of", "behind"))


def mm(length: float) -> str:
    """The number alone, as finely as a ruler shows it."""
    return f"{abs(rounded(length)) / MM:g}"


def numbers(cards: Sequence[int], most: int = MOST_NAMED) -> str:
    """As "#3–8 and #12"."""
    found = list(_runs(cards))
    words = [f"#{run[0]}–{run[-1]}" if run[1:] else f"#{run[0]}" for run in found[:most]]
    more = sum(map(len, found[most:]))
    return listed([*words, f"{more} more"] if more else words)


def runs(steps: Sequence[int]) -> str:
    """As "2, 3 and 7 to 12"."""
    words: list[str] = []
    for run in _runs(steps):
        words += [f"{run[0]} to {run[-1]}"] if run[2:] else map(str, run)
    return listed(words)


def _runs(rising: Sequence[int]) -> Iterator[list[int]]:
    for _, group in groupby(enumerate(rising), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in group]


def title(step: Sequence[PlacedPart]) -> str:
    """What a step does: "Stand 2 tents"."""
    if step[0].form is Form.HEAP:
        return "Scatter the heap"
    if step[0].form is Form.FLAT:
        kinds = {one.kind for one in step}
        cards = kinds.pop().counted(len(step)) if len(kinds) == 1 else counted(len(step), "card")
        return f"{'Stack' if is_stack(step) else 'Lay'} {cards}"
    return f"{'Add' if step[0].form is Form.WEIGHT else 'Stand'} {counted(len(step), step[0].form.value)}"


def action(castle: Castle, new: PlacedPart, earlier: Sequence[PlacedPart], folded: Sequence[str]) -> str:
    """What to do with one part, of whose own Simegu those of some letters will be used later."""
    on = _supports(new, earlier)
    match new.form:
        case Form.HEAP:
            width, depth = np.ptp(new.base[:, :2], axis=0)
            text = (
                f"Shuffle {new.kind.counted(len(new.cards))}, and drop them flat, one by one, over an "
                f"area about {round(width / MM, -1):g} mm wide and {round(depth / MM, -1):g} mm deep."
            )
        case Form.FLAT if castle.folded[new.cards[0]]:
            text = _lying(castle, new, on)
        case Form.COLUMN:
            text = _column(castle, new, on)
        case Form.FLAT:
            text = _flat(castle, new, on, directly_over(new, earlier), folded)
        case Form.TENT:
            text = _tent(new, on)
        case Form.WALL:
            text = _wall(new, on)
        case Form.CELL:
            text = _cell(new, on)
        case Form.WEIGHT:
            text = f"Put the {new.kind.label} down gently {on}."
    return text if earlier else text + _room(castle, new)


def folding(spec: CardSpec) -> str:
    width, length = spec.size
    side = "a" if mm(width) == mm(length) else "a short" if width < length else "a long"
    alike: dict[tuple[bool, str], list[str]] = {}
    for fold in spec.folds:
        alike.setdefault((fold.angle > 0, opening(fold)), []).append(mm(fold.at))
    folds = [
        f"{'towards' if is_towards else 'away from'} you at {listed(places)} mm, to {angle}"
        for (is_towards, angle), places in alike.items()
    ]
    apart = edges_apart(spec)
    return (
        f"Lay the card face up with {side} side nearest to you, and measure from its left edge. "
        f"Fold it {'; and '.join(folds)}. "
        f"Its two edges should then {'meet' if apart < CLOSED else f'be {mm(apart)} mm apart'}."
    )


def edges_apart(spec: CardSpec) -> float:
    return math.dist(*profile(spec.size[0], spec.folds)[[0, -1]])


def more_alike(new: PlacedPart, count: int = 1) -> str:
    """For cards of a stack that lie just as the one below them does."""
    cards = new.kind.counted(count).replace(" ", " more ", 1)
    return f"Lay {cards} in the same way, exactly over the card below."


def measurements(new: PlacedPart, position: Location) -> str:
    x, y = (_offset(new, position, offset) for offset in position.offsets)
    if position.turn:
        return f"Measured square to {position.reference.number}, {x}, and {y}."
    return f"{capitalised(x)}, and {y}."


def warnings(steadiness: Steadiness, held_until: int | None) -> Iterator[str]:
    """`held_until` is the next step after which the castle stands by itself, if there is one."""
    if steadiness.falling:
        until = f"Hold on until step {held_until} is done." if held_until else "No later card cures this."
        yield f"The castle does not stand by itself: nothing keeps up {numbers(steadiness.falling)}. {until}"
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
                f"Touch it lightly: if it tilted just {slope.size / DEG:.1f}° to the {WAYS[slope.towards]}, "
                f"the castle would now give way{at}."
            )


def delicate_nearby(step: int) -> str:
    return f"Go on gently: the whole castle is delicate at step {step}, and may be so now."


def _one(label: str) -> str:
    return f"{'an' if label[0] in 'aeiou' else 'a'} {label}"


def _supports(new: PlacedPart, earlier: Iterable[PlacedPart]) -> str:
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


def _flat(castle: Castle, new: PlacedPart, on: str, over: PlacedPart | None, folded: Sequence[str]) -> str:
    pose, tabs = castle.poses[new.cards[0]], lettered_tabs(new.kind, castle.stock)
    text = f"Lay {_one(new.kind.label)} {on}"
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
    return text + (f". Its Simegu {listed(folded)} must be up." if folded else ".")


def _column(castle: Castle, new: PlacedPart, on: str) -> str:
    spec, points = castle.stock.spec(new.kind), profile_of(castle, new.cards[0])
    chord, mouth = points[-1] - points[0], (points[0] + points[-1]) / 2 - points[1:-1].mean(axis=0)
    text = f"Stand {_one(new.kind.label)} on end {on}, "
    if len({fold.angle > 0 for fold in spec.folds}) > 1:
        text += f"with its zigzag running {_running(_heading(chord))} and its face to the "
        return text + f"{_way(castle.poses.rotation[new.cards[0], :, 2])}{_lopsided(spec, points)}."
    text += "with its seam" if edges_apart(spec) < CLOSED else "open"
    text += f" to the {_finer_way(mouth)}"
    if abs(math.remainder(_heading(mouth), math.pi / 4)) > SQUARE:
        widest = np.diff(points, axis=0)[panel_widths(spec.size[0], spec.folds).round(6).argmax()]
        text += f", one of its widest panels running {_running(_heading(widest))}"
    return f"{text}{_lopsided(spec, points)}."


def _lying(castle: Castle, new: PlacedPart, on: str) -> str:
    points, rotation = profile_of(castle, new.cards[0]), castle.poses.rotation[new.cards[0]]
    card, running = _one(new.kind.label), _running(_heading(rotation[:, 1]))
    text = f"Lay {card} {on}, folds running {running}, "
    is_low = points[:, 2] < points[:, 2].min() + CLOSED
    if is_low.tolist() == [True, False, True]:
        text = f"Stand {card} as a tent {on}, ridge running {running}"
    elif is_low[0] and is_low[-1]:
        text += "with both edges down"
    elif is_low[0] or is_low[-1]:
        lower = points[0 if is_low[0] else -1]
        text += f"with only the edge at the {_way(lower - points.mean(axis=0))} down"
    else:
        text += "with both edges up"
    return f"{text}{_lopsided(castle.stock.spec(new.kind), points)}."


def _lopsided(spec: CardSpec, points: Floats) -> str:
    """Which way round, for a card that is not the same from both edges."""
    widths, angles = panel_widths(spec.size[0], spec.folds), np.array([fold.angle for fold in spec.folds])
    if np.allclose(widths, widths[::-1], atol=RULER) and np.allclose(abs(angles), abs(angles[::-1])):
        return ""
    return f", and with the edge that you measured from at the {_finer_way(points[0] - points[-1])}"


def _heading(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def _finer_way(vector: Floats) -> str:
    ways = ("right", "back right", "back", "back left", "left", "front left", "front", "front right")
    return ways[round(_heading(vector) / (math.pi / 4)) % 8]


def _tent(new: PlacedPart, on: str) -> str:
    text = f"Lean {new.kind.counted(2)} together{_on_edge(new)} {on}, ridge {_running(new.heading)}"
    letters = listed([one.letter for one in new.simegu] or [""])
    if new.is_seated:
        return f"{text}, feet centred against Simegu {letters}."
    against = f", against Simegu {letters}" if new.simegu else ""
    return f"{text}, feet {mm(new.spread)} mm apart{against}."


def _wall(new: PlacedPart, on: str) -> str:
    text = f"Stand {_one(new.kind.label)}{_on_edge(new)} {on}, running {_running(new.heading)}"
    if math.atan2(new.reach, new.height) > SQUARE:
        text += f", with its top leaning {mm(new.reach)} mm to the {_way((new.top - new.base).mean(axis=0))}"
    else:
        text += ", upright"
    if new.simegu:
        text += f", foot against Simegu {listed([one.letter for one in new.simegu])}"
    return text + (f", touching {numbers(new.leans_on)}." if new.leans_on else ".")


def _cell(new: PlacedPart, on: str) -> str:
    text = f"Stand {new.kind.counted(4)} as a pinwheel {on}"
    return text + ("." if is_square(new.heading) else f", with one wall {_running(new.heading)}.")


def _on_edge(new: PlacedPart) -> str:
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
    return WAYS[round(_heading(vector) / (math.pi / 2)) % 4]


def _offset(new: PlacedPart, position: Location, offset: Offset) -> str:
    reference, distance = position.reference, offset.distance
    own = _feature(new, position.turn, offset.axis, offset.side, is_top=False)
    other = _feature(reference, position.turn, offset.axis, offset.from_side, position.is_from_top)
    name = "the heap" if reference.form is Form.HEAP else reference.number
    target = f"that of {name}" if own == other else f"the {other} of {name}"
    beyond = _BEYOND[offset.axis][distance > 0]
    if not distance:
        return f"its {own} is in line with {target}"
    is_outwards = (distance > 0) == (offset.side == HIGH)
    if is_outwards and reference.carries(new) and new.form is Form.FLAT:
        return f"its {own} overhangs {target} by {mm(distance)} mm"
    is_facing = offset.side != offset.from_side and not {new.form, reference.form} & {Form.CELL, Form.WEIGHT}
    if is_facing and not is_outwards and not reference.carries(new):
        return f"it goes {beyond} {name} with a gap of {mm(distance)} mm"
    return f"its {own} is {mm(distance)} mm {beyond} {target}"


def _feature(part: PlacedPart, turn: float, axis: int, side: int, is_top: bool) -> str:
    """What lies at one side of a part, in axes that may be turned: "left edge", "ridge", "front foot"."""
    word, heading = SIDES[axis][side], part.heading - turn
    if part.form in (Form.HEAP, Form.COLUMN, Form.WEIGHT):
        return "middle" if part.form is Form.WEIGHT else f"{word} side"
    if not is_square(heading):
        return f"{word}most corner"
    if part.form in (Form.FLAT, Form.CELL):
        return f"{word} {'edge' if part.form is Form.FLAT else 'wall'}"
    if abs(math.remainder(heading - axis * math.pi / 2, math.pi)) < SQUARE:
        return f"{word} end"
    if is_top:
        return "ridge" if part.form is Form.TENT else "top"
    return f"{word} foot" if part.form is Form.TENT else "foot"


def _room(castle: Castle, first: PlacedPart) -> str:
    """How much table the rest of the castle needs round its first part."""
    whole = extent(np.concatenate(card_outlines(castle)).reshape(-1, 3))
    beyond = np.abs(whole - extent(first.base))
    wanted = [
        f"{math.ceil(beyond[side, axis] / MM / 10) * 10} mm at the {SIDES[axis][side]}"
        for axis in (0, 1)
        for side in (0, 1)
        if beyond[side, axis] > 30 * MM
    ]
    return f" Leave room for the rest: {listed(wanted)}." if wanted else ""
