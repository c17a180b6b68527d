import os
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest
from tiles import IPUPYC

from ipupyc import toolchain

FOLDERS = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
MPIEXEC = shutil.which("mpiexec", path=FOLDERS)
LOOPBACK = {"HYDRA_IFACE": "lo", "UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo"}


class Launcher:
    """Starts commands in one folder: under mpiexec, or for 0 ranks without it."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | LOOPBACK
        self.started = []

    def write(self, source, name="p.py"):
        (self.folder / name).write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")

    def start(self, ranks, *command):
        process = subprocess.Popen(
            [MPIEXEC, "-n", str(ranks), *command] if ranks else command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.started.append(process)
        return process

    def finish(self, ranks, *command, input=""):
        """The status, the output and the errors."""
        process = self.start(ranks, *command)
        output, errors = process.communicate(input, timeout=180)
        return process.returncode, output, errors

    def run(self, ranks, *arguments, **options):
        return self.finish(ranks, *IPUPYC, "run", "--no-native", *arguments, **options)

    def compare(self, ranks, *arguments, **options):
        """What `ipupyc run` gives, which must not depend on whether there are ranks."""
        alone = self.run(0, *arguments, **options)
        assert self.run(ranks, *arguments, **options) == alone
        return alone


@pytest.fixture
def launcher(tmp_path):
    if MPIEXEC is None or find_spec("mpi4py") is None:
        pytest.skip("MPI is not installed: pip install -e '.[mpi]'")
    toolchain.runtime_library()
    yield (made := Launcher(tmp_path))
    for process in made.started:
        if process.returncode is None:
            process.terminate()
            process.communicate()
