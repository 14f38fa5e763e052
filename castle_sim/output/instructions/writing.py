"""From a scenario to a booklet's file."""

import os
from collections.abc import Callable
from pathlib import Path

from castle_sim.arguments import one_of
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.errors import InputError
from castle_sim.files import require_writable
from castle_sim.output.instructions.booklet import Booklet, plan_booklet
from castle_sim.output.instructions.chapters import booklet_report
from castle_sim.report.diagram import PAPERS, Paper
from castle_sim.report.html import write_page
from castle_sim.scenario import load
from castle_sim.scenario.loading import Source

SUFFIXES = (".pdf", ".html")


def instructions(
    scenario: Source,
    path: str | os.PathLike[str] | None = None,
    *,
    paper: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Booklet:
    """The steps that build a scenario's castle. With a `path`, they are also written as PDF or HTML.

    Raises InputError if the castle does not stand.

    A PDF takes `paper`: a4 (the default), letter or a3. `progress` is called with how much of the work is
    done, and how much there is.
    """
    path = None if path is None else Path(path)
    sheet = check_output(path, paper)
    passes = 1 if path is None else 2  # The steps are judged, and then drawn.

    def tell(done: int, steps: int) -> None:
        stop_if_cancelled()
        if progress is not None:
            progress(done, passes * steps)

    booklet = plan_booklet(load(scenario), tell)
    if path is not None:
        steps = len(booklet.steps)
        report = booklet_report(booklet, lambda number: tell(steps + number, steps))
        if path.suffix.lower() == ".html":
            write_page(report, path)
        else:
            from castle_sim.report.typesetting import write_pdf  # fpdf2 is slow to import.

            write_pdf(report, path, sheet)
    return booklet


def check_output(path: Path | None, paper: str | None) -> Paper:
    """Refuse what cannot be written, before the work rather than after it."""
    if path is not None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path}: the name of a booklet must end in {' or '.join(SUFFIXES)}.")
        require_writable(path)
    if paper is not None and (path is None or path.suffix.lower() != ".pdf"):
        raise InputError(f"{f'{path}: the' if path else 'The'} option 'paper' is only for .pdf.")
    return PAPERS[one_of("paper", "a4" if paper is None else paper, PAPERS)]
