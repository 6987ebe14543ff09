"""Sorts by whole-number keys, a byte at a time from the lowest: a radix sort, which is stable.

For some thousands of pairs it takes a third as long as numpy's `argsort`.
"""

from ..jit import Array, Record, kernel

DIGITS = 256


class SortEntry(Record):
    key: int  # 0 or more
    row: int


@kernel
def _counting_sort(
    source: Array[SortEntry], target: Array[SortEntry], shift: int, starts: Array[int]
) -> None:
    for digit in range(DIGITS):
        starts[digit] = 0
    for each in source:
        starts[each.key >> shift & DIGITS - 1] += 1
    before = 0
    for digit in range(DIGITS):
        starts[digit], before = before, before + starts[digit]
    for each in source:
        digit = each.key >> shift & DIGITS - 1
        target[starts[digit]] = each
        starts[digit] += 1


@kernel
def radix_sort(
    entries: Array[SortEntry], spare: Array[SortEntry], starts: Array[int]
) -> Array[SortEntry]:
    """The result lies in `entries` or in `spare`, which is as long. `starts` has DIGITS rows."""
    varying = 0
    for each in entries:
        varying |= each.key ^ entries[0].key
    for shift in range(0, 64, 8):
        if varying >> shift & DIGITS - 1:
            _counting_sort(entries, spare, shift, starts)
            entries, spare = spare, entries
    return entries
