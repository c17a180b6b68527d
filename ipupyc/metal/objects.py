"""The object files that images are linked from: the whole interpreter, and the C library."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ipupyc import paths
from ipupyc.protocol.metal import HOST_SECTION
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest

if TYPE_CHECKING:
    from ipupyc.lower.loader import Loader
    from ipupyc.lower.program import Program

# Where each field lies, for the structs that the host reads and writes: `Code.name` and so on.
Offsets = Mapping[str, int]

STAND_INS = {"array.port": "metal.scratch", "array.catalogue": "metal.units"}
_UNICODE_TABLE = re.compile(r'^(@"data\.unicode .*)(, align 8)$', re.MULTILINE)
_INSPECTED = (
    "Code Desk ExceptionObject Frame Function Heap Int Shape Str Tile Traceback Tuple Type Unit"
)


class Facts(NamedTuple):
    """What the host must know of an interpreter."""

    offsets: Offsets
    least_stack_bytes: int = 8192
    stack_margin_bytes: int = 3584  # For what runs after the last check of the stack.
    least_arena_bytes: int = 16384
    shares_constants: bool = False  # They, and the library's bytecode, lie in shared memory.
    # If it is specialised: the line of the program that first needed each symbol, and each opcode.
    first_lines: Mapping[str, int] | None = None
    opcodes: Mapping[str, int] | None = None
    obstacle: tuple[str, int, str] | None = (
        None  # Else the file and line that ruled that out, and how.
    )


class Code(NamedTuple):
    """An object file, or IR."""

    content: bytes
    facts: Facts


def whole_interpreter() -> Code:
    return cached("interpreter", _compile_interpreter, "the interpreter for riscv32")


def whole_interpreter_as_ir() -> Code:
    return cached("interpreter's IR", _lower_interpreter, "the interpreter for riscv32")


def c_library() -> bytes:
    return cached("library", _compile_library, "the port to riscv32").content


def cached(name: str, make: Callable[[], Code], title: str) -> Code:
    """What `make` gives, which is run in a child process unless the cache has its result."""
    entry = _entry(name)
    if (code := _read(entry)) is None:
        from ipupyc.toolchain.runtime_build import in_children, progress_display

        entry.require_writable()
        with progress_display(title) as show:
            show("generating code")
            (code,) = in_children([partial(_cached_quietly, name, make)])
    return code


def _cached_quietly(name: str, make: Callable[[], Code]) -> Code:
    entry = _entry(name)
    with entry.lock():
        if (code := _read(entry)) is None:
            code = make()
            entry.write(json.dumps(code.facts).encode() + b"\0" + code.content)
    return code


def _entry(name: str) -> Entry:
    return Entry("metal", digest(fingerprint.of_bare_metal(), name))


def _read(entry: Entry) -> Code | None:
    facts, _, content = (entry.read() or b"").partition(b"\0")
    return Code(content, Facts(*json.loads(facts))) if facts else None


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


def load_vm() -> Loader:
    """The VM and its port, ready to be lowered."""
    from ipupyc.lower.loader import Loader

    loader = Loader(paths.RUNTIME, STAND_INS)
    unwanted = "vm.native.", "metal.libc."
    loader.load([name for name in modules_in("vm", "metal") if not name.startswith(unwanted)])
    return loader


def _lower_interpreter() -> Code:
    from ipupyc.lower.machine import RISCV32
    from ipupyc.specialise.lowering import ProgramWithStandIns

    program = ProgramWithStandIns(load_vm(), RISCV32._replace(has_global_ambient=True))
    ir = program.lower(["start", "ipupyc_run_block_v1"])
    ir = _UNICODE_TABLE.sub(rf'\1, section "{HOST_SECTION}"\2', ir)
    return Code(ir.encode(), Facts(offsets_in(program), shares_constants=True))


def _compile_interpreter() -> Code:
    from ipupyc.lower.machine import RISCV32, emit_object

    lowered = _cached_quietly("interpreter's IR", _lower_interpreter)
    return Code(emit_object(lowered.content.decode(), machine=RISCV32), lowered.facts)


def _compile_library() -> Code:
    from ipupyc.lower import emit_object, lower_program
    from ipupyc.lower.machine import RISCV32

    machine = RISCV32._replace(is_library=True)
    ir = lower_program(paths.RUNTIME, modules_in("metal/libc"), machine)
    return Code(emit_object(ir, machine=machine), Facts({}))
