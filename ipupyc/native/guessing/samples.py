"""Guesses from samples of the host's values, for a function that the host calls on tiles."""

from __future__ import annotations

from ..jobs import Call, Part, Sample
from ..routines import Routine
from .atoms import Atom, Guess, joined, only
from .contexts import Context, World
from .library import Library


class HostClass:
    """Stands where a class's body would, which the host has already run."""

    def __init__(self, number: int, members: set[object]) -> None:
        self.number = number
        self.members = members

    def __repr__(self) -> str:
        return f"class {self.number}"


class HostCall(Library):
    """Tells the world of a call, and of all that it brings."""

    def __init__(self, world: World, call: Call) -> None:
        top_level = next(iter(world.modules.values())).routines[0]
        super().__init__(world, Context(top_level, None))
        self.instruction = top_level.instructions[0]
        self._samples = call.samples
        self._guesses: dict[int, Guess] = {}
        function, *arguments = map(self._guess, (0, *call.arguments))
        self.call(function, arguments, call.keywords)

    @property
    def contexts(self) -> list[Context]:
        return [callee for _, callee in self.context.calls()]

    def _guess(self, number: int) -> Guess:
        """A sample's guess comes before those of its parts, which may lead back to it."""
        if number not in self._guesses:
            sample = self._samples[number]
            self._guesses[number] = self._outline(number, sample)
            (whole,) = self._guesses[number]
            for part in sample.parts:
                self._add_part(whole, part, self._guess(part.number))
        return self._guesses[number]

    def _outline(self, number: int, sample: Sample) -> Guess:
        kind, detail, parts = sample
        if kind in ("list", "set", "dict", "tuple"):
            return only(kind, number, detail)
        if kind == "grid":
            return only(kind, *detail)
        if kind == "function":
            routines = self.world.modules[detail[0]].routines
            named = (each for each in routines[::-1] if each.code.qualified_name == detail[1])
            return only("function", next(named, routines[-1]))
        if kind == "class":
            return only("class", HostClass(number, {part.name for part in parts}))
        if kind == "instance":
            return joined(only("instance", atom.detail) for atom in self._guess(detail))
        return self.library_member(detail) if kind == "builtin" else only(kind, detail)

    def _add_part(self, whole: Atom, part: Part, guess: Guess) -> None:
        role, name, owner = part.role, part.name, whole.detail
        if role in ("item", "value"):
            self.world.add((role, owner), guess)
            self.world.add((role, owner, name), guess)
        elif role == "global":
            owner.home.globals.add(name)
            self.world.add(("global", owner.home, name), guess)
        elif role == "cell":
            self._add_cell(owner, name, guess)
        elif role in ("defaults", "bases"):
            self.world.add((role, owner), guess)
        elif role == "property":
            self.set_attribute(whole, name, joined(only(role, each.detail) for each in guess))
        else:
            self.set_attribute(whole, name, guess)

    def _add_cell(self, routine: Routine, name: str, guess: Guess) -> None:
        cell = Atom("cell", next(iter(guess)).detail if name == "__class__" else routine, name)
        self.world.add(cell, guess)
        for each in routine.instructions:
            if each.operation == "load_cell" and each.literal(1) == name:
                register = each.registers_read[0]
            elif each.operation == "load_super_method" and name == "__class__":
                register = each.registers_read[1]
            else:
                continue
            self.world.add(("free", routine, register - len(routine.code.parameters)), only(*cell))
