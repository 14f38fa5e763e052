"""The scenarios that come with the product, and how a name finds one."""

import difflib
import os
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import bundled
from castle_sim.scenario.document import printable


def bundled_path(name: str) -> Path:
    """The file of the bundled scenario with this exact name."""
    return bundled("scenarios") / f"{name}.yaml"


def bundled_scenarios() -> dict[str, str]:
    """Each bundled scenario's name, and the description on its first line."""
    return {name: _description(bundled_path(name)) for name in _names()}


def find(name: str | os.PathLike[str]) -> tuple[Path, bool]:
    """The file that a name stands for, and whether it is a bundled scenario.

    The user's own file always wins, and a name with a folder in it is never a bundled one.
    """
    text = os.fspath(name)
    path = Path(text)
    if path.name != text or (os.path.lexists(path) and not path.is_dir()):
        return path, False
    if os.path.isfile(with_suffix := f"{text}.yaml"):  # noqa: PTH113 (Path raises if the name is too long)
        return Path(with_suffix), False
    stem = text.strip().lower().removesuffix(".yaml")
    if stem in _names():
        return bundled_path(stem), True
    if os.path.lexists(path):
        return path, False
    nearest = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(stem, _names(), n=1))
    raise InputError(
        f"{printable(text, 80)}: no such file.{nearest} Bundled scenarios: {', '.join(_names())}."
    )


def _names() -> list[str]:
    return sorted(path.stem for path in bundled("scenarios").glob("*.yaml"))


def _description(path: Path) -> str:
    comments = (line for line in path.read_text("utf-8").splitlines() if line.startswith("#"))
    return next(comments, "").lstrip("# ").strip()
