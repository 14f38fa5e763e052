"""6-vectors (twists, wrenches, rows of 6 × 6 blocks) as one SIMD value, padded to eight lanes.

Numba does not vectorise loops this short, so these few operations are given to LLVM directly.
It lowers them to whatever the processor has.
"""

from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
Six: TypeAlias = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_ZEROS = ir.Constant(_VECTOR, [0.0] * WIDTH)
_VEC = types.UniTuple(types.float64, 3)


class _SixType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Six")


@register_model(_SixType)
class _SixModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_SIX = _SixType()


def _lane(index: int) -> Any:
    return ir.Constant(ir.IntType(32), index)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


def _part(builder: Any, context: Any, value: Any, start: int) -> Any:
    return context.make_tuple(
        builder, _VEC, [builder.extract_element(value, _lane(start + i)) for i in range(3)]
    )


def _multiply_add(builder: Any, suffix: str, *operands: Any) -> Any:
    kind = ir.FunctionType(operands[0].type, [operands[0].type] * 3)
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.{suffix}"), operands
    )


@intrinsic
def fused(_typing: Any, first: Any, second: Any, base: Any) -> Any:
    """`fused(first, second, base)`: first × second + base for numbers, in one instruction if there is one."""
    real = types.float64
    return real(real, real, real), lambda _context, builder, _, args: _multiply_add(builder, "f64", *args)


@intrinsic
def load(_typing: Any, array: Any, index: Any) -> Any:
    """`load(array, index)`: one row of a contiguous array of rows; index 0 for a single row."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=8)

    return _SIX(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`store(array, index, value)`: the inverse of `load`."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=8)

    return types.none(array, types.intp, _SIX), emit


@intrinsic
def zeros(_typing: Any) -> Any:
    """`zeros()`."""
    return _SIX(), lambda *_: _ZEROS


@intrinsic
def six(_typing: Any, first: Any, second: Any) -> Any:
    """`six(linear, angular)`: two 3-vectors joined."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        joined = _ZEROS
        for lane in range(6):
            joined = builder.insert_element(
                joined, builder.extract_value(args[lane // 3], lane % 3), _lane(lane)
            )
        return joined

    return _SIX(_VEC, _VEC), emit


@intrinsic
def linear(_typing: Any, value: Any) -> Any:
    """`linear(value)`: the first three lanes."""
    return _VEC(_SIX), lambda context, builder, _, args: _part(builder, context, args[0], 0)


@intrinsic
def angular(_typing: Any, value: Any) -> Any:
    """`angular(value)`: the next three lanes."""
    return _VEC(_SIX), lambda context, builder, _, args: _part(builder, context, args[0], 3)


@intrinsic
def with_lane(_typing: Any, value: Any, index: Any, number: Any) -> Any:
    """`with_lane(value, index, number)`: the value with one lane replaced."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.insert_element(args[0], args[2], args[1])

    return _SIX(_SIX, types.intp, types.float64), emit


@intrinsic
def plus(_typing: Any, base: Any, factor: Any, value: Any) -> Any:
    """`plus(base, factor, value)`: base + factor × value."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), [0] * WIDTH)
        factors = builder.shuffle_vector(
            builder.insert_element(_ZEROS, args[1], _lane(0)), _ZEROS, first_lane
        )
        return _multiply_add(builder, f"v{WIDTH}f64", factors, args[2], args[0])

    return _SIX(_SIX, types.float64, _SIX), emit


@intrinsic
def inner(_typing: Any, first: Any, second: Any) -> Any:
    """`inner(first, second)`: the dot product."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        products = builder.fmul(*args)
        for half in (4, 2, 1):
            swapped = ir.Constant(
                ir.VectorType(ir.IntType(32), WIDTH), [lane ^ half for lane in range(WIDTH)]
            )
            products = builder.fadd(products, builder.shuffle_vector(products, products, swapped))
        return builder.extract_element(products, _lane(0))

    return types.float64(_SIX, _SIX), emit
