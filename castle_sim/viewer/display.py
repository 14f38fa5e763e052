"""Getting an OpenGL 3.3 context, in a window or with no display, or else saying what is missing."""

import ctypes.util
import os
import sys
import warnings
from functools import cache
from typing import Any

from castle_sim.errors import InputError

INSTEAD = "Or make a picture or a film, which needs no window: castle-sim render FILE -o castle.png"
_IS_LINUX = sys.platform.startswith("linux")
_DRIVER = "Update the graphics driver."
_WINDOW_ADVICE = (
    "On Debian or Ubuntu: apt install libgl1 libglx-mesa0 libgl1-mesa-dri." if _IS_LINUX else _DRIVER
)
_HEADLESS_ADVICE = (
    "On Debian or Ubuntu: apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri." if _IS_LINUX else _DRIVER
)


@cache
def _can_open_a_window() -> bool:
    _hidden_window().close()
    return True


def require_display() -> None:
    """Raise an InputError that says what to install or use instead, unless a window can be opened."""
    if _IS_LINUX and not os.environ.get("DISPLAY"):
        raise InputError(
            "The viewer needs a display, and there is none: DISPLAY is not set. "
            f"Run it on a desktop, or over ssh -X. {INSTEAD}"
        )
    if _configured(headless=False).options.headless:
        raise InputError("This process has already drawn without a display, so it cannot open a window too.")
    try:
        _can_open_a_window()
    except Exception as error:  # Each platform and driver fails in a way of its own.
        if type(error).__name__ == "NoSuchDisplayException":
            problem = f"The viewer cannot reach the display {os.environ.get('DISPLAY')}. Run it on a desktop."
        else:
            problem = (
                f"The viewer needs OpenGL 3.3, which this display lacks ({_why(error)}). {_WINDOW_ADVICE}"
            )
        raise InputError(f"{problem} {INSTEAD}") from error


@cache
def offscreen_context() -> Any:
    """A hidden window to draw through. On Linux it uses EGL, and needs no display."""
    has_only_a_display = bool(os.environ.get("DISPLAY")) and not ctypes.util.find_library("EGL")
    _configured(headless=_IS_LINUX and not has_only_a_display)
    try:
        with warnings.catch_warnings(action="ignore"):  # pyglet warns of what the error below explains.
            return _hidden_window()
    except Exception as error:
        raise InputError(
            f"Rendering needs OpenGL 3.3, which was not found ({_why(error)}). {_HEADLESS_ADVICE} "
            "Or export a model, which needs no OpenGL: castle-sim export FILE -o castle.glb"
        ) from error


def gl_config() -> Any:
    """The window needs no depth buffer and no samples: the renderer has its own."""
    from pyglet import gl

    return gl.Config(major_version=3, minor_version=3, double_buffer=True)  # type: ignore[abstract]


def _configured(headless: bool) -> Any:
    """pyglet, set up. It fixes its platform when its `gl` module is first imported."""
    import pyglet

    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = headless
        pyglet.options.shadow_window = pyglet.options.debug_gl = False
    return pyglet


def _hidden_window() -> Any:
    import pyglet.window

    window = pyglet.window.Window(16, 16, visible=False, config=gl_config())
    if not window.context.get_info().have_version(3, 3):
        version = window.context.get_info().get_version_string()
        window.close()
        raise RuntimeError(f"it has version {version}")
    return window


def _why(error: Exception) -> str:
    return str(error).strip().rstrip(".") or type(error).__name__
