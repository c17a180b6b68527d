"""Declares primitives: the operations from which `ipupyc.native` makes its code.

A primitive is written with the VM's own structs and functions, and its IR is inlined wherever it is
used, so native code knows no layout and repeats no rule. One that cannot give the interpreter's
answer *fails*, having changed nothing, and the interpreter takes over. It fails by raising, and as
its result's annotation says:

    tuple[T, bool]    the flag is true
    T | None          the result is None
    Failed            the result is true

`reads` and `writes` name the kinds of memory that it uses, apart from what never changes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ipupyc.lower.subset import inline, traits_of

F = TypeVar("F", bound=Callable[..., Any])

Failed = bool


def primitive(
    name: str = "", *, reads: str = "", writes: str = "", is_unique: bool = False
) -> Callable[[F], F]:
    """A call of a unique primitive is never moved, nor merged with another."""

    def declare(function: F) -> F:
        traits, chosen = traits_of(inline(function)), name or function.__name__
        traits.symbol = f"ipupyc_primitive.{chosen}"
        facts = {
            "result": _kind_of_result(function.__annotations__["return"]),
            "reads": reads,
            "writes": writes,
            "unique": "yes" if is_unique or writes else "",
        }
        traits.attributes += [f'"ipupyc-{key}"="{fact}"' for key, fact in facts.items()]
        # The lowering looks for its roots among each module's globals.
        function.__globals__[traits.symbol] = function
        return function

    return declare


def _kind_of_result(annotation: str) -> str:
    if annotation in ("None", "Failed"):
        return "nothing"
    return "optional" if annotation.endswith("| None") else "value"
