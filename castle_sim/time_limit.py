"""A limit on the time that a whole command takes, as its `--minutes` promises."""

import math
import time
from collections.abc import Callable

from castle_sim.arguments import positive
from castle_sim.errors import InputError

LAUNCH_S = 1.5  # Python's start and its imports, which come before any clock of ours.
LEAST_WORK_S = 7.0  # In which workers can start, and finish a few short runs.
LEAST_SAMPLE_S = 0.1  # Of processor time, by which to judge a machine.


class TimeLimit:
    """The clock starts at once, and compiling is not counted."""

    def __init__(self, minutes: float) -> None:
        self.minutes, self._started = positive("minutes", minutes), time.monotonic()
        self._work_s = 60 * self.minutes

    def keep_back(self, writing_s: float) -> "TimeLimit":
        """Leave so many seconds for what follows the work. Refuses if too few are then left."""
        self._work_s = 60 * self.minutes - LAUNCH_S - writing_s
        if self._work_s < LEAST_WORK_S:
            least = math.ceil((LAUNCH_S + LEAST_WORK_S + writing_s) / 3) / 20  # To a twentieth of a minute.
            raise InputError(
                f"minutes is {self.minutes:g}, which is too short to start, simulate and report. "
                f"This needs at least {least:g}."
            )
        return self

    @property
    def deadline(self) -> float:
        """When the work must end, by `time.monotonic`."""
        return self._started + self._work_s

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started

    @property
    def used(self) -> float:
        """As a share of the time for work."""
        return self.elapsed_s / self._work_s

    def load(
        self, load_solvers: Callable[[Callable[[str], object]], object], on_note: Callable[[str], object]
    ) -> None:
        """Load solvers, which give a note only if they have to compile. The clock then starts again.

        The loading shows how busy the machine is. A busy one writes slowly too, so more is kept back.
        """
        notes: list[str] = []
        began, began_cpu = time.monotonic(), time.process_time()

        def announce(note: str) -> None:
            notes.append(note)
            on_note(note)

        load_solvers(announce)
        if (cpu_s := time.process_time() - began_cpu) > LEAST_SAMPLE_S:
            whole, slowness = 60 * self.minutes, max((time.monotonic() - began) / cpu_s, 1.0)
            self._work_s = max(whole - slowness * (whole - self._work_s), LEAST_WORK_S)
        if notes:
            self._started = time.monotonic()
