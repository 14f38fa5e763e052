"""From a scenario to a booklet's file."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.errors import InputError, choices_hint
from castle_sim.files import require_writable, writing
from castle_sim.output.export.sheets import PAPERS, Paper
from castle_sim.output.instructions.booklet import Booklet, plan_booklet
from castle_sim.output.instructions.page import write_page
from castle_sim.output.instructions.sections import Section, sections, title
from castle_sim.scenario import Scenario, load

SUFFIXES = (".pdf", ".html")


def instructions(
    scenario: Scenario | str | os.PathLike[str] | Mapping[str, Any],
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

    def report(done: int, steps: int) -> None:
        stop_if_cancelled()
        if progress is not None:
            progress(done, passes * steps)

    def drawn(booklet: Booklet) -> Iterator[Section]:
        for section in sections(booklet):
            if section.step:
                report(len(booklet.steps) + section.step, len(booklet.steps))
            yield section

    booklet = plan_booklet(load(scenario), report)
    if path is not None:
        with writing(path) as scratch:
            if path.suffix.lower() == ".html":
                write_page(title(booklet), drawn(booklet), scratch)
            else:
                from castle_sim.output.instructions.pdf import write_pdf

                write_pdf(title(booklet), drawn(booklet), scratch, sheet)
    return booklet


def check_output(path: Path | None, paper: str | None) -> Paper:
    """Refuse what cannot be written, before the work rather than after it."""
    if path is not None:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path}: the name of a booklet must end in {' or '.join(SUFFIXES)}.")
        require_writable(path)
    if paper is not None and (path is None or path.suffix.lower() != ".pdf"):
        raise InputError(f"{f'{path}: the' if path else 'The'} option 'paper' is only for .pdf.")
    name = "a4" if paper is None else paper.strip().lower()
    if name not in PAPERS:
        raise InputError(f"paper is {paper!r}. {choices_hint(name, PAPERS)}")
    return PAPERS[name]
