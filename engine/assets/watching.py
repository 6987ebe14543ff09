"""What to do when a file is saved. Code, levels, pictures and shaders all register here.

It polls: a game has few files, and polling sees a save by rename or over a network like any other.
"""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..errors import SetupError

Action: TypeAlias = Callable[[], list[str] | None]
"""Reads the file again, or raises and keeps the old. It may list what only a restart will show."""

_COARSEST_CLOCK = 2.5  # seconds within which two saves can get one time, as on FAT

_watcher: FileWatcher | None = None


def watch_file(path: str | os.PathLike[str], action: Action | None = None) -> None:
    """Call `action` whenever `path` is saved. It does nothing unless a game is being watched.

    With no action, a save still lets a game that has failed try again.
    """
    if _watcher is not None:
        _watcher.add(Path(os.path.abspath(path)), action)


class _Version(NamedTuple):
    status: tuple[int, ...]
    checksum: int


@dataclass
class _File:
    path: Path
    actions: dict[Action, None] = field(default_factory=dict)
    loaded: _Version | None = None
    seen: _Version | None = None  # at the last look
    is_recent: bool = True  # whether it could be saved again and keep its status

    def look(self) -> _Version | None:
        """None while it is missing or empty, as it is in the middle of many editors' saves."""
        try:
            stat = self.path.stat()
            status = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
            if self.is_recent or self.seen is None or self.seen.status != status:
                self.is_recent = abs(time.time() - stat.st_mtime) < _COARSEST_CLOCK
                content = self.path.read_bytes()
                self.seen = _Version(status, zlib.crc32(content)) if content else None
        except OSError:
            self.seen = None
        return self.seen


class FileWatcher:
    """From its making until `close`, it is the one that `watch_file` tells."""

    def __init__(self) -> None:
        global _watcher
        if _watcher is not None:
            raise SetupError("Another game is being watched. Pass watch=True to only one run.")
        self._files: dict[Path, _File] = {}
        _watcher = self

    def close(self) -> None:
        global _watcher
        _watcher = None

    def add(self, path: Path, action: Action | None) -> None:
        if path not in self._files:
            file = self._files[path] = _File(path)
            file.loaded = file.look()
        if action is not None:
            self._files[path].actions[action] = None

    def poll(self) -> dict[Path, list[Action]]:
        """The files that were saved. They count once a poll finds that all writing has stopped."""
        saved, settled = [], True
        for file in self._files.values():
            before, now = file.seen, file.look()
            settled &= before == now
            if now is not None and now != file.loaded:
                saved.append(file)
        if not settled:
            return {}
        for file in saved:
            file.loaded = file.seen
        return {file.path: list(file.actions) for file in saved}
