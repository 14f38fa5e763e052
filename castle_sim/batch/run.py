"""Running a batch: whichever of its trials the folder lacks, and then the summary and the report."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from castle_sim.batch.quoting import command_line
from castle_sim.batch.report import page_report
from castle_sim.batch.request import checked_request, listed_sources
from castle_sim.batch.stats.agreement import observable_columns
from castle_sim.batch.stats.findings import BatchSummary, summarise
from castle_sim.batch.stats.subjects import subjects_of, suites_of
from castle_sim.batch.storage.batch_folder import (
    DESIGNS,
    MANIFEST,
    REPORT,
    ROWS,
    SUMMARY,
    Manifest,
    claimed,
    design_path,
)
from castle_sim.batch.storage.measures import measure_of
from castle_sim.batch.storage.observed import Observation, read_observed, store_observed
from castle_sim.batch.storage.rows import RowWriter, read_lines
from castle_sim.batch.storage.tally import Tally, count_done, read_tallies
from castle_sim.batch.storage.trials_csv import write_csv
from castle_sim.batch.trials import EventRunner, Trial, row_of
from castle_sim.batch.vary import Vary
from castle_sim.errors import InputError
from castle_sim.files import reason_for, writing
from castle_sim.parallel.tasks import TIMEOUT, check_settings, run_tasks
from castle_sim.scenario import Scenario, save_scenario
from castle_sim.simulation.events import Source
from castle_sim.simulation.solvers import loader_for


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a batch. Its files are up to date, and `summary` covers the trials so far."""

    def __init__(self, summary: BatchSummary) -> None:
        super().__init__()
        self.summary = summary


def run_batch(
    scenarios: Source | Iterable[Source],
    out: str | os.PathLike[str],
    *,
    event: str = "shake",
    trials: int = 100,
    vary: Vary | None = None,
    overrides: Mapping[str, object] | None = None,
    seed: int | None = None,
    seconds: float | None = None,
    draw_stock: bool = False,
    observed: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = TIMEOUT,
    progress: Callable[[int, int], object] = lambda done, total: None,
    on_note: Callable[[str], object] = lambda note: None,
) -> BatchSummary:
    """Run `trials` trials of every design into the folder `out`, or go on with those that it lacks.

    A design is one scenario, after `overrides`, with one value of each key of `vary`. The batch's seed is
    `seed`, or else the first scenario's. `progress` is called before the first trial and after each.
    `draw_stock` sets `stock.draw`, and `observed` is a CSV file of real castles to lay over the curves.
    It returns what summary.json holds, and raises `Interrupted` at Ctrl-C.
    """
    check_settings(jobs, scheduler, timeout)
    folder, sources = Path(out), listed_sources(scenarios)
    overrides = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
    overrides |= {"stock.draw": True} if draw_stock else {}
    manifest, loaded = checked_request(sources, folder, event, trials, vary or {}, overrides, seconds)
    if _goes_on_with_rigid_cards(folder, loaded):
        on_note(f"{folder} was made with rigid cards, and goes on with them.")
        overrides |= {"bending": False}
        manifest, loaded = checked_request(sources, folder, event, trials, vary or {}, overrides, seconds)
    prepare = loader_for(scenario.bending for scenario in loaded)
    trials, observations = manifest.trials, _observations(observed, manifest)
    with claimed(folder):
        manifest, tallies = _open(folder, manifest, loaded, on_note)
        if observations:
            store_observed(folder, observations)
        total, done = trials * len(tallies), count_done(trials, tallies)
        try:
            if scheduler is None and done < total:  # Once here, rather than in every worker.
                prepare(on_note)
            outcomes = run_tasks(
                EventRunner(manifest.event, manifest.seconds, loaded).row,
                _missing(trials, tallies),
                jobs=jobs,
                scheduler=scheduler if done < total else None,
                timeout=timeout,
                prepare=prepare,
                on_note=on_note,
            )
            with closing(RowWriter(folder / ROWS)) as rows, closing(outcomes):
                progress(done, total)
                for count, (trial, outcome) in enumerate(outcomes, done + 1):
                    rows.append(row_of(manifest, trial, outcome))
                    progress(count, total)
        except KeyboardInterrupt:
            raise Interrupted(_write_outputs(folder, manifest)) from None
        return _write_outputs(folder, manifest)


def report_batch(
    folder: str | os.PathLike[str], observed: str | os.PathLike[str] | None = None
) -> BatchSummary:
    """Write the report, the summary and the CSV file of the trials that a folder has. Nothing is run."""
    folder = Path(folder)
    manifest = Manifest.read(folder / MANIFEST)
    observations = _observations(observed, manifest)
    with claimed(folder):
        if observations:
            store_observed(folder, observations)
        _create(folder / ROWS, is_folder=False)
        return _write_outputs(folder, manifest)


def read_batch(folder: str | os.PathLike[str]) -> BatchSummary:
    """The summary of a batch's folder, finished or not. Nothing is run or written."""
    folder = Path(folder)
    manifest = Manifest.read(folder / MANIFEST)
    return summarise(folder, manifest, read_tallies(folder, manifest))


def _goes_on_with_rigid_cards(folder: Path, scenarios: Sequence[Scenario]) -> bool:
    """Whether the folder has trials, all of rigid cards, and the scenarios bend only by default."""
    path = folder / MANIFEST
    if any(one.chooses_bending for one in scenarios) or not any(one.bending for one in scenarios):
        return False
    if not os.path.isfile(path) or not any(read_lines(folder / ROWS)):  # noqa: PTH113
        return False
    return not any(design.scenario.get("bending") for design in Manifest.read(path).designs)


def _observations(file: str | os.PathLike[str] | None, manifest: Manifest) -> list[Observation]:
    if file is None:
        return []
    designs, tallies = manifest.designs, _no_trials(manifest)
    return read_observed(
        Path(file), observable_columns([*suites_of(designs, tallies), *subjects_of(designs, tallies)])
    )


def _no_trials(manifest: Manifest) -> list[Tally]:
    return [Tally(measure_of(manifest.event)) for _ in manifest.designs]


def _open(
    folder: Path, asked: Manifest, scenarios: Sequence[Scenario], on_note: Callable[[str], object]
) -> tuple[Manifest, list[Tally]]:
    """Make the folder this batch's. One with no rows has nothing to lose, so any batch may have it."""
    path = folder / MANIFEST
    stored = Manifest.read(path) if path.exists() else asked
    tallies = read_tallies(folder, stored)
    if not any(tally.present.any() for tally in tallies):
        stored, tallies = asked, _no_trials(asked)
    elif stored.physics_revision != asked.physics_revision:
        if stored.difference(asked) or any(_missing(asked.trials, tallies)):
            raise _other_physics(folder, stored, asked)
        return stored, tallies  # There is nothing to run, and the folder stays as its physics made it.
    elif difference := stored.difference(asked):
        raise InputError(f"{folder}: this folder holds another batch: {difference}. Give another folder.")
    elif done := count_done(asked.trials, tallies):
        on_note(f"{folder} already has {done:,} of the {asked.trials * len(tallies):,} trials.")
    made_by, running = stored.versions.get("castle-sim"), asked.versions["castle-sim"]
    if made_by != running and any(_missing(asked.trials, tallies)):
        raise InputError(
            f"{folder}: its trials are from castle-sim {made_by}, and must not be mixed with those of "
            f"{running}. Give another folder."
        )
    manifest = asked.model_copy(update={"versions": stored.versions})
    _write_text(path, manifest.model_dump_json(indent=1) + "\n")
    for name in (DESIGNS, ROWS):
        _create(folder / name, is_folder=name == DESIGNS)
    for index, scenario in enumerate(scenarios):
        save_scenario(scenario, design_path(folder, index))
    return manifest, tallies


def _other_physics(folder: Path, stored: Manifest, asked: Manifest) -> InputError:
    report = command_line(["castle-sim", "batch", "--report", "--out", str(folder)])
    return InputError(
        f"{folder}: its trials are from physics revision {stored.physics_revision}, and must not be mixed "
        f"with those of revision {asked.physics_revision}, which this castle-sim runs. Give another folder, "
        f"to run them all again. This one is unchanged, and to report on what it has, run: {report}"
    )


def _create(path: Path, is_folder: bool) -> None:
    try:
        path.mkdir(exist_ok=True) if is_folder else path.touch()
    except OSError as error:
        raise InputError(f"{path}: cannot create this: {reason_for(error)}.") from error


def _missing(trials: int, tallies: Sequence[Tally]) -> Iterator[Trial]:
    """Seed by seed, so that a batch stopped early still compares its designs."""
    for number in range(trials):
        yield from (Trial(index, number) for index, tally in enumerate(tallies) if not tally.has(number))


def _write_outputs(folder: Path, manifest: Manifest) -> BatchSummary:
    from castle_sim.report.html import write_page

    tallies = read_tallies(folder, manifest)
    summary = summarise(folder, manifest, tallies)
    write_csv(folder, manifest, tallies)
    _write_text(folder / SUMMARY, json.dumps(summary.to_dict(), indent=1) + "\n")
    write_page(page_report(summary), folder / REPORT)
    return summary


def _write_text(path: Path, text: str) -> None:
    with writing(path) as scratch:
        scratch.write_text(text, "utf-8", errors="replace")
