"""Instructions for the `import` statement."""

from __future__ import annotations

from typing import cast

from ..importing import import_all_names, import_member, import_statement
from ..values import Value
from .frames import Frame
from .opcodes import Constant, Count, Register, Target, opcode


@opcode
def import_name(
    frame: Frame, result: Target, name: Constant, from_list: Constant, level: Count
) -> None:
    """Import a module. With no from-list, the result is its top-level package."""
    frame[result] = import_statement(
        frame.name(name), frame.function.linkage.globals, frame.constant(from_list), level
    )


@opcode
def import_from(frame: Frame, result: Target, module: Register, name: Constant) -> None:
    """Load a name from a module that was just imported."""
    frame[result] = import_member(frame[module], frame.name(name))


@opcode
def import_star(frame: Frame, module: Register) -> None:
    """Copy a module's public names to the globals."""
    import_all_names(frame[module], cast(Value, frame.namespace))
