"""Every Python block of the README and docs/ runs, after the earlier blocks of its page."""

import re
import sys
import types
from pathlib import Path

import pytest

import carom

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


def text_of(page):
    return page.read_text(encoding="utf-8")


def step_instead(game, **options):
    (game() if callable(game) else game).step(60)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.name
)
def test_examples_run(page, monkeypatch, tmp_path):
    monkeypatch.setattr(carom, "run", step_instead)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", script := types.ModuleType("__main__"))
    text = text_of(page)
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))  # tracebacks point into the page
        exec(compile(lines_before + block[1], page, "exec"), vars(script))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(page), flags=re.DOTALL)
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []
