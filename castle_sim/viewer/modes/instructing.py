"""Saving the instructions for building a castle at a real table."""

from pathlib import Path

from castle_sim.errors import counted
from castle_sim.output.instructions import Booklet, instructions
from castle_sim.viewer.editing.document import CastleDocument
from castle_sim.viewer.modes.host import Host
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.waiting import Report, Waiting


def save_instructions(host: Host, document: CastleDocument) -> None:
    scenario = document.draft.scenario

    def write(path: Path) -> None:
        def work(report: Report) -> Booklet:
            return instructions(scenario, path, progress=lambda done, total: report(done / total, ""))

        def tell(booklet: Booklet) -> None:
            host.tell(f"Saved {path}, with {counted(len(booklet.steps), 'step')}.", theme.JADE)

        Waiting(host, "Drawing the instructions", work, tell)

    suggestion = (document.path or Path("castle")).with_suffix(".pdf")
    host.saver.ask_for_a_name("instructions (.pdf or .html)", suggestion, write)
