"""Jobs, and cancelling them."""

import threading

import pytest

import castle_sim
from castle_sim.cancelling import Cancelled, stop_if_cancelled
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.strength import strength
from castle_sim.viewer.background import Job, cancel_jobs
from castle_sim.viewer.editing import study
from castle_sim.viewer.editing.document import CastleDocument


def held_job(work):
    """A job that has begun, and the event that lets it go on to its work."""
    begun, go = threading.Event(), threading.Event()
    job = Job(lambda: (begun.set(), go.wait(60), work())[-1])
    assert begun.wait(60)
    return job, go


def checked_answer():
    stop_if_cancelled()
    return 42


def test_a_job_hands_over_its_error():
    with pytest.raises(ZeroDivisionError):
        Job(lambda: 1 / 0).result()


def test_cancelling_stops_one_job_and_no_other_work():
    (dropped, go), (kept, go_too) = held_job(checked_answer), held_job(checked_answer)
    dropped.cancel()
    go.set()
    go_too.set()
    with pytest.raises(Cancelled):
        dropped.result()
    assert kept.result() == checked_answer() == 42


def test_closing_cancels_every_job():
    held = [held_job(checked_answer) for _ in range(2)]
    cancel_jobs()
    for job, go in held:
        go.set()
        with pytest.raises(Cancelled):
            job.result()


def test_an_outdated_draft_is_not_measured(monkeypatch):
    go = threading.Event()
    monkeypatch.setattr(study, "set_up", lambda scenario: go.wait(60) and set_up(scenario))
    studies = study.Studies()
    old, new = (studies.of(CastleDocument(castle_sim.load("karigoya")).draft) for _ in range(2))
    go.set()
    old.wait()
    new.wait()
    assert (old.strength, old.problem) == (None, None) and new.strength.stands


@pytest.mark.parametrize("kind", ["building", "strength", "bot's turn"])
def test_each_kind_of_long_work_looks_at_the_flag(kind):
    scenario = castle_sim.load("karigoya")
    stage, game = set_up(scenario), castle_sim.Game.new("siote", "bot,bot")
    works = {
        "building": lambda: set_up(scenario),
        "strength": lambda: strength(stage.castle),
        "bot's turn": game.play_bot,
    }
    job, go = held_job(works[kind])
    job.cancel()
    go.set()
    with pytest.raises(Cancelled):
        job.result()
