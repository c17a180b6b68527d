"""Compiles Python 3.11 to bytecode.

    syntax.py       chooses the parser: CPython's, or the tile's own
    source.py       parses, and points errors at the author's text
    scopes.py       decides where each name lives
    emitter.py      the base of the code generator, which these extend in turn:
                    expressions, displays, calls, targets, comprehensions, patterns,
                    statements, exceptions, definitions
    assignment.py   removes the checks of locals that are certainly bound
    flow.py         straightens jumps and removes dead code
    assembler.py    turns instructions into bytes and side tables
    remarks.py      leaves out docstrings and annotations, for the compiler's own units

This package also runs on tiles, so it is plain Python with few imports. Its output depends on
nothing but its input: it never iterates over a set.
"""

from ipupyc.compiler.driver import compile_block, compile_module

__all__ = ["compile_block", "compile_module"]
