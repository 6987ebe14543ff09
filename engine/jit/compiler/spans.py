"""The numba type of a span: a pointer and a length, which is all that a kernel needs of an array.

numba's own array is seven words, copied into every call, and each index is tested for being
negative. Spans run faster and compile faster. They can be indexed, sliced with no step, measured
and looped over. An index is never counted from the end.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import models, register_model

from ..language.records import WIDTH

_WORD = ir.IntType(64)


class SpanType(types.IterableType):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"{type(self).__name__}({element})")

    @property
    def key(self) -> Any:
        return self.element

    @property
    def mangling_args(self) -> Any:
        return type(self).__name__, (self.element,)

    @property
    def iterator_type(self) -> Any:
        return _IteratorType(self)


class EightType(SpanType):
    """A span of eight that lies within a record."""


class _IteratorType(types.SimpleIteratorType):
    def __init__(self, span: SpanType) -> None:
        self.span = span
        super().__init__(f"Cursor({span})", span.element)

    @property
    def key(self) -> Any:
        return self.span


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, typ: SpanType) -> None:
        members = [("start", types.CPointer(typ.element)), ("count", types.int64)]
        super().__init__(manager, typ, members)


@register_model(EightType)
class _EightModel(_SpanModel):
    def get_data_type(self) -> Any:
        return ir.ArrayType(self.get_model(0).get_value_type().pointee, WIDTH)

    def load_from_data_pointer(self, builder: Any, pointer: Any, align: Any = None) -> Any:
        start = builder.bitcast(pointer, self.get_model(0).get_value_type())
        return cgutils.make_anonymous_struct(builder, [start, _WORD(WIDTH)])


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, typ: _IteratorType) -> None:
        members = [("span", typ.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, typ, members)


def pointer_at(context: Any, builder: Any, span: Any, index: Any) -> Any:
    """Where one element is. `index` is an int64."""
    start, count = cgutils.unpack_tuple(builder, span, 2)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, count)
    return builder.gep(start, [index], inbounds=True)


@infer_global(len)
class _LenTyping(AbstractTemplate):
    def generic(self, arg_types: Any, keywords: Any) -> Any:
        return signature(types.int64, *arg_types) if isinstance(arg_types[0], SpanType) else None


@infer_global(operator.getitem)
class _GetItemTyping(AbstractTemplate):
    def generic(self, arg_types: Any, keywords: Any) -> Any:
        span, index = arg_types
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return signature(span.element, span, types.int64)
        if isinstance(span, SpanType) and isinstance(index, types.SliceType) and not index.has_step:
            return signature(SpanType(span.element), span, types.slice2_type)
        return None


@infer_global(operator.setitem)
class _SetItemTyping(AbstractTemplate):
    def generic(self, arg_types: Any, keywords: Any) -> Any:
        span, index, _ = arg_types
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return signature(types.none, span, types.int64, span.element)
        return None


@lower_builtin(len, SpanType)
def _len(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _getitem(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return context.unpack_value(builder, call.return_type, pointer_at(context, builder, *arguments))


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _slice(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    """Cut short to what there is, as in Python."""

    def lesser(a: Any, b: Any) -> Any:
        return builder.select(builder.icmp_unsigned("<", a, b), a, b)

    start, count = cgutils.unpack_tuple(builder, arguments[0], 2)
    first, end = cgutils.unpack_tuple(builder, arguments[1], 2)
    if context.enable_boundscheck:
        for bound in (first, end):
            cgutils.do_boundscheck(context, builder, builder.lshr(bound, _WORD(63)), _WORD(1))
    end = lesser(end, count)
    first = lesser(first, end)
    parts = [builder.gep(start, [first], inbounds=True), builder.sub(end, first)]
    return cgutils.make_anonymous_struct(builder, parts)


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _setitem(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    element, (span, index, value) = call.args[2], arguments
    target = pointer_at(context, builder, span, index)
    if isinstance(element, types.Record):  # numba would copy it a byte at a time
        cgutils.raw_memmove(builder, target, value, _WORD(1), element.size)
    else:
        context.pack_value(builder, element, value, target)
    return context.get_dummy_value()


@lower_builtin("getiter", SpanType)
def _getiter(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    index = cgutils.alloca_once_value(builder, _WORD(0))
    return cgutils.make_anonymous_struct(builder, [arguments[0], index])


@lower_builtin("iternext", _IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _iternext(context: Any, builder: Any, call: Any, arguments: Any, result: Any) -> None:
    span, cursor = cgutils.unpack_tuple(builder, arguments[0], 2)
    index = builder.load(cursor)
    more = builder.icmp_signed("<", index, builder.extract_value(span, 1))
    result.set_valid(more)
    with builder.if_then(more):
        pointer = pointer_at(context, builder, span, index)
        result.yield_(context.unpack_value(builder, call.args[0].yield_type, pointer))
        builder.store(cgutils.increment_index(builder, index), cursor)
