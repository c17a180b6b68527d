"""Prints ipupyc/bytecode/opcodes.py, as the interpreter's handlers now declare it."""

import json

from ipupyc.lower.loader import Loader
from ipupyc.paths import RUNTIME

HEADER = '''\
"""The instruction set: (name, operands, flow, doc). An opcode's number is its index.

Flow is "next" if the instruction may fall through, and "stop" if it never does.
Generated from the handlers in runtime/vm/interpreter by `make opcodes`.
"""

# ruff: noqa: E501
# fmt: off
OPCODES = ('''


def main() -> None:
    loader = Loader(RUNTIME)
    loader.load([f"vm.interpreter.{path.stem}" for path in RUNTIME.glob("vm/interpreter/[!_]*.py")])
    print(HEADER)
    for each in loader.sources["vm.interpreter.opcodes"].lookup("all_opcodes")():
        operands = tuple((name, kind.name) for name, kind in each.operands.items())
        flow = "next" if each.falls_through else "stop"
        print(f"    {(each.name, operands, flow)!r}"[:-1].replace("'", '"'), end=", ")
        print(f"{json.dumps(each.doc)}),")
    print(")")


if __name__ == "__main__":
    main()
