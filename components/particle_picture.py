"""What particles look like, in place of discs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..engine import checks
from ..engine.assets.clip import Clip
from ..engine.assets.picture import PictureLike
from ..engine.built_in import built_in
from ..engine.ecs.attributes import Immutable
from ..engine.file_checks import require
from ..engine.state.registry import add_recipe


@built_in
@dataclass(frozen=True, init=False)
class ParticlePicture(Immutable):
    """Beside a ParticleEmitter, it makes each particle a picture, `size` units high.

    Of a list of `images` or a Clip, each particle takes one at random. With `animated` it shows
    them all in turn, once in its life. Enlarged pixels stay crisp unless `smooth`.
    """

    images: Clip
    animated: bool
    smooth: bool

    def __init__(
        self,
        images: PictureLike | Sequence[PictureLike],
        *,
        animated: bool = False,
        smooth: bool = False,
    ) -> None:
        listed: Any = images if isinstance(images, list | tuple | Clip) else [images]
        vars(self).update(
            images=listed if isinstance(listed, Clip) else Clip(listed),
            animated=checks.flag("ParticlePicture.animated", animated),
            smooth=checks.flag("ParticlePicture.smooth", smooth),
        )


def _loaded(images: Any, **parts: Any) -> ParticlePicture:
    require(type(images) is Clip, "a particle's pictures")
    return ParticlePicture(images, **parts)


add_recipe(ParticlePicture, "images animated smooth", _loaded)
