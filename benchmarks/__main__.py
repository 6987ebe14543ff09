"""Runs the benchmarks and prints one Markdown table."""

import argparse
import gc
import importlib
import operator
import sys
from collections.abc import Callable, Iterator

from .timing import Row, Timing, measure

MODULES = (
    "physics",
    "overlaps",
    "rays",
    "entities",
    "tiles",
    "sprites",
    "levels",
    "state",
    "startup",
)
WIDTHS = {
    "Work": 40,
    "carom": 11,
    "Peer": 13,
    "Its time": 11,
    "Ratio": 7,
    "Spread": 16,
    "Target": 14,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help=f"part of a label, or one of {MODULES}"
    )
    parser.add_argument("--quick", action="store_true", help="two rounds: only shows that it runs")
    options = parser.parse_args()
    print("Medians. Ratio: how many times as fast carom is. Spread: its middle half over rounds.\n")
    _print([*WIDTHS, "Note"])
    _print(["-" * width for width in (*WIDTHS.values(), 4)])
    found = False
    for row in _rows(options.filter.lower()):
        gc.collect()  # the last row's scene
        timing = measure(row, min(2, row.rounds) if options.quick else row.rounds)
        _print(_cells(row, timing))
        found = True
    if not found:
        sys.exit(f"No benchmark matches {options.filter!r}. Try one of {', '.join(MODULES)}.")


def _rows(wanted: str) -> Iterator[Row]:
    for name in [wanted] if wanted in MODULES else MODULES:
        try:
            module = importlib.import_module(f"benchmarks.{name}")
        except ModuleNotFoundError as error:
            sys.exit(f'{error}. Install the peers with: pip install ".[benchmarks]"')
        for row in (Row(*each) for each in module.rows()):
            if wanted == name or wanted in row.label.lower():
                yield row


def _cells(row: Row, timing: Timing) -> list[str]:
    note = row.note() if row.note else ""
    if timing.peer is None or timing.spread is None:
        goal = _goal(row.target, " s", timing.ours, operator.le)
        return [row.label, _duration(timing.ours), "", "", "", "", goal, note]
    ratio = timing.peer / timing.ours
    return [
        row.label,
        _duration(timing.ours),
        row.peer_name,
        _duration(timing.peer),
        f"{_digits(ratio)}x",
        " to ".join(map(_digits, timing.spread)),
        _goal(row.target, "x", ratio, operator.ge),
        note,
    ]


def _goal(target: float | None, unit: str, value: float, meets: Callable[..., bool]) -> str:
    if target is None:
        return ""
    return f"{target:.2g}{unit}, {'met' if meets(value, target) else 'missed'}"


def _duration(seconds: float) -> str:
    return f"{_digits(seconds)} s" if seconds >= 1 else f"{_digits(seconds * 1000)} ms"


def _digits(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def _print(cells: list[str]) -> None:
    padded = map(str.ljust, cells, (*WIDTHS.values(), 0))
    print(f"| {' | '.join(padded)} |", flush=True)


if __name__ == "__main__":
    main()
