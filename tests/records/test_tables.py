"""Columns of text, as people save them."""

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.records import UNITS, parse_record, unit_named
from castle_sim.units import G
from tests.motion.samples import (
    DT,
    MOTION,
    TIMES,
    X,
    assert_holds,
    at2,
    jma,
    knet,
    named_csv,
    read,
    smc,
    table,
)

RESAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n  \n"),
    "title": lambda text: f"Our test, 3 May 2024\n\n{text}",
    "upper": str.upper,
    "lower": str.lower,
    "no last line end": str.rstrip,
    "minus signs": lambda text: text.replace("-", "−"),
}
RESEPARATED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "one space": lambda text: text.replace(",", " "),
    "bars": lambda text: text.replace(",", " | "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": lambda text: text.replace(",", "  ").replace(".", ","),
    "quoted decimal commas": lambda text: "".join(
        '"' + line.replace(",", '","').replace(".", ",") + '"\n' for line in text.splitlines()
    ),
    "trailing separators": lambda text: text.replace("\n", ",\n") + ",,,,\n",
    "remarks": lambda text: text.replace("\n", ",fine\n"),
    "reversed": lambda text: "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines()),
}


@pytest.mark.parametrize("write", [at2, smc, knet, jma, named_csv])
@pytest.mark.parametrize("change", RESAVED)
def test_a_resaved_file_reads_as_the_clean_one(write, change):
    np.testing.assert_array_equal(read(RESAVED[change](write())).vectors(), read(write()).vectors())


@pytest.mark.parametrize("change", RESEPARATED)
def test_any_separator_and_decimal_mark(change):
    assert_holds(read(RESEPARATED[change](named_csv())))


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("t,acc (g)", "g"),
        ("# Time (s),Acceleration (g's)", "g"),
        ("time_s,accel_m_s2", "m/s2"),
        ("Zeit [s],Beschleunigung [m/s²]", "m/s2"),
        ("時間(s),加速度(gal)", "gal"),
        ("time,a (cm/sec/sec)", "cm/s2"),
        ("time,value (in/s^2)", "in/s2"),
        ("time,acceleration (m s^-2)", "m/s2"),
        ("time,acc_mg", "mg"),
        ("time,acc\ns,ft/s2", "ft/s2"),
        ("# PGA (g): 0.3\n# Units: cm/s2\ntime,acc", "cm/s2"),
        ("Acceleration in g", "g"),
        ("# NPTS=400, DT=0.01, units: g", "g"),
    ],
)
def test_the_unit_is_found_in_the_header(header, unit):
    assert_holds(read(table(header, TIMES, X * G / UNITS[unit])), X)


@pytest.mark.parametrize("header", ["", "time,acc", "time,value", "time,acc (0.1 g)", "time,acc (g/10)"])
def test_an_unknown_unit_is_asked_for(header):
    content = table(header, TIMES, X)
    with pytest.raises(InputError, match="--unit"):
        read(content)
    assert_holds(read(content, unit="g"), X)


@pytest.mark.parametrize("spelling", [" M/S^2 ", "m/s²", "m/s/s", "ms-2", "mps2"])
def test_unit_spellings(spelling):
    assert unit_named(spelling) == "m/s2"


def test_options_that_contradict_the_file_are_refused():
    with pytest.raises(InputError, match="header says g, but --unit"):
        read(at2(), unit="gal")
    for content in (at2(), named_csv()):
        with pytest.raises(InputError, match=r"own time step is 0\.01 s"):
            read(content, dt=0.02)
    assert_holds(read(named_csv(), unit="G", dt=DT))


def test_one_column_needs_a_step():
    with pytest.raises(InputError, match="--dt"):
        read(table("", X), unit="g")
    assert_holds(read(table("", X), unit="g", dt=DT), X)
    assert_holds(read(table("", X).replace(".", ","), unit="g", dt=DT), X)
    assert_holds(read(table("acc (g)", X).replace(".", ","), dt=DT), X)


@pytest.mark.parametrize("line", ["# dt = 0.01 s", "Time step: 10 ms", "Sampling rate (Hz): 100"])
def test_the_step_is_found_above_the_table(line):
    assert_holds(read(table(f"{line}\nacc (g)", X)), X)


def test_a_header_of_keys_and_values_gives_the_step_the_unit_and_the_vertical():
    header = "VS30_M/S: 450\nSAMPLING_INTERVAL_S: 0.01\nSTREAM: HNZ\nUNITS: cm/s^2\nPGA_CM/S^2: 294.2\nUSER5:"
    record = read(table(header, X * G * 100))
    assert list(record.components) == ["z"]
    assert_holds(record, X)


def test_a_remark_about_the_site_does_not_make_it_a_velocity():
    header = "# Shear wave velocity: 300 m/s\n# Position: roof\ntime,x"
    assert_holds(read(table(header, TIMES, X), unit="g"), X)


def test_plain_columns_are_x_y_z():
    assert_holds(read(table("", TIMES, MOTION, separator=" "), unit="g"))
    assert_holds(read(table("", MOTION), unit="g", dt=DT))
    assert_holds(read(*(table("", column) for column in MOTION.T), unit="g", dt=DT))


def test_velocity_and_displacement_beside_the_acceleration_are_left_out():
    omega = 4 * np.pi
    wave = np.sin(omega * TIMES)
    columns = (TIMES, 0.3 * wave, -300 / omega * np.cos(omega * TIMES), -300 / omega**2 * wave)
    assert_holds(read(table("time,acc (g),vel (cm/s),disp (cm)", *columns)), 0.3 * wave)
    assert_holds(read(table("", *columns), unit="g"), 0.3 * wave)


@pytest.mark.parametrize(
    ("header", "factor", "offset"),
    [
        ("time (ms)", 1e3, 0),
        ("t_us", 1e6, 0),
        ("time", 1e3, 0),
        ("timestamp", 1e3, 1.7e12),
        ("time", 1e9, 1.7e18),
    ],
)
def test_units_of_time(header, factor, offset):
    assert_holds(read(table(f"{header},acc (g)", offset + TIMES * factor, X)), X)


@pytest.mark.parametrize(
    "form", ["{clock}:{ms:03d}", "2024-05-03T{clock}.{ms:03d}Z", "03/05/2024 {clock}.{ms:03d}"]
)
def test_times_of_day_across_midnight(form):
    clocks = ["23:59:58", "23:59:59", "00:00:00", "00:00:01"]
    rows = [
        f"{form.format(clock=clocks[i // 100], ms=i % 100 * 10)},{value:.6f}" for i, value in enumerate(X)
    ]
    assert_holds(read("\n".join(["time,acc (g)", *rows])), X)


def test_sample_numbers_are_not_times():
    content = table("", np.arange(len(X)), X)
    with pytest.raises(InputError, match="--dt"):
        read(content, unit="g")
    assert_holds(read(content, unit="g", dt=DT), X)


def test_times_to_the_second_need_a_step():
    content = table("time (s),acc (g)", np.floor(TIMES + 1e-9), X)
    with pytest.raises(InputError, match="many rows share each time"):
        read(content)
    assert_holds(read(content, dt=DT), X)


def test_a_lost_row_leaves_the_others_as_they_were():
    kept = np.arange(len(X)) != 100
    record = read(table("time,acc (g)", TIMES[kept], X[kept]))
    np.testing.assert_allclose(record.components["x"][kept] / G, X[kept], atol=1e-6)


def with_line(number, line):
    lines = table("time,acc (g)", TIMES, X).splitlines()
    lines[number - 1] = line
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_line(2, "0,n/a"), "line 2: 'n/a' is not a number"),
        (with_line(50, "0.48,nan"), "line 50: 'nan' is not a number"),
        (with_line(50, "0.48,"), "line 50: expected 2 values"),
        (with_line(50, "0.48,0,25"), "line 50: expected 2 values"),
        (with_line(50, '0.48,"1,250"'), "line 50: '1,250' is written with ','"),
        (with_line(50, "0.1,0"), "line 50: time goes back"),
        (with_line(50, "0.48,981"), "peaks at 981 g"),
        (with_line(401, "3.99"), "line 401: the file is cut short"),
        (with_line(401, "3.99,0.01"), "line 401: the file is cut short"),
        (with_line(401, "1e9,0.000000"), "line 401: the recording pauses"),
        (table("time,acc (g)", TIMES, X).replace(".", ","), "line 1: .*separate the columns by semicolons"),
        (table("time,acc (g)", X), "line 1: this header names 2 columns"),
        ("1,5\n2,25\n3,5\n", "line 1: '1,5' may be one number with a decimal comma, or two"),
        (table("time,velocity", TIMES, X), "holds velocity"),
        (table("time,x (mm),y (mm)", TIMES, X, X), "holds displacement"),
        (table("# Velocity at the roof", TIMES, X), "holds velocity"),
        (table("time,wx,wy,wz", TIMES, MOTION), "none of its columns is an acceleration"),
        (table("time,acc (g),acc (m/s2)", TIMES, X, X * G), "cannot tell which"),
        (table("", X, X, X, X, X), "cannot tell what its 5 columns are"),
        ("time,acc (g)\n0,0.1\n", "at least two samples"),
        ("Dear diary,\nnothing shook.\n", "found no rows of numbers"),
        (" \n", "empty"),
        (b"PK\x03\x04abc", "archive"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_faults_are_named(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_start_and_end_come_before_the_time_scale():
    for content in (at2(), table("time,acc (g)", TIMES + 7, X)):
        assert_holds(read(content, start=1, end=2.5, time_scale=2), X[100:251], dt=2 * DT)


def test_a_pause_can_be_cut_away():
    content = table("time,acc (g)", TIMES + 60 * (TIMES > 1.995), X)
    assert_holds(read(content, end=30), X[:200])
    assert_holds(read(content, start=30), X[200:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "gals2"}, "Did you mean gal"),
        ({"dt": 0.0}, "time step"),
        ({"dt": float("nan")}, "time step"),
        ({"start": -1}, "start"),
        ({"start": 2, "end": 1}, "later than the start"),
        ({"start": 9}, "it lasts 3.99 s"),
        ({"time_scale": 0}, "time scale"),
        ({"time_scale": 1e-300}, "time scale"),
        ({"time_scale": 1000}, "3600 s"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        read(at2(), **options)


def test_one_component_given_twice_is_pointed_out():
    file = ("a.csv", b"time,acc (g)\n0,0\n0.1,0.2\n0.2,0\n")
    assert "x and y are identical" in " ".join(parse_record([file, file]).notes)
    assert "identical" not in " ".join(
        parse_record([file, ("b.csv", file[1].replace(b",0.2", b",0.1"))]).notes
    )
