"""Arrays of records with named fields, which is how kernels keep their data.

A record keeps what one contact or body needs on the same cache lines, and passes as one pointer.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.lanes import WIDTH

Record: TypeAlias = Any
Array: TypeAlias = Any

CACHE_LINE, PAGE = 64, 4096

REAL, INDEX, COUNTER, FLAG = "f8", "u4", "i8", "?"
VEC, AXES, VEC6 = ("f8", (3,)), ("f8", (3, 3)), ("f8", (WIDTH,))


def record_type(pad_to: int = 8, **fields: Any) -> np.dtype:
    packed = np.dtype(list(fields.items()), align=True)
    spec = {"names": list(fields), "formats": [packed[name] for name in fields]}
    size = -(-packed.itemsize // pad_to) * pad_to
    # Records that are whole pages apart would all compete for the same few sets of the cache.
    size += CACHE_LINE * (size % PAGE == 0)
    return np.dtype({**spec, "itemsize": size}, align=True)  # type: ignore[call-overload]


def allocate(dtype: Any, size: int, old: Array | None = None) -> Array:
    """A zeroed array that starts on a cache line, and begins with the rows of `old`."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    if old is not None:
        memory[start : start + old.nbytes] = old.view(np.uint8)
    return memory[start : start + length].view(dtype)


def as_bytes(array: Array) -> Array:
    """A row of bytes for each record, which NumPy copies far faster than the records themselves."""
    return array.view(np.uint8).reshape(len(array), array.itemsize)


@intrinsic
def swap(_typing: Any, array: Any, one: Any, other: Any) -> Any:
    """`swap(array, one, other)`, in a kernel: exchange two records. Tuple assignment would swap pointers."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        whole = ir.VectorType(ir.IntType(64), array.dtype.size // 8).as_pointer()
        data = context.make_array(array)(context, builder, args[0]).data
        places = [builder.bitcast(builder.gep(data, [index]), whole) for index in args[1:]]
        contents = [builder.load(place, align=8) for place in places]
        for place, content in zip(places, reversed(contents), strict=True):
            builder.store(content, place, align=8)

    return types.none(array, types.intp, types.intp), emit


@intrinsic
def _prefetch_line(_typing: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        place = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [args[1]])
        operands = [place, *map(ir.IntType(32), (0, 3, 1))]  # To be read, into every level, as data.
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands)

    return types.none(array, types.intp), emit


@inline
def prefetch(array: Array, first: int, count: int) -> None:
    """Ask the processor to bring some of an array into its cache, without waiting for that."""
    for offset in range(first * array.itemsize, (first + count) * array.itemsize, CACHE_LINE):
        _prefetch_line(array, offset)
