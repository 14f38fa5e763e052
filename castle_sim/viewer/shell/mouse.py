"""Who gets a press and its drag: a control, the mode or the camera. In pixels from the top left."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, Protocol, TypeAlias

from castle_sim.units import DEG
from castle_sim.viewer.modes.base import Host, Mode, Pointer
from castle_sim.viewer.ui.canvas import Rect
from castle_sim.viewer.ui.controls import Button, Slider
from castle_sim.viewer.ui.overlay import Overlay

MouseButton: TypeAlias = Literal["left", "middle", "right"]

CLICK_WITHIN = 5  # Points. A press that moves less is a click.
ORBIT_PER_POINT = 0.3 * DEG
SCROLL_ZOOM, SCROLL_ORBIT = 1.12, 4 * DEG


class MouseHost(Host, Protocol):
    """A `Viewer`, as its mouse sees it."""

    overlay: Overlay
    shows_help: bool

    @property
    def mode(self) -> Mode: ...
    def picture(self) -> object: ...
    def reporting(self) -> AbstractContextManager[None]: ...
    def do(self, button: Button) -> None: ...
    def orbit(self, yaw: float, pitch: float) -> None: ...
    def pan(self, right: float, down: float) -> None: ...
    def zoom(self, factor: float) -> None: ...


class Mouse:
    """The pointer's state, and the handlers of the drag under way."""

    def __init__(self, viewer: MouseHost) -> None:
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
        return Pointer(
            self._viewer.camera.ray(*self.position),
            self.alt,
            self.shift,
            self.is_down and self._has_travelled,
            (self.position[0] / self._viewer.scale, self.position[1] / self._viewer.scale),
        )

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
