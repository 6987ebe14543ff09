"""Finding live objects for a reload, so that a game which is not watched keeps no list of them."""

import gc
from types import CellType
from typing import TypeVar

T = TypeVar("T")


def instances_of(cls: type[T]) -> list[T]:
    """Of just that class. Each refers to it, so long as it is written in Python."""
    return [each for each in gc.get_referrers(cls) if type(each) is cls]


def redirect(old: object, new: object) -> None:
    """Make the dicts and closures that hold `old` hold `new`."""
    for holder in gc.get_referrers(old):
        if type(holder) is CellType:
            holder.cell_contents = new
        elif type(holder) is dict:
            for key, value in list(holder.items()):
                if value is old:
                    holder[key] = new
