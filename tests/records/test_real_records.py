import pytest

from castle_sim.motion.measures import GAL, shindo, sustained_acceleration
from castle_sim.records import read_record
from castle_sim.units import G


@pytest.mark.parametrize(
    ("name", "samples", "dt", "peaks"),
    [
        ("elcentro-180.AT2", 5372, 0.01, {"x": 0.2808}),
        ("elcentro-270.AT2", 5346, 0.01, {"x": 0.2107}),
        ("elcentro-up.AT2", 5378, 0.01, {"z": 0.1781}),
        ("borrego-180.AT2", 4000, 0.01, {"x": 0.1301}),
        ("elcentro-textbook.csv", 1560, 0.02, {"x": 0.3188}),
        ("kobe-takatori-090.csv", 4015, 0.01, {"x": 0.6155}),
        ("lomaprieta-a.smc", 6001, 0.005, {"x": 0.1065}),
        ("lomaprieta-b.smc", 6002, 0.005, {"z": 0.0493}),
        ("lomaprieta-c.smc", 6004, 0.005, {"x": 0.0718}),
        ("yonago-jma.csv", 30000, 0.01, {"x": 0.2858, "y": 0.2234, "z": 0.1473}),
    ],
)
def test_earthquakes(records, name, samples, dt, peaks):
    record = read_record([records / name])
    assert (record.samples, record.dt) == (samples, dt)
    assert {axis: round(peak / G, 4) for axis, peak in record.peaks.items()} == peaks


@pytest.mark.parametrize(
    "names",
    [
        ["made-knet.NS", "made-knet.EW", "made-knet.UD"],
        ["made-phyphox.csv"],
        ["made-phyphox-decimal-comma.csv"],
        ["made-sensor-logger.csv"],
        ["made-physics-toolbox.csv"],
    ],
)
def test_made_up_files(records, names):
    record = read_record([records / name for name in names])
    assert record.samples == 600
    assert record.dt == pytest.approx(0.01, rel=0.002)
    assert record.peaks == pytest.approx({"x": 0.3 * G, "y": 0.1 * G, "z": 0.05 * G}, abs=0.001 * G)


@pytest.mark.parametrize(("pattern", "expected"), [("elcentro-*.AT2", 5.3), ("loma*", 4.3), ("yonago*", 5.1)])
def test_published_shindo(records, pattern, expected):
    assert shindo(read_record(sorted(records.glob(pattern)))) == expected


def test_yonago_before_rounding(records):
    assert sustained_acceleration(read_record(records / "yonago-jma.csv")) / GAL == pytest.approx(
        127.9, abs=0.05
    )
