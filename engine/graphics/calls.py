"""How a sorted list of quads is cut into draw calls."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..jit import Rows
from .scene_quads import MULTIPLY, OWN_CALL, Needs

# A variant with more kinds in it fills more slowly, above all in software. So kinds get calls of
# their own while these are few; and beyond that, so do a few stretches that cover many pixels.
FEW_CALLS = 12
MOST_SET_APART = 4
LARGE = 100_000  # pixels


def plan_calls(
    needs: Sequence[Needs], need_of: Rows, areas: Callable[[], Rows]
) -> list[tuple[slice, Needs]]:
    """Each call's quads and needs. `need_of` and `areas()` go by quad, in drawing order."""
    starts = np.concatenate(([0], np.flatnonzero(need_of[1:] != need_of[:-1]) + 1))
    need_of_run = need_of[starts]
    if len(starts) <= FEW_CALLS:
        wanted = [needs[each] for each in need_of_run.tolist()]
    else:
        firsts, wanted = _merged(needs, need_of_run, np.add.reduceat(areas(), starts))
        starts = starts[firsts]
    cuts = pairwise([*starts.tolist(), len(need_of)])
    return [(slice(*ends), each) for ends, each in zip(cuts, wanted, strict=True)]


def _merged(needs: Sequence[Needs], need_of: Rows, areas: Rows) -> tuple[Rows, list[Needs]]:
    """Joins runs of quads until one makes a claim that conflicts with the last of its name.

    Returns the first run of each call, and what that call needs.
    """
    begins = np.zeros(len(need_of) + 1, bool)
    large = np.flatnonzero(areas > LARGE)
    large = large[np.argsort(areas[large])[-MOST_SET_APART:]]
    begins[0] = begins[large] = begins[large + 1] = True
    claimed = {}
    for name in dict.fromkeys(name for each in needs for name in each.claims):
        values, table = _numbered(needs, name)
        claimed[name] = values, (numbers := table[need_of])
        is_exclusive = name in (MULTIPLY, OWN_CALL)
        if is_exclusive or len(values) > 2:
            runs = np.arange(len(numbers)) if is_exclusive else np.flatnonzero(numbers)
            begins[runs[1:][numbers[runs[1:]] != numbers[runs[:-1]]]] = True
    firsts = np.flatnonzero(begins[:-1])
    features = np.array([each.features for each in needs])[need_of]
    claims: list[dict[str, Any]] = [{} for _ in firsts]
    for name, (values, numbers) in claimed.items():
        for each, number in zip(claims, np.maximum.reduceat(numbers, firsts).tolist(), strict=True):
            if number:
                each[name] = values[number]
    return firsts, list(map(Needs, np.bitwise_or.reduceat(features, firsts).tolist(), claims))


def _numbered(needs: Sequence[Needs], name: str) -> tuple[list[Any], Rows]:
    """The values claimed for `name`, after None; and the place among them of each of `needs`."""
    numbers: dict[Any, int] = {None: 0}
    table = [numbers.setdefault(each.claims.get(name), len(numbers)) for each in needs]
    return list(numbers), np.array(table)
