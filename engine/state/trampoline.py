"""Recursion that is as deep as memory allows, since a game's objects can form long chains."""

from collections.abc import Generator
from typing import Any, TypeAlias

Call: TypeAlias = Generator[Any, Any, Any]
"""A function written as a generator: `result = yield other(...)` stands for a call."""


def run(call: Call) -> Any:
    stack, result = [call], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            result = returned.value
    return result
