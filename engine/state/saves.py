"""A world's hash, and its way into a file and back."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from ..ecs.core import WorldCore
from ..ecs.entities import storage_of
from ..errors import BadTypeError, BadValueError, CaromError, LimitError, MissingFileError
from . import archive, document
from .decoder import Decoder
from .encoder import Digester, Encoder, as_text, digest
from .registry import Names
from .snapshot import WorldState
from .upgrades import current_format, upgrade

PathLike: TypeAlias = str | os.PathLike[str]


class SaveFileError(CaromError, OSError):
    """The system would not read or write a save file."""


def hash_of(world: WorldCore, state: WorldState) -> str:
    with explained("Cannot hash this world"):
        return digest(document.write(world, state, Digester((world, *world.systems))))


def save(world: WorldCore, state: WorldState, path: PathLike, *notes: bytes) -> None:
    """`notes` are further blocks, which loading passes over."""
    target = _checked(path)
    with explained(f"Cannot save {str(target)!r}"):
        encoder = Encoder((world, *world.systems))
        text = as_text(document.write(world, state, encoder) | {"objects": encoder.objects})
        blocks = [text.encode(), *encoder.blocks, *notes]
        data = archive.pack(blocks)
        # Better an error now than a good save replaced by one that will not load.
        with explained("The file would not load again"):
            views = [memoryview(block) for block in blocks]
            _decode(world, current_format(), views, encoder.named.__getitem__)
        archive.write(target, data)


def read(world: WorldCore, path: PathLike) -> WorldState:
    source = _checked(path)
    with explained(f"Cannot load {str(source)!r}"):
        names = Names(storage_of(world).tables, world.systems)
        return _decode(world, *archive.unpack(archive.read(source)), names.find)


def _decode(
    world: WorldCore, version: int, blocks: list[memoryview], find: Callable[[str], type]
) -> WorldState:
    try:
        parsed = json.loads(str(blocks[0], "utf-8"), parse_constant=int)  # which refuses NaN
        arrays = blocks[1:]
        upgrade(parsed, arrays, version)
        decoder = Decoder(parsed["objects"], arrays, (world, *world.systems), find)
        return document.read(parsed, decoder, world)
    except CaromError:
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # Something is missing, or is not the sort of thing that belongs in its place.
        raise BadValueError(f"It is damaged ({error!r:.200}).") from error


def _checked(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise BadTypeError(f"A save file is given by its path, not {path!r:.80}.")
    if "\0" in os.fsdecode(path):
        raise BadValueError(f"{path!r:.80} is no path, as it holds a zero byte.")
    return Path(os.fsdecode(path))


@contextlib.contextmanager
def explained(attempt: str) -> Iterator[None]:
    try:
        yield
    except CaromError as error:
        raise type(error)(f"{attempt}. {error}") from error.__cause__
    except RecursionError:
        raise LimitError(f"{attempt}. Its objects are nested too deeply.") from None
    except MemoryError:
        raise LimitError(f"{attempt}. There is not enough memory.") from None
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else SaveFileError
        raise kind(f"{attempt}. {error.strerror}.") from error
