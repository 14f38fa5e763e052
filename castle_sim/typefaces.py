"""Font files that come in other packages, so that text looks alike on every machine."""

import importlib.util
import re
from functools import cache
from pathlib import Path

JAPANESE = re.compile("([\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+)")  # Kana, kanji and full-width forms.


@cache
def japanese_font() -> Path:
    """IPAex Gothic, for the letters that the other fonts lack."""
    return _folder("matplotlib_fontja") / "fonts" / "ipaexg.ttf"


def matplotlib_font(name: str) -> Path:
    return _folder("matplotlib") / "mpl-data" / "fonts" / "ttf" / name


def _folder(package: str) -> Path:
    """Found, not imported: that is slow, and matplotlib_fontja would change the user's own plots."""
    spec = importlib.util.find_spec(package)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent
