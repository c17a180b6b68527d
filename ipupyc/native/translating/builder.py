"""The translator's first layer: nodes, variables and exits.

An exit describes the variables as they were after the last side effect. A check that fails any time
before the next one can use it, since doing again what changed nothing is harmless.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from ipupyc.protocol.native import WORTHWHILE_LAPS, Action

from .. import ssa
from ..guessing.contexts import Context
from ..instructions import Instruction, Variable
from ..routines import Routine
from ..ssa import I1, I64, Exit, Mobility, Node, constant
from .held import Boxed, Formula, Held, Recipe, Walk, form_of

if TYPE_CHECKING:
    from .program import Program

Key = tuple[int, Variable]  # An activation's depth, and one of its variables.
Variables = dict[Key, Held]

# Negative registers are the translator's own. They are always live, and no exit hands them back.
LAPS: Key = (0, -1)  # How often the outermost loop has gone round.
RESULT = -2  # A value that is being worked out along several paths.
TOTAL = -3  # A generator expression's sum so far.

NO_REGISTERS, ALL_REGISTERS = 0, -1  # As sets of those that are live.


class Unsupported(Exception):
    """Native code cannot do this. The message says what, in words for the user."""


class Purity(Enum):
    """What a callee may change."""

    ANY = 0
    PURE = 1  # Nothing.
    INITIALISER = 2  # Only the new instance that it is given.
    # Nothing, and it is a generator expression that one of these builtins runs:
    SUM = 3
    ANY_OF = 4
    ALL_OF = 5


def result_register(call: Instruction) -> int:
    """A negative one is for a result that nothing reads."""
    return call.outputs[0] if call.outputs else RESULT


class Remark(NamedTuple):
    routine: Routine
    line: int
    text: str  # What the code does there, such as "calls print()".


@dataclass(eq=False)
class Activation:
    """The function being translated, or one that has been inlined into it."""

    context: Context
    function: Node
    caller: Activation | None = None
    call: Instruction | None = None  # In the caller.
    is_atomic: bool = False  # It has no side effects, so every exit can be from before its call.
    purity: Purity = Purity.ANY

    def __post_init__(self) -> None:
        self.depth: int = 0 if self.caller is None else self.caller.depth + 1

    @property
    def routine(self) -> Routine:
        return self.context.routine

    def outwards(self) -> Iterator[Activation]:
        yield self
        if self.caller is not None:
            yield from self.caller.outwards()


@dataclass
class Edge:
    """A path that has been followed as far as an offset, and put aside."""

    block: ssa.Block
    variables: Variables
    exit: Exit | None
    offset: int


class Builder:
    activation: Activation
    instruction: Instruction
    work_per_lap = WORTHWHILE_LAPS
    headroom: Node | None = None  # How deep calls may go, in a function that has no frame.

    def __init__(self, program: Program, function: ssa.Function) -> None:
        self.program = program
        self.function = function
        self.frame = Node("parameter", I64, detail="frame")
        self.promoted: dict[str, int] = {}  # The globals that are held, and a site of each.
        self.leaks: list[Remark] = []  # Where it gives up.
        self.tally: dict[str, float] = defaultdict(float)  # Of a lap's instructions, by their kind.
        self.weight = 1.0  # What the current instruction counts for.
        self.block: ssa.Block | None = function.entry  # None where no path comes.
        self.variables: Variables = {}
        self.exit: Exit | None = None
        self.offset = 0  # Where the interpreter would go on, with the variables as they now are.

    # Nodes

    def emit(self, node: Node) -> Node:
        assert self.block is not None
        return self.block.add(node)

    def compute(self, operation: str, type: str, *operands: Node | int) -> Node:
        return self.emit(Node(operation, type, _nodes(operands)))

    def test(self, predicate: str, left: Node, right: Node | int) -> Node:
        return self.compute(
            f"{'icmp' if left.type in (I64, I1) else 'fcmp'} {predicate}", I1, left, right
        )

    def select(self, condition: Node, if_true: Node, if_false: Node) -> Node:
        return self.compute("select", if_true.type, condition, if_true, if_false)

    def primitive(
        self,
        name: str,
        *operands: Node | int,
        mobility: Mobility = Mobility.SAFE,
        reads: str = "",
        writes: str = "",
    ) -> Node:
        primitive = self.program.primitives[name]
        node = primitive.node(*_nodes(operands))
        node.mobility = mobility
        if reads:
            node.reads += (reads,)
        if writes:
            node.writes += (writes,)
        if primitive.can_fail:
            node.exit = self.current_exit()
        return self.emit(node)

    def require(self, condition: Node, mobility: Mobility = Mobility.SAFE) -> None:
        if not condition.constant:
            self.primitive("require", condition, mobility=mobility)

    def link(self, target: Routine | str) -> Node:
        """A routine's code, or the builtin with a dotted name."""
        return self.program.links.setdefault(target, Node("link", I64, detail=target))

    # Variables

    def key(self, variable: Variable) -> Key:
        return self.activation.depth, variable

    @property
    def has_frame(self) -> bool:
        return self.function.has_frame and self.activation.depth == 0

    def keeps_alive(self, key: Key, held: Held) -> bool:
        """A named variable of a real frame holds on to an object, though it is not read again."""
        depth, variable = key
        *_, root = self.activation.outwards()
        is_named = isinstance(variable, int) and 0 <= variable < root.routine.code.variable_count
        return self.function.has_frame and depth == 0 and is_named and form_of(held) is Boxed

    def needed(self, live: int) -> Variables:
        """The variables that matter, where these are the current activation's live registers."""
        return {
            (depth, variable): held
            for (depth, variable), held in self.variables.items()
            if depth < self.activation.depth
            or isinstance(variable, str)
            or variable < 0
            or live >> variable & 1
            or self.keeps_alive((depth, variable), held)
            or (isinstance(held, Walk) and held.cursors)
        }

    @property
    def live(self) -> int:
        return self.activation.routine.at[self.offset].live_before

    # Exits

    def current_exit(self) -> Exit:
        if self.exit is None:
            self.exit = self.describe(
                self.live, Action.RESUME, self.activation.routine.at[self.offset]
            )
        return self.exit

    def describe(self, live: int, ending: Action, instruction: Instruction) -> Exit:
        """An exit that rebuilds a frame for each activation, the innermost at an instruction."""
        recipe, variables = Recipe(), self.needed(live)
        if LAPS in variables:
            recipe.add(Action.LAPS, self.work_per_lap, *variables[LAPS].parts)
        activations = [*self.activation.outwards()][::-1]
        calls = [each.call for each in activations if each.call is not None]
        for activation, stop in zip(activations, [*calls, instruction], strict=True):
            action = ending if activation is self.activation else Action.CALLING
            if activation.depth or not self.function.has_frame:
                recipe.add(Action.OBJECT, activation.function)
                recipe.add(Action.BEGIN)
            # This comes first, or the collector might take a register that is being set for dead.
            recipe.add(Action.AT, stop.end - 1 if action == Action.CALLING else stop.offset)
            for (depth, variable), held in variables.items():
                if depth != activation.depth:
                    continue
                assert not isinstance(held, Formula)
                if isinstance(variable, str):
                    recipe.assign(held, Action.TO_GLOBAL, self.promoted[variable])
                elif variable >= 0:
                    recipe.assign(held, Action.TO_REGISTER, variable)
            if action == Action.CALLING:
                recipe.add(action, result_register(stop))
            else:
                recipe.add(action)
        recipe.add(Action.END)
        return recipe.exit

    def end_block(self, end: ssa.Jump | ssa.Branch | ssa.Return | Exit) -> None:
        assert self.block is not None
        self.block.end, self.block = end, None

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """End this path with an exit if it comes to something unsupported."""
        try:
            yield
        except Unsupported as reason:
            if self.block is not None:
                self.leaks.append(
                    Remark(self.activation.routine, self.instruction.line, str(reason))
                )
                self.end_block(self.current_exit())

    # Paths

    def put_aside(self) -> list[Edge]:
        """The current path, if there is one."""
        block, self.block = self.block, None
        return [Edge(block, self.variables, self.exit, self.offset)] if block else []

    def take_up(self, edge: Edge) -> None:
        self.block, self.exit, self.offset = edge.block, edge.exit, edge.offset
        self.variables = edge.variables

    def fork(self, condition: Node) -> Iterator[bool]:
        """Make the path for each outcome the current one in turn."""
        if condition.operation == "constant":
            yield bool(condition.constant)
            return
        edges = [Edge(ssa.Block(), dict(self.variables), self.exit, self.offset) for _ in "tf"]
        self.end_block(ssa.Branch(condition, edges[0].block, edges[1].block))
        for outcome, edge in zip((True, False), edges, strict=True):
            self.take_up(edge)
            yield outcome


def _nodes(operands: tuple[Node | int, ...]) -> list[Node]:
    return [each if isinstance(each, Node) else constant(each) for each in operands]
