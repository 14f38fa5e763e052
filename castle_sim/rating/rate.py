"""`rate`: its arguments, its run, and its files."""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from castle_sim.arguments import one_of, whole_number
from castle_sim.batch.request import Sources, named_scenarios
from castle_sim.castle.plan import card_count
from castle_sim.errors import InputError
from castle_sim.files import require_writable
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.tasks import check_settings
from castle_sim.rating.evidence import Evidence, standings
from castle_sim.rating.report import rating_report
from castle_sim.rating.results import CastleRating, Rating
from castle_sim.rating.run import RatingRun
from castle_sim.report.diagram import PAPERS
from castle_sim.report.document import one_line
from castle_sim.time_limit import TimeLimit

ATTEMPTS, MOST_ATTEMPTS = 16, 1_000
MINUTES = 5.0
MOST_CASTLES = 40
# Seconds that are kept back: for each file, for each card in it, and for ranking each pair of castles.
FILE_S, CARD_S, PAIR_S = 1.0, 0.03, 0.01
# The rating chooses these events' motions itself, so that every castle meets the same ones.
_FIXED_SECTIONS = ("shake", "blow", "carry", "pull")


class RatingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a rating. `rating` holds what it had, as its files do, if any attempt was finished."""

    def __init__(self, rating: Rating | None) -> None:
        super().__init__()
        self.rating = rating


def rate(
    scenarios: Sources,
    out: str | os.PathLike[str] | None = None,
    *,
    worksheet: str | os.PathLike[str] | None = None,
    title: str | None = None,
    paper: str | None = None,
    overrides: Mapping[str, object] | None = None,
    minutes: float = MINUTES,
    attempts: int = ATTEMPTS,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, str], object] = lambda share, doing: None,
    on_note: Callable[[str], object] = lambda note: None,
) -> Rating:
    """The command `rate`: what each castle will bear on a real table, why it falls, and which is best.

    `scenarios` is one, a list, or a dict of them by name. Each is built about `attempts` times, with cards
    that span what is not known of them, within `minutes`. It writes a web page to `out`, and a PDF for a
    class to `worksheet`, on `paper`. Ctrl-C raises a KeyboardInterrupt whose `rating` holds what it had.
    """
    check_settings(jobs, scheduler)
    attempts = whole_number("attempts", attempts, 1, MOST_ATTEMPTS)
    page, sheet = _checked(out, "report", ".html"), _checked(worksheet, "worksheet", ".pdf")
    if paper is not None and sheet is None:
        raise InputError("paper is only for a worksheet, and none was asked for.")
    paper = one_of("paper", paper or "a4", PAPERS)
    _refuse_idle_keys(overrides or {})
    limit = TimeLimit(minutes)
    named = {str(name): scenario for name, scenario in named_scenarios(scenarios, overrides).items()}
    if not 1 <= len(named) <= MOST_CASTLES:
        raise InputError(f"A rating takes from 1 to {MOST_CASTLES} castles, and this has {len(named):,}.")
    cards = sum(card_count(part) for scenario in named.values() for part in scenario.to_plan())
    files = bool(page) + bool(sheet)
    limit.keep_back(files * (FILE_S + CARD_S * cards) + PAIR_S * math.comb(len(named), 2))
    run = RatingRun(named, attempts, limit, jobs, scheduler, progress, on_note)
    usual_title = f"Will {'they' if len(named) > 1 else 'it'} stand on my table?"
    title = one_line(str(title or "").strip()) or usual_title
    try:
        run.run()
    except KeyboardInterrupt:
        WARM.stop()
        run.is_cut_short = True
        raise RatingInterrupted(_finished(run, title, page, sheet, paper)) from None
    if (rating := _finished(run, title, page, sheet, paper)) is None:
        raise InputError("No attempt was finished when time ran out. Give it more minutes.")
    return rating


def _refuse_idle_keys(overrides: Mapping[str, object]) -> None:
    for key in (given.strip().lower() for given in overrides):
        if key.split(".")[0] in _FIXED_SECTIONS and key != "shake.frequency_hz":
            raise InputError(
                f"{one_line(key)} has no effect on a rating, which has tests of its own. "
                "Of the events' keys it takes only shake.frequency_hz and those of load."
            )


def _checked(given: str | os.PathLike[str] | None, what: str, suffix: str) -> Path | None:
    """Refuse what cannot be written, before the work rather than after it."""
    if given is None:
        return None
    if (path := Path(given)).suffix.lower() != suffix:
        raise InputError(f"{path}: the name of a {what} must end in {suffix}.")
    require_writable(path)
    return path


def _finished(run: RatingRun, title: str, page: Path | None, sheet: Path | None, paper: str) -> Rating | None:
    run.settle_aims()
    found = [Evidence(name, entrant, run.protocols) for name, entrant in run.entrants.items()]
    if not any(one.built.attempts for one in found):
        return None
    minutes = round(run.limit.elapsed_s / 60, 2)
    castles = tuple(map(CastleRating.of, found))
    rating = Rating(title, castles, standings(run), run.seed, minutes, not run.is_cut_short)
    if page:
        from castle_sim.report.html import write_page

        write_page(rating_report(rating), page)
    if sheet:
        from castle_sim.rating.worksheet import worksheet_report  # fpdf2 is slow to import.
        from castle_sim.report.typesetting import write_pdf

        write_pdf(worksheet_report(rating), sheet, PAPERS[paper])
    return rating
