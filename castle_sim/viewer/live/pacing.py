"""Keeping a run in step with the clock, without ever making the window wait long for it."""

import time
from collections import deque
from collections.abc import Callable

from castle_sim.simulation.loop import Run

SPEEDS = (1.0, 1 / 4, 1 / 10)
# Between two pictures, physics may take as long as the rest of the work does, within these limits in seconds.
# Time that does not fit is dropped, so the run slows.
BUDGETS = (0.025, 0.08)
LONGEST_TICK = 0.25  # s. A longer pause is not made up for.
MOST_FRAMES = 10  # At once.
MEASURED_OVER = 0.8  # s


class Pacer:
    """Pause, single steps and slow motion. Scripts act at least every `MOST_FRAMES` frames."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.is_paused = False
        self.speed = SPEEDS[0]
        self._clock = clock
        self._owed = 0.0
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
        started, before = self._clock(), run.time
        budget = min(max(seconds - self._spent, BUDGETS[0]), BUDGETS[1])
        while (due := int(self._owed / run.frame_s + 1e-6)) and not run.is_done:
            now = self._clock()
            if run.time > before and now - started >= budget:
                self._owed = 0.0
                break
            frames = min(due, MOST_FRAMES, max(int((budget - now + started) / 2 / self._frame_cost), 1))
            (advance or run.advance)(frames)
            self._frame_cost = max(self._clock() - now, 1e-6) / frames
            self._owed -= frames * run.frame_s
        self._spent = self._clock() - started
        self._lately.append((seconds, run.time - before))
        while sum(real for real, _ in self._lately) - self._lately[0][0] > MEASURED_OVER:
            self._lately.popleft()


def speed_name(speed: float) -> str:
    return "Slow" if speed == 1 else f"1/{1 / speed:.0f}"
