import csv
import json
import re
import shutil

import pytest

import castle_sim
from castle_sim.batch import Interrupted, read_batch, run_batch
from castle_sim.batch.report import comparison_table
from castle_sim.batch.storage import batch_folder
from castle_sim.errors import InputError
from castle_sim.parallel.process import TaskFailure
from tests.batch.helpers import QUICK, read_rows, timeless, write_record

ASKED = {"trials": 4, "vary": {"stock.friction": [0.5, 0.7]}, "seed": 3}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    run_batch(QUICK, folder, jobs=1, **ASKED)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


@pytest.mark.slow
def test_two_jobs_give_the_rows_and_summary_of_one(finished, tmp_path):
    summary = run_batch(QUICK, tmp_path, jobs=2, **ASKED)
    assert timeless(tmp_path) == timeless(finished)
    assert summary.curves == read_batch(finished).curves
    assert summary.to_dict() == json.loads((tmp_path / batch_folder.SUMMARY).read_text())


def test_designs_share_their_seeds(finished):
    rows = timeless(finished)
    assert [row["seed"] for row in rows] == [30_000_000, 30_000_001, 30_000_002, 30_000_003] * 2
    assert (rows[5]["design"], rows[5]["varied"], rows[5]["trial"]) == (
        "friction=0.7",
        {"stock.friction": 0.7},
        1,
    )
    assert len({row["max_drift_mm"] for row in rows}) > 4


def test_any_trial_runs_alone_from_its_design_file(finished):
    for index, row in enumerate(timeless(finished)):
        scenario = castle_sim.load(batch_folder.design_path(finished, index // 4), {"seed": row["seed"]})
        alone = castle_sim.shake(scenario).to_dict()
        assert [alone[key] for key in ("verdict", "collapse")] == [row["verdict"], row["collapse"]]
        assert row["collapse"] is None or row["simulated_s"] < alone["simulated_s"]


def test_the_csv_has_every_row_in_order(finished):
    with (finished / batch_folder.CSV).open(newline="") as stream:
        lines = list(csv.DictReader(stream))
    assert [(line["stock.friction"], line["trial"], line["verdict"], line["peak_g"]) for line in lines] == [
        (str(row["varied"]["stock.friction"]), str(row["trial"]), row["verdict"], str(row["peak_g"]))
        for row in timeless(finished)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("cut", "repeated"), [(0, 0), (1, 0), (2, 1), (200, 1), (10**6, 8)])
def test_a_torn_file_is_mended(finished, copy, in_process, cut, repeated):
    data = (copy / batch_folder.ROWS).read_bytes()
    (copy / batch_folder.ROWS).write_bytes(data[: max(5, len(data) - cut)])
    run_batch(QUICK, copy, **ASKED)
    assert timeless(copy) == timeless(finished)
    assert len(in_process) == repeated


def test_more_trials_extend_it_and_fewer_lose_nothing(finished, copy, in_process):
    assert run_batch(QUICK, copy, **ASKED | {"trials": 5}).rows == 10
    assert (copy / batch_folder.ROWS).read_bytes().startswith((finished / batch_folder.ROWS).read_bytes())
    assert run_batch(QUICK, copy, **ASKED | {"trials": 2}).rows == 10
    assert in_process == [(0, 4), (1, 4)]


def test_ctrl_c_leaves_a_report_and_goes_on(finished, tmp_path, in_process):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        run_batch(QUICK, tmp_path, progress=interrupt, **ASKED)
    assert (stop.value.summary.rows, stop.value.summary.missing) == (3, 5)
    assert "Unfinished: 5 of 8" in (tmp_path / batch_folder.REPORT).read_text("utf-8")
    run_batch(QUICK, tmp_path, **ASKED)
    assert timeless(tmp_path) == timeless(finished)
    assert len(in_process) == 8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 4}, "its seed is 3, not 4"),
        ({"event": "carry"}, "its event is shake, not carry"),
        ({"vary": {}}, "number of designs is 2, not 1"),
        ({"vary": {"stock.friction": [0.5, 0.8]}}, "'friction=0.7' in place of 'friction=0.8'"),
        ({"overrides": {"castle.storeys": 2}}, "had castle.storeys 1, not 2"),
    ],
)
def test_another_batch_is_refused_and_nothing_is_touched(copy, change, message):
    before = {path: path.read_bytes() for path in copy.rglob("*.*")}
    with pytest.raises(InputError, match=f"holds another batch: .*{message}"):
        run_batch(QUICK, copy, **ASKED | change)
    assert {path: path.read_bytes() for path in copy.rglob("*.*")} == before


def test_a_record_counts_by_its_content(tmp_path, in_process):
    def run(record):
        asked = {
            "trials": 1,
            "vary": {"shake.peak_g": [0.1, 0.2]},
            "overrides": {"shake.record": str(record)},
        }
        return run_batch(QUICK, tmp_path / "out", **asked)

    run(write_record(tmp_path / "a.csv"))
    assert [row["peak_g"] for row in read_rows(tmp_path / "out")] == pytest.approx([0.1, 0.2], rel=0.01)
    assert run(write_record(tmp_path / "moved.csv")).rows == len(in_process) == 2
    with pytest.raises(InputError, match="played a different record"):
        run(write_record(tmp_path / "a.csv", frequency=2))


def test_a_folder_in_use_is_refused(copy):
    with batch_folder.claimed(copy), pytest.raises(InputError, match="another batch is running"):
        run_batch(QUICK, copy, **ASKED)


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / batch_folder.REPORT).write_text("mine")
    with pytest.raises(InputError, match="not a batch's"):
        run_batch(QUICK, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (batch_folder.MANIFEST, '"format": 2', '"format": 3', "format 3 is too new"),
        (batch_folder.MANIFEST, '"designs"', "designs", "damaged"),
        (batch_folder.MANIFEST, '"castle-sim": "', '"castle-sim": "0.', "must not be mixed"),
        (batch_folder.ROWS, '"trial": 1', '"trial": ', "line 3: this is not a row"),
        (batch_folder.ROWS, '"trial": 1', '"trial": -1', "line 3: this is not a row"),
        (batch_folder.ROWS, '"trial": 1', '"trial": 0', "line 3: an earlier line has this trial"),
    ],
)
def test_changed_files_are_refused_by_name(copy, name, old, new, message):
    (copy / name).write_text((copy / name).read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(InputError, match=message):
        run_batch(QUICK, copy, **ASKED | {"trials": 5})


def test_a_trial_that_fails_is_recorded_and_the_rest_go_on(tmp_path, monkeypatch):
    def run_tasks(function, tasks, **_):
        for task in tasks:
            yield task, TaskFailure("hung", "it made no progress") if task.number == 1 else function(task)

    monkeypatch.setattr("castle_sim.batch.run.run_tasks", run_tasks)
    (design,) = run_batch(QUICK, tmp_path, trials=3).designs
    row = read_rows(tmp_path)[1]
    assert (row["verdict"], row["error"], row["seed"]) == ("error", "hung", 1)
    assert (design.trials, design.verdicts["error"], design.survival.trials) == (3, 1, 2)


@pytest.mark.parametrize(("event", "key"), [("stand", "peak_g"), ("carry", "phase"), ("pull", "freed")])
def test_every_event(tmp_path, in_process, event, key):
    summary = run_batch({"castle": {"storeys": 1}}, tmp_path, event=event, trials=2)
    row = read_rows(tmp_path)[1]
    alone = getattr(castle_sim, event)({"castle": {"storeys": 1}, "seed": 1}).to_dict()
    assert (row["event"], row["verdict"], row[key]) == (event, alone["verdict"], alone[key])
    assert key in (tmp_path / batch_folder.CSV).read_text("utf-8").splitlines()[0]
    assert summary.designs[0].survival.trials == 2


def test_survival_by_sliding_is_pointed_out(tmp_path, in_process):
    (note,) = run_batch(
        "karigoya", tmp_path, trials=2, overrides={"slide_limit_mm": None, "shake.direction_deg": 90}
    ).notes
    assert note.startswith("In 2 of the trials a castle slid whole")


def test_designs_with_lists_are_compared_by_what_differs(tmp_path, in_process):
    vary = {"stock.heki_mm": [[80, 60], [88, 62]], "stock.friction": [0.5, 0.7]}
    summary = run_batch(QUICK, tmp_path, event="stand", seconds=0.1, trials=2, vary=vary)
    compared = [row[0] for row in comparison_table(summary.comparisons).rows]
    assert "heki_mm=[80, 60] → [88, 62], with friction=0.5" in compared


def test_identical_trials_are_pointed_out(tmp_path, in_process, finished):
    assert "Nothing is random" in run_batch(QUICK | {"hand": "perfect"}, tmp_path, trials=2).notes[0]
    assert not any("Nothing is random" in note for note in read_batch(finished).notes)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"trials": 0}, "a whole number from 1"),
        ({"trials": 5_000_001, "vary": {"hand": "steady,shaky"}}, "limit is 10,000,000 trials"),
        ({"vary": {"stock.friction": "0:1:0.01", "castle.storeys": "1:10:1"}}, "limit is 1,000 designs"),
        ({"vary": {"stock.fiction": [1]}}, "friction"),
        ({"vary": {"stock.friction": [0.5, -1]}}, "-1"),
        ({"vary": {"seed": [1, 2]}}, "--trials"),
        ({"vary": {"carry.style": "careful,hurried"}}, "give --event carry"),
        ({"vary": {"hand": "steady,shaky"}, "overrides": {"hand": "perfect"}}, "set it or vary it"),
        ({"vary": {"shake.record": "absent.AT2"}}, "absent.AT2"),
        ({"event": "shak"}, "Did you mean shake"),
        ({"event": "pull", "overrides": {"pull.card": 99}}, "no card 99"),
        ({"seconds": 2}, "only for the event stand"),
        ({"event": "stand", "seconds": -1}, "over 0"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, asked, message):
    with pytest.raises(InputError, match=message):
        run_batch(QUICK, tmp_path / "out", **asked)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_slippery_table_does_not_beat_felt(tmp_path, in_process):
    tilt = {"shake.motion": "tilt", "shake.rate_g_per_s": 0.05, "shake.direction_deg": 90}
    summary = run_batch(
        "karigoya", tmp_path, trials=6, overrides=tilt, vary={"stock.table_friction": [0.2, 0.9]}
    )
    slippery, felt = summary.designs
    assert summary.comparisons[0].stronger == "table_friction=0.9"
    assert (slippery.collapse_causes, felt.collapse_causes) == ({"slid": 6}, {"fell": 6})
    assert (slippery.slid.count, slippery.hinge_levels, felt.slid_at_g) == (6, {}, None)
    assert slippery.slid_at_g == pytest.approx(0.2, abs=0.015)
    assert slippery.collapse_tilt_deg == pytest.approx(11.3, abs=0.8)  # The arctangent of 0.2.
    with (tmp_path / batch_folder.CSV).open(newline="") as stream:
        line = next(csv.DictReader(stream))
    assert (line["collapse_cause"], line["unconverged_steps"]) == ("slid", "0")
    assert float(line["collapse_tilt_deg"]) == pytest.approx(11.3, abs=0.8)
    assert float(line["slid_at_g"]) == pytest.approx(0.2, abs=0.015)
    assert "Left the table" in (tmp_path / batch_folder.REPORT).read_text("utf-8")


ON_EDGE = {"position_mm": [200, 0, 31], "rotation_deg": [90, 0, 0]}


@pytest.mark.parametrize(
    ("hand", "parts", "said", "unsaid"),
    [
        ("shaky", [{"card": ON_EDGE}], "Nothing is random.*hand_errors: true", "other than perfect"),
        ("perfect", [{"card": ON_EDGE}], "other than perfect.*hand_errors: true", "vary less"),
        ("shaky", [{"card": ON_EDGE}, {"tent": {}}], "vary less.*hand_errors: true", "Nothing is random"),
        ("shaky", [{"card": {"hand_errors": True}}, {"tent": {}}], "", "hand_errors"),
    ],
)
def test_the_advice_on_cards_that_the_hand_leaves_exact(tmp_path, in_process, hand, parts, said, unsaid):
    scenario = QUICK | {"hand": hand, "castle": {"parts": parts}, "stock": {"heki_mm": [88, 62]}}
    notes = " ".join(run_batch(scenario, tmp_path, trials=3).notes)
    assert re.search(said, notes)
    assert unsaid not in notes


@pytest.mark.parametrize("trials", ["5", None])
def test_trials_that_are_no_number_are_refused(trials, tmp_path):
    with pytest.raises(InputError, match="Allowed: a whole number"):
        run_batch({"castle": {"storeys": 1}}, tmp_path / "study", trials=trials)
