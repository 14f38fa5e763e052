"""Runs `castle-sim` as it is, while answering the harness's questions about its window.

Each line of stdin is a Python expression, and each answer is a line of JSON on stdout. Answers are
worked out between two ticks of the window, and change nothing: all input comes through the X server.
"""

import json
import queue
import sys
import threading

import numpy as np

from castle_sim.cli import main
from castle_sim.viewer import app

questions = queue.Queue()


def plain(value):
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def answer(viewer):
    if not questions.empty():
        try:
            reply = {"value": eval(questions.get(), {"viewer": viewer, "mode": viewer.mode, "np": np})}
        except Exception as error:
            reply = {"error": repr(error)}
        print("answer", json.dumps(reply, default=plain), flush=True)


def show_and_answer(viewer, size=None, show=app.show):
    picture = viewer.picture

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
