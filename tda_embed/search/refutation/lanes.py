"""Sixteen float32 values as one SIMD vector, so that a kernel can hold a block of sums in registers.

The compiler splits these vectors on processors with narrower registers. An offset counts entries of a
C-contiguous float32 array, and is not checked. `min`, `max` and `greatest` take no negative number and no
NaN. numba's cache does not see this file: after an edit, delete the cached kernels of its users.
"""

import operator
from functools import partial
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class _Singles(types.Type):  # type: ignore[misc]
    pass


_singles = _Singles("singles")
register_model(_Singles)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _in_every_lane(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, _INTEGERS(None))


def _load(_: Any, array: Any, offset: Any) -> Any:
    """The entries from the offset on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _singles(array, types.intp), generate


def _store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write what `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.none(array, types.intp, vector), generate


def _repeat(_: Any, array: Any, offset: Any) -> Any:
    """The entry at the offset, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _in_every_lane(builder, builder.load(_address(context, builder, signature, arguments)))

    return _singles(array, types.intp), generate


def _broadcast(_: Any, value: Any) -> Any:
    """The number, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _in_every_lane(builder, arguments[0])

    return _singles(types.float32), generate


def _less(_: Any, left: Any, right: Any) -> Any:
    """A bit for each lane, set where left < right."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, right), generate


def _greatest(_: Any, vector: Any) -> Any:
    """The greatest lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        folded = arguments[0]
        for step in (8, 4, 2, 1):
            swapped = builder.shuffle_vector(folded, folded, _INTEGERS([k ^ step for k in range(LANES)]))
            folded = _extreme(">", builder, folded, swapped)
        return builder.extract_element(folded, ir.IntType(32)(0))

    return types.float32(vector), generate


def _extreme(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    """Numbers from 0 to inf are ordered as their bits are, and comparing those leaves the adders free."""
    x, y = builder.bitcast(left, _INTEGERS), builder.bitcast(right, _INTEGERS)
    return builder.bitcast(builder.select(builder.icmp_signed(comparison, x, y), x, y), _VECTOR)


def _define(operation: Any, emit: Any) -> None:
    """Make an operator or a builtin work on two vectors, lane by lane."""

    def result_type(left: Any, right: Any) -> Any:
        return _singles if left == right == _singles else None

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, _Singles, _Singles)(lambda context, builder, _, pair: emit(builder, *pair))


load, store, repeat = intrinsic(_load), intrinsic(_store), intrinsic(_repeat)
broadcast, less, greatest = intrinsic(_broadcast), intrinsic(_less), intrinsic(_greatest)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(min, partial(_extreme, "<"))
_define(max, partial(_extreme, ">"))
