"""Where compiled kernels are kept between runs.

Each is one file, named for a hash of the machine, the compiler, the kernel's module and everything
that the module imports from the engine. So an edit to a callee in another file is noticed.
"""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
from pathlib import Path

import platformdirs

from . import loader

_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import", re.MULTILINE)
_CHECKSUM_SIZE = 32


def file_for(module: str, name: str) -> Path:
    """Where one kernel is or will be. A folder that cannot be written is still read."""
    wanted = _wanted_root() / f"{name}-{_fingerprint(module)}.kernel"
    return wanted if os.path.exists(wanted) else root() / wanted.name


def read(file: Path) -> bytes | None:
    """The machine code in `file`, if it is as it was written. Damaged code would crash."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    code = stored[_CHECKSUM_SIZE:]
    return code if stored[:_CHECKSUM_SIZE] == _checksum(file.name, code) else None


def write(name: str, code: bytes) -> None:
    """The file appears whole or not at all, so that two programs can start at once."""
    with (
        contextlib.suppress(OSError),  # the disk is full
        tempfile.TemporaryDirectory(dir=root(), ignore_cleanup_errors=True) as scratch,
    ):
        partial = Path(scratch, name)
        partial.write_bytes(_checksum(name, code) + code)
        partial.replace(root() / name)


def source_count(module: str) -> int:
    return len(_sources(module))


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


@functools.cache
def _fingerprint(module: str) -> str:
    digest = hashlib.sha256(f"{loader.description()} {module}".encode())
    for source in (*_compiler_sources(), *_sources(module)):
        digest.update(_read(source))
    return digest.hexdigest()[:16]


@functools.cache
def _compiler_sources() -> list[Path]:
    return sorted(Path(__file__).parent.with_name("compiler").glob("*.py"))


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
