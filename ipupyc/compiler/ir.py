"""Instructions as the compiler holds them, before they are assembled.

Operands are symbolic: a Constant is its value, a Child is its Code, and a Site is a tuple of the
name and whatever else tells its cache from others. Each instruction carries its own line, catcher
and handled exception, so passes can move or drop it and the side tables still come out right.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Marks the register of a comprehension's variable as holding nothing of use. It becomes `unbind`
# if the program could tell, and disappears otherwise.
FORGET = "forget"


class Instruction:
    __slots__ = ("catcher", "handling", "line", "name", "operands", "target")

    def __init__(
        self,
        name: str,
        operands: tuple[Any, ...] = (),
        target: Label | None = None,
        line: int = 0,
        catcher: Catcher | None = None,
        handling: int | None = None,
    ) -> None:
        self.name = name
        self.operands = operands  # all but the Label, which always comes last
        self.target = target
        self.line = line
        self.catcher = catcher  # where an exception goes
        self.handling = handling  # the register of the exception being handled


class Label(Instruction):
    """A place in the list of instructions. It takes no bytes."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__("label")


class Catcher(Label):
    """A place where execution goes on after an exception, which it finds in a register."""

    __slots__ = ("register",)

    def __init__(self, register: int) -> None:
        super().__init__()
        self.register = register
