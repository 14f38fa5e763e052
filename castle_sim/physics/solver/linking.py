"""How kernels become machine code.

Numba links a copy of all that a function calls into it, optimises that twice, and makes machine code of it.
That is wasted on one that Python never calls, so here it is left for the entry point to do, once.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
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
        """With all that it calls. The linker drops numba's own functions unless their callers are in."""
        called = _called_by(self, {self: None})
        whole = _linked([library._final_module for library in called if isinstance(library, _ForLinking)])
        for library in called:
            if not isinstance(library, _ForLinking):
                whole.link_in(library._get_module_for_linking(), preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"  # So that it goes once it is inlined.
        return whole

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class _OptimisedOnce(JITCodeLibrary):
    """Numba's second pass takes seconds, and if anything slows the card solver."""

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = True
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


def _called_by(caller: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Adds the libraries that a kernel calls, however indirectly."""
    for library in caller._linking_libraries if isinstance(caller, _ForLinking) else ():
        if library not in found:
            found[library] = None
            _called_by(library, found)
    return found


def _linked(modules: list[Any]) -> Any:
    """A copy of them all. It is made by halves, since each link reads all of the module that it adds to."""
    if len(modules) == 1:
        return modules[0].clone()
    whole = _linked(modules[::2])
    whole.link_in(_linked(modules[1::2]))
    return whole


class LinkOnlyCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _ForLinking(target.codegen(), "kernel"), *rest)


class EntryCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *rest: Any) -> None:
        library = _OptimisedOnce(target.codegen(), "entry point")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)
