"""Tiles written as they look, top row first."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from ...engine.errors import BadTypeError, BadValueError
from ...engine.grid.tiles import tile_ids
from ...engine.jit import Rows

_SYMBOLS = {" ": 0, ".": 0, "#": 1} | {str(digit): digit for digit in range(10)}


def tiles_from_rows(
    rows: str | Iterable[str | Sequence[int]], legend: Mapping[str, int] | None
) -> Rows:
    """The ids, indexed `[x, y]` with y up."""
    if isinstance(rows, str):
        rows = textwrap.dedent("\n".join(rows.splitlines())).strip("\n").splitlines()
    if not isinstance(rows, Iterable) or not isinstance(legend, Mapping | None):
        raise BadTypeError(
            f"from_rows takes text or a list of rows, and a dict as its legend, not "
            f"{rows!r:.80} and {legend!r:.80}."
        )
    listed, symbols = list(rows), {**_SYMBOLS, **(legend or {})}
    width = max((len(row) for row in listed if isinstance(row, str)), default=0)
    ids = [_read(row.ljust(width), symbols) if isinstance(row, str) else row for row in listed]
    return tile_ids("rows", ids)[::-1].T


def _read(row: str, symbols: Mapping[str, int]) -> list[int]:
    try:
        return [symbols[symbol] for symbol in row]
    except KeyError as error:
        raise BadValueError(
            f"The row {row!r:.80} holds {error}, which stands for no tile. Add "
            f"legend={{{error}: 2}}, or whichever id it means."
        ) from None
