"""A program written against a release keeps working: its names and arguments are all still here."""

import json
from pathlib import Path

import pytest
from public_surface import surface

RELEASES = sorted((Path(__file__).parents[1] / "data").glob("surface_*.json"))


def breaks(released, now):
    """Why a use of `released` might fail against `now`, if it might."""
    if not isinstance(released, list):
        kept = released in (now, None) or (released, now) == ("read-only", "attribute")
        return None if kept else f"was {released}, and is {now}"
    if not isinstance(now, list):
        return "cannot be called"
    by_position = [[each for each in side if "POSITIONAL" in each] for side in (released, now)]
    if by_position[1][: len(by_position[0])] != by_position[0]:
        return f"took {by_position[0]}, and takes {by_position[1]}"
    for parameter in set(released) - set(now):
        return f"has lost {parameter}"
    for parameter in set(now) - set(released):
        if "=" not in parameter and "VAR_" not in parameter:
            return f"now requires {parameter}"
    return None


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_argument_and_flag_is_still_there(release):
    released, now = json.loads(release.read_text(encoding="utf-8")), surface()
    assert not released.keys() - now.keys()
    assert {name: why for name in released if (why := breaks(released[name], now[name]))} == {}


A, B = "a POSITIONAL_OR_KEYWORD", "b=1 POSITIONAL_OR_KEYWORD"


@pytest.mark.parametrize(
    ("released", "now", "is_a_break"),
    [
        ([A], [A, B, "c=2 KEYWORD_ONLY"], False),
        ("read-only", "attribute", False),
        ("attribute", "read-only", True),
        ([A, B], [B, A], True),
        ([A, B], [A, "b=2 POSITIONAL_OR_KEYWORD"], True),
        ([A, "c=2 KEYWORD_ONLY"], [A], True),
        ([A], [A, "c KEYWORD_ONLY"], True),
        ([A], "attribute", True),
    ],
)
def test_the_comparison_knows_a_break(released, now, is_a_break):
    assert bool(breaks(released, now)) == is_a_break
