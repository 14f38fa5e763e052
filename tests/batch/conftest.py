import pytest


@pytest.fixture
def in_process(monkeypatch):
    """Trials run here, which saves starting workers. Lists the trials that ran."""
    ran = []

    def run_tasks(function, tasks, **_):
        for task in tasks:
            ran.append(task)
            yield task, function(task)

    monkeypatch.setattr("castle_sim.batch.run.run_tasks", run_tasks)
    return ran
