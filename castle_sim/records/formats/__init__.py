"""The formats of the strong-motion agencies, one to a file.

To add one, write a function from a `Text` to its `Reading`, and list it in `READERS`. See afad.py.
"""

import re
from collections.abc import Callable

from castle_sim.records.formats.afad import read_afad
from castle_sim.records.formats.cosmos import read_cosmos
from castle_sim.records.formats.csmip import read_csmip
from castle_sim.records.formats.cwb import read_cwb
from castle_sim.records.formats.geonet import read_geonet
from castle_sim.records.formats.itaca import read_esm, read_itaca
from castle_sim.records.formats.knet import read_knet
from castle_sim.records.formats.peer import read_peer
from castle_sim.records.formats.smc import read_smc
from castle_sim.records.formats.traces import read_slist
from castle_sim.records.formats.unam import read_unam
from castle_sim.records.reading import Reading
from castle_sim.records.text import NoAcceleration, Text

# Each gives None for a file that is not in its format.
READERS: tuple[Callable[[Text], Reading | list[Reading] | None], ...] = (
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


def read_known_format(text: Text) -> list[Reading] | None:
    """The channels of a file that one of `READERS` takes; None if none does."""
    found = next(filter(None, (reader(text) for reader in READERS)), None)
    readings = [found] if isinstance(found, Reading) else found
    for reading in readings or ():
        reading.notes += text.notes
    return readings


def refuse_unread_format(name: str, data: bytes) -> None:
    """Raise NoAcceleration, with advice, for a format that is recognised but has no reader."""
    for start, what, advice in _NOT_READ:
        if re.match(start, data[:1000], re.I | re.S):
            raise NoAcceleration(f"{name}: this is {what}, and is not read. {advice}.")
