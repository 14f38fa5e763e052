"""Values and commands as a user would type them."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from typing import Any


def as_text(value: object) -> str:
    """A value as a user would type it after KEY=."""
    if isinstance(value, str) and re.fullmatch(r"(?!true$|false$|null$)[^\W\d][\w./-]*", value, re.I):
        return value
    return json.dumps(value, ensure_ascii=False, default=json_value)


def json_value(value: Any) -> object:
    """Paths, and numpy's numbers and arrays."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def encodable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="replace").decode()


def command_line(words: Sequence[str]) -> str:
    """Quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
