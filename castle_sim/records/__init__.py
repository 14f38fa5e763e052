"""Read earthquake records and phone recordings. The format is chosen by content, never by name."""

from collections.abc import Sequence
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import read_bytes
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.motion.record import AXES, Record
from castle_sim.records.assemble import assemble
from castle_sim.records.knet import read_knet
from castle_sim.records.peer import read_peer
from castle_sim.records.reading import Options, Reading
from castle_sim.records.smc import read_smc
from castle_sim.records.table import read_table
from castle_sim.records.text import Text
from castle_sim.records.units import UNITS, unit_named

__all__ = ["UNITS", "parse_record", "read_record", "unit_named"]


def read_record(
    paths: Sequence[Path | str] | Path | str,
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
) -> Record:
    """One record from one to three files.

    `unit` and `dt` supply what a file leaves out. `start` and `end` count seconds from its first sample,
    before `time_scale` stretches time. Anything that cannot be read for certain raises `InputError`.
    """
    paths = [paths] if isinstance(paths, Path | str) else paths
    _check_count(len(paths))
    files = [(str(path), read_bytes(Path(path), MAX_RECORD_BYTES, "record")) for path in paths]
    return parse_record(files, unit=unit, dt=dt, start=start, end=end, time_scale=time_scale)


def parse_record(
    files: Sequence[tuple[str, bytes]],
    *,
    unit: str | None = None,
    dt: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_scale: float = 1.0,
) -> Record:
    """As `read_record`, from (name, content) pairs that are already in memory."""
    _check_count(len(files))
    options = Options(None if unit is None else unit_named(unit), dt, start, end, time_scale)
    return assemble([_read(Text.of(name, data), options) for name, data in files], options)


def _read(text: Text, options: Options) -> Reading:
    return read_smc(text) or read_knet(text) or read_peer(text) or read_table(text, options.dt)


def _check_count(files: int) -> None:
    if not 1 <= files <= len(AXES):
        raise InputError(f"A record is one to three files, one for each component, and {files} were given.")
