"""Where compiled kernels are kept between runs.

numba's own check misses an edit to a callee in another file, so each kernel's folder is named
for a hash of its module and everything that the module imports from the engine.
"""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import llvmlite.binding
import numba
import platformdirs

_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import", re.MULTILINE)


def folder_for(module: str, name: str) -> Path:
    """The cache folder of one kernel, as its sources, the compiler and the CPU are now."""
    folder = _wanted_root() / f"{name}-{_fingerprint(module)}"
    return folder if intact(folder) else root() / folder.name  # a whole one need only be read


@functools.cache
def _fingerprint(module: str) -> str:
    digest = hashlib.sha256(f"{_toolchain()} {module}".encode())
    for source in _sources(module):
        digest.update(_read(source))
    return digest.hexdigest()[:16]


def source_count(module: str) -> int:
    return len(_sources(module))


class Locator:
    """Has numba keep a kernel in exactly `CACHE_DIR`, wherever its source lies."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    @classmethod
    def from_function(cls, function: object, file: str) -> Self:
        return cls(numba.config.CACHE_DIR)

    def get_cache_path(self) -> str:
        return self._folder

    def ensure_cache_path(self) -> None:
        Path(self._folder).mkdir(exist_ok=True)

    def get_source_stamp(self) -> str:
        return ""  # the folder's name is the stamp

    def get_disambiguator(self) -> str:
        return ""


@contextlib.contextmanager
def located_in(folder: Path) -> Iterator[None]:
    """Dispatchers made meanwhile are cached in `folder`. A game's own keep numba's settings."""
    config = numba.config
    usual = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.Locator"
    try:
        yield
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = usual


def intact(folder: Path) -> bool:
    """Whether `folder` is as it was written. numba would run damaged machine code, and crash."""
    try:
        return (folder / "checksum").read_bytes() == _checksum(folder)
    except OSError:
        return False


@contextlib.contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A private folder that becomes `folder` once whole, so that two programs can start at once."""
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "draft")
        yield draft
        with contextlib.suppress(OSError):  # the disk is full, or the other program came first
            (draft / "checksum").write_bytes(_checksum(draft))
            if not intact(folder):
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)


def _checksum(folder: Path) -> bytes:
    contents = b"".join(each.read_bytes() for each in sorted(folder.glob("*.nb[ci]")))
    return hashlib.sha256(contents).digest()


def _wanted_root() -> Path:
    return Path(os.environ.get("CAROM_CACHE_DIR") or platformdirs.user_cache_dir("carom"))


@functools.cache
def root() -> Path:
    """CAROM_CACHE_DIR or the user's cache folder; a temporary one if that cannot be written."""
    folder = _wanted_root()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        print(
            f"carom: cannot keep compiled kernels in {folder} ({error.strerror}), so every run "
            "compiles them. Set CAROM_CACHE_DIR to a folder that can be written.",
            file=sys.stderr,
        )
        return Path(_temporary_folder().name)
    return folder


@functools.cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="carom-")  # removed when the process ends


@functools.cache
def _toolchain() -> str:
    cpu = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = numba.config.CPU_FEATURES  # numba recompiles when they differ
    if features is None:
        features = numba.core.codegen.get_host_cpu_features()
    checked = bool(numba.config.BOUNDSCHECK)
    return f"{sys.version_info[:2]} {numba.__version__} {cpu} {features} {checked}"


@functools.cache
def _read(source: Path) -> bytes:
    return source.read_bytes()


@functools.cache
def _imports(source: Path) -> list[Path]:
    targets = [
        source.parents[len(dots) - 1].joinpath(*module.decode().split("."))
        for dots, module in _RELATIVE_IMPORT.findall(_read(source))
    ]
    return [each / "__init__.py" if each.is_dir() else each.with_suffix(".py") for each in targets]


def _sources(module: str) -> list[Path]:
    """A module's file, and every file that it reaches through relative imports."""
    found = [Path(str(sys.modules[module].__file__))]
    for source in found:
        found += [each for each in dict.fromkeys(_imports(source)) if each not in found]
    return found
