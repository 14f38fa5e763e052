"""Font files that come in other packages, so that text looks alike on every machine."""

import re
from functools import cache
from pathlib import Path

from castle_sim.files import package_folder

JAPANESE = re.compile("([\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+)")  # Kana, kanji and full-width forms.


@cache
def japanese_font() -> Path:
    """IPAex Gothic, for the letters that the other fonts lack. Its package would change the user's plots."""
    return package_folder("matplotlib_fontja") / "fonts" / "ipaexg.ttf"


def matplotlib_font(name: str) -> Path:
    return package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf" / name
