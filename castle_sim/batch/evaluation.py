"""Many scenarios and seeds, in memory: a batch with no folder and no statistics, for scripts."""

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import Any, overload

from castle_sim.arguments import MAX_SEED, whole_number
from castle_sim.batch.request import (
    RecordCache,
    Sources,
    check_keys,
    checked_event,
    checked_seconds,
    for_event,
    is_by_name,
    listed_sources,
    named_scenarios,
)
from castle_sim.batch.storage.batch_folder import Event, design_name
from castle_sim.batch.storage.measures import Measure, measure_of
from castle_sim.batch.storage.rows import drawn_values
from castle_sim.batch.storage.trials_csv import LATER_COLUMNS, drawn_column, flattened, result_columns
from castle_sim.batch.trials import EventRunner
from castle_sim.batch.vary import MAX_DESIGNS, Vary, checked_vary, variations
from castle_sim.errors import InputError, counted
from castle_sim.limits import MAX_TRIALS
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.process import TaskFailure
from castle_sim.parallel.tasks import TIMEOUT, check_settings, run_tasks
from castle_sim.report.document import BLANK, DataTable, Report, Statistic, TableCell, aside, between
from castle_sim.scenario import Scenario
from castle_sim.scenario.document import printable
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.results import Result, Verdict
from castle_sim.simulation.solvers import loader_for

_FALLEN = {Verdict.DAMAGED, Verdict.COLLAPSED}


class Evaluation(Sequence[Result], ShownAsReport):
    """The results of `evaluate`: scenario by scenario, and within each in the order of the seeds."""

    def __init__(
        self,
        event: str,
        by_scenario: dict[str, dict[int, Result]],
        scenarios: Mapping[str, Scenario] | None = None,
    ) -> None:
        self.event = event
        self.by_scenario = by_scenario  # By the scenario's name, and then by seed.
        self._stocks = {name: scenario.stock for name, scenario in (scenarios or {}).items()}
        self._results = [result for by_seed in by_scenario.values() for result in by_seed.values()]

    def __len__(self) -> int:
        return len(self._results)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        return self._results[index]

    def columns(self) -> dict[str, list[Any]]:
        """A list for each field, ready for `pandas.DataFrame`. What did not happen is None."""
        rows = [
            flattened({"scenario": name, **result.to_dict(), "drawn_stock": self._drawn(name, seed)})
            for name, by_seed in self.by_scenario.items()
            for seed, result in by_seed.items()
        ]
        drawn = dict.fromkeys(drawn_column(key) for row in rows for key in drawn_values(row))
        keys = ("scenario", *result_columns(self.event), *LATER_COLUMNS, "notes", *drawn)
        return {key: [row.get(key) for row in rows] for key in keys}

    def _drawn(self, name: str, seed: int) -> dict[str, Any]:
        return self._stocks[name].drawn(seed) if name in self._stocks else {}

    def __repr__(self) -> str:
        return f"<Evaluation: {self._title()}>"

    def _title(self) -> str:
        return f"{counted(len(self), f'{self.event} run')} of {counted(len(self.by_scenario), 'scenario')}"


def evaluation_report(evaluation: Evaluation) -> Report:
    """A row for each scenario, with a column for each verdict that any run had."""
    seen, measure = {result.verdict for result in evaluation}, measure_of(evaluation.event)
    verdicts = [verdict for verdict in Verdict if verdict in seen]
    rows: list[list[TableCell]] = [
        [
            str(name),
            len(by_seed),
            *(sum(result.verdict == verdict for result in by_seed.values()) for verdict in verdicts),
            *(_mean_fall(by_seed.values(), fall, measure) for fall in ("first_fall", "collapse")),
        ]
        for name, by_seed in evaluation.by_scenario.items()
    ]
    headings = ["Scenario", "Runs", *map(str.capitalize, verdicts), "Mean first fall", "Mean collapse"]
    remark = aside("A mean is of the built castles that fell so, and the small figures are their extremes.")
    return Report(evaluation._title(), [DataTable(headings, rows), *[remark] * bool(seen & _FALLEN)])


def _mean_fall(results: Collection[Result], which: str, measure: Measure) -> Statistic:
    falls = [getattr(each, which) for each in results if each.verdict in _FALLEN]
    took = [getattr(fall, measure.key) for fall in falls if fall]
    if not took:
        return BLANK
    return Statistic(measure.amount(statistics.fmean(took)), between((min(took), max(took)), measure.number))


class EvaluationError(RuntimeError):
    """Some runs raised an error, crashed or hung. `finished` has the results of all the others."""

    def __init__(self, message: str, finished: Evaluation) -> None:
        super().__init__(message)
        self.finished = finished


def evaluate(
    scenarios: Sources,
    seeds: Iterable[int] | None = None,
    *,
    event: str = "shake",
    overrides: Mapping[str, object] | None = None,
    vary: Vary | None = None,
    seconds: float | None = None,
    until_verdict: bool = False,
    record: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = TIMEOUT,
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Run every scenario with every seed, on every core or on a Dask `scheduler`. Nothing is written.

    `scenarios` is one, a list, or a dict of them by name. `vary` gives lists of values by dotted key, and
    every combination is run. Without `seeds`, each scenario runs with its own. Each result is the one that
    the event gives alone. The workers stay warm for the next call. A terminal shows a bar, unless there
    is a `progress` to call with the runs done and their total.
    """
    check_settings(jobs, scheduler, timeout)
    kind = checked_event(event)
    loaded = _loaded(scenarios, kind, overrides or {}, vary or {})
    runner = EventRunner(kind, checked_seconds(kind, seconds), list(loaded.values()), until_verdict, record)
    names, tasks = list(loaded), _tasks(runner.scenarios, seeds)
    prepare = loader_for(scenario.bending for scenario in runner.scenarios)
    results: dict[tuple[int, int], Result] = {}
    failures: dict[tuple[int, int], str] = {}
    finishing = run_tasks(
        runner.result, tasks, jobs=jobs, scheduler=scheduler, timeout=timeout, prepare=prepare, stay_warm=True
    )
    try:
        with closing(finishing), nullcontext(progress) if progress else _bar(kind) as move:
            move(0, len(tasks))
            if scheduler is None:  # Compile once here, rather than in every worker.
                prepare()
            for done, (task, outcome) in enumerate(finishing, 1):
                if isinstance(outcome, TaskFailure):
                    failures[task] = f"{names[task[0]]}, seed {task[1]}: {outcome.message}"
                    if outcome.kind == "refused":
                        raise InputError(failures[task])
                else:
                    results[task] = outcome
                move(done, len(tasks))
    except KeyboardInterrupt:
        WARM.stop()
        raise
    by_scenario: dict[str, dict[int, Result]] = {name: {} for name in names}
    for number, seed in filter(results.__contains__, tasks):
        by_scenario[names[number]][seed] = results[number, seed]
    evaluation = Evaluation(kind, by_scenario, loaded)
    if failures:
        first = next(failures[task] for task in tasks if task in failures)
        message = f"{len(failures):,} of {counted(len(tasks), 'run')} failed. The first was {first}"
        raise EvaluationError(message, evaluation)
    return evaluation


@contextmanager
def _bar(event: str) -> Iterator[Callable[[int, int], object]]:
    from rich.console import Console
    from rich.progress import Progress

    stderr = Console(stderr=True)
    with Progress(
        console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task(f"Running {event}", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _loaded(
    scenarios: Sources, event: Event, overrides: Mapping[str, object], vary: Vary
) -> dict[str, Scenario]:
    """By name, each checked, and with its records inside it."""
    values = checked_vary(vary)
    check_keys(event, overrides, values)
    if (count := math.prod(map(len, values.values()))) > MAX_DESIGNS:
        raise InputError(f"The limit is {MAX_DESIGNS:,} designs, and vary makes {count:,}.")
    sources = scenarios if isinstance(scenarios, Mapping) else listed_sources(scenarios)
    versions = [
        (list(labels.values()), named_scenarios(sources, {**overrides, **varied}))
        for varied, labels in variations(values)
    ]
    names, records, loaded = list(versions[0][1]), RecordCache(event), {}
    keeps_names = len(names) > 1 or (isinstance(sources, Mapping) and is_by_name(sources))
    for name, (labels, named) in itertools.product(names, versions):
        scenario = records.loaded(for_event(named[name], event), {})[0]
        loaded[design_name(str(name), labels, has_peers=keeps_names) if labels else name] = scenario
    return loaded


def _tasks(scenarios: Sequence[Scenario], seeds: Iterable[int] | None) -> list[tuple[int, int]]:
    """Each scenario's number, with each seed."""
    if seeds is None:
        return [(number, scenario.seed) for number, scenario in enumerate(scenarios)]
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        raise InputError(f"seeds is {printable(repr(seeds))}; give a list of them, such as range(20) or [7].")
    most = MAX_TRIALS // max(1, len(scenarios))
    is_too_long = isinstance(seeds, range) and bool(seeds[most:])  # Known without listing it.
    if is_too_long or len(given := list(itertools.islice(seeds, most + 1))) > most:
        raise InputError(f"The limit is {MAX_TRIALS:,} runs, and these scenarios and seeds make more.")
    counts = Counter(whole_number("seeds", seed, 0, MAX_SEED) for seed in given)
    if not counts:
        raise InputError("seeds is empty; give at least one, or leave it out to use each scenario's own.")
    if len(counts) < len(given):
        raise InputError(
            f"seeds: {counts.most_common(1)[0][0]} is listed twice, and would give the same result."
        )
    return list(itertools.product(range(len(scenarios)), counts))
