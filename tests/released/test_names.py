"""Whatever a program could import from release 0.1.0."""

import importlib
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.shapes import card_shape
from castle_sim.released.moves import MODULES, NAMES


def test_every_released_name_imports():
    # In a process of its own, because the first import of OpenGL settles how it finds a display.
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("missing.py")], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_table_holds_only_released_modules():
    lines = (Path(__file__).parent / "samples/names-0.1.0.txt").read_text("utf-8").splitlines()
    assert {f"castle_sim.{module}" for module in (*MODULES, *NAMES)} <= {line.split()[0] for line in lines}


def test_the_table_hides_no_module_of_today():
    root = Path(castle_sim.__file__).parent
    stems = [root.joinpath(*module.split(".")) for module in MODULES]
    assert [
        stem for stem in stems if stem.with_suffix(".py").exists() or (stem / "__init__.py").exists()
    ] == []


def test_a_released_name_is_todays_own_object():
    from castle_sim.batch.crew import Crew
    from castle_sim.viewer.camera import Camera

    from castle_sim.simulation.events import Shake, ShakeScript

    assert Crew is importlib.import_module("castle_sim.parallel.pool").WorkerPool
    assert Camera is importlib.import_module("castle_sim.viewer.scene.camera").Camera
    assert Shake is ShakeScript
    assert pickle.loads(b"ccastle_sim.viewer.camera\nCamera\n.") is Camera


@pytest.mark.parametrize(
    "program",
    [
        "import castle_sim.motion.readers.peer; castle_sim.motion.readers.peer.read_peer",
        "from castle_sim.motion.readers import *; read_record, UNITS",
        "from castle_sim.batch.workers import *; Failure, heartbeat, run_tasks, usable_cores",
        "import castle_sim.validation.castles; from castle_sim.simulation.validation import castles; "
        "castles.el_centro_cases",
        "from castle_sim.viewer import camera; camera.Camera",
    ],
)
def test_each_way_of_importing_works_in_a_new_program(program):
    subprocess.run([sys.executable, "-c", program], check=True)


def test_what_was_never_released_is_refused_as_usual():
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("castle_sim.motion.readers.mseed")
    with pytest.raises(ImportError, match="cannot import name 'Camra'"):
        from castle_sim.viewer.camera import Camra  # noqa: F401
    with pytest.raises(ImportError, match="cannot import name 'Shaek'"):
        from castle_sim.simulation.events import Shaek  # noqa: F401


def test_a_module_that_lost_a_name_keeps_its_source():
    events = importlib.import_module("castle_sim.simulation.events")
    assert "def shake(" in inspect.getsource(events)
    assert "def shake(" in events.__loader__.get_source(events.__name__)


def test_work_in_the_background_gives_a_future_or_a_thread():
    from castle_sim.viewer.background import in_background, start_thread

    assert in_background(lambda: 7).result(60) == 7
    assert isinstance(in_background(lambda: 1 / 0).exception(60), ZeroDivisionError)
    done = []
    start_thread(lambda: done.append(True)).join()
    assert done


def test_crossed_cards_are_counted():
    from castle_sim.simulation.validation.collapses import crossed_cards

    shapes = [card_shape(castle_sim.Kind.HEKI, castle_sim.load({}).to_stock())] * 2
    rotations = np.array([np.eye(3), [[1, 0, 0], [0, 0, -1], [0, 1, 0]]], float)
    for height, crossed in ((0.1, 1), (0.3, 0)):
        poses = castle_sim.Poses(np.array([[0, 0, 0.1], [0.01, 0, height]]), rotations)
        assert crossed_cards(shapes, poses) == crossed
