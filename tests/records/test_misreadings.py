"""Files that could be played as something that they are not."""

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.units import G
from tests.motion.samples import MOTION, TIMES, X, assert_holds, read, table

GAL = MOTION * G * 100


def knet_csv(names, values, offsets):
    header = (
        "#K-NET CSV\n#Record\n#SamplingFrequency(Hz)\n#100\n#DurationTime(s)\n#4\n"
        f"#Offset\n#{names}\n#{','.join(map(str, offsets))}\n#Time,RelativeTime(s),{names}\n"
    )
    rows = table("", TIMES, values + offsets).splitlines()
    return header + "".join(f"2020/01/01 10:00:{t:05.2f},{row}\n" for t, row in zip(TIMES, rows, strict=True))


def esm(values=GAL[:, 0], stream="HNE", quantity="ACCELERATION", unit="cm/s^2"):
    header = (
        f"EVENT_NAME: NOWHERE\nVS30_M/S: 400\nSAMPLING_INTERVAL_S: 0.010000\nNDATA: 400\nSTREAM: {stream}\n"
        f"UNITS: {unit}\nFULL_SCALE_G: 1\nDATA_TYPE: {quantity}\nUSER5: "
    )
    return table(header, values)


def test_knet_csv_loses_its_offsets():
    content = knet_csv("N-S(gal),E-W(gal),U-D(gal)", GAL, [-18.0, 2.0, 25.0])
    assert_holds(read(content))
    assert_holds(read(content.replace(",", ";").replace(".", ",")))
    head, mark, rest = content.partition("#Time")
    assert_holds(read(head + mark + rest.replace(",", "\t")))
    assert_holds(read(knet_csv("U-D(gal),E-W(gal),N-S(gal)", GAL[:, ::-1], [25.0, 2.0, -18.0])))
    assert_holds(read(content, columns="E-W"), MOTION[:, 1])
    with pytest.raises(InputError, match="cut short"):
        read("".join(content.splitlines(keepends=True)[:-9]))


def test_kik_net_csv_asks_for_the_surface_or_the_borehole():
    names = ",".join(f"{number}(gal)" for number in range(1, 7))
    content = knet_csv(names, np.hstack([GAL / 4, GAL]), [49.0, 2.0, -25.0, -11.0, 13.0, -20.0])
    with pytest.raises(InputError, match="4,5,6 for the surface"):
        read(content)
    assert_holds(read(content, columns="4,5,6"))
    assert list(read(content, columns="3").components) == ["z"]


def test_any_table_loses_a_steady_offset_even_in_a_short_stretch():
    content = table("time,x (g)", TIMES, X + 0.1)
    assert_holds(read(content), X)
    assert_holds(read(content, start=2, end=2.1), X[200:211])
    with pytest.raises(InputError, match=r"rests at 9\.8 g"):
        read(table("time,x (g)", TIMES, X + 9.8))


@pytest.mark.parametrize(
    "push", [np.sin(np.pi * TIMES / 4), np.minimum(TIMES * 20, 1), TIMES / 4, (TIMES < 1) * 1.0], ids=range(4)
)
def test_a_push_is_no_offset(push):
    assert_holds(read(table("time,x (g)", TIMES, 0.2 * push)), 0.2 * push)


def test_esm_is_read_whole_or_not_at_all():
    x, y, z = GAL.T
    assert_holds(read(esm(z, "HNZ"), esm(x, "HN2"), esm(y, "HN3")))
    with pytest.raises(InputError, match="ends after 399 of its 400 samples"):
        read(esm(x[:-1]))
    with pytest.raises(InputError, match="holds velocity"):
        read(esm(quantity="VELOCITY", unit="cm/s"), unit="gal")
    with pytest.raises(InputError, match="holds a spectrum"):
        read(esm(quantity="ACCELERATION RESPONSE SPECTRUM"))


@pytest.mark.parametrize(
    ("header", "encoding", "cause"),
    [
        ("時間(s),速度", "cp932", "holds velocity"),
        ("時間,変位", "cp932", "holds displacement"),
        ("temps,déplacement", "cp1252", "holds displacement"),
        ("Zeit,Geschwindigkeit", "cp1252", "holds velocity"),
        ("время,скорость", "utf-8", "holds velocity"),
        ("время,скорость", "cp1251", "cannot tell whether"),
        ("t,속도", "cp949", "cannot tell whether"),
        ("ｼﾞｶﾝ,ｿｸﾄﾞ", "cp932", "cannot tell whether"),
    ],
)
def test_velocity_is_refused_in_any_encoding(header, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(table(header, TIMES, X).encode(encoding), unit="g")


def test_a_name_that_cannot_be_read_can_be_chosen():
    assert_holds(read(table("время,ускорение", TIMES, X).encode("cp1251"), unit="g", columns="2"), X)


def test_japanese_and_french_names_are_read():
    japanese = table("時間,加速度,速度,変位", TIMES, GAL).encode("cp932")
    assert_holds(read(japanese, unit="gal"), X)
    french = table("temps (s),accélération (m/s²)", TIMES, X * G).encode("cp1252")
    assert_holds(read(french, columns="accélération"), X)


@pytest.mark.parametrize(
    "remark", ["$FILTER BAND : 0.20 -- 20.00 HZ", "! Date: 2020-01-01", "Time: 12:00", "Station Düzce"]
)
def test_a_remark_over_one_column_is_not_its_name(remark):
    assert_holds(read(table(f"$EQUALLY SPACED INTERVALS OF 0.01 SEC\n{remark}", X), unit="g"), X)


def one_column(header="acceleration (g)", row=None, cell=None):
    cells = [f"{value:.6f}" for value in X]
    if row is not None:
        cells[row] = cell
    return "".join(f"{line}\n" for line in [*header.splitlines(), *cells])


@pytest.mark.parametrize("cell", ["", " ", '""', ","])
@pytest.mark.parametrize("header", ["acceleration (g)", ""])
def test_a_blank_cell_in_one_column_is_refused(header, cell):
    with pytest.raises(InputError, match=f"line {101 + bool(header)}: a value is missing"):
        read(one_column(header, 100, cell), unit="g", dt=0.01)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *(("acceleration (g)", cell) for cell in ("error", "not measured", "-", '""', "about 0.012000")),
        ("acceleration\ng", "error"),
        ("value", "approx. 0.012000"),
        *(("", cell) for cell in ("~0.012000", "approx 0.08", "Ca. -0.1", "<1e-3")),
        ("acceleration (g)", "about 0"),
        ("", '""'),
    ],
)
def test_a_word_in_the_first_cell_of_one_column_is_refused(header, cell):
    line = len(header.splitlines()) + 1
    with pytest.raises(InputError, match=f"line {line}: (.* is not a number|a value is missing)"):
        read(one_column(header, 0, cell), unit="g", dt=0.01)


@pytest.mark.parametrize(
    "header",
    [
        "Kobe\nacceleration (g)",
        "Kobe\n\nvalue",
        "Run 2",
        "Magnitude 6.9",
        "Scale 0.08",
        "About 2000 readings",
        "acceleration (g)\n\n",
        "acceleration (g)\n-----",
        "acceleration (g)\n# start",
        "acceleration\n(g)",
        "acceleration\nin g",
        "acceleration (g)\ndt 0.010000",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_titles_and_even_spacing_cost_one_column_no_sample(header, line_end):
    assert_holds(read(one_column(header).replace("\n", line_end) + "\n\n", unit="g", dt=0.01), X)
