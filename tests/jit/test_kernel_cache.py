"""The disk cache of compiled kernels, as separate runs of a program meet it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import carom

PROGRAM = """
import sys
from carom.engine.jit import entry
from .helper import factor

@entry
def scaled(x: float) -> float:
    return x * factor()

print(scaled(2.0))
if "numba" not in sys.modules:
    print("with no numba")
"""
HELPER = """
from carom.engine.jit import kernel

@kernel
def factor() -> float:
    return {}
"""
WARM = "6.0\nwith no numba\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/main.py").write_text(PROGRAM)
    (tmp_path / "game/helper.py").write_text(HELPER.format(3))

    def start(cache="cache", folder=tmp_path):
        settings = {
            "CAROM_CACHE_DIR": str(tmp_path / cache),
            "PYTHONPATH": str(Path(carom.__file__).parents[1]),
        }
        return subprocess.Popen(
            [sys.executable, "-B", "-m", "game.main"],
            cwd=folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


def output(process):
    text = process.communicate(timeout=120)[0]
    assert process.returncode == 0, text
    return text


@pytest.mark.slow
def test_the_cache_survives_a_race_damage_and_an_edit_to_a_callee(start, tmp_path):
    for process in [start(), start()]:
        assert output(process).endswith(("6.0\n", WARM))  # the slower may find the cache filled
    assert output(start()) == WARM

    (compiled,) = tmp_path.glob("cache/*")
    damaged = bytearray(compiled.read_bytes())
    damaged[200:400] = bytes(200)  # within the machine code
    compiled.write_bytes(damaged)
    mended = output(start())
    assert "compiling 1 of 1" in mended
    assert mended.endswith("6.0\n")
    assert output(start()) == WARM

    (tmp_path / "game/helper.py").write_text(HELPER.format(5))
    assert output(start()).endswith("10.0\n")


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_reported_and_done_without(start):
    text = output(start(cache="game/main.py/cache"))
    assert "Set CAROM_CACHE_DIR" in text
    assert text.endswith("6.0\n")


@pytest.mark.slow
def test_the_cache_serves_a_program_that_has_moved(start, tmp_path):
    output(start())
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (tmp_path / "game").rename(elsewhere / "game")
    assert output(start(folder=elsewhere)) == WARM
