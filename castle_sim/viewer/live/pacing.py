"""Keeping a run in step with the clock, without ever making the window wait long for it."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from castle_sim.simulation.loop import Run
from castle_sim.viewer.background import Job

SPEEDS = (1.0, 1 / 4, 1 / 10)
# Between two pictures, physics may take as long as the rest of the work does, within these limits in seconds.
# Time that does not fit is dropped, so the run slows.
BUDGETS = (0.025, 0.08)
LONGEST_TICK = 0.25  # s. A longer pause is not made up for.
MOST_FRAMES = 10  # At once.
HEAVY = 0.25  # Physics that needs this share of the time goes on while the picture is drawn.
MEASURED_OVER = 0.8  # s


class Pacer:
    """Pause, single steps and slow motion. Scripts act at least every `MOST_FRAMES` frames."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.is_paused = False
        self.speed = SPEEDS[0]
        self._clock = clock
        self._owed = 0.0  # Simulated seconds. It is negative after `catching_up`, until the next tick.
        self._has_ticked, self._caught_up = False, 0.0
        self._frame_cost, self._spent = BUDGETS[0], 0.0
        self._lately: deque[tuple[float, float]] = deque()  # Real and simulated seconds of each tick.

    @property
    def achieved(self) -> float:
        """Simulated seconds to the real second, lately."""
        real = sum(real for real, _ in self._lately)
        return sum(simulated for _, simulated in self._lately) / real if real else self.speed

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]
        self._lately.clear()

    def tick(self, run: Run, seconds: float, advance: Callable[[int], object] | None = None) -> None:
        """Let `seconds` of real time pass. `advance` takes a number of frames; by default it is the run's."""
        if self.is_paused or run.is_done:
            return
        self._owed += min(seconds, LONGEST_TICK) * self.speed
        started, before, self._has_ticked = self._clock(), run.time, True
        budget = min(max(seconds - self._spent, BUDGETS[0]), BUDGETS[1])
        while (due := int(self._owed / run.frame_s + 1e-6)) > 0 and not run.is_done:
            now = self._clock()
            if run.time > before and now - started >= budget:
                self._owed = 0.0
                break
            frames = min(due, MOST_FRAMES, max(int((budget - now + started) / 2 / self._frame_cost), 1))
            self._advance(advance or run.advance, frames)
            self._owed -= frames * run.frame_s
        self._spent = self._clock() - started
        self._lately.append((seconds, run.time - before + self._caught_up))
        self._caught_up = 0.0
        while sum(real for real, _ in self._lately) - self._lately[0][0] > MEASURED_OVER:
            self._lately.popleft()

    @contextmanager
    def catching_up(self, run: Run, advance: Callable[[int], object]) -> Iterator[None]:
        """After a tick, a heavy run goes on in another thread. The block must leave it alone."""
        has_ticked, self._has_ticked = self._has_ticked, False
        if not has_ticked or self._frame_cost * self.speed < HEAVY * run.frame_s:
            yield
            return
        started, before, is_over = self._clock(), run.time, threading.Event()

        def work() -> None:
            while not (run.is_done or is_over.is_set()):
                if run.time - before > (self._clock() - started) * self.speed:
                    is_over.wait(run.frame_s / 4)
                else:
                    self._advance(advance, 1)

        job = Job(work)
        try:
            yield
        finally:
            is_over.set()
            job.result()
        self._caught_up = run.time - before
        self._owed = max(self._owed - self._caught_up, -LONGEST_TICK * self.speed)
        self._spent += self._clock() - started

    def _advance(self, advance: Callable[[int], object], frames: int) -> None:
        started = self._clock()
        advance(frames)
        self._frame_cost = max(self._clock() - started, 1e-6) / frames


def speed_name(speed: float) -> str:
    return "Slow" if speed == 1 else f"1/{1 / speed:.0f}"
