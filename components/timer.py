"""Things that happen after a while. TimerSystem counts them."""

from ..engine.built_in import built_in
from ..engine.ecs.component import Component
from ..engine.ecs.fields import Flag, Number, field

MAX_SECONDS = 1e9


@built_in(subclasses=True)
class Timer(Component):
    """Sends a TimerFired after `seconds`, and with `repeat` every `seconds` from then on.

    An entity that needs several takes subclasses: `class Reload(Timer): ...`.
    """

    seconds: Number = field(low=0, high=MAX_SECONDS)
    repeat: Flag = field(default=False, kw_only=True)
    paused: Flag = field(default=False, kw_only=True)
    """While it is set, no time is counted."""
    elapsed: Number = field(default=0, low=-MAX_SECONDS, high=MAX_SECONDS, kw_only=True)
    """Seconds since it started, or last went round."""
    done: Flag = field(default=False, kw_only=True)
    """Whether it has fired, and does not repeat."""

    @property
    def fraction(self) -> float:
        """How much of the wait is over, from 0 to 1."""
        if self.done or self.elapsed >= self.seconds:
            return 1.0
        return self.elapsed / self.seconds if self.elapsed > 0 else 0.0

    def restart(self) -> None:
        """Wait the whole of `seconds` again."""
        self.elapsed, self.done = 0, False


@built_in(subclasses=True)
class Lifetime(Component):
    """Despawns its entity when `seconds` has counted down to 0."""

    seconds: Number = field(low=0, high=MAX_SECONDS)
