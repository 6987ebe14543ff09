"""Other processes that compile kernels into the cache side by side with this one.

Each goes down the same list, and claims a kernel by making a folder named for it.
"""

import contextlib
import gc
import importlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import cache

_MOST_PROCESSES = 4  # each compiles the shared callees again, so more gain little
_KERNELS_TO_PAY = 3  # for one more process, which takes a second to start


class Crew:
    def __init__(self, claims: Path) -> None:
        self._claims = claims
        self.workers: list[subprocess.Popen[bytes]] = []

    def claim(self, name: str) -> bool:
        """Whether this process is the one to compile a kernel."""
        try:
            (self._claims / name).mkdir()
        except OSError:  # claimed already, or the program that wanted it has ended
            return False
        return True


@contextlib.contextmanager
def hired(names: Sequence[str]) -> Iterator[Crew]:
    """A crew for kernels named "module.function". What it fails to compile is simply not cached."""
    with tempfile.TemporaryDirectory(prefix="carom-", ignore_cleanup_errors=True) as claims:
        crew = Crew(Path(claims))
        command = [
            sys.executable,
            "-P",
            "-c",
            f"from {__name__} import work; work()",
            claims,
            *names,
        ]
        settings = {
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            "CAROM_CACHE_DIR": str(cache.root()),
        }
        quiet = subprocess.DEVNULL
        try:
            with contextlib.suppress(OSError):
                for _ in range(_spare_cores(len(names))):
                    worker = subprocess.Popen(
                        command, env=os.environ | settings, stdin=quiet, stdout=quiet, stderr=quiet
                    )
                    crew.workers.append(worker)
            yield crew
            for worker in crew.workers:
                worker.wait()
        finally:
            for worker in crew.workers:
                worker.kill()
                worker.wait()


def _spare_cores(kernels: int) -> int:
    if getattr(sys, "frozen", False) or not sys.executable:  # that would start the game again
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES, kernels // _KERNELS_TO_PAY + 1) - 1


def work() -> None:
    gc.disable()  # as `prepare` does
    claims, *names = sys.argv[1:]
    crew = Crew(Path(claims))
    for name in filter(crew.claim, names):
        module, function = name.rsplit(".", 1)
        getattr(importlib.import_module(module), function).compile()
