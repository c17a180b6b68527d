"""Builds the runtime library.

Code is generated in a child process, since a fatal error in LLVM ends the process that meets it.
The child sends pickled messages on its standard output: a str for each stage that it begins, then
the object's bytes or a CompileError.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.cxx import RUNTIME_NEEDS, Compiler

ShowStage = Callable[[str], None]

_TITLE = "Building the tile runtime (first use only)"
_CHILD = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    f"from {__name__} import serve_parent; serve_parent(sys.argv[1], int(sys.argv[2]))"
)


@contextmanager
def progress_display() -> Iterator[ShowStage]:
    """Tell the user of the wait on standard error: live at a terminal, else in one line."""
    if not sys.stderr.isatty():
        print(f"ipupyc: {_TITLE.lower()}", file=sys.stderr, flush=True)
        yield lambda stage: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), _TITLE, TimeElapsedColumn(), "[dim]{task.description}")
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("waiting for another build", total=None)
        yield lambda stage: progress.update(task, description=stage)


def link_runtime(get_object: Callable[[], bytes]) -> bytes:
    """The shared object. A missing C++ compiler is noticed before the long wait for the code."""
    compiler = Compiler.find()
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        Path(folder, "runtime.o").write_bytes(get_object())
        return compiler.link(["runtime.o"], RUNTIME_NEEDS, Path(folder))


def generate_runtime(level: int, show: ShowStage) -> bytes:
    """The object file, optimised at this level."""
    module_path = [str(paths.PACKAGE.parent), *sys.path]
    command = [sys.executable, "-c", _CHILD, str(paths.RUNTIME), str(level), *module_path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        try:
            while isinstance(message := pickle.load(child.stdout), str):
                show(message)
        except (EOFError, pickle.UnpicklingError):
            message = CompileError(f"the runtime's code generator ended with status {child.wait()}")
        finally:
            child.kill()
    if isinstance(message, CompileError):
        raise message
    assert isinstance(message, bytes)
    return message


def serve_parent(runtime_folder: str, level: int) -> None:
    """The child's whole life."""
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(message: str | bytes | CompileError) -> None:
        pickle.dump(message, channel)
        channel.flush()

    try:
        send("lowering to LLVM IR")
        from ipupyc.lower import emit_object, lift_primitives, lower_program

        root = Path(runtime_folder)
        program = lift_primitives(lower_program(root, _runtime_modules(root)))
        send("optimising and generating machine code")
        send(emit_object(program, level))
    except CompileError as error:
        send(error)
    except KeyboardInterrupt:
        pass  # The parent was interrupted too, and reports it.


def _runtime_modules(root: Path) -> list[str]:
    files = [file for folder in ("vm", "array") for file in (root / folder).rglob("[!.]*.py")]
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in files]
    return sorted(name for name in names if not name.endswith(".__init__"))
