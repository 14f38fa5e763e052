"""The three files of a search: the scenario, the report, and the state from which it goes on."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from castle_sim.cards.stock import kit_text
from castle_sim.design import wording
from castle_sim.design.findings import Findings
from castle_sim.errors import InputError
from castle_sim.file_kinds import FileKind
from castle_sim.files import require_writable, writing
from castle_sim.scenario.saving import to_yaml

SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Outputs:
    scenario: Path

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

    def write(self, findings: Findings) -> None:
        from castle_sim.design.report import report_html  # It draws, which is slow to import.

        with writing(self.scenario) as scratch:
            scratch.write_text(_comment(findings) + to_yaml(findings.scenario, self.scenario.parent), "utf-8")
        with writing(self.report) as scratch:
            scratch.write_text(report_html(findings, self.scenario.name), "utf-8")


def _comment(findings: Findings) -> str:
    paragraphs = (
        f"The result of a search for {findings.goal.describe()}.",
        f"It takes {kit_text(findings.best.kit)}.",
        wording.verdict(findings),
        *wording.notes(findings),
    )
    return "".join(f"# {line}\n" for text in paragraphs for line in textwrap.wrap(text, 106))
