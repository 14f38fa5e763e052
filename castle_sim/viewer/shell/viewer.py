"""The viewer without its window: modes, the camera, dialogs, commands and the mouse."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.units import DEG
from castle_sim.viewer.modes.base import Mode, Pointer
from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.picture import WindowContents, annotate
from castle_sim.viewer.shell import screen
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Rect
from castle_sim.viewer.ui.dialogs import Dialog, Saver
from castle_sim.viewer.ui.panels import Overlay, TextLabel
from castle_sim.viewer.ui.rows import Button, Slider, toggle

MESSAGE_SECONDS = 5.0
GLIDE_SECONDS = 0.12
KEY_ORBIT, KEY_ZOOM = 10 * DEG, 1.2

MouseButton: TypeAlias = Literal["left", "middle", "right"]

CLICK_WITHIN = 5  # Points. A press that moves less is a click.
ORBIT_PER_POINT = 0.3 * DEG
SCROLL_ZOOM, SCROLL_ORBIT = 1.12, 4 * DEG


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

    def _tab(self, mode: Mode) -> Button:
        choose, is_shown = partial(self.switch, mode), mode is self.mode
        return Button(mode.title, choose, tip=mode.tip, is_on=is_shown, is_enabled=mode.is_available)

    def _chrome(self) -> screen.Chrome:
        show_help, can_save = partial(setattr, self, "shows_help", True), bool(self.mode.saveable())
        tabs = tuple(map(self._tab, self.modes))
        buttons = (
            Button("Frame", self.frame, "frame", "f", "Bring the castle into view"),
            toggle(self, "shows_numbers", "Numbers", "number", "i", "Number the cards that show"),
            Button("Save", self.save, "save", "ctrl+s", "Save to a file", is_enabled=can_save),
            *self.extra_buttons,
            Button("Keys", show_help, "help", "h", "List the keys"),
        )
        step = KEY_ORBIT
        arrows = {"left": (step, 0), "right": (-step, 0), "up": (0, -step), "down": (0, step)}
        zooms = {"+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM}
        keys = (
            Button("Next", self.next_mode, key="tab", tip="The next mode" if len(tabs) > 1 else ""),
            Button("Quit", self.close, key="ctrl+q", tip="Quit"),
            *(Button("Keys", show_help, key=key) for key in ("?", "f1")),
            *(Button("Zoom", partial(self.zoom, factor), key=key) for key, factor in zooms.items()),
            *(Button("Orbit", partial(self.orbit, *turn), key=key) for key, turn in arrows.items()),
        )
        return screen.Chrome(tabs, buttons, keys, self.menu)


class Mouse:
    """Gives a press and its drag to a control, the mode or the camera. In pixels from the top left."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self.position: tuple[float, float] | None = None
        self.alt = self.shift = self.is_down = self._is_the_modes = False
        self._pressed_at, self._has_travelled = (0.0, 0.0), False
        self._on_drag: Callable[[float, float], object] | None = None  # Takes the movement.
        self._on_release: Callable[[], object] | None = None

    def on_scene(self) -> Pointer | None:
        """The pointer, unless it is on a panel, outside the window, or in a drag."""
        if self.position is None or self._viewer.overlay.covers(*self.position):
            return None
        return None if self.is_down and self._has_travelled else self._pointer()

    def move(self, x: float, y: float) -> None:
        before, self.position = self.position or (x, y), (x, y)
        if self.is_down and math.dist(self._pressed_at, (x, y)) > CLICK_WITHIN * self._viewer.scale:
            self._has_travelled = True
        if self._on_drag is not None:
            with self._viewer.reporting():
                self._on_drag(x - before[0], y - before[1])

    def leave(self) -> None:
        self.position = self.position if self.is_down else None

    def press(self, x: float, y: float, button: MouseButton = "left") -> None:
        self.release()
        viewer = self._viewer
        self.position = self._pressed_at = (x, y)
        self.is_down, self._has_travelled = True, False
        viewer.picture()  # Events may come faster than pictures, and must meet the controls as they are now.
        with viewer.reporting():
            if viewer.shows_help:
                viewer.shows_help = False
            elif not viewer.overlay.covers(x, y):
                self._press_scene(button)
            elif button == "left" and (spot := viewer.overlay.spot_at(x, y)):
                if isinstance(spot.control, Button):
                    self._press_button(spot.control, spot.box)
                else:
                    self._press_slider(spot.control, spot.box)

    def release(self) -> None:
        on_release, self._on_drag, self._on_release = self._on_release, None, None
        self.is_down = self._is_the_modes = False
        if on_release is not None:
            with self._viewer.reporting():
                on_release()

    def scroll(self, right: float, up: float) -> None:
        """From a wheel, or two fingers on a trackpad."""
        if self._viewer.dialog is not None:
            return
        if self._is_the_modes:
            with self._viewer.reporting():
                self._viewer.mode.scroll(up)
        elif self.shift:
            self._viewer.pan(-20 * right * self._viewer.scale, 20 * up * self._viewer.scale)
        elif abs(right) > abs(up):
            self._viewer.orbit(-right * SCROLL_ORBIT, 0.0)
        else:
            self._viewer.zoom(SCROLL_ZOOM ** min(max(up, -5), 5))

    def _pointer(self) -> Pointer:
        assert self.position is not None
        (x, y), scale = self.position, self._viewer.scale
        ray, has_travelled = self._viewer.camera.ray(x, y), self.is_down and self._has_travelled
        return Pointer(ray, self.alt, self.shift, has_travelled, (x / scale, y / scale))

    def _press_button(self, button: Button, box: Rect) -> None:
        def finish() -> None:
            if not self._has_travelled or (self.position and box.holds(*self.position)):
                self._viewer.do(button)

        self._on_release = finish

    def _press_slider(self, slider: Slider, box: Rect) -> None:
        def slide(_right: float = 0.0, _down: float = 0.0) -> None:
            assert self.position is not None
            slider.slide_to((self.position[0] - box.x) / box.width)

        self._on_drag = slide
        slide()

    def _press_scene(self, button: MouseButton) -> None:
        mode = self._viewer.mode
        if button == "middle" or self.shift:
            self._on_drag = self._viewer.pan
        elif button == "left" and mode.press(self._pointer()):
            self._is_the_modes = True
            self._on_drag, self._on_release = lambda _right, _down: mode.drag(self._pointer()), mode.release
        else:
            self._on_drag, self._on_release = self._orbit, self._click if button == "left" else None

    def _orbit(self, right: float, down: float) -> None:
        if self._has_travelled:
            turn = ORBIT_PER_POINT / self._viewer.scale
            self._viewer.orbit(-right * turn, down * turn)

    def _click(self) -> None:
        if not self._has_travelled:
            self._viewer.mode.click(self._pointer())
