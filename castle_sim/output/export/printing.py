"""A castle's cards at true size, to print and cut out. Millimetres, from the top left corner."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from castle_sim.cards.art import card_face
from castle_sim.cards.poses import turned
from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.output.export.sheets import MARGIN, Slot, lay_out, printed_size
from castle_sim.report.diagram import WHITE, Anchor, Bitmap, Diagram, Lettering, Paper
from castle_sim.report.pdf import PdfFile
from castle_sim.report.raster import tab_outline
from castle_sim.units import GRAM, MM

PIXELS_PER_MM = 300 / 25.4
RULER = 100
BLACK = "#000000"
CUT, FOLD, HALO, TICK = 0.18, 0.25, 0.53, 0.12  # Widths of lines. The halo shows a line against dark art.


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
            if backs:
                behind = paper.width - left - width
                back.marks.append(Bitmap(behind, top, width, height, art(kind, 0, True, is_turned)))
        _draw_footer(front, stock.spec(slots[0].card.kind), f"Sheet {number} of {len(sheets)}", backs)
        for page in (front, back) if backs else (front,):
            file.add_page(page)
    file.save(path)
    return len(sheets) * (1 + backs)


def _draw_simegu(page: Diagram, slot: Slot, stock: Stock) -> None:
    for tab in folded_tabs(slot.card.kind, stock):
        upright = tab_outline(tab, stock) @ turned(np.pi / 2 * slot.is_turned).T
        outline = upright[:, :2] / MM * (1, -1) + (slot.x, slot.y)
        page.line(outline[[0, 1, 2, 3, 0]], WHITE, HALO)
        page.line(outline[[1, 2, 3, 0]], BLACK, CUT)
        page.line(outline[:2], BLACK, FOLD, is_dashed=True)


def _draw_footer(page: Diagram, spec: CardSpec, sheet: str, backs: bool) -> None:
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
    for y, width, meaning in (
        (base - 2, CUT, "Cut"),
        (base + 2, FOLD, "Fold the red Simegu up, to stand square"),
    ):
        page.line([(key, y), (key + 9, y)], BLACK, width, is_dashed=width == FOLD)
        write(key + 11, y, meaning)
    sides = ", on both sides (flip on the long edge)" if backs else ""
    write(left, base + 7, f"Print at 100% (actual size){sides}: the ruler must measure {RULER} mm.")
    weight = f"{spec.areal_density / GRAM:g} g/m², {spec.thickness / MM:g} mm thick"
    credit = "Unofficial cards for Japanese Castle, a game by S. Machin."
    write(left, base + 11.5, f"Simulated on card of {weight}. {credit}")
    write(page.width - left, base + 11.5, sheet, "end")
