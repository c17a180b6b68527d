"""The commands of the tutorial and of the page on messages print what those show."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from tiles import IPUPYC

from ipupyc.host.packing import pack

ROOT = Path(__file__).parents[2]
PAGES = "".join(
    (ROOT / "docs" / page).read_text("utf-8") for page in ("tutorial.md", "messages.md")
)
SOURCES = {name: text for text, name in re.findall(r"(?s)```python\n(# (\S+\.py)\n.*?)```", PAGES)}
COMMANDS = dict(re.findall(r"(?s)```console\n\$ ipupyc (.*?)\n(.*?)```", PAGES))


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command, tmp_path):
    arguments, folder = shlex.split(command), ROOT / "samples" / "parallel"
    if (name := arguments[1]) in SOURCES:
        folder = tmp_path
        (folder / name).write_text(SOURCES[name])
        arguments.append("--no-native")
    result = subprocess.run([*IPUPYC, *arguments], cwd=folder, capture_output=True, text=True)
    assert result.stdout + result.stderr == COMMANDS[command]


def test_the_example_of_the_binary_form():
    row, shown = [5], re.search(r"\(row, row\) +(.*)", PAGES)[1]
    assert pack((row, row)) == bytes.fromhex(shown)
