"""Writes kernels, or a program, with the whole interpreter as 32-bit IR in LLVM 16's dialect.

It is the lowering's own text, not yet optimised: LLVM's passes would add what only later releases
can read.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ipupyc.lower.ir import quoted
from ipupyc.lower.machine import RISCV32
from ipupyc.metal.image import as_item, name_of
from ipupyc.metal.objects import whole_interpreter_as_ir
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.kernels import kernels_ir
from ipupyc.toolchain.translation import Translation
from ipupyc.toolchain.units import compile_program

_TARGET = """target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32-unknown-unknown-elf"
"""
_HEADING = re.compile(r"(?m)^(;|target |declare ).*\n")


def program_as_ir(path: str) -> str:
    unit = compile_program(path)
    item = as_item(name_of(unit) + unit)
    return _joined(f"@ipupyc_program = constant [{len(item)} x i8] c{quoted(item)}, align 4")


def kernels_as_ir(sources: Sequence[str], include_paths: Sequence[str], files: Snapshot) -> str:
    """The caller has a `start` of its own."""
    translations = (Translation(source, tuple(include_paths), files) for source in sources)
    kernels = {kernel.id: kernel for each in translations for kernel in each.kernels}
    text = _joined(_HEADING.sub("", kernels_ir(list(kernels.values()), RISCV32)))
    return text.replace('define void @"start"', 'define internal void @"start"')


def _joined(own_text: str) -> str:
    interpreter = whole_interpreter_as_ir().content.decode()
    interpreter = interpreter.replace("llvm.stacksave.p0", "llvm.stacksave")
    return "\n".join([_TARGET, own_text, interpreter])
