"""A batch hides no way of failing, and claims no more than its trials show."""

import csv

import pytest

from castle_sim import load, shake
from castle_sim.batch import read_batch
from castle_sim.batch.evaluation import Evaluation
from castle_sim.batch.report import fall_table, outcome_table, page_report, summary_report
from castle_sim.batch.storage import batch_folder
from castle_sim.batch.storage.batch_folder import Manifest
from castle_sim.batch.storage.tally import read_tallies
from castle_sim.batch.storage.trials_csv import write_csv
from castle_sim.cli.terminal import show
from castle_sim.report.html import web_page
from tests.batch.helpers import QUICK, made_up, outcome

SINE = {"shake": {"motion": "sine"}}
TILT = {"shake": {"motion": "tilt"}}


def cells(table):
    return {heading: cell.value for heading, cell in zip(table.headings[1:], table.rows[0][1:], strict=True)}


@pytest.mark.parametrize(
    ("verdicts", "shares"),
    [
        (["stands"] * 9 + ["unbuildable"], ["90%", "90%", "0%", "0%"]),
        (["damaged"] * 7 + ["collapsed"] * 3, ["100%", "0%", "70%", "30%"]),
        (["unbuildable"] * 10, ["0%"] * 4),
    ],
)
def test_every_castle_that_was_tried_is_in_the_outcomes(tmp_path, verdicts, shares):
    summary = read_batch(made_up(tmp_path, SINE, {}, 10, lambda _, trial: outcome(verdicts[trial])))
    shown = cells(outcome_table(summary))
    assert shown == dict(zip(("Built", "Unharmed", "Damaged", "Collapsed"), shares, strict=True))


def test_the_first_fall_is_shown_beside_the_collapse_everywhere(tmp_path, capsys):
    row = outcome("collapsed", 0.5)
    row["first_fall"] = row["first_fall"] | {"peak_g": 0.2, "level": 4}
    summary = read_batch(made_up(tmp_path, {}, {}, 3, lambda *_: row))
    falls = {"First to fall": "level 4", "Median first fall": "0.200 g", "Median collapse": "0.500 g"}
    assert cells(fall_table(summary)) == falls
    show(summary_report(summary))
    for text in (capsys.readouterr().out, web_page(page_report(summary)), summary._repr_html_()):
        assert all(word in text for word in ("Built", "Unharmed", *falls, *falls.values()))
        assert "Survival" not in text


@pytest.mark.parametrize(("verdict", "claim"), [("unbuildable", "built"), ("damaged", "unharmed")])
def test_a_comparison_sees_what_survival_leaves_out(tmp_path, verdict, claim):
    def ended(varied, trial):
        return outcome(verdict if varied["hand"] == "shaky" and trial % 2 else "stands")

    survival, other = read_batch(made_up(tmp_path, SINE, {"hand": "steady,shaky"}, 30, ended)).comparisons
    assert (survival.measure, survival.stronger) == ("survival", None)
    assert (other.difference, other.statement) == (-0.5, f"hand=steady is {claim} more often")


@pytest.mark.parametrize(
    ("steady", "shaky", "statement"),
    [
        ([0.54] * 5, [0.29] * 5, "too few trials"),
        ([0.54] * 6, [0.29] * 6, "hand=steady takes more to collapse"),
        ([0.2, 0.9, 0.3, 1.0, 0.25, 0.6], [0.29] * 6, "too few trials"),
        ([0.3] * 3, [0.3] * 3, "too few trials"),
        ([0.29, 0.31] * 10, [0.3] * 20, "no detectable difference"),
    ],
)
def test_too_few_trials_never_pass_for_no_difference(tmp_path, steady, shaky, statement):
    def tilted(varied, trial):
        return outcome("collapsed", {"steady": steady, "shaky": shaky}[varied["hand"]][trial])

    (found,) = read_batch(made_up(tmp_path, TILT, {"hand": "steady,shaky"}, len(steady), tilted)).comparisons
    assert found.statement == statement


@pytest.mark.parametrize(
    ("scenario", "is_random"),
    [
        ({"hand": "shaky"}, True),
        ({"hand": "perfect", "castle": {"preset": "kitzune"}}, True),
        ({"hand": "perfect"}, False),
    ],
)
def test_castles_that_all_keep_still_may_still_be_random(tmp_path, scenario, is_random):
    rows = made_up(tmp_path, scenario, {}, 2, lambda *_: outcome("stands"), event="stand") / batch_folder.ROWS
    rows.write_text(rows.read_text().replace('"max_drift_mm": 1.0', '"max_drift_mm": 0.0'))
    assert ("Nothing is random" not in " ".join(read_batch(tmp_path).notes)) == is_random


def test_a_castle_that_fell_in_building_has_no_figures_for_the_event(tmp_path):
    measured = ("first_fall_peak_g", "collapse_peak_g", "collapse_time_s", "peak_g", "max_drift_mm")
    result = shake(load(QUICK, {"stock.friction": 0.01, "stock.table_friction": 0.01, "castle.storeys": 0}))
    columns = Evaluation("shake", {"slippery": {0: result}}).columns()
    assert [columns[key] for key in ("verdict", *measured)] == [["unbuildable"], *[[None]] * len(measured)]
    made_up(tmp_path, {}, {}, 1, lambda *_: outcome("unbuildable", 0.0))
    manifest = Manifest.read(tmp_path / batch_folder.MANIFEST)
    write_csv(tmp_path, manifest, read_tallies(tmp_path, manifest))
    (row,) = csv.DictReader((tmp_path / batch_folder.CSV).read_text("utf-8").splitlines())
    assert {row[key] for key in measured} == {""}
