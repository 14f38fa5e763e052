"""Reading users' files as they are saved, and writing ours whole or not at all."""

import codecs
import errno
import importlib.util
import json
import os
import re
import shutil
import stat
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import chardet

from castle_sim.errors import InputError
from castle_sim.file_kinds import HEAD_BYTES, KINDS_BY_SUFFIX, FileKind, by_signature, by_text
from castle_sim.interrupts import SCRATCH
from castle_sim.limits import MAX_HEADER_BYTES, MAX_SCENARIO_BYTES

# Western Windows editors write cp1252, and Japanese ones cp932.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932"),
)
# Other programs choose how to open these by the name. castle-sim tells its own kinds by their content.
_OPENED_BY_NAME = (FileKind.PAGE, FileKind.PICTURE, FileKind.FILM, FileKind.PDF, FileKind.MODEL)
_OWN_KINDS = (FileKind.SCENARIO, FileKind.STOCK, FileKind.REPLAY, FileKind.GAME)
# How report/templates/page.html holds a scenario: its text as one JSON string, in the head.
_HELD_SCENARIO = re.compile(rb'<script type="application/json" id="castle-sim-scenario">([^<]*)</script>')
_PAGE_HEAD_BYTES = 2 * MAX_SCENARIO_BYTES
_REPLAY_HEADER_AT = 30 + len("replay.json")


def bundled(folder: str) -> Path:
    """The `assets` or `scenarios` folder: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder


def package_folder(name: str) -> Path:
    """That of another package, found without the wait for its import."""
    spec = importlib.util.find_spec(name)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def read_bytes(path: Path, limit: int, what: str) -> bytes:
    """The content of a file of at most `limit` bytes; `what` names its kind in errors."""
    return _within(limit, _first_bytes(path, limit + 1, what), path, what)


def _first_bytes(path: Path, count: int, what: str) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(count)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read this {what}: {reason_for(error)}.") from error


def _within(limit: int, data: bytes, path: Path, what: str) -> bytes:
    if len(data) > limit:
        raise InputError(f"{path}: a {what} may be at most {limit / 1e6:g} MB, and this one is larger.")
    return data


def decode(data: bytes, name: str) -> str:
    """Text in any encoding that editors and instruments use, with every line ending as a line feed."""
    # It judges by language, which rows of numbers and control codes would only blur.
    words = re.sub(rb"[-+.,;\d\s]{16,}|[\x01-\x1f]", b"\n", data)
    found = chardet.detect(words, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(f"{name}: this is not a text file.")
    return data.decode(found["encoding"], errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int, what: str) -> str:
    """The decoded content of a text file of at most `limit` bytes."""
    return decode(read_bytes(path, limit, what), str(path))


def read_scenario_text(path: Path) -> str:
    """The text of a scenario file, or of the scenario that a web page or a replay holds. Nothing is run."""
    data = _first_bytes(path, _PAGE_HEAD_BYTES, "scenario")
    is_replay = re.match(FileKind.REPLAY.pattern.encode(), data, re.DOTALL)
    if not (
        is_replay or re.match(FileKind.PAGE.pattern.encode(), data.removeprefix(codecs.BOM_UTF8).lstrip())
    ):
        return decode(_within(MAX_SCENARIO_BYTES, data, path, "scenario"), str(path))
    what = "replay" if is_replay else "web page"
    try:
        if (text := _held_by_replay(data) if is_replay else _held_by_page(data)) is not None:
            return _within(MAX_SCENARIO_BYTES, text.encode(), path, "scenario").decode()
    except (ValueError, AttributeError, RecursionError, zlib.error) as error:
        raise InputError(f"{path}: the scenario in this {what} is damaged, or is too long.") from error
    if is_replay:
        raise InputError(f"{path}: this replay holds no scenario. Give it to view, render or export.")
    raise InputError(
        f"{path}: this web page holds no scenario. Only one that castle-sim export wrote does, "
        "from a scenario or from a replay of one."
    )


def _held_by_page(head: bytes) -> Any:
    return (found := _HELD_SCENARIO.search(head)) and json.loads(found[1])


def _held_by_replay(head: bytes) -> Any:
    """Its header is the zip's first entry, and is deflated."""
    header = zlib.decompressobj(-zlib.MAX_WBITS).decompress(head[_REPLAY_HEADER_AT:], MAX_HEADER_BYTES)
    return json.loads(header).get("scenario")


def kind_of(path: Path) -> FileKind | None:
    """What a file holds, judged by its content. None if it is empty."""
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    if not head:
        return None
    try:
        return by_signature(head, path.stat().st_size) or by_text(decode(head, str(path)))
    except InputError:  # It is not text.
        return FileKind.FOREIGN


@contextmanager
def writing(path: Path, also_replaces: FileKind | None = None) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, whose content goes to `path` only if the block succeeds.

    It replaces only a file of its own kind, or of `also_replaces`. A link is followed, and a pipe or a
    device is written to.
    """
    with _reporting(path):
        is_stream = _is_stream(path)
        target = Path(os.path.realpath(path))
        folder = Path(tempfile.gettempdir()) if is_stream else target.parent
        scratch = folder / f".castle-sim-{uuid.uuid4().hex[:12]}{path.suffix}"
        try:
            SCRATCH.add(scratch)
            yield scratch
            if _is_stream(path):
                _pour(scratch, path)
                return
            if KINDS_BY_SUFFIX.get(path.suffix.lower()) in _OPENED_BY_NAME:
                _require_fitting_name(path, kind_of(scratch))
            if target.exists():
                _require_replaceable(path, kind_of(scratch) or FileKind.FOREIGN, also_replaces)
                with suppress(OSError):  # Some file systems have no permissions.
                    shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            if os.path.lexists(scratch):
                scratch.unlink()
            SCRATCH.discard(scratch)


def require_writable(path: Path, kind: FileKind | None = None) -> None:
    """Refuse an output path now, rather than after a long run. By default its suffix gives its `kind`."""
    with _reporting(path):
        if _is_stream(path):
            return
        folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
        if not folder.is_dir():
            raise InputError(f"{path}: the folder {folder} does not exist.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path}: the folder {folder} is read-only.")
        _require_fitting_name(path, kind)
        if path.exists():
            _require_replaceable(path, kind or KINDS_BY_SUFFIX.get(path.suffix.lower()))


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write this file: {reason_for(error)}.") from error


def _is_stream(path: Path) -> bool:
    """Whether a path is a pipe or a device such as a terminal. Refuses whatever else is not a file."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    if stat.S_ISFIFO(mode) or stat.S_ISCHR(mode):
        return True
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "a disk or a socket"
        raise InputError(f"{path}: this is {what}; give the name of a file.")
    return False


def _pour(scratch: Path, path: Path) -> None:
    # Opening a pipe would otherwise wait for ever for a reader.
    no_waiting = getattr(os, "O_NONBLOCK", 0)
    try:
        descriptor = os.open(path, os.O_WRONLY | no_waiting)
    except OSError as error:
        if error.errno == errno.ENXIO and path.is_fifo():
            raise InputError(f"{path}: this is a pipe, and nothing is reading from it.") from error
        raise
    with os.fdopen(descriptor, "wb") as stream, scratch.open("rb") as source:
        if no_waiting:
            os.set_blocking(descriptor, True)
        shutil.copyfileobj(source, stream)


def _require_fitting_name(path: Path, kind: FileKind | None) -> None:
    """No program could open a replay that is named as a picture."""
    promised = KINDS_BY_SUFFIX.get(path.suffix.lower())
    if promised in _OPENED_BY_NAME and kind in _OWN_KINDS:
        advice = f"End it in {(kind.suffixes or FileKind.SCENARIO.suffixes)[0]}"
        if kind in (FileKind.REPLAY, FileKind.SCENARIO) and promised in (FileKind.PICTURE, FileKind.FILM):
            advice += "; castle-sim render makes pictures and films of that file"
        raise InputError(f"{path}: this is the name of {promised}, and what is saved is {kind}. {advice}.")


def _require_replaceable(path: Path, kind: FileKind | None, also_replaces: FileKind | None = None) -> None:
    """A `kind` of None is one that is not known yet: any that castle-sim writes."""
    held = kind_of(path)
    is_foreign = held in (FileKind.TEXT, FileKind.FOREIGN)
    if held not in (None, also_replaces) and (is_foreign or kind not in (None, held)):
        raise InputError(
            f"{path}: this file holds {held}, and an output replaces only its own kind. "
            "Give another name, or delete the file first."
        )
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: this file is read-only.")


def reason_for(error: Exception) -> str:
    """Why a file could not be used, to end a sentence."""
    return (getattr(error, "strerror", None) or str(error)).lower()
