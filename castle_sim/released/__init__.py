"""An import hook that keeps the modules and names of release 0.1.0 importable. `moves.py` is its table."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from castle_sim.released.moves import MODULES, NAMES

_PREFIX = "castle_sim."


def serve_released_names() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def names_that_left(module: str) -> dict[str, tuple[str, str]]:
    """For each name that has left a released module, its module and its name today."""
    return {
        entry.split()[-1]: (home, entry.split()[0])
        for home, entries in NAMES.get(module, {}).items()
        for entry in entries.split(",")
    }


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        module = name.removeprefix(_PREFIX)
        if module == name:
            return None
        if module in MODULES:
            is_package = any(other.startswith(f"{module}.") for other in MODULES)
            return ModuleSpec(name, _Loader(None), is_package=is_package)  # type: ignore[arg-type]
        if module in NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
            return spec
        return None


class _Loader:
    """Gives a module a `__getattr__`, and then hands it to its own loader if it still has a file."""

    # It is no `importlib.abc.Loader`, because importing that takes longer than all of `import castle_sim`.
    def __init__(self, own: object) -> None:
        self._own = own

    def __getattr__(self, name: str) -> object:
        return getattr(object.__getattribute__(self, "_own"), name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        released = module.__name__.removeprefix(_PREFIX)
        vars(module)["__getattr__"] = lambda name: _find(released, name)
        if hasattr(self._own, "exec_module"):
            self._own.exec_module(module)


def _find(module: str, name: str) -> object:
    left = names_that_left(module)
    if name in left:
        home, name_there = left[name]
        return getattr(import_module(_PREFIX + home), name_there)
    if f"{module}.{name}" in MODULES:
        return import_module(f"{_PREFIX}{module}.{name}")
    if module in MODULES:
        successor = import_module(_PREFIX + MODULES[module])
        if name == "__all__":
            return [*left, *(key for key in vars(successor) if not key.startswith("_"))]
        if not name.startswith("__") and hasattr(successor, name):
            return getattr(successor, name)
    raise AttributeError(f"module '{_PREFIX}{module}' has no attribute '{name}'")
