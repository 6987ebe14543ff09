"""numba types for `Vec2` and for SIMD lanes: eight float32, or four float64, as one number.

Operators are lowered straight to LLVM instructions. That compiles far faster than overloads
written in Python, and LLVM maps `<8 x float>` onto whatever vector unit the CPU has, with the
same bits on each. A Vec2 may hold lanes, so one formula serves one value or eight.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_cast, lower_constant
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import (
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
    typeof_impl,
)

from ...vector import Vec2
from ..language.records import WIDTH

LANES_IR = ir.VectorType(ir.FloatType(), WIDTH)


class LanesType(types.Type):
    """Numbers that act as one. A plain number converts to it by broadcast."""

    def __init__(self, number: Any, backing: Any) -> None:
        self.number, self.backing = number, backing
        super().__init__(f"Lanes({number})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None


class MaskType(types.Type):
    """Eight truth values, from comparing lanes."""

    backing = ir.VectorType(ir.IntType(1), WIDTH)


class VectorType(types.Type):
    """A Vec2 of float64, of float32 (for storage only) or of lanes."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vec2({element})")

    def can_convert_to(self, context: Any, other: Any) -> Any:
        if isinstance(other, VectorType) and not isinstance(self.element, LanesType):
            return Conversion.unsafe if other.element == types.float32 else Conversion.safe
        return None


lanes = LanesType(types.float32, LANES_IR)
exact_lanes = LanesType(types.float64, ir.VectorType(ir.DoubleType(), 4))
mask = MaskType("Mask")
vector = VectorType(types.float64)


@register_model(LanesType)
@register_model(MaskType)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, typ: Any) -> None:
        super().__init__(manager, typ, typ.backing)


@register_model(VectorType)
class _VectorModel(models.StructModel):
    def __init__(self, manager: Any, typ: VectorType) -> None:
        super().__init__(manager, typ, [("x", typ.element), ("y", typ.element)])


make_attribute_wrapper(VectorType, "x", "x")
make_attribute_wrapper(VectorType, "y", "y")
typeof_impl.register(Vec2)(lambda value, context: vector)


def _element(*arg_types: Any) -> Any:
    """What arithmetic on these types is done in: lanes if any holds lanes, else float64."""
    elements = (getattr(typ, "element", typ) for typ in arg_types)
    return next((each for each in elements if isinstance(each, LanesType)), types.float64)


def _parts(context: Any, builder: Any, value: Any, typ: Any, element: Any) -> list[Any]:
    """The x and y of a vector, or a number twice over, as `element`."""
    if isinstance(typ, VectorType):
        both = cgutils.unpack_tuple(builder, value, 2)
        return [context.cast(builder, part, typ.element, element) for part in both]
    return [context.cast(builder, value, typ, element)] * 2


@lower_cast(types.Number, LanesType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    single, wide = context.cast(builder, value, source, target.number), target.backing
    first = builder.insert_element(wide(ir.Undefined), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), wide.count)(None))


@lower_cast(VectorType, VectorType)
def _convert_vector(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = _parts(context, builder, value, source, target.element)
    return cgutils.make_anonymous_struct(builder, parts)


@type_callable(Vec2)
def _type_construction(context: Any) -> Callable[[Any, Any], Any]:
    return lambda x, y: VectorType(_element(x, y))


@lower_builtin(Vec2, types.Any, types.Any)
def _construct(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    element = call.return_type.element
    pairs = zip(arguments, call.args, strict=True)
    parts = [context.cast(builder, value, typ, element) for value, typ in pairs]
    return cgutils.make_anonymous_struct(builder, parts)


@lower_constant(VectorType)
def _constant(context: Any, builder: Any, typ: Any, value: Vec2) -> Any:
    return ir.Constant.literal_struct([ir.DoubleType()(float(part)) for part in value])


def _define(
    function: Any, emit: Callable[..., Any], forms: list[tuple[Any, ...]], result: Any = None
) -> None:
    """Make `function` work part by part on the argument types listed in `forms`."""

    class Typing(AbstractTemplate):
        def generic(self, arg_types: Any, keywords: Any) -> Any:
            if not any(
                len(form) == len(arg_types) and all(map(isinstance, arg_types, form))
                for form in forms
            ):
                return None
            if any(isinstance(typ, VectorType) for typ in arg_types):
                return signature(VectorType(_element(*arg_types)), *arg_types)
            return signature(result or _element(*arg_types), *arg_types)

    def lower(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        if call.args[0] == mask:
            return emit(builder, *arguments)
        element = _element(*call.args)
        pairs = zip(arguments, call.args, strict=True)
        xs, ys = zip(*(_parts(context, builder, *pair, element) for pair in pairs), strict=True)
        if call.return_type == vector and function in (operator.truediv, operator.itruediv):
            return _divide_both(builder, xs, ys)
        if isinstance(call.return_type, VectorType):
            return cgutils.make_anonymous_struct(builder, [emit(builder, *xs), emit(builder, *ys)])
        return emit(builder, *xs)

    infer_global(function)(Typing)
    for form in forms:
        lower_builtin(function, *form)(lower)


def _divide_both(builder: Any, xs: Any, ys: Any) -> Any:
    """The divider is slow, and takes two numbers in the time of one."""
    first, second = ir.IntType(32)(0), ir.IntType(32)(1)
    blank = ir.VectorType(ir.DoubleType(), 2)(ir.Undefined)
    dividends, divisors = (
        builder.insert_element(builder.insert_element(blank, x, first), y, second)
        for x, y in zip(xs, ys, strict=True)
    )
    both = builder.fdiv(dividends, divisors)
    parts = [builder.extract_element(both, each) for each in (first, second)]
    return cgutils.make_anonymous_struct(builder, parts)


def _compare(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _choose(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _define_operators() -> None:
    wide = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]
    summed = [*wide, (VectorType, VectorType)]
    divided = [*wide, (VectorType, LanesType), (VectorType, types.Number)]
    multiplied = [*divided, (LanesType, VectorType), (types.Number, VectorType)]
    for name, emit, forms in [
        ("add", ir.IRBuilder.fadd, summed),
        ("sub", ir.IRBuilder.fsub, summed),
        ("mul", ir.IRBuilder.fmul, multiplied),
        ("truediv", ir.IRBuilder.fdiv, divided),
    ]:
        _define(getattr(operator, name), emit, forms)
        _define(getattr(operator, "i" + name), emit, forms)
    _define(operator.neg, ir.IRBuilder.fneg, [(LanesType,), (VectorType,)])
    _define(min, _choose("<"), wide)
    _define(max, _choose(">"), wide)
    for name, symbol in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")]:
        _define(getattr(operator, name), _compare(symbol), wide, mask)
    _define(operator.and_, ir.IRBuilder.and_, [(MaskType, MaskType)], mask)
    _define(operator.or_, ir.IRBuilder.or_, [(MaskType, MaskType)], mask)


_define_operators()
