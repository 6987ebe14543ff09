"""Keeping a script's call of `run` from opening a second window when a reload comes to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_reloading = ContextVar("reloading", default=False)


class RunReachedError(BaseException):
    """No Exception, so that a game's own `except` lets it by."""


@contextmanager
def reloading() -> Iterator[None]:
    token = _reloading.set(True)
    try:
        yield
    finally:
        _reloading.reset(token)


def stop_if_reloading() -> None:
    if _reloading.get():
        raise RunReachedError
