"""Reading users' files as they are saved, and writing ours whole or not at all."""

import codecs
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from castle_sim.errors import InputError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def bundled(folder: str) -> Path:
    """The `assets` or `scenarios` folder: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder


def read_bytes(path: Path, limit: int, what: str) -> bytes:
    """The content of a file of at most `limit` bytes; `what` names its kind in errors."""
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read this {what}: {reason_for(error)}.") from error
    if len(data) > limit:
        raise InputError(f"{path}: a {what} may be at most {limit / 1e6:g} MB, and this one is larger.")
    return data


def decode(data: bytes, name: str) -> str:
    """Text in any encoding that editors and instruments use, with every line ending as a line feed."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{name}: this is not a text file, or it is cut short in the middle of a character.")


def read_text(path: Path, limit: int, what: str) -> str:
    """The decoded content of a text file of at most `limit` bytes."""
    return decode(read_bytes(path, limit, what), str(path))


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` only if the block succeeds."""
    scratch = path.parent / f".castle-sim-{uuid.uuid4().hex[:12]}{path.suffix}"
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write this file: {reason_for(error)}.") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def require_writable(path: Path) -> None:
    """Refuse an output path now, rather than after a long run."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} is read-only.")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return (encoding,)
    head = data[:400]
    if head.count(0) > len(head) // 4:
        return ("utf-16-le",) if head[1::2].count(0) > head[::2].count(0) else ("utf-16-be",)
    # Japanese agencies write cp932; Western Windows editors write cp1252.
    return ("utf-8", "cp1252", "cp932")


def reason_for(error: Exception) -> str:
    """Why a file could not be used, to end a sentence."""
    return (getattr(error, "strerror", None) or str(error)).lower()
