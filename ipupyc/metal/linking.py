"""Links an interpreter and a program into an image, with lld."""

from __future__ import annotations

import os
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.metal import objects
from ipupyc.metal.elf import Elf
from ipupyc.metal.image import Image, as_item, describe, name_of
from ipupyc.metal.instructions import encoded, image_routines
from ipupyc.metal.specialising import specialised_interpreter
from ipupyc.metal.tools import find_linker
from ipupyc.protocol.metal import CODE, HOST_DATA, SHARED_CONSTANTS
from ipupyc.toolchain.description import Module
from ipupyc.toolchain.embedding import embed_imports
from ipupyc.toolchain.files import Snapshot, printable_path
from ipupyc.toolchain.units import compile_unit, read_python_source

# Sections named .ipupyc... are for the host, and are not loaded.
_SCRIPT = """
ENTRY(start)
SECTIONS {{
  . = {code:#x};
  .text : {{
    {routines}
    *(.text .text.*)
  }}
  .rodata : ALIGN(8) {{
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.* .sbss .sbss.* .data .data.* .bss .bss.*)
    {own_constants}
  }}
  .program : ALIGN(4) {{
    ipupyc_program = .;
    {program}
    . = ALIGN(8);
  }}
  ipupyc_end = .;
  .ipupyc.host {host:#x} : {{ KEEP(*(.ipupyc.host)) }}
  .shared {shared:#x} : AT({shared:#x}) {{ {shared_constants} }}
  .ipupyc 0 (INFO) : {{ {description} }}
  /DISCARD/ : {{ *(.eh_frame .comment) }}
}}
"""
_CONSTANTS = "*(.srodata .srodata.* .rodata .rodata.*)"


def build_image(
    path: str,
    include_paths: Sequence[str],
    is_whole: bool = False,
    is_self_contained: bool = False,
    is_checked: bool = False,
) -> Image:
    """The image of a Python program. Its interpreter is specialised, if that can be done."""
    find_linker()
    modules = read_program(path, include_paths)
    unit = modules[0].unit
    small = None if is_whole else specialised_interpreter(modules, is_checked)
    if small and small.content:
        return link(small, modules)
    content, facts = objects.whole_interpreter()
    obstacle = small and small.facts.obstacle
    facts = facts._replace(obstacle=obstacle, shares_constants=not is_self_contained)
    return link(objects.Code(content, facts), modules, as_item(name_of(unit) + unit))


def read_program(path: str, include_paths: Sequence[str]) -> list[Module]:
    """The program, and then the user's modules that it can import."""
    source = read_python_source(path)
    main = Module("__main__", compile_unit(source, path), False, printable_path(path), source)
    folders = [os.path.dirname(os.path.realpath(path)), *include_paths]
    return [main, *embed_imports([main.unit], folders, Snapshot(os.getcwd())).values()]


def link(interpreter: objects.Code, modules: Sequence[Module], program: bytes = b"") -> Image:
    """The interpreter must export `start`. It finds `program` through its desk."""
    script = _SCRIPT.format(
        code=CODE,
        routines=_routines(),
        program=_words(program),
        own_constants="" if interpreter.facts.shares_constants else _CONSTANTS,
        shared_constants=_CONSTANTS if interpreter.facts.shares_constants else "",
        description=_words(describe(interpreter.facts, modules)),
        host=HOST_DATA,
        shared=SHARED_CONSTANTS,
    )
    inputs = {
        "image.ld": script.encode(),
        "interpreter.o": interpreter.content,
        "library.o": objects.c_library(),
    }
    command = [find_linker().path, "--gc-sections", "--relax-gp", "--nmagic", "-O2", "-o", "out"]
    command += ["--discard-locals", "-T", "image.ld", "interpreter.o", "library.o"]
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        for name, content in inputs.items():
            Path(folder, name).write_bytes(content)
        outcome = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if outcome.returncode:
            raise CompileError(f"the image cannot be linked:\n{outcome.stderr.strip()}")
        linked = Elf(Path(folder, "out").read_bytes())
    # lld gives an address only to a section that is loaded.
    return Image(linked.without_loading(".ipupyc.host"), modules[0].path)


def _words(data: bytes) -> str:
    """Data, as a linker script spells it."""
    padded = data + bytes(-len(data) % 4)
    return " ".join(f"LONG({word:#x})" for (word,) in struct.iter_unpack("<I", padded))


def _routines() -> str:
    return "\n    ".join(
        " ".join([*(f"{name} = .;" for name in names), _words(encoded(words))])
        for names, words in image_routines()
    )
