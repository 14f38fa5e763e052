import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["native", "bullet"])
def engine(request):
    if request.param == "bullet" and importlib.util.find_spec("pybullet") is None:
        pytest.skip("PyBullet is not installed")
    return request.param


def outside_data(variable, usual_place):
    """Other people's data is kept outside the project, where an environment variable says or beside it."""
    path = Path(os.environ.get(variable, Path(__file__).parents[2] / "shared" / usual_place))
    if not path.exists():
        pytest.skip(f"nothing at {path}; {variable} names another place")
    return path


@pytest.fixture(scope="session")
def records():
    """The folder of real earthquakes."""
    return outside_data("CASTLE_SIM_RECORDS", "records")


@pytest.fixture(scope="session")
def tosses():
    """The file of real cube tosses."""
    return outside_data("CASTLE_SIM_TOSSES", "measurements/cube-tosses.npz")


@pytest.fixture
def full_disk():
    """Runs a command that can write no file of over 2,000 bytes."""
    pytest.importorskip("resource")
    program = (
        "from resource import *; from castle_sim.cli import main;"
        "setrlimit(RLIMIT_FSIZE, (2000, 2000)); main()"
    )
    return lambda *words: subprocess.run(
        [sys.executable, "-B", "-c", program, *words], capture_output=True, text=True
    )
