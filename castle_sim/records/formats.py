"""From files to readings: which reader takes which file."""

import re
from collections.abc import Callable
from pathlib import PurePath

from castle_sim.errors import InputError
from castle_sim.motion.record import AXES
from castle_sim.records import sensor_logger
from castle_sim.records.afad import read_afad
from castle_sim.records.archives import unpacked
from castle_sim.records.cosmos import read_cosmos
from castle_sim.records.csmip import read_csmip
from castle_sim.records.cwb import read_cwb
from castle_sim.records.geonet import read_geonet
from castle_sim.records.itaca import read_itaca
from castle_sim.records.knet import read_knet
from castle_sim.records.peer import read_peer
from castle_sim.records.picks import listing, picked_channels
from castle_sim.records.plain import read_plain
from castle_sim.records.reading import File, Options, Reading
from castle_sim.records.smc import read_smc
from castle_sim.records.text import NoAcceleration, Text, check_size
from castle_sim.records.traces import align, read_binary_traces, read_slist
from castle_sim.records.unam import read_unam

# Each gives None for a file that is not in its format.
_READERS: tuple[Callable[[Text], Reading | list[Reading] | None], ...] = (
    *(read_smc, read_knet, read_cosmos, read_geonet, read_csmip),
    *(read_cwb, read_afad, read_unam, read_itaca, read_slist, read_peer),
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
    main, companions = sensor_logger.set_apart(files)
    readings = []
    for file in main:
        check_size(*file)
        members = unpacked(*file)
        readings += (
            _read(file, companions, options) if members is None else _read_archive(file[0], members, options)
        )
    align(readings)
    return readings


def _read_archive(name: str, members: list[File], options: Options) -> list[Reading]:
    """Members that hold no acceleration are passed over. A fault in any other refuses them all."""
    passed_over: dict[str, NoAcceleration] = {}
    main, companions = sensor_logger.set_apart(members)
    readings = []
    for member in main:
        try:
            readings += _read(member, companions, options)
        except NoAcceleration as error:
            passed_over[PurePath(member[0]).name] = error
    if not readings and len(passed_over) == 1:
        raise passed_over.popitem()[1]
    if not readings:
        raise InputError(f"{name}: found no accelerations in it. It holds {listing(list(passed_over))}.")
    if sum(len(reading.channels) for reading in readings) > len(AXES):
        holders = listing(list(dict.fromkeys(PurePath(reading.name).name for reading in readings)))
        raise InputError(f"{name}: it holds more than one record: {holders}. Save or unpack the one to play.")
    for reading in readings if passed_over else ():
        reading.notes.append(f"Found no acceleration in {listing(list(passed_over))}.")
    return readings


def _read(file: File, companions: dict[str, File], options: Options) -> list[Reading]:
    if traces := read_binary_traces(*file):
        return picked_channels(traces, options.columns)
    _refuse_by_name(*file)
    text = Text.of(*file)
    for reader in _READERS:
        if found := reader(text):
            return picked_channels(found if isinstance(found, list) else [found], options.columns)
    reading = read_plain(text, options)
    sensor_logger.complete(reading, companions)
    return [reading]


def _refuse_by_name(name: str, data: bytes) -> None:
    for start, what, advice in _NOT_READ:
        if re.match(start, data[:1000], re.I | re.S):
            raise NoAcceleration(f"{name}: this is {what}, and is not read. {advice}.")
