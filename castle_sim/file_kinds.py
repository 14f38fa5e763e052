"""What a file is, judged by how it begins, so that a damaged or renamed one is known too."""

import re
from contextlib import suppress
from enum import Enum

HEAD_BYTES = 65_536  # As much of a file as is looked at.

_SVG = r"(?:<[?!][^>]*>\s*)*<svg\b"
_GLTF = r'glTF\x02\x00|\{\s*"asset"\s*:'
_TEXT_STL = r"solid\b[^\n]*\s+facet\b"
_OBJ = r"(?:(?:#|[og] |mtllib |usemtl )[^\n]*\n+)*v +-?\d"
_ROWS_OF_NUMBERS = r"(?:[^\n]*\n){0,200}?(?:[-+.\d][-+.\deE,;\t ]*(?:\n|$)){2}"
_STL_COUNT_AT, _STL_TRIANGLE_BYTES = 80, 50


def _header(first: str, *later: str) -> str:
    """The pattern of a CSV that has these columns."""
    return f'"?{first}"?[,;]' + "".join(rf"[^\n]*\b{column}\b" for column in later)


class FileKind(Enum):
    """Each kind's name in a sentence, the suffixes that promise it, and a pattern for how it begins.

    The first pattern that fits decides. YAML has none, and is known by its keys.
    """

    REPLAY = "a replay", ".replay", r"PK\x03\x04.{26}replay\.json"  # Any other zip is not one.
    FILM = "a film", ".mp4", r"\0.{3}ftyp"
    PDF = "a PDF", ".pdf", r"%PDF-"
    PICTURE = "a picture", ".png .jpg .jpeg .gif .svg", rf"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|{_SVG}"
    PAGE = "a web page", ".html", r"(?i:<!doctype html|<html\b)"
    GAME = "a saved game", ".game", r'\{.*"format"\s*:\s*"castle-sim game"'
    MODEL = "a 3D model", ".glb .gltf .stl .obj", rf"{_GLTF}|{_TEXT_STL}|{_OBJ}"
    # A record's first column may be time_s too, but it does not go on as a history does.
    HISTORY = "a time history", ".csv", _header("time_s", "table_displacement_x_mm", "table_turn_deg")
    TRIALS = "a batch's table of trials", "", _header("design", "trial", "verdict")
    SCENARIO = "a scenario", ".yaml .yml"
    VARIANT = "a variant file"
    STOCK = "a stock file"
    JSON = "JSON data"
    # castle-sim writes neither of these.
    TEXT = "text"
    FOREIGN = "a record or other data of your own"

    def __init__(self, label: str, suffixes: str = "", pattern: str = "") -> None:
        self.label, self.suffixes, self.pattern = label, suffixes.split(), pattern

    def __str__(self) -> str:
        return self.label


KINDS_BY_SUFFIX = {suffix: kind for kind in FileKind for suffix in kind.suffixes}

SCENARIO_KEYS = frozenset(
    {"version", "seed", "engine", "step_ms", "slide_limit_mm", "hand", "stock", "cards", "castle"}
    | {"bending", "air", "shake", "carry", "pull", "blow", "load"}
)
_VARIANT_KEYS = frozenset({"mechanism", "extends"})  # Every variant has one of these.
_MEASURED_KEYS = frozenset({"friction", "table_friction", "thickness_mm", "grammage_gsm", "stiffness_mnm"})


def by_signature(head: bytes, size: int) -> FileKind | None:
    """The kind of a file of `size` bytes that begins with `head`, if that shows without decoding it."""
    triangles = int.from_bytes(head[_STL_COUNT_AT : _STL_COUNT_AT + 4], "little")
    if size == _STL_COUNT_AT + 4 + triangles * _STL_TRIANGLE_BYTES:
        return FileKind.MODEL  # A binary STL has no signature, but it states its own length.
    return _by_pattern(head.decode("latin-1"))


def by_text(text: str) -> FileKind:
    """The kind of a file that begins with this."""
    return _by_pattern(text.lstrip()) or _by_keys(text)


def _by_pattern(start: str) -> FileKind | None:
    return next(
        (kind for kind in FileKind if kind.pattern and re.match(kind.pattern, start, re.DOTALL)), None
    )


def _by_keys(text: str) -> FileKind:
    keys = _top_keys(text)
    if keys & _VARIANT_KEYS:
        return FileKind.VARIANT
    if "intervals" in keys and keys & _MEASURED_KEYS:
        return FileKind.STOCK
    # Every key has a default, so comments alone are a scenario.
    is_blank = all(line.lstrip().startswith("#") for line in text.splitlines() if line.strip())
    if "castle" in keys or (keys and keys <= SCENARIO_KEYS) or is_blank:
        return FileKind.SCENARIO
    if re.match(_ROWS_OF_NUMBERS, text.lstrip()):
        return FileKind.FOREIGN
    if re.match(r'\s*\{\s*"', text):
        return FileKind.JSON
    return FileKind.FOREIGN if keys else FileKind.TEXT


def _top_keys(text: str) -> set[str]:
    """The outermost keys of YAML or JSON, as far as it can be read."""
    from ruamel.yaml import YAML, YAMLError, events

    keys: set[str] = set()
    depth = nodes = 0
    with suppress(YAMLError, ValueError, AssertionError):  # The last, for a version of YAML that is unknown.
        for event in YAML(typ="safe", pure=True).parse(text):
            if isinstance(event, events.NodeEvent):
                if depth == 0 and not isinstance(event, events.MappingStartEvent):
                    break
                nodes += depth == 1
                if depth == 1 and nodes % 2 and isinstance(event, events.ScalarEvent):
                    keys.add(event.value)
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
    return keys
