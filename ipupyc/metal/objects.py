"""The object files that images are linked from: the whole interpreter, and the C library."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ipupyc import paths
from ipupyc.metal.placing import share_library
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest

if TYPE_CHECKING:
    from ipupyc.lower.program import Program

# Where each field lies, for the structs that the host reads and writes: `Code.name` and so on.
Offsets = Mapping[str, int]

STAND_INS = {"array.port": "metal.scratch", "array.catalogue": "metal.units"}
_INSPECTED = "Code Desk ExceptionObject Frame Function Heap Shape Str Tile Traceback Type Unit"


class Facts(NamedTuple):
    """What the host must know of an interpreter."""

    offsets: Offsets
    least_stack_bytes: int = 8192
    stack_margin_bytes: int = 3584  # For what runs after the last check of the stack.
    least_arena_bytes: int = 16384


class Code(NamedTuple):
    """An object file."""

    content: bytes
    facts: Facts


def whole_interpreter() -> Code:
    return cached("interpreter", _compile_interpreter, "the interpreter for riscv32")


def c_library() -> bytes:
    return cached("library", _compile_library, "the port to riscv32").content


def cached(name: str, make: Callable[[], Code], title: str) -> Code:
    """What `make` gives, which is run in a child process unless the cache has its result."""
    entry = Entry("metal", digest(fingerprint.of_bare_metal(), name))
    if (stored := entry.read()) is None:
        from ipupyc.toolchain.runtime_build import in_children, progress_display

        entry.require_writable()
        with progress_display(title) as show, entry.lock():
            if (stored := entry.read()) is None:
                show("generating machine code")
                (code,) = in_children([make])
                entry.write(stored := json.dumps(code.facts).encode() + b"\0" + code.content)
    facts, _, content = stored.partition(b"\0")
    return Code(content, Facts(*json.loads(facts)))


def modules_in(*folders: str) -> list[str]:
    files = [file for folder in folders for file in (paths.RUNTIME / folder).rglob("[!._]*.py")]
    return sorted(".".join(file.relative_to(paths.RUNTIME).with_suffix("").parts) for file in files)


def offsets_in(program: Program) -> Offsets:
    wanted = _INSPECTED.split()
    return {
        f"{name}.{field_name}": field.offset
        for source in program.loader.sources.values()
        for name, cls in vars(source.module).items()
        if name in wanted and isinstance(cls, type)
        for field_name, field in program.types.layout(cls).fields.items()
    }


def lower_interpreter() -> tuple[str, Offsets]:
    """The IR of the whole VM and its port."""
    from ipupyc.lower.loader import Loader
    from ipupyc.lower.machine import RISCV32
    from ipupyc.lower.program import Program

    loader = Loader(paths.RUNTIME, STAND_INS)
    unwanted = "vm.native.", "metal.libc."
    loader.load([name for name in modules_in("vm", "metal") if not name.startswith(unwanted)])
    program = Program(loader, RISCV32._replace(has_global_ambient=True))
    ir = program.lower(["start"])
    modules = loader.sources["vm.image.natives"].lookup("BuiltinModule").ALL
    return share_library(ir, list(modules)), offsets_in(program)


def _compile_interpreter() -> Code:
    from ipupyc.lower.machine import RISCV32, emit_object

    ir, offsets = lower_interpreter()
    return Code(emit_object(ir, machine=RISCV32), Facts(offsets))


def _compile_library() -> Code:
    from ipupyc.lower import emit_object, lower_program
    from ipupyc.lower.machine import RISCV32

    machine = RISCV32._replace(is_library=True)
    ir = lower_program(paths.RUNTIME, modules_in("metal/libc"), machine)
    return Code(emit_object(ir, machine=machine), Facts({}))
