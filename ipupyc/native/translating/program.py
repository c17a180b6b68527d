"""What all the translations of one program share: its guesses, its links and its callees."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from .. import ssa
from ..graphs import Loop
from ..guessing.atoms import NOTHING, Atom, Guess, kinds, variable_kind
from ..guessing.contexts import Context, World
from ..guessing.library import Library
from ..instructions import Instruction
from ..primitives import Primitives
from ..routines import Block, Routine, Source
from ..ssa import I64, Node
from .builder import RESULT, Activation, Purity, Remark
from .builtins import KNOWN_BUILTINS
from .held import FORMS, Boxed, Fresh, Scalar
from .translator import Translator

# Through these a program could see the order in which its globals were made, or read them unseen.
_INTROSPECTION = {"globals", "vars", "locals", "__dict__", "__globals__", "f_globals"}
_REDUCTIONS = (Purity.SUM, Purity.ANY_OF, Purity.ALL_OF)
# A call is a small part of such a function's time, and is not worth compiling its loops twice.
_LONGEST_WITH_NESTED_LOOPS = 70  # Instructions.
_LONGEST_CHAIN = 24  # Of calls. Translating each takes some of the host's own stack.


@dataclass(eq=False)
class Callee:
    """A routine, translated to run with no frame."""

    function: ssa.Function
    parameter_forms: list[type[Scalar]]
    result_form: type[Scalar]
    obstacle: str | None = None  # Why it needs a frame after all.
    size: int = 0
    is_recursive: bool = False
    is_being_translated: bool = False


@dataclass(eq=False)
class Entry:
    """Native code that the interpreter enters at an instruction."""

    context: Context
    offset: int
    function: ssa.Function
    resumptions: set[int] = field(default_factory=set)
    interpreted: list[Remark] = field(default_factory=list)
    leaks: list[Remark] = field(default_factory=list)
    tally: dict[str, float] = field(default_factory=dict)


class Program:
    def __init__(self, world: World, sources: list[Source], primitives: Primitives) -> None:
        self.world = world
        self.primitives = primitives
        self.is_loose = world.allows_single  # Floats may be rounded and reordered.
        self.links: dict[Routine | str, Node] = {}
        self.largest_callee = 0  # In nodes, of those that recur.
        self._guesser = Library(world, Context(sources[0].routines[0], None))
        self._callees: dict[tuple[Context, Purity], Callee] = {}
        self._stack: list[Callee] = []
        self._properties = {
            place[2]
            for place, guess in world.places()
            if isinstance(place, tuple) and place[0] == "member" and "property" in kinds(guess)
        }
        self._may_hold_globals = not any(
            each.name in _INTROSPECTION
            for source in sources
            for routine in source.routines
            for each in routine.instructions
        )

    # Questions about the guesses

    def knows(self, builtin: str) -> bool:
        return builtin in KNOWN_BUILTINS or builtin in self.primitives

    def items_of(self, guess: Guess) -> Guess:
        return self._guesser.items_of(guess)

    def has_property(self, name: str) -> bool:
        return name in self._properties

    def decides_truth(self, atom: Atom) -> bool:
        names = ("__bool__", "__len__") if atom.kind == "instance" else ()
        return any(self._guesser.member(atom.detail, name) for name in names)

    # Entries

    def loop_entry(self, context: Context, loop: Loop[Block]) -> Entry:
        inside = [each for block in loop.blocks for each in block.instructions]
        translator = self._begin_entry(context, inside, f"line {context.routine.line_of(loop)}")
        translator.run_loop(loop)
        return self._entry(translator, loop.header.offset)

    def whole_entry(self, context: Context) -> Entry:
        translator = self._begin_entry(context, context.routine.instructions, "entry")
        translator.run_whole()
        return self._entry(translator, 0)

    def call_entry(self, context: Context) -> Entry:
        """For a function that needs no frame, and that returns somewhere."""
        translator = self._begin_entry(context, [], "entry")
        translator.run_as_call(self.callee(context))
        return self._entry(translator, 0)

    def _begin_entry(
        self, context: Context, instructions: list[Instruction], what: str
    ) -> Translator:
        translator = Translator(self, ssa.Function(f"{context.routine}, {what}", has_frame=True))
        translator.activation = Activation(
            context, translator.primitive("function_of", translator.frame)
        )
        if self._may_hold_globals:
            shared = self._shared_names(context, instructions)
            stores = [each for each in instructions if each.operation == "store_global"]
            stores.sort(key=lambda each: each.offset)
            translator.promoted = {
                each.name: each.site for each in stores if each.name not in shared
            }
        return translator

    def _entry(self, translator: Translator, offset: int) -> Entry:
        found = translator.resumptions, translator.interpreted, translator.leaks, translator.tally
        return Entry(translator.activation.context, offset, translator.function, *found)

    def _shared_names(self, context: Context, instructions: Iterable[Instruction]) -> set[str]:
        """The globals that native code could get at other than as these instructions' own."""
        names: set[str] = set()
        seen: set[Context] = set()
        waiting = [(context, each, False) for each in instructions]
        while waiting:
            owner, instruction, is_callee = waiting.pop()
            guesses = owner.inputs.get(instruction, [])
            if instruction.operation in ("load_global", "store_global"):
                if is_callee:
                    names.add(instruction.name)
            elif instruction.name and guesses and "module" in kinds(guesses[0]):
                names.add(instruction.name)
            for callee in owner.callees.get(instruction, {}).values():
                if callee not in seen and self._may_run_natively(callee):
                    seen.add(callee)
                    waiting += [(callee, each, True) for each in callee.routine.instructions]
        return names

    def _may_run_natively(self, context: Context) -> bool:
        """The others of a cycle may have native calls of one whose obstacle was met later."""
        name = context.routine.code.name
        if name == "<genexpr>" or name.startswith("__"):  # These are judged by their purity.
            return True
        callee = self.callee(context)
        return callee.obstacle is None or callee.is_recursive

    # Callees

    def callee(self, context: Context, purity: Purity = Purity.ANY) -> Callee:
        """One that must be pure is translated only to see that it is, as it is always inlined."""
        if (context, purity) not in self._callees:
            parameters = range(len(context.routine.code.parameters))
            forms = [_passed_as(context.start.get(index, NOTHING)) for index in parameters]
            result = _passed_as(self.world["result", context])
            function = ssa.Function(str(context.routine), has_frame=False, result_type=result.TYPE)
            callee = Callee(function, forms, result, _obstacle(context.routine, purity))
            self._callees[context, purity] = callee
            if len(self._stack) == _LONGEST_CHAIN:
                callee.obstacle = callee.obstacle or "is at the end of a long chain of calls"
            if callee.obstacle is None:
                self._translate(callee, context, purity)
        return self._callees[context, purity]

    def _translate(self, callee: Callee, context: Context, purity: Purity) -> None:
        callee.is_being_translated = True
        callee.obstacle = None if purity is Purity.ANY else "calls itself"
        self._stack.append(callee)
        function, translator = callee.function, Translator(self, callee.function)
        types = [I64, I64, *(form.TYPE for form in callee.parameter_forms)]
        function.parameters = [
            Node("parameter", type, detail=f"p{n}") for n, type in enumerate(types)
        ]
        itself, translator.headroom, *arguments = function.parameters
        translator.activation = Activation(context, itself, is_atomic=purity is not Purity.ANY)
        for index, form in enumerate(callee.parameter_forms):
            is_fresh = purity is Purity.INITIALISER and index == 0
            translator.variables[0, index] = (Fresh if is_fresh else form)(arguments[index])
        if purity in _REDUCTIONS:
            translator.activation.purity, callee.result_form = purity, Boxed
            if walk := translator.open_iterator(arguments[0], context.start[0]):
                translator.variables[0, 0] = replace(walk, cursors=())
        for edge in translator.run_whole():
            translator.take_up(edge)
            with translator.attempt():
                result = translator.convert(edge.variables[0, RESULT], callee.result_form)
                translator.end_block(ssa.Return(*result.parts))
        self._stack.pop()
        callee.is_being_translated = False
        callee.size = sum(1 for _ in function.nodes())
        if callee.is_recursive:
            self.largest_callee = max(self.largest_callee, callee.size)
        callee.obstacle = next((leak.text for leak in translator.leaks), None)

    def note_recursion(self, callee: Callee) -> None:
        for each in self._stack[self._stack.index(callee) :]:
            each.is_recursive = True


def _passed_as(guess: Guess) -> type[Scalar]:
    form = FORMS[variable_kind(guess)]
    return form if issubclass(form, Scalar) else Boxed


def _obstacle(routine: Routine, purity: Purity) -> str | None:
    if not routine.is_plain_function and purity not in _REDUCTIONS:
        return "is a generator" if routine.index else "is a module"
    if routine.code.has_star_args or routine.code.has_star_keywords:
        return "takes any number of arguments"
    # If there is no room to make its frame at an exit, the MemoryError passes its handlers by.
    if purity is Purity.ANY and routine.may_handle_memory_error:
        return "has a finally, or an except that would catch a MemoryError"
    is_long = len(routine.instructions) > _LONGEST_WITH_NESTED_LOOPS
    if is_long and any(loop.children for loop in routine.shape.loops):
        return "is long and has nested loops of its own"
    return None
