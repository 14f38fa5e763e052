"""Each engine beside theory and measurement: the cases behind `castle-sim validate`, and the tests."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.motion.record import Record
from castle_sim.physics.engines import installed_engines
from castle_sim.records import read_record
from castle_sim.units import G
from castle_sim.validation import bending, castles, collapses, folds, regressions, single_bodies
from castle_sim.validation.case import Basis, Case, CaseOutcome
from castle_sim.validation.tosses import read_tosses, toss_cases

# The records that have reference results, known by their samples and their peak in g.
_KNOWN_RECORDS = (
    ("El Centro 1940, Array #9, 180° (PEER)", 5372, 0.2808, regressions.el_centro_cases),
    ("Kobe 1995, Takatori, 090° (USGS SLAMMER)", 4015, 0.6155, single_bodies.slammer_cases),
)


def all_cases(
    records: Iterable[str | PathLike[str]] = (), tosses: str | PathLike[str] | None = None
) -> list[Case]:
    """The cases that need no file and those of the given files: theory, measurements, regression checks."""
    cases = [
        *single_bodies.cases(),
        *single_bodies.falling_cases(),
        *castles.cases(),
        *collapses.cases(),
        *castles.pyramid_cases(),
        *castles.wind_and_load_cases(),
        *bending.cases(),
        *folds.cases(),
        *regressions.cases(),
    ]
    for path in records:
        cases += _record_cases(read_record([Path(path)]), path)
    if tosses is not None:
        cases += toss_cases(read_tosses(Path(tosses)))
    return sorted(cases, key=lambda case: list(Basis).index(case.basis))


def validate(
    records: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
    engines: Iterable[str] | str | None = None,
    tosses: str | PathLike[str] | None = None,
) -> Iterator[CaseOutcome]:
    """Run every case on the given engines; by default, on all that are installed."""
    records = [records] if isinstance(records, str | PathLike) else records
    chosen = (engines,) if isinstance(engines, str) else tuple(engines or installed_engines())
    return (
        case.run(engine) for case in all_cases(records, tosses) for engine in chosen if case.suits(engine)
    )


def _record_cases(record: Record, path: object) -> Iterator[Case]:
    for _, samples, peak_g, cases in _KNOWN_RECORDS:
        if record.samples == samples and abs(record.horizontal_peak / G - peak_g) < 1e-4:
            return cases(record)
    known = "; ".join(name for name, *_ in _KNOWN_RECORDS)
    raise InputError(f"{path}: there are no reference results for this record. There are for: {known}.")
