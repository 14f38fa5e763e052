"""The three files of a search: the scenario, the report, and the state from which it goes on.

A search replaces only what it wrote itself, and only while that is as it was written.
"""

import hashlib
import json
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import InstanceOf, validate_call

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Colonnade, Tower
from castle_sim.design import wording
from castle_sim.design.budget import Spent
from castle_sim.design.findings import Findings
from castle_sim.design.genome import Genome
from castle_sim.design.population import Entry, Population
from castle_sim.design.problem import FinalistCheck, Individual, Problem, tower_keys
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import read_bytes, read_text, require_writable, writing
from castle_sim.physics.revision import PHYSICS_REVISION
from castle_sim.scenario.saving import to_yaml

SUFFIXES = (".yaml", ".yml")
OPENING = "The result of a search for"

FORMAT, VERSION = "castle-sim search", 2  # Version 1 had no columns, and reads as it is.
RIGID_SINCE = 4  # The physics revision since which rigid cards have given the same results.
TURNED_OFF = {"bending": "rigid cards", "air": "no air"}  # As they once were by default.
LARGEST = 200_000_000  # Bytes.


@dataclass(frozen=True)
class SearchFiles:
    scenario: Path
    _written: set[str] = field(default_factory=set, init=False)  # Digests of what the search has written.

    @classmethod
    def checked(cls, path: Path) -> "SearchFiles":
        """Refuses now what could not be written later."""
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"{path}: the castle is written as a scenario, so its name must end in .yaml or .yml."
            )
        outputs = cls(path)
        require_writable(outputs.scenario, FileKind.SCENARIO)
        require_writable(outputs.report, FileKind.PAGE)
        require_writable(outputs.state, FileKind.JSON)
        return outputs

    @property
    def report(self) -> Path:
        return self.scenario.with_suffix(".html")

    @property
    def state(self) -> Path:
        return self.scenario.with_suffix(".search.json")

    def resumed(self, problem: Problem, on_note: Callable[[str], object]) -> Population:
        """The search so far, or a new one. Refuses if any of the three files is there, and is not its own."""
        if (data := _saved(problem, self.state)) is None:
            self._require_own()
            return Population(problem)
        with _reading(self.state):
            self._written.update(map(str, data.get("written", ())))
            spent = Spent(**{key: type(zero)(data["spent"][key]) for key, zero in asdict(Spent()).items()})
            population = Population(problem, [_entry(problem, *row) for row in data["entries"]], spent)
        if (
            "written" not in data
        ):  # An earlier release kept no digests, so its files are known by their headings.
            marks = {self.scenario: f"# {OPENING} ", self.report: " · castle-sim</title>"}
            self._written.update(
                _digest(text) for path, mark in marks.items() if mark in (text := _text_in(path))
            )
        self._require_own()
        done = f"{spent.seconds / 60:.1f} minutes and {spent.evaluated:,} evaluations"
        on_note(f"Going on from {self.state}, after {done}.")
        return population

    def save(self, population: Population) -> None:
        _saved(population.problem, self.state)  # Another search may have taken the name meanwhile.
        entries = [
            [_data(one.design), one.goal, one.height, one.readings, one.weakest_deg, one.checks, one.cpu_s]
            for one in population.entries.values()
        ]
        head = {"format": FORMAT, "version": VERSION, "brief": _fingerprint(population.problem)}
        body = {"written": sorted(self._written), "spent": asdict(population.spent), "entries": entries}
        with writing(self.state) as scratch:
            scratch.write_text(json.dumps(head | body), "utf-8")

    def write(self, findings: Findings, population: Population) -> None:
        from castle_sim.design.report import report_html  # It draws, which is slow to import.

        texts = {
            self.scenario: _comment(findings) + to_yaml(findings.scenario, self.scenario.parent),
            self.report: report_html(findings, self.scenario.name),
        }
        self._written.update(map(_digest, texts.values()))
        self.save(population)  # First, so that it knows its files wherever it is stopped.
        self._require_own(f"The search is saved in {self.state}: move that other file, and run it again.")
        for path, text in texts.items():
            with writing(path) as scratch:
                scratch.write_text(text, "utf-8")

    def _require_own(self, advice: str = "Move it, or give the output another name.") -> None:
        for path, what in ((self.scenario, "castle"), (self.report, "report")):
            if (text := _text_in(path)) and _digest(text) not in self._written:
                raise InputError(
                    f"{path}: the {what} would replace this file, which the search did not write, "
                    f"or which has been changed since. {advice}"
                )


def _text_in(path: Path) -> str:
    """Empty if there is nothing to lose."""
    data = read_bytes(path, LARGEST, "file") if path.is_file() else b""
    return data.decode("utf-8", "replace").replace("\r\n", "\n")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _comment(findings: Findings) -> str:
    paragraphs = (
        f"{OPENING} {findings.goal.describe()}.",
        f"It takes {wording.cards(findings.best)}.",
        wording.verdict(findings),
        *wording.notes(findings),
    )
    return "".join(f"# {line}\n" for text in paragraphs for line in textwrap.wrap(text, 106))


def with_its_cards(problem: Problem, path: Path, on_note: Callable[[str], object]) -> Problem:
    """The problem with rigid cards, no air or one stock, if the file was made so and no key forbids it."""
    if not path.exists():
        return problem
    text = read_text(path, LARGEST, "saved search")
    unset = TURNED_OFF.keys() - problem.scenario.model_fields_set
    for spans_doubts, keys in product((True, False), ((), ("bending",), ("air",), ("bending", "air"))):
        if not unset.issuperset(keys):
            continue
        scenario = problem.scenario.changed(dict.fromkeys(keys, False))
        as_made = replace(problem, scenario=scenario, spans_doubts=spans_doubts)
        if any(mark in text for mark in _fingerprints(as_made)):
            if made_with := [TURNED_OFF[key] for key in keys] + ["one stock"] * (not spans_doubts):
                listed = " and ".join(made_with)
                on_note(f"{path} was made with {listed}, and goes on with them. Another name starts anew.")
            return as_made if made_with else problem
    return problem


def _saved(problem: Problem, path: Path) -> dict[str, Any] | None:
    """What the file holds, if there is one. Refuses any but this search's own."""
    if not path.exists():
        return None
    text = read_text(path, LARGEST, "saved search")
    with _reading(path):
        data: dict[str, Any] = json.loads(text)
        if data["format"] != FORMAT:
            raise ValueError
        is_the_same = data["version"] in (1, VERSION) and data["brief"] in _fingerprints(problem)
    if not is_the_same:
        raise InputError(
            f"{path}: this is a search with another kit, goal, scenario or release, and it is kept. "
            "Give the output another name, or delete that search's files."
        )
    return data


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not a saved search, or it is damaged. "
            "Delete it, or give the output another name."
        ) from error


def _fingerprints(problem: Problem) -> list[str]:
    """Those of the files from which a search may go on."""
    first = PHYSICS_REVISION if problem.scenario.bending else RIGID_SINCE
    return [_fingerprint(problem, revision) for revision in range(first, PHYSICS_REVISION + 1)]


def _fingerprint(problem: Problem, revision: int = PHYSICS_REVISION) -> str:
    # A change of a default raises the physics revision, and a new key changes nothing.
    scenario = problem.scenario.model_dump(mode="json", exclude={"castle", "bending"}, exclude_defaults=True)
    scenario = {key: True for key in TURNED_OFF if getattr(problem.scenario, key)} | {
        key: value for key, value in scenario.items() if value is not False
    }
    if problem.doubts or (problem.spans_doubts and problem.scenario.stock.intervals):
        scenario["doubts"] = problem.doubts
    text = json.dumps([repr(problem.goals), problem.kit, scenario, revision], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


@validate_call
def _entry(
    problem: InstanceOf[Problem],
    data: Any,
    goal: int,
    height: float,
    readings: list[float],
    weakest_deg: float = 0.0,
    checks: Sequence[FinalistCheck] = (),
    cpu_s: float = 0.0,
) -> Entry:
    """From a row of the file, whose types pydantic checks."""
    design = _design(data)
    if not isinstance(design, Genome):
        problem.scenario_of(design)  # Refuses keys that no tower has.
    elif not problem.space.outline(design):
        raise ValueError("a castle that cannot be built")
    if not readings or goal not in range(len(problem.goals)):
        raise ValueError("a castle with no trial or no goal")
    return Entry(design, goal, height, readings, weakest_deg, list(checks), cpu_s)


def _design(data: Any) -> Individual:
    if not isinstance(data, dict):
        return Genome.from_data(data)
    if "card" in data:
        return Colonnade(data["storeys"], Kind.named(data["card"]), Kind.named(data["floor"]))
    return Tower(**data)


def _data(design: Individual) -> Any:
    return design.to_data() if isinstance(design, Genome) else tower_keys(design)
