"""What a booklet shows, in reading order. Each format only lays these sections out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.errors import counted
from castle_sim.output.instructions import diagrams, pictures, plans
from castle_sim.output.instructions.booklet import Booklet, Step
from castle_sim.output.instructions.drawing import Drawing
from castle_sim.output.instructions.placements import Form, Placement, lettered_tabs, simegu_in_use
from castle_sim.output.instructions.wording import listed, mm, numbers, runs
from castle_sim.output.plotting import one_line
from castle_sim.output.raster import corners
from castle_sim.units import MM

WIDTH = 182.0  # Of the text on a page, in millimetres.
PICTURE, PLAN, STEP_HEIGHT = 82.0, 97.0, 76.0
COVER_HEIGHT = 176.0
CREDIT = "Made by castle-sim, an unofficial simulator of Japanese Castle, a game by S. Machin."


class Figure(NamedTuple):
    drawing: Drawing
    caption: str = ""


class Item(NamedTuple):
    """A paragraph, after the numbers of its cards if it has any."""

    text: str
    number: str = ""


@dataclass(frozen=True)
class Section:
    """Its fields are shown in this order."""

    title: str
    step: int | None = None
    subtitle: str = ""
    kit: tuple[Figure, ...] = ()
    warnings: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    items: tuple[Item, ...] = ()
    is_cover: bool = False


def title(booklet: Booklet) -> str:
    name = one_line(booklet.name.removesuffix(".yaml").removesuffix(".yml"), 60)
    return "How to build " + ("this castle" if name == "scenario" else name[:1].upper() + name[1:])


def sections(booklet: Booklet) -> Iterator[Section]:
    """Each is drawn only when it is asked for."""
    yield _cover(booklet)
    yield _reading(booklet)
    yield from filter(None, (_simegu(booklet), _tents(booklet), _cells(booklet)))
    for step in booklet.steps:
        yield _step(booklet, step)
    if booklet.castle.levels:
        height = f"The top should be about {booklet.castle.height / MM:.0f} mm above the table."
        yield Section("Finished", items=(Item(f"That was the last step. {height}"),))


def _cover(booklet: Booklet) -> Section:
    castle = booklet.castle
    size = np.ptp(corners(castle.stock, castle.cards, castle.poses), axis=(0, 1)) / MM
    facts = [counted(sum(booklet.kit.values()), "card"), counted(len(booklet.steps), "step")]
    facts += [counted(castle.levels, "level")] if castle.levels else []
    facts += [f"{size[0]:.0f} mm wide, {size[1]:.0f} mm deep and {castle.height / MM:.0f} mm high"]
    items = [Item(one_line(note, 300)) for note in booklet.notes[:4]]
    if delicate := booklet.delicate:
        which = f"steps {runs(delicate)} are" if delicate[1:] else f"step {delicate[0]} is"
        items.insert(0, Item(f"Take your time: {which} delicate."))
    return Section(
        title(booklet),
        subtitle=" · ".join(facts),
        kit=_kit(booklet, range(len(castle.cards)), 12.0, with_sizes=True),
        figures=(Figure(pictures.whole(castle, WIDTH, COVER_HEIGHT)),),
        items=tuple(items),
        is_cover=True,
    )


def _kit(
    booklet: Booklet, cards: Iterable[int], height: float, with_sizes: bool = False
) -> tuple[Figure, ...]:
    castle, by_kind = booklet.castle, defaultdict(list)
    for card in cards:
        by_kind[castle.cards[card].kind].append(card)

    def caption(kind: Kind, count: int) -> str:
        size = " × ".join(f"{side / MM:.4g}" for side in castle.stock.size(kind))
        return f"{count} × {kind.label}" + (f"\n{size} mm" if with_sizes and not kind.is_weight else "")

    return tuple(
        Figure(pictures.of_card(castle, ids[0], height), caption(kind, len(ids)))
        for kind, ids in by_kind.items()
    )


def _reading(booklet: Booklet) -> Section:
    covered = f", with a top of {booklet.surface}" if booklet.surface else ""
    texts = [
        f"You need a ruler, and a firm, level table out of any draught{covered}. The side at which you sit "
        "is the front, and left and right are yours.",
        "Each step has a picture from the front right, with the new cards in full colour, and a plan from "
        "above. In the plan the new cards are orange, what is already there is grey, and a thick line is "
        "the top of a wall. The blue figures are level distances, in millimetres.",
        "Cards are numbered from #0 in the order in which they go up, as they are in castle-sim's messages.",
        "The warnings come from the statics of the castle as it is after each step, with rigid cards.",
    ]
    if Kind.HEKI in booklet.kit:
        texts[2] += " A Heki's value changes only its picture, so any Heki will do for any wall."
    return Section("Before you start", items=tuple(map(Item, texts)))


def _simegu(booklet: Booklet) -> Section | None:
    castle = booklet.castle
    used = simegu_in_use(booklet.placements)
    patterns = defaultdict(list)
    for card in castle.cards:
        if lettered_tabs(card.kind, castle.stock):
            patterns[card.kind, used.get(card.id, ())].append(card.id)
    figures = tuple(
        Figure(
            diagrams.simegu(kind, castle.stock, letters),
            f"{kind.counted(len(cards))}: {listed(letters) if letters else 'none in use'}\n"
            f"{numbers(cards, most=8)}",
        )
        for (kind, letters), cards in patterns.items()
    )
    text = (
        "A Simegu is a tab that stops a wall's foot from slipping. Before you build, fold each one up along "
        "its thick line until it stands square. Walls will rest against the red ones, which are red "
        "in the plans too. The castle was simulated with the grey ones up too, so fold them all if you can."
    )
    return Section("Fold the Simegu", figures=figures, items=(Item(text),)) if figures else None


def _tents(booklet: Booklet) -> Section | None:
    shapes: dict[tuple[Kind, str, bool], list[Placement]] = defaultdict(list)
    for part in booklet.placements:
        if part.form is Form.TENT:
            shapes[part.kind, f"{part.spread / MM:.0f}", part.is_seated].append(part)
    figures = tuple(
        Figure(
            diagrams.tent(parts[0]),
            f"{counted(len(parts), 'tent')} of {kind.counted(2)}\n"
            f"{'Between Simegu' if is_seated else 'Held by friction'}, {'first' if parts[1:] else 'as'} "
            f"{parts[0].number}",
        )
        for (kind, _, is_seated), parts in list(shapes.items())[:9]
    )
    text = (
        "Hold two cards face outwards, and pinch their top edges together. Set their feet down, ease them "
        "apart to the distance given, and let go. A tent slips easily until a card lies on it."
    )
    return Section("Practise a tent", figures=figures, items=(Item(text),)) if figures else None


def _cells(booklet: Booklet) -> Section | None:
    cells = [part for part in booklet.placements if part.form is Form.CELL]
    shapes = {(part.kind, mm(part.reach)): part for part in reversed(cells)}
    figures = tuple(
        Figure(
            diagrams.cell(part),
            f"{kind.counted(4)}, first {part.number}\nEach top leans {reach} mm inwards",
        )
        for (kind, reach), part in list(shapes.items())[:9]
    )
    text = (
        "Stand two cards on their long edges, square to each other, so that one leans on the end of the "
        "other. Hold them, add the third and the fourth in the same way, and let go when the square is "
        "closed. The ends that stick out are the pinwheel's tips."
    )
    return Section("Practise a cell", figures=figures, items=(Item(text),)) if figures else None


def _step(booklet: Booklet, step: Step) -> Section:
    castle = booklet.castle
    earlier = [part for part in booklet.placements if part.cards[0] < step.cards[0]]
    top = max(move.placement.top[:, 2].max() for move in step.moves)
    level = f"level {step.level}, " if step.moves[0].placement.is_upright else ""
    return Section(
        step.title,
        step=step.number,
        subtitle=f"{level}up to {top / MM:.0f} mm above the table".capitalize()
        if top > 5 * MM
        else "On the table",
        kit=_kit(booklet, step.cards, 8.0),
        warnings=step.warnings,
        figures=(
            Figure(pictures.of_step(castle, step, PICTURE, STEP_HEIGHT)),
            Figure(plans.of_step(castle, step, earlier, PLAN, STEP_HEIGHT)),
        ),
        items=tuple(Item(move.text, move.placement.number) for move in step.moves),
    )
