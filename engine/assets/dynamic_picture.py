"""A picture that is updated in place."""

from __future__ import annotations

import itertools
from collections import deque
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from PIL import Image

from .. import checks
from ..built_in import built_in
from ..errors import BadTypeError, BadValueError
from ..file_checks import require
from ..state.registry import add_recipe
from .formats.images import check_size
from .picture import Picture, PictureLike, check_normals, image_of

Box: TypeAlias = tuple[int, int, int, int]  # left, top, right and bottom, from the top left

_REMEMBERED_UPDATES = 64  # whoever has missed more takes the whole picture again

_named: WeakValueDictionary[tuple[str, tuple[int, int]], DynamicPicture] = WeakValueDictionary()


@built_in
class DynamicPicture(Picture):
    """A picture that `update` changes in place, on every sprite, tile and particle that shows it.

    `source` is its first content, or its (width, height) for a transparent one. The pixels are
    presentation: no hash, snapshot or save holds them. A save loads as the newest picture of the
    same `name` and size, or else as a transparent one.
    """

    name: str | None
    """What saves know it by."""

    def __init__(self, source: PictureLike | tuple[int, int], *, name: str | None = None) -> None:
        if not isinstance(name, str | None):
            raise BadTypeError(f"A DynamicPicture's name must be a string, not {name!r:.80}.")
        if isinstance(source, tuple | list):
            size = _whole_pair("A DynamicPicture's size", source)
            check_size("A DynamicPicture", size)
            image, normals = Image.new("RGBA", size), None
        else:
            first = Picture.of(source)
            image, normals = first.image(), first.normals
        vars(self).update(size=image.size, normals=normals, name=name)
        self._image, self._revision = image, 0
        self._boxes: deque[Box] = deque(maxlen=_REMEMBERED_UPDATES)
        if name is not None:
            _named[name, self.size] = self

    @property
    def pixels(self) -> bytes:
        """RGBA as it is now, top row first and not premultiplied."""
        return self._image.tobytes()

    def update(self, source: PictureLike, at: tuple[int, int] | None = None) -> None:
        """Replace all its pixels with those of an array or other picture, of the same size.

        With `at`, replace only the part whose top left corner is at that (column, row). What
        falls outside is left out.
        """
        image = image_of(source)
        if at is None and image.size != self.size:
            raise BadValueError(
                f"This DynamicPicture is {self.size[0]} x {self.size[1]} pixels, and the update is "
                f"{image.width} x {image.height}. An array's shape is (height, width). To update "
                "a part, give at=(column, row)."
            )
        x, y = (0, 0) if at is None else _whole_pair("at", at)
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + image.width, self.size[0]), min(y + image.height, self.size[1])
        if left < right and top < bottom:
            self._image.paste(image, (x, y))
            self._boxes.append((left, top, right, bottom))
            self._revision += 1

    def image(self) -> Image.Image:
        """A copy of its present pixels, as a PIL image."""
        return self._image.copy()

    def _trimmed(self) -> Picture:
        return self  # a sprite's size is state, so it cannot follow these pixels

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"DynamicPicture({self.size}, name={self.name!r})"


def revision_of(picture: DynamicPicture) -> int:
    """How many updates it has had."""
    return picture._revision  # noqa: SLF001


def changed_since(picture: DynamicPicture, revision: int) -> Box:
    """The box around every update after `revision`. There must be one."""
    boxes, missed = picture._boxes, revision_of(picture) - revision  # noqa: SLF001
    if missed > len(boxes):
        return 0, 0, *picture.size
    lefts, tops, rights, bottoms = zip(*itertools.islice(reversed(boxes), missed), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def part_of(picture: DynamicPicture, box: Box) -> Image.Image:
    return picture._image.crop(box)  # noqa: SLF001


def _whole_pair(label: str, value: Any) -> tuple[int, int]:
    checks.vector(label, value)
    x, y = (checks.integer(f"Each part of {label.replace('A ', 'a ')}", each) for each in value)
    return x, y


def _loaded(size: Any, name: Any, normals: Any) -> DynamicPicture:
    require(type(size) is tuple, "a dynamic picture")
    check_normals(normals)
    if (live := _named.get((name, size))) is not None:
        return live
    made = DynamicPicture(size, name=name)
    vars(made)["normals"] = normals
    return made


add_recipe(DynamicPicture, "size name normals", _loaded)
