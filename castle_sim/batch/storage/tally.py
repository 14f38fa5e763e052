"""The rows of a folder, boiled down to a few numbers a trial."""

from array import array
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.batch.storage.batch_folder import ROWS, Manifest
from castle_sim.batch.storage.measures import Measure, measure_of
from castle_sim.batch.storage.rows import Row, drawn_values, parse_row, read_lines
from castle_sim.errors import InputError
from castle_sim.limits import MAX_TRIALS

VERDICTS = ("stands", "damaged", "collapsed", "unbuildable", "diverged", "error")
JUDGED = VERDICTS[:3]  # The others say nothing about the event, and are in no estimate.
STATES = ("damaged", "collapsed")  # As a limit state, "damaged" includes every collapse.
ABSENT = -1

_FIELDS = [("verdict", "i1"), ("offset", "i8"), *((name, "f8") for name in ("peak", *STATES, "slid"))]
_BLANK = np.array((ABSENT, 0, 0.0, np.inf, np.inf, np.inf), _FIELDS)
_INCIDENTAL = ("trial", "seed", "wall_s")  # These differ between trials even when nothing is random.


class Tally:
    """One design's trials. Arrays are indexed by trial number, and are equally long in every design."""

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self._trials = np.full(0, _BLANK)
        self.first_fall_levels: Counter[int] = Counter()
        self.hinge_levels: Counter[int] = Counter()
        self.phases: Counter[str] = Counter()
        self.causes: Counter[str] = Counter()  # Of the collapses.
        self.freed = self.unconverged_trials = self.unconverged_steps = 0
        self.most_unconverged = (0, 0)  # The most steps in one trial, and that trial.
        # By verdict: its first trial, and that one's last note.
        self.reasons: dict[str, tuple[int, str]] = {}
        # For each key of the stock that is drawn: the judged trials, and their values.
        self.drawn: dict[str, tuple[array[int], array[float]]] = {}
        self.has_varied = False
        self._first_outcome: Row | None = None

    def add(self, row: Row, offset: int) -> None:
        trial, verdict = row["trial"], row["verdict"]
        if trial >= len(self._trials):
            self.resize(2 * trial + 1)
        first_fall, collapse = (row["first_fall"], row["collapse"]) if verdict in JUDGED else (None, None)
        took = [float(fall[self.measure.key]) if fall else np.inf for fall in (first_fall, collapse)]
        # Before revision 5 a crushed castle stood. The weight grew no more, so that is what it carried.
        if verdict == "stands" and row.get("creased_at_grams"):
            took[1] = min(took[1], float(row["creased_at_grams"]))
        took[0] = min(took)  # A slide counts from its start, which may be before the first card fell.
        slid = np.inf if row["slid_at_g"] is None else float(row["slid_at_g"])
        peak = float(row.get(self.measure.peak_key, 0.0))
        self._trials[trial] = (VERDICTS.index(verdict), offset, peak, *took, slid)
        if steps := int(row.get("unconverged_steps") or 0):
            self.unconverged_trials += 1
            self.unconverged_steps += steps
            self.most_unconverged = max(self.most_unconverged, (steps, trial))
        if verdict not in JUDGED:
            reason = (trial, str((row["notes"] or [""])[-1]))
            self.reasons[verdict] = min(self.reasons.get(verdict, reason), reason)
            return
        if first_fall and first_fall.get("cause") != "slid":
            self.first_fall_levels[int(first_fall["level"])] += 1
        if collapse:
            self.causes[str(collapse["cause"])] += 1
        if collapse and collapse["cause"] == "fell":  # No level gives way in a castle that slides off whole.
            self.hinge_levels[int(collapse["hinge_level"])] += 1
        if row.get("phase"):
            self.phases[str(row["phase"])] += 1
        self.freed += bool(row.get("freed"))
        for key, value in drawn_values(row).items():
            trials, values = self.drawn.setdefault(key, (array("i"), array("d")))
            values.append(value)
            trials.append(trial)
        outcome = {key: value for key, value in row.items() if key not in _INCIDENTAL}
        self._first_outcome = self._first_outcome or outcome
        self.has_varied |= outcome != self._first_outcome

    def resize(self, trials: int) -> None:
        kept = self._trials[:trials]
        self._trials = np.concatenate([kept, np.full(trials - len(kept), _BLANK)])

    def has(self, trial: int) -> bool:
        return trial < len(self._trials) and self._trials["verdict"][trial] != ABSENT

    def ended(self, verdict: str) -> Bools:
        return self._trials["verdict"] == VERDICTS.index(verdict)

    @property
    def present(self) -> Bools:
        return self._trials["verdict"] != ABSENT

    @property
    def judged(self) -> Bools:
        return self.present & (self._trials["verdict"] < len(JUDGED))

    @property
    def tried(self) -> Bools:
        """The judged trials, and those whose castle fell in building."""
        return self.judged | self.ended("unbuildable")

    @property
    def offsets(self) -> list[int]:
        """Where its rows are in the file, in order of trial."""
        return self._trials["offset"][self.present].tolist()

    @property
    def peak(self) -> Floats:
        """The most of its measure that each trial met."""
        return self._trials["peak"]

    @property
    def slid_at_g(self) -> Floats:
        """The acceleration at which each castle began to slide whole; infinite if it never did."""
        return self._trials["slid"]

    def took(self, state: str) -> Floats:
        """The most of its measure until each trial reached a limit state; infinite if it never did."""
        return self._trials[state]

    def reached(self, state: str) -> Bools:
        return np.isfinite(self.took(state))


def count_done(trials: int, tallies: Sequence[Tally]) -> int:
    """How many rows there are, of each design's first so many trials."""
    return sum(int(tally.present[:trials].sum()) for tally in tallies)


def read_tallies(folder: Path, manifest: Manifest) -> list[Tally]:
    tallies = {design.name: Tally(measure_of(manifest.event)) for design in manifest.designs}
    path, length = folder / ROWS, 0
    for number, offset, line in read_lines(path):
        try:
            row = parse_row(line)
            tally, trial = tallies[row["design"]], range(MAX_TRIALS).index(row["trial"])
            is_repeat = tally.has(trial)
            tally.add(row, offset)
        except (ValueError, KeyError, TypeError, IndexError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: this is not a row of this batch. "
                "Delete the line, and the same command runs whichever trials are missing."
            ) from error
        if is_repeat:
            raise InputError(f"{path}, line {number}: an earlier line has this trial. Delete one of them.")
        length = max(length, trial + 1)
    for tally in tallies.values():
        tally.resize(length)
    return list(tallies.values())
