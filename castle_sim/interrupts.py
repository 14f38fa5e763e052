"""Ctrl-C in the `castle-sim` command. This is loaded before anything slow, so it imports little."""

import _thread
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

INTERRUPTED = 130  # The exit status, as a shell reports SIGINT.
STOPPED = "Stopped."
SCRATCH: set[os.PathLike[str]] = set()  # Files that are half written.
_RETRY_S = 0.02
_PATIENCE_S = 0.4  # Of processor time, for compiled code to return.
_CLEAR_THE_BAR = "\r\x1b[2K\x1b[?25h"  # And show the cursor again.
# An import prints an exception or takes it for a missing module, trimesh drops it, and LLVM goes on.
_DEAF = ("importlib._bootstrap", "_frozen_importlib", "trimesh.", "llvmlite.binding")


def run_interruptibly(command: Callable[[], object]) -> None:
    """Run a whole program, out of which Ctrl-C comes as `KeyboardInterrupt`, with nothing printed."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # As in a background job.
        command()
        return
    was_pressed, was_raised, report = False, False, sys.unraisablehook

    def on_interrupt(_number: int, frame: FrameType | None) -> None:
        nonlocal was_pressed, was_raised
        was_pressed = True
        if not _would_be_lost(frame):
            was_raised = True
            raise KeyboardInterrupt
        _interrupt_later()

    def on_unraisable(lost: "sys.UnraisableHookArgs") -> None:
        """Python prints and drops whatever a finaliser raises."""
        if issubclass(lost.exc_type, KeyboardInterrupt):
            _interrupt_later()
        else:
            report(lost)

    sys.unraisablehook = on_unraisable
    signal.signal(signal.SIGINT, on_interrupt)
    _exit_if_stuck(lambda: not was_raised and signal.getsignal(signal.SIGINT) is on_interrupt)
    try:
        command()
    except Exception:
        if was_pressed:  # Libraries pass it on as an ImportError or a RuntimeError.
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nothing is left to tidy.


def _exit_if_stuck(is_unanswered: Callable[[], bool]) -> None:
    """One call of the compiler or of a linear programme can take many seconds, and hears no signal."""
    pair = socket.socketpair()
    pair[1].setblocking(False)
    signal.set_wakeup_fd(pair[1].fileno(), warn_on_full_buffer=False)

    def watch() -> None:
        while number := pair[0].recv(1):
            deadline = time.process_time() + _PATIENCE_S
            while number[0] == signal.SIGINT and is_unanswered():
                if time.process_time() > deadline:
                    _exit_at_once()
                time.sleep(_RETRY_S)

    _thread.start_new_thread(watch, ())


def _exit_at_once() -> None:
    for path in list(SCRATCH):
        with suppress(OSError):
            os.unlink(path)  # noqa: PTH108 (pathlib is slow to import)
    with suppress(OSError):
        os.write(2, f"{_CLEAR_THE_BAR * os.isatty(2)}{STOPPED}\n".encode())
    os._exit(INTERRUPTED)


def _would_be_lost(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(_DEAF):
            return True
        frame = frame.f_back
    return False


def _interrupt_later() -> None:
    main_thread = _thread.get_ident()

    def wait_and_interrupt() -> None:
        time.sleep(_RETRY_S)
        if hasattr(signal, "pthread_kill"):  # Only a real signal ends a wait, such as a batch's.
            signal.pthread_kill(main_thread, signal.SIGINT)
        else:
            _thread.interrupt_main()

    _thread.start_new_thread(wait_and_interrupt, ())  # `threading` takes locks that the caller may hold.
