"""Whether reading a record takes time and memory in proportion to its size.

python benchmarks/records.py [SAMPLES]

Each layout is read at SAMPLES and at four times as many. The growth is the cost of a byte in the larger
file over that in the smaller: 1 is linear, and 4 would be quadratic.
"""

import io
import sys
import time
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np

from castle_sim import InputError, parse_record

DT = 0.005


def wave(samples, hertz=2.0):
    return 0.3 * np.sin(2 * np.pi * hertz * DT * np.arange(samples))


def rows(values, per_row, cell="{:10.5f}", separator=""):
    cells = [cell.format(value) for value in np.ravel(values)]
    return "".join(separator.join(cells[i : i + per_row]) + "\n" for i in range(0, len(cells), per_row))


def timed(samples):
    return np.column_stack([DT * np.arange(samples), wave(samples), wave(samples, 3), 1 + wave(samples, 5)])


def table(samples):
    return "time (s),x (g),y (g),z (g)\n" + rows(timed(samples), 4, "{:.5f}", ",")


def csmip(samples):
    title = "Corrected accelerogram\nChan  1: 90 Deg\n"
    series = f"{samples} points of accel data equally spaced at {DT} sec, in cm/sec2. (8f10.5)\n"
    return f"{title}{series}{rows(wave(samples), 8)}/&\n"


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(samples):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="s" Type="' + kind + '/{}" Target="{}"/></Relationships>'
    cells = "".join(f'<row><c r="A{i}"><v>{value}</v></c></row>' for i, value in enumerate(wave(samples), 1))
    sheets = '<sheets><sheet name="a" sheetId="1" r:id="s"/></sheets>'
    return zipped(
        {
            "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/a.xml"),
            "xl/worksheets/a.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        }
    )


def slist(samples):
    title = f"TIMESERIES A_B__HNE_, {samples} samples, {1 / DT:g} sps, 2001-01-01T00:00:00, SLIST, FLOAT,\n"
    return title + rows(wave(samples), 6)


LAYOUTS = {
    "table": table,
    "table in a zip": lambda samples: zipped({"a.csv": table(samples)}),
    "workbook": workbook,
    "wrapped values": lambda samples: rows(wave(samples), 5),
    "PEER AT2": lambda samples: f"NPTS= {samples}, DT= {DT}\n{rows(wave(samples), 5)}",
    "CWB": lambda samples: f"#DataSequence: Time U(+); N(+); E(+)\n{rows(timed(samples), 4, '{:10.3f}')}",
    "SLIST": slist,
    "CSMIP V2": csmip,
}
REFUSED = {
    "many channels": lambda samples: csmip(16) * (samples // 16),
    "many restarts": lambda samples: table(8) * (samples // 8),
    "words only": lambda samples: "no numbers on this line at all\n" * samples,
}


def read(name, content):
    options = {"unit": "g", "dt": DT} if name != "CSMIP V2" else {}
    with suppress(*[InputError] * (name in REFUSED)):
        parse_record([(name, content)], **options)


def cost(name, content):
    """CPU seconds and peak bytes, for each byte of the file. Python's and NumPy's memory is counted."""
    content = content.encode() if isinstance(content, str) else content
    seconds = []
    for _ in range(3):
        started = time.process_time()
        read(name, content)
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    read(name, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(seconds), peak]) / len(content)


def main(samples=10_000):
    print(f"{'layout':18} {'s per MB':>9} {'growth':>7} {'memory / size':>14} {'growth':>7}")
    for name, write in (LAYOUTS | REFUSED).items():
        small, large = cost(name, write(samples)), cost(name, write(4 * samples))
        growth = large / small
        print(
            f"{name:18} {large[0] * 1e6:9.2f} {growth[0]:7.2f} {large[1]:14.1f} {growth[1]:7.2f}", flush=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
