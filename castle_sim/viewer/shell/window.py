"""The real window: it hands pyglet's events to a `Viewer`, and draws its picture whenever that changes."""

import importlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pyglet
from pyglet.window import key, mouse

from castle_sim.viewer.display import gl_config
from castle_sim.viewer.drawing.renderer import Painter
from castle_sim.viewer.shell.screen import SMALLEST_WINDOW
from castle_sim.viewer.shell.viewer import MouseButton, Viewer

SIZE = (1280, 800)
TICK = 1 / 60
UNSAVED = "There is unsaved work. Answer in the window, or press Ctrl-C again to lose it."
_BUTTONS: dict[int, MouseButton] = {mouse.LEFT: "left", mouse.MIDDLE: "middle", mouse.RIGHT: "right"}
_KEYS = {key.ESCAPE: "escape", key.ENTER: "enter", key.NUM_ENTER: "enter", key.TAB: "tab", key.F1: "f1"}
# These come as text motions, which repeat while the key is held.
_MOTIONS = {
    key.MOTION_LEFT: "left",
    key.MOTION_RIGHT: "right",
    key.MOTION_UP: "up",
    key.MOTION_DOWN: "down",
    key.MOTION_BACKSPACE: "backspace",
    key.MOTION_DELETE: "delete",
}
_CONTROL = key.MOD_CTRL | key.MOD_COMMAND
_ALT_KEYS, _SHIFT_KEYS = (key.LALT, key.RALT, key.LOPTION, key.ROPTION), (key.LSHIFT, key.RSHIFT)


class Window:
    """Its `on_...` methods are pyglet's event handlers."""

    def __init__(self, viewer: Viewer, size: tuple[int, int] | None = None) -> None:
        self.viewer = viewer
        screen = pyglet.display.get_display().get_default_screen()
        width, height = size or (SIZE[0], min(SIZE[1], screen.height - 80))
        size = (
            max(min(width, screen.width), SMALLEST_WINDOW[0]),
            max(min(height, screen.height), SMALLEST_WINDOW[1]),
        )
        self._window = pyglet.window.Window(*size, viewer.title, resizable=True, config=gl_config())
        self._window.set_minimum_size(*SMALLEST_WINDOW)
        self._painter = Painter()
        self._ticked_at = time.perf_counter()
        self._is_interrupted = self._was_stopped = False
        self._question: object = None  # The dialog that Ctrl-C brought up.
        self._window.push_handlers(self)
        if sys.platform == "darwin":
            _close_on_command_q()
        self.on_resize(*size)

    def run(self) -> None:
        """Until the viewer is closed."""
        pyglet.clock.schedule_interval(self._tick, TICK)
        try:
            with _on_ctrl_c(self._interrupt):
                pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._tick)
            self._window.close()
        if self._was_stopped:
            raise KeyboardInterrupt

    def _interrupt(self, *_signal_and_frame: object) -> None:
        """Ctrl-C closes as the window's own button does. A second one does not wait for an answer."""
        if self._is_interrupted or (self._question is not None and self._question is self.viewer.dialog):
            self._stop()
            raise KeyboardInterrupt
        self._is_interrupted = True

    def _stop(self) -> None:
        self.viewer.is_closed = self._was_stopped = True

    def _tick(self, _seconds: float) -> None:
        if self._is_interrupted:
            self.viewer.leave(self._stop)
            self._is_interrupted, self._question = False, self.viewer.dialog
            if not self.viewer.is_closed:
                print(UNSAVED, file=sys.stderr)
        if self.viewer.is_closed:
            pyglet.app.exit()
            return
        before, self._ticked_at = self._ticked_at, time.perf_counter()
        self.viewer.tick(self._ticked_at - before)
        if self._window.caption != self.viewer.title:
            self._window.set_caption(self.viewer.title)
        self._window.switch_to()
        with self.viewer.drawing() as picture:
            if self._painter.paint(picture):
                self._window.flip()

    def on_resize(self, _width: int, _height: int) -> bool:
        width, height = self._window.get_framebuffer_size()
        self.viewer.resize((max(width, 64), max(height, 64)), max(self._window.get_pixel_ratio(), 1.0))
        return True

    def on_expose(self) -> None:
        self._painter.invalidate()

    def on_close(self) -> bool:
        self.viewer.close()
        return True

    def on_deactivate(self) -> None:
        self.viewer.mouse.alt = self.viewer.mouse.shift = False

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._hold(symbol, True)
        if symbol in _KEYS:
            self.viewer.key(_KEYS[symbol])
        elif modifiers & _CONTROL and key.A <= symbol <= key.Z:
            self.viewer.key(("ctrl+shift+" if modifiers & key.MOD_SHIFT else "ctrl+") + chr(symbol))
        return True  # Or pyglet would close the window on Escape.

    def on_key_release(self, symbol: int, _modifiers: int) -> None:
        self._hold(symbol, False)

    def on_text(self, text: str) -> None:
        """Commands go by the character typed, so they work on any keyboard layout."""
        if self.viewer.dialog is not None:
            self.viewer.dialog.type(text)
        elif text.isprintable():
            is_shifted = text.isalpha() and self.viewer.mouse.shift
            self.viewer.key("space" if text == " " else "shift+" * is_shifted + text.lower())

    def on_text_motion(self, motion: int) -> None:
        if motion in _MOTIONS:
            self.viewer.key(_MOTIONS[motion])

    def on_mouse_motion(self, x: float, y: float, *_movement_and_buttons: float) -> None:
        self.viewer.mouse.move(*self._pixel(x, y))

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_leave(self, _x: float, _y: float) -> None:
        self.viewer.mouse.leave()

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.viewer.mouse.shift = bool(modifiers & key.MOD_SHIFT)
        self.viewer.mouse.alt = bool(modifiers & (key.MOD_ALT | key.MOD_OPTION))
        if button in _BUTTONS:
            self.viewer.mouse.press(*self._pixel(x, y), _BUTTONS[button])

    def on_mouse_release(self, _x: float, _y: float, _button: int, _modifiers: int) -> None:
        self.viewer.mouse.release()

    def on_mouse_scroll(self, _x: float, _y: float, right: float, up: float) -> None:
        self.viewer.mouse.scroll(right, up)

    def _hold(self, symbol: int, is_held: bool) -> None:
        if symbol in _ALT_KEYS:
            self.viewer.mouse.alt = is_held
        elif symbol in _SHIFT_KEYS:
            self.viewer.mouse.shift = is_held

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        (width, height), (across, down) = self._window.get_size(), self.viewer.camera.size
        return x * across / width, (height - y) * down / height


@contextmanager
def _on_ctrl_c(handler: Callable[..., None]) -> Iterator[None]:
    """This also displaces pyglet's own handler on macOS, which ends the program at once."""
    before = signal.getsignal(signal.SIGINT)
    if not callable(before) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _close_on_command_q() -> None:
    """pyglet's menu on macOS ends the program without `on_close`. Have its Quit close the window instead."""
    cocoa = importlib.import_module("pyglet.libs.darwin.cocoapy")
    menu = cocoa.ObjCClass("NSApplication").sharedApplication().mainMenu().itemAtIndex_(0).submenu()
    if item := menu.itemWithTitle_(cocoa.get_NSString("Quit!")):
        item.setAction_(cocoa.get_selector("performClose:"))
