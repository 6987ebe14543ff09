"""Advancing tweens in bulk, where they write a column and neither begin nor end in this step."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...components.tween import EASES, Playbacks, Tween
from ...components.tween_values import BulkField, all_between
from ...engine.jit import Rows
from ...engine.math.easing import CURVES

if TYPE_CHECKING:
    from ...world import World

_FEW = 8  # tweens; up to here a loop is quicker than starting numpy


def advance_in_bulk(
    world: World, cls: type[Tween], named: Mapping[str, list[type]], dt: float, slack: float
) -> list[int]:
    """Returns the entities of the rest, in id order. `named` has the component types by name."""
    tweens = Playbacks(world, cls)
    if len(tweens.entities) <= _FEW:
        few: list[int] = tweens.entities.tolist()
        return few
    rows = tweens.rows
    elapsed, targets = (
        rows["elapsed"] + dt,
        np.where(rows["target"], rows["target"], tweens.entities),
    )
    waiting = elapsed <= slack
    under_way = (rows["elapsed"] > slack) & rows["has_start"]
    under_way &= elapsed + slack < rows["legs"] * rows["seconds"]
    fields = [BulkField.find(named.get(kind, []), field) for kind, field in tweens.aims]
    parts = np.array([0 if each is None else each.parts for each in fields])[tweens.aim]
    bulk = (waiting | under_way) & (parts == rows["parts"]) & ~tweens.is_shared
    if not bulk.all():  # the tweens of one entity keep their order
        bulk &= ~np.isin(targets, targets[~bulk])
    along = np.zeros(len(rows))
    along[bulk & under_way] = _eased(rows, elapsed, bulk & under_way)
    for aim, field in enumerate(fields):
        if field is None or not len(chosen := (bulk & (tweens.aim == aim)).nonzero()[0]):
            continue
        with world.batch(field.kind, only=targets[chosen]) as (columns,):
            if not len(columns):
                bulk[chosen] = False
                continue
            places = columns.entities.searchsorted(targets[chosen]).clip(0, len(columns) - 1)
            start, end = (rows[name][chosen, : field.parts] for name in ("start", "to"))
            values, fits = field.stored(all_between(start, end, along[chosen]))
            bulk[chosen] = (columns.entities[places] == targets[chosen]) & (fits | waiting[chosen])
            written = bulk[chosen] & under_way[chosen]
            getattr(columns, field.name)[places[written]] = values[written]
    tweens.set_elapsed(bulk, elapsed)
    rest: list[int] = tweens.entities[~bulk].tolist()
    return rest


def _eased(rows: Rows, elapsed: Rows, chosen: Rows) -> Rows:
    legs, eases = elapsed[chosen] / rows["seconds"][chosen], rows["ease"][chosen]
    leg = np.floor(legs)
    back = rows["yoyo"][chosen] & (leg != 2 * np.floor(leg / 2))
    along: Rows = np.where(back, 1 - (legs - leg), legs - leg)
    for ease in np.bincount(eases).nonzero()[0].tolist():
        along[eases == ease] = CURVES[EASES[ease]](along[eases == ease])
    return along
