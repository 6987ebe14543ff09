"""Keeps a y-sorted list in order. Little changes between frames, which suits an insertion sort."""

from ..jit import Array, entry, kernel

_MOST_MOVES = 24  # for each item; beyond that a fresh sort is quicker


@kernel
def _is_behind(a: int, b: int, feet: Array[float], families: Array[int]) -> bool:
    if feet[a] != feet[b]:
        return feet[a] > feet[b]
    return families[a] < families[b] if families[a] != families[b] else a < b


@entry
def sort_again(items: Array[int], feet: Array[float], families: Array[int]) -> bool:
    """Highest feet first, then by family and by item. False if it gave up, far from in order."""
    moves_left = _MOST_MOVES * len(items)
    for end in range(1, len(items)):
        item, at = items[end], end
        while at > 0 and _is_behind(item, items[at - 1], feet, families):
            items[at] = items[at - 1]
            at -= 1
        items[at] = item
        moves_left -= end - at
        if moves_left < 0:
            return False
    return True
