"""The files of a batch's folder, and the lock on it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.files import reason_for

MANIFEST = "batch.json"
ROWS = "trials.jsonl"
CSV = "trials.csv"
SUMMARY = "summary.json"
REPORT = "report.html"
OBSERVED = "observed.json"
DESIGNS = "designs"
LOCK = ".lock"


def design_path(folder: Path, index: int) -> Path:
    """The scenario file from which any trial of a design can be run again."""
    return folder / DESIGNS / f"{index + 1}.yaml"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other batches out. The lock ends with the process, however that ends."""
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: this is a file; give the name of a folder.")
        taken = [name for name in (ROWS, CSV, SUMMARY, REPORT, DESIGNS) if (folder / name).exists()]
        if taken and not (folder / MANIFEST).exists():
            raise InputError(
                f"{folder}: this folder has a {taken[0]} but no {MANIFEST}, so it is not a batch's. "
                "Give another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / LOCK).open("ab")
    except OSError as error:
        raise InputError(f"{folder}: cannot write to this folder: {reason_for(error)}.") from error
    with lock:
        try:
            _lock(lock.fileno())
        except (BlockingIOError, PermissionError) as error:
            raise InputError(f"{folder}: another batch is running in this folder.") from error
        except OSError as error:
            raise InputError(f"{folder}: cannot lock this folder: {reason_for(error)}.") from error
        yield


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
