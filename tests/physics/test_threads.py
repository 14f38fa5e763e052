import threading
import time

import pytest

import castle_sim
from castle_sim.cancelling import Cancelled, cancelled_by, stop_if_cancelled
from castle_sim.errors import InputError
from castle_sim.physics.threads import share_out, thread_count
from castle_sim.simulation import weakest

PATIENCE = 20  # s


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("CASTLE_SIM_THREADS", "2")


def on_each_thread(callers, others):
    """Two tasks that cannot both go to one thread."""
    caller, both_began = threading.current_thread(), threading.Barrier(2, timeout=PATIENCE)

    def task():
        both_began.wait()
        return callers() if threading.current_thread() is caller else others()

    return [task, task]


def until_cancelled(endings):
    try:
        for _ in range(100 * PATIENCE):
            stop_if_cancelled()
            time.sleep(0.01)
    except Cancelled:
        endings.append("cancelled")
        raise


def test_tasks_run_at_once_and_share_nothing_out_themselves():
    assert share_out(on_each_thread(thread_count, thread_count)) == [1, 1]
    assert thread_count() == 2


def test_answers_keep_the_order_of_their_tasks():
    assert share_out([lambda: time.sleep(0.05) or 0, lambda: 1, lambda: 2]) == [0, 1, 2]


def test_an_error_on_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        share_out(on_each_thread(lambda: 1, lambda: 1 / 0))


def test_ctrl_c_ends_the_other_threads_before_it_goes_on():
    def interrupted():
        raise KeyboardInterrupt

    endings = []
    with pytest.raises(KeyboardInterrupt):
        share_out(on_each_thread(interrupted, lambda: until_cancelled(endings)))
    assert endings == ["cancelled"]


def test_a_caller_that_only_waits_can_be_cancelled():
    flag, endings = threading.Event(), []
    with cancelled_by(flag), pytest.raises(Cancelled):
        share_out(on_each_thread(flag.set, lambda: until_cancelled(endings)))
    assert endings == ["cancelled"]


def test_directions_give_one_result_on_any_number_of_threads(monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("CASTLE_SIM_THREADS", threads)
        weakest._memo.cache_clear()
        blown = castle_sim.blow("karigoya", until_verdict=True)
        found.append((blown.direction_deg, blown.collapse, castle_sim.check("karigoya").to_dict()))
    assert found[0] == found[1]


def test_a_bad_number_of_threads_is_named(monkeypatch):
    monkeypatch.setenv("CASTLE_SIM_THREADS", "many")
    with pytest.raises(InputError, match="CASTLE_SIM_THREADS is 'many'"):
        thread_count()
