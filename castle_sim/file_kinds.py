"""What a file is, judged by how it begins, so that a damaged or renamed one is known too."""

import re
import struct
from contextlib import suppress
from enum import StrEnum

HEAD_BYTES = 65_536  # As much of a file as is looked at.


class FileKind(StrEnum):
    """Each value is the kind's name as it reads in a sentence."""

    SCENARIO = "a scenario"
    VARIANT = "a variant file"
    STOCK = "a stock file"
    REPLAY = "a replay"
    GAME = "a saved game"
    HISTORY = "a time history"
    TRIALS = "a batch's table of trials"
    JSON = "JSON data"
    PAGE = "a web page"
    PICTURE = "a picture"
    FILM = "a film"
    PDF = "a PDF"
    MODEL = "a 3D model"
    # castle-sim writes none of these.
    NUMBERS = "a record or a table of numbers"
    SETTINGS = "text with keys that no scenario has"
    TEXT = "text"
    UNKNOWN = "data of an unknown kind"


FOREIGN_KINDS = frozenset({FileKind.NUMBERS, FileKind.SETTINGS, FileKind.TEXT, FileKind.UNKNOWN})

# What is about to be written under a name, if the writer does not say.
KINDS_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        FileKind.SCENARIO: ".yaml .yml",
        FileKind.REPLAY: ".replay",
        FileKind.GAME: ".game",
        FileKind.HISTORY: ".csv",
        FileKind.PAGE: ".html",
        FileKind.PICTURE: ".png .jpg .jpeg .gif .svg",
        FileKind.FILM: ".mp4",
        FileKind.PDF: ".pdf",
        FileKind.MODEL: ".glb .gltf .stl .obj",
    }.items()
    for suffix in suffixes.split()
}
# Other programs choose how to open these by the name. castle-sim tells its own kinds by their content.
SHOWN_KINDS = frozenset({FileKind.PAGE, FileKind.PICTURE, FileKind.FILM, FileKind.PDF, FileKind.MODEL})
OWN_SUFFIXES: dict[FileKind | None, str] = {
    FileKind.SCENARIO: ".yaml",
    FileKind.STOCK: ".yaml",
    FileKind.REPLAY: ".replay",
    FileKind.GAME: ".game",
}

SCENARIO_KEYS = frozenset(
    {"version", "seed", "engine", "step_ms", "slide_limit_mm", "hand", "stock", "cards", "castle"}
    | {"bending", "air", "shake", "carry", "pull", "blow", "load"}
)
_VARIANT_KEYS = frozenset({"mechanism", "extends"})  # Every variant has one of these.
_MEASURED_KEYS = frozenset({"friction", "table_friction", "thickness_mm", "grammage_gsm", "stiffness_mnm"})

_BINARY_SIGNATURES = (
    (rb"PK\x03\x04.{26}replay\.json", FileKind.REPLAY),  # Any other zip, such as a workbook, is not one.
    (rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a", FileKind.PICTURE),
    (rb".{4}ftyp", FileKind.FILM),
    (rb"%PDF-", FileKind.PDF),
    (rb"glTF\x02\x00", FileKind.MODEL),
)
_TEXT_SIGNATURES = (
    (r'\{.*"format"\s*:\s*"castle-sim game"', FileKind.GAME),
    (
        r'\{\s*"asset"\s*:|solid\b[^\n]*\s+facet\b|(?:(?:#|[og] |mtllib |usemtl )[^\n]*\n+)*v +-?\d',
        FileKind.MODEL,
    ),
    (r"(?:<[?!][^>]*>\s*)*<svg\b", FileKind.PICTURE),
    (r"(?i:<!doctype html|<html\b)", FileKind.PAGE),
    # A record's first column may be time_s too, but it does not go on as a history does.
    (r'"?time_s"?[,;][^\n]*\btable_displacement_x_mm\b[^\n]*\btable_turn_deg\b', FileKind.HISTORY),
    (r'"?design"?[,;][^\n]*\btrial\b[^\n]*\bverdict\b', FileKind.TRIALS),
    (r"(?:[^\n]*\n){0,200}?(?:[-+.\d][-+.\deE,;\t ]*(?:\n|$)){2}", FileKind.NUMBERS),
)
_STL_COUNT_AT, _STL_TRIANGLE_BYTES = 80, 50


def binary_kind(head: bytes, size: int) -> FileKind | None:
    """The kind of a file of `size` bytes that begins with `head`, if it is a binary format that we write."""
    for signature, kind in _BINARY_SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return kind
    with suppress(struct.error):  # An STL has no signature, but it states its own length.
        (triangles,) = struct.unpack_from("<I", head, _STL_COUNT_AT)
        if size == _STL_COUNT_AT + 4 + triangles * _STL_TRIANGLE_BYTES:
            return FileKind.MODEL
    return None


def text_kind(head: str) -> FileKind:
    """The kind of a text file that begins with `head`."""
    text = head.lstrip()
    signed = next((kind for mark, kind in _TEXT_SIGNATURES if re.match(mark, text, re.DOTALL)), None)
    if signed not in (None, FileKind.NUMBERS):
        return signed
    keys = _top_keys(head)
    if keys & _VARIANT_KEYS:
        return FileKind.VARIANT
    if "intervals" in keys and keys & _MEASURED_KEYS:
        return FileKind.STOCK
    if "castle" in keys or (keys and keys <= SCENARIO_KEYS):
        return FileKind.SCENARIO
    if signed:
        return signed
    if re.match(r'\{\s*"', text):
        return FileKind.JSON
    if all(line.lstrip().startswith("#") for line in text.splitlines() if line.strip()):
        return FileKind.SCENARIO  # Every key has a default, so comments alone are one.
    return FileKind.SETTINGS if keys else FileKind.TEXT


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
