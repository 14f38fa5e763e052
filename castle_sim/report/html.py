"""A report laid out as HTML, by the files in `templates`. It needs no other file, network or script."""

import base64
import io
from typing import TYPE_CHECKING, Any

import jinja2

from castle_sim.report.document import Report, printable

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_NOTEBOOK_ROWS = 40  # Of each table.


def web_page(report: Report) -> str:
    """A whole page, which suits a phone and a printer too."""
    return _TEMPLATES.get_template("page.html").render(report=report, most_rows=None)


def notebook_html(report: Report) -> str:
    """A fragment for `_repr_html_`, which takes its look from the notebook."""
    return _TEMPLATES.get_template("notebook.html").render(report=report, most_rows=MOST_NOTEBOOK_ROWS)


def _data_url(picture: "Image | bytes") -> str:
    if isinstance(picture, bytes):
        return f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"
    picture.save(png := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def _shown(value: Any) -> Any:
    """What a template writes for a value, before escaping it. Markup is a subclass of str."""
    if isinstance(value, float):
        return round(value, 2)
    return printable(value, keep="\n") if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("castle_sim.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["data_url"] = _data_url
_TEMPLATES.tests["a"] = lambda value, name: type(value).__name__ == name
