"""Kernels that are only ever linked into others.

Numba optimises every function twice, with all that it calls, and makes machine code of it. That is wasted
on one that Python never calls, so here it is left for the entry point to do, once.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _ForLinking(JITCodeLibrary):
    # With no machine code there is nowhere to note its Python environment, which no kernel uses.
    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_functions(self, _module: Any) -> None:
        return

    def _optimize_final_module(self) -> None:
        return

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnlyCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _ForLinking(target.codegen(), "kernel"), *rest)
