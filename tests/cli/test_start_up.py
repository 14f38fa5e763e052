"""What a plain run leaves unimported. How long it takes is for benchmarks/waits.py to say."""

import subprocess
import sys

import pytest

from castle_sim.physics.engines import prepare

SLOW = {"fpdf", "jinja2", "matplotlib", "PIL", "pybullet", "pyglet", "trimesh"}
SLOW |= {f"scipy.{part}" for part in ("fft", "linalg", "optimize", "signal", "sparse", "spatial", "special")}
SLOW |= {"numba.np.arraymath"}  # Numba imports it only when it gets ready to compile.
PROGRAM = """
import sys
from castle_sim.cli import main
main(["shake", "tower.yaml", "--duration", "0.1"], standalone_mode=False)
print(*sys.modules)
"""


@pytest.mark.slow
def test_a_shake_imports_no_slow_library_that_it_can_do_without(tmp_path):
    prepare(bending=True)
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
    assert "STANDS" in printed
    assert SLOW & set(printed.split()) == set()
