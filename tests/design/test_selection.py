"""The checks under other physics, and how they choose the winner."""

import json
from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Tower
from castle_sim.design import store, tasks, wording
from castle_sim.design.budget import Budget, Spent
from castle_sim.design.genome import Genome, Group, Storey
from castle_sim.design.population import Entry, Population
from castle_sim.design.problem import CheckEnding, FinalistCheck, Physics, Problem, physics_for_checks
from castle_sim.design.search import SearchRun
from castle_sim.design.tasks import CheckTask, TaskRunner
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG

BENDING, RIGID, BULLET = Physics("native", True), Physics("native", False), Physics("bullet", False)
RIGID_CARDS = castle_sim.load({"bending": False, "stock": {"friction": 0.6, "table_friction": 0.5}})
PROBLEM = replace(Problem.of("heki=2", "strongest", 1, None, RIGID_CARDS), checked_with=(BULLET, BENDING))


def tent(lean_deg):
    return Genome((Storey((), (Group(Kind.HEKI),), lean_deg * DEG),))


def chosen(monkeypatch, endings, cpu_s=0.0):
    """The findings of a search that has bred three tents, whose checks end as given by lean and physics."""
    asked = []

    def ending(self, design, check):
        asked.append((round(design.storeys[0].lean / DEG), check.physics))
        return endings.get(asked[-1], CheckEnding.PASSED)

    monkeypatch.setattr(TaskRunner, "_ending", ending)
    entries = [Entry(tent(lean), 0, 0.08, [lean / 100] * 6) for lean in (30, 25, 20)]
    population = Population(PROBLEM, entries, Spent(cpu_s=cpu_s, evaluated=3))
    run = SearchRun(population, Budget(None, 1.0, 3), 1, None, 1, None, lambda _: None, lambda _: None)
    run.breed()
    return run.finish(), asked, population


@pytest.mark.parametrize("goal", ["strongest", "tallest", "load"])
def test_cards_that_bend_are_checked_with_cards_that_bend(goal):
    problem = Problem.of("heki=8,gamen=2", goal, None if goal == "tallest" else 1, None, castle_sim.load({}))
    assert physics_for_checks(problem.goal, problem.scenario, print) == (BENDING,)


def test_a_finalist_that_fails_gives_way_and_is_spared_the_dearer_check(monkeypatch):
    found, asked, _ = chosen(monkeypatch, {(30, BULLET): CheckEnding.UNBUILDABLE})
    assert found.best.in_search == 0.25 and asked == [(30, BULLET), (25, BULLET), (25, BENDING)]
    assert [check.asked for check in found.best.checks] == [0.2, 0.15]
    (loser,) = json.loads(json.dumps(found.to_dict()))["passed_over"]
    assert loser["in_search"] == 0.3 and loser["checks"][0]["ending"] == "unbuildable"
    assert "passed over: on PyBullet, it did not stand" in list(wording.checks(found))[-1]
    assert not list(wording.notes(found))


def test_a_check_that_did_not_finish_is_no_veto_and_is_told(monkeypatch):
    found, _, _ = chosen(monkeypatch, {(30, BENDING): CheckEnding.UNFINISHED})
    assert found.best.in_search == 0.3 and "did not finish" in next(wording.notes(found))


def test_if_all_fail_the_one_that_got_furthest_wins_with_a_warning(monkeypatch):
    found, _, _ = chosen(
        monkeypatch, dict.fromkeys([(30, BULLET), (25, BENDING), (20, BULLET)], CheckEnding.FELL)
    )
    assert found.best.in_search == 0.25 and "No finalist passed" in list(wording.notes(found))[-1]


def test_with_no_time_left_only_the_first_finalist_is_checked(monkeypatch):
    found, asked, _ = chosen(monkeypatch, {(30, BULLET): CheckEnding.FELL}, cpu_s=60.0)
    assert asked == [(30, BULLET)] and found.best.in_search == 0.3
    assert "did not hold at 0.240 g" in next(wording.notes(found))


def test_checks_are_saved_with_the_search(monkeypatch, tmp_path):
    _, _, population = chosen(monkeypatch, {(30, BULLET): CheckEnding.FELL})
    store.SearchFiles(tmp_path / "a.yaml").save(population)
    resumed = store.SearchFiles(tmp_path / "a.yaml").resumed(PROBLEM, lambda _: None)
    assert resumed.entries == population.entries and resumed.ranked()[0].design == tent(25)


@pytest.mark.parametrize(
    ("cpu_minutes", "ending"), [(1.0, CheckEnding.UNFINISHED), (5.0, CheckEnding.PASSED)]
)
def test_only_a_larger_budget_tries_an_unfinished_check_again(monkeypatch, cpu_minutes, ending):
    endings = {(30, BENDING): CheckEnding.UNFINISHED}
    _, _, population = chosen(monkeypatch, endings, cpu_s=60.0)
    endings.clear()
    later = SearchRun(
        population, Budget(None, cpu_minutes, 3), 1, None, 1, None, lambda _: None, lambda _: None
    )
    later.breed()
    assert [check.ending for check in later.finish().best.checks] == [CheckEnding.PASSED, ending]


@pytest.mark.parametrize(("asked", "ending"), [(0.2, CheckEnding.PASSED), (0.32, CheckEnding.FELL)])
def test_the_brief_shake_agrees_with_the_whole_one(asked, ending):
    worker, tower = TaskRunner(replace(PROBLEM, goal=replace(PROBLEM.goal, levels=3))), Tower(3, "roof")
    assert 0.2 < worker(tasks.FinalTest(tower, 0)).readings[90.0] < 0.32
    assert worker(CheckTask(tower, FinalistCheck(RIGID, 0, 90.0, asked), 600.0)).ending is ending


@pytest.mark.parametrize(("speed", "ending"), [(0.0, CheckEnding.PASSED), (1.0, CheckEnding.UNBUILDABLE)])
def test_a_castle_that_is_still_falling_once_it_is_built_has_not_stood(monkeypatch, speed, ending):
    def set_up_in_motion(scenario):
        stage = set_up(scenario)
        stage.world.move(0, stage.poses()[0], np.array([speed, speed, 0, 0, 0, 0]))
        return stage

    monkeypatch.setattr(tasks, "set_up", set_up_in_motion)
    assert TaskRunner(PROBLEM)(CheckTask(tent(25), FinalistCheck(RIGID, 0, 0.0, 0.0), 600.0)).ending is ending


def test_a_check_is_given_up_when_its_time_is_out():
    assert (
        TaskRunner(PROBLEM)(CheckTask(tent(25), FinalistCheck(RIGID, 0, 0.0, 0.1), 0.0)).ending
        is CheckEnding.UNFINISHED
    )


@pytest.mark.parametrize(("trial_cpu_s", "evaluated"), [(0.1, 3), (10.0, 1)])
def test_breeding_leaves_time_to_test_a_castle_that_is_dear(monkeypatch, trial_cpu_s, evaluated):
    monkeypatch.setattr(TaskRunner, "__call__", lambda *_: tasks.TaskResult())
    leader = Entry(tent(30), 0, 0.08, [0.3] * 6, cpu_s=trial_cpu_s)
    population = Population(PROBLEM, [leader], Spent(cpu_s=10.0, evaluated=1))
    SearchRun(population, Budget(None, 1.0, 3), 0, None, 1, None, lambda _: None, lambda _: None).breed()
    assert population.spent.evaluated == evaluated


@pytest.mark.parametrize(
    ("budget", "cpu_s"),
    [((10, None, None), 120), ((60, 20, None), 240), ((1, None, None), 60), ((None, None, 5), 60)],
)
def test_a_check_has_a_fifth_of_the_budget_and_a_minute_at_least(budget, cpu_s):
    assert Budget.of(*budget).check_cpu_s == pytest.approx(cpu_s)
