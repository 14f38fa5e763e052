"""The store of compiled code, on a toy package that compiles in a moment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from castle_sim.physics.solver import stepping
from castle_sim.physics.solver.caching import _Entries, sources_of

ENTRY = "from castle_sim.physics.solver.compiling import entry_point\n"
TOY = {
    "__init__.py": "",
    "units.py": "G = 10",
    "rigid.py": f"{ENTRY}from toy.units import G\n@entry_point\ndef weight(mass): return mass * G",
    "soft.py": f"{ENTRY}from . import (\nunits, # ()\n  tuning)\n@entry_point\ndef sag(): return tuning.K",
    "tuning.py": "K = 3",
}
PROGRAM = """
from toy.rigid import weight
from toy.soft import sag
print(weight(2), sag(), len(weight.stats.cache_misses), len(sag.stats.cache_misses))
"""


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in TOY.items():
        (tmp_path / "toy" / name).write_text(text)
    return tmp_path


def run(folder, copies=1):
    """Each copy's two results, and whether it compiled each entry point."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(folder)!r}){PROGRAM}"]
    started = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(copies)]
    return [tuple(map(int, process.communicate()[0].split())) for process in started]


def cached(folder):
    return sorted(path for path in (folder / "cache").rglob("*") if path.is_file())


@pytest.mark.slow
def test_an_edit_compiles_only_what_depends_on_it_and_leaves_nothing_stale(toy):
    assert run(toy) == [(20, 3, 1, 1)]
    (toy / "toy/tuning.py").write_text("K = 4")
    assert run(toy) == [(20, 4, 0, 1)]
    (toy / "toy/units.py").write_text("G = 11")
    assert run(toy) == [(22, 4, 1, 1)]
    assert len(cached(toy)) == 2


@pytest.mark.slow
def test_several_processes_at_once_mend_a_damaged_cache(toy):
    run(toy)
    first, second = cached(toy)
    first.write_bytes(first.read_bytes()[:2000])
    second.write_bytes(second.read_bytes().replace(b"ELF", b"FEL") + b"\0")
    assert [results[:2] for results in run(toy, copies=3)] == [(20, 3)] * 3
    assert (run(toy), cached(toy)) == ([(20, 3, 0, 0)], [first, second])


def test_an_entry_that_is_cut_or_changed_anywhere_is_not_loaded(tmp_path):
    entries = _Entries(tmp_path, "toy.weight", "build")
    entries.save("key", ["code"])
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    assert (entries.load("key"), entries.load("another key")) == (["code"], None)
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert entries.load("key") is None


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    entries = _Entries(tmp_path / "gone", "toy.weight", "build")
    entries.save("key", ["code"])
    assert entries.load("key") is None


@pytest.mark.slow
@pytest.mark.parametrize("read_only", ["/toy/", "/"], ids=["package", "package and home"])
def test_a_read_only_install_uses_the_cache_beside_it(toy, read_only):
    def results(program):
        environment = os.environ | {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(toy / "home")}
        return subprocess.check_output([sys.executable, "-Bc", program], cwd=toy, env=environment).split()

    # Numba tries a folder with a temporary file. Permissions would not stop a test that runs as root.
    locked = f"""
import tempfile
def refuse(dir, usual=tempfile.TemporaryFile):
    if {read_only!r} in dir:
        raise PermissionError
    return usual(dir=dir)
tempfile.TemporaryFile = refuse{PROGRAM}"""
    assert results(PROGRAM) == [b"20", b"3", b"1", b"1"]
    assert results(locked) == [b"20", b"3", b"0", b"0"]
    (toy / "toy/tuning.py").write_text("K = 4")
    assert results(locked) == [b"20", b"4", b"0", b"1"]


def test_the_solver_depends_on_its_kernels_and_the_units():
    kernels = set(Path(stepping.__file__).parent.glob("*.py"))
    sources = set(sources_of(stepping.__name__))
    assert {path.name for path in kernels - sources} == {
        "world.py",
        "zones.py",
        "regrouping.py",
        "neighbours.py",
    }
    of_the_air = {"forces.py", "impulses.py", "state.py", "survey.py"}
    assert {path.name for path in sources - kernels} == {"units.py", *of_the_air}
