"""One loop and one Newton's method for two kinds of body: kernels chosen by the class of their state."""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from castle_sim.physics.solver.compiling import _INNER, Function

_REPLACEMENTS: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def replaceable(function: Function) -> Function:
    """An inline kernel whose first argument is the state. The choice is made while compiling."""

    @overload(function, jit_options={"forceinline": True, **_INNER}, strict=False)
    def choose(*types: Any) -> Callable[..., Any]:
        return _REPLACEMENTS.get((function, types[0].instance_class), function)

    return function


def replaces(original: Callable[..., Any], state: type) -> Callable[[Function], Function]:
    """Use this kernel in place of a replaceable one, for states of this class."""

    def register(function: Function) -> Function:
        _REPLACEMENTS[original, state] = function
        return function

    return register
