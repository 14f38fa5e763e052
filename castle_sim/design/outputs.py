"""The three files of a search: the scenario, the report, and the state from which it goes on.

A search replaces only what it wrote itself, and only while that is as it was written.
"""

import hashlib
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from castle_sim.cards.stock import kit_text
from castle_sim.design import store, wording
from castle_sim.design.brief import Brief
from castle_sim.design.findings import Findings
from castle_sim.design.population import Population
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import read_bytes, require_writable, writing
from castle_sim.scenario.saving import to_yaml

SUFFIXES = (".yaml", ".yml")
OPENING = "The result of a search for"


@dataclass(frozen=True)
class Outputs:
    scenario: Path
    _written: set[str] = field(default_factory=set, init=False)  # Digests of what the search has written.

    @classmethod
    def checked(cls, path: Path) -> "Outputs":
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

    def resumed(self, brief: Brief, on_note: Callable[[str], object]) -> Population:
        """The search so far. Refuses if any of the three files is there, and is not this search's."""
        written = store.written(brief, self.state)
        if written is None:  # An earlier release kept no digests, so its files are known by their headings.
            marks = {self.scenario: f"# {OPENING} ", self.report: " · castle-sim</title>"}
            written = {_digest(text) for path, mark in marks.items() if mark in (text := _text_in(path))}
        self._written.update(written)
        self._require_own()
        return store.resumed(brief, self.state, on_note)

    def save(self, population: Population) -> None:
        store.save(population, self.state, self._written)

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
    data = read_bytes(path, store.LARGEST, "file") if path.is_file() else b""
    return data.decode("utf-8", "replace").replace("\r\n", "\n")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _comment(findings: Findings) -> str:
    paragraphs = (
        f"{OPENING} {findings.goal.describe()}.",
        f"It takes {kit_text(findings.best.kit)}.",
        wording.verdict(findings),
        *wording.notes(findings),
    )
    return "".join(f"# {line}\n" for text in paragraphs for line in textwrap.wrap(text, 106))
