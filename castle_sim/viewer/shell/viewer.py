"""The viewer without its window: modes, the camera, dialogs and commands."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.units import DEG
from castle_sim.viewer.modes.base import Mode
from castle_sim.viewer.modes.common import toggle
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.picture import WindowContents, annotate
from castle_sim.viewer.shell import screen
from castle_sim.viewer.shell.mouse import Mouse
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog
from castle_sim.viewer.ui.overlay import Overlay
from castle_sim.viewer.ui.panels import TextLabel
from castle_sim.viewer.ui.saving import Saver

MESSAGE_SECONDS = 5.0
GLIDE_SECONDS = 0.12
KEY_ORBIT, KEY_ZOOM = 10 * DEG, 1.2


class Viewer:
    """Shows one of `modes` at a time, beginning with `first`, with bends `exaggerate` times as large.

    Feed it keys, `mouse` events and ticks, and draw its `picture`. Sizes and positions are in pixels.
    """

    def __init__(
        self,
        modes: Sequence[Mode],
        first: Mode | None = None,
        title: str = "castle-sim",
        exaggerate: float = 1.0,
    ) -> None:
        self.camera, self.scale = Camera(), 1.0
        self.exaggerator = Exaggerator(exaggerate)
        self.dialog: Dialog | None = None
        self.shows_help = self.shows_numbers = self.is_closed = False
        self.message: TextLabel | None = None
        self.menu: tuple[Button, ...] = ()  # Commands that put other work in the window.
        self.extra_buttons: tuple[Button, ...] = ()  # Beside Save.
        self.mouse, self.saver = Mouse(self), Saver(self)
        self.overlay = Overlay(self.camera.size, self.scale)
        self._message_left, self._pixel_ratio = 0.0, 1.0
        self._framed: object = None  # The worksite at which the camera has arrived.
        self.load(modes, first, title)

    def load(self, modes: Sequence[Mode], first: Mode | None = None, title: str = "castle-sim") -> None:
        """Show these modes, in place of any others."""
        self.modes, self.mode, self.title = tuple(modes), first or modes[0], title
        self.is_framing = True  # Until the user pans or zooms.
        self.dialog = self.message = None
        self.saver.forget()
        for mode in self.modes:
            mode.viewer = self
        self.mode.enter()
        self.camera = self.mode.first_view(Camera(self.camera.size))
        self.resize(self.camera.size, self._pixel_ratio)

    def resize(self, size: tuple[int, int], pixel_ratio: float = 1.0) -> None:
        self.scale, self._pixel_ratio = screen.ui_scale(size, pixel_ratio), pixel_ratio
        self.camera = replace(self.camera, size=size, margins=screen.margins(self.mode.hud(), self.scale))
        if self.is_framing:
            self.camera, self._framed = self.camera.framing(self.mode.framing_points()), self.mode.worksite

    def tick(self, seconds: float) -> None:
        """Let real time pass. A mode's stands still behind a dialog."""
        self._message_left -= seconds
        self.message = self.message if self._message_left > 0 else None
        if self.is_framing and not self.mouse.is_down:
            self._glide(1 - float(np.exp(-seconds / GLIDE_SECONDS)))
        with self.reporting():
            if self.dialog is None:
                self.mode.tick(seconds, self.mouse.on_scene())
            else:
                self.dialog.tick()

    @contextmanager
    def drawing(self) -> Iterator[WindowContents]:
        """The picture, for a block that draws it and nothing else. The mode may work meanwhile."""
        picture = self.picture()
        with self.reporting(), self.mode.while_drawn():
            yield picture

    def picture(self) -> WindowContents:
        (scene, warning), hud, chrome = self._shown(), self.mode.hud(), self._chrome()
        self.camera = replace(self.camera, margins=screen.margins(hud, self.scale))
        over = self.dialog.panel() if self.dialog else None
        over = over or (screen.help_panel(self.mode.title, hud, chrome) if self.shows_help else None)
        self.overlay = Overlay(self.camera.size, self.scale, None if over else self.mouse.position)
        annotate(self.overlay, scene, self.camera, self.shows_numbers)
        screen.arrange(self.overlay, hud, chrome, self.message, warning)
        if over is not None:
            self.overlay.pointer = self.mouse.position
            screen.place_modal(self.overlay, over, bool(self.dialog and self.dialog.is_at_top))
        return WindowContents(scene, self.camera, self.overlay.sprites)

    def pixel_of(self, point: Floats) -> tuple[float, float]:
        """Where a point in the table's frame is drawn."""
        x, y = self.camera.project(self.mode.scene().seen_table.apply(point)).tolist()
        return x, y

    def key(self, key: str) -> None:
        """A key such as "r", "?", "space", "shift+r" or "ctrl+z" was pressed."""
        if self.dialog is not None:
            if key == "backspace":
                self.dialog.backspace()
            buttons: Sequence[Button] = self.dialog.buttons
        elif self.shows_help:
            self.shows_help, buttons = False, ()
        else:
            buttons = self.commands()
        if button := next((button for button in buttons if button.key == key), None):
            self.do(button)

    def commands(self) -> tuple[Button, ...]:
        """All that a key can do now."""
        return (*self.mode.hud().commands, *self._chrome().commands)

    def do(self, button: Button) -> None:
        if button.is_enabled:
            with self.reporting():
                button.action()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an InputError as a message."""
        try:
            yield
        except InputError as error:
            self.tell(str(error), theme.VERMILION)

    def tell(self, text: str, colour: theme.Colour | None = None) -> None:
        """Show a message for a few seconds."""
        self.message, self._message_left = TextLabel(text, colour), MESSAGE_SECONDS

    def dismiss(self) -> None:
        self.dialog = None

    def switch(self, mode: Mode) -> None:
        if mode is not self.mode:
            self.mouse.release()
            self.mode, self.message = mode, None
            mode.enter()

    def next_mode(self) -> None:
        available = [mode for mode in self.modes if mode.is_available or mode is self.mode]
        self.switch(available[(available.index(self.mode) + 1) % len(available)])

    def orbit(self, yaw: float, pitch: float) -> None:
        self.camera = self.camera.orbited(yaw, pitch)

    def pan(self, right: float, down: float) -> None:
        self.camera, self.is_framing = self.camera.panned(right, down), False

    def zoom(self, factor: float) -> None:
        self.camera, self.is_framing = self.camera.zoomed(factor), False

    def frame(self) -> None:
        self.is_framing, self._framed = True, None

    def save(self) -> None:
        if work := self.mode.saveable():
            self.saver.ask(work)

    def close(self) -> None:
        """Close, after asking about any unsaved work."""
        self.leave(partial(setattr, self, "is_closed", True))

    def leave(self, then: Callable[[], object]) -> None:
        """Do something that ends the present work, after asking about any that is unsaved."""
        unsaved = next((work for mode in self.modes if (work := mode.saveable()) and work.is_unsaved), None)
        if unsaved is None:
            then()
        else:
            self.shows_help = False
            self.saver.ask_before_leaving(unsaved, then)

    def _glide(self, share: float) -> None:
        """Follow the framing points, but never slide the scene from under a pointer that is aiming."""
        points, site, pixel = self.mode.framing_points(), self.mode.worksite, self.mouse.position
        if pixel is not None and pixel[1] < self.camera.margins[1]:
            self._framed = None  # The hand is reaching for a top that has left the picture.
        if site is None or site != self._framed or pixel is None or self._is_on_a_panel(pixel):
            goal = self.camera.framing(points)
            self.camera = self.camera.towards(goal, share)
            self._framed = site if self.camera is goal or site == self._framed else None
        else:
            self.camera = self.camera.backed_away(points, pixel, share)

    def _is_on_a_panel(self, pixel: tuple[float, float]) -> bool:
        return self.dialog is None and self.overlay.covers(*pixel)

    def _shown(self) -> tuple[Scene, TextLabel | None]:
        """The mode's scene as it is drawn, and a warning if that is not true to scale."""
        scene = self.mode.scene()
        if not self.mode.can_exaggerate:
            return scene, None
        return self.exaggerator.shown(scene), self.exaggerator.label(scene)

    def _chrome(self) -> screen.Chrome:
        show_help, can_save = partial(setattr, self, "shows_help", True), bool(self.mode.saveable())
        tabs = tuple(
            Button(
                mode.title,
                partial(self.switch, mode),
                tip=mode.tip,
                is_on=mode is self.mode,
                is_enabled=mode.is_available,
            )
            for mode in self.modes
        )
        buttons = (
            Button("Frame", self.frame, "frame", "f", "Bring the castle into view"),
            toggle(self, "shows_numbers", "Numbers", "number", "i", "Number the cards that show"),
            Button("Save", self.save, "save", "ctrl+s", "Save to a file", is_enabled=can_save),
            *self.extra_buttons,
            Button("Keys", show_help, "help", "h", "List the keys"),
        )
        arrows = {"left": (1, 0), "right": (-1, 0), "up": (0, -1), "down": (0, 1)}
        keys = (
            Button("Next", self.next_mode, key="tab", tip="The next mode" if len(tabs) > 1 else ""),
            Button("Quit", self.close, key="ctrl+q", tip="Quit"),
            *(Button("Keys", show_help, key=key) for key in ("?", "f1")),
            *(
                Button("Zoom", partial(self.zoom, KEY_ZOOM**way), key=key)
                for key, way in (("+", 1), ("=", 1), ("-", -1))
            ),
            *(
                Button("Orbit", partial(self.orbit, *np.multiply(way, KEY_ORBIT)), key=key)
                for key, way in arrows.items()
            ),
        )
        return screen.Chrome(tabs, buttons, keys, self.menu)
