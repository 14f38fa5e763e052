"""A booklet as a PDF, whose text can be searched and whose plans stay sharp at any size."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from castle_sim.output.export.sheets import PAPERS, Paper
from castle_sim.output.instructions.drawing import Label, Line, Picture
from castle_sim.output.instructions.layout import Placed, pages
from castle_sim.output.instructions.sections import Section
from castle_sim.output.plotting import japanese_family, pdf_pages

INCH = 25.4
POINT = INCH / 72
_SHARE_BEFORE = {"start": 0.0, "middle": 0.5, "end": 1.0}


def write_pdf(title: str, sections: Iterable[Section], path: Path, paper: Paper) -> None:
    # The pages are set out for A4 or Letter, and enlarged for bigger paper.
    zoom = paper.width / PAPERS["a4"].width if paper.width > PAPERS["letter"].width else 1.0
    with (
        matplotlib.style.context(["default", {"pdf.fonttype": 42}]),
        warnings.catch_warnings(),
        pdf_pages(path, title) as document,
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A file's name may be in any script.
        for page in pages(title, sections, paper.width / zoom, paper.height / zoom, _width):
            figure = Figure(figsize=(paper.width / INCH, paper.height / INCH))
            figure.add_artist(_Page(page, paper.height, zoom))
            document.savefig(figure)


@cache
def _font(size: float, is_bold: bool) -> FontProperties:
    return FontProperties(
        family=["DejaVu Sans", japanese_family()], size=size, weight="bold" if is_bold else "normal"
    )


def _width(text: str, size: float, is_bold: bool) -> float:
    return size * sum(_advance(character, is_bold) for character in text)


@cache
def _advance(character: str, is_bold: bool) -> float:
    """As a share of the size. Only ink is measured, so a space has to be put between something."""
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, _font(1.0, is_bold), ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return with_it - without


class _Page(Artist):
    """Draws straight on the renderer, which reads no maths into text and resamples no picture."""

    def __init__(self, page: Sequence[Placed], height: float, zoom: float) -> None:
        super().__init__()
        self._page, self._points = page, zoom / POINT
        self._to_paper = Affine2D().scale(self._points, -self._points).translate(0, height / POINT)

    def draw(self, renderer: RendererBase) -> None:
        for *corner, drawing in self._page:
            frame = Affine2D().translate(*corner) + self._to_paper
            bounds = Bbox(frame.transform([(0, drawing.height), (drawing.width, 0)]))
            for mark in drawing.marks:
                context = renderer.new_gc()
                match mark:
                    case Line():
                        context.set_clip_rectangle(bounds)
                        self._line(renderer, context, mark, Affine2D(frame.get_matrix()))
                    case Label():
                        left = mark.x - _SHARE_BEFORE[mark.anchor] * _width(
                            mark.text, mark.size, mark.is_bold
                        )
                        context.set_foreground(mark.colour)
                        font = _font(mark.size * self._points, mark.is_bold)
                        x, y = frame.transform((left, mark.baseline))
                        renderer.draw_text(context, x, y, mark.text, font, 0.0)
                    case Picture():
                        # A renderer takes the bottom row first.
                        pixels = np.array(mark.image.convert("RGBA"))[::-1]
                        square = (
                            Affine2D().scale(mark.width, -mark.height).translate(mark.x, mark.y + mark.height)
                        )
                        renderer.draw_image(context, 0, 0, pixels, Affine2D((square + frame).get_matrix()))
                context.restore()

    def _line(
        self, renderer: RendererBase, context: GraphicsContextBase, line: Line, frame: Affine2D
    ) -> None:
        context.set_foreground(line.colour or "none")
        context.set_linewidth(line.width * self._points if line.colour else 0)
        if line.is_dashed:
            context.set_dashes(0, [self._points, 0.7 * self._points])
        if line.fill is None:
            renderer.draw_path(context, Outline(line.points), frame)
        else:
            outline = Outline(np.concatenate([line.points, line.points[:1]]), closed=True)
            renderer.draw_path(context, outline, frame, to_rgba(line.fill, line.opacity))
