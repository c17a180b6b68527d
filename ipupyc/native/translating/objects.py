"""Registers, globals, cells and attributes."""

from __future__ import annotations

from ..guessing.atoms import UNBOUND, Guess, kinds, known_int, sole
from ..ssa import Mobility, Node
from .builder import Unsupported
from .containers import Operand
from .conversions import describe, int_constant, mobility_for
from .grids import Grids
from .held import EMPTY, Boxed, Fresh, Held, Huge, Int, Word
from .joins import memory_of

# Methods of built-in types that change nothing and use up no iterator, given plain arguments.
INERT_METHODS = {
    "str": "count endswith find format index isalnum isalpha isdigit islower isspace isupper ljust "
    "lower lstrip partition replace rfind rjust rstrip split startswith strip upper zfill".split(),
    "list": ["copy", "count", "index"],
    "dict": ["items", "keys", "values"],
}
OWN_METHODS = {
    "list": ["append", "pop"],
    "dict": ["get", "setdefault"],
    "set": ["add", "discard", "remove"],
}


class Objects(Grids):
    @property
    def site(self) -> tuple[Node, int]:
        return self.activation.function, self.instruction.site

    @property
    def expected(self) -> Guess:
        """The guess for the instruction's first result."""
        return self.activation.context.outputs[self.instruction][0]

    def on_move(self, source: Operand) -> Held:
        return source.held

    def on_check_bound(self, local: Operand, name: Operand) -> None:
        _ = local.held

    def on_load_support(self, name: Operand) -> None:
        statement = self.instruction.literal(0)
        is_own_word = statement in ("longyield", "ipusyscall")
        raise Unsupported(f"has {statement}" if is_own_word else "matches a pattern")

    def on_unbind(self) -> list[Held | None]:
        if self.has_frame:
            raise Unsupported("deletes a variable")
        return [None]

    # Globals

    def _is_promoted(self) -> bool:
        return self.has_frame and self.instruction.name in self.promoted

    def on_load_global(self) -> Held:
        name = self.instruction.name
        if self._is_promoted():
            return self.read(name, UNBOUND)
        atom = sole(self.expected)
        if atom is not None and atom.kind == "builtin" and not self.program.knows(atom.detail):
            raise Unsupported(f"uses {atom.detail.removeprefix('builtins.')}")
        place = self.primitive("global_place", *self.site, mobility=Mobility.EAGER)
        everywhere = self.program.world["global", self.activation.routine.home, name]
        return self._as_constant(self._load(place, Mobility.EAGER), everywhere)

    def on_store_global(self, value: Operand) -> None:
        if self._is_promoted():
            self.variables[self.key(self.instruction.name)] = value.held
        else:
            self._store(self.primitive("own_global_place", *self.site), value)

    def _load(self, place: Node, mobility: Mobility = Mobility.SAFE) -> Boxed:
        memory = memory_of(self.instruction.name)
        return Boxed(self.primitive("load", place, reads=memory, mobility=mobility))

    def _store(self, place: Node, value: Operand) -> None:
        self.effect("store", place, self.value(value), writes=memory_of(self.instruction.name))

    def _as_constant(self, boxed: Boxed, guess: Guess) -> Held:
        """A global that the program only ever sets to one int is taken to be that int."""
        value = known_int(guess)
        if value == 2**64:
            self.primitive("expect_word_limit", boxed.node, mobility=Mobility.EAGER)
            return Huge(boxed.node, value=value)
        if value is None or not isinstance(wanted := int_constant(value), Int | Word):
            return boxed
        (found,) = self.convert(boxed, type(wanted), Mobility.EAGER).parts
        self.require(self.test("eq", found, wanted.node), Mobility.EAGER)
        return wanted

    # Cells

    def on_load_closure(self) -> list[Held]:
        function, count = self.activation.function, len(self.instruction.outputs)
        return [Boxed(self.primitive("free_cell", function, index)) for index in range(count)]

    def on_load_cell(self, cell: Operand, name: Operand) -> Held:
        return Boxed(self._content(cell))

    def _content(self, cell: Operand) -> Node:
        return self.primitive("load", self.primitive("cell_place", self.value(cell)), reads="cells")

    def on_store_cell(self, cell: Operand, value: Operand) -> None:
        place = self.primitive("cell_place", self.value(cell))
        self.effect("store", place, self.value(value), writes="cells")

    # Attributes

    def read_attribute(self, owner: Operand) -> Held:
        mobility = mobility_for(owner.guess)
        if owner.kind == "grid" and self.instruction.name in ("flat", "shape"):
            return Boxed(self.primitive(f"grid_{self.instruction.name}", self.grid(owner)))
        if owner.kind in ("module", "class") and not kinds(self.expected) & {"unknown"}:
            atom = sole(self.expected)
            if atom is not None and atom.kind == "builtin" and not self.program.knows(atom.detail):
                raise Unsupported(f"uses {atom.detail}")
            if (
                owner.kind == "class"
                and "function" in kinds(self.expected)
                and self._is_static(owner)
            ):
                raise Unsupported("uses a static method")
            place = self.primitive("member_place", *self.site, self.value(owner), mobility=mobility)
            found = self._load(place, mobility)
            return self._as_constant(found, self.expected) if owner.kind == "module" else found
        if owner.kind != "instance" or "method" in kinds(self.expected) or not self.expected:
            raise Unsupported(f"reads an attribute of {describe(owner.guess)}")
        place = self.look_up("attribute_place", owner)
        found = self._load(place)
        found.node.is_unique = place.is_unique
        return found

    def look_up(self, primitive: str, owner: Operand) -> Node:
        node = self.primitive(primitive, *self.site, self.value(owner))
        node.attribute = self.instruction.name
        # A new instance's attributes change with no effect to say so, and any owner may be it.
        node.is_unique = any(isinstance(held, Fresh) for held in self.variables.values())
        return node

    def _is_static(self, owner: Operand) -> bool:
        members = (
            self.program.world["member", atom.detail, self.instruction.name] for atom in owner.guess
        )
        return any("static" in kinds(each) for each in members)

    def on_set_attribute(self, owner: Operand, value: Operand) -> None:
        if owner.kind != "instance" or self.program.has_property(self.instruction.name):
            raise Unsupported(f"sets an attribute of {describe(owner.guess)}")
        if isinstance(owner.held, Fresh):
            self.primitive("initialise_attribute", *self.site, owner.held.node, self.value(value))
        else:
            self._store(self.look_up("own_attribute_place", owner), value)

    def on_load_method(self, owner: Operand) -> list[Held]:
        name, kind = self.instruction.name, owner.kind or ""
        if name in INERT_METHODS.get(kind, []) + OWN_METHODS.get(kind, []):
            return [Boxed(self.link(f"builtins.{kind}.{name}")), Boxed(self.checked(owner))]
        if kind == "instance" and kinds(self.expected) == {"method"}:
            return [Boxed(self.look_up("method_of", owner)), owner.held]
        if kind not in ("instance", "module", "class") or self.program.has_property(name):
            raise Unsupported(f"calls {name}() of {describe(owner.guess)}")
        return [self.read_attribute(owner), EMPTY]

    def on_load_super_method(self, callee: Operand, cell: Operand, owner: Operand) -> list[Held]:
        if kinds(self.expected) != {"method"}:
            raise Unsupported("calls a method of a class that is not the program's")
        self.expect_builtin(callee, "builtins.super")
        method = self.primitive(
            "super_method_of", *self.site, self.value(owner), self._content(cell)
        )
        return [Boxed(method), owner.held]

    def expect_builtin(self, callee: Operand, name: str) -> Node:
        return self.primitive(
            "expect", self.value(callee), self.link(name), mobility=Mobility.EAGER
        )
