"""The seismological formats."""

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.units import G
from tests.motion.samples import MOTION, TIMES, X, assert_holds, at2, jma, knet, read, smc


@pytest.mark.parametrize(
    "count",
    [
        "NPTS= {n:6d}, DT=   .0100 SEC,",
        "NPTS={n}, DT= 0.01000 SEC, 0 POLE @ 40 HZ",
        "  {n}    0.0100    NPTS, DT",
        "npts = {n} dt = 1.0E-02",
        "NPTS= {n}, DT= 0,01 SEC",
    ],
)
def test_every_peer_count_line(count):
    assert_holds(read(at2(count=count)), X)


def test_peer_values_that_touch_or_have_fortran_exponents():
    assert_holds(read(at2(cell="{:+.6E}")), X)
    assert_holds(read(at2().replace("E-0", "D-0")), X)


def test_peer_unit_is_read_from_the_header():
    assert_holds(read(at2(X * G * 100, quantity="ACCELERATION TIME HISTORY IN UNITS OF CM/SEC/SEC")), X)


def test_peer_unknown_unit_is_not_taken_for_g():
    with pytest.raises(InputError, match="--unit"):
        read(at2(quantity="ACCELERATION TIME HISTORY IN UNITS OF G/10"))


@pytest.mark.parametrize(
    "name", ["UP", "UP (USGS STATION 117)", "V", "UD", "U-D", "HNZ", "vertical", "TST-UP"]
)
def test_peer_vertical_is_known_by_its_header(name):
    assert list(read(at2(component=name)).components) == ["z"]


def test_downward_components_are_turned_up():
    assert_holds(read(at2(component="DWN")), -X)
    assert_holds(read(smc(angle=180)), -X, within=2e-4)


def test_horizontals_keep_their_order_around_the_vertical():
    x, y, z = MOTION.T
    assert_holds(read(at2(x, "270"), at2(z, "UP"), at2(y, "180")))


def test_shorter_components_end_in_zeros():
    record = read(at2(X), at2(X[:200], "180"))
    assert_holds(record, np.column_stack([X, np.where(TIMES < 1.995, X, 0)]))
    assert any("zeros" in note for note in record.notes)


def test_files_with_different_steps_share_the_finest():
    record = read(at2(X), at2(X[::2], "180", count="NPTS= {n}, DT= .02"))
    assert_holds(record, np.column_stack([X, X]), within=0.003)


@pytest.mark.parametrize("files", [[at2()] * 3, [at2(component="UP")] * 2])
def test_too_many_components_of_one_kind(files):
    with pytest.raises(InputError, match="at most two and one"):
        read(*files)


@pytest.mark.parametrize(
    ("content", "quantity"),
    [
        (at2(quantity="VELOCITY TIME SERIES IN UNITS OF CM/S"), "velocity"),
        (at2(quantity="DISPLACEMENT TIME HISTORY IN UNITS OF CM"), "displacement"),
        (smc(kind="3 VELOCITY"), "velocity"),
        (smc(kind="4 DISPLACEMENT"), "displacement"),
        (smc(kind="5 RESPONSE SPECTRA"), "response spectra"),
        (jma().replace("gal(cm/s/s)", "cm/s"), "velocity"),
    ],
    ids=range(6),
)
def test_other_quantities_are_refused_by_name(content, quantity):
    with pytest.raises(InputError, match=rf"line \d+: this file holds {quantity}, not acceleration"):
        read(content)


def test_smc_fields_touch_and_its_vertical_is_in_the_header():
    record = read(smc(MOTION[:, 2], angle=0), smc(X))
    assert list(record.components) == ["x", "z"]
    assert_holds(record, MOTION[:, ::2], within=2e-4)


def test_smc_with_times_between_its_values():
    assert_holds(read(smc(kind="1 UNCORRECTED ACCELEROGRAM", times=TIMES)), X, within=2e-4)


@pytest.mark.parametrize("directions", [("N-S", "E-W", "U-D"), "123", "456"])
def test_knet_counts_are_scaled_and_centred(directions):
    assert_holds(read(*map(knet, MOTION.T[::-1], directions[::-1])), MOTION[:, [1, 0, 2]])


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_jma(encoding):
    record = read(jma().encode(encoding))
    assert_holds(record)
    assert "JMA" in record.notes[0]


@pytest.mark.parametrize("write", [at2, smc, knet])
def test_a_file_cut_anywhere_is_refused_or_reads_the_same(write):
    content = write(X + 0.001)
    whole = read(content).components["x"]
    refused = 0
    for length in [*range(0, len(content), 37), *range(len(content) - 20, len(content))]:
        try:
            np.testing.assert_array_equal(read(content[:length]).components["x"], whole)
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("write", [at2, smc, knet])
def test_missing_lines_name_the_cause_and_the_line(write):
    lines = write().splitlines(keepends=True)[:-3]
    with pytest.raises(InputError, match=rf"line {len(lines)}: the file is cut short.* of its 400 samples"):
        read("".join(lines))


def test_more_values_than_promised_are_refused_unless_they_are_padding():
    with pytest.raises(InputError, match="holds 400 samples, but its header says 300"):
        read(at2(count="NPTS= 300, DT= .01"))
    assert_holds(read(at2(np.append(X, [0, 0]), count="NPTS= 400, DT= .01")), X)


def test_a_bad_value_names_its_line():
    lines = at2().split("\n")
    lines[9] = lines[9][:-15] + "  ************"
    with pytest.raises(InputError, match=r"r.txt, line 10: '\*+' is not a number"):
        read("\n".join(lines))
