"""One made-up motion, written out in each format that the readers know."""

import numpy as np

from castle_sim.records import parse_record
from castle_sim.units import G

DT = 0.01
TIMES = np.arange(400) * DT


def motion_at(times):
    """(times, 3) in g. Whole cycles under an even envelope, so that each component averages zero."""
    swell = np.sin(np.pi * times / 4)[:, None] ** 2
    return swell * [0.3, 0.1, 0.05] * np.cos(2 * np.pi * times[:, None] * [2, 3, 5])


MOTION = motion_at(TIMES)
X = MOTION[:, 0]


def read(*contents, name="r.txt", **options):
    files = [(name, content.encode() if isinstance(content, str) else content) for content in contents]
    return parse_record(files, **options)


def assert_holds(record, expected=MOTION, dt=DT, within=2e-5):
    """`expected` is in g, with a column for each component that the record should have."""
    found = np.column_stack(list(record.components.values())) / G
    np.testing.assert_allclose(found, np.reshape(expected, (len(expected), -1)), atol=within)
    np.testing.assert_allclose(record.dt, dt, rtol=1e-5)


def table(header, *columns, separator=",", cell="{:.6f}"):
    rows = [separator.join(map(cell.format, row)) for row in np.column_stack(columns)]
    return "\n".join([header, *rows] if header else rows) + "\n"


def in_rows(values, cell, per_line):
    cells = [cell.format(value) for value in values]
    return "".join("".join(cells[i : i + per_line]) + "\n" for i in range(0, len(cells), per_line))


def at2(
    values=X,
    component="090",
    quantity="ACCELERATION TIME SERIES IN UNITS OF G",
    count="NPTS= {n:6d}, DT=   .0100 SEC,",
    cell="{:15.7E}",
):
    title = f"PEER NGA STRONG MOTION DATABASE RECORD\nNowhere-01, 1/2/2003, Test Hill, {component}"
    return f"{title}\n{quantity}\n{count.format(n=len(values))}\n{in_rows(values, cell, 5)}"


def smc(values=X, angle=90, kind="2 CORRECTED ACCELEROGRAM", times=None):
    gal = values * G * 100
    numbers = gal if times is None else np.column_stack([times, gal]).ravel()
    integers, reals = [-32768] * 48, [1.7e38] * 50
    integers[12], integers[15], integers[16] = angle, 2, len(numbers)
    reals[1] = 1 / DT if times is None else reals[1]
    words = [kind, "*", "TST", "", "*", "station = Test Hill component=  90", *"*****"]
    blocks = in_rows(integers, "{:10d}", 8) + in_rows(reals, "{:15.7E}", 5)
    return "\n".join(words) + f"\n{blocks}| made up\n| 1 2 3\n" + in_rows(numbers, "{:10.3E}", 8)


def knet(values=X, direction="N-S"):
    header = {
        "Origin Time": "2003/01/02 03:04:05",
        "Lat.": "36.0",
        "Long.": "140.0",
        "Station Code": "ABC123",
        "Sampling Freq(Hz)": "100Hz",
        "Duration Time(s)": "4",
        "Dir.": direction,
        "Scale Factor": "2000(gal)/8388608",
        "Memo.": "",
    }
    counts = np.rint(values * G * 100 * 8388608 / 2000).astype(int) - 12345
    return "".join(f"{key:18}{value}\n" for key, value in header.items()) + in_rows(counts, "{:8d} ", 8)


def jma():
    header = "SITE CODE= 123東京,35.1,139.2,10,6.5\n SAMPLING RATE= 100Hz\n UNIT  = gal(cm/s/s)\n NS,EW,UD"
    return table(header, MOTION * G * 100, cell="{:.3f}")


def named_csv():
    return table("time (s),x (g),y (g),z (g)", TIMES, MOTION)
