"""Read earthquake records and phone recordings. The format is told from the content.

`files` gives each file to a reader in `formats` or `tables`, and `assemble` makes a record of it all.
"""

from collections.abc import Sequence
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import read_bytes
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.motion.record import AXES, Record
from castle_sim.records.assemble import assemble
from castle_sim.records.channels import UNITS, unit_named
from castle_sim.records.files import read_files
from castle_sim.records.picks import Columns, picks_of
from castle_sim.records.reading import ReadOptions

__all__ = ["UNITS", "parse_record", "read_record", "unit_named"]


def read_record(
    paths: Sequence[Path | str] | Path | str,
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
    columns: Columns | None = None,
) -> Record:
    """Read one to three files as one `Record`, in m/s². What cannot be read for certain raises `InputError`.

    `unit`, such as "gal", and `dt`, in seconds, supply what a file leaves out. `start` and `end` count
    seconds from its first sample, before `time_scale` stretches time. `columns` chooses columns or channels
    by name or by number from 1, each perhaps with its role: ["time=1", "z=Table"].
    """
    paths = [paths] if isinstance(paths, Path | str) else paths
    _check_count(len(paths))
    files = [(str(path), read_bytes(Path(path), MAX_RECORD_BYTES, "record")) for path in paths]
    return parse_record(files, unit=unit, dt=dt, start=start, end=end, time_scale=time_scale, columns=columns)


def parse_record(
    files: Sequence[tuple[str, bytes]],
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
    columns: Columns | None = None,
) -> Record:
    """As `read_record`, from (name, content) pairs that are already in memory."""
    _check_count(len(files))
    options = ReadOptions(
        None if unit is None else unit_named(unit), dt, start, end, time_scale, picks_of(columns)
    )
    return assemble(read_files(list(files), options), options, [name for name, _ in files])


def _check_count(files: int) -> None:
    if not 1 <= files <= len(AXES):
        raise InputError(f"A record is one to three files, one for each component, and {files} were given.")
