"""Ctrl-C in the `castle-sim` command. This is loaded before anything slow, so it imports little."""

import _thread
import signal
import sys
import time
from types import FrameType

INTERRUPTED = 130  # The exit status, as a shell reports SIGINT.
STOPPED = "Stopped."
_RETRY_S = 0.02
# An exception in an import may come out as an ImportError, and one in LLVM's callbacks may crash it.
_FRAGILE_MODULES = ("importlib._bootstrap", "_frozen_importlib", "llvmlite.")


def deliver_safely() -> None:
    """From here on, Ctrl-C raises `KeyboardInterrupt` only where that can reach the command's handler."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # As in a background job.
        return
    report = sys.unraisablehook

    def on_unraisable(lost: "sys.UnraisableHookArgs") -> None:
        """Python prints and drops whatever a finaliser raises."""
        if issubclass(lost.exc_type, KeyboardInterrupt):
            _interrupt_later()
        else:
            report(lost)

    sys.unraisablehook = on_unraisable
    signal.signal(signal.SIGINT, _on_interrupt)


def end_at_once() -> None:
    """From here on there is nothing to tidy, so Ctrl-C simply ends the process."""
    if signal.getsignal(signal.SIGINT) in (_on_interrupt, signal.default_int_handler):
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _on_interrupt(_number: int, frame: FrameType | None) -> None:
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(_FRAGILE_MODULES):
            _interrupt_later()
            return
        frame = frame.f_back
    raise KeyboardInterrupt


def _interrupt_later() -> None:
    interrupted = _thread.get_ident()

    def wait_and_interrupt() -> None:
        time.sleep(_RETRY_S)
        if hasattr(
            signal, "pthread_kill"
        ):  # Only a real signal ends a wait, such as a batch's for its trials.
            signal.pthread_kill(interrupted, signal.SIGINT)
        else:
            _thread.interrupt_main()

    _thread.start_new_thread(wait_and_interrupt, ())  # `threading` takes locks that the caller may hold.
