"""The parser and its tree: CPython's on the host, and the tile library's on a tile."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING or sys.platform != "ipupyc":
    import ast

    # CPython's parser reports the end of its own stack as a lack of memory.
    PARSER_OVERFLOWS: tuple[type[Exception], ...] = (RecursionError, MemoryError)
else:
    import _ast as ast  # Far smaller than `ast`, and no program's module can hide it.

    PARSER_OVERFLOWS = (RecursionError,)

__all__ = ["PARSER_OVERFLOWS", "ast", "normal_name"]


def normal_name(name: str) -> str:
    """A name as the parser would give it."""
    tree = ast.parse(name, "", "eval")
    return tree.body.id if isinstance(tree.body, ast.Name) else name
