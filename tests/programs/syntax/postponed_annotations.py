"""A docstring may come before the import."""

from __future__ import annotations


def function(a: Missing, *b: list[int] | None, c: "quoted" = 1) -> dict[str, tuple[int, ...]]:
    pass


class Node:
    next: Node | None = None
    size: 1 + 2


total: undefined.name[1:2]
print(__doc__, function.__annotations__, Node.__annotations__, __annotations__, sep="\n")
