"""A castle's cards at true size, to print and cut out. Lengths here are millimetres."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import ArrayLike, NDArray

from castle_sim.cards.art import card_face
from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.output.export.sheets import MARGIN, Paper, Slot, lay_out
from castle_sim.output.plotting import pdf_pages
from castle_sim.units import GRAM, MM

INCH = 25.4
PIXELS_PER_MM = 300 / INCH
RULER = 100
CUT: dict[str, Any] = {"linewidth": 0.5, "solid_joinstyle": "miter", "solid_capstyle": "butt"}
FOLD: dict[str, Any] = {"linewidth": 0.7, "linestyle": (0, (3, 2))}


class _Picture(Artist):
    """An image that fills its transform's unit square. Unlike imshow's, its copies are stored only once."""

    def __init__(self, pixels: NDArray[np.uint8], transform: Transform) -> None:
        super().__init__()
        self._pixels = pixels
        self.set_transform(transform)

    def draw(self, renderer: RendererBase) -> None:
        placement = Affine2D(self.get_transform().get_matrix())
        renderer.draw_image(renderer.new_gc(), 0, 0, self._pixels, placement)


class _Page:
    """Draws in millimetres from the bottom left corner."""

    def __init__(self, paper: Paper) -> None:
        self.figure = Figure(figsize=(paper.width / INCH, paper.height / INCH))
        self.frame = Affine2D().scale(1 / INCH) + self.figure.dpi_scale_trans

    def line(self, points: ArrayLike, frame: Transform | None = None, color: str = "k", **style: Any) -> None:
        x, y = np.transpose(points)
        self.figure.add_artist(Line2D(x, y, transform=frame or self.frame, color=color, **style))

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(x, y, text, transform=self.frame, fontsize=7, va="center", **style)

    def frame_of(self, slot: Slot) -> Transform:
        """A card's own axes."""
        return Affine2D().rotate_deg(90 * slot.is_turned).translate(slot.x, slot.y) + self.frame

    def picture(self, pixels: NDArray[np.uint8], size: tuple[float, float], frame: Transform) -> None:
        stretched = Affine2D().translate(-0.5, -0.5).scale(size[0] / MM, size[1] / MM)
        self.figure.add_artist(_Picture(pixels, stretched + frame))


def write_pdf(stock: Stock, cards: Sequence[Card], path: Path, paper: Paper, backs: bool) -> int:
    """Returns the number of pages. With `backs`, a page of them follows each page of faces."""
    sheets = lay_out(stock, cards, paper)

    @cache
    def pixels(kind: Kind, value: int, back: bool) -> NDArray[np.uint8]:
        # A renderer takes the bottom row first.
        return np.array(card_face(kind, value, stock, PIXELS_PER_MM, back).convert("RGBA"))[::-1]

    # A user's own matplotlib settings could crop the page, and so change the scale of a print.
    with matplotlib.style.context("default"), pdf_pages(path, "Cards for Japanese Castle") as document:
        for number, slots in enumerate(sheets, 1):
            front, back = _Page(paper), _Page(paper)
            for slot in slots:
                kind = slot.card.kind
                front.picture(pixels(kind, slot.card.value, False), stock.size(kind), front.frame_of(slot))
                _draw_lines(front, slot, stock)
                if backs:
                    behind = back.frame_of(slot._replace(x=paper.width - slot.x))
                    back.picture(pixels(kind, 0, True), stock.size(kind), behind)
            spec = stock.spec(slots[0].card.kind)
            _draw_footer(front, paper, spec, f"Sheet {number} of {len(sheets)}", backs)
            for page in (front, back) if backs else (front,):
                document.savefig(page.figure)
        return document.get_pagecount()


def _draw_lines(page: _Page, slot: Slot, stock: Stock) -> None:
    frame = page.frame_of(slot)
    x, y = (side / MM / 2 for side in stock.size(slot.card.kind))
    page.line([(0, -y), (x, -y), (x, y), (-x, y), (-x, -y), (0, -y)], frame, **CUT)
    for tab in folded_tabs(slot.card.kind, stock):
        outline = _outline(tab, stock)
        page.line(outline, frame, color="w", **{**CUT, "linewidth": 1.5})
        page.line(outline[[0, -1]], frame, color="w", **{**CUT, "linewidth": 1.5})
        page.line(outline, frame, **CUT)
        page.line(outline[[0, -1]], frame, **FOLD)


def _outline(tab: Tab, stock: Stock) -> NDArray[np.float64]:
    """Round a tab's three cut sides, from one end of its fold to the other."""
    half, tip = stock.simegu_width / 2, tab.facing * stock.simegu_height
    corners = np.array([(0, -half), (tip, -half), (tip, half), (0, half)])
    return ((corners if tab.axis == 0 else corners[:, ::-1]) + np.array([tab.x, tab.y])) / MM


def _draw_footer(page: _Page, paper: Paper, spec: CardSpec, sheet: str, backs: bool) -> None:
    left, right, base = MARGIN + 3, paper.width - MARGIN - 3, MARGIN + 14
    _draw_ruler(page, left, base)
    sides = ", on both sides (flip on the long edge)" if backs else ""
    page.text(left, base - 7, f"Print at 100% (actual size){sides}: the ruler must measure {RULER} mm.")
    weight = f"{spec.areal_density / GRAM:g} g/m², {spec.thickness / MM:g} mm thick"
    page.text(
        left,
        base - 11.5,
        f"Simulated on card of {weight}. Unofficial cards for Japanese Castle, a game by S. Machin.",
    )
    page.text(right, base - 11.5, sheet, ha="right")
    key = left + RULER + 14
    for y, style, meaning in (
        (base + 2, CUT, "Cut"),
        (base - 2, FOLD, "Fold the red Simegu up, to stand square"),
    ):
        page.line([(key, y), (key + 9, y)], **style)
        page.text(key + 11, y, meaning)


def _draw_ruler(page: _Page, x: float, y: float) -> None:
    page.line([(x, y), (x + RULER, y)], **CUT)
    for mark in range(RULER + 1):
        length = 3.0 if mark % 10 == 0 else 2.2 if mark % 5 == 0 else 1.3
        page.line([(x + mark, y), (x + mark, y + length)], linewidth=0.35, solid_capstyle="butt")
        if mark % 10 == 0:
            page.text(x + mark, y - 2.2, str(mark), ha="center")
