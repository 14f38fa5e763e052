"""Cards bend unless told not to, and what was stored keeps its cards."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim import Game, load_variant
from castle_sim.cli import main
from castle_sim.games.variants import variant_names
from castle_sim.simulation import solvers

TESTS = Path(__file__).parent
SHORT_RACE = {"goal.antei": 1, "house_rules.turn_limit": 1}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


@pytest.mark.parametrize(
    ("keys", "bends"),
    [({}, True), ({"bending": True}, True), ({"bending": False}, False), ({"engine": "bullet"}, False)],
)
def test_a_scenarios_cards_survive_saving(keys, bends):
    scenario = castle_sim.load(keys)
    castle_sim.save_scenario(scenario, "a.yaml")
    copies = scenario, scenario.changed({"seed": 1}), *map(castle_sim.load, (scenario.to_dict(), "a.yaml"))
    assert {one.bending for one in copies} == {bends}


def test_cards_follow_the_engine_until_they_are_chosen():
    castle_sim.save_scenario(castle_sim.load({"engine": "bullet"}), "a.yaml")
    assert castle_sim.load("a.yaml", {"engine": "native"}).bending
    assert not castle_sim.load(castle_sim.load({}).to_dict(), {"engine": "bullet"}).bending
    assert not castle_sim.load({"engine": "bullet", "bending": False}, {"engine": "native"}).bending


def test_all_that_is_bundled_bends_and_leaves_the_engine_free():
    for file in (TESTS.parent / "scenarios").glob("*.yaml"):
        assert castle_sim.load(file).bending and not castle_sim.load(file, {"engine": "bullet"}).bending
    for variant in map(load_variant, variant_names()):
        assert variant.bending and not load_variant(variant).on_engine("bullet").bending


@pytest.mark.parametrize(
    "line",
    [
        "stand karigoya --seconds 0.1",
        "shake karigoya --duration 0.1",
        "carry karigoya --distance 0 --set carry.turn_deg=0",
        "blow karigoya --set blow.wind=steady --set blow.duration_s=0.1",
        "load karigoya --max-grams 1 --set load.doubling_s=0.2",
        "pull karigoya --speed 500",
        "check karigoya --statics-only --directions 1",
    ],
    ids=lambda line: line.split()[0],
)
def test_each_command_bends_unless_told_not_to(line):
    found = [json.loads(run(f"{line} --json {flag}").stdout)["bending"] for flag in ("", "--no-bending")]
    assert found == [True, False]


@pytest.mark.parametrize(
    "line",
    [
        "stand karigoya --seconds 0.1",
        "check karigoya --statics-only --directions 1",
        "batch karigoya --out out --event stand --seconds 0.1 --trials 1 --jobs 1",
        "match siote --set house_rules.turn_limit=1 --games 1 --jobs 1",
    ],
    ids=lambda line: line.split()[0],
)
def test_pybullet_needs_no_other_flag_and_says_that_its_cards_are_rigid(line):
    pytest.importorskip("pybullet")
    done, refused = run(f"{line} --engine bullet"), run(f"{line} --engine bullet --bending")
    assert (done.exit_code, "PyBullet's cards are rigid: they" in done.stderr) == (0, True)
    assert (refused.exit_code, "cannot run with bending" in refused.stderr) == (2, True)


def test_a_game_keeps_its_cards(engine):
    game = Game.new(load_variant("siote", SHORT_RACE), engine=engine)
    game.play_bot()
    game.save("a.game")
    bends = engine == "native"
    assert (game.castles[0].poses.bend is not None) == bends
    assert Game.load("a.game").variant.bending == game.rematch().variant.bending == bends


@pytest.mark.parametrize("name", ["saiten", "kitzune"])
def test_a_game_of_version_1_goes_on_with_rigid_cards(name):
    game = Game.load(TESTS / f"games/samples/{name}-version-1.json")
    game.play_bot()
    game.save("a.game")
    assert not Game.load("a.game").variant.bending
    assert all(castle.poses.bend is None for castle in game.castles)


def test_a_replay_of_version_1_stays_rigid():
    assert castle_sim.load_replay(TESTS / "simulation/samples/version-1.replay").poses.bend is None


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_an_old_batch_reports_rigid_cards_and_runs_a_trial_again_with_them(name):
    shutil.copytree(TESTS / "batch/samples" / name, "old")
    summary = json.loads(run("batch --report --out old --json").stdout)
    assert "The cards are rigid" in Path("old/report.html").read_text("utf-8")
    assert "--no-bending" in json.dumps(summary["designs"][0])


def test_a_batch_of_rigid_cards_goes_on_with_them():
    line = "batch karigoya --out out --event stand --seconds 0.1 --jobs 1"
    run(f"{line} --trials 1 --no-bending")
    assert "goes on with them" in run(f"{line} --trials 2").stderr
    rows = map(json.loads, Path("out/trials.jsonl").read_text("utf-8").splitlines())
    assert [row["bending"] for row in rows] == [False, False]
    assert "had bending False, not True" in run(f"{line} --bending").stderr


@pytest.mark.parametrize(
    ("kinds", "loaded"), [([True], [True]), ([False], [False]), ([True, False], [True, False])]
)
def test_only_the_solvers_that_are_needed_are_loaded(monkeypatch, kinds, loaded):
    seen = []
    monkeypatch.setattr(solvers, "prepare", lambda _, bending=False: seen.append(bending))
    solvers.loader_for(kinds)()
    assert seen == loaded


@pytest.mark.parametrize(("flag", "used"), [("--bending", "FlexibleWorld"), ("--no-bending", "RigidWorld")])
def test_an_event_steps_one_kind_of_world(flag, used):
    program = f"""
from castle_sim.cli import main
from castle_sim.physics.solver.world import RigidWorld
made, make = set(), RigidWorld.__init__
RigidWorld.__init__ = lambda self, *a, **k: made.add(type(self).__name__) or make(self, *a, **k)
main("stand karigoya --seconds 0.1 {flag}".split(), standalone_mode=False)
print(*made)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == used
