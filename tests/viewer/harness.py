"""A real window on a virtual X server, driven by real mouse and key events.

    with Screen() as screen, screen.open("view", cwd=folder) as window:
        window.click_button("Tent")
        window.click_point((0, 0, 0))
        window.wait_for("len(mode.document.draft.plan) == 1")

The command must reach its window through `castle_sim.viewer.app.show`, looked up when it is called.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from benchmarks.pointer_paths import DOWN, eased
from castle_sim.games.moves import STROKE_S

STROKES_AT_ONCE = 10  # Five pictures a second, as on a slow machine.
PATIENCE = 120  # s: the first run may compile the solver, on a busy machine.


def opengl_screen():
    """For a fixture to yield from: a screen, or a skip that says what this machine lacks."""
    if missing := [tool for tool in ("Xvfb", "xdotool") if shutil.which(tool) is None]:
        pytest.skip(f"no OpenGL screen to test on: {' and '.join(missing)} not installed")
    with Screen() as screen:
        # Asked of pyglet itself, so that a fault of ours cannot turn into a skip.
        probe = "import pyglet.window as w, pyglet.gl as g; w.Window(); assert g.gl_info.have_version(3, 3)"
        done = subprocess.run(
            [sys.executable, "-c", probe], env=screen.environment, capture_output=True, text=True
        )
        if done.returncode:
            pytest.skip(f"no OpenGL 3.3 on this machine: {done.stderr.strip().splitlines()[-1]}")
        yield screen


class Hands:
    """The same gestures on a viewer with no window. They are much quicker, and time passes only in `wait`."""

    def __init__(self, viewer):
        self.viewer, self.mouse = viewer, viewer.mouse
        self.wait(0.02)

    @property
    def mode(self):
        return self.viewer.mode

    def wait(self, seconds, tick=0.02):
        for _ in range(round(seconds / tick)):
            self.viewer.tick(tick)
        self.viewer.picture()

    def wait_until(self, condition, ticks=3000):
        for _ in range(ticks):
            if condition():
                return
            self.viewer.tick(0.02)
        raise AssertionError("it never happened")

    def key(self, *keys):
        for key in keys:
            self.viewer.key(key)
            self.wait(0.02)

    def point_at(self, point):
        self.mouse.move(*self.viewer.pixel_of(np.array(point, float)))
        self.mode.tick(0.0, self.mouse.on_scene())

    def click(self, x, y):
        self.mouse.press(x, y)
        self.mouse.release()

    def drag(self, start, end, release=True):
        """From one point of the table's frame to another, as they are drawn now."""
        start, end = (self.viewer.pixel_of(np.array(point, float)) for point in (start, end))
        self.mouse.press(*start)
        self.mouse.move(*end)
        if release:
            self.mouse.release()

    def lower(self, point, points=DOWN + 2, seconds=1.5):
        """Press on a point, drag straight down, rest, and let go."""
        x, y = self.viewer.pixel_of(np.array(point, float))
        self.mouse.press(x, y)
        for share in (*eased(seconds), *[1] * 20):
            self.mouse.move(x, y + share * points * self.viewer.scale)
            self.viewer.tick(STROKE_S)
        self.mouse.release()

    def wait_for_dialog(self):
        """Until the work behind a dialog is done."""
        self.viewer.dialog.job.join()
        self.wait(0.02)

    def click_point(self, point):
        self.click(*self.viewer.pixel_of(np.array(point, float)))
        self.viewer.resize(self.viewer.camera.size)  # Which ends the camera's glide at once.

    def click_button(self, label, share=0.5):
        self.viewer.picture()
        x, y, width, height = self.viewer.overlay.spot(label).box
        self.click(x + share * width, y + height / 2)


class Screen:
    """An X server of its own, on a display number that is free."""

    def __init__(self, size=(1280, 800), options=()):
        self.size = size
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*size), "-nolisten", "tcp"]
        self._server = subprocess.Popen(
            [*command, "-noreset", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.display = f":{int(self._server.stdout.readline())}"

    @property
    def environment(self):
        return {**os.environ, "DISPLAY": self.display}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.terminate()
        self._server.communicate()

    def open(self, *arguments, cwd):
        """Run `castle-sim` with some arguments, and wait for its window."""
        return Window(self, arguments, cwd)

    def xdotool(self, *arguments):
        done = subprocess.run(
            ["xdotool", *map(str, arguments)],
            env=self.environment,
            check=True,
            capture_output=True,
            text=True,
        )
        return done.stdout


class Window:
    """Positions are pixels from the window's top left, or points in metres in the table's frame."""

    def __init__(self, screen, arguments, cwd):
        self.screen, self.xdotool = screen, screen.xdotool
        self.process = subprocess.Popen(
            [sys.executable, str(Path(__file__).with_name("driven.py")), *map(str, arguments)],
            cwd=cwd,
            env=screen.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.sync()
        self._id = self.xdotool("search", "--onlyvisible", "--name", "castle-sim").split()[-1]
        self.xdotool("windowmove", self._id, 0, 0, "windowfocus", "--sync", self._id)
        self.sync()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.xdotool("mouseup", 1)  # The screen outlives the window.
        self.process.kill()
        self.process.communicate()

    def ask(self, expression):
        """The value of an expression, in which `viewer`, `mode` and `np` are known."""
        print(expression, file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("answer "):
                reply = json.loads(line.removeprefix("answer "))
                assert "error" not in reply, f"{expression}: {reply['error']}"
                return reply["value"]
        raise AssertionError(f"the program ended, with status {self.process.wait()}")

    def sync(self):
        """Wait until the events sent so far have been handled and drawn."""
        for _ in range(3):
            self.ask("None")

    def wait_for(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not self.ask(expression):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.03)

    def wait_for_camera(self):
        while self.ask("viewer.camera") != self.ask("viewer.camera"):
            pass

    def wait_for_exit(self):
        return self.process.wait(PATIENCE)

    def key(self, *keys, sync=True):
        self.xdotool("key", *keys)
        if sync:
            self.sync()

    def type(self, text):
        self.xdotool("type", "--", text)
        self.sync()

    def move(self, x, y):
        self.xdotool("mousemove", round(x), round(y))
        self.sync()

    def click(self, x, y, button=1, sync=True):
        self.move(x, y)
        self.xdotool("click", button)
        if sync:
            self.sync()

    def drag(self, start, end, button=1, steps=4, release=True):
        self.move(*start)
        self.xdotool("mousedown", button)
        for x, y in np.linspace(start, end, steps + 1)[1:]:
            self.move(x, y)
        if release:
            self.release(button)

    def press(self, x, y):
        self.move(x, y)
        self.ask("clock.hold(True)")
        self.xdotool("mousedown", 1)

    def follow(self, pixels):
        """After `press`, go through pixels, one for each stroke of the window's clock."""
        pixels = np.clip(pixels, 0, np.subtract(self.screen.size, 1)).astype(int).tolist()
        for first in range(0, len(pixels), STROKES_AT_ONCE):
            some = pixels[first : first + STROKES_AT_ONCE]
            self.xdotool(*(word for pixel in some for word in ("mousemove", *pixel)))
            self.ask(f"clock.allow({len(some) * STROKE_S}, {tuple(some[-1])})")
            self.wait_for("not clock.owed")

    def release(self, button=1):
        self.xdotool("mouseup", button)
        self.sync()
        self.ask("clock.hold(False)")

    def control(self, label, share=0.5):
        """A pixel on the button or slider with a label, some share of the way along it."""
        x, y, width, height = self.ask(f"viewer.overlay.spot({label!r}).box")
        return x + share * width, y + height / 2

    def click_button(self, label, sync=True):
        self.click(*self.control(label), sync=sync)

    def pixel_of(self, point):
        return self.pixels_of([point])[0]

    def pixels_of(self, points):
        self.wait_for_camera()
        return self.ask(f"viewer.camera.project(mode.scene().seen_table.apply({np.array(points).tolist()}))")

    def click_point(self, point):
        self.click(*self.pixel_of(point))

    def resize(self, width, height):
        self.xdotool("windowsize", self._id, width, height)
        self.wait_for(f"viewer.camera.size == {width, height}")

    def screenshot(self):
        """What the X server shows, once the picture has had time to sharpen."""
        self.wait_for_camera()
        time.sleep(0.3)
        self.sync()
        return ImageGrab.grab((0, 0, *self.ask("viewer.camera.size")), xdisplay=self.screen.display)
