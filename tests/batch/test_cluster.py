"""Against a real scheduler and workers, which these tests start on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import castle_sim
from castle_sim.batch import evaluate, run_batch
from castle_sim.errors import InputError
from castle_sim.parallel.tasks import run_tasks
from tests.batch.helpers import QUICK, timeless, write_record
from tests.parallel.chores import misbehave

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")

    @property
    def address(self):
        for _ in range(600):
            try:
                return json.loads((self.folder / "scheduler.json").read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.1)
        raise TimeoutError("the scheduler did not start")

    def add_worker(self, folder=None):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", "."]
        return self._start("worker", self.address, *options, folder=folder)

    def _start(self, role, *arguments, folder=None):
        root = str(Path(__file__).parents[2])
        main = f"import sys; sys.path.append({root!r}); from distributed.cli.dask_{role} import main; main()"
        process = subprocess.Popen(
            [sys.executable, "-c", main, *arguments, *LOOPBACK],
            cwd=folder or self.folder,
            stderr=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.mark.slow
def test_the_rows_are_the_same_though_a_worker_is_killed_and_the_record_is_gone(cluster, tmp_path):
    first = cluster.add_worker()
    record = write_record(tmp_path / "wave.csv")
    asked = {"trials": 8, "vary": {"shake.peak_g": [0.2, 0.8]}, "overrides": {"shake.record": str(record)}}
    run_batch(QUICK, tmp_path / "here", jobs=1, **asked)

    def meddle(done, total):
        if done == 0:
            record.unlink()
        elif done == 1:
            cluster.add_worker()
        elif done == 4:
            first.kill()

    summary = run_batch(QUICK, tmp_path / "there", scheduler=cluster.address, progress=meddle, **asked)
    assert first.poll() is not None
    assert summary.rows == 16
    assert timeless(tmp_path / "there") == timeless(tmp_path / "here")


def test_a_mistyped_address_is_refused():
    with pytest.raises(InputError, match="not a scheduler's address"):
        list(run_tasks(misbehave, [1], scheduler="tpc://127.0.0.1:port"))


@pytest.mark.slow
def test_failures_cost_the_cluster_no_worker_and_a_lost_scheduler_is_reported(cluster):
    notes, workers = [], []

    def on_note(note):
        notes.append(note)
        workers.append(cluster.add_worker())

    tasks = ["crash", "hang", "raise", (len, "not a call")]
    found = dict(run_tasks(misbehave, tasks, scheduler=cluster.address, timeout=1, on_note=on_note))
    assert [found[task].kind for task in tasks[:3]] == ["crashed", "hung", "raised"]
    assert found[tasks[3]] == tasks[3]
    assert "has no workers" in notes[0]
    assert workers[0].poll() is None

    with closing(run_tasks(misbehave, range(10_000), scheduler=cluster.address)) as results:
        next(results)
        cluster.scheduler.kill()
        with pytest.raises(InputError, match="connection to the scheduler was lost"):
            list(results)


@pytest.mark.slow
def test_evaluate_on_warm_workers_of_the_same_physics_only(cluster, monkeypatch):
    cluster.add_worker()
    (result,) = evaluate(QUICK, [4], scheduler=cluster.address)
    assert result.collapse == castle_sim.shake(QUICK | {"seed": 4}).collapse
    first, second = (
        dict(run_tasks(misbehave, ["pid"], scheduler=cluster.address, stay_warm=True)) for _ in "ab"
    )
    assert first == second

    monkeypatch.setattr("castle_sim.parallel.process.PHYSICS_REVISION", 99)
    with pytest.raises(InputError, match=r"physics revision 99\. Their results must not be mixed"):
        evaluate(QUICK, scheduler=cluster.address)


def test_a_worker_with_an_older_package_is_reported_when_it_joins(cluster, tmp_path):
    def add_older_worker(note):
        (tmp_path / "castle_sim").mkdir()  # A worker looks in its own folder first.
        (tmp_path / "castle_sim" / "__init__.py").touch()
        cluster.add_worker(tmp_path)

    with pytest.raises(InputError, match=r"every worker need castle-sim .* with physics revision"):
        list(run_tasks(misbehave, [1], scheduler=cluster.address, on_note=add_older_worker))
