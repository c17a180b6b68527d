"""Lowers expressions. Whatever is known while building is worked out then, and leaves no code."""

from __future__ import annotations

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from ipupyc.diagnostics import CompileError, did_you_mean

from . import arithmetic
from .arithmetic import known
from .body import Body, Label
from .ir import GLOBAL_AMBIENT
from .operands import Constant, Group, Method, Operand, Place, Term
from .subset import Ambient
from .types import (
    BOOL,
    Aggregate,
    Integer,
    SubsetError,
    Type,
    declared_fields,
    is_nullable,
    reference_to,
)


class Expressions(Body, ABC):
    @abstractmethod
    def call(self, callee: Term, /, *arguments: Term, **keywords: Term) -> Term: ...

    def located(self, error: SubsetError, node: ast.AST) -> CompileError:
        return CompileError(str(error), self.scope.definition.source.span(node))

    def evaluate(self, node: ast.expr) -> Term:
        try:
            lower = getattr(self, f"_{type(node).__name__}", None)
            if lower is None:
                raise SubsetError(f"the systems subset has no {type(node).__name__} expression")
            term: Term = lower(node)
        except SubsetError as error:
            raise self.located(error, node) from None
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            # Working out constants runs the program's own Python, which may fail in any way.
            raise self.located(SubsetError(f"{type(error).__name__}: {error}"), node) from error
        if isinstance(term, Constant) and isinstance(term.value, Ambient):
            if self.ambient == GLOBAL_AMBIENT:
                return self.compute(reference_to(term.value.cls), f"load ptr, ptr {GLOBAL_AMBIENT}")
            return Operand(reference_to(term.value.cls), self.ambient)
        return term

    def resolve(self, term: Term) -> Type:
        """The type that an evaluated annotation or a `type[T]` argument names."""
        if not isinstance(term, Constant):
            raise SubsetError("expected a type")
        return self.types.resolve(term.value, self.scope.variables)

    def annotation(self, node: ast.expr) -> Type:
        code = compile(ast.Expression(node), "<annotation>", "eval")
        try:
            return self.resolve(Constant(eval(code, self.scope.definition.function.__globals__)))
        except NameError as error:
            raise SubsetError(str(error)) from None

    # Names and places

    def _Constant(self, node: ast.Constant) -> Term:
        return Constant(node.value)

    def _Name(self, node: ast.Name) -> Term:
        found = self.scope.names.get(node.id)
        if found is None:
            if node.id in self.scope.definition.function.__code__.co_varnames:
                raise SubsetError(f"'{node.id}' is used before it is assigned")
            return Constant(self.scope.definition.lookup(node.id))
        return self.load(found) if isinstance(found, Place) else found

    def _Attribute(self, node: ast.Attribute) -> Term:
        return self.attribute(self.evaluate(node.value), node.attr)

    def attribute(self, owner: Term, name: str) -> Term:
        if isinstance(owner, Constant) and known(owner) and not isinstance(owner.value, str):
            return self._build_time_attribute(owner, name)
        base = self.operand(owner)
        if place := self.field(base, name):
            return self.load(place)
        cls = getattr(base.type, "cls", None)
        if isinstance(base.type, Aggregate) and cls and name in cls.__annotations__:
            return self.member(base, list(cls.__annotations__).index(name))
        for definer in cls.__mro__[:-1] if cls else ():
            if name in vars(definer):
                found = vars(definer)[name]
                if isinstance(found, property) and isinstance(found.fget, FunctionType):
                    return self.call(Method(found.fget, base, definer))
                if isinstance(found, FunctionType):
                    return Method(found, base, definer)
                return self._build_time_attribute(Constant(cls), name)
        hint = did_you_mean(name, [*dir(cls), *declared_fields(cls)] if cls else [])
        raise SubsetError(f"{base.type} has no attribute '{name}'" + (f"; {hint}" if hint else ""))

    def _build_time_attribute(self, owner: Constant, name: str) -> Term:
        try:
            found = getattr(owner.value, name)
        except AttributeError as error:
            raise SubsetError(str(error)) from None
        if inspect.ismethod(found) and isinstance(found.__func__, FunctionType):
            return Method(found.__func__, Constant(found.__self__), object)
        return Constant(found)

    def _Subscript(self, node: ast.Subscript) -> Term:
        container, index = self.evaluate(node.value), self.evaluate(node.slice)
        if isinstance(index, Constant) and isinstance(container, Constant) and known(container):
            return Constant(container.value[index.value])
        if isinstance(container, Group) or isinstance(self.type_of(container), Aggregate):
            if isinstance(index, Constant) and not self.has_method(container, "__getitem__"):
                return self.unpack(container)[int(index.value)]
        if self.has_method(container, "__getitem__"):
            return self.call(self.attribute(container, "__getitem__"), index)
        return self.load(self.element(self.operand(container), index))

    def has_method(self, term: Term, name: str) -> bool:
        return hasattr(getattr(self.type_of(term), "cls", None), name)

    def place(self, node: ast.expr) -> Place:
        """The memory that a name, field or element stands for."""
        found: object = None
        if isinstance(node, ast.Name):
            found = self.scope.names.get(node.id)
        elif isinstance(node, ast.Attribute):
            found = self.field(self.operand(self.evaluate(node.value)), node.attr)
        elif isinstance(node, ast.Subscript):
            found = self.element(self.operand(self.evaluate(node.value)), self.evaluate(node.slice))
        if not isinstance(found, Place):
            raise SubsetError("this is not a variable, a field or an element")
        return found

    def bind(self, name: str, term: Term) -> None:
        """Assign to a local variable. Its first assignment settles its type."""
        if name not in self.scope.names:
            self.scope.names[name] = self.new_place(self.type_of(term))
        place = self.scope.names[name]
        if not isinstance(place, Place):
            raise SubsetError(f"'{name}' is a build-time constant")
        self.store(place, term)

    def _NamedExpr(self, node: ast.NamedExpr) -> Term:
        self.bind(node.target.id, self.evaluate(node.value))
        return self._Name(node.target)

    # Displays

    def spread(self, nodes: list[ast.expr]) -> list[Term]:
        terms: list[Term] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                terms += self.unpack(self.evaluate(node.value))
            else:
                terms.append(self.evaluate(node))
        return terms

    def _Tuple(self, node: ast.Tuple | ast.List) -> Term:
        return Group(tuple(self.spread(node.elts)))

    _List = _Tuple

    def _ListComp(self, node: ast.ListComp) -> Term:
        """A comprehension is unrolled, so what it runs over must be known while building."""
        (loop,) = node.generators
        items = []
        for item in self.unpack(self.evaluate(loop.iter)):
            with self.aliased(loop.target, item):
                if all(self.evaluate(test) == Constant(True) for test in loop.ifs):
                    items.append(self.evaluate(node.elt))
        return Group(tuple(items))

    @contextmanager
    def aliased(self, target: ast.expr, term: Term) -> Iterator[None]:
        """For one turn of an unrolled loop, let names stand for terms rather than hold them."""
        nodes = target.elts if isinstance(target, ast.Tuple) else [target]
        terms = self.unpack(term) if isinstance(target, ast.Tuple) else [term]
        names = self.scope.names
        aliases = dict(zip(map(ast.unparse, nodes), terms, strict=True))
        hidden = {name: names[name] for name in aliases if name in names}
        names.update(aliases)
        yield
        for name in aliases:
            del names[name]
        names.update(hidden)

    # Operators

    def _BinOp(self, node: ast.BinOp) -> Term:
        return arithmetic.binary(self, node.op, self.evaluate(node.left), self.evaluate(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Term:
        term = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return arithmetic.binary(self, ast.BitXor(), self.truth(term), Constant(True))
        return arithmetic.unary(self, node.op, term)

    def _Compare(self, node: ast.Compare) -> Term:
        if len(node.ops) > 1:
            return self._BoolOp(node)
        left, right = self.evaluate(node.left), self.evaluate(node.comparators[0])
        return arithmetic.compare(self, node.ops[0], left, right)

    def _BoolOp(self, node: ast.expr) -> Term:
        return self._IfExp(ast.IfExp(node, ast.Constant(True), ast.Constant(False)))

    def _IfExp(self, node: ast.IfExp) -> Term:
        yes, no, end = self.label(), self.label(), self.label()
        self.test(node.test, yes, no)
        arms = []
        for label, arm in (yes, node.body), (no, node.orelse):
            if self.enter(label):
                arms.append((self.evaluate(arm), self.ir.block, self.narrowing))
                self.ir.block = None
        if len(arms) < 2:
            term, self.ir.block, self.narrowing = arms[0] if arms else (Constant(False), None, {})
            return term
        result = self.new_place(self.common_type(arms[0][0], arms[1][0]))
        for term, self.ir.block, self.narrowing in arms:
            self.store(result, term)
            self.jump(end)
        self.enter(end)
        return self.load(result)

    # Conditions

    def truth(self, term: Term) -> Term:
        if isinstance(term, Constant) and known(term):
            return Constant(bool(term.value))
        found = self.type_of(term)
        if found == BOOL:
            return term
        if isinstance(found, Integer):
            return arithmetic.compare(self, ast.NotEq(), term, Constant(0))
        hint = "; test it with `is None`" if is_nullable(found) else ""
        raise SubsetError(f"{found} is neither true nor false{hint}")

    def test(self, node: ast.expr, yes: Label, no: Label) -> None:
        """Go to one of two labels, evaluating no more than is needed to choose."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.test(node.operand, no, yes)
        elif isinstance(node, ast.BoolOp):
            for part in node.values[:-1]:
                rest = self.label()
                self.test(part, *((rest, no) if isinstance(node.op, ast.And) else (yes, rest)))
                if not self.enter(rest):
                    return
            self.test(node.values[-1], yes, no)
        else:
            try:
                self._test_one(node, yes, no)
            except SubsetError as error:
                raise self.located(error, node) from None

    def _test_one(self, node: ast.expr, yes: Label, no: Label) -> None:
        if isinstance(node, ast.Compare):
            left = self.evaluate(node.left)
            for how, other in zip(node.ops, node.comparators, strict=True):
                right, rest = self.evaluate(other), self.label()
                is_last = other is node.comparators[-1]
                self.choose(
                    arithmetic.compare(self, how, left, right), yes if is_last else rest, no
                )
                if is_last or not self.enter(rest):
                    return
                left = right
        flag = self.truth(self.evaluate(node))
        self.choose(flag, yes, no, self._proved_by(node))

    def choose(self, flag: Term, yes: Label, no: Label, proved: Any = None) -> None:
        if isinstance(flag, Constant):
            self.jump(yes if flag.value else no)
        else:
            self.branch(self.coerce(flag, BOOL).text, yes, no, proved)

    def _proved_by(self, node: ast.expr) -> dict[Place, Type]:
        """What `isinstance(variable, Class)` says about the variable when it holds."""
        match node:
            case ast.Call(
                ast.Name("isinstance"),
                [
                    ast.Name(name) | ast.NamedExpr(ast.Name(name)),
                    ast.Name() | ast.Attribute() as cls,
                ],
            ) if isinstance(place := self.scope.names.get(name), Place):
                return {place: self.resolve(self.evaluate(cls))}
        return {}
