"""Bytecode as the native tier reads it: each family of opcodes is one operation.

Operands come from the opcode table, so an opcode that nothing here knows is still understood well
enough to be left to the interpreter.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from ipupyc.bytecode import Code
from ipupyc.bytecode.instructions import OPERAND_KINDS, STOPS, read_instructions

# In the order of the VM's `Relation`.
RELATIONS = ("less", "less_equal", "equal", "not_equal", "greater", "greater_equal")
_COMPARISONS = (*RELATIONS, "is", "is_not", "in", "not_in")
_OPPOSITES = {"is_not": "is", "not_in": "in", "not_none": "none", "false": "true"}

_ARITHMETIC = re.compile(
    r"(inplace_)?(add|subtract|multiply|true_divide|floor_divide|modulo|power"
    r"|bit_and|bit_or|bit_xor|shift_left|shift_right)(?:_constant|_small)?"
)
_BRANCH = re.compile(r"jump_(if|unless)_(?!matches)(\w+?)(?:_constant)?")
_CALL = re.compile(r"call(_method)?(_\d|_keywords)?")
_SYNONYMS = {
    "load_constant": "move",
    "load_small": "move",
    "load_none": "move",
    "get_item_constant": "get_item",
    "unpack_pair": "unpack",
    "return_value": "return",
    "return_none": "return",
}

Variable = int | str  # A register, or a global's name.


@dataclass(frozen=True)
class Literal:
    value: object
    index: int | None = None  # Among the code's constants, if it is one.


@dataclass(eq=False)
class Instruction:
    offset: int
    end: int
    first_byte: int
    line: int
    operation: str
    falls_through: bool
    inputs: list[int | Literal] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)  # One that may jump writes only if it does.
    target: int | None = None
    site: int = -1
    name: str = ""  # The site's.
    number: int = 0  # An operand that is a count or a code's index.
    variant: str = ""  # Which operator, or which test.
    sense: bool = True  # The test's outcome that gives True, or jumps.
    is_in_place: bool = False
    keywords: tuple[str, ...] = ()  # The names of a call's last arguments.
    has_receiver: bool = False  # A call's first argument is from `load_method`, and may be empty.
    # Sets of registers, a bit for each:
    live_before: int = 0
    live_across: int = 0  # Those whose present values are read after this, or if it raises.

    @property
    def registers_read(self) -> list[int]:
        return [each for each in self.inputs if isinstance(each, int)]

    @property
    def reads(self) -> list[Variable]:
        return [self.name] if self.operation == "load_global" else [*self.registers_read]

    @property
    def writes(self) -> list[Variable]:
        return [self.name] if self.operation == "store_global" else [*self.outputs]

    def literal(self, index: int) -> object:
        operand = self.inputs[index]
        assert isinstance(operand, Literal)
        return operand.value


def read_code(code: Code) -> list[Instruction]:
    raw = read_instructions(code.instructions)
    ends = [offset for offset, _, _ in raw[1:]] + [len(code.instructions)]
    starts = [offset for offset, _ in code.lines]
    methods: list[list[int]] = []  # The registers of each that has been loaded and not yet called.
    found = []
    for (offset, name, operands), end in zip(raw, ends, strict=True):
        index = bisect_right(starts, offset)
        line = code.lines[index - 1][1] if index else code.first_line
        made = Instruction(offset, end, code.instructions[offset], line, name, name not in STOPS)
        _read_operands(made, code, operands)
        _classify(made)
        if name in ("load_method", "load_super_method"):
            methods.append(made.outputs)
        elif made.operation == "call" and methods[-1:] == [made.registers_read[:2]]:
            made.has_receiver = True
            methods.pop()
        found.append(made)
    return found


def _read_operands(made: Instruction, code: Code, operands: list[int]) -> None:
    for index, kind in enumerate(OPERAND_KINDS[made.operation]):
        operand = operands[index]
        if kind in ("Register", "Update"):
            made.inputs.append(operand)
        if kind in ("Target", "Update"):
            made.outputs.append(operand)
        if kind == "Run":
            made.inputs += range(operand, operand + operands[index + 1])
        elif kind == "Targets":
            made.outputs += range(operand, operand + operands[index + 1])
        elif kind == "Constant":
            made.inputs.append(Literal(code.constants[operand], operand))
        elif kind == "Small":
            made.inputs.append(Literal(operand))
        elif kind == "Site":
            made.site, made.name = operand, code.sites[operand]
        elif kind == "Label":
            made.target = operand
        elif kind == "Child" or (kind == "Count" and made.operation != "make_function"):
            made.number = operand


def _classify(made: Instruction) -> None:
    name = made.operation
    made.operation = _SYNONYMS.get(name, name)
    if name in ("load_none", "return_none"):
        made.inputs.append(Literal(None))
    elif found := _ARITHMETIC.fullmatch(name):
        made.operation, made.is_in_place, made.variant = "arithmetic", bool(found[1]), found[2]
    elif found := _BRANCH.fullmatch(name):
        made.operation = "branch"
        _name_test(made, found[2], found[1] == "if")
    elif name == "compare":
        _name_test(made, _COMPARISONS[made.number], True)
    elif name == "logical_not":
        made.operation = "compare"
        _name_test(made, "true", False)
    elif _CALL.fullmatch(name):
        made.operation = "call"
        if name == "call_keywords":
            names = made.literal(-1)
            assert isinstance(names, tuple)
            made.keywords, made.inputs = names, made.inputs[:-1]


def _name_test(made: Instruction, test: str, sense: bool) -> None:
    made.variant, made.sense = _OPPOSITES.get(test, test), sense != (test in _OPPOSITES)
    if made.variant == "none":
        made.variant = "is"
        made.inputs.append(Literal(None))
