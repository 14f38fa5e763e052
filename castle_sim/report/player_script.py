"""The script that plays a model in a page: three.js and its glTF loader, and then our controls."""

import base64
import hashlib
import zipfile
from functools import cache
from importlib.resources import files

_LIBRARY_ENDS = "THREE.GLTFLoader=GLTFLoader;})();"  # What follows is trimesh's page, which cannot animate.


@cache
def player_script() -> str:
    """The library, with its licence notice, is the one in the web viewer that trimesh installs."""
    with (files("trimesh") / "resources/templates/viewer.zip").open("rb") as stream:
        viewer = zipfile.Path(zipfile.ZipFile(stream), "viewer.html.template").read_text("utf-8")
    library = viewer[viewer.index("<script>") + len("<script>") : viewer.index(_LIBRARY_ENDS)]
    controls = (files("castle_sim.report") / "templates/player.js").read_text("utf-8")
    return f"{library}{_LIBRARY_ENDS}\n{controls}"


def script_hash(script: str) -> str:
    """How a Content-Security-Policy names a script."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"
