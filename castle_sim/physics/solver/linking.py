"""Kernels that are only ever linked into others.

Numba links a copy of all that a function calls into it, optimises that twice, and makes machine code of it.
That is wasted on one that Python never calls, so here it is left for the entry point to do, once.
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

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """With all that it calls. Callers go in first, since the linker drops what nothing calls yet."""
        whole = super()._get_module_for_linking().clone()
        for library in reversed(_called_by(self, {})):
            whole.link_in(JITCodeLibrary._get_module_for_linking(library), preserve=True)
        return whole

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


def _called_by(caller: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Adds the libraries that a kernel calls, however indirectly, each after those that it calls."""
    for library in caller._linking_libraries if isinstance(caller, _ForLinking) else ():
        if library not in found:
            _called_by(library, found)[library] = None
    return found


class LinkOnlyCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _ForLinking(target.codegen(), "kernel"), *rest)
