"""An exception, as the few things that a window has room to say about it."""

import linecache
import os
import traceback
from typing import NamedTuple

from .game_code import is_the_games

CONTEXT = 3  # lines of source on each side of the one at fault


class Location(NamedTuple):
    file: str
    line: int
    function: str = ""

    def __str__(self) -> str:
        here = os.path.join(os.getcwd(), "")
        within = f", in {self.function}" if self.function not in ("", "<module>") else ""
        return f"{self.file.removeprefix(here)}, line {self.line}{within}"


class Problem(NamedTuple):
    kind: str
    message: str
    trail: list[Location]  # the calls in the game's own code, innermost first
    source: dict[int, str]  # by number, the lines around the innermost

    @staticmethod
    def of(error: Exception) -> "Problem":
        trail = [
            Location(os.path.abspath(frame.f_code.co_filename), line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if is_the_games(frame.f_globals.get("__name__", ""), frame.f_code.co_filename)
        ][::-1]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            trail.insert(0, Location(os.path.abspath(error.filename), error.lineno))
            message = error.msg
        return Problem(type(error).__name__, message, trail, _source(trail[0]) if trail else {})


def _source(at: Location) -> dict[int, str]:
    linecache.clearcache()
    lines = linecache.getlines(at.file)
    numbers = range(max(at.line - CONTEXT, 1), min(at.line + CONTEXT, len(lines)) + 1)
    return {number: lines[number - 1].rstrip() for number in numbers}
