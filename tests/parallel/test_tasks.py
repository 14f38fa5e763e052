import itertools
import os
import signal
from contextlib import closing

import pytest

from castle_sim.errors import InputError
from castle_sim.parallel import pool
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.process import TaskFailure
from castle_sim.parallel.tasks import run_tasks
from tests.parallel.chores import fail_to_prepare, hang, has_no_input, misbehave, work_hard


@pytest.mark.slow
def test_failures_are_reported_and_the_rest_go_on():
    tasks = [1, "raise", "crash", 2, "hang", "refuse", "slow", "print", "threads", 3]
    found = dict(run_tasks(misbehave, tasks, jobs=2, timeout=1))
    assert found.pop("raise") == TaskFailure("raised", "ZeroDivisionError: by zero")
    assert found.pop("refuse") == TaskFailure("refused", "Not allowed.")
    assert found.pop("crash").kind == "crashed"
    assert found.pop("hang").kind == "hung"
    assert found == {1: 1, 2: 2, 3: 3, "slow": "slow", "print": "print", "threads": "1"}


def test_a_crash_that_does_not_repeat_is_not_a_failure(tmp_path):
    marker = tmp_path / "crashed"
    assert list(run_tasks(misbehave, [marker], jobs=1)) == [(marker, marker)]


def test_few_tasks_are_taken_ahead():
    endless = itertools.count()
    with closing(run_tasks(misbehave, endless, jobs=2)) as results:
        assert len(list(itertools.islice(results, 50))) == 50
    assert next(endless) <= 54


def test_closing_stops_a_busy_worker():
    with closing(run_tasks(misbehave, ["pid", "hang"], jobs=1)) as results:
        _, pid = next(results)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_worker_that_cannot_start_stops_the_run():
    with pytest.raises(InputError, match="could not start: RuntimeError: no solver"):
        list(run_tasks(misbehave, [1], jobs=1, prepare=fail_to_prepare))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"jobs": 0}, "jobs: 0 is not allowed"),
        ({"timeout": float("nan")}, "timeout is nan"),
        ({"scheduler": " "}, "address is empty"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        list(run_tasks(misbehave, [1], **settings))


def test_a_warm_worker_takes_another_function_and_a_dead_one_is_replaced():
    def run(function, task):
        return dict(run_tasks(function, [task], jobs=1, stay_warm=True))[task]

    WARM.stop()
    pid = run(misbehave, "pid")
    assert (run(len, "pid"), run(misbehave, "pid")) == (3, pid)
    os.kill(pid, signal.SIGKILL)
    replacement = run(misbehave, "pid")
    assert replacement != pid
    WARM.stop()
    with pytest.raises(ProcessLookupError):
        os.kill(replacement, 0)


def test_a_workers_requests_do_not_come_by_standard_input():
    """On Windows, importing NumPy would hang."""
    assert list(run_tasks(has_no_input, [0], jobs=1)) == [(0, True)]


@pytest.mark.slow
def test_a_worker_that_hangs_as_it_starts_is_given_up_and_one_that_compiles_is_not(monkeypatch):
    monkeypatch.setattr(pool, "START_TIMEOUT", 2.0)
    with pytest.raises(InputError, match="could not start: it made no progress for 2 s"):
        list(run_tasks(misbehave, [1], jobs=1, prepare=hang))
    assert list(run_tasks(misbehave, [1], jobs=1, prepare=work_hard)) == [(1, 1)]
