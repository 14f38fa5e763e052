"""A booklet as one web page, with its pictures inside it and no scripts."""

import base64
import io
from collections.abc import Iterable
from html import escape
from pathlib import Path

from castle_sim.output.instructions import drawing as colours
from castle_sim.output.instructions.drawing import Drawing, Label, Line, Picture
from castle_sim.output.instructions.sections import CREDIT, WIDTH, Figure, Section

STYLE = f"""
body {{ font: 16px/1.45 system-ui, sans-serif; color: {colours.INK}; background: white;
       max-width: 62rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }}
section {{ padding: 1.2rem 0; break-inside: avoid }}
section + section {{ border-top: 1px solid {colours.FAINT} }}
header {{ display: flex; flex-wrap: wrap; align-items: center; gap: .6rem 1rem; margin-bottom: .8rem }}
h1, h2, hgroup p, figure {{ margin: 0 }}
h1 {{ font-size: 2.2rem }} h2 {{ font-size: 1.3rem }}
hgroup {{ flex: 1 1 14rem }} .cover hgroup {{ flex-basis: 100% }}
hgroup p, footer {{ color: {colours.GREY} }}
.step {{ font-size: 1.6rem; font-weight: bold; color: white; background: {colours.INK}; text-decoration: none;
        min-width: 3rem; line-height: 3rem; text-align: center }}
.kit, .figures {{ display: flex; flex-wrap: wrap; gap: .8rem }}
.kit figure {{ display: flex; align-items: center; gap: .5rem; margin-right: .6rem }}
.kit svg {{ flex: none }}
.figures figure {{ min-width: min(100%, 17rem) }}
.figures svg {{ width: 100%; height: auto; display: block }}
.figures figcaption {{ text-align: center }}
figcaption {{ white-space: pre-line; font-size: .9rem }}
svg {{ font-family: inherit; stroke-linejoin: round }}
.item {{ display: flex; align-items: baseline; gap: .7rem; margin: .6rem 0 0 }}
.item b {{ flex: 0 0 5rem; color: {colours.NEW} }}
.warning {{ background: {colours.CAUTION_TINT}; border-left: .3rem solid {colours.CAUTION};
           padding: .5rem .8rem; margin: 0 0 .8rem; white-space: pre-line }}
@media (max-width: 40rem) {{ .figures figure {{ flex-grow: 1 }} .item {{ display: block }}
                            .item b {{ margin-right: .5rem }} }}
@media print {{ body {{ font-size: 10pt; print-color-adjust: exact }} .cover {{ break-after: page }} }}
"""
PIXELS_PER_MM = 5  # Of the small pictures of cards.


def write_page(title: str, sections: Iterable[Section], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(title)}</title>\n<style>{STYLE}</style>\n"
        )
        file.writelines(map(_section, sections))
        file.write(f"<footer>{escape(CREDIT)}</footer>\n</html>\n")


def _section(section: Section) -> str:
    heading, step = "h1" if section.is_cover else "h2", section.step
    opening = '<section class="cover">' if section.is_cover else "<section>"
    if step is not None:
        opening = f'<section id="step-{step}">'
    parts = [
        opening,
        "<header>",
        f'<a class="step" href="#step-{step}" aria-label="Step {step}">{step}</a>' if step else "",
        f"<hgroup><{heading}>{escape(section.title)}</{heading}><p>{escape(section.subtitle)}</p></hgroup>",
        f'<div class="kit">{"".join(map(_figure, section.kit))}</div></header>',
        *(f'<p class="warning" role="note">{escape(text)}</p>' for text in section.warnings),
        f'<div class="figures">{"".join(_figure(one, is_sized=True) for one in section.figures)}</div>',
        *(
            f'<p class="item">{f"<b>{escape(number)}</b>" if number else ""}<span>{escape(text)}</span></p>'
            for text, number in section.items
        ),
        "</section>\n",
    ]
    return "\n".join(filter(None, parts))


def _figure(figure: Figure, is_sized: bool = False) -> str:
    style = f' style="flex-basis:{figure.drawing.width / WIDTH:.1%}"' if is_sized else ""
    caption = f"<figcaption>{escape(figure.caption)}</figcaption>" if figure.caption else ""
    return f"<figure{style}>{_svg(figure.drawing)}{caption}</figure>"


def _svg(drawing: Drawing) -> str:
    width, height = drawing.width, drawing.height
    return (
        f'<svg viewBox="0 0 {width:.2f} {height:.2f}" width="{width * PIXELS_PER_MM:.0f}" '
        f'height="{height * PIXELS_PER_MM:.0f}" role="img" aria-label="{escape(drawing.description)}">'
        f"{''.join(map(_mark, drawing.marks))}</svg>"
    )


def _mark(mark: Line | Label | Picture) -> str:
    match mark:
        case Line():
            points = " ".join(f"{x:.2f},{y:.2f}" for x, y in mark.points.tolist())
            return (
                f'<{"polygon" if mark.fill else "polyline"} points="{points}" fill="{mark.fill or "none"}"'
                + (f' fill-opacity="{mark.opacity:g}"' if mark.opacity < 1 else "")
                + (f' stroke="{mark.colour}" stroke-width="{mark.width:g}"' if mark.colour else "")
                + (' stroke-dasharray="1 0.7"/>' if mark.is_dashed else "/>")
            )
        case Label():
            return (
                f'<text x="{mark.x:.2f}" y="{mark.baseline:.2f}" text-anchor="{mark.anchor}" '
                f'font-size="{mark.size:g}" font-weight="{"bold" if mark.is_bold else "normal"}" '
                f'fill="{mark.colour}">{escape(mark.text)}</text>'
            )
        case Picture():
            png = io.BytesIO()
            mark.image.save(png, "PNG")
            return (
                f'<image x="{mark.x:.2f}" y="{mark.y:.2f}" width="{mark.width:.2f}" '
                f'height="{mark.height:.2f}" preserveAspectRatio="none" '
                f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
            )
