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
main(sys.argv[1:], standalone_mode=False)
print(*sys.modules)
"""


def words_printed(command, folder):
    prepare(bending=True)
    return set(
        subprocess.check_output(
            [sys.executable, "-c", PROGRAM, *command.split()], cwd=folder, text=True
        ).split()
    )


@pytest.mark.slow
def test_a_shake_imports_no_slow_library_that_it_can_do_without(tmp_path):
    printed = words_printed("shake tower.yaml --duration 0.1", tmp_path)
    assert "STANDS" in printed
    assert SLOW & printed == set()


@pytest.mark.slow
def test_a_page_takes_its_player_from_trimesh_without_importing_it(tmp_path):
    printed = words_printed("export tower.yaml -o tower.html", tmp_path)
    assert "jinja2" in printed and "trimesh" not in printed


LATER_RUNS = """
import castle_sim
from castle_sim.physics.flexible import renewal, stepping
from castle_sim.physics.solver import neighbours
from castle_sim.simulation.solvers import load_solvers

entries = renewal.renew, stepping.advance, neighbours.link_overlapping
load_solvers(True)
print([len(entry.signatures) for entry in entries])
parts = [{"tower": {}}, {"tower": {"at_mm": [500, 0]}}, {"colonnade": {"at_mm": [1000, 0]}}]
shake = {"motion": "sine", "duration_s": 0.5, "direction_deg": 0}
castle_sim.shake({"castle": {"parts": parts}, "shake": shake}, until_verdict=True)
print([len(entry.signatures) for entry in entries])
"""


@pytest.mark.slow
def test_the_first_load_leaves_nothing_for_a_larger_table_to_compile():
    assert subprocess.check_output([sys.executable, "-c", LATER_RUNS], text=True) == "[1, 1, 1]\n" * 2
