"""Whole searches, of the smallest castles. benchmarks/design.py measures real ones."""

import json
import shutil
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cancelling import Cancelled, cancelled_by
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Tower
from castle_sim.cli.long_runs import design
from castle_sim.design import refining, store, tasks, wording
from castle_sim.design.findings import Measurement
from castle_sim.design.goals import Strongest, Tallest
from castle_sim.design.population import Population, plain_towers
from castle_sim.design.problem import FinalistCheck, Physics, Problem
from castle_sim.design.search import SearchInterrupted
from castle_sim.design.tasks import CheckTask, TaskResult, TaskRunner, TrialTask
from castle_sim.errors import InputError
from castle_sim.games.designing import design_castle
from castle_sim.simulation.doubts import Luck, attempt

QUICK = {"levels": 1, "trials": 0, "jobs": 1}


@pytest.fixture(autouse=True)
def hurried(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(refining, "STARTS", 2)
    for goal in (Strongest, Tallest):
        for name, value in {"rounds": 2, "steps": 30, "leader_seeds": (1,)}.items():
            monkeypatch.setattr(goal, name, value)


@pytest.mark.parametrize(("trials", "seeds"), [(None, 2), (3, 3)])
def test_the_final_test_keeps_to_the_budget_unless_its_seeds_were_asked_for(monkeypatch, trials, seeds):
    monkeypatch.setattr(Strongest, "reading", lambda *_: 0.2)
    found = design_castle("heki=2", levels=1, cpu_minutes=1e-6, trials=trials, jobs=1, checks=0)
    assert found.best.fresh.bending and len(found.best.fresh.seeds) == seeds


def test_minutes_that_cannot_be_kept_to_are_refused_at_once():
    with pytest.raises(InputError, match=r"too short.*at least 0\.2"):
        design_castle("heki=2", levels=1, minutes=0.1, out="a.yaml")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("quick_trials", [0, 1])
def test_a_trial_that_would_overrun_the_minutes_is_dropped(monkeypatch, quick_trials):
    now, begun = [0.0], []

    def endless(self, task):
        begun.append(task)
        while len(begun) > quick_trials:
            now[0] += 1
            castle_sim.stop_if_cancelled()
        return TaskResult(task.design, 0.1, {0.0: 0.2})

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(TaskRunner, "__call__", endless)
    if quick_trials:
        found = design_castle("heki=2,small_yanegae=1", levels=1, minutes=1, jobs=1)
        assert found.is_cut_short and found.best.fresh is None and found.minutes == pytest.approx(1, abs=0.1)
        assert "Time ran out" in " ".join(wording.notes(found))
    else:
        with pytest.raises(InputError, match="time ran out"):
            design_castle("heki=2,small_yanegae=1", levels=1, minutes=1, jobs=1)
    assert 54 <= now[0] <= 60


def test_the_tallest_tower_that_bends_is_found_without_trying_them_all():
    problem = Problem.of(
        "heki=102,large_yanegae=18,small_yanegae=18", "tallest", None, None, castle_sim.load({})
    )
    population, tried = Population(problem), set()
    while trial := population.next_trial():
        tower = trial.design
        tried.add(tower)
        height, bears = problem.space.outline(problem.genome_of(tower)).height, tower.storeys <= 5
        population.add(trial, TaskResult(tower, height, {0.0: 0.05 * bears}))
    best = population.ranked()[0].design
    assert (best.storeys, best.cap) == (5, "karigoya") and len(tried) < len(plain_towers(problem)) / 2


def test_a_plain_tower_that_is_beaten_in_one_direction_is_tried_in_no_other(monkeypatch):
    problem = Problem.of("heki=8,large_yanegae=3", "strongest", 2, None, castle_sim.load({}))
    population, worker, tried = Population(problem), TaskRunner(problem), []
    monkeypatch.setattr(TaskRunner, "_built", lambda *_: SimpleNamespace(castle=SimpleNamespace(height=0.17)))
    for figure in (0.3, 0.2, 0.4):
        monkeypatch.setattr(Strongest, "reading", lambda *_, figure=figure: figure)
        trial = population.next_trial()
        outcome = worker(trial)
        population.add(trial, outcome)
        tried.append(len(outcome.readings))
    assert tried == [8, 1, 8]


@pytest.mark.parametrize(
    ("stock", "frictions"), [({}, [0.475, 0.3795, 0.534, 0.35]), ({"friction": 0.6}, [0.6] * 4)]
)
def test_trials_span_a_friction_that_is_not_known_and_a_check_has_the_least(monkeypatch, stock, frictions):
    problem, built = Problem.of("heki=2", "strongest", 1, None, castle_sim.load({"stock": stock})), []
    monkeypatch.setattr(tasks, "set_up", lambda scenario: built.append(scenario.stock.friction))
    monkeypatch.setattr(tasks, "is_sound", lambda *_: False)
    for earlier in range(3):
        TaskRunner(problem)(TrialTask(7, 0, Tower(0), earlier))
    TaskRunner(problem)(CheckTask(Tower(0), FinalistCheck(Physics("native", True), 0, 0.0, 0.1), 60.0))
    assert built == frictions and problem.space.stock.friction == min(frictions)


def test_a_search_from_when_cards_were_rigid_goes_on_with_them():
    shutil.copy(Path(__file__).parent / "samples/v1-revision-4.search.json", "a.search.json")
    for _ in range(2):
        notes = []
        found = design_castle("heki=5", evaluations=2, out="a.yaml", on_note=notes.append, **QUICK)
        assert "goes on with them" in notes[0] and notes[1].startswith("Going on")
        assert not found.scenario.bending and not castle_sim.load("a.yaml").bending


@pytest.mark.slow
def test_the_command_writes_a_scenario_that_takes_what_it_says():
    arguments = "--kit small_yanegae=1,heki=5 --levels 1 --evaluations 2 --trials 2 --checks 0 -j 1 --json"
    done = CliRunner().invoke(design, [*arguments.split(), "--seed", "4", "-o", "<b>.yaml"])
    found = json.loads(done.stdout)
    best, plain = found["best"], found["baseline"]
    assert found["evaluated"] == 2 and best["seeds"] == plain["seeds"] == [4, 5]
    assert plain["castle"] == {"storeys": 0} and best["strength_g"] > plain["strength_g"]
    assert found["gain"] == pytest.approx(best["strength_g"] / plain["strength_g"], abs=1e-3)
    weakest = castle_sim.load("<b>.yaml", {"shake.direction_deg": best["direction_deg"]})
    attempts = [attempt(weakest, 4 + number, Luck.of_attempt(number, 4)) for number in range(2)]
    runs = [castle_sim.shake(one, until_verdict=True) for one in attempts]
    assert np.mean([run.collapse.peak_g for run in runs]) == pytest.approx(best["strength_g"], abs=1e-3)
    page = Path("<b>.html").read_text("utf-8")
    assert page.count("<img") >= 3 and "<b>.yaml" not in page


@pytest.mark.slow
def test_the_tallest_is_taller_than_the_plain_tower_and_bears_its_figure():
    found = design_castle(
        "small_yanegae=1,heki=8", "tallest", bear_g=0.06, evaluations=3, trials=1, checks=0, jobs=1
    )
    assert found.baseline.levels == 1 and found.best.levels == 2 and found.gain > 1.8
    assert found.best.fresh.bore(0.06) == 1


def test_ctrl_c_keeps_the_best_and_the_search_goes_on_as_if_unbroken():
    def press(progress):
        if progress.evaluated == 1:
            raise KeyboardInterrupt

    with pytest.raises(SearchInterrupted) as stop:
        design_castle("heki=5", evaluations=2, out="a.yaml", progress=press, **QUICK)
    assert stop.value.findings.best.fresh is None and "not been tested" in Path("a.html").read_text("utf-8")
    assert castle_sim.load("a.yaml").to_dict() == stop.value.findings.scenario.to_dict()
    notes = []
    resumed = design_castle("heki=5", evaluations=2, out="a.yaml", on_note=notes.append, **QUICK)
    assert notes[-1].startswith("Going on") and resumed.evaluated == 2
    assert resumed.points == design_castle("heki=5", evaluations=2, **QUICK).points


def test_another_thread_can_cancel():
    flag = threading.Event()
    with cancelled_by(flag), pytest.raises(Cancelled):
        design_castle("heki=5", minutes=60, progress=lambda _: flag.set(), **QUICK)


def test_a_saved_search_opens_and_another_is_not_mixed_with_it(monkeypatch):
    path = Path(shutil.copy(Path(__file__).parent / "samples/v1.search.json", "a.search.json"))
    problem, notes = Problem.of("small_yanegae=1,heki=5", "strongest", 1, None, castle_sim.load({})), []
    with monkeypatch.context() as patch:  # One of another physics revision is rightly refused.
        patch.setattr(store, "_fingerprint", lambda *_: json.loads(path.read_text())["brief"])
        assert store.SearchFiles(Path("a.yaml")).resumed(problem, notes.append).simulated == 2
    other = Problem.of("heki=6", "strongest", 1, None, castle_sim.load({}))
    with pytest.raises(InputError, match="another kit"):
        store.SearchFiles(Path("a.yaml")).resumed(other, notes.append)
    path.write_text(path.read_text()[:200])
    with pytest.raises(InputError, match="damaged"):
        store.SearchFiles(Path("a.yaml")).resumed(problem, notes.append)


def test_every_plain_tower_of_the_levels_is_tried():
    kit = dict(zip(Kind, (6, 6, 4, 34), strict=True))
    towers = plain_towers(Problem.of(kit, "strongest", 3, None, castle_sim.load({})))
    assert len(set(towers)) == 12  # Three caps, turned or not, in two layouts.
    assert {(tower.storeys, tower.cap) for tower in towers} == {(3, "roof"), (3, "none"), (2, "karigoya")}
    for_a_load = plain_towers(Problem.of(kit, "load", 3, None, castle_sim.load({})))
    assert [tower.cap for tower in for_a_load] == ["roof"] * 4


def test_index_cards_are_folded_into_columns_and_the_search_goes_on_from_its_file(monkeypatch):
    monkeypatch.setattr(
        TaskRunner, "_trial", lambda _, goal, design, *rest: TaskResult(design, 0.3, {0.0: 0.2})
    )
    asked = QUICK | {"levels": 2, "out": "a.yaml"}
    design_castle("index=10", evaluations=2, **asked)
    found = design_castle("index=10", evaluations=4, **asked)
    assert found.evaluated == 4 and found.baseline.kit == {Kind.named("index"): 10}
    assert "colonnade: {storeys: 2" in wording.tower_keys(found.baseline) and "folded: 8" in wording.cards(
        found.baseline
    )
    assert any(part.column for castle in found.runners_up for part in castle.scenario.castle.parts)


def test_strength_is_the_mean_in_the_weakest_direction():
    readings = np.array([[0.5, 0.3], [0.1, 0.3], [0.6, 0.45]])
    measured = Measurement("native", False, (0, 1, 2), (0.0, 90.0), readings)
    assert (measured.mean, measured.direction_deg, measured.bore(0.3)) == (0.35, 90.0, 2)
    assert measured.interval == pytest.approx((0.35 - 4.303 * 0.05, 0.35 + 4.303 * 0.05), abs=1e-3)


@pytest.mark.parametrize(
    ("kit", "asked", "message"),
    [
        ("namazu", {}, "Did you mean namatsu"),
        ("hekki=4", {}, "Did you mean heki"),
        ("heki=4,gamen", {}, "'gamen' has no count"),
        ("heki=-4", {}, "a whole number from 0"),
        ("heki=4,Heki=6", {}, "listed twice"),
        ("heki=1500,gamen=1500", {}, "the limit is 2,000 cards"),
        ("heki=6,large_yanegae=9", {}, "cannot make a castle of 3 levels"),
        ("corner=20", {}, "takes at least 3 columns and 2 flat cards"),
        ("idzzi", {}, "deals no Heki"),
        ("namatsu", {"players": 9}, "Allowed: 2, 3, 4"),
        ("namatsu", {"goal": "talest"}, "Did you mean tallest"),
        ("namatsu", {"goal": "tallest", "levels": 3}, "levels has no effect"),
        ("namatsu", {"goal": "tallest", "bear_g": 0.7}, "any castle slides"),
        ("namatsu", {"bear_g": 0.1}, "bear has no effect"),
        ("namatsu", {"levels": 0}, "levels: 0 is not"),
        ("namatsu", {"minutes": float("nan")}, "minutes: nan is not"),
        ("namatsu", {"out": "castle.txt"}, "must end in .yaml"),
        ("namatsu", {"out": "nowhere/castle.yaml"}, "does not exist"),
        ("namatsu", {"overrides": {"shake.motion": "quake"}}, "does not grow"),
        ("namatsu", {"overrides": {"castle.storeys": 2}}, "what the search finds"),
    ],
)
def test_bad_input_is_refused_at_once(kit, asked, message):
    with pytest.raises(InputError, match=message):
        design_castle(kit, **asked)
    assert not list(Path().iterdir())
