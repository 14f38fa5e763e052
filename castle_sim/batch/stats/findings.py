"""From a batch's tallies to its summary."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.batch.stats.agreement import Agreement, agreements
from castle_sim.batch.stats.comparisons import PairedComparison, compare
from castle_sim.batch.stats.curves import Curve, curves_of
from castle_sim.batch.stats.notes import notes_on, trial_command
from castle_sim.batch.stats.subjects import subjects_of, suites_of
from castle_sim.batch.storage.batch_folder import Design, Manifest
from castle_sim.batch.storage.measures import ACCELERATION, LOAD, WIND, Measure
from castle_sim.batch.storage.observed import stored_observed
from castle_sim.batch.storage.tally import JUDGED, VERDICTS, Tally, count_done
from castle_sim.showing import ShownAsReport
from castle_sim.stats.intervals import CONFIDENCE, normal_quantile, wilson
from castle_sim.stats.survival import Median, censored_median

FEWEST_TRIALS = 10  # For a correlation.

FORMAT = 1  # Of summary.json.
OUTCOMES = ("built", "unharmed", "damaged", "collapsed")  # The last three add up to the first.


@dataclass(frozen=True)
class Drawn:
    """One key of the stock, over the judged trials."""

    key: str
    median: float
    least: float
    greatest: float
    correlation: float | None  # Spearman's, with the castle's strength in a ramp, or else its survival.
    matters: bool  # Whether that is beyond chance, allowing for the number of keys.


def _draws(design: Design, tally: Tally) -> list[Drawn]:
    """The stiffness of rigid cards is left out, since only chance could make it seem to matter."""
    keys = [key for key in tally.drawn if design.scenario.get("bending") or not key.startswith("stiffness")]
    strengths = tally.took("collapsed") if design.ramp else 1.0 - tally.reached("collapsed")
    reach = normal_quantile(1 - (1 - CONFIDENCE) / max(1, len(keys)))
    found = []
    for key in keys:
        trials, stored = tally.drawn[key]
        values = np.array(stored)
        correlation = _rank_correlation(values, strengths[np.array(trials)])
        matters = correlation is not None and abs(correlation) * (len(values) - 1) ** 0.5 > reach
        median = float(f"{np.median(values):.5g}")
        found.append(Drawn(key, median, float(values.min()), float(values.max()), correlation, matters))
    return found


def _rank_correlation(first: Floats, second: Floats) -> float | None:
    from scipy.stats import spearmanr  # It is slow to import, and few batches draw their stock.

    if len(first) < FEWEST_TRIALS or (first == first[0]).all() or (second == second[0]).all():
        return None
    return round(float(spearmanr(first, second).statistic), 6)


@dataclass(frozen=True)
class Share:
    """So many of some trials, with Wilson's interval."""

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
    collapse_causes: dict[str, int]  # `fell` or `slid`.
    collapse_tilt_deg: float | None  # In a tilt: the median collapse, as the table's slope.
    slid: Share | None  # Slid whole, however far.
    slid_at_g: float | None  # The median of those.
    unconverged_trials: int  # With a step that the solver did not finish.
    unconverged_steps: int
    collapse_speed_m_s: Median | None  # In a rising wind.
    damage_speed_m_s: Median | None
    collapse_load_grams: Median | None  # Under a growing weight.
    damage_load_grams: Median | None
    drawn_stock: list[Drawn]
    # Built, unharmed, damaged and collapsed. Unlike `survival`, these count castles that fell in building.
    outcomes: dict[str, Share | None]

    @property
    def median_first_fall(self) -> Median | None:
        return self.damage_g or self.damage_speed_m_s or self.damage_load_grams

    @property
    def median_collapse(self) -> Median | None:
        """In whichever unit its event has."""
        return self.collapse_g or self.collapse_speed_m_s or self.collapse_load_grams


@dataclass(frozen=True)
class BatchSummary(ShownAsReport):
    """What a batch found. Field names are the keys of summary.json."""

    format: int
    event: str
    seed: int
    trials: int  # Of each design, as asked for.
    rows: int
    missing: int
    confidence: float
    designs: list[DesignSummary]
    curves: list[Curve]
    comparisons: list[PairedComparison]
    notes: list[str]
    command: str | None
    versions: dict[str, str]
    physics_revision: int  # Of the trials.
    observed: list[Agreement]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in summary.json."""
        return json.loads(json.dumps(asdict(self), allow_nan=False))


def summarise(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> BatchSummary:
    subjects = subjects_of(manifest.designs, tallies)
    with_suites = [*suites_of(manifest.designs, tallies), *subjects]
    designs = [_design_summary(folder, manifest, index, tally) for index, tally in enumerate(tallies)]
    missing = manifest.trials * len(tallies) - count_done(manifest.trials, tallies)
    return BatchSummary(
        format=FORMAT,
        event=manifest.event,
        seed=manifest.seed,
        trials=manifest.trials,
        rows=sum(design.trials for design in designs),
        missing=missing,
        confidence=CONFIDENCE,
        designs=designs,
        curves=[curve for subject in with_suites for curve in curves_of(subject)],
        comparisons=compare(subjects),
        notes=list(notes_on(folder, manifest, tallies, missing)),
        command=manifest.command,
        versions=manifest.versions,
        physics_revision=manifest.physics_revision,
        observed=list(agreements(with_suites, stored_observed(folder))),
    )


def _design_summary(folder: Path, manifest: Manifest, index: int, tally: Tally) -> DesignSummary:
    design, judged = manifest.designs[index], int(tally.judged.sum())
    verdicts = {verdict: int(tally.ended(verdict).sum()) for verdict in VERDICTS}
    slides = tally.slid_at_g[tally.judged & np.isfinite(tally.slid_at_g)]
    is_shaken = tally.measure is ACCELERATION
    counts = (judged, *(verdicts[verdict] for verdict in JUDGED))
    shares = (Share.of(count, int(tally.tried.sum())) for count in counts)

    def median(state: str, measure: Measure = ACCELERATION) -> Median | None:
        took, peaks = tally.took(state)[tally.judged], tally.peak[tally.judged]
        return censored_median(took, peaks) if design.ramp and judged and tally.measure is measure else None

    def example(what: str, trial: int, note: str | None) -> Example:
        return Example(what, trial, trial_command(folder, manifest, index, trial), note)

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
        collapse_causes=dict(sorted(tally.causes.items())),
        collapse_tilt_deg=_tilt_deg(design, median("collapsed")),
        slid=Share.of(len(slides), judged),
        slid_at_g=round(float(np.median(slides)), 6) if len(slides) and is_shaken else None,
        unconverged_trials=tally.unconverged_trials,
        unconverged_steps=tally.unconverged_steps,
        collapse_speed_m_s=median("collapsed", WIND),
        damage_speed_m_s=median("damaged", WIND),
        collapse_load_grams=median("collapsed", LOAD),
        damage_load_grams=median("damaged", LOAD),
        drawn_stock=_draws(design, tally),
        outcomes=dict(zip(OUTCOMES, shares, strict=True)),
    )


def _tilt_deg(design: Design, collapse: Median | None) -> float | None:
    if design.ramp is None or not design.ramp.is_tilt or collapse is None or collapse.median is None:
        return None
    return round(math.degrees(math.atan(collapse.median)), 2)


def _examples(tally: Tally, is_ramp: bool) -> Iterator[tuple[str, int, str | None]]:
    for verdict in reversed(JUDGED):
        trials = np.flatnonzero(tally.ended(verdict))
        if is_ramp and verdict == "collapsed" and len(trials) > 1:
            ranked = trials[np.argsort(tally.took(verdict)[trials], kind="stable")]
            yield "weakest", int(ranked[0]), None
            yield "last to collapse", int(ranked[-1]), None
        elif len(trials):
            yield verdict, int(trials[0]), None
    for verdict, (trial, note) in sorted(tally.reasons.items()):
        yield verdict, trial, note
