import os
import subprocess
import sys
import textwrap

import pytest

from ipupyc import paths, toolchain


class Command:
    """Runs `ipupyc` as a user would, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    def start(self, *arguments, python=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        environment = {**os.environ, "PYTHONPATH": str(paths.PACKAGE.parent), "TERM": "xterm"}
        environment.pop("NO_COLOR", None)
        command = [sys.executable, *python, "-m", "ipupyc", *arguments]
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, encoding="utf-8", **options
        )

    def __call__(self, *arguments, status=0, **options):
        """Check the exit status, and return standard output and standard error."""
        with self.start(*arguments, **options) as process:
            try:
                output, errors = process.communicate(timeout=120)
            finally:
                process.kill()
        assert process.returncode == status, errors
        return output, errors

    def program(self, text, *options, **more):
        return self("run", self.write("program.py", text), *options, **more)


@pytest.fixture
def ipupyc_command(tmp_path):
    toolchain.runtime_library()  # So that no run announces the first build.
    return Command(tmp_path)
