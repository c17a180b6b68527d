"""The README's examples print what it shows, and the manual's links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from tiles import IPUPYC

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(
    r"```\w+\n((?://|#) (\S+)\n.*?)```\s+```console\n\$ ipupyc (.*?)\n(.*?)```", re.S
)
EXAMPLES = EXAMPLE.findall((ROOT / "README.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("number", [0, 1])
def test_example(number, tmp_path):
    source, name, arguments, shown = EXAMPLES[number]
    (tmp_path / name).write_text(source)
    assert (
        subprocess.check_output([*IPUPYC, *shlex.split(arguments)], cwd=tmp_path, text=True)
        == shown
    )


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
