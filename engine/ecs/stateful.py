"""How a system or a service takes part in snapshots, saves and the hash."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from ..file_checks import conformed

if TYPE_CHECKING:
    from ..state.snapshot import Snapshot


class Stateful:
    """A second base for a System that needs more than `saved`. Every Service has it already.

    Most need only `after_restore`. The other methods are for state that is not in attributes, or
    that is too large to deep-copy.
    """

    saved: ClassVar[tuple[str, ...]] = ()
    """The attributes that snapshots and saves must keep: whatever later steps depend on."""

    def after_restore(self) -> None:
        """Runs once a restore, load or copy has put all the state back. Rebuild caches here."""

    def capture_state(self) -> dict[str, Any]:
        """More state, as dicts and lists of numbers, strings and arrays that nothing will edit."""
        return {}

    def restore_state(self, state: dict[str, Any]) -> None:
        """Take back what `capture_state` gave, without editing it. This must not fail."""

    def default_state(self, snapshot: Snapshot) -> dict[str, Any] | None:
        """What to restore along with a `snapshot` that holds no state of this one's, if anything.

        Override it if the state describes entities, and so cannot outlast them.
        """
        return None

    def state_for_file(self, state: dict[str, Any]) -> dict[str, Any]:
        """What a save holds in place of `state`."""
        return state

    def state_from_file(self, saved: dict[str, Any], snapshot: Snapshot) -> dict[str, Any]:
        """A state that is safe to restore, or else a CaromError. `snapshot` has the entities.

        By default, each value must have the type that `capture_state` gives it now.
        """
        state: dict[str, Any] = conformed(saved, self.capture_state(), type(self).__name__)
        return state
