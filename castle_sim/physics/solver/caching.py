"""The store of compiled code.

Numba's own watches only an entry point's file, trusts whatever it finds on disk, and can mix up two entries
that are saved at once. Here each entry is one file with a checksum, named after all that went into it.
"""

import hashlib
import importlib.util
import pickle
import re
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

# Parsing the sources instead would add a twentieth of a second to every start.
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class _BesideThePackage:
    """Numba's locators each want a folder that can be written to. This last one serves for reading alone."""

    def __init__(self, source: str) -> None:
        self.folder = Path(source).parent / "__pycache__"

    @classmethod
    def from_function(cls, _function: object, source: str) -> "_BesideThePackage":
        return cls(source)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def _nothing(self) -> None:
        return

    ensure_cache_path = get_source_stamp = get_disambiguator = _nothing


class _Packing(CompileResultCacheImpl):
    _locator_classes = (*CompileResultCacheImpl._locator_classes, _BesideThePackage)


class KernelCache(FunctionCache):
    """Numba's choice of folder and its way of packing code, with our own files."""

    _impl_class = _Packing

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        sources = (path.read_bytes() for path in sources_of(function.__module__))
        tools = f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
        # What was compiled before the package became read-only is still good.
        spare = None if numba.config.CACHE_DIR else _BesideThePackage(function.__code__.co_filename).folder
        self._cache_file = _Entries(Path(self.cache_path), name, _label(b"\0".join([tools, *sources])), spare)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first fill its compiler's tables. That is slow, and our kernels need none to run."""
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        """Numba also keeps the bitcode, for other kernels to link. None does, and it is slow to read back.

        In its place goes a module that only names what Python calls, which Numba needs to find that.
        """
        wrapper = data.fndesc.llvm_cpython_wrapper_name
        data.library._shared_module = parse_assembly(f'define void @"{wrapper}"() {{ unreachable }}')
        super().save_overload(sig, data)


def sources_of(module: str) -> list[Path]:
    """The files of a module and of all that it imports from its own top package, however indirectly."""
    package = module.partition(".")[0]
    own_file = Path(sys.modules[module].__file__ or "")
    root = own_file.parents[module.count(".") + (own_file.stem == "__init__")]
    found, waiting = {own_file}, [own_file]
    while waiting:
        files = _imported_files(waiting.pop(), root, package)
        waiting += files - found
        found |= files
    return sorted(found)


@cache  # Entry points share most of their sources.
def _imported_files(path: Path, root: Path, package: str) -> frozenset[Path]:
    names = _imported_names(path.read_text("utf-8"), ".".join(path.parent.relative_to(root).parts))
    own = (name for name in names if name.partition(".")[0] == package)
    return frozenset(file for name in own for file in _files_of(name, root))


@cache
def _files_of(name: str, root: Path) -> tuple[Path, ...]:
    stem = name.replace(".", "/")
    return tuple(file for file in (root / f"{stem}.py", root / f"{stem}/__init__.py") if file.is_file())


def _imported_names(source: str, package: str) -> Iterator[str]:
    """Every name that may be a module, in the import statements of a file in `package`."""
    for origin, listed in _IMPORT.findall(re.sub(r"#.*", "", source)):
        names = re.findall(r"\w[\w.]*", listed)
        if origin:
            origin = importlib.util.resolve_name(origin, package)
            names = [origin, *(f"{origin}.{name}" for name in names)]
        yield from names


class _Entries:
    """One entry point's compiled code: a file for each processor and each set of argument types."""

    def __init__(self, folder: Path, name: str, build: str, spare: Path | None = None) -> None:
        """The `spare` folder is only read."""
        self._folder, self._spare = folder, spare
        python = sys.implementation.cache_tag
        self._prefix = f"{name}.{python}.{build}."
        self._any_build = f"{name}.{python}."  # Two Pythons may share one clone.

    def load(self, key: object) -> Any:
        """None if the entry is missing or damaged, which has it compiled again."""
        name = self._path(key).name
        for path in (folder / name for folder in (self._folder, self._spare) if folder):
            with suppress(OSError):
                content = path.read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, code):
                    return pickle.loads(code)
        return None

    def save(self, key: object, data: object) -> None:
        path, code = self._path(key), dumps(data)
        scratch = path.with_suffix(f".{uuid.uuid4().hex[:12]}")
        with suppress(OSError):  # A full disk costs a compilation in the next run, and not this run's result.
            try:
                scratch.write_bytes(_checksum(path, code) + code)
                scratch.replace(path)
            finally:
                scratch.unlink(missing_ok=True)
        self._remove(lambda name: not name.startswith(self._prefix))

    def flush(self) -> None:
        self._remove(lambda name: True)

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._prefix}{_label(repr(key).encode())}.nbc"

    def _remove(self, is_unwanted: Callable[[str], bool]) -> None:
        for path in self._folder.glob("*"):
            if path.name.startswith(self._any_build) and is_unwanted(path.name):
                with suppress(OSError):
                    path.unlink()


def _label(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()
