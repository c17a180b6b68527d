"""Where paths meet: each variable must then be held in one form, whichever way it came."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .. import routines, ssa
from ..graphs import Loop
from ..guessing.atoms import INT, NOTHING, UNBOUND, Guess, joined, number_kind, variable_kind
from ..instructions import Variable
from ..ssa import FALSE, I64, TRUE, Mobility, Node, constant
from .builder import ALL_REGISTERS, LAPS, RESULT, TOTAL, Edge, Key, Unsupported
from .conversions import Conversions
from .held import (
    EMPTY,
    FORMS,
    Boxed,
    Float,
    Form,
    Formula,
    Group,
    Held,
    Int,
    Mixed,
    Pending,
    Single,
    Walk,
    Word,
    blank,
    form_of,
)


@dataclass(frozen=True)
class Slot:
    """How a variable is held at a join."""

    form: Form
    is_pending: bool


@dataclass
class LoopHead:
    block: ssa.Block
    slots: dict[Key, Slot]


class Joins(Conversions):
    # Reading variables

    def read(self, variable: Variable, guess: Guess) -> Held:
        held = self.variables.get(self.key(variable))
        if held is None:
            return self._fetch(variable, guess)
        if isinstance(held, Pending):
            held = self._settle(variable, held)
            self.variables[self.key(variable)] = held
        return held

    def _fetch(self, variable: Variable, guess: Guess) -> Boxed:
        """Load a variable from its home."""
        if not self.has_frame:
            raise Unsupported("reads a variable that has no value")
        mobility = Mobility.SAFE if UNBOUND <= guess else Mobility.EAGER
        if isinstance(variable, str):
            site = self.promoted[variable]
            place = self.primitive(
                "own_global_place", self.activation.function, site, mobility=mobility
            )
        else:
            place = self.primitive("register_place", self.frame, variable)
        return Boxed(self.primitive("load", place, reads=memory_of(variable), mobility=mobility))

    def _settle(self, variable: Variable, pending: Pending) -> Held:
        if not self.has_frame:
            self.require(pending.is_set)
            return pending.held
        return self.choose(
            pending.is_set,
            lambda: pending.held,
            lambda: self.convert(self._fetch(variable, UNBOUND), form_of(pending)),
        )

    def send_home(self, variable: Variable) -> None:
        """Store what is held of a variable. The current exit must not count on the old value."""
        held = self.variables[self.key(variable)]
        held, is_set = (held.held, held.is_set) if isinstance(held, Pending) else (held, TRUE)
        value = constant(0) if held is EMPTY else self.box(held)
        if isinstance(variable, str):
            site, writes = self.promoted[variable], memory_of(variable)
            node = self.primitive("set_global", self.frame, site, is_set, value, writes=writes)
            node.writes += ("places",)  # Adding a global may move the others.
        else:
            self.primitive(
                "set_register", self.frame, variable, is_set, value, writes=memory_of(variable)
            )

    def renew_exit(self) -> None:
        """Have exits go on from here, and not from some way back."""
        self.force(self.live)
        if not self.activation.is_atomic:
            self.exit = None
            self.current_exit()

    # Joining paths

    def choose(
        self, condition: Node, if_true: Callable[[], Held], if_false: Callable[[], Held]
    ) -> Held:
        """Work a value out in one of two ways, neither of which has a side effect."""
        edges = []
        self.current_exit()
        for outcome in self.fork(condition):
            with self.attempt():
                chosen = if_true() if outcome else if_false()
                self.variables[self.key(RESULT)] = chosen
            edges += self.put_aside()
        self.join(edges, lambda _: NOTHING, ALL_REGISTERS)
        if self.block is None:
            raise Unsupported("has no way to go on")
        return self.variables.pop(self.key(RESULT))

    def join(self, edges: list[Edge], guess_for: Callable[[Variable], Guess], live: int) -> None:
        """Go on along one path for all these, with the given registers live."""
        if len(edges) < 2:
            self.block = None
            for edge in edges:
                self.take_up(edge)
            return
        for edge in edges:
            self.take_up(edge)
            edge.variables = self.needed(live)
        shared_exit = edges[0].exit if all(edge.exit is edges[0].exit for edge in edges) else None
        keys = dict.fromkeys(key for edge in edges for key in edge.variables)
        ways = {key: [edge.variables.get(key) for edge in edges] for key in keys}
        differing = {held for helds in ways.values() if len(set(helds)) > 1 for held in helds}
        slots, common = {}, {}
        for key, helds in ways.items():
            first = helds[0]
            is_lazy = isinstance(first, Formula) and shared_exit is None
            # A tuple that is made for one variable is made for all that hold it.
            is_made = isinstance(first, Group) and first in differing
            if first is not None and len(set(helds)) == 1 and not is_lazy and not is_made:
                common[key] = first
            else:
                is_pending = any(held is None or isinstance(held, Pending) for held in helds)
                guess = guess_for(key[1]) if key[0] == self.activation.depth else NOTHING
                slots[key] = Slot(_common_form(helds, guess), is_pending)

        target, joined_variables = ssa.Block(), None
        for edge in edges:
            self.take_up(edge)
            with self.attempt():
                given = self._fit(slots)
                joined_variables = joined_variables or _with_phis(target, given)
                self._jump(target, given)
        self.block = None
        if joined_variables is not None:
            self.take_up(Edge(target, common | joined_variables, shared_exit, edges[0].offset))

    def _fit(self, slots: dict[Key, Slot]) -> dict[Key, Held]:
        """Each variable as its slot would have it."""
        given: dict[Key, Held] = {}
        for key, slot in slots.items():
            held = self.variables.get(key)
            if held is None and slot.is_pending:
                given[key] = Pending(blank(slot.form), FALSE)
            elif isinstance(held, Pending) and slot.is_pending:
                given[key] = self._convert_pending(held, slot.form)
            else:
                if held is None or isinstance(held, Pending):
                    held = self.read(key[1], UNBOUND)
                held = self.convert(held, slot.form)
                given[key] = Pending(held, TRUE) if slot.is_pending else held
        return given

    def _convert_pending(self, pending: Pending, form: Form) -> Pending:
        if form_of(pending) is form:
            return pending
        held = self.choose(
            pending.is_set, lambda: self.convert(pending.held, form), lambda: blank(form)
        )
        return Pending(held, pending.is_set)

    def _jump(self, target: ssa.Block, given: dict[Key, Held]) -> None:
        self.end_block(ssa.Jump(target, [part for held in given.values() for part in held.parts]))

    # Loops

    def begin_loop(self, loop: Loop[routines.Block], is_outermost: bool) -> LoopHead:
        """Come to a loop's header from outside it."""
        self.force(self.live)
        for held in list(self.variables.values()):
            if isinstance(held, Group):
                self.box(held)
        slots = self._loop_slots(loop, is_outermost)
        misfits = [
            key
            for key, slot in slots.items()
            if slot.is_pending and key in self.variables and self.has_frame
            if form_of(self.variables[key]) is not slot.form
        ]
        if leaving := misfits + self._retired():
            self.renew_exit()
            self.primitive("stand_at", self.frame, self.offset)
        for key in leaving:
            self.send_home(key[1])
            del self.variables[key]

        header = ssa.Block(entry_exit=self.current_exit(), origin=(self.activation.routine, loop))
        given = self._fit(slots)
        self._jump(header, given)
        self.take_up(
            Edge(header, self.variables | _with_phis(header, given), self.exit, self.offset)
        )
        if is_outermost and LAPS not in slots:
            self.variables[LAPS] = Int(*self.variables[self._stepped(loop)].parts)
        self.renew_exit()
        self.primitive("poll")
        return LoopHead(header, slots)

    def close_loop(self, head: LoopHead) -> None:
        """Come back to the header."""
        self.variables = self.needed(self.live)
        if LAPS in head.slots:
            self.variables[LAPS] = Int(self.compute("add", I64, *self.variables[LAPS].parts, 1))
        given = self._fit(head.slots)
        for key in self._retired():
            self.send_home(key[1])
        self._jump(head.block, given)

    def _retired(self) -> list[Key]:
        """The variables that are held only to keep their objects alive."""
        return [
            key
            for key, held in self.variables.items()
            if self.has_frame and self.keeps_alive(key, held) and not self.live >> int(key[1]) & 1
        ]

    def _loop_slots(self, loop: Loop[routines.Block], is_outermost: bool) -> dict[Key, Slot]:
        """How each variable that changes in a loop is held at its header."""
        is_counted = isinstance(self.variables.get(self._stepped(loop)), Walk)
        slots = {LAPS: Slot(Int, False)} if is_outermost and not is_counted else {}
        for variable, guesses in self._assigned_in(loop).items():
            slots[self.key(variable)] = self._slot_for(variable, guesses, loop)
        if self.key(TOTAL) in self.variables:
            kind = number_kind(self.program.world["item", self.activation.context] | INT)
            slots[self.key(TOTAL)] = Slot(FORMS[kind or "boxed"], False)
        for key, held in self.variables.items():
            # The interpreter may assign any global, and the loop steps its own iterator.
            is_global = self.has_frame and isinstance(key[1], str)
            if is_global or (is_counted and key == self._stepped(loop)):
                slots.setdefault(key, Slot(form_of(held), isinstance(held, Pending)))
        return slots

    def _assigned_in(self, loop: Loop[routines.Block]) -> dict[Variable, list[Guess]]:
        """The held globals and live registers that a loop assigns, and what it gives each."""
        context, routine = self.activation.context, self.activation.routine
        assigned: dict[Variable, list[Guess]] = {}
        for variable, instruction in routine.assignments(loop):
            if isinstance(variable, str) and self.has_frame and variable in self.promoted:
                assigned.setdefault(variable, []).extend(context.inputs.get(instruction, []))
            elif isinstance(variable, int) and self.live >> variable & 1:
                guesses = context.outputs.get(instruction, [NOTHING] * len(instruction.outputs))
                assigned.setdefault(variable, []).append(
                    guesses[instruction.outputs.index(variable)]
                )

        return assigned

    def _slot_for(
        self, variable: Variable, guesses: list[Guess], loop: Loop[routines.Block]
    ) -> Slot:
        held, guess = self.variables.get(self.key(variable)), self.guess_at(loop.header, variable)
        may_be_at_home = held is None or isinstance(held, Pending)
        if variable in self.activation.routine.exposed(loop):
            return Slot(FORMS[variable_kind(guess)], may_be_at_home and UNBOUND <= guess)
        # No lap reads what it had before the loop, so that can wait at home, if there is one.
        form = FORMS[variable_kind(joined(guesses))]
        if held is None:
            return Slot(form, True)
        if not self.has_frame:
            return Slot(_common_form([held, blank(form)], guess), may_be_at_home)
        return Slot(form, may_be_at_home or form_of(held) is not form)

    def _stepped(self, loop: Loop[routines.Block]) -> Key:
        """Where a `for` loop has its iterator."""
        step = loop.header.instructions[0]
        return self.key(step.registers_read[0] if step.operation == "for_next" else RESULT)

    def guess_at(self, block: routines.Block, variable: Variable) -> Guess:
        routine, world = self.activation.routine, self.program.world
        if isinstance(variable, str) and not routine.is_top_level:
            return world["global", routine.home, variable]
        guess = self.activation.context.heads.get(block, {}).get(variable, UNBOUND)
        return guess | world["foreign", routine.home, variable]


def memory_of(variable: Variable) -> str:
    """Globals and attributes go by their names alone, since a module's are both."""
    return f"name {variable}" if isinstance(variable, str) else f"register {variable}"


def _common_form(helds: list[Held | None], guess: Guess) -> Form:
    forms = {form_of(held) for held in helds if held is not None}
    if len(forms) == 1:
        return forms.pop()
    if guess and (kind := variable_kind(guess)) != "boxed":
        return FORMS[kind]
    for form, others in (Word, {Int}), (Single, {Float}), (Mixed, {Int, Float, Single}):
        if forms <= {form, *others}:
            return form
    return Boxed


def _with_phis(block: ssa.Block, given: dict[Key, Held]) -> dict[Key, Held]:
    return {
        key: held.with_parts([block.add_phi(part.type) for part in held.parts])
        for key, held in given.items()
    }
