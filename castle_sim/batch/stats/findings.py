"""What a batch found. Field names are the keys of summary.json."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from castle_sim.batch.quoting import command_line
from castle_sim.batch.stats.comparisons import Comparison, compare
from castle_sim.batch.stats.curves import Curve, curves_of
from castle_sim.batch.stats.intervals import CONFIDENCE, wilson
from castle_sim.batch.stats.medians import Median, censored_median
from castle_sim.batch.stats.subjects import subjects_of, suites_of
from castle_sim.batch.storage.layout import design_path
from castle_sim.batch.storage.manifest import FORMAT, Manifest, trial_seed
from castle_sim.batch.storage.tally import JUDGED, VERDICTS, Tally


@dataclass(frozen=True)
class Share:
    """So many of the judged trials, with Wilson's interval."""

    count: int
    trials: int
    probability: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, count: int, trials: int) -> "Share | None":
        return cls(count, trials, count / trials, wilson(count, trials)) if trials else None


@dataclass(frozen=True)
class Example:
    """A trial worth a look, and the command that runs it alone."""

    what: str
    trial: int
    command: str
    note: str | None


@dataclass(frozen=True)
class DesignSummary:
    design: str
    file: str
    varied: dict[str, Any]
    motion: str | None
    trials: int
    verdicts: dict[str, int]
    survival: Share | None  # Did not collapse.
    intact: Share | None  # Lost no card.
    freed: Share | None  # In `pull`.
    collapse_g: Median | None  # In a rising or tilting shake.
    damage_g: Median | None
    first_fall_levels: dict[int, int]
    hinge_levels: dict[int, int]
    phases: dict[str, int]  # In `carry`.
    examples: list[Example]
    scenario: dict[str, Any]
    records: list[str]


@dataclass(frozen=True)
class Findings:
    format: int
    event: str
    seed: int
    trials: int  # Of each design, as asked for.
    rows: int
    missing: int
    confidence: float
    designs: list[DesignSummary]
    curves: list[Curve]
    comparisons: list[Comparison]
    notes: list[str]
    command: str | None
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in summary.json."""
        return json.loads(json.dumps(asdict(self), allow_nan=False))


def analyse(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> Findings:
    subjects = subjects_of(manifest.designs, tallies)
    designs = [_design_summary(folder, manifest, index, tally) for index, tally in enumerate(tallies)]
    missing = sum(manifest.trials - int(tally.present[: manifest.trials].sum()) for tally in tallies)
    return Findings(
        format=FORMAT,
        event=manifest.event,
        seed=manifest.seed,
        trials=manifest.trials,
        rows=sum(design.trials for design in designs),
        missing=missing,
        confidence=CONFIDENCE,
        designs=designs,
        curves=[c for s in (*suites_of(manifest.designs, tallies), *subjects) for c in curves_of(s)],
        comparisons=compare(subjects),
        notes=list(_notes(manifest, designs, tallies, missing)),
        command=manifest.command,
        versions=manifest.versions,
    )


def _design_summary(folder: Path, manifest: Manifest, index: int, tally: Tally) -> DesignSummary:
    design, judged = manifest.designs[index], int(tally.judged.sum())
    verdicts = {verdict: int(tally.ended(verdict).sum()) for verdict in VERDICTS}

    def median(state: str) -> Median | None:
        took, peaks = tally.took_g(state)[tally.judged], tally.peak_g[tally.judged]
        return censored_median(took, peaks) if design.ramp and judged else None

    def example(what: str, trial: int, note: str | None) -> Example:
        seconds = [] if manifest.seconds is None else ["--seconds", str(manifest.seconds)]
        words = [manifest.event, str(design_path(folder, index)), *seconds]
        seed = str(trial_seed(manifest.seed, trial))
        return Example(what, trial, command_line(["castle-sim", *words, "--seed", seed]), note)

    return DesignSummary(
        design=design.name,
        file=design.file,
        varied=design.varied,
        motion=design.motion,
        trials=sum(verdicts.values()),
        verdicts=verdicts,
        survival=Share.of(judged - verdicts["collapsed"], judged),
        intact=Share.of(verdicts["stands"], judged),
        freed=Share.of(tally.freed, judged) if manifest.event == "pull" else None,
        collapse_g=median("collapsed"),
        damage_g=median("damaged"),
        first_fall_levels=dict(sorted(tally.first_fall_levels.items())),
        hinge_levels=dict(sorted(tally.hinge_levels.items())),
        phases=dict(sorted(tally.phases.items())),
        examples=[example(*found) for found in _examples(tally, design.ramp is not None)],
        scenario=design.scenario,
        records=design.records,
    )


def _examples(tally: Tally, is_ramp: bool) -> Iterator[tuple[str, int, str | None]]:
    for verdict in reversed(JUDGED):
        trials = np.flatnonzero(tally.ended(verdict))
        if is_ramp and verdict == "collapsed" and len(trials) > 1:
            ranked = trials[np.argsort(tally.took_g(verdict)[trials], kind="stable")]
            yield "weakest", int(ranked[0]), None
            yield "last to collapse", int(ranked[-1]), None
        elif len(trials):
            yield verdict, int(trials[0]), None
    for verdict, (trial, note) in sorted(tally.reasons.items()):
        yield verdict, trial, note


def _notes(
    manifest: Manifest, designs: Sequence[DesignSummary], tallies: Sequence[Tally], missing: int
) -> Iterator[str]:
    if missing:
        yield f"Unfinished: {missing:,} of {manifest.trials * len(designs):,} trials have yet to run."
    for verdict in VERDICTS[len(JUDGED) :]:
        if count := sum(design.verdicts[verdict] for design in designs):
            first = next(each for design in designs for each in design.examples if each.what == verdict)
            yield (
                f"Verdict {verdict} in {count:,} of the trials, which no estimate counts as standing or "
                f"falling. One of them: {str(first.note).rstrip('.')}. To run it again: {first.command}"
            )
    if slid := sum(tally.slid for tally in tallies):
        yield (
            f"In {slid:,} of the trials a castle slid whole, and so felt less than the table did. "
            "A higher stock.table_friction holds it."
        )
    repeats = [
        d.design for d, t in zip(designs, tallies, strict=True) if t.judged.sum() > 1 and not t.is_random
    ]
    if repeats:
        others = f" and {len(repeats) - 1:,} more" if repeats[1:] else ""
        yield (
            f"Nothing is random in {repeats[0]}{others}: every trial gave the same result, so the intervals "
            "mean nothing. A hand other than perfect makes trials differ."
        )
