"""A vector of floats as a numba value, for kernels that must keep their sums in registers.

LLVM will not block a small matrix product by itself. These are its generic vector
instructions, which it lowers for whichever processor it compiles for. Arrays are flat and
float32, and loads and stores obey NUMBA_BOUNDSCHECK.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDEST = 16  # floats in a cache line, and in the widest register
_TARGET = binding.get_host_cpu_features().flatten() if config.CPU_NAME is None else ""
LANES = WIDEST if "+avx512f" in _TARGET else 8

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(f"Lanes{LANES}")


lanes = Lanes()


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _pointer(context: Any, builder: Any, signature: Any, args: Any, width: int) -> Any:
    """The address of args[0][args[1] : args[1] + width]."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck:
        for index in (args[1], builder.add(args[1], args[1].type(width - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    address = builder.gep(array.data, [args[1]])
    return builder.bitcast(address, ir.VectorType(ir.FloatType(), width).as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_INT, len(picks))(picks))


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args, LANES), align=4)

    return lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args, LANES), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], _INT(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return lanes(types.float32), emit


@intrinsic
def where_less(typing: Any, left: Any, right: Any, value: Any) -> Any:
    """`value` in the lanes where left < right, and zero in the others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), args[2], _VECTOR(None))

    return lanes(lanes, lanes, lanes), emit


@intrinsic
def store_sums(typing: Any, array: Any, offset: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Store the sum of each of four vectors. Together they need far fewer shuffles than apart."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        evens = [i + j for i in range(0, LANES, 4) for j in (0, 2, LANES, LANES + 2)]

        def fold(left: Any, right: Any) -> Any:
            odd = _shuffle(builder, left, right, [i + 1 for i in evens])
            return builder.fadd(_shuffle(builder, left, right, evens), odd)

        sums, width = fold(fold(*args[2:4]), fold(*args[4:6])), LANES
        while width > 4:
            width //= 2
            halves = (_shuffle(builder, sums, sums, [*range(i, i + width)]) for i in (0, width))
            sums = builder.fadd(*halves)
        builder.store(sums, _pointer(context, builder, signature, args, 4), align=4)

    return types.void(array, types.intp, lanes, lanes, lanes, lanes), emit


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start fetching array[offset] into the cache. It never faults, whatever the offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # read, keep close, data

    return types.void(array, types.intp), emit


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=("contract",))  # fuses a * b + c

        return lanes(lanes, lanes), emit

    def compiled(left: Any, right: Any) -> Any:
        return apply(left, right)

    def implement(left: Any, right: Any) -> Any:
        return compiled if left == right == lanes else None

    for python_operator in operators:
        overload(python_operator)(implement)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
