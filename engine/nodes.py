"""Checked reading of a file's values. Every complaint names the file and the place."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from . import checks
from .colors import Color
from .errors import BadValueError, CaromError, LimitError
from .limits import MAX_COORDINATE

MAX_FILE_BYTES = 1 << 27
MAX_DEPTH = 100  # of elements, groups or properties inside one another
LINE = "<line>"  # the key under which XML keeps its line number: no attribute can be so named

_COLOR = re.compile(r"#?([0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)


class Node:
    """A JSON object or an XML element. A value with no default is required."""

    def __init__(self, values: Any, file: Path, trail: tuple[str, ...] = ()) -> None:
        self.file, self.trail = file, trail
        self.values: dict[str, Any] = values if isinstance(values, dict) else {}
        if not isinstance(values, dict):
            raise self.error(f"Expected named values here, not {values!r:.60}.")
        if len(trail) > MAX_DEPTH:
            raise self.error(f"This is nested more than {MAX_DEPTH} deep.", LimitError)

    @property
    def place(self) -> str:
        line = [f"line {self.values[LINE]}"] if LINE in self.values else []
        return ", ".join([str(self.file), *line, *self.trail[-4:]])

    def error(self, message: str, kind: type[CaromError] = BadValueError) -> CaromError:
        return kind(f"{self.place}: {message}")

    @contextlib.contextmanager
    def blamed(self, prefix: str = "") -> Iterator[None]:
        """Add this place to the errors of code that knows nothing of files."""
        try:
            yield
        except CaromError as error:
            raise self.error(f"{prefix}{error}", type(error)) from None

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key)
        if value is None and default is None:
            raise self.error(f"{key!r} is missing.")
        return default if value is None else value

    def child(self, key: str) -> Node:
        """An empty node if it is absent."""
        return Node(self.get(key, {}), self.file, (*self.trail, key))

    def items(self, key: str) -> list[Any]:
        values = self.get(key, [])
        if not isinstance(values, list):
            raise self.error(f"{key!r} must be a list, not {values!r:.60}.")
        return values

    def children(self, key: str) -> list[Node]:
        return [
            Node(values, self.file, (*self.trail, _label(key, index, values)))
            for index, values in enumerate(self.items(key))
        ]

    def text(self, key: str, default: str | None = None) -> str:
        value = self.get(key, default)
        if not isinstance(value, str):
            raise self.error(f"{key!r} must be text, not {value!r:.60}.")
        return value

    def choice(self, key: str, among: Sequence[str], default: str | None = None) -> str:
        value = self.text(key, default)
        if value not in among:
            choices = ", ".join(map(repr, among))
            raise self.error(f"{key!r} is {value!r:.60}, but must be one of {choices}.")
        return value

    def number(
        self,
        key: str,
        default: float | None = None,
        low: float = -MAX_COORDINATE,
        high: float = MAX_COORDINATE,
    ) -> float:
        return self._number(key, self.get(key, default), low, high)

    def numbers(self, key: str, count: int) -> list[float]:
        values = self.items(key)
        if len(values) != count:
            raise self.error(f"{key!r} must be {count} numbers, not {values!r:.60}.")
        return [self._number(key, value, -MAX_COORDINATE, MAX_COORDINATE) for value in values]

    def integer(
        self, key: str, default: int | None = None, low: int = 0, high: int = 2**32 - 1
    ) -> int:
        value = self.number(key, default, low, high)
        if not value.is_integer():
            raise self.error(f"{key!r} must be a whole number, not {value}.")
        return int(value)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.get(key, default)
        if value not in (True, False, "1", "0", "true", "false"):
            raise self.error(f"{key!r} must be true or false, not {value!r:.60}.")
        return value in (True, "1", "true")

    def color(self, key: str) -> Color | None:
        """Editors write #rrggbb or #aarrggbb."""
        if not (text := self.text(key, "")):
            return None
        if not (match := _COLOR.fullmatch(text)):
            raise self.error(f"{key!r} must be a colour like #ff8800, not {text!r:.60}.")
        return Color(*bytes.fromhex(match[2] + (match[1] or "ff")))

    def path(self, key: str) -> Path:
        """A path from this node's own file."""
        return self.file.parent / self.text(key).replace("\\", "/")

    def _number(self, key: str, value: Any, low: float, high: float) -> float:
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                value = float(value)
        if not isinstance(value, int | float):
            raise self.error(f"{key!r} must be a number, not {value!r:.60}.")
        if not low <= value <= high:
            wanted = checks.describe_range(low, high)
            raise self.error(f"{key!r} must be {wanted}, not {value!r:.60}.")
        return float(value)


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"{path}: A file has at most {MAX_FILE_BYTES:,} bytes. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise BadValueError(f"{path}: It cannot be read: {error.strerror}.") from None


def read_json(
    content: bytes,
    path: Path,
    otherwise: str,
    make_object: Callable[[list[tuple[str, Any]]], dict[str, Any]] | None = None,
) -> Node:
    """`otherwise` says what else an unreadable file may be, such as "not JSON"."""
    try:
        return Node(json.loads(content, object_pairs_hook=make_object), path)
    except json.JSONDecodeError as error:
        raise BadValueError(
            f"{path}, line {error.lineno}, column {error.colno}: The file is cut off, damaged, "
            f"or {otherwise} ({error.msg})."
        ) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadValueError(f"{path}, line {line}: This is not UTF-8. Save it as that.") from None
    except CaromError:
        raise
    except (RecursionError, ValueError):
        raise LimitError(f"{path}: It is nested too deep, or holds too long a number.") from None


def _label(key: str, index: int, values: Any) -> str:
    """Such as `layers[2] 'Ground'`, or `objects[0] (id 17)`."""
    label = f"{key}[{index}]"
    if not isinstance(values, dict):
        return label
    if name := values.get("name") or values.get("identifier") or values.get("__identifier"):
        return f"{label} {name!r:.40}"
    return f"{label} (id {values['id']!s:.20})" if "id" in values else label
