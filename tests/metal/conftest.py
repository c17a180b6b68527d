import textwrap
from pathlib import Path

import pytest
from boards import WHOLE, ipupyc, require_board


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source, name="program.py"):
        Path(name).write_text(textwrap.dedent(source).lstrip(), encoding="utf-8")
        return name

    return write


@pytest.fixture
def on_metal():
    require_board()

    def on_metal(program, *options, tiles=1, **settings):
        return ipupyc("run", *WHOLE, "--tiles", tiles, program, *options, **settings)

    return on_metal
