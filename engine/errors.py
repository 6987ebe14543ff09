"""Every error that a game can cause. Each also derives from the fitting built-in."""

import difflib
from collections.abc import Iterable


class CaromError(Exception):
    """The base of every error that a game can cause."""


class BadValueError(CaromError, ValueError):
    """A value is out of range, not finite, or not one of the choices."""


class BadTypeError(CaromError, TypeError):
    """An argument is the wrong kind of thing."""


class ShapeError(BadValueError):
    """Points that do not make the shape asked for."""


class LimitError(BadValueError):
    """More than carom's stated limits allow."""


class NotFoundError(CaromError, KeyError):
    """A dead entity, or a component or system that is not there."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class MissingFileError(CaromError, FileNotFoundError):
    """A picture, sound, font, level or save, or the folder for one, is not there."""


class SetupError(CaromError, RuntimeError):
    """An entity or a world is put together in a way that cannot work."""


def one(cls: type) -> str:
    """A class's name after "a" or "an"."""
    return f"{'an' if cls.__name__[:1] in 'AEIO' else 'a'} {cls.__name__}"


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, for the end of an error message."""
    nearest = difflib.get_close_matches(str(word), list(choices), n=1, cutoff=0)
    return f"Did you mean {nearest[0]!r}?" if nearest else ""
