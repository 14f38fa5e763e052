import subprocess

import pytest

from castle_sim.simulation import solvers


@pytest.fixture
def children(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setenv("CASTLE_SIM_THREADS", "2")
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **options: started.append(start(*given, **options)) or started[-1]
    )
    return started


def compiling_for_paper(then=lambda: None):
    return lambda on_compile, bending=False: bending and (on_compile(), then())


@pytest.mark.slow
@pytest.mark.parametrize("rigid_too", [False, True])
def test_the_rigid_solver_is_compiled_beside_the_default_one_if_both_are_needed(
    children, monkeypatch, rigid_too
):
    monkeypatch.setattr(solvers, "prepare", compiling_for_paper())
    solvers.load_solvers(True, rigid_too=rigid_too)
    assert [child.returncode for child in children] == [0] * rigid_too


def test_ctrl_c_ends_that_compilation_too(children, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(solvers, "prepare", compiling_for_paper(interrupt))
    with pytest.raises(KeyboardInterrupt):
        solvers.load_solvers(True, rigid_too=True)
    assert children[0].wait(10) != 0
