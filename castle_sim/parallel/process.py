"""Worker processes that can crash or hang without harming the caller.

They are plain subprocesses that speak pickle over pipes. Unlike multiprocessing's, they need no main guard
in the user's script, can be started by a Dask worker, and end when their parent does, however it ends.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, cast

from castle_sim import __version__
from castle_sim.errors import InputError
from castle_sim.physics.revision import PHYSICS_REVISION

THREAD_SETTINGS = (
    "CASTLE_SIM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
TICK = 0.1  # s between heartbeats, and between looks at a silent worker.
_HEARTBEAT = "heartbeat"


@dataclass(frozen=True)
class TaskFailure:
    """Why a task has no result. `refused` is an InputError, and `raised` any other exception."""

    kind: Literal["refused", "raised", "crashed", "hung"]
    message: str


def software() -> str:
    """What a worker must have in common with its caller."""
    return f"castle-sim {__version__} with physics revision {PHYSICS_REVISION}"


@dataclass(frozen=True)
class Setup:
    """The request that gives a worker the function for the tasks that follow."""

    software: str
    functions: bytes  # Unpickled only if the software is the same, since they may not exist otherwise.

    @classmethod
    def pickled(cls, function: Callable[[Any], Any], prepare: Callable[[], object] | None) -> bytes:
        return pickle.dumps(cls(software(), pickle.dumps((function, prepare))))

    def apply(self) -> Callable[[Any], Any]:
        """In the worker: prepare, and return the function."""
        if self.software != software():
            raise InputError(
                f"it has {software()}, and the caller has {self.software}. Their results must not be mixed: "
                "install the same castle-sim everywhere, and start both again."
            )
        function, prepare = pickle.loads(self.functions)
        if prepare is not None:
            prepare()
        return function


class Worker:
    """The parent's end of one process. Each request is a Setup or a task."""

    def __init__(self) -> None:
        search_path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **dict.fromkeys(THREAD_SETTINGS, "1"), "PYTHONPATH": search_path},
            start_new_session=True,  # Ctrl-C is for the parent.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same, on Windows.
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[bytes | str | None] = queue.SimpleQueue()
        threading.Thread(target=_forward, args=(self._process.stdout, self._replies.put), daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: bytes, timeout: float | None) -> Any:
        """The answer to a pickled request, or a Failure."""
        with contextlib.suppress(OSError, ValueError):  # If it has died, the end of its replies says so.
            _send(self._requests, request)
        # Counting ticks, rather than reading a clock, leaves out time spent suspended.
        silent_ticks = 0
        while timeout is None or silent_ticks * TICK < timeout:
            try:
                reply = self._replies.get(timeout=TICK)
            except queue.Empty:
                silent_ticks += 1
                continue
            if reply is None:
                return TaskFailure("crashed", f"its worker {_ending(self.stop())}")
            if isinstance(reply, bytes):
                return pickle.loads(reply)
            silent_ticks = 0
        self.stop()
        return TaskFailure("hung", f"it made no progress for {timeout:g} s, and was stopped")

    def stop(self) -> int:
        """End the process, and return its exit status."""
        self._process.kill()
        with contextlib.suppress(OSError):
            self._requests.close()
        return self._process.wait()


class _Parent:
    """The worker's end of the pipes."""

    replies: IO[bytes] | None = None
    last_heartbeat = 0.0


def heartbeat(*_: object) -> None:
    """Call this from a long task to show that it has not hung. Outside a worker it does nothing."""
    if _Parent.replies is not None and (now := time.monotonic()) - _Parent.last_heartbeat > TICK:
        _Parent.last_heartbeat = now
        _send(_Parent.replies, _HEARTBEAT)


def serve() -> None:
    """The main function of a worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _Parent.replies = replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a task prints must not land among the replies.
    incoming = os.fdopen(os.dup(0), "rb")
    # On Windows, loading NumPy or SciPy looks at standard input, and hangs while a thread is reading it
    # (github.com/numpy/numpy/issues/24290). So the pipe must not stay there.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def receive(request: bytes | None) -> None:
        if request is None:
            os._exit(0)
        requests.put(request)

    threading.Thread(target=_forward, args=(incoming, receive), daemon=True).start()
    function: Any = None

    def answer(request: Any) -> Any:
        nonlocal function
        if not isinstance(request, Setup):
            return function(request)
        with _beating_while_busy():
            function = request.apply()
        return None

    with contextlib.suppress(BrokenPipeError):
        while True:
            _send(replies, _attempt(answer, requests.get()))


@contextlib.contextmanager
def _beating_while_busy() -> Iterator[None]:
    """Heartbeats for work that cannot send its own, such as compiling, as long as it uses the processor."""
    is_done = threading.Event()

    def watch() -> None:
        shown = time.process_time() - time.thread_time()
        while not is_done.wait(TICK):
            if (used := time.process_time() - time.thread_time()) - shown > TICK:
                shown = used
                with contextlib.suppress(BrokenPipeError):
                    heartbeat()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_done.set()
        watcher.join()


def _attempt(function: Callable[[Any], Any], request: bytes) -> bytes:
    try:
        return pickle.dumps(function(pickle.loads(request)))
    except InputError as error:
        return pickle.dumps(TaskFailure("refused", str(error)))
    except (Exception, SystemExit) as error:
        return pickle.dumps(TaskFailure("raised", f"{type(error).__name__}: {error}"))


def _send(stream: IO[bytes], message: bytes | str) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _forward(stream: IO[bytes], deliver: Callable[[Any], object]) -> None:
    """Deliver each message of a stream, and then None."""
    with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(stream))
    deliver(None)


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"died of signal {-status} ({signal.strsignal(-status)})"
