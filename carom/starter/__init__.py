"""The game that `carom new` starts a project with. The other files here are copied as they are."""

import os
from contextlib import ExitStack
from pathlib import Path

from ..engine.errors import BadValueError

FILES = ("main.py", "test_game.py")


def write(folder: Path) -> None:
    """Make all of the files or none of them, and never over anything."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise BadValueError(f"{folder} is not a folder. Choose another name.")
    for name in FILES:
        if os.path.lexists(folder / name):
            raise BadValueError(f"{folder / name} exists already. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as undo:
        for name in FILES:
            with (folder / name).open("xb") as file:
                undo.callback((folder / name).unlink)
                file.write(Path(__file__).with_name(name).read_bytes())
        undo.pop_all()
