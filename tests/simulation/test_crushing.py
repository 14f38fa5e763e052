"""A card that is bent as far as the model allows has failed."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import main
from castle_sim.simulation import check
from castle_sim.simulation.collapse import Detector

ANTEI = {"storeys": 1, "cap": "roof"}
CRUSHED = {"castle": {"parts": [{"tower": ANTEI}, {"weight": {"grams": 600}}]}}  # It carries about 350.


def test_a_castle_that_is_crushed_in_building_does_not_stand():
    result = castle_sim.stand(CRUSHED)
    assert (result.verdict, result.levels_standing) == ("unbuildable", 0)
    assert result.collapse.card in result.creased and "was crushed" in result.notes[-1]


@pytest.mark.slow
def test_check_a_batch_and_instructions_agree(tmp_path):
    found = castle_sim.check(CRUSHED, directions=1)
    assert (found.ok, found.stands) == (False, False) and "is crushed" in found.problems[-1]
    castle_sim.run_batch(CRUSHED, tmp_path, event="stand", trials=1, jobs=1)
    assert json.loads((tmp_path / "trials.jsonl").read_text("utf-8"))["verdict"] == "unbuildable"
    with pytest.raises(castle_sim.InputError, match=r"does not stand.*was crushed"):
        castle_sim.instructions(CRUSHED, tmp_path / "steps.html")
    assert not (tmp_path / "steps.html").exists()


def test_a_castle_that_is_crushed_in_an_event_has_collapsed():
    sim = castle_sim.Simulation({"castle": ANTEI})
    for newtons in np.linspace(0.2, 10, 50):
        sim.push(5, (0, 0, -newtons))
        sim.step(0.05)
        if sim.verdict != "stands":
            break
    result = sim.result()
    assert (result.verdict, result.collapse.cause, result.levels_standing) == ("collapsed", "fell", 0)
    assert result.collapse.card in result.creased


def test_a_load_ends_at_the_weight_that_crushes():
    result = castle_sim.load_test("antei", until_verdict=True)
    assert result.verdict == "collapsed" and result.collapse.card in result.creased
    assert result.creased_at_grams == result.collapse.load_grams == result.peak_load_grams
    assert ", crushed" in CliRunner().invoke(main, "load antei", env={"COLUMNS": "200"}).stdout


def test_a_crushed_cap_is_damage_and_ruins_do_not_count():
    castle = castle_sim.set_up(castle_sim.load({"bending": False, "castle": {"storeys": 1}})).castle
    detector, ids = Detector(castle), np.arange(len(castle.cards))
    seen = []
    for time, card in enumerate((7, 1, 2)):
        detector.note_creases(ids == card, castle.poses, time, 0.0)
        seen.append((detector.results()[0].verdict, detector.creased))
    assert seen == [("damaged", {7}), ("collapsed", {1, 7}), ("collapsed", {1, 7})]


def test_a_crushed_castle_collapses_in_a_game(monkeypatch):
    game = castle_sim.Game.new("yakata")
    while game.castles[0].levels < 1:
        game.play(game.suggestion())
    world = type(castle_sim.set_up(castle_sim.load("karigoya")).world)
    monkeypatch.setattr(world, "creased", property(lambda self: np.arange(len(self.poses())) == 1))
    assert game.play(game.suggestion()).outcome.collapsed


def test_check_is_never_ok_beside_a_buckling_margin_under_1(monkeypatch):
    measure = check.flexing
    monkeypatch.setattr(check, "flexing", lambda *both: replace(measure(*both), buckling_margins={1: 0.9}))
    found = castle_sim.check("karigoya", directions=1, statics_only=True)
    assert not found.ok and "more than its buckling load" in found.problems[0]
