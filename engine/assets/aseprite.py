"""An Aseprite file or sheet as clips for Animation."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..built_in import built_in
from ..errors import BadTypeError, BadValueError, LimitError, NotFoundError, suggest
from ..file_checks import require
from ..heap import instances_of
from ..state.registry import add_recipe
from .clip import Clip
from .formats.frames import MAX_FRAMES, Tag
from .formats.readers import is_aseprite
from .picture import Picture, after_reload, find_picture, open_frames, picture_at, version_of

MAX_TAGGED_FRAMES = 100_000  # of all a file's tags together, repeats included


class _Request(NamedTuple):
    path: Path
    layers: frozenset[str] | None


class _Contents(NamedTuple):
    pictures: tuple[Picture, ...]
    durations: tuple[float, ...]
    tags: tuple[Tag, ...]


@built_in
class Aseprite(Mapping[str, Clip]):
    """An .aseprite or .ase file, or a sheet's .json. `aseprite["walk"]` is the Clip of that tag.

    `layers` names the layers or groups to draw, hidden or not, in place of the visible ones.
    `normals` is another Aseprite that holds a normal map for each frame.
    """

    frames: Clip
    """Every frame in order, with its duration."""
    _request: _Request | None = None  # one from a save follows no file
    _normals: Aseprite | None = None

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        layers: str | Iterable[str] | None = None,
        normals: Aseprite | None = None,
    ) -> None:
        if not isinstance(path, str | os.PathLike) or not is_aseprite(Path(os.fsdecode(path))):
            raise BadTypeError(
                f"Aseprite takes the path of an .aseprite, .ase or .json file, not {path!r:.80}. "
                "sprite_sheet cuts up a plain image."
            )
        if not isinstance(normals, Aseprite | None):
            raise BadTypeError(f"normals must be an Aseprite, as in Aseprite({normals!r:.80}).")
        request, self._normals = _Request(find_picture(path).absolute(), _names(layers)), normals
        self._fill(_contents(request))
        self._request = request

    def _fill(self, contents: _Contents) -> None:
        pictures, durations, tags = contents
        if self._normals is not None:
            if len(maps := self._normals.frames) != len(pictures):
                raise BadValueError(
                    f"There are {len(maps)} frames of normals for {len(pictures)} frames of "
                    "pictures. Give each frame its normal map."
                )
            pictures = tuple(Picture.of(a, normals=b) for a, b in zip(pictures, maps, strict=True))
        clips: dict[str, Clip] = {}
        for tag in tags:
            if tag.name not in clips:  # of namesakes, Aseprite too finds the first
                order, ping_pong = _order(tag)
                shown, seconds = [pictures[at] for at in order], [durations[at] for at in order]
                clips[tag.name] = Clip(shown, seconds, ping_pong=ping_pong)
        self.frames, self._clips, self._timing = Clip(pictures, durations), clips, (durations, tags)

    def _follow(self, file: str) -> bool:
        """Read `file` again, if it is this one's. True if more than its pixels has changed."""
        if self._request is None or os.path.realpath(self._request.path) != file:
            return False
        before = self._timing
        self._fill(_contents(self._request))
        return self._timing != before

    def __getitem__(self, tag: str) -> Clip:
        if tag not in self._clips:
            fix = suggest(tag, self._clips) or "It has no tags: use its `frames`."
            raise NotFoundError(f"{self!r} has no tag {tag!r:.80}. {fix}")
        return self._clips[tag]

    def __iter__(self) -> Iterator[str]:
        return iter(self._clips)

    def __len__(self) -> int:
        return len(self._clips)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Aseprite) and _parts(self) == _parts(other)

    def __hash__(self) -> int:
        return hash(Aseprite)  # a reload may change all that it holds

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        shown = repr(self._request.path.name) if self._request else f"<{len(self.frames)} frames>"
        return f"Aseprite({shown})"


def _names(layers: Any) -> frozenset[str] | None:
    if layers is None:
        return None
    names = (
        list(layers) if isinstance(layers, Iterable) and not isinstance(layers, str) else [layers]
    )
    if not all(isinstance(name, str) for name in names):
        raise BadTypeError(f"layers must be the names of layers or groups, not {layers!r:.80}.")
    return frozenset(names)


def _contents(request: _Request) -> _Contents:
    return _read(request, version_of(request.path))


@lru_cache(maxsize=32)  # so that a function which spawns an enemy can name its file
def _read(request: _Request, version: object) -> _Contents:
    frames = open_frames(*request)
    lengths = [_length(tag) for tag in frames.tags]
    if max(lengths, default=0) > MAX_FRAMES or sum(lengths) > MAX_TAGGED_FRAMES:
        raise LimitError(
            f"{request.path}: With their repeats, its tags may have {MAX_FRAMES:,} frames each and "
            f"{MAX_TAGGED_FRAMES:,} together. Repeat them less often, and loop the Animation."
        )
    numbers = range(len(frames.durations))
    pictures = tuple(picture_at(request.path, frames, at, request.layers) for at in numbers)
    return _Contents(pictures, tuple(frames.durations), tuple(frames.tags))


def _length(tag: Tag) -> int:
    return (tag.last - tag.first + 1) * max(1, tag.repeat)


def _order(tag: Tag) -> tuple[list[int], bool]:
    """The frames that a tag shows, and whether they then go back and forth."""
    run = list(range(tag.first, tag.last + 1))[:: -1 if tag.direction.endswith("reverse") else 1]
    if not tag.direction.startswith("pingpong"):
        return run * max(1, tag.repeat), False
    order = run.copy()
    for _ in range(tag.repeat - 1):  # each way counts as one
        run.reverse()
        order += run[1:]
    return order, not tag.repeat


def _reload(file: str) -> list[str]:
    """The pictures have been repainted. An Animation keeps the rest of a Clip until `play`."""
    _read.cache_clear()
    live = sorted(instances_of(Aseprite), key=lambda each: each._normals is not None)  # noqa: SLF001
    retimed = [each._follow(file) for each in live]  # noqa: SLF001
    return [f"The tags or durations of {Path(file).name} have changed"] if any(retimed) else []


def _parts(aseprite: Aseprite) -> dict[str, Any]:
    return {"frames": aseprite.frames, "clips": dict(aseprite)}


def _loaded(frames: Any, clips: Any) -> Aseprite:
    require(type(clips) is dict and all(type(tag) is str for tag in clips), "an Aseprite's tags")
    require([type(each) is Clip for each in (frames, *clips.values())], "an Aseprite's clips")
    made = object.__new__(Aseprite)
    vars(made).update(frames=frames, _clips=clips)
    return made


after_reload(_reload)
add_recipe(Aseprite, _parts, _loaded)
