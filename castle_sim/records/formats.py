"""From files to readings: which reader takes which file."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from castle_sim.errors import InputError
from castle_sim.motion.record import AXES
from castle_sim.records import sensor_logger
from castle_sim.records.afad import read_afad
from castle_sim.records.archives import unpacked
from castle_sim.records.cosmos import read_cosmos
from castle_sim.records.csmip import read_csmip
from castle_sim.records.cwb import read_cwb
from castle_sim.records.directions import is_vertical
from castle_sim.records.geonet import read_geonet
from castle_sim.records.itaca import read_esm, read_itaca
from castle_sim.records.knet import read_knet
from castle_sim.records.labels import direction_in
from castle_sim.records.peer import read_peer
from castle_sim.records.picks import HOW_TO_CHOOSE, SHEET, listing, picked_channels, places
from castle_sim.records.plain import read_plain
from castle_sim.records.reading import File, Options, Pick, Reading
from castle_sim.records.smc import read_smc
from castle_sim.records.text import ARCHIVES, NoAcceleration, Text, check_size, quoted
from castle_sim.records.traces import align, read_binary_traces, read_slist
from castle_sim.records.unam import read_unam

# Each gives None for a file that is not in its format.
_READERS: tuple[Callable[[Text], Reading | list[Reading] | None], ...] = (
    *(read_smc, read_knet, read_cosmos, read_geonet, read_csmip),
    *(read_cwb, read_afad, read_unam, read_esm, read_itaca, read_slist, read_peer),
)

_AS_TEXT, _AS_TRACES = "Export it as CSV", "Convert it to SAC or miniSEED, as ObsPy can"
_NOT_READ = (  # How the file starts, what it is, and what to do.
    (rb"%PDF-|\x89PNG|\xff\xd8\xff", "a PDF or a picture", "Give the file of numbers"),
    (rb"\s*<(?:!doctype html|html)", "a web page", "Download the record itself"),
    (rb"\s*<\?xml", "XML", _AS_TEXT),
    (rb'\s*(?:\[\s*\{\s*"|\{\s*\n\s*"|\{\s*"[^\n]*\Z)', "JSON", _AS_TEXT),
    (rb"\x89HDF", "HDF5", _AS_TEXT),
    (rb"MATLAB \d\.\d MAT", "a MATLAB file", _AS_TEXT),
    (rb"\x93NUMPY", "a NumPy array", _AS_TEXT),
    (rb"SQLite format", "an SQLite database", _AS_TEXT),
    (rb"7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|.{257}ustar", "a 7z, RAR, bzip2, xz or tar archive", "Unpack it"),
    (rb".{0,3}K[\0\1].{14}KMI", "Kinemetrics EVT", _AS_TRACES),
    (rb"\s*[\d.e-]{1,15}\s.{0,200}?-12345\.0+\s+-12345\.0", "SAC as text", "Convert it to binary SAC"),
    (rb"MS\x03", "miniSEED 3", "Convert it to miniSEED 2"),
    (rb"WID[12] ", "GSE", _AS_TRACES),
    (rb"\* VOL\d", "BHRC's format", _AS_TEXT),
    (rb"\s*uncorrected accelerogram data", "CSMIP V1, which is uncorrected", "Give the V2 file"),
    (rb"\s*response and fourier amplitude spectra", "CSMIP V3, which holds spectra", "Give the V2 file"),
)


def read_files(files: list[File], options: Options) -> list[Reading]:
    sheet = next((pick for pick in options.columns if pick.role == SHEET), None)
    options = replace(options, columns=tuple(pick for pick in options.columns if pick is not sheet))
    main, companions = sensor_logger.set_apart(files)
    by_file = []
    for file in main:
        check_size(*file)
        if (members := unpacked(*file)) is not None:
            by_file.append(_read_archive(file[0], members, options, sheet))
        elif sheet:
            raise InputError(f"{file[0]}: it has no sheets. Leave {SHEET} out of --columns (columns).")
        else:
            by_file.append(_read(file, companions, options))
    readings = _picked(by_file, options.columns)
    align(readings)
    return readings


def _picked(by_file: list[list[Reading]], picks: tuple[Pick, ...]) -> list[Reading]:
    """The picks choose within each file, or among files that hold one channel each."""
    if all(len(found) == len(found[0].channels) == 1 and not found[0].is_table for found in by_file):
        by_file = [[found[0] for found in by_file]]
    return [r for found in by_file for r in (found if found[0].is_table else picked_channels(found, picks))]


def _read_archive(name: str, members: list[File], options: Options, sheet: Pick | None) -> list[Reading]:
    """Members that hold no acceleration are passed over. A fault in any other refuses them all."""
    passed_over: dict[str, NoAcceleration] = {}
    main, companions = sensor_logger.set_apart(members)
    titles = [member.removeprefix(f"{name}/") for member, _ in main]
    if sheet:
        main = [main[places([sheet], titles, name, "sheet")[0]]]
    by_member = []
    for member in main:
        try:
            by_member.append(_read(member, companions, options))
        except NoAcceleration as error:
            passed_over[PurePath(member[0]).name] = error
    if not by_member and len(passed_over) == 1:
        raise passed_over.popitem()[1]
    if not by_member:
        nested = any(content.startswith(ARCHIVES) for _, content in main)
        cause = (
            "an archive inside another is not read. Unpack it" if nested else "found no accelerations in it"
        )
        raise InputError(f"{name}: {cause}. It holds {listing(list(passed_over))}.")
    readings = [reading for found in by_member for reading in found]
    are_picked_later = options.columns and not any(reading.is_table for reading in readings)
    if len(by_member) > 1 and not are_picked_later and not _join_components(readings):
        holders = list(dict.fromkeys(reading.name.removeprefix(f"{name}/") for reading in readings))
        raise InputError(
            f"{name}: it holds more than one record: {listing(holders)}. {HOW_TO_CHOOSE} the sheet or file, "
            f"as in {quoted(f'{SHEET}={holders[0]}')}. If they are components of one, name them x, y and z."
        )
    for reading in readings if passed_over else ():
        reading.notes.append(f"Found no acceleration in {listing(list(passed_over))}.")
    return readings


def _join_components(readings: list[Reading]) -> bool:
    """Whether each channel has a direction of its own. A table may get it from its sheet's or file's name."""
    directions = []
    for reading in readings:
        word = direction_in(PurePath(reading.name).name)
        if word and reading.is_table and len(reading.channels) == 1:
            reading.channels = [replace(reading.channels[0], label=word, vertical=bool(is_vertical(word)))]
        directions += ["" if reading.is_table and c.vertical is None else c.label for c in reading.channels]
    return len(set(directions) - {""}) == len(directions) <= len(AXES)


def _read(file: File, companions: dict[str, File], options: Options) -> list[Reading]:
    if traces := read_binary_traces(*file):
        return traces
    _refuse_by_name(*file)
    text = Text.of(*file)
    for reader in _READERS:
        if found := reader(text):
            return found if isinstance(found, list) else [found]
    reading = read_plain(text, options)
    sensor_logger.complete(reading, companions)
    return [reading]


def _refuse_by_name(name: str, data: bytes) -> None:
    for start, what, advice in _NOT_READ:
        if re.match(start, data[:1000], re.I | re.S):
            raise NoAcceleration(f"{name}: this is {what}, and is not read. {advice}.")
