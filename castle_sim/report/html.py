"""A report laid out as HTML, by the files in `templates`. It needs no other file, and no network."""

import base64
import gzip
import hashlib
import io
import zipfile
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from castle_sim.files import package_folder, writing
from castle_sim.report.document import Block, Chapter, Gallery, Graphic, Report, printable

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_NOTEBOOK_ROWS = 40  # Of each table.

_LIBRARY_ENDS = "THREE.GLTFLoader=GLTFLoader;})();"  # What follows is trimesh's page, which cannot animate.


def web_page(report: Report) -> str:
    """A whole page, which suits a phone and a printer too."""
    blocks = list(report.blocks)
    return _page("page.html", _has_model(blocks), report=report._replace(blocks=blocks))


def write_page(report: Report, path: Path) -> None:
    with writing(path) as scratch:
        scratch.write_text(web_page(report), "utf-8")


def notebook_html(report: Report) -> str:
    """A fragment for `_repr_html_`, which takes its look from the notebook."""
    return _TEMPLATES.get_template("notebook.html").render(report=report, is_notebook=True)


def _page(template: str, has_model: bool, **content: object) -> str:
    """Its policy lets the player's script run, and no other."""
    script = _player_script() if has_model else ""
    return _TEMPLATES.get_template(template).render(script=script, is_notebook=False, **content)


def _has_model(blocks: Iterable[Block]) -> bool:
    return any(
        _has_model(block.blocks)
        if isinstance(block, Chapter)
        else isinstance(block, Gallery) and any(graphic.model for graphic in block.graphics)
        for block in blocks
    )


def _framed(graphic: Graphic) -> str:
    """A page of one player. A notebook shows it in a frame, where its script can reach nothing else."""
    return _page("frame.html", True, graphic=graphic)


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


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


@cache
def _player_script() -> str:
    """three.js and its glTF loader, with their licence, from trimesh's web viewer; and then our controls."""
    with (package_folder("trimesh") / "resources/templates/viewer.zip").open("rb") as stream:
        viewer = zipfile.Path(zipfile.ZipFile(stream), "viewer.html.template").read_text("utf-8")
    library = viewer[viewer.index("<script>") + len("<script>") : viewer.index(_LIBRARY_ENDS)]
    controls = (files("castle_sim.report") / "templates/player.js").read_text("utf-8")
    return f"{library}{_LIBRARY_ENDS}\n{controls}"


def _script_hash(script: str) -> str:
    """How a Content-Security-Policy names a script."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("castle_sim.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(data_url=_data_url, framed=_framed, packed=_packed, script_hash=_script_hash)
_TEMPLATES.globals["most_notebook_rows"] = MOST_NOTEBOOK_ROWS
_TEMPLATES.tests["a"] = lambda value, name: type(value).__name__ == name
