import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from castle_sim.cli.motion import motion
from castle_sim.errors import InputError
from castle_sim.motion.record import Record
from castle_sim.output.motion_plot import plot_motion
from castle_sim.units import G
from tests.motion.samples import TIMES, X, named_csv, table


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "shake.csv"
    path.write_text(named_csv())
    return path


def run(*arguments):
    return CliRunner().invoke(motion, list(map(str, arguments)), catch_exceptions=False)


def test_json_is_the_only_output_even_with_a_plot(path, tmp_path):
    found = json.loads(run(path, "--json", "--plot", tmp_path / "plot.png").stdout)
    assert (found["samples"], found["dt_s"], found["duration_s"]) == (400, 0.01, 3.99)
    assert found["peak_g"] == pytest.approx({"x": 0.3, "y": 0.1, "z": 0.05})
    assert found["main_frequency_hz"] == pytest.approx(2, abs=0.03)
    assert 5 < found["shindo"] < 6 and 1 < found["strong_motion_s"] < 3
    assert "in g" in found["notes"][0]
    with Image.open(tmp_path / "plot.png") as picture:
        assert picture.format == "PNG" and np.ptp(np.asarray(picture.convert("L"))) > 200


def test_every_reading_option_is_passed_on(path):
    path.write_text(table("", X * G * 100))
    options = ["--unit", "gal", "--dt", 0.01, "--start", 1, "--end", 3, "--time-scale", 2]
    found = json.loads(run(path, "--json", *options).stdout)
    assert (found["samples"], found["dt_s"]) == (201, 0.02)
    assert found["peak_g"] == pytest.approx({"x": 0.3})


def test_the_summary_shows_users_text_as_text(tmp_path):
    path = tmp_path / "[red]$x^$:smile:.csv"
    path.write_text(table("time,[bold]acc\x1b (g)", TIMES, X))
    output = run(path, "--plot", tmp_path / "plot.png").stdout
    assert "[red]$x^$:smile:.csv" in output and "[bold]acc" in output and "\x1b" not in output
    assert "0.300 g" in output and "Shindo" in output


def test_a_still_record_has_a_summary_and_a_plot(path, tmp_path):
    path.write_text("time,acc (g)\n0,0\n0.01,0\n")
    assert "0.000 g" in run(path, "--plot", tmp_path / "plot.svg").stdout
    assert json.loads(run(path, "--json").stdout)["shindo"] is None


@pytest.mark.parametrize(
    ("name", "message"),
    [("plot.txt", "must end in"), ("no/plot.png", "does not exist"), ("shake.csv", "record")],
)
def test_a_bad_plot_name_writes_nothing(path, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        run(path, "--plot", tmp_path / name)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == named_csv()


def test_a_long_trace_is_thinned_without_losing_a_spike():
    values = np.zeros(200_000)
    values[[12_345, 150_001]] = G, -G / 2
    drawn = plot_motion(Record(0.01, {"x": values})).axes[0].lines[0].get_ydata()
    assert len(drawn) <= 20_000 and (drawn.max(), drawn.min()) == (1, -0.5)
