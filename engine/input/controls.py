"""The names of keys, mouse buttons, and the buttons and sticks of controllers."""

import string
from collections.abc import Iterable

from ..errors import BadTypeError, BadValueError, suggest

MOUSE_BUTTONS = ("mouse_left", "mouse_middle", "mouse_right")
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *(f"num_{digit}" for digit in string.digits),
    *("left", "right", "up", "down", "home", "end", "page_up", "page_down"),
    *("space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("shift", "ctrl", "alt"),
    *("minus", "equal", "comma", "period", "slash", "backslash"),
    *("semicolon", "apostrophe", "grave", "bracket_left", "bracket_right"),
)

PADS = ("pad1", "pad2", "pad3", "pad4")
DIRECTIONS = ("left", "right", "down", "up")
SIDES = ("left", "right")
PAD_PARTS = (
    *("a", "b", "x", "y", "start", "back", *DIRECTIONS),
    *(f"{side}_{part}" for side in SIDES for part in ("shoulder", "trigger", "stick")),
    *(f"{side}_stick_{direction}" for side in SIDES for direction in DIRECTIONS),
)

CONTROLS = frozenset(
    (*KEYS, *MOUSE_BUTTONS, *(f"{pad}_{part}" for pad in PADS for part in PAD_PARTS))
)
ANY_PAD = {f"pad_{part}": tuple(f"{pad}_{part}" for pad in PADS) for part in PAD_PARTS}

# Spellings too far from the right one for `suggest` to find it.
_MEANT = {" ": "space", "return": "enter", "control": "ctrl", "click": "mouse_left"}
_MEANT |= {f"{side}_mouse": f"mouse_{side}" for side in ("left", "middle", "right")}
_MEANT |= {f"dpad_{direction}": f"pad_{direction}" for direction in DIRECTIONS}


def unknown_name(name: object, known: Iterable[str]) -> Exception:
    if not isinstance(name, str):
        return BadTypeError(f"Keys go by name, such as 'space' or 'mouse_left', not {name!r:.80}.")
    meant = _MEANT.get(name.lower(), name.lower())
    hint = suggest(meant, known)
    return BadValueError(f"No key, button or action is named {name!r:.80}. {hint}")
