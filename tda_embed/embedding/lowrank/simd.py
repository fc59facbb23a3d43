"""Four float64 values as one SIMD vector, for kernels that work on short rows of coordinates.

numba vectorises only long loops, and a row has 4 to 40 entries. The compiler splits these vectors on
processors with narrower registers. numba's cache does not see this file: after an edit, touch its users.
"""

import operator
from math import ceil
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def whole_vectors(count: float) -> int:
    """The count, rounded up to a multiple of `LANES`."""
    return LANES * ceil(count / LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = [context.cast(builder, arguments[k], signature.args[k], types.intp) for k in (1, 2)]
    entry = cgutils.get_item_pointer(context, builder, signature.args[0], array, index)
    return builder.bitcast(entry, _VECTOR.as_pointer())


def _load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + LANES] of a C-contiguous matrix, without a bounds check."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, row, column), generate


def _store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Write what `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=8)

    return types.none(array, row, column, value), generate


def _broadcast(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _VECTOR(None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), generate


def _sum_lanes(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(vector), generate


def _define(operation: Any, instruction: str) -> None:
    """Make an operator work on two vectors, lane by lane."""

    def result_type(left: Any, right: Any) -> Any:
        return _lanes if left == right == _lanes else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, _Lanes, _Lanes)(generate)


load, store = intrinsic(_load), intrinsic(_store)
broadcast, sum_lanes = intrinsic(_broadcast), intrinsic(_sum_lanes)
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
