"""Guesses for calls of the program's own functions, and for its classes' attributes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ipupyc.bytecode import format

from ..routines import Routine
from .atoms import (
    INT,
    NOTHING,
    UNBOUND,
    UNKNOWN,
    Atom,
    Guess,
    in_general,
    join,
    joined,
    only,
    shaped,
)
from .contexts import State, arrange
from .values import Values

# The built-in kinds whose methods are known by the kind's name.
_WITH_METHODS = ("list", "set", "dict", "bag", "mapping", "str", "bytes", "array", "tuple", "int")


class Calls(Values):
    def call(
        self, callee: Guess, arguments: Sequence[Guess], keywords: Sequence[str] = ()
    ) -> Guess:
        if not all(arguments):
            return NOTHING
        receivers: dict[Atom, set[Atom]] = defaultdict(set)
        for atom in in_order(callee):
            if atom.kind == "method":
                receivers[atom.detail].add(atom.extra)
        results = [
            self._call(target, [frozenset(receiver), *arguments], keywords)
            for target, receiver in receivers.items()
        ]
        others = [atom for atom in in_order(callee) if atom.kind != "method"]
        return joined(results + [self._call(atom, arguments, keywords) for atom in others])

    def call_builtin(self, name: str, arguments: Sequence[Guess], keywords: Sequence[str]) -> Guess:
        raise NotImplementedError

    def library_member(self, name: str) -> Guess:
        raise NotImplementedError

    def _call(self, atom: Atom, arguments: Sequence[Guess], keywords: Sequence[str]) -> Guess:
        if atom.kind in ("function", "wrapped"):
            return self._call_routine(atom.detail, arguments, keywords)
        if atom.kind == "class":
            return self._construct(atom.detail, arguments, keywords)
        if atom.kind == "builtin":
            return self.call_builtin(atom.detail, arguments, keywords)
        if atom.kind == "instance":
            # One that is an instance in its turn could lead back here for ever.
            found = [each for each in self.special(atom, "__call__") if each.kind != "instance"]
            return self.call(frozenset(found), arguments, keywords)
        if atom.kind in ("none", "unbound"):
            return NOTHING
        return self.call_unknown(arguments)

    def call_unknown(self, arguments: Sequence[Guess]) -> Guess:
        """Something that takes only a function or a class is likely to be a decorator."""
        atoms = list(arguments[0]) if len(arguments) == 1 else []
        if len(atoms) == 1 and atoms[0].kind in ("function", "class"):
            return only("class" if atoms[0].kind == "class" else "wrapped", atoms[0].detail)
        return UNKNOWN

    def _call_routine(
        self, routine: Routine, arguments: Sequence[Guess], keywords: Sequence[str]
    ) -> Guess:
        code = routine.code
        taken = arrange(code, len(arguments), keywords)
        if taken is None:
            return NOTHING
        start: State = dict.fromkeys(range(len(code.parameters)), UNKNOWN)
        for index, argument in enumerate(taken):
            if argument is not None:
                start[index] = arguments[argument]
            elif index < code.positional_count:
                defaults, from_end = self.world["defaults", routine], index - code.positional_count
                start[index] = joined(self.item_at(atom, from_end) for atom in defaults)
        if code.has_star_args:
            others = arguments[code.positional_count : len(arguments) - len(keywords)]
            start[len(taken)] = self.make_tuple(others, (self.here, routine))
        return self.run_routine(routine, start)

    def run_routine(self, routine: Routine, start: State) -> Guess:
        callee = self.world.context_for(routine, start)
        self.context.callees.setdefault(self.instruction, {})[routine] = callee
        if routine.code.kind == format.GENERATOR:
            return only("bag", callee)
        return self.world["result", callee] if routine.is_plain_function else UNKNOWN

    # Classes

    def _construct(
        self, cls: Routine, arguments: Sequence[Guess], keywords: Sequence[str]
    ) -> Guess:
        instance = Atom("instance", cls)
        if initialiser := self.special(instance, "__init__"):
            self.call(initialiser, arguments, keywords)
        else:  # A dataclass or a named tuple takes its annotated fields.
            fields = [
                name for each in [*self.ancestry(cls)][::-1] for name in self.world.fields[each]
            ]
            names = [*fields[: len(arguments) - len(keywords)], *keywords]
            for name, argument in zip(names, arguments, strict=False):
                self.set_attribute(instance, name, argument)
        return frozenset([instance])

    def ancestry(self, cls: Routine) -> Iterator[Routine]:
        """Nearly the order in which methods are found."""
        found = [cls]
        for each in found:
            yield each
            bases = [atom for atom in in_order(self.world["bases", each]) if atom.kind == "class"]
            found += [base.detail for base in bases if base.detail not in found]

    def member(self, cls: Routine, name: str, skipped: int = 0) -> Guess:
        """What a class or one of its bases holds."""
        found = NOTHING
        for each in [*self.ancestry(cls)][skipped:]:
            found = join(found, self.world["member", each, name])
            if name in each.members:
                break
        return found

    def special(self, instance: Atom, name: str) -> Guess:
        return self.bind(self.member(instance.detail, name), instance)

    def bind(self, members: Guess, receiver: Atom) -> Guess:
        return joined(self._bind(atom, receiver) for atom in in_order(members))

    def _bind(self, member: Atom, receiver: Atom) -> Guess:
        is_instance = receiver.kind == "instance"
        if member.kind in ("function", "wrapped") and is_instance:
            return only("method", member, receiver)
        if member.kind == "property" and is_instance:
            return self._call_routine(member.detail, [frozenset([receiver])], ())
        return only("function", member.detail) if member.kind == "static" else frozenset([member])

    # Attributes

    def attribute(self, owner: Atom, name: str) -> Guess:
        if owner.kind == "instance":
            return join(self.world["attribute", owner.detail, name], self.special(owner, name))
        if owner.kind == "class":
            return self.bind(self.member(owner.detail, name), owner) or UNKNOWN
        if owner.kind == "module":
            return self.module_member(owner.detail, name)
        if owner.kind == "grid" and name == "flat":
            return shaped(owner.detail, 1)
        if owner.kind == "grid" and name == "shape":
            return self.make_tuple([INT] * owner.extra)
        if owner.kind in (*_WITH_METHODS, "grid"):
            return only("method", Atom("builtin", f"{owner.kind}.{name}"), in_general(owner))
        if owner.kind in ("none", "unbound"):
            return NOTHING
        return join(UNKNOWN, self.world["attribute", None, name])

    def module_member(self, module: str, name: str) -> Guess:
        source = self.world.modules.get(module)
        if source is None:
            return self.library_member(f"{module}.{name}")
        if name not in source.globals and f"{module}.{name}" in self.world.modules:
            return self.import_module(f"{module}.{name}")
        return self.world["global", source, name] - UNBOUND

    def import_module(self, name: str) -> Guess:
        if source := self.world.modules.get(name):
            self.run_routine(source.routines[0], {})
        return only("module", name)

    def set_attribute(self, owner: Atom, name: str, value: Guess) -> None:
        self.world.add(("attribute", None, name), value)
        if owner.kind in ("instance", "class"):
            place = "attribute" if owner.kind == "instance" else "member"
            self.world.add((place, owner.detail, name), value)
        elif owner.kind == "module" and (source := self.world.modules.get(owner.detail)):
            self.world.add(("global", source, name), value)
            self.world.add(("foreign", source, name), value)


def in_order(guess: Guess) -> list[Atom]:
    """An order that is the same in every run, so that the code made is too."""
    return list(guess) if len(guess) < 2 else sorted(guess, key=repr)
