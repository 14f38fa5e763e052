"""Diagrams as the pages of a PDF, with fpdf2. Text can be searched, and lines stay sharp at any size."""

from pathlib import Path
from typing import cast

import numpy as np
from fpdf import FPDF
from fpdf.fonts import TTFFont

from castle_sim.files import writing
from castle_sim.report.diagram import Bitmap, Diagram, Inset, Lettering, Paper, Polyline
from castle_sim.typefaces import japanese_font, matplotlib_font

POINTS_PER_MM = 72 / 25.4
_ALIGNMENTS = {"start": "L", "middle": "C", "end": "R"}
_BASELINE = 0.8  # Of a size of lettering: how far fpdf2 sets the baseline under the top of a cell.


class PdfFile:
    """A PDF being put together in memory. Lengths are millimetres, which `zoom` enlarges on the paper."""

    def __init__(self, title: str, paper: Paper, zoom: float = 1.0) -> None:
        self.width, self.height = paper.width / zoom, paper.height / zoom
        self._pdf = pdf = FPDF(unit=zoom * POINTS_PER_MM, format=(self.width, self.height))
        pdf.set_title(title)
        pdf.set_creator("castle-sim")
        pdf.set_auto_page_break(False)
        pdf.alias_nb_pages("")  # It would write the number of pages in place of a user's "{nb}".
        pdf.c_margin = 0
        pdf.add_font("sans", "", matplotlib_font("DejaVuSans.ttf"))
        pdf.add_font("sans", "B", matplotlib_font("DejaVuSans-Bold.ttf"))
        pdf.add_page()  # It measures no text without one.
        self._is_blank = True

    def text_width(self, text: str, size: float, is_bold: bool = False) -> float:
        """Of its longest line."""
        self._set_font(text, size, is_bold)
        return max(map(self._pdf.get_string_width, text.split("\n")))

    def wrapped(self, text: str, width: float, size: float, is_bold: bool = False) -> list[str]:
        """Its lines in a column of this width."""
        if "\n" not in text and self.text_width(text, size, is_bold) < width:  # fpdf2 wraps slowly.
            return [text]
        self._set_font(text, size, is_bold)
        lines = self._pdf.multi_cell(max(width, 2 * size), text=text, align="L", dry_run=True, output="LINES")
        return cast(list[str], lines)

    def add_page(self, page: Diagram) -> None:
        if not self._is_blank:
            self._pdf.add_page()
        self._is_blank = False
        with self._pdf.local_context(stroke_cap_style="butt", stroke_join_style="round"):
            self._draw(page, 0, 0)

    def save(self, path: Path) -> None:
        with writing(path) as scratch:
            scratch.write_bytes(self._pdf.output())

    def _set_font(self, text: str, size: float, is_bold: bool) -> None:
        """The Japanese font is slow to read, so it waits until some text needs it."""
        known = cast(TTFFont, self._pdf.fonts["sans" + "B" * is_bold]).cmap
        if "japanese" not in self._pdf.fonts and any(ord(one) not in known for one in set(text) - {"\n"}):
            self._pdf.add_font("japanese", "", japanese_font())
            self._pdf.set_fallback_fonts(["japanese"], exact_match=False)
        self._pdf.set_font("sans", "B" * is_bold, size * self._pdf.k)

    def _draw(self, diagram: Diagram, left: float, top: float) -> None:
        pdf = self._pdf
        with pdf.local_context(), pdf.rect_clip(left, top, diagram.width, diagram.height):
            for mark in diagram.marks:
                match mark:
                    case Polyline():
                        self._draw_line(mark._replace(points=np.add(mark.points, (left, top))))
                    case Lettering():
                        self._set_font(mark.text, mark.size, mark.is_bold)
                        pdf.set_text_color(mark.colour)
                        pdf.x, pdf.y = left + mark.x, top + mark.baseline - _BASELINE * mark.size
                        pdf.cell(1e-6, mark.size, mark.text, align=_ALIGNMENTS[mark.anchor])
                    case Bitmap():
                        pdf.image(mark.image, left + mark.x, top + mark.y, mark.width, mark.height)
                    case Inset():
                        self._draw(mark.diagram, left + mark.x, top + mark.y)

    def _draw_line(self, line: Polyline) -> None:
        pdf = self._pdf
        with pdf.local_context(
            draw_color=line.colour, fill_color=line.fill, line_width=line.width, fill_opacity=line.opacity
        ):
            pdf.set_dash_pattern(*line.dashes)
            style = "D" * bool(line.colour) + "F" * bool(line.fill)
            pdf.polyline(line.points.tolist(), polygon=bool(line.fill), style=style)
