"""Ctrl-C at chosen points of start-up, where Python's own handling would print a traceback."""

import subprocess
import sys

import pytest

START = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def press(): signal.raise_signal(signal.SIGINT)
{setting_up}
from castle_sim.__main__ import run
run()
"""
IN_AN_IMPORT = """
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            {action}
sys.meta_path.insert(0, Finder())
"""
# Some libraries do this to whatever is raised while they load.
DISGUISED = "try: press()\n            except KeyboardInterrupt: raise ImportError"
SWALLOWED = "try: press()\n            except BaseException: pass"
IN_A_FINALISER = """
import castle_sim.cli.events as events
class Doomed:
    def __del__(self): press()
load_solver = events.load_solver
events.load_solver = lambda *given: (Doomed() and None, load_solver(*given))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting_up",
    [
        IN_AN_IMPORT.format(module="castle_sim.interrupts", action="press()"),
        IN_AN_IMPORT.format(module="click", action="press()"),
        IN_AN_IMPORT.format(module="numpy", action=DISGUISED),
        IN_AN_IMPORT.format(module="numpy", action=SWALLOWED),
        # NumPy's own extension imports this while it loads.
        IN_AN_IMPORT.format(module="numpy.exceptions", action="press()"),
        IN_A_FINALISER,
    ],
    ids=["first import", "click", "disguised", "swallowed", "extension", "finaliser"],
)
def test_ctrl_c_stops_the_command_quietly(setting_up, tmp_path):
    (scenario := tmp_path / "own.yaml").write_text("castle: {storeys: 9}")
    program = START.format(setting_up=setting_up)
    command = [sys.executable, "-c", program, "stand", str(scenario), "--seconds", "60"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr.splitlines()[-1]) == (130, "", "Stopped.")
    assert "Traceback" not in done.stderr


# This hash takes hours, and hears no signal.
IN_COMPILED_CODE = """
import hashlib, pathlib, threading
import castle_sim.cli.events as events
from castle_sim.files import writing
def stuck(*given):
    with writing(pathlib.Path("out.csv")) as scratch:
        scratch.write_text("half")
        threading.Timer(0.1, press).start()
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 640)
events.load_solver = stuck
"""


def test_ctrl_c_does_not_wait_for_compiled_code_and_leaves_no_scratch_file(tmp_path):
    command = [sys.executable, "-c", START.format(setting_up=IN_COMPILED_CODE), "stand", "antei"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=tmp_path, timeout=120)
    assert (done.returncode, done.stderr.splitlines()[-1], list(tmp_path.iterdir())) == (130, "Stopped.", [])
