"""The object file of an interpreter that is cut down to one program."""

from __future__ import annotations

from functools import partial

from ipupyc.metal import objects
from ipupyc.metal.objects import Code, Facts
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import digest

_LEAST_STACK_BYTES, _STACK_MARGIN_BYTES, _LEAST_ARENA_BYTES = 2560, 1024, 2048


def specialised_interpreter(unit: bytes, is_checked: bool) -> Code:
    """If the program needs the whole interpreter, this is empty, and its facts say why."""
    name = digest(fingerprint.of_specialiser(), unit, str(is_checked))
    return objects.cached(
        name, partial(_compile, unit, is_checked), "an interpreter for this program"
    )


def _compile(unit: bytes, is_checked: bool) -> Code:
    from ipupyc.bytecode.decoder import decode
    from ipupyc.lower.machine import RISCV32, emit_object
    from ipupyc.specialise import BeyondAnalysisError, Linked, specialise

    try:
        linked = Linked(decode(unit), is_checked)
        made = specialise(linked, objects.load_vm(), RISCV32)
    except BeyondAnalysisError as error:
        return Code(b"", Facts({}, obstacle=(error.line or 1, str(error))))
    facts = Facts(
        objects.offsets_in(made.program),
        _LEAST_STACK_BYTES,
        _STACK_MARGIN_BYTES,
        _LEAST_ARENA_BYTES,
        first_lines=made.lines,
        opcodes=linked.first_lines(),
    )
    return Code(emit_object(made.ir, machine=RISCV32), facts)
