"""Giving live functions their edited code, so that whatever holds one runs the new."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from types import CodeType, FunctionType
from typing import Any, TypeAlias

Place: TypeAlias = tuple[str, int, tuple[int, int]]  # a name, a first line, and where it ends
Codes: TypeAlias = dict[str, list[CodeType]]  # by qualified name, which lambdas share


def place_of(code: CodeType) -> Place:
    """Tells a module's functions apart, however they were compiled."""
    ends = ((line or 0, column or 0) for _, line, _, column in code.co_positions())
    return code.co_qualname, code.co_firstlineno, max(ends)


def codes_in(module: CodeType) -> Codes:
    codes = defaultdict(list)
    for code in sorted(_nested(module), key=place_of):
        codes[code.co_qualname].append(code)
    return dict(codes)


def matches(old: Codes, new: Codes) -> Iterator[tuple[CodeType, CodeType]]:
    """Each function and what it has become. Namesakes are lined up as the lines of a diff are."""
    for name, before in old.items():
        after = new.get(name, [])
        diff = SequenceMatcher(None, [*map(meaning, before)], [*map(meaning, after)], False)
        for _, start, end, new_start, new_end in diff.get_opcodes():
            yield from zip(before[start:end], after[new_start:new_end], strict=False)


def meaning(code: CodeType) -> tuple[object, ...]:
    """What it does, apart from line numbers and the insides of the functions that it defines."""
    constants = (
        meaning(each) if _is_comprehension(each) else each.co_name
        for each in code.co_consts
        if isinstance(each, CodeType)
    )
    values = (repr(each) for each in code.co_consts if not isinstance(each, CodeType))
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, *constants, *values


def patch(namespace: dict[str, Any], old: Codes, new: Codes) -> list[str]:
    """Patch a module's functions. Returns the names of closures that had to keep their old code."""
    edits = {place_of(before): after for before, after in matches(old, new)}
    stuck = []
    for function in gc.get_referrers(namespace):
        if isinstance(function, FunctionType) and function.__globals__ is namespace:
            code = edits.get(place_of(function.__code__))
            if code and code.co_freevars == function.__code__.co_freevars:
                function.__code__ = code
            elif code and "<locals>" in code.co_qualname:  # a method is defined again instead
                stuck.append(code.co_qualname.replace(".<locals>", ""))
    return stuck


def _is_comprehension(code: CodeType) -> bool:
    return code.co_name.startswith("<") and code.co_name != "<lambda>"


def _nested(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _nested(each)
