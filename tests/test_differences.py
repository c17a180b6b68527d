"""Each example in docs/differences.md prints what the page says, on a tile and on CPython."""

import re
from pathlib import Path

import pytest
from tiles import run_on_cpython, run_on_tile

PAGE = (Path(__file__).parents[1] / "docs/differences.md").read_text(encoding="utf-8")
EXAMPLE = re.compile(r"```python\n(.*?)```\s+CPython prints `(.*?)`; a tile prints `(.*?)`", re.S)
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n### ")[1:])


@pytest.mark.parametrize("title", SECTIONS)
def test_example(title):
    source, on_cpython, on_tile = EXAMPLE.search(SECTIONS[title]).groups()
    assert run_on_tile(source).strip() == on_tile
    assert run_on_cpython(source).strip() == on_cpython
