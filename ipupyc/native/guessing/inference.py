"""Runs routines abstractly, each again and again until no guess grows."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..instructions import Instruction, Literal
from ..routines import Block, Routine, Source
from .atoms import (
    BOOL,
    INT,
    NOTHING,
    STR,
    UNBOUND,
    UNKNOWN,
    Atom,
    Guess,
    join,
    joined,
    kinds,
    known_int,
    only,
    sole,
)
from .calls import in_order
from .contexts import Context, State, World
from .library import Library, may_export

SPECIAL_NAMES = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "true_divide": "truediv",
    "floor_divide": "floordiv",
    "modulo": "mod",
    "power": "pow",
    "bit_and": "and",
    "bit_or": "or",
    "bit_xor": "xor",
    "shift_left": "lshift",
    "shift_right": "rshift",
}
_FIXED_RESULTS = {
    "format_value": STR,
    "format_with_spec": STR,
    "build_string": STR,
    "compare": BOOL,
    "build_slice": only("slice"),
    "unbind": UNBOUND,
    "invert": INT,
}
# Guesses only grow, so this is never reached unless they take far longer than is worth waiting.
_MOST_RUNS_PER_ROUTINE = 60


def infer(
    world: World, starts: Iterable[tuple[Routine, State]], sources: list[Source]
) -> list[Context]:
    """Give the contexts that the program starts in, and those of routines with no known caller."""
    roots = [world.context_for(routine, start) for routine, start in starts]
    routines = [routine for source in sources for routine in source.routines]
    runs_left = _MOST_RUNS_PER_ROUTINE * len(routines)
    while True:
        while world.waiting and runs_left:
            world.running, runs_left = next(iter(world.waiting)), runs_left - 1
            del world.waiting[world.running]
            _Run(world, world.running).run()
            world.running = None
        routines = [each for each in routines if not world.contexts[each]]
        # Callers tend to be written after what they call.
        uncalled = next((each for each in reversed(routines) if world["made", each]), None)
        if uncalled is None or not runs_left:
            return roots
        start: State = dict.fromkeys(range(len(uncalled.code.parameters)), UNKNOWN)
        if start and (instances := world["owner", uncalled]):
            start[0] = instances
        roots.append(world.context_for(uncalled, start))


class _Run(Library):
    """One pass to a fixed point over a context. A method `on_x` gives operation x's results."""

    state: State

    def run(self) -> None:
        context, routine = self.context, self.context.routine
        start = dict(context.start)
        if routine.is_top_level:
            for name, guess in start.items():
                self.world.add(("global", routine.home, name), guess)
        context.heads, context.callees = {routine.blocks[0]: start}, {}
        self._waiting = {routine.blocks[0]}
        while self._waiting:
            block = min(self._waiting, key=routine.shape.rank.__getitem__)
            self._waiting.remove(block)
            self._run_block(block)

    def _run_block(self, block: Block) -> None:
        self.state = dict(self.context.heads[block])
        self._reach_handlers(block)
        last = block.instructions[-1]
        for instruction in block.instructions:
            if instruction is last and last.target is not None and last.falls_through:
                self._reach(block.successors[0], self.state)
            self._execute(instruction)
        self._reach_handlers(block)
        if block.successors:
            self._reach(block.successors[-1], self.state)

    def _reach_handlers(self, block: Block) -> None:
        for handler in block.handlers:
            catches = self.context.routine.code.catch_ranges
            register = next(each[3] for each in catches if each[2] == handler.offset)
            self._reach(handler, self.state | {register: UNKNOWN})

    def _reach(self, block: Block, state: State) -> None:
        live = block.instructions[0].live_before
        state = {v: guess for v, guess in state.items() if isinstance(v, str) or live >> v & 1}
        if (before := self.context.heads.get(block)) is not None:
            for variable in before.keys() | state.keys():
                old, new = before.get(variable, UNBOUND), state.get(variable, UNBOUND)
                state[variable] = old if old == new else join(old, new)
        if state != before:
            self.context.heads[block] = state
            self._waiting.add(block)

    def _execute(self, instruction: Instruction) -> None:
        self.instruction = instruction
        self.context.callees.pop(instruction, None)
        inputs = self.context.inputs[instruction] = [
            self.constant(each.value)
            if isinstance(each, Literal)
            else self.state.get(each, UNBOUND)
            for each in instruction.inputs
        ]
        handler: Callable[..., Guess | list[Guess] | None] | None
        if handler := getattr(self, f"on_{instruction.operation}", None):
            results = handler(*inputs) or NOTHING
        else:
            results = _FIXED_RESULTS.get(instruction.operation, UNKNOWN)
        outputs = results if isinstance(results, list) else [results] * len(instruction.outputs)
        self.context.outputs[instruction] = outputs
        self.state.update(zip(instruction.outputs, outputs, strict=True))

    # Variables

    def on_move(self, value: Guess) -> Guess:
        return value - UNBOUND

    def on_load_global(self) -> Guess:
        return self._global(self.instruction.name)

    def _global(self, name: str) -> Guess:
        source = self.context.routine.home
        if name not in source.globals:
            for module in in_order(self.world["starred", source]):
                own = self.world.modules.get(module.detail)
                if name in own.globals if own else may_export(module.detail, name):
                    return self.module_member(module.detail, name)
            return join(
                self.library_member(f"builtins.{name}"), self.world["foreign", source, name]
            )
        is_inherited = source.is_shared and UNBOUND <= self.state.get(name, UNBOUND)
        if self.context.routine.is_top_level and not is_inherited:
            found = join(self.state.get(name, UNBOUND), self.world["foreign", source, name])
        else:
            found = self.world["global", source, name]
        return found - UNBOUND

    def on_store_global(self, value: Guess) -> None:
        routine, name = self.context.routine, self.instruction.name
        self.world.add(("global", routine.home, name), value)
        if routine.is_top_level:
            self.state[name] = value
        else:
            self.world.add(("foreign", routine.home, name), value)

    def on_load_builtin(self, name: Guess) -> Guess:
        return only("builtin", f"builtins.{self.instruction.literal(0)}")

    def on_make_cell(self, content: Guess) -> Guess:
        cell = Atom("cell", self.context.routine, self.instruction.outputs[0])
        self.world.add(cell, content - UNBOUND)
        return frozenset([cell])

    def on_load_closure(self) -> list[Guess]:
        count = len(self.instruction.outputs)
        return [self.world["free", self.context.routine, index] for index in range(count)]

    def on_load_cell(self, cell: Guess, name: Guess) -> Guess:
        return joined(self.world[atom] for atom in cell)

    def on_store_cell(self, cell: Guess, value: Guess) -> None:
        for atom in cell:
            self.world.add(atom, value)

    def on_load_name(self, namespace: Guess, _: Guess) -> Guess:
        routine, name = self.context.routine, str(self.instruction.literal(1))
        if name == "__annotations__":
            return only("annotations")
        return (
            self.world["member", routine, name] if name in routine.members else self._global(name)
        )

    def on_store_name(self, namespace: Guess, _: Guess, value: Guess) -> None:
        self.world.add(("member", self.context.routine, self.instruction.literal(1)), value)
        for atom in value:
            if atom.kind in ("function", "property", "wrapped"):
                self.world.add(("owner", atom.detail), only("instance", self.context.routine))

    # Imports

    def on_import_name(self, *_: Guess) -> Guess:
        source, name = self.context.routine.home, str(self.instruction.literal(0))
        if level := self.instruction.number:
            package = source.name.split(".")
            name = ".".join([*package[: len(package) - level + source.is_package], name]).strip(".")
        parts = name.split(".")
        found = [self.import_module(".".join(parts[: end + 1])) for end in range(len(parts))]
        return found[-1 if self.instruction.literal(1) else 0]

    def on_import_from(self, module: Guess, _: Guess) -> Guess:
        name = str(self.instruction.literal(1))
        return joined(self.attribute(atom, name) for atom in module)

    def on_import_star(self, module: Guess) -> None:
        self.world.add(("starred", self.context.routine.home), module)

    # Operators

    def on_arithmetic(self, left: Guess, right: Guess) -> Guess:
        operation = self.instruction.variant
        objects = frozenset(atom for atom in left if atom.kind == "instance")
        plain = f"__{SPECIAL_NAMES[operation]}__"
        preferred = f"__i{SPECIAL_NAMES[operation]}__" if self.instruction.is_in_place else plain
        methods = joined(
            self.special(atom, preferred) or self.special(atom, plain) for atom in in_order(objects)
        )
        return join(self.call(methods, [right]), self.arithmetic(operation, left - objects, right))

    def on_negate(self, operand: Guess) -> Guess:
        return self.arithmetic("subtract", only("int", 0), operand)

    def on_positive(self, operand: Guess) -> Guess:
        return self.arithmetic("add", only("int", 0), operand)

    # Containers

    def on_build_tuple(self, *items: Guess) -> Guess:
        return self.make_tuple(items)

    def on_build_list(self, *items: Guess) -> Guess:
        return self.make("list", joined(items))

    def on_build_set(self, *items: Guess) -> Guess:
        return self.make("set", joined(items))

    def on_build_dict(self, *items: Guess) -> Guess:
        return self.make_dict(joined(items[::2]), joined(items[1::2]))

    def on_list_append(self, container: Guess, item: Guess) -> None:
        self.put(container, item)

    def on_list_extend(self, container: Guess, items: Guess) -> None:
        self.put(container, self.items_of(items))

    on_set_add, on_set_update = on_list_append, on_list_extend

    def on_list_to_tuple(self, items: Guess) -> Guess:
        return self.make("tuple", self.items_of(items))

    def on_get_item(self, container: Guess, key: Guess) -> Guess:
        objects = frozenset(atom for atom in container if atom.kind == "instance")
        methods = joined(self.special(atom, "__getitem__") for atom in in_order(objects))
        if "slice" in kinds(key):
            return join(self.call(methods, [key]), self.on_get_slice(container - objects))
        depth = next((atom.extra for atom in in_order(key) if atom.kind == "tuple"), None) or 1
        items = [
            self.part_of(atom, depth) if atom.kind == "grid" else self.item_at(atom, known_int(key))
            for atom in container - objects
        ]
        return join(self.call(methods, [key]), *items)

    def on_get_slice(self, container: Guess, *bounds: Guess) -> Guess:
        return joined(map(self.slice_of, container))

    def on_set_item(self, container: Guess, key: Guess, value: Guess) -> None:
        for atom in in_order(container):
            if atom.kind == "instance":
                self.call(self.special(atom, "__setitem__"), [key, value])
            elif atom.kind == "annotations" and (name := sole(key)):
                self.world.fields[self.context.routine][name.detail] = None
            elif atom.kind in ("dict", "mapping"):
                self.put(frozenset([atom]), key, value)
            else:
                self.put(
                    frozenset([atom]), self.items_of(value) if "slice" in kinds(key) else value
                )

    def on_unpack(self, source: Guess) -> list[Guess]:
        count = len(self.instruction.outputs)
        fitting = [atom for atom in source if atom.kind != "tuple" or atom.extra in (None, count)]
        return [joined(self.item_at(atom, index) for atom in fitting) for index in range(count)]

    def on_get_iterator(self, source: Guess) -> Guess:
        return join(frozenset(a if a.kind == "iterator" else Atom("iterator", a) for a in source))

    def on_for_next(self, iterator: Guess) -> Guess:
        return self.items_of(iterator)

    # Functions and attributes

    def on_make_function(self, *cells: Guess) -> Guess:
        routine = self.context.routine.source.routines[self.instruction.number]
        self.world.add(("made", routine), BOOL)
        for index, cell in enumerate(cells):
            self.world.add(("free", routine, index), cell)
        return only("function", routine)

    def on_set_defaults(self, function: Guess, defaults: Guess) -> None:
        for atom in function:
            self.world.add(("defaults", atom.detail), defaults)

    def on_call(self, callee: Guess, *arguments: Guess) -> Guess:
        # A method's atom holds its receiver.
        given = [each - UNBOUND for each in arguments[self.instruction.has_receiver :]]
        return self.call(callee, given, self.instruction.keywords)

    def on_call_unpacked(self, callee: Guess, positional: Guess, _: Guess) -> Guess:
        if callee == only("builtin", "builtins.zip"):
            items = self.items_of(self.items_of(positional))
            return self.make("bag", self.make("tuple", items, (self.here, "column")))
        return joined(
            self.call(callee, [self.item_at(atom, index) for index in range(atom.extra)])
            if atom.kind == "tuple" and atom.extra is not None
            else UNKNOWN
            for atom in in_order(positional)
        )

    def on_return(self, value: Guess) -> None:
        self.world.add(("result", self.context), value)

    def on_yield_value(self, value: Guess) -> Guess:
        self.world.add(("item", self.context), value)
        return UNKNOWN

    def on_yield_from(self, source: Guess) -> Guess:
        return self.on_yield_value(self.items_of(source))

    def on_get_attribute(self, owner: Guess) -> Guess:
        return joined(self.attribute(atom, self.instruction.name) for atom in in_order(owner))

    def on_load_method(self, owner: Guess) -> list[Guess]:
        return [self.on_get_attribute(owner), owner]

    def on_load_super_method(self, callee: Guess, cell: Guess, instance: Guess) -> list[Guess]:
        classes = [atom.detail for atom in in_order(cell) if atom.kind == "cell"]
        members = joined(self.member(cls, self.instruction.name, skipped=1) for cls in classes)
        return [joined(self.bind(members, atom) for atom in in_order(instance)), instance]

    def on_set_attribute(self, owner: Guess, value: Guess) -> None:
        for atom in owner:
            self.set_attribute(atom, self.instruction.name, value)
