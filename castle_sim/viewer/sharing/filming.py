"""A film that is made behind the window, while the window's own thread draws each frame."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL.Image import Image

from castle_sim.cancelling import Cancelled, stop_if_cancelled
from castle_sim.output.subjects import PlacedCards, Source
from castle_sim.scenario import Scenario
from castle_sim.simulation.solvers import load_solvers
from castle_sim.viewer.film.rendering import Shot, write_film
from castle_sim.viewer.ui.dialogs import DialogHost, ProgressDialog, ShowProgress

DRAWING_SECONDS = 0.1  # In each tick, after which the window is repainted and Cancel is heard.
PATIENCE = 0.02  # s, for either thread to wait for the other before it looks round.


class FilmingDialog(ProgressDialog[int]):
    """OpenGL may be used only by the thread that has the window, so the job sends its drawing to `tick`."""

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
