"""Turning the time between frames into fixed steps."""

# Seconds of simulation that one frame may catch up. After a stall, or on a machine that cannot
# keep pace, the rest is dropped: the game slows down instead of falling ever further behind.
LONGEST_FRAME = 0.1


class FixedStep:
    """The accumulator of Glenn Fiedler's "Fix Your Timestep!"."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self.blend = 0.0  # the fraction of a step left over, by which drawing interpolates

    def steps_for(self, elapsed: float, time_scale: float = 1) -> int:
        """How many steps are due, now that `elapsed` more seconds have passed."""
        due = min(elapsed, LONGEST_FRAME) * time_scale / self._dt
        steps, self.blend = divmod(self.blend + due, 1)
        return int(steps)
