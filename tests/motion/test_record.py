import pickle
import subprocess
import sys

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.motion.record import Record, Recorded
from tests.motion.samples import DT, MOTION, TIMES, at2

RECORD = Record(DT, dict(zip("xyz", MOTION.T, strict=True)), names=("made.csv",))


def test_x_points_along_the_direction_and_y_to_its_left():
    x, y, z = MOTION.T
    played = Recorded(RECORD, np.pi / 2).acceleration(TIMES)
    np.testing.assert_allclose(played, np.column_stack([-y, x, z]), atol=1e-12)


def test_components_share_the_scale_of_the_larger_horizontal():
    record = Record(1.0, {"x": np.array([0, 1.0]), "y": np.array([0, -2.0]), "z": np.array([0, 8.0])})
    np.testing.assert_allclose(Recorded(record, 0, peak=1).acceleration(np.array([0.5])), [[0.25, -0.5, 2]])


def test_a_lone_vertical_is_scaled_by_itself_and_says_so():
    motion = Recorded(Record(1.0, {"z": np.array([0, 8.0])}), 0, peak=2)
    np.testing.assert_allclose(motion.acceleration(np.array([1.0])), [[0, 0, 2]])
    assert "vertical" in motion.notes[0]


def test_zeros_cannot_be_scaled():
    with pytest.raises(InputError, match="all zeros"):
        Recorded(Record(DT, {"x": np.zeros(5)}), 0, peak=1)


def test_a_record_cut_short_stops_and_says_so():
    motion = Recorded(RECORD, 0, seconds=2)
    assert motion.duration == 2
    assert not motion.acceleration(np.array([2.01, 100])).any()
    assert motion.notes == ("The record is cut short: 2 s of its 3.99 s.",)
    assert Recorded(RECORD, 0, seconds=10).notes == ()


def test_the_track_keeps_the_shaking_and_loses_a_bias():
    times, omega = np.arange(6000) * DT, 2 * np.pi
    swell = np.sin(np.pi * times / 60) ** 2
    record = Record(DT, {"x": swell * np.sin(omega * times) + 0.05})  # Integrated, the bias is 90 m.
    travel = Recorded(record, 0).track(times).position[:, 0]
    np.testing.assert_allclose(travel, -swell * np.sin(omega * times) / omega**2, atol=1e-3)


def test_it_pickles():
    motion = Recorded(RECORD, 1.0, peak=2.0)
    copy = pickle.loads(pickle.dumps(motion))
    np.testing.assert_array_equal(copy.acceleration(TIMES), motion.acceleration(TIMES))


def test_playing_a_file_does_not_import_scipy_signal(tmp_path):
    (tmp_path / "a.AT2").write_text(at2())
    script = (
        "import sys; from castle_sim.records import read_record;"
        "from castle_sim.motion.record import Recorded;"
        "record = read_record(sys.argv[1]); motion = Recorded(record, 0);"
        "motion.support(record.times); motion.track(record.times); print('scipy.signal' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.AT2"], text=True)
    assert output.strip() == "False"
