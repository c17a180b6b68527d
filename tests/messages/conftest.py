import subprocess
import textwrap

import pytest
from tiles import IPUPYC

from ipupyc import toolchain


@pytest.fixture
def run(tmp_path):
    """Runs a program as `p.py`, and gives its output, or its errors if it is meant to fail."""
    toolchain.runtime_library()

    def run(source, *options, status=0, native=False):
        (tmp_path / "p.py").write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        result = subprocess.run(
            [*IPUPYC, "run", "p.py", *options, *["--no-native"] * (not native)],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run
