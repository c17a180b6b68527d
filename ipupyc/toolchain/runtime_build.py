"""Builds the runtime library.

Code is generated in child processes, since a fatal error in LLVM ends the process that meets it:
one lowers the runtime and cuts it in two, and then one compiles each part. A child reads a pickled
task from its standard input, and writes the result or a CompileError to its standard output.
"""

from __future__ import annotations

import gc
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.cxx import RUNTIME_NEEDS, Compiler, LinkError

ShowStage = Callable[[str], None]
_Result = TypeVar("_Result")

_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.serve_parent()"

# What the interpreter calls all the time is optimised together. The other half of the code is not
# colder, but is reached through pointers, or does enough in one call.
_IN_MAIN_PART = re.compile(
    r"/vm/(\w+\.py|(interpreter|memory|protocols|native)/.*|objects/(containers/)?\w+\.py"
    r"|objects/numbers/(arithmetic|big|bitwise|digits)\.py)$"
)


@contextmanager
def progress_display(subject: str = "the tile runtime") -> Iterator[ShowStage]:
    """Tell the user of the wait on standard error: live at a terminal, else in one line."""
    title = f"Building {subject} (first use only)"
    if not sys.stderr.isatty():
        print(f"ipupyc: {title.lower()}", file=sys.stderr, flush=True)
        yield lambda stage: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), title, TimeElapsedColumn(), "[dim]{task.description}")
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
    compiler = Compiler.find()
    show("lowering to LLVM IR")
    (parts,) = in_children([partial(_lower, paths.RUNTIME)])
    show("optimising and generating machine code")
    objects = in_children([partial(_compile, part, level) for part in parts])
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        names = [f"part{number}.o" for number in range(len(objects))]
        for name, content in zip(names, objects, strict=True):
            Path(folder, name).write_bytes(content)
        outcome = compiler.run(["-r", "-nostdlib", *names, "-o", "runtime.o"], Path(folder))
        if not outcome.succeeded:
            raise LinkError(outcome.messages)
        return Path(folder, "runtime.o").read_bytes()


def _lower(root: Path) -> list[str]:
    from ipupyc.lower import lift_primitives, lower_program, partition

    program = lift_primitives(lower_program(root, _runtime_modules(root)))
    return partition(program, lambda path: _IN_MAIN_PART.search(path) is not None)


def _compile(ir: str, level: int) -> bytes:
    from ipupyc.lower import emit_object

    return emit_object(ir, level)


def in_children(tasks: Sequence[Callable[[], _Result]]) -> list[_Result]:
    """Run each task in a process of its own, all at once."""
    command = [sys.executable, "-c", _CHILD, str(paths.PACKAGE.parent), *sys.path]
    with ExitStack() as held:
        children = []
        for task in tasks:
            request = held.enter_context(tempfile.TemporaryFile())
            pickle.dump(task, request)
            request.seek(0)
            child = subprocess.Popen(command, stdin=request, stdout=subprocess.PIPE)
            children.append(held.enter_context(child))
            held.callback(child.kill)
        return [_result_of(child) for child in children]


def _result_of(child: subprocess.Popen[bytes]) -> Any:
    assert child.stdout is not None
    try:
        result = pickle.load(child.stdout)
    except (EOFError, pickle.UnpicklingError):
        result = CompileError(f"the runtime's code generator ended with status {child.wait()}")
    if isinstance(result, CompileError):
        raise result
    return result


def serve_parent() -> None:
    """The child's whole life."""
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.disable()  # Lowering makes millions of objects, and keeps most of them.
    try:
        result = pickle.load(sys.stdin.buffer)()
    except CompileError as error:
        result = error
    except KeyboardInterrupt:
        return  # The parent was interrupted too, and reports it.
    pickle.dump(result, channel)
    channel.flush()


def _runtime_modules(root: Path) -> list[str]:
    files = [file for folder in ("vm", "array") for file in (root / folder).rglob("[!.]*.py")]
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in files]
    return sorted(name for name in names if not name.endswith(".__init__"))
