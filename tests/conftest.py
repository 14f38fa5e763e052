import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(params=["native", "bullet"])
def engine(request):
    if request.param == "bullet" and importlib.util.find_spec("pybullet") is None:
        pytest.skip("PyBullet is not installed")
    return request.param


@pytest.fixture(scope="session")
def records():
    """Real earthquakes. They are other people's data, so they are kept outside the project."""
    folder = Path(os.environ.get("CASTLE_SIM_RECORDS", Path(__file__).parents[2] / "shared" / "records"))
    if not folder.is_dir():
        pytest.skip(f"no real records at {folder}; CASTLE_SIM_RECORDS names their folder")
    return folder
