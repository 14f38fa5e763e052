import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.batch import EvaluationError, evaluate
from castle_sim.errors import InputError
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.process import TaskFailure
from tests.batch.helpers import QUICK, write_record


@pytest.fixture(scope="module", autouse=True)
def no_workers_left():
    yield
    WARM.stop()


def timeless(results):
    return [replace(result, wall_s=0.0) for result in results]


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_results_are_those_of_single_runs_in_order(jobs):
    scenarios = [QUICK, QUICK | {"stock": {"friction": 0.7}}]
    found = castle_sim.evaluate(scenarios, seeds=np.array([5, 1, 3]), jobs=jobs)
    alone = [castle_sim.shake(scenario | {"seed": seed}) for scenario in scenarios for seed in (5, 1, 3)]
    assert timeless(found) == timeless(alone)
    assert found.by_scenario["scenario 2"][1] is found[4]
    columns = found.columns()
    assert {len(column) for column in columns.values()} == {6}
    assert (columns["scenario"][2:4], columns["seed"][2:4]) == (["scenario 1", "scenario 2"], [3, 5])
    assert columns["collapse_peak_g"] == [result.collapse and result.collapse.peak_g for result in alone]


@pytest.mark.parametrize(("event", "column"), [("stand", "peak_g"), ("carry", "phase"), ("pull", "freed")])
def test_every_event_with_the_scenarios_own_seed(event, column):
    found = evaluate("karigoya", event=event, overrides={"seed": 7}, record=True, jobs=1)
    alone = getattr(castle_sim, event)(castle_sim.load("karigoya", {"seed": 7}))
    assert timeless(found) == timeless([alone])
    assert (found.columns()[column], list(found.by_scenario)) == ([getattr(alone, column)], ["karigoya.yaml"])
    assert found[0].replay is not None


def test_a_warm_worker_plays_the_record_as_it_is_now(tmp_path):
    scenario = QUICK | {"shake": {"record": str(tmp_path / "wave.csv")}}
    for frequency in (2, 5):
        write_record(tmp_path / "wave.csv", frequency)
        assert timeless(evaluate(scenario, jobs=1)) == timeless([castle_sim.shake(scenario)])


def test_dicts_by_name_are_varied():
    found = evaluate(
        {"shake": QUICK, "cap": "karigoya"},
        event="stand",
        seconds=0.1,
        vary={"hand": "perfect,shaky"},
        jobs=1,
    )
    assert list(found.by_scenario) == [
        f"{name} hand={hand}" for name in ("shake", "cap") for hand in ("perfect", "shaky")
    ]
    alone = castle_sim.stand(castle_sim.load("karigoya", {"hand": "shaky"}), 0.1)
    assert timeless(found[3:]) == timeless([alone])


def test_the_name_of_a_single_scenario_is_kept_when_it_is_varied():
    found = evaluate({"cap": "karigoya"}, event="stand", seconds=0.1, vary={"hand": ["shaky"]}, jobs=1)
    assert list(found.by_scenario) == ["cap hand=shaky"]


@pytest.mark.parametrize("scenario", ["karigoya", {"castle": {"storeys": 0}}])
def test_a_single_scenario_with_no_given_name_is_known_by_its_varied_values(scenario):
    found = evaluate(scenario, event="stand", seconds=0.1, vary={"hand": ["shaky"]}, jobs=1)
    assert list(found.by_scenario) == ["hand=shaky"]


@pytest.mark.parametrize(
    ("scenarios", "message"),
    [
        ({"castel": {"storeys": 2}}, "Did you mean castle"),
        ({"tall": {"castel": {"storeys": 2}}}, "Scenario 'tall': .*Did you mean castle"),
    ],
)
def test_a_slip_is_told_of_whether_or_not_the_dict_has_names(scenarios, message):
    with pytest.raises(InputError, match=message):
        evaluate(scenarios)


def test_a_notebook_shows_a_table_in_which_names_stay_text():
    markup = evaluate({"<i>a": castle_sim.load(QUICK)}, range(2), jobs=1)._repr_html_()
    assert "<table>" in markup and "2 shake runs of 1 scenario" in markup
    assert "&lt;i&gt;a" in markup and "<i>" not in markup


def test_a_failed_run_is_raised_with_the_others_results(monkeypatch):
    def run_tasks(function, tasks, **_):
        for task in tasks:
            yield task, TaskFailure("hung", "it made no progress") if task[1] == 1 else function(task)

    monkeypatch.setattr("castle_sim.batch.evaluation.run_tasks", run_tasks)
    with pytest.raises(EvaluationError, match=r"1 of 3 runs failed.*seed 1: it made no progress") as failed:
        evaluate(QUICK, range(3))
    assert [result.seed for result in failed.value.finished] == [0, 2]


def test_ctrl_c_stops_the_workers_and_the_next_call_starts_others():
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(QUICK, jobs=1, progress=interrupt)
    assert WARM.take() is None
    assert len(evaluate(QUICK, jobs=1)) == 1


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_leaves_no_process(tmp_path):
    (tmp_path / "script.py").write_text(
        "import castle_sim\nfrom castle_sim.parallel.pool import WARM\n"
        "print(castle_sim.evaluate('karigoya', event='stand', seconds=0.1)[0].verdict)\n"
        "print(WARM._workers[0]._process.pid)"
    )
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True
    )
    verdict, pid = done.stdout.split()
    assert (verdict, done.stderr) == ("stands", "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"seeds": 20}, r"such as range\(20\)"),
        ({"seeds": []}, "seeds is empty"),
        ({"seeds": [1, -1]}, "-1 is not allowed"),
        ({"seeds": [0.5]}, "0.5 is not allowed"),
        ({"seeds": [3, 3]}, "3 is listed twice"),
        ({"seeds": range(10**30)}, "limit is 10,000,000 runs"),
        ({"jobs": 2.0}, "whole number"),
        ({"event": "shak"}, "Did you mean shake"),
        ({"scenarios": [QUICK, {"sead": 1}]}, "Scenario 2 of 2: sead"),
        ({"scenarios": 3}, "not a int"),
        ({"overrides": {"shake.frequency_hz": 50, "step_ms": 10}}, "scenario, seed 0: .*too long"),
    ],
)
def test_bad_input(asked, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"scenarios": QUICK, "jobs": 1} | asked)
