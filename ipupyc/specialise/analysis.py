"""Finds what one program can make the VM do.

The VM's own code is run on sets of values. Only a few of its functions are not simply run but
*modelled*, and they are all here: those that make an object or a frame out of raw memory, and
those whose answer is looked up while building.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from ipupyc.lower.subset import Static

from .atoms import ANYTHING, DOUBLE, EITHER, NOTHING, ONE, ZERO, Address, Atoms, Known, merge, only
from .evaluation import Context, Evaluator
from .frames import Flow, Header, Step
from .linked import BeyondAnalysisError, Instruction, Linked
from .lowering import LazyProgram
from .regions import IN_WINDOW, Block, Cell
from .routines import Routine

_FRAME, _RESUMABLE = "vm.interpreter.frames:Frame", "vm.objects.generator:Resumable"
_VALUE_BYTES = 8
_MOST_COPIED_APART = 12
# The exceptions that end a run with no more than their arguments for a message.
_PLAINLY_WORDED = frozenset(
    f"{name}Error"
    for name in """Arithmetic Assertion Attribute Buffer FloatingPoint Index Key Lookup Memory Name
    NotImplemented Overflow Recursion Runtime System Type UnboundLocal Unicode Value
    ZeroDivision""".split()
) | {"Exception", "StopIteration"}


class Analysis(Evaluator):
    def __init__(self, program: LazyProgram, linked: Linked) -> None:
        super().__init__(program)
        self.linked = linked
        self._linking = self._named("small.linking")
        self._flows: dict[int, Flow] = {}
        self.first_calls: dict[int, Instruction | None] = {}  # Of each code.
        self.executed: list[Instruction] = []
        self._blocks: dict[object, Atoms] = {}
        self._members: dict[object, Atoms] = {}
        self._ambient: Atoms = NOTHING
        self._raised_anywhere: frozenset[str] = frozenset()
        self._interpreters: dict[Context, None] = {}  # Those that run a frame.
        self.kept_whole = [program.name_of(self._linking.search)]
        models = {
            "vm.values:make_float": partial(self._giving, only(DOUBLE)),
            "vm.memory.heap:move_values": self._move_values,
            "vm.memory.heap:clear_values": self._clear_values,
            "vm.interpreter.frames:push_frame": self.run_raw,
            "vm.interpreter.frames:Frame.begin": self._begin_frame,
            "vm.interpreter.frames:Frame.clear_registers": partial(self._giving, ONE),
            "metal.window:desk": partial(self._giving, IN_WINDOW),
            "metal.window:await_answer": self.run_raw,
            "small.start:lay_out_heap": self._on_anything,
            "small.memory:allocate": self._allocate,
            "small.memory:try_allocate": partial(self._allocate, may_fail=True),
            "small.loop:interpret": self._interpret,
            "small.loop:step": lambda *_: ANYTHING,
            "small.loop:is_taken": self._note_jump,
            "small.generators:new_generator": self._new_generator,
            "small.failing:fail": self._fail,
            "small.linking:search": lambda *_: ANYTHING,
            "small.linking:named_member": self._member,
            "small.linking:numbered_member": self._member,
            "small.linking:static_module": self._member,
            "small.verdicts:on_any_tile": self._on_any_tile,
            "small.verdicts:needs_whole_interpreter": self._give_up,
        }
        self.models = {self._named(name): model for name, model in models.items()}  # type: ignore[misc]

    def _named(self, name: str) -> Any:
        module, _, path = name.partition(":")
        found = self.program.loader.sources[module].module
        for part in filter(None, path.split(".")):
            found = getattr(found, part)
        return found

    def _routine_of(self, name: str) -> Routine:
        routine = self.routine(self.program.name_of(self._named(name)))
        assert routine is not None
        return routine

    def _address_of(self, thing: Any, annotation: Any) -> Atoms:
        """What is known of a build-time value."""
        wanted = self.program.types.resolve(annotation)
        literal = self.program.data.literal(thing, wanted)
        if "@" not in literal:
            return only(int(literal))
        return self.symbols.address_of(literal[literal.index("@") : literal.rindex('"') + 1])

    def _static_at(self, pointer: Atoms, what: str) -> Any:
        (atom,) = pointer if len(pointer) == 1 else (None,)
        if not isinstance(atom, Address) or not atom.region.is_one_object:
            raise BeyondAnalysisError(f"this has {what} that is known only when it runs")
        return self.program.static(atom.region.name)

    def complete(self) -> None:
        self._ambient = self._address_of(
            self._named("small.start:_TILE"), self._named("vm.tile:Tile")
        )
        (absent,) = self._address_of(self._linking.ABSENT, self._linking.ABSENT.annotation)
        assert isinstance(absent, Address)
        self.forbidden = absent.region
        self.enter(self._routine_of("small.start:start"), (), None)
        while True:
            unsettled = next((f.unsettled for f in self._flows.values() if f.unsettled), None)
            if unsettled:
                del unsettled[carry_on := next(iter(unsettled))]
                carry_on()
            elif self.pending:
                self.settle()
            else:
                return

    # Simple models

    def _on_anything(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        return self.run_raw(caller, routine, [arguments[0], *[ANYTHING] * (len(arguments) - 1)])

    def _giving(
        self, result: Atoms, caller: Context, routine: Routine, arguments: list[Known]
    ) -> Known:
        self._on_anything(caller, routine, arguments)
        return result

    def _on_any_tile(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        """Both answers, or a branch for False would be missed when the flag is found to be set."""
        self._on_anything(caller, routine, arguments)
        return ZERO if arguments[1] == ZERO else ZERO | ONE

    def _give_up(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        raise BeyondAnalysisError(self._static_at(arguments[1], "a reason").decode())

    def _fail(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        types = [self._static_at(only(each), "an exception") for each in arguments[1] - ZERO]
        names = frozenset(each.content["qualified_name"] for each in types)
        if unusual := names - _PLAINLY_WORDED:
            raise BeyondAnalysisError(f"this may raise {min(unusual)}")
        self.note_raised(caller, names)
        if not names <= self._raised_anywhere:
            self._raised_anywhere |= names
            for interpreter in list(self._interpreters):
                self.note_raised(interpreter, names)
        return self._on_anything(caller, routine, arguments)

    # Objects

    def _allocate(
        self, caller: Context, routine: Routine, arguments: list[Known], may_fail: bool = False
    ) -> Known:
        self._on_anything(caller, routine, arguments)
        if caller.is_raw:
            return ANYTHING
        if not caller.routine.allocates:
            self.note_allocation(caller.routine)
        made = ZERO if may_fail else NOTHING
        for shape in map(only, arguments[1] - ZERO):
            if (key := (shape, caller.site)) not in self._blocks:
                static = self._static_at(shape, "a type")
                kind = static.content["kind"].compute(self.program.types)
                tail = self.symbols.tail_of(self._named("vm.image.types:object_structs")()[kind])
                self._blocks[key] = only(Address(Block(static.name, tail, shape)))
            made |= self._blocks[key]
        return made

    def _indexes(self, counts: Atoms) -> list[Atoms]:
        """The indexes of so many values: each for itself, if they are few."""
        few = [count for count in counts if isinstance(count, int) and count <= _MOST_COPIED_APART]
        return list(map(only, range(max(few)))) if len(few) == len(counts) else [ANYTHING]

    def _move_values(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        _, target, source, counts = arguments
        call = next(
            s for each in routine.stretches.values() for s in each.statements if s.action == "call"
        )
        for index in self._indexes(counts):
            values = self.load(caller, call, self.index(source, index, _VALUE_BYTES), _VALUE_BYTES)
            self.store(caller, self.index(target, index, _VALUE_BYTES), values, _VALUE_BYTES)
        return self._giving(ONE, caller, routine, arguments)

    def _clear_values(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        self.store(caller, self.index(arguments[1], ANYTHING, _VALUE_BYTES), ZERO, _VALUE_BYTES)
        return self._giving(ONE, caller, routine, arguments)

    def _member(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        """Look a name up while building, and note that the image will need the row."""
        self._on_anything(caller, routine, arguments)
        *owners, keys = arguments[1:]
        found = NOTHING
        for owner in map(only, owners[0] - ZERO) if owners else [None]:
            for key in map(only, keys - ZERO if routine.parameters[-1][0] == "ptr" else keys):
                if (owner, key) not in self._members:
                    self._members[owner, key] = self._find_member(owner, key)
                found = merge(found, self._members[owner, key])
        return found

    def _find_member(self, owner: Atoms | None, key: Atoms) -> Atoms:
        (atom,) = key
        strings = self._named("vm.image.objects:STRINGS")
        wanted: Any = atom
        if not isinstance(atom, int):
            string = self._static_at(key, "a name")
            wanted = next(text for text, static in strings.items() if static is string)
        holder = None if owner is None else self._static_at(owner, "a type")
        value = self._linking.find_member(holder, wanted)
        return ZERO if value is None else self._address_of(value, self._named("vm.values:Value"))

    # Frames

    def _flow(self, index: int) -> Flow:
        if index not in self._flows:
            code, listing = self.linked.codes[index], self.linked.listings[index]
            registers, pc = (self._field(_FRAME, name).offset for name in ("registers", "pc"))
            header = Header(code.name, registers, pc)
            counts = len(code.parameters), code.register_count
            none = self._value("vm.objects.singletons:NONE")
            self._flows[index] = Flow(header, listing, counts, self._execute, none)
        return self._flows[index]

    def _field(self, struct: str, name: str) -> Cell:
        """One that holds a pointer."""
        types = self.program.types
        return Cell(types.layout(self._named(struct)).fields[name].offset, 0, types.word_bytes)

    def _value(self, name: str) -> Atoms:
        return self._address_of(self._named(name), self._named("vm.values:Value"))

    def _begin_frame(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        ambient, outer, functions, _, room = arguments
        cell, frames = self._field("vm.objects.function:Function", "code"), NOTHING
        for function in self.addresses(caller, functions, may_be_raw=False):
            for code in function.region.read(cell, caller.run_again) - ZERO:
                flow = self._flow(index := self._static_at(only(code), "a code").content["index"])
                self.first_calls.setdefault(index, caller.site)
                given = [ambient, outer, only(function), only(Address(flow.entry)), ANYTHING]
                frames = merge(frames, self.run_raw(caller, routine, given))
        return frames

    def _new_generator(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        self._on_anything(caller, routine, arguments)
        step = _step_at(arguments[1])
        resumed = self._flows[step.instruction.code].resumed
        for cell in self._field(_FRAME, "code"), self._field(_FRAME, "function"):
            resumed.write(cell, step.read(cell, caller.run_again))
        start = -self._field(_RESUMABLE, "frame").offset
        shape = self._field(_RESUMABLE, "shape")._replace(offset=start)
        resumed.write(shape, self._value("vm.objects.generator:Generator.TYPE"))
        resumed.write(Cell(start + self._field(_RESUMABLE, "state").offset, 0, 1), ZERO)
        return only(Address(resumed, start))

    def _note_jump(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        step, flags = _step_at(arguments[1]), arguments[2] if arguments[2] <= EITHER else EITHER
        if not flags <= step.jumps:
            step.jumps |= flags
            step.on_write()
        return self._giving(flags, caller, routine, arguments)

    def _interpret(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        """The frame's steps are followed by its `Flow`. It may raise what any step may."""
        self._interpreters[caller] = None
        self.note_raised(caller, self._raised_anywhere)
        return self._giving(ONE, caller, routine, arguments)

    def _execute(self, step: Step) -> None:
        self.linked.check(instruction := step.instruction)
        self.executed.append(instruction)
        bytecode: Static = self._linking.code_object(instruction.code).content["instructions"]
        (start,) = self._address_of(bytecode, bytecode.annotation)
        assert isinstance(start, Address)
        arguments = (
            self._ambient,
            only(Address(step)),
            only(start._replace(offset=instruction.offset)),
        )
        context = self.enter(self._routine_of("small.loop:step"), arguments, instruction)

        def note_result() -> None:
            if context.result and not step.is_completed:
                step.is_completed = True
                step.on_write()

        context.callers[note_result] = None
        note_result()


def _step_at(frame: Atoms) -> Step:
    (address,) = frame
    assert isinstance(address, Address) and isinstance(address.region, Step)
    return address.region
