"""Ending long work from another thread, by a flag that the work looks at between its steps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_FLAG: ContextVar[threading.Event | None] = ContextVar("cancel flag", default=None)


class Cancelled(BaseException):
    """The work is no longer wanted. It is no `Exception`, so that nothing takes it for a failure."""


@contextmanager
def cancelled_by(flag: threading.Event) -> Iterator[None]:
    """Within this, and in this thread alone, `stop_if_cancelled` raises once the flag is set."""
    token = _FLAG.set(flag)
    try:
        yield
    finally:
        _FLAG.reset(token)


def stop_if_cancelled() -> None:
    """Long work calls this wherever it may safely be dropped."""
    if (flag := _FLAG.get()) is not None and flag.is_set():
        raise Cancelled
