"""Runs `castle-sim` as it is, while answering the harness's questions about its window.

Each line of stdin is a Python expression, and each answer is a line of JSON on stdout. Answers are
worked out between two ticks of the window, and change only the clock: all input comes through the X server.
"""

import json
import math
import queue
import sys
import threading

import numpy as np

from castle_sim.cli import main
from castle_sim.viewer import app

questions = queue.Queue()


class Clock:
    """The real one, until it is held. A pointer's path must not depend on how busy the machine is."""

    is_held, owed, awaited = False, 0.0, None

    def hold(self, is_held):
        self.is_held = is_held

    def allow(self, seconds, pixel):
        """Let time pass once the pointer has arrived at a pixel."""
        self.owed, self.awaited = self.owed + seconds, pixel

    def passed(self, real, pixel):
        if not self.is_held:
            return real
        due = self.owed if self.owed and math.dist(pixel, self.awaited) < 2 else 0.0
        self.owed -= due
        return due


clock = Clock()


def plain(value):
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def answer(viewer):
    if not questions.empty():
        try:
            known = {"viewer": viewer, "mode": viewer.mode, "np": np, "clock": clock}
            reply = {"value": eval(questions.get(), known)}
        except Exception as error:
            reply = {"error": repr(error)}
        print("answer", json.dumps(reply, default=plain), flush=True)


def show_and_answer(viewer, size=None, show=app.show):
    picture, tick = viewer.picture, viewer.tick
    viewer.tick = lambda seconds: tick(clock.passed(seconds, viewer.mouse.position))

    def picture_then_answer():
        drawn = picture()
        answer(viewer)
        return drawn

    viewer.picture = picture_then_answer
    show(viewer, size)


if __name__ == "__main__":
    threading.Thread(target=lambda: [questions.put(line) for line in sys.stdin], daemon=True).start()
    app.show = show_and_answer
    main(sys.argv[1:])
