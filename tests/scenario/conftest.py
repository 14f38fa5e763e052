import math
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    """Write text or bytes to a file, and give its name."""

    def write(content, name="s.yaml"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def write_record(write):
    """Write two seconds of a sine as a PEER record."""

    def write_record(name, peak_g=0.25):
        header = "PEER NGA STRONG MOTION DATABASE RECORD\nTest, 1/1/2000, Table, 180\n"
        header += "ACCELERATION TIME SERIES IN UNITS OF G\nNPTS=  201, DT= .0100 SEC\n"
        return write(
            header + "\n".join(f"{peak_g * math.sin(math.tau * i / 100):.6E}" for i in range(201)), name
        )

    return write_record


@pytest.fixture
def sample():
    return Path(__file__).parent / "samples" / "version-1.yaml"
