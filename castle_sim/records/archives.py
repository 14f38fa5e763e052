"""What is inside a zip, a gzip or an Excel workbook. Each is limited by its size once unpacked."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import PurePosixPath

from castle_sim.errors import InputError
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.records.reading import File
from castle_sim.records.tables import sensor_logger
from castle_sim.records.text import ARCHIVES

MAX_MEMBERS = 200
MAX_CELLS = 10_000_000  # In the rectangle round a sheet's cells, all of which the library holds in memory.

_ZIP, _GZIP, _OLD_EXCEL = ARCHIVES
_EMPTY_ZIP = b"PK\x05\x06"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError, RuntimeError)
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|meta/|\.[^./])|/$|^metadata (?:device|time)$", re.I)
_ACCELERATION = re.compile(r"accel|^raw data", re.I)
_CELL = re.compile(rb"""[<:]c\s[^>]{0,99}?\br=["']([A-Za-z]{1,9})(\d{1,12})[^>]{0,99}(?<!/)>""")  # Not empty.


def unpacked(name: str, data: bytes) -> list[File] | None:
    """The members that may hold the record, with each sheet as text. None if this is no archive."""
    try:
        if data.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_RECORD_BYTES + 1)
            _check_size(name, len(content))
            return [(name, content)]
        if data.startswith((_ZIP, _EMPTY_ZIP)):
            return _unzipped(name, data)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name}: this archive is cut short, damaged or locked by a password.") from error
    return _sheets(name, data) if data.startswith(_OLD_EXCEL) else None


def _unzipped(name: str, data: bytes) -> list[File]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if {"content.xml", "xl/workbook.bin"} & set(names):
            raise InputError(f"{name}: an ODS or XLSB workbook is not read. Save it as XLSX or CSV.")
        is_workbook = "xl/workbook.xml" in names
        wanted = names if is_workbook else _likely_members(name, names)
        _check_size(name, sum(archive.getinfo(member).file_size for member in wanted))
        members = ((f"{name}/{member}", _content(archive, member)) for member in wanted)
        if not is_workbook:
            return list(members)
        for _, content in members:
            _check_cells(name, *_extent(content))
    return _sheets(name, data)


def _content(archive: zipfile.ZipFile, member: str) -> bytes:
    with archive.open(member) as stream:
        return stream.read(archive.getinfo(member).file_size + 1)


def _likely_members(name: str, members: Iterable[str]) -> list[str]:
    """An app saves each sensor by its name. Of several accelerations, one with gravity is best."""
    members = [member for member in members if not _CLUTTER.search(member)]
    named = [member for member in members if _ACCELERATION.search(PurePosixPath(member).name)]
    with_gravity = [member for member in named if not re.search("linear|without", member, re.I)]
    likely = sensor_logger.best_files(members) or with_gravity or named or members
    if not 1 <= len(likely) <= MAX_MEMBERS:
        raise InputError(f"{name}: it holds {len(likely)} files or sheets, and must hold 1 to {MAX_MEMBERS}.")
    return likely


def _check_size(name: str, size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise InputError(
            f"{name}: once unpacked this is over {MAX_RECORD_BYTES / 1e6:g} MB, a record's limit."
        )


def _extent(sheet: bytes) -> tuple[int, int]:
    """The last row and column that a sheet's XML names."""
    rows, letters = 0, set()
    for match in _CELL.finditer(sheet):
        rows = max(rows, int(match[2]))
        letters.add(match[1].upper())
    columns = (sum((code - 64) * 26**place for place, code in enumerate(word[::-1])) for word in letters)
    return rows, max(columns, default=0)


def _check_cells(name: str, rows: int, columns: int) -> None:
    if rows * max(columns, 1) > MAX_CELLS:
        raise InputError(
            f"{name}: a sheet spans {rows:,} rows and {columns:,} columns, and at most {MAX_CELLS:,} cells "
            "are read. Look for a stray cell, or save the sheet as CSV."
        )


def _sheets(name: str, data: bytes) -> list[File]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets, size = [], 0
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in _likely_members(name, workbook.sheet_names):
            sheet, content = workbook.get_sheet_by_name(title), bytearray()
            _check_cells(name, sheet.total_height, sheet.width)
            for line in _lines(sheet.iter_rows() if sheet.height else ()):
                content += line
                _check_size(name, size + len(content))
            sheets.append((f"{name}/{title}", bytes(content)))
            size += len(content)
    except BaseException as error:
        # A panic in the library's Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, CalamineError | OSError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name}: this workbook is cut short, damaged or locked by a password.") from error
    return sheets


def _lines(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    return (("\t".join(map(_cell, row)) + "\n").encode() for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value.total_seconds()) if isinstance(value, timedelta) else " ".join(str(value).split())
