"""Each opcode's operands as data, for code that walks instructions without executing them."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from ipupyc.lower.subset import Embedded, Inline, Ptr, Struct, later, table, u8

from .opcodes import all_opcodes

_MOST_OPERANDS = 6


class Role(IntEnum):
    END = 0
    READ = 1
    WRITTEN = 2
    RUN_READ = 3
    RUN_WRITTEN = 4
    LABEL = 5
    SMALL = 6
    OTHER = 7


_ROLES = {
    "Register": Role.READ,
    "Update": Role.READ,
    "Target": Role.WRITTEN,
    "Run": Role.RUN_READ,
    "Targets": Role.RUN_WRITTEN,
    "Label": Role.LABEL,
    "Small": Role.SMALL,
}


class Format(Struct):
    falls_through: bool
    is_call: bool
    roles: Annotated[Ptr[u8], Inline(_MOST_OPERANDS + 1)]

    def operands(self, is_wide: bool) -> Iterator[tuple[int, int]]:
        """The role of each operand, and its size in bytes."""
        roles = self.roles
        while (role := roles[0]) != Role.END:
            roles += 1
            yield role, 4 if is_wide else 2 if role == Role.LABEL else 1


def _formats(_: object) -> list[dict[str, object]]:
    return [
        {
            "falls_through": each.falls_through,
            "is_call": each.name.startswith("call"),
            "roles": [_ROLES.get(kind.name, Role.OTHER) for kind in each.operands.values()],
        }
        for each in all_opcodes()
    ]


FORMATS: Ptr[Format] = table(Embedded[Format], later(_formats), "instruction formats")
