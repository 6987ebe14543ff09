"""A world's hash, and its way into a file and back."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..errors import BadTypeError, BadValueError, CaromError, LimitError
from . import archive, document
from .decoder import Decoder
from .encoder import Digester, Encoder, as_text, digest
from .registry import Names
from .snapshot import Snapshot
from .system_state import keepers_of
from .upgrades import current_format, upgrade

if TYPE_CHECKING:
    from ..ecs.core import World

PathLike: TypeAlias = str | os.PathLike[str]


class SaveFileError(CaromError, OSError):
    """The system would not read or write a save file."""


class MissingSaveError(SaveFileError, FileNotFoundError):
    """A save file, or the folder for one, is not there."""


def hash_of(world: World, state: Snapshot) -> str:
    with explained("Cannot hash this world"):
        return digest(document.write(state, state._engine, Digester((world, *world.systems))))


def save(world: World, state: Snapshot, path: PathLike, *notes: bytes) -> None:
    """`notes` are further blocks, which loading passes over."""
    target = _checked(path)
    with explained(f"Cannot save {str(target)!r}"):
        encoder = Encoder((world, *world.systems))
        engine = {
            name: getattr(keeper, "_to_file", dict)(state._engine[name])
            for name, keeper in keepers_of(world).items()
        }
        text = as_text(document.write(state, engine, encoder) | {"objects": encoder.objects})
        blocks = [text.encode(), *encoder.blocks, *notes]
        data = archive.pack(blocks)
        # Better an error now than a good save replaced by one that will not load.
        with explained("The file would not load again"):
            views = [memoryview(block) for block in blocks]
            _decode(world, current_format(), views, encoder.named.__getitem__)
        archive.write(target, data)


def read(world: World, path: PathLike) -> Snapshot:
    source = _checked(path)
    with explained(f"Cannot load {str(source)!r}"):
        names = Names(world._storage.tables, world.systems)
        return _decode(world, *archive.unpack(archive.read(source)), names.find)


def _decode(
    world: World, version: int, blocks: list[memoryview], find: Callable[[str], type]
) -> Snapshot:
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
        kind = MissingSaveError if isinstance(error, FileNotFoundError) else SaveFileError
        raise kind(f"{attempt}. {error.strerror}.") from error
