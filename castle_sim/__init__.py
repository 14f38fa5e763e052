"""A physics-based simulator of the card-building game Japanese Castle.

>>> result = castle_sim.shake(castle_sim.load("tower.yaml"))
>>> result.verdict, result.collapse.peak_g

The public names are listed once, in `__init__.pyi`, which type checkers read too. Each is imported on first
use, so that `castle-sim --help` does not wait for numba.
"""

import functools
import importlib

__version__ = "0.1.0"


@functools.cache
def _homes() -> dict[str, tuple[str, str]]:
    """For each public name, its module and its name there."""
    import ast
    import pkgutil

    stub = ast.parse(pkgutil.get_data(__name__, "__init__.pyi"))
    return {
        alias.asname or alias.name: (line.module, alias.name)
        for line in stub.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }


def __getattr__(name: str) -> object:
    if name == "__all__":
        return sorted(_homes())
    if name not in _homes():
        raise AttributeError(f"module 'castle_sim' has no attribute '{name}'")
    module, name_there = _homes()[name]
    return getattr(importlib.import_module(module), name_there)


def __dir__() -> list[str]:
    return [*_homes(), "__version__"]
