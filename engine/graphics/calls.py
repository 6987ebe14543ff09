"""How a sorted list of quads is cut into draw calls."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..jit import Rows, dtype_of
from ..vector import Vec2
from .overlap_order import CELLS, Pile, assign_batches
from .scene_quads import MULTIPLY, OWN_CALL, Needs
from .sprite_quads import SpriteQuad
from .view import View

# A variant with more kinds in it fills more slowly, above all in software. So kinds get calls of
# their own while these are few; and beyond that, so do a few stretches that cover many pixels.
FEW_CALLS = 12
MOST_SET_APART = 4
LARGE = 100_000  # pixels
MANY_CALLS = 48  # beyond this, it pays to look for an order with fewer
_SEPARATING = (OWN_CALL, MULTIPLY, "material")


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


def are_many(needs: Sequence[Needs], need_of: Rows) -> bool:
    """Whether the quads keep changing between ways of being drawn that cannot share a call."""
    changes = 0
    for name in _SEPARATING:
        values, table = _numbered(needs, name)
        if len(values) > 1:
            numbers = table[need_of]
            numbers = numbers[numbers != 0] if name == "material" else numbers
            changes += int(np.count_nonzero(numbers[1:] != numbers[:-1]))
    return changes > MANY_CALLS


def regrouped(needs: Sequence[Needs], need_of: Rows, quads: Rows, rows: Rows, view: View) -> Rows:
    """An order that gives the same picture in fewer calls. `rows` are the items' in `quads`."""
    keys = [tuple(map(each.claims.get, _SEPARATING)) for each in needs]
    used = dict.fromkeys(keys[each] for each in np.bincount(need_of).nonzero()[0])
    # A quad with no material can go in a batch of any, so it needs no group of its own.
    shaded = {key[:-1] for key in used if key[-1]}
    groups = [key for key in used if key[-1] or key[:-1] not in shaded]
    fits = np.array([[key in (group, (*group[:-1], None)) for group in groups] for key in keys])
    batches, latest = np.empty(len(rows), np.int64), np.zeros(CELLS * CELLS, np.int64)
    pile = Pile(quads.view(dtype_of(SpriteQuad)), latest, fits.ravel(), rows, need_of, batches)
    assign_batches(pile, len(groups), Vec2(*map(float, view.size)), float(view.density))
    return batches.argsort(kind="stable")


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
