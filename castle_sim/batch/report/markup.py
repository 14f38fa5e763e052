"""HTML in which every string is text unless it was made here."""

import html
from collections.abc import Iterable
from string import Template

from castle_sim.batch.report.wording import Cell, Figure, Table
from castle_sim.files import bundled


class Html(str):
    """Markup that is safe as it stands."""


Content = str | Iterable["Content"] | None


def joined(*contents: Content) -> Html:
    return Html("".join(map(_rendered, contents)))


def tag(name: str, *contents: Content, **attributes: str) -> Html:
    """An element. Write `class_` for class."""
    settings = "".join(f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{settings}>" + ("" if name == "img" else f"{joined(*contents)}</{name}>"))


def document(title: str, body: Html) -> str:
    page = Template((bundled("assets") / "report.html").read_text("utf-8"))
    return page.substitute(title=joined(title), body=body)


def section(title: str, content: Content) -> Html | None:
    """None if there is nothing to put in it."""
    return tag("section", tag("h2", title), body) if (body := joined(content)) else None


def aside(*sentences: str) -> Html:
    return tag("p", " ".join(filter(None, sentences)), class_="aside")


def table(content: Table, is_shaded: bool = False) -> Html:
    """If it is shaded, each count is the darker for being a larger share of its row."""
    widest = max(content.rows, key=len)
    kinds = ["text" if isinstance(cell, str) else "number" for cell in widest]
    kinds += ["number"] * (len(content.headings) - len(kinds))
    head = tag(
        "tr", (tag("th", text, class_=kind) for text, kind in zip(content.headings, kinds, strict=True))
    )
    body = []
    for row in content.rows:
        total = sum(cell for cell in row if isinstance(cell, int)) if is_shaded else 0
        spans = [1] * (len(row) - 1) + [len(kinds) - len(row) + 1]
        cells = zip(row, content.headings, spans, strict=False)
        body.append(tag("tr", (_cell(cell, heading, span, total) for cell, heading, span in cells)))
    return tag("div", tag("table", tag("thead", head), tag("tbody", body)), class_="table")


def _cell(cell: Cell, heading: str, span: int, total: int) -> Html:
    label = {"data-label": heading}  # Shown on a narrow screen, where the headings are not.
    if isinstance(cell, Figure):
        return tag("td", tag("b", cell.value), " ", tag("small", cell.interval), class_="number", **label)
    if isinstance(cell, int):
        shade = {"style": f"--share: {cell / total:.2f}"} if total else {}
        return tag("td", f"{cell:,}", class_="number" if cell else "number zero", **label, **shade)
    return tag("td", cell, class_="text", colspan=str(span))


def _rendered(content: Content) -> str:
    if content is None or isinstance(content, Html):
        return content or ""
    if isinstance(content, str):
        return html.escape("".join(c if c.isprintable() or c == "\n" else "?" for c in content))
    return joined(*content)
