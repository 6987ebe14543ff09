"""How a few of Python's own classes go into a save file."""

import random
from collections import Counter, OrderedDict
from fractions import Fraction
from pathlib import Path
from typing import Any

from .registry import add_recipe


def _range(start: Any, stop: Any, step: Any) -> range:
    return range(start, stop, step)


def _generator(state: Any) -> random.Random:
    generator = random.Random()
    generator.setstate(state)
    return generator


add_recipe(complex, "real imag", name="python.complex")
add_recipe(Fraction, "numerator denominator", name="python.Fraction")
add_recipe(range, "start stop step", _range, "python.range")
add_recipe(
    Counter,
    lambda counts: {"items": dict(counts)},
    lambda items: Counter(dict(items.items())),
    "python.Counter",
)
add_recipe(
    OrderedDict,
    lambda held: {"items": dict(held)},
    lambda items: OrderedDict(items.items()),
    "python.OrderedDict",
)
add_recipe(
    type(Path()), lambda path: {"text": path.as_posix()}, lambda text: Path(text), "python.Path"
)
add_recipe(
    random.Random, lambda generator: {"state": generator.getstate()}, _generator, "python.Random"
)
