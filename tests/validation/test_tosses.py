"""The real cube tosses, and made-up ones whose answer is known."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cli import main
from castle_sim.errors import InputError
from castle_sim.units import G
from castle_sim.validation import all_cases
from castle_sim.validation.tosses import ROW_S, TRUE_PER_TRACKED, WIDTH, cube, read_tosses, toss_errors


def flight(rows=20):
    """A cube that spins in free flight, as the cameras would report it."""
    times, spin, launch = np.arange(rows)[:, None] * ROW_S, np.array([1.0, 2.0, 3.0]), np.array([1, 0, 0.5])
    turns = Rotation.from_euler("xy", [1.0, 0.5]) * Rotation.from_rotvec(times * spin)
    gravity = np.array([0, 0, -G])
    centres, velocities = [0, 0, 1] + launch * times + gravity * times**2 / 2, launch + gravity * times
    quaternions, spins = np.roll(turns.as_quat(), 1, axis=1), np.tile(spin, (rows, 1))
    return np.hstack([quaternions, centres / TRUE_PER_TRACKED, spins, velocities / TRUE_PER_TRACKED])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tosses") / "tosses.npz"


@pytest.mark.slow
def test_the_real_tosses(engine, tosses):
    outcomes = [case.run(engine) for case in all_cases(tosses=tosses) if "toss" in case.name]
    assert [(one.tolerance, one.is_fault) for one in outcomes] == [(14.5, False), (18, False)], outcomes


def test_the_cube_has_its_stated_size_mass_and_inertia():
    low, high = Boxes.of([cube()], Poses.at((0, 0, 0))[None]).bounds
    assert [*low.min(axis=0), *high.max(axis=0)] == pytest.approx([-0.0524] * 3 + [0.0524] * 3)
    assert cube().mass == pytest.approx(0.37)
    assert cube().inertia == pytest.approx(8.1e-4 * np.eye(3), abs=1e-9)


def test_free_flight_is_predicted(engine, path):
    np.savez(path, lengths=[20], states=flight())
    assert toss_errors(engine, read_tosses(path)[0]) == pytest.approx((0, 0), abs=0.4)


def test_a_wrong_prediction_is_a_fault_of_the_right_size(path):
    astray = flight(10)
    astray[1:, 5] += WIDTH / TRUE_PER_TRACKED  # A whole width off, in nine rows of ten.
    np.savez(path, lengths=[20, 10], states=np.vstack([flight(), astray]))
    done = CliRunner().invoke(main, f"validate --engine native --only toss --json --tosses {path}".split())
    position, rotation = json.loads(done.stdout)["cases"]
    assert (done.exit_code, position["ok"], rotation["ok"]) == (1, False, True)
    assert position["measured"] == pytest.approx((0 + 90) / 2, abs=0.3)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"states": None}, "no array 'states'"),
        ({"lengths": np.array([print], object)}, "'lengths' is not a plain array"),
        ({"lengths": ["20"]}, "'lengths' is not a plain array"),
        ({"lengths": [19]}, "adds up to 19 rows, but 'states' has 20"),
        ({"lengths": [19, 1]}, "at least 2"),
        ({"lengths": [10.5, 9.5]}, "a whole number"),
        ({"lengths": [], "states": np.zeros((0, 13))}, "at least 2"),
        ({"states": flight()[:, :12]}, r"shape \(20, 12\)"),
        ({"states": np.vstack([flight(19), [np.nan] * 13])}, "row 20 of 'states'"),
        ({"states": 2 * flight()}, "quaternion of length 1"),
        ({"states": np.zeros((200_000, 13))}, "at most 20 MB"),
    ],
)
def test_a_bad_file_is_explained(arrays, message, path):
    arrays = {"lengths": [20], "states": flight()} | arrays
    np.savez_compressed(path, **{name: array for name, array in arrays.items() if array is not None})
    with pytest.raises(InputError, match=f"tosses.npz: .*{message}"):
        read_tosses(path)


@given(at=st.floats(0, 0.999), is_cut=st.booleans())
def test_a_damaged_file_is_refused_or_read_whole(at, is_cut, path):
    np.savez_compressed(path, lengths=[3], states=flight(3))
    data = path.read_bytes()
    place = int(at * len(data))
    path.write_bytes(data[:place] + (b"" if is_cut else bytes([data[place] ^ 0xFF]) + data[place + 1 :]))
    try:
        (toss,) = read_tosses(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert toss.poses.position == pytest.approx(TRUE_PER_TRACKED * flight(3)[:, 4:7])
