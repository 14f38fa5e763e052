"""A castle's cards at true size, to print and cut out. Millimetres, from the top left corner."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.cards.art import card_face
from castle_sim.cards.poses import turned
from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.output import fold_marks
from castle_sim.report.diagram import WHITE, Anchor, Bitmap, Diagram, Lettering, Paper, Polyline
from castle_sim.report.pdf import PdfFile
from castle_sim.report.raster import tab_outline
from castle_sim.units import GRAM, MM

PIXELS_PER_MM = 300 / 25.4
RULER = 100
BLACK = "#000000"
CUT, TICK = 0.18, 0.12  # Widths of lines.

MARGIN = 7.0  # Most printers cannot reach nearer the edge.
FOOTER = 19.0  # For the ruler and the legend.
GAP = 2.0


class Slot(NamedTuple):
    """A card's place, by its middle."""

    card: Card
    x: float
    y: float
    is_turned: bool  # A quarter turn anticlockwise, so that its +x points up the page.


def write_cards(stock: Stock, cards: Sequence[Card], path: Path, paper: Paper, backs: bool) -> int:
    """Returns the number of pages. With `backs`, a page of them follows each page of faces."""
    sheets, file = lay_out(stock, cards, paper), PdfFile("Cards for Japanese Castle", paper)

    @cache
    def art(kind: Kind, value: int, is_back: bool, is_turned: bool) -> Image.Image:
        return card_face(kind, value, stock, PIXELS_PER_MM, is_back).rotate(90 * is_turned, expand=True)

    for number, slots in enumerate(sheets, 1):
        front, back = Diagram(paper.width, paper.height), Diagram(paper.width, paper.height)
        for slot in slots:
            kind, is_turned = slot.card.kind, slot.is_turned
            width, height = printed_size(kind, stock, is_turned)
            left, top = slot.x - width / 2, slot.y - height / 2
            front.marks.append(Bitmap(left, top, width, height, art(kind, slot.card.value, False, is_turned)))
            front.box(left, top, width, height, None, BLACK, CUT)
            _draw_simegu(front, slot, stock)
            fold_marks.mark_folds(front, stock.spec(kind), partial(_on_paper, slot), BLACK)
            if backs:
                behind = paper.width - left - width
                back.marks.append(Bitmap(behind, top, width, height, art(kind, 0, True, is_turned)))
        _draw_footer(front, stock, slots, f"Sheet {number} of {len(sheets)}", backs)
        for page in (front, back) if backs else (front,):
            file.add_page(page)
    file.save(path)
    return len(sheets) * (1 + backs)


def _on_paper(slot: Slot, points: Floats) -> Floats:
    upright = points[:, :2] @ turned(np.pi / 2 * slot.is_turned)[:2, :2].T
    return upright / MM * (1, -1) + (slot.x, slot.y)


def _draw_simegu(page: Diagram, slot: Slot, stock: Stock) -> None:
    for tab in folded_tabs(slot.card.kind, stock):
        outline = _on_paper(slot, tab_outline(tab, stock))
        page.line(outline[[0, 1, 2, 3, 0]], WHITE, fold_marks.HALO)
        page.line(outline[[1, 2, 3, 0]], BLACK, CUT)
        page.line(outline[:2], BLACK, fold_marks.WIDTH, is_dashed=True)


def _legend(stock: Stock, slots: Sequence[Slot]) -> dict[tuple[float, ...], str]:
    """What each kind of line on a sheet means, by its dashes."""
    kinds = {slot.card.kind for slot in slots}
    angles = [fold.angle for kind in kinds for fold in stock.spec(kind).folds]
    legend: dict[tuple[float, ...], str] = {(): "Cut"}
    if any(angle > 0 for angle in angles):
        legend[fold_marks.TOWARDS] = "Fold towards you, to the angle shown"
    if any(folded_tabs(kind, stock) for kind in kinds):
        is_shared = fold_marks.TOWARDS in legend
        simegu = (
            "Fold towards you; a Simegu to 90°" if is_shared else "Fold the red Simegu up, to stand square"
        )
        legend[fold_marks.TOWARDS] = simegu
    if any(angle < 0 for angle in angles):
        legend[fold_marks.AWAY] = "Fold away from you, to the angle shown"
    return legend


def _draw_footer(page: Diagram, stock: Stock, slots: Sequence[Slot], sheet: str, backs: bool) -> None:
    def write(x: float, y: float, text: str, anchor: Anchor = "start") -> None:
        page.marks.append(Lettering(x, y, text, BLACK, 2.47, anchor=anchor))

    left, base = MARGIN + 3, page.height - MARGIN - 14
    page.line([(left, base), (left + RULER, base)], BLACK, CUT)
    for mark in range(RULER + 1):
        length = 3.0 if mark % 10 == 0 else 2.2 if mark % 5 == 0 else 1.3
        page.line([(left + mark, base), (left + mark, base - length)], BLACK, TICK)
        if mark % 10 == 0:
            write(left + mark, base + 2.2, str(mark), "middle")
    key = left + RULER + 14
    for row, (dashes, meaning) in enumerate(_legend(stock, slots).items()):
        y, width = base - 2.5 + 3.1 * row, fold_marks.WIDTH if dashes else CUT
        page.marks.append(Polyline(np.array([(key, y), (key + 9, y)]), BLACK, width, dashes=dashes))
        write(key + 11, y, meaning)
    sides = ", on both sides (flip on the long edge)" if backs else ""
    write(left, base + 7, f"Print at 100% (actual size){sides}: the ruler must measure {RULER} mm.")
    spec = stock.spec(slots[0].card.kind)
    weight = f"{spec.areal_density / GRAM:g} g/m², {spec.thickness / MM:g} mm thick"
    credit = "Unofficial cards for Japanese Castle, a game by S. Machin."
    write(left, base + 11.5, f"Simulated on card of {weight}. {credit}")
    write(page.width - left, base + 11.5, sheet, "end")


def lay_out(stock: Stock, cards: Sequence[Card], paper: Paper) -> list[list[Slot]]:
    """Rows of cards of one kind. A sheet holds only cards of one paper, and no weights."""
    by_paper: dict[tuple[float, float], list[Card]] = {}
    for card in (card for card in cards if not card.kind.is_weight):
        spec = stock.spec(card.kind)
        by_paper.setdefault((spec.areal_density, spec.thickness), []).append(card)
    return [sheet for alike in by_paper.values() for sheet in _packed(stock, alike, paper)]


def _packed(stock: Stock, cards: Sequence[Card], paper: Paper) -> list[list[Slot]]:
    """Each row goes on the first sheet that still has room for it."""
    sheets: list[list[Slot]] = []
    free: list[float] = []  # The height left on each sheet.
    for kind in dict.fromkeys([*stock.specs, *(card.kind for card in cards)]):
        waiting = sorted((card for card in cards if card.kind == kind), key=lambda card: card.value)
        while waiting:
            is_turned = _best_turn(kind, stock, paper)
            width, height = printed_size(kind, stock, is_turned)
            sheet = next((index for index, left in enumerate(free) if left >= height), len(sheets))
            if sheet == len(sheets):
                sheets.append([])
                free.append(_room(paper)[1])
            across = _fitting(width, _room(paper)[0])
            first = (paper.width - (across - 1) * (width + GAP)) / 2
            y = paper.height - MARGIN - FOOTER - free[sheet] + height / 2
            row, waiting = waiting[:across], waiting[across:]
            sheets[sheet] += [
                Slot(card, first + n * (width + GAP), y, is_turned) for n, card in enumerate(row)
            ]
            free[sheet] -= height + GAP
    return sheets


def _room(paper: Paper) -> tuple[float, float]:
    """The width and height that cards may fill."""
    return paper.width - 2 * MARGIN, paper.height - 2 * MARGIN - FOOTER


def printed_size(kind: Kind, stock: Stock, is_turned: bool) -> tuple[float, float]:
    length, width = (round(side / MM, 6) for side in stock.size(kind))
    return (width, length) if is_turned else (length, width)


def _fitting(length: float, room: float) -> int:
    return int((room + GAP) // (length + GAP))


def _best_turn(kind: Kind, stock: Stock, paper: Paper) -> bool:
    def capacity(is_turned: bool) -> int:
        width, height = printed_size(kind, stock, is_turned)
        return _fitting(width, _room(paper)[0]) * _fitting(height, _room(paper)[1])

    best = max((False, True), key=capacity)
    if not capacity(best):
        length, width = printed_size(kind, stock, False)
        raise InputError(
            f"A {kind.label} of {length:g} × {width:g} mm does not fit on {paper.name}, which has room for "
            f"{_room(paper)[0]:g} × {_room(paper)[1]:g} mm: use larger paper or a smaller card."
        )
    return best
