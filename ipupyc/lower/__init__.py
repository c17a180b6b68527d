"""Lowers the systems subset, the typed Python that the runtime is written in, to LLVM IR.

docs/subset.md is the manual. `subset` is the vocabulary that programs import; `loader` runs their
top level; `program` drives the rest. A function's body passes through four layers, each a subclass
of the one before: `body`, `expressions`, `calls`, `statements`.
"""

from .machine import emit_object
from .partition import partition
from .primitives import lift_primitives
from .program import lower_program

__all__ = ["emit_object", "lift_primitives", "lower_program", "partition"]
