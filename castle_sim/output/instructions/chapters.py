"""A booklet as a report: a cover, what to know and to practise first, and a chapter for each step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.errors import counted
from castle_sim.output.instructions import diagrams, pictures, plans
from castle_sim.output.instructions.booklet import Booklet, BookletStep
from castle_sim.output.instructions.placements import (
    Form,
    PlacedPart,
    card_outlines,
    lettered_tabs,
    simegu_in_use,
)
from castle_sim.output.instructions.wording import mm, more_alike, numbers, runs
from castle_sim.report.document import (
    CREDIT,
    Block,
    Chapter,
    Fact,
    Facts,
    Gallery,
    Graphic,
    Paragraph,
    Report,
    capitalised,
    listed,
    one_line,
    warnings,
)
from castle_sim.units import MM

COVER, PICTURE, PLAN = (182.0, 176.0), (82.0, 76.0), (97.0, 76.0)  # Widths and heights, in millimetres.


def booklet_report(booklet: Booklet, on_step: Callable[[int], object]) -> Report:
    """Each step is drawn only when a layout comes to it, and `on_step` is then told its number."""
    castle = booklet.castle
    size = np.ptp(np.concatenate(card_outlines(castle)), axis=(0, 1)) / MM
    facts = [counted(sum(booklet.kit.values()), "card"), counted(len(booklet.steps), "step")]
    facts += [counted(castle.levels, "level")] if castle.levels else []
    facts += [f"{size[0]:.0f} mm wide, {size[1]:.0f} mm deep and {castle.height / MM:.0f} mm high"]
    kit = _kit(booklet, range(len(castle.cards)), 12.0, with_sizes=True)
    return Report(_title(booklet), _blocks(booklet, on_step), " · ".join(facts), icons=kit, footer=CREDIT)


def steps_report(booklet: Booklet) -> Report:
    """The words of the steps alone."""
    return Report(_title(booklet), [*_folds(booklet, is_drawn=False), *map(_step, booklet.steps)])


def _title(booklet: Booklet) -> str:
    name = one_line(booklet.name.removesuffix(".yaml").removesuffix(".yml"), 60)
    return "How to build " + ("this castle" if name == "scenario" else capitalised(name))


def _blocks(booklet: Booklet, on_step: Callable[[int], object]) -> Iterator[Block]:
    castle = booklet.castle
    yield Gallery([Graphic(pictures.whole(castle, *COVER), "The finished castle")])
    if delicate := booklet.delicate:
        which = f"steps {runs(delicate)} are" if delicate[1:] else f"step {delicate[0]} is"
        yield Paragraph(f"Take your time: {which} delicate.")
    yield from (Paragraph(one_line(note, 300)) for note in booklet.notes[:4])
    yield _reading(booklet)
    yield from filter(None, (*_folds(booklet), _simegu(booklet), _tents(booklet), _cells(booklet)))
    for step in booklet.steps:
        on_step(step.number)
        earlier = [part for part in booklet.placements if part.cards[0] < step.cards[0]]
        views = [
            Graphic(
                pictures.of_step(castle, step, *PICTURE), "The castle so far, with its new cards in colour"
            ),
            Graphic(plans.of_step(castle, step, earlier, *PLAN), "The plan of this step, seen from above"),
        ]
        yield _step(step, Gallery(views))._replace(icons=_kit(booklet, step.cards, 8.0))
    if castle.levels:
        height = f"The top should be about {castle.height / MM:.0f} mm above the table."
        yield Chapter("Finished", [Paragraph(f"That was the last step. {height}")])


def _step(step: BookletStep, *views: Gallery) -> Chapter:
    top = max(move.placement.top[:, 2].max() for move in step.moves)
    level = f"level {step.level}, " if step.moves[0].placement.is_upright else ""
    where = f"{level}up to {top / MM:.0f} mm above the table" if top > 5 * MM else "on the table"
    moves = Facts(list(_rows(step)))
    return Chapter(step.title, [*warnings(step.warnings), *views, moves], capitalised(where), step.number)


def _rows(step: BookletStep) -> Iterator[Fact]:
    """One for each part, but only one for the like cards of a stack."""
    for text, (first, *rest) in groupby(step.moves, lambda move: move.text):
        if rest and text == more_alike(first.placement):
            cards = [move.placement.cards[0] for move in (first, *rest)]
            yield numbers(cards), more_alike(first.placement, len(cards))
        else:
            yield from ((move.placement.number, text) for move in (first, *rest))


def _kit(booklet: Booklet, cards: Iterable[int], height: float, with_sizes: bool = False) -> list[Graphic]:
    castle, by_kind = booklet.castle, defaultdict(list)
    for card in cards:
        by_kind[castle.cards[card].kind].append(card)

    def caption(kind: Kind, count: int) -> str:
        size = " × ".join(f"{side / MM:.4g}" for side in castle.stock.size(kind))
        return f"{count} × {kind.label}" + (f"\n{size} mm" if with_sizes and not kind.is_weight else "")

    return [
        Graphic(pictures.of_card(castle, ids[0], height), kind.label, caption=caption(kind, len(ids)))
        for kind, ids in by_kind.items()
    ]


def _reading(booklet: Booklet) -> Chapter:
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
    if booklet.folding:
        texts.append(
            "Short dashes fold towards you, and long ones away. An angle is that between two panels. Crease "
            "along a ruler, and then open or close the fold until it rests at its angle by itself."
        )
    return Chapter("Before you start", [*map(Paragraph, texts)], starts_page=True)


def _folds(booklet: Booklet, is_drawn: bool = True) -> Iterator[Chapter]:
    for kind, text in booklet.folding.items():
        spec, blocks = booklet.castle.stock.spec(kind), list[Block]([Paragraph(text)])
        if is_drawn:
            flat = Graphic(diagrams.unfolded(spec), f"The folds of a {kind.label}", caption="Face up")
            end = Graphic(diagrams.end_view(spec), "The folded card", caption="From the side nearest to you")
            blocks.insert(0, Gallery([flat, end]))
        yield Chapter(f"Fold {kind.counted(booklet.kit[kind])}", blocks)


def _simegu(booklet: Booklet) -> Chapter | None:
    castle = booklet.castle
    used = simegu_in_use(booklet.placements)
    patterns = defaultdict(list)
    for card in castle.cards:
        if lettered_tabs(card.kind, castle.stock):
            patterns[card.kind, used.get(card.id, ())].append(card.id)
    figures = tuple(
        Graphic(
            diagrams.simegu(kind, castle.stock, letters),
            f"The Simegu of a {kind.label}",
            caption=f"{kind.counted(len(cards))}: {listed(letters) if letters else 'none in use'}\n"
            f"{numbers(cards, most=8)}",
        )
        for (kind, letters), cards in patterns.items()
    )
    text = (
        "A Simegu is a tab that stops a wall's foot from slipping. Before you build, fold each one up along "
        "its thick line until it stands square. Walls will rest against the red ones, which are red "
        "in the plans too. The castle was simulated with the grey ones up too, so fold them all if you can."
    )
    return Chapter("Fold the Simegu", [Gallery(figures), Paragraph(text)]) if figures else None


def _tents(booklet: Booklet) -> Chapter | None:
    shapes: dict[tuple[Kind, str, bool], list[PlacedPart]] = defaultdict(list)
    for part in booklet.placements:
        if part.form is Form.TENT:
            shapes[part.kind, f"{part.spread / MM:.0f}", part.is_seated].append(part)
    figures = tuple(
        Graphic(
            diagrams.tent(parts[0]),
            "A tent, seen along its ridge",
            caption=f"{counted(len(parts), 'tent')} of {kind.counted(2)}\n"
            f"{'Between Simegu' if is_seated else 'Held by friction'}, {'first' if parts[1:] else 'as'} "
            f"{parts[0].number}",
        )
        for (kind, _, is_seated), parts in list(shapes.items())[:9]
    )
    text = (
        "Hold two cards face outwards, and pinch their top edges together. Set their feet down, ease them "
        "apart to the distance given, and let go. A tent slips easily until a card lies on it."
    )
    return Chapter("Practise a tent", [Gallery(figures), Paragraph(text)]) if figures else None


def _cells(booklet: Booklet) -> Chapter | None:
    cells = [part for part in booklet.placements if part.form is Form.CELL]
    shapes = {(part.kind, mm(part.reach)): part for part in reversed(cells)}
    figures = tuple(
        Graphic(
            diagrams.cell(part),
            "A pinwheel of four walls, seen from above",
            caption=f"{kind.counted(4)}, first {part.number}\nEach top leans {reach} mm inwards",
        )
        for (kind, reach), part in list(shapes.items())[:9]
    )
    text = (
        "Stand two cards on their long edges, square to each other, so that one leans on the end of the "
        "other. Hold them, add the third and the fourth in the same way, and let go when the square is "
        "closed. The ends that stick out are the pinwheel's tips."
    )
    return Chapter("Practise a cell", [Gallery(figures), Paragraph(text)]) if figures else None
