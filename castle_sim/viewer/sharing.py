"""The window's Share: a picture, a GIF, a film or a web page, of the castle or of its last fall."""

import math
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from castle_sim.cancelling import Cancelled, stop_if_cancelled
from castle_sim.errors import InputError
from castle_sim.output.export import Exported, export
from castle_sim.output.subjects import PlacedCards, Source
from castle_sim.scenario import Scenario
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.solvers import load_solvers
from castle_sim.units import DEG
from castle_sim.viewer.film import Shot, write_film
from castle_sim.viewer.modes.base import Host, Shareable
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost, ProgressDialog, ShowProgress, cancel_or
from castle_sim.viewer.ui.rows import ButtonRow, Heading, Note, Row, option

LONGEST_FILM = 20.0  # s. A live table may have been running for minutes before its castle fell.
AFTER_THE_FALL = 4.0  # s, kept when a run is cut to that length.

DRAWING_SECONDS = 0.1  # In each tick, after which the window is repainted and Cancel is heard.
PATIENCE = 0.02  # s, for either thread to wait for the other before it looks round.


class ShareForm(NamedTuple):
    label: str
    noun: str
    suffix: str
    of_castle: str  # What it shows.
    of_run: str


FORMS = (
    ShareForm(
        "Picture", "picture", ".png", "The castle, from this side.", "The moment of the fall, or the end."
    ),
    ShareForm("GIF", "GIF", ".gif", "Once round the castle, in a loop.", "A small film, in a loop."),
    ShareForm("Film", "film", ".mp4", "Once round the castle, as an MP4.", "An MP4, sharper than a GIF."),
    ShareForm(
        "Web page",
        "page",
        ".html",
        "One file in which a friend can turn the castle, in any browser.",
        "One file in which a friend can turn, play and slow it, in any browser.",
    ),
)


class ShareDialog(Dialog):
    """It shows itself at once. Pictures are taken from the side and the height of the window's camera."""

    def __init__(self, host: Host, work: Shareable) -> None:
        super().__init__("Share", "", cancel_or(host, "Next", self._ask_for_a_name), width=460)
        self._host, self._work = host, work
        self._run = work.run if work.run is not None and len(work.run.times) > 1 else None
        has_cards = isinstance(work.castle, Scenario) or (work.castle is not None and len(work.castle.cards))
        self._castle = work.castle if has_cards else None
        if self._castle is None and self._run is None:
            raise InputError("There is nothing to share yet. Put some cards on the table first.")
        self._has_fallen = self._run is not None and self._run.result["first_fall"] is not None
        self._is_of_run, self._form = self._has_fallen or self._castle is None, FORMS[-1]
        host.dialog = self

    def rows(self) -> list[Row]:
        last = "Its last fall" if self._has_fallen or self._run is None else "Its last test"
        what = (
            replace(option(self, "_is_of_run", False, "The castle"), is_enabled=self._castle is not None),
            replace(option(self, "_is_of_run", True, last), is_enabled=self._run is not None),
        )
        how = tuple(option(self, "_form", form, form.label) for form in FORMS)
        return [Heading("What"), ButtonRow(what, 34), Heading("As"), ButtonRow(how, 34), Note(self._about())]

    def _about(self) -> str:
        if self._run is None or not self._is_of_run:
            return self._form.of_castle
        start, end = filmed_span(self._run)
        is_cut = self._form.suffix in (".gif", ".mp4") and end - start < float(self._run.times[-1])
        return self._form.of_run + f" It shows the run from {start:.0f} s to {end:.0f} s." * is_cut

    def _ask_for_a_name(self) -> None:
        event = ("-fall" if self._has_fallen else "-test") * self._is_of_run
        suggestion = Path(f"{self._work.name}{event}{self._form.suffix}")
        self._host.saver.ask_for_a_name(self._form.noun, suggestion, self._write)

    def _write(self, path: Path) -> None:
        form, host = self._form, self._host
        if path.suffix.lower() != form.suffix:
            raise InputError(f"{path}: the name of a {form.noun} must end in {form.suffix}.")
        source = self._run if self._is_of_run else self._castle
        assert source is not None
        bends = source.bending if isinstance(source, Scenario) else source.poses.bend is not None
        exaggerate, title = host.exaggerator.factor if bends else 1.0, f"Making the {form.noun}"

        def page(show: ShowProgress) -> Exported:
            if isinstance(source, Scenario):
                load_solvers(source.bending, partial(show, None))
            show(None, "Packing the cards and their movements")
            return export(source, path, exaggerate=exaggerate, title=self._work.name)

        def tell(*notes: str) -> None:
            host.tell(" ".join([f"Saved {path}" + "." * bool(notes), *notes]), theme.JADE)

        if form.suffix == ".html":
            ProgressDialog(host, title, page, lambda written: tell(*written.notes))
        else:
            FilmingDialog(host, title, source, path, self._shot(exaggerate), tell)

    def _shot(self, exaggerate: float) -> Shot:
        camera = self._host.camera
        yaw, pitch = math.remainder(camera.yaw / DEG, 360), min(max(camera.pitch / DEG, 1), 89)
        shot = Shot(yaw_deg=yaw, pitch_deg=pitch, exaggerate=exaggerate)
        if self._run is None or not self._is_of_run or self._form.suffix == ".png":
            return shot
        start, end = filmed_span(self._run)
        return replace(shot, start=start, end=end)


def filmed_span(run: Replay) -> tuple[float, float]:
    """The whole of a short run. Of a long one, what leads up to its fall, or else to its end."""
    fall, length = run.result["collapse"] or run.result["first_fall"], float(run.times[-1])
    end = min(max(fall["time_s"] + AFTER_THE_FALL, LONGEST_FILM), length) if fall else length
    return max(end - LONGEST_FILM, 0.0), end


class FilmingDialog(ProgressDialog[int]):
    """A film that is made behind the window.

    OpenGL may be used only by the thread that has the window, so the job sends its drawing to `tick`.
    """

    def __init__(
        self,
        host: DialogHost,
        title: str,
        source: Source | PlacedCards,
        path: Path,
        shot: Shot,
        then: Callable[[], object],
    ) -> None:
        self._waiting: queue.SimpleQueue[tuple[Callable[[], Image], Future[Image]]] = queue.SimpleQueue()
        opener = host.dialog
        self._is_shown = lambda: host.dialog is self or host.dialog is opener

        def work(show: ShowProgress) -> int:
            def progress(done: int, total: int) -> None:
                show(done / total, f"Frame {done} of {total}" if done < total else "Writing the file")

            if isinstance(source, Scenario):
                load_solvers(source.bending, partial(show, None))
            show(0.0, "Getting ready")
            return write_film(source, path, shot, progress, self._drawn)

        super().__init__(host, title, work, lambda frames: then())

    def tick(self) -> None:
        until = time.monotonic() + DRAWING_SECONDS
        with suppress(queue.Empty):
            while time.monotonic() < until:
                draw, frame = self._waiting.get(timeout=PATIENCE)
                try:
                    frame.set_result(draw())
                except Exception as error:  # The job raises it, once it has cleared its file away.
                    frame.set_exception(error)
        super().tick()

    def _drawn(self, draw: Callable[[], Image]) -> Image:
        frame: Future[Image] = Future()
        self._waiting.put((draw, frame))
        while not wait([frame], PATIENCE).done:
            stop_if_cancelled()
            if not self._is_shown():  # Another dialog has taken its place, so no tick will come.
                raise Cancelled
        return frame.result()
