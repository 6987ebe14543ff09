"""What a snapshot needs to take a simulation apart and put it together again.

Contacts name their parts by number within each body, not by place in the shape store: that
depends on when the store was asked things, and differs between two runs of one game.
"""

import numpy as np

from ..jit import Array, Rows, entry
from .common.bodies import Body
from .contacts import Contact


@entry
def shift_parts(contacts: Array[Contact], bodies: Array[Body], sign: int) -> None:
    """Add each body's first part to its contacts' parts, or with a `sign` of -1 take it away."""
    for contact in contacts:
        contact.part_b += sign * bodies[contact.slot_b].first_leaf
        if not contact.feature:
            contact.part_a += sign * bodies[contact.slot_a].first_leaf


def leaf_items(firsts: Rows, counts: Rows) -> Rows:
    """The parts that are in the broad phase, given each body's first and how many it has."""
    if (counts == 1).all():
        return firsts.astype(np.int64)
    items: Rows = np.repeat(firsts - (counts.cumsum() - counts), counts)
    return items + np.arange(len(items))
