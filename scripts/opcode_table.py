"""Prints ipupyc/bytecode/opcodes.py, as the interpreter's handlers now declare it."""

from ipupyc.lower.loader import Loader
from ipupyc.paths import RUNTIME

HEADER = '''\
"""The instruction set: the kinds of each opcode's operands. An opcode's number is its position.

Generated from the handlers in runtime/vm/interpreter by `make opcodes`.
"""

# ruff: noqa: E501
# fmt: off
OPERAND_KINDS: dict[str, tuple[str, ...]] = {'''


def main() -> None:
    loader = Loader(RUNTIME)
    loader.load([f"vm.interpreter.{path.stem}" for path in RUNTIME.glob("vm/interpreter/[!_]*.py")])
    print(HEADER)
    opcodes = loader.sources["vm.interpreter.opcodes"].lookup("all_opcodes")()
    for each in opcodes:
        kinds = tuple(kind.name for kind in each.operands.values())
        entry = f"{each.name!r}: {kinds!r},".replace("'", '"')
        print(f"    {entry}  # ({', '.join(each.operands)}) {each.doc}")
    stops = ", ".join(f'"{each.name}"' for each in opcodes if not each.falls_through)
    print(f"}}\n\n# These never go on to the instruction after them.\nSTOPS = {{{stops}}}")


if __name__ == "__main__":
    main()
