"""The object file of an interpreter that is cut down to one program."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ipupyc.metal import objects
from ipupyc.metal.objects import Code, Facts
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import digest
from ipupyc.toolchain.description import Module

_LEAST_STACK_BYTES, _STACK_MARGIN_BYTES, _LEAST_ARENA_BYTES = 2560, 1024, 2048


def specialised_interpreter(modules: Sequence[Module], is_checked: bool) -> Code:
    """If the program needs the whole interpreter, this is empty, and its facts say why."""
    name = digest(fingerprint.of_specialiser(), repr(modules), str(is_checked))
    return objects.cached(
        name, partial(_compile, modules, is_checked), "an interpreter for this program"
    )


def _compile(modules: Sequence[Module], is_checked: bool) -> Code:
    from ipupyc.lower.machine import RISCV32, emit_object
    from ipupyc.specialise import Obstacle, specialise

    made = specialise(modules, objects.load_vm(), RISCV32, is_checked)
    if isinstance(made, Obstacle):
        return Code(b"", Facts({}, obstacle=made))
    facts = Facts(
        objects.offsets_in(made.program),
        _LEAST_STACK_BYTES,
        _STACK_MARGIN_BYTES,
        _LEAST_ARENA_BYTES,
        first_lines=made.lines,
        opcodes=made.opcodes,
    )
    return Code(emit_object(made.ir, machine=RISCV32), facts)
