"""Builds native code. LLVM runs in a child process, since its fatal errors end the one it is in."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ipupyc import bytecode, paths
from ipupyc.bytecode.instructions import OPERAND_KINDS, read_instructions
from ipupyc.diagnostics import CompileError
from ipupyc.native.jobs import Job, Verdict
from ipupyc.toolchain.cxx import Compiler, failure
from ipupyc.toolchain.runtime import runtime_library, runtime_object

if TYPE_CHECKING:
    from ipupyc.native.driver import Compilation

_CHILD = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    f"from {__name__} import serve; serve(sys.argv[1], int(sys.argv[2]))"
)


def build_library(job: Job) -> bytes:
    """Empty if nothing would gain."""
    if not (job.appetite or may_repeat_anything(job)):
        return b""
    if not (ir := _ir_for(job, runtime_library().read_bytes())):
        return b""
    level = 0 if job.appetite == "everything" else 2
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        Path(folder, "native.o").write_bytes(_through_llvm(ir, "object", level))
        # What it needs of the runtime is bound when it is loaded.
        return Compiler.find().link(["native.o"], ["-Wl,-z,undefs", "-lm"], Path(folder))


def build_object(job: Job) -> bytes:
    """For a program that is linked with the runtime."""
    return _through_llvm(_ir_for(job, runtime_object()) if job.starts else "", "object")


def build_listing(job: Job, wanted: str) -> str:
    """The optimised "ir", or the "assembly"."""
    ir = _compile(job, runtime_library().read_bytes()).ir if may_repeat_anything(job) else ""
    return ir and _through_llvm(ir, wanted).decode()


def explain(job: Job) -> list[Verdict]:
    compilation = _compile(job, runtime_library().read_bytes())
    return compilation.verdicts(compilation.ir and _through_llvm(compilation.ir, "ir").decode())


def may_repeat_anything(job: Job) -> bool:
    """Whether it jumps back, or has a function that names a function. This is quick to tell."""
    for unit in [*job.history, *(each.unit for some in (job.starts, job.modules) for each in some)]:
        codes = bytecode.decode(unit).codes
        functions = {code.name for code in codes}
        for code in codes:
            if code is not codes[0] and (code.free_count or functions.intersection(code.sites)):
                return True
            for offset, name, operands in read_instructions(code.instructions):
                if OPERAND_KINDS[name][-1:] == ("Label",) and operands[-1] <= offset:
                    return True
    return False


def _ir_for(job: Job, runtime: bytes) -> str:
    """A fault in an optimiser should not cost the user a run that the interpreter can make."""
    try:
        return _compile(job, runtime).ir
    except Exception as error:
        if job.appetite:
            raise
        message = f"the native tier failed, so all Python is interpreted: {error!r}"
        print(f"ipupyc: warning: {message}", file=sys.stderr)
        return ""


def _compile(job: Job, runtime: bytes) -> Compilation:
    from ipupyc.native.driver import Compilation

    return Compilation(job, runtime)


def _through_llvm(ir: str, wanted: str, level: int = 2) -> bytes:
    module_path = [str(paths.PACKAGE.parent), *sys.path]
    command = [sys.executable, "-S", "-c", _CHILD, wanted, str(level), *module_path]
    ir = ir if level else ir.replace(" alwaysinline", "")
    try:
        child = subprocess.run(command, input=ir.encode(), capture_output=True)
    except OSError as error:
        raise CompileError(f"cannot run {sys.executable}: {error.strerror}") from None
    if child.returncode:
        report = child.stderr.decode(errors="replace")[-2000:] or f"status {child.returncode}"
        raise failure("native code could not be generated (--no-native does without it)", report)
    return child.stdout


def serve(wanted: str, level: int) -> None:
    """The child's whole life."""
    from llvmlite import binding

    from ipupyc.lower.machine import optimised_module

    binding.set_option("ipupyc", "-unroll-runtime-multi-exit")  # Each check is an exit.
    binding.set_option("ipupyc", "-force-ordered-reductions")  # Floats are still added in order.
    machine, module = optimised_module(sys.stdin.buffer.read().decode(), level, has_hot_loops=True)
    if wanted == "object":
        product = machine.emit_object(module)
    else:
        product = (str(module) if wanted == "ir" else machine.emit_assembly(module)).encode()
    with open(1, "wb") as output:  # `sys.stdout` may be unbuffered, and then write only a part.
        output.write(product)
