"""6-vectors (twists, wrenches, rows of 6 × 6 blocks) as one SIMD value, padded to eight lanes.

Numba does not vectorise loops this short, so these few operations are given to LLVM directly.
It lowers them to whatever the processor has. A value has the precision of the array that it came from.
"""

from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
Vec6: TypeAlias = Any

_VEC = types.UniTuple(types.float64, 3)


class _Vec6Type(types.Type):
    def __init__(self, number: Any, element: Any, lanes: int = WIDTH) -> None:
        super().__init__(name=f"v{lanes}f{number.bitwidth}")  # As LLVM names it.
        self.number, self.vector = number, ir.VectorType(element, lanes)

    @property
    def zeros(self) -> Any:
        return ir.Constant(self.vector, [0.0] * self.vector.count)


@register_model(_Vec6Type)
class _Vec6Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


_DOUBLE, _SINGLE = _Vec6Type(types.float64, ir.DoubleType()), _Vec6Type(types.float32, ir.FloatType())
_TWO_SINGLES = _Vec6Type(types.float32, ir.FloatType(), 2 * WIDTH)
_ROW_OF = {kind.number: kind for kind in (_DOUBLE, _SINGLE)}


def _lane(index: int) -> Any:
    return ir.Constant(ir.IntType(32), index)


def _pick(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    """Lanes of two values, numbered on from the first into the second."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(first, second, mask)


def _spread(builder: Any, kind: _Vec6Type, number: Any) -> Any:
    first = builder.insert_element(kind.zeros, number, _lane(0))
    return _pick(builder, first, kind.zeros, [0] * kind.vector.count)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _ROW_OF[array_type.dtype].vector.as_pointer()), [index])


def _part(builder: Any, context: Any, value: Any, start: int) -> Any:
    return context.make_tuple(
        builder, _VEC, [builder.extract_element(value, _lane(start + i)) for i in range(3)]
    )


def _sum(builder: Any, value: Any) -> Any:
    for half in (4, 2, 1):
        value = builder.fadd(value, _pick(builder, value, value, [k ^ half for k in range(WIDTH)]))
    return builder.extract_element(value, _lane(0))


def _fold(builder: Any, first: Any, second: Any, lanes: list[int], apart: int) -> Any:
    return builder.fadd(*(_pick(builder, first, second, [k + shift for k in lanes]) for shift in (0, apart)))


def _half_sums(builder: Any, *four: Any) -> Any:
    """The sums of each value's first four lanes, then those of its last four. They share their shuffles."""
    pairs = [0, 2, 8, 10, 4, 6, 12, 14]
    first, second = (_fold(builder, four[k], four[k + 1], pairs, 1) for k in (0, 2))
    return _fold(builder, first, second, pairs, 1)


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

    return _ROW_OF[array.dtype](array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`store(array, index, value)`: the inverse of `load`."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        start = _address(context, builder, array, *args[:2])
        builder.store(args[2], builder.bitcast(start, value.vector.as_pointer()), align=8)

    return (types.none(array, types.intp, value), emit) if value.number == array.dtype else None


@intrinsic
def load_like(_typing: Any, example: Any, array: Any, index: Any) -> Any:
    """`load_like(example, array, index)`: as many rows as the example holds, from that one on."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        start = _address(context, builder, array, *args[1:])
        return builder.load(builder.bitcast(start, example.vector.as_pointer()), align=8)

    return (example(example, array, types.intp), emit) if example.number == array.dtype else None


@intrinsic
def zeros(_typing: Any) -> Any:
    """`zeros()`."""
    return _DOUBLE(), lambda *_: _DOUBLE.zeros


@intrinsic
def like(_typing: Any, example: Any, value: Any) -> Any:
    """`like(example, value)`: the value in the precision of the example."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if value == example:
            return args[1]
        return (builder.fpext if example == _DOUBLE else builder.fptrunc)(args[1], example.vector)

    return example(example, value), emit


@intrinsic
def reciprocal(_typing: Any, number: Any) -> Any:
    """`reciprocal(number)`: 1 / number, in its own precision."""
    return number(number), lambda _context, builder, _, args: builder.fdiv(args[0].type(1.0), args[0])


@intrinsic
def vec6(_typing: Any, first: Any, second: Any) -> Any:
    """`vec6(linear, angular)`: two 3-vectors joined."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        joined = _DOUBLE.zeros
        for k in range(6):
            joined = builder.insert_element(joined, builder.extract_value(args[k // 3], k % 3), _lane(k))
        return joined

    return _DOUBLE(_VEC, _VEC), emit


@intrinsic
def linear(_typing: Any, value: Any) -> Any:
    """`linear(value)`: the first three lanes."""
    return _VEC(_DOUBLE), lambda context, builder, _, args: _part(builder, context, args[0], 0)


@intrinsic
def angular(_typing: Any, value: Any) -> Any:
    """`angular(value)`: the next three lanes."""
    return _VEC(_DOUBLE), lambda context, builder, _, args: _part(builder, context, args[0], 3)


@intrinsic
def lane(_typing: Any, value: Any, index: Any) -> Any:
    """`lane(value, index)`: one number."""
    return value.number(value, types.intp), lambda _context, builder, _, args: builder.extract_element(*args)


@intrinsic
def with_lane(_typing: Any, value: Any, index: Any, number: Any) -> Any:
    """`with_lane(value, index, number)`: the value with one lane replaced."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.insert_element(args[0], args[2], args[1])

    return value(value, types.intp, value.number), emit


@intrinsic
def scaled(_typing: Any, factor: Any, value: Any) -> Any:
    """`scaled(factor, value)`: factor × value."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.fmul(_spread(builder, value, args[0]), args[1])

    return value(value.number, value), emit


@intrinsic
def plus(_typing: Any, base: Any, factor: Any, value: Any) -> Any:
    """`plus(base, factor, value)`: base + factor × value."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _multiply_add(builder, value.name, _spread(builder, value, args[1]), args[2], args[0])

    return value(value, value.number, value), emit


@intrinsic
def plus_product(_typing: Any, base: Any, first: Any, second: Any) -> Any:
    """`plus_product(base, first, second)`: base + first × second, lane by lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _multiply_add(builder, base.name, args[1], args[2], args[0])

    return base(base, base, base), emit


@intrinsic
def lane_sum(_typing: Any, value: Any) -> Any:
    """`lane_sum(value)`."""
    return value.number(value), lambda _context, builder, _, args: _sum(builder, args[0])


@intrinsic
def lane_sums(_typing: Any, first: Any, second: Any, third: Any) -> Any:
    """`lane_sums(x, y, z)`: the sum of each, as a 3-vector."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        halves = _half_sums(builder, *args, args[2])
        sums = _fold(builder, halves, halves, [0, 1, 2, 3] * 2, 4)
        return _part(builder, context, sums if first == _DOUBLE else builder.fpext(sums, _DOUBLE.vector), 0)

    return _VEC(first, first, first), emit


@intrinsic
def lane_sums_of_tile(_typing: Any, rows: Any) -> Any:
    """`lane_sums_of_tile(rows)`: the sum of each of eight rows, a lane for each."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[0])
        first, second = _half_sums(builder, *values[:4]), _half_sums(builder, *values[4:])
        return _fold(builder, first, second, [0, 1, 2, 3, 8, 9, 10, 11], 4)

    return rows.dtype(rows), emit


@intrinsic
def spread(_typing: Any, number: Any) -> Any:
    """`spread(number)`: the number in every lane."""
    return _DOUBLE(types.float64), lambda _context, builder, _, args: _spread(builder, _DOUBLE, args[0])


@intrinsic
def up_to_lane(_typing: Any, value: Any, index: Any) -> Any:
    """`up_to_lane(value, index)`: the value with zeros in the lanes after that one."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        numbers = ir.Constant(value.vector, [float(k) for k in range(WIDTH)])
        last = _spread(builder, value, args[1])
        return builder.select(builder.fcmp_ordered("<=", numbers, last), args[0], value.zeros)

    return value(value, value.number), emit


@intrinsic
def larger(_typing: Any, first: Any, second: Any) -> Any:
    """`larger(first, second)`: lane by lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return first(first, first), emit


@intrinsic
def lanes_above(_typing: Any, value: Any, limit: Any) -> Any:
    """`lanes_above(value, limit)`: a bit for each lane that is greater than the number."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        above = builder.fcmp_ordered(">", args[0], _spread(builder, value, args[1]))
        return builder.zext(builder.bitcast(above, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(value, value.number), emit


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """`lowest_bit(bits)`: the place of the first bit that is set."""
    return types.int64(types.int64), lambda _context, builder, _, args: builder.cttz(
        args[0], cgutils.true_bit
    )


@intrinsic
def single_zeros(_typing: Any) -> Any:
    """`single_zeros()`."""
    return _SINGLE(), lambda *_: _SINGLE.zeros


@intrinsic
def wide_zeros(_typing: Any) -> Any:
    """`wide_zeros()`: two rows in single precision as one value, which fills the widest registers."""
    return _TWO_SINGLES(), lambda *_: _TWO_SINGLES.zeros


@intrinsic
def number_at(_typing: Any, array: Any, row: Any, index: Any) -> Any:
    """`number_at(array, row, index)`: the number that is `index` places on from the start of a row."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        start = _address(context, builder, array, *args[:2])
        return builder.load(
            builder.gep(builder.bitcast(start, start.type.pointee.element.as_pointer()), [args[2]])
        )

    return array.dtype(array, types.intp, types.intp), emit


@intrinsic
def inner(_typing: Any, first: Any, second: Any) -> Any:
    """`inner(first, second)`: the dot product."""
    return first.number(first, first), lambda _context, builder, _, args: _sum(builder, builder.fmul(*args))


@intrinsic
def transposed(_typing: Any, rows: Any) -> Any:
    """`transposed(rows)`: the six columns of six rows."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        values = [*cgutils.unpack_tuple(builder, args[0]), rows.dtype.zeros, rows.dtype.zeros]
        # Swap the off-diagonal quarters of every square of side 2, then 4, then 8.
        for size in (1, 2, 4):
            for low in (index for index in range(WIDTH) if not index & size):
                pair = builder, values[low], values[low + size]
                values[low] = _pick(*pair, [k + (WIDTH - size) * bool(k & size) for k in range(WIDTH)])
                values[low + size] = _pick(*pair, [k + (WIDTH if k & size else size) for k in range(WIDTH)])
        return context.make_tuple(builder, rows, values[:6])

    return rows(rows), emit
