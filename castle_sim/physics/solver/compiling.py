"""How kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from numba import njit
from numba.core import event
from numba.extending import register_jitable

from castle_sim.physics.solver.caching import KernelCache
from castle_sim.physics.solver.linking import EntryCompiler, LinkOnlyCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts. There is no fast-math: with it, freshly
# compiled and cached code round differently, and one seed gives two results.
_OPTIONS = {"_nrt": False, "no_rewrites": True, "error_model": "numpy"}
_INNER = {
    **_OPTIONS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": LinkOnlyCompiler,
}


def inline(function: Function) -> Function:
    """A small kernel, merged into its callers. Only other kernels can call it."""
    return register_jitable(forceinline=True, **_INNER)(function)


def kernel(function: Function) -> Function:
    """A kernel that only other kernels can call."""
    # Unless it is told, a kernel inherits its caller's choice of inlining.
    return register_jitable(forceinline=False, **_INNER)(function)


def entry_point(function: Function) -> Function:
    """A kernel that Python calls. It is cached beside the package, or else in the user's cache folder."""
    compiled = njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=EntryCompiler, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return compiled


@contextmanager
def announcing(on_compile: Callable[[], object]) -> Iterator[None]:
    """Call `on_compile` once if anything in the block has to be compiled, before that starts."""
    pending = [on_compile]

    class Announcer(event.Listener):
        def on_start(self, _event: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _event: object) -> None:
            return

    with event.install_listener("numba:compile", Announcer()):
        yield
