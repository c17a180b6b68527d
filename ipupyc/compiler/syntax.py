"""The parser and its tree: CPython's on the host, and the tile library's on a tile."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING or sys.platform != "ipupyc":
    import ast

    from ipupyc.cpython import add_to_recursion_limit, parse

    # CPython's parser reports the end of its own stack as a lack of memory.
    PARSER_OVERFLOWS: tuple[type[Exception], ...] = (RecursionError, MemoryError)
else:
    import _ast as ast  # Far smaller than `ast`, and no program's module can hide it.

    PARSER_OVERFLOWS = (RecursionError,)
    parse = ast.parse

    def add_to_recursion_limit(frames: int) -> None:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)


__all__ = ["PARSER_OVERFLOWS", "add_to_recursion_limit", "ast", "normal_name", "parse"]


def normal_name(name: str) -> str:
    """A name as the parser would give it."""
    tree = parse(name, "", "eval")
    return tree.body.id if isinstance(tree.body, ast.Name) else name
