"""One function while it is being lowered: its variables, control flow, memory and conversions."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .ir import GLOBAL_AMBIENT, Builder
from .operands import Constant, Group, Operand, Place, Term
from .signatures import Definition, Signature
from .types import (
    BOOL,
    F32,
    FLOAT,
    NARROW,
    Aggregate,
    InPlace,
    Integer,
    Pointer,
    Reference,
    SubsetError,
    Type,
    aggregate,
    widens,
)

if TYPE_CHECKING:
    from .program import Program

Narrowing = dict[Place, Type]  # What `isinstance` has proved about variables.


@dataclass(eq=False)
class Label:
    """The start of a block. It keeps what is known on every path that jumps to it."""

    name: str
    narrowing: Narrowing | None = None  # None while nothing jumps here.


@dataclass(frozen=True)
class Exit:
    """Where `break`, `continue` or `return` goes, and how many guards stay in force there."""

    label: Label
    depth: int


@dataclass
class Scope:
    """The names of a function, or of a generator that is being lowered inside another."""

    definition: Definition
    variables: dict[object, Type]
    on_return: Exit
    caller: Scope | None = None
    names: dict[str, Place | Term] = field(default_factory=dict)
    loops: list[tuple[Exit, Exit]] = field(default_factory=list)  # For `break` and `continue`.
    caught: list[Operand] = field(default_factory=list)  # What a bare `raise` raises again.


@dataclass(frozen=True)
class Guard:
    """A `try` statement in force: where exceptions go, and what must run on any other way out."""

    on_error: Label
    cleanup: list[ast.stmt]
    scope: Scope
    ambient: str


class Body:
    def __init__(self, program: Program, definition: Definition, signature: Signature) -> None:
        self.program = program
        self.types = program.types
        self.signature = signature
        source, line = definition.source, definition.node.lineno
        self.ir = Builder(
            program.module, program.module.subprogram(signature.name, source.path, line)
        )
        self.ir.at_line(line)
        self.narrowing: Narrowing = {}
        inherited = GLOBAL_AMBIENT if program.machine.has_global_ambient else "%ambient"
        self.ambient = "null" if signature.convention == "foreign" else inherited
        self.own_scope = self.scope = Scope(definition, signature.variables, Exit(self.label(), 0))
        self.on_escape = self.label()
        self.guards: list[Guard] = []
        self.attributes: list[str] = []  # Those that its body turns out to need.

    # Control flow

    def label(self) -> Label:
        return Label(self.ir.fresh("b"))

    @property
    def is_reachable(self) -> bool:
        return self.ir.block is not None

    @property
    def on_error(self) -> Label:
        return self.guards[-1].on_error if self.guards else self.on_escape

    def _reach(self, label: Label, narrowing: Narrowing) -> str:
        if self.is_reachable:
            known = narrowing if label.narrowing is None else label.narrowing
            label.narrowing = {p: t for p, t in known.items() if narrowing.get(p) == t}
        return f"label %{label.name}"

    def jump(self, label: Label) -> None:
        self.ir.terminate(f"br {self._reach(label, self.narrowing)}")

    def branch(
        self,
        flag: str,
        yes: Label,
        no: Label,
        proved: Narrowing | None = None,
        is_rare: bool = False,
    ) -> None:
        if_yes = self._reach(yes, self.narrowing | (proved or {}))
        text = f"br i1 {flag}, {if_yes}, {self._reach(no, self.narrowing)}"
        if is_rare:
            text += ", !prof " + self.program.module.metadata(
                '!{!"branch_weights", i32 1, i32 2000}'
            )
        self.ir.terminate(text)

    def enter(self, label: Label) -> bool:
        """Go on at a label, falling into it from the open block. False if nothing gets there."""
        self.jump(label)
        if label.narrowing is not None:
            self.ir.begin(label.name)
            self.narrowing = dict(label.narrowing)
        return self.is_reachable

    def intrinsic(self, name: str, result: Type, *arguments: Operand) -> Operand:
        """Call one of LLVM's own functions."""
        self.program.module.declare(f"@llvm.{name}", result.llvm, [a.type.llvm for a in arguments])
        call = f"call {result.llvm} @llvm.{name}({', '.join(map(str, arguments))})"
        if result.llvm != "void":
            return self.compute(result, call)
        self.ir.do(call)
        return Operand(result, "")

    # Memory

    def compute(self, result: Type, instruction: str) -> Operand:
        return Operand(result, self.ir.compute(instruction))

    def new_place(self, stored: Type) -> Place:
        if stored.llvm == "void":
            raise SubsetError("this expression has no value")
        return Place(stored, self.ir.slot(stored.llvm))

    def load(self, place: Place) -> Operand:
        if isinstance(place.type, InPlace):
            return Operand(place.type.decayed, place.address)
        value = self.compute(place.type, f"load {place.type.llvm}, ptr {place.address}")
        if place in self.narrowing:
            return self.reinterpret(value, self.narrowing[place])
        return self.promote(value)

    def store(self, place: Place, term: Term) -> None:
        if isinstance(place.type, InPlace):
            raise SubsetError(f"{place.type} cannot be assigned as a whole")
        self.ir.do(f"store {self.coerce(term, place.type)}, ptr {place.address}")
        self.narrowing.pop(place, None)

    def field(self, base: Operand, name: str) -> Place | None:
        """The field of that name, if base refers to a struct that has one."""
        if not isinstance(base.type, Reference):
            return None
        found = self.types.layout(base.type.cls).fields.get(name)
        if found is None:
            return None
        if found.offset == 0:
            return Place(found.type, base.text)
        return Place(found.type, self.ir.compute(f"getelementptr i8, {base}, i32 {found.offset}"))

    def element(self, base: Operand, index: Term) -> Place:
        if not isinstance(base.type, Pointer):
            raise SubsetError(f"{base.type} cannot be indexed")
        count = self.operand(index)
        if not isinstance(count.type, Integer) and count.type != BOOL:
            raise SubsetError(f"an index must be an integer, not {count.type}")
        size, count = self.types.measure(base.type.element)[0], self.convert(count, self.types.word)
        address = self.ir.compute(f"getelementptr [{size} x i8], {base}, {count}")
        return Place(base.type.element, address)

    # Conversions

    def type_of(self, term: Term) -> Type:
        if isinstance(term, Operand):
            return term.type
        if isinstance(term, Group):
            return aggregate(tuple(map(self.type_of, term.items)))
        if isinstance(term, Constant):
            return self.program.data.natural_type(term.value)
        raise SubsetError(f"'{term.function.__name__}' gives no value here")

    def operand(self, term: Term) -> Operand:
        """A term at run time, with the type that it has of itself."""
        return self.coerce(term, self.type_of(term))

    def common_type(self, left: Term, right: Term) -> Type:
        """The type in which two terms meet. A number or None takes the other side's."""
        for fixed, free in (left, right), (right, left):
            if isinstance(free, Constant):
                if free.value is None:
                    return self.type_of(fixed)
                if isinstance(fixed, Operand) and isinstance(fixed.type, Integer):
                    if isinstance(free.value, int) and not fixed.type.is_signed:
                        return fixed.type
        return self.types.common(self.type_of(left), self.type_of(right))

    def coerce(self, term: Term, wanted: Type) -> Operand:
        """Convert without being asked: only where nothing is lost, or into a storage type."""
        if isinstance(wanted, Aggregate) and not (
            isinstance(term, Operand) and term.type == wanted
        ):
            return self._pack(self.unpack(term), wanted)
        if isinstance(term, Constant):
            return Operand(wanted, self.program.data.literal(term.value, wanted))
        found = self.type_of(term)
        if isinstance(term, Operand):
            if found == wanted:
                return term
            is_integer = isinstance(found, Integer) or found == BOOL
            if (
                (is_integer and (wanted in (*NARROW, FLOAT) or widens(found, wanted)))
                or (found == BOOL and isinstance(wanted, Integer))
                or (found == FLOAT and wanted == F32)
            ):
                return self.convert(term, wanted)
            if widens(found, wanted):
                return self.reinterpret(term, wanted)
        raise SubsetError(f"expected {wanted}, found {found}")

    def _pack(self, items: list[Term], wanted: Aggregate) -> Operand:
        if len(items) != len(wanted.items):
            raise SubsetError(f"expected {wanted}, found {len(items)} values")
        packed = Operand(wanted, "poison")
        for index, (item, stored) in enumerate(zip(items, wanted.items, strict=True)):
            member = self.coerce(item, stored)
            packed = self.compute(wanted, f"insertvalue {packed}, {member}, {index}")
        return packed

    def unpack(self, term: Term) -> list[Term]:
        """The items of anything whose length is known while building."""
        if isinstance(term, Group):
            return list(term.items)
        if isinstance(term, Constant) and hasattr(term.value, "__iter__"):
            return [Constant(item) for item in term.value]
        if isinstance(term, Operand) and isinstance(term.type, Aggregate):
            return [self.member(term, index) for index in range(len(term.type.items))]
        raise SubsetError(f"expected a tuple, found {self.type_of(term)}")

    def member(self, whole: Operand, index: int) -> Operand:
        assert isinstance(whole.type, Aggregate)
        return self.promote(self.compute(whole.type.items[index], f"extractvalue {whole}, {index}"))

    def promote(self, value: Operand) -> Operand:
        return self.convert(value, self.types.promoted(value.type))

    def convert(self, value: Operand, wanted: Type) -> Operand:
        """Convert between numbers, as C does."""
        found = value.type
        if found.llvm == wanted.llvm:
            return Operand(wanted, value.text)
        is_signed = isinstance(found, Integer) and found.is_signed
        if found in (FLOAT, F32):
            if isinstance(wanted, Integer):
                how = "fptosi" if wanted.is_signed else "fptoui"
            else:
                how = "fpext" if wanted == FLOAT else "fptrunc"
        elif not (isinstance(found, Integer) or found == BOOL):
            raise SubsetError(f"{found} is not a number; use cast()")
        elif not isinstance(wanted, Integer):
            how = "sitofp" if is_signed else "uitofp"
        elif isinstance(found, Integer) and found.bits > wanted.bits:
            how = "trunc"
        else:
            how = "sext" if is_signed else "zext"
        return self.compute(wanted, f"{how} {value} to {wanted.llvm}")

    def reinterpret(self, value: Operand, wanted: Type) -> Operand:
        """See the same bits as another pointer, reference, Word or integer."""
        forms = value.type.llvm, wanted.llvm
        if forms[0] == forms[1]:
            return Operand(wanted, value.text)
        if "ptr" not in forms or not any(form.startswith("i") for form in forms):
            raise SubsetError(f"{value.type} cannot be cast to {wanted}")
        how = "ptrtoint" if forms[0] == "ptr" else "inttoptr"
        return self.compute(wanted, f"{how} {value} to {wanted.llvm}")
