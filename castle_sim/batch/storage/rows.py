"""trials.jsonl. Rows are only ever appended, so a batch that stops at any moment can go on."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from castle_sim.errors import InputError
from castle_sim.files import reason_for

SYNC_EVERY = 2.0  # s: the most work that a power cut can cost.

_SLIDING_NOTE = re.compile(r"was sliding whole by (\d+\.\d+) g")

Row = dict[str, Any]


def parse_row(line: bytes) -> Row:
    """A stored line, with the fields that today's results have."""
    row = json.loads(line)
    if "slid_at_g" not in row:  # Format 1 told of sliding only in a note, and never ended a trial for it.
        slide = _SLIDING_NOTE.search(" ".join(row["notes"]))
        row["slid_at_g"] = float(slide[1]) if slide else None
        if row["collapse"]:
            row["collapse"] = {"cause": "fell", **row["collapse"]}
    row.setdefault("bending", False)
    row.setdefault("air", False)
    return row


def read_lines(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """Each line's number, offset and content. Blank lines and a torn last one are left out."""
    if not path.exists():
        return
    try:
        with path.open("rb") as stream:
            offset = 0
            for number, line in enumerate(stream, 1):
                if line.strip() and (line.endswith(b"\n") or _is_whole(line)):
                    yield number, offset, line
                offset += len(line)
    except OSError as error:
        raise InputError(f"{path}: cannot read this file: {reason_for(error)}.") from error


def _is_whole(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False


class RowWriter:
    """Appends whole lines, after mending the end of the file."""

    def __init__(self, path: Path) -> None:
        self._path, self._synced_at = path, time.monotonic()
        with self._reporting():
            self._stream = path.open("a+b", buffering=0)
            self._mend()

    def append(self, row: Row) -> None:
        line = memoryview(json.dumps(row, allow_nan=False).encode() + b"\n")
        with self._reporting():
            while line:
                line = line[self._stream.write(line) :]
            if time.monotonic() - self._synced_at > SYNC_EVERY:
                os.fsync(self._stream.fileno())
                self._synced_at = time.monotonic()

    def close(self) -> None:
        with self._stream, suppress(OSError):  # The next run mends it, if this one cannot.
            self._mend()
            os.fsync(self._stream.fileno())

    def _mend(self) -> None:
        """End the file with a line feed: complete a last line that is a whole row, or else cut it off."""
        size, length, tail = self._stream.seek(0, os.SEEK_END), 4_096, b""
        while b"\n" not in tail and len(tail) < size:
            self._stream.seek(max(0, size - length))
            tail, length = self._stream.readall(), 2 * length
        if last := tail.rpartition(b"\n")[2]:
            if _is_whole(last):
                self._stream.write(b"\n")
            else:
                self._stream.truncate(size - len(last))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self._path}: cannot write this file: {reason_for(error)}. The trials so far are kept; "
                "put that right, and the same command goes on from there."
            ) from error


def drawn_values(row: Row) -> dict[str, float]:
    """The stock that a trial drew, if it did, as single numbers."""
    values = dict(row.get("drawn_stock", {}))
    if "stiffness_mnm" in values:
        values["stiffness_along_mnm"], values["stiffness_across_mnm"] = values.pop("stiffness_mnm")
    return values
