"""Lowers calls, and passes on the exceptions that they raise."""

from __future__ import annotations

import ast
from types import FunctionType
from typing import Any, get_args

from . import intrinsics
from .arithmetic import known
from .expressions import Expressions
from .ir import GLOBAL_AMBIENT
from .operands import Constant, Generator, Group, Method, Operand, Term, as_term
from .signatures import RAISED_WORD, Definition, Signature, bind_variables, is_generic
from .subset import Record
from .types import (
    BOOL,
    FLOAT,
    I64,
    NEVER,
    U8,
    U64,
    VOID,
    Function,
    Integer,
    SubsetError,
    Type,
    pointer_to,
)

# In the template that an f-string becomes, this byte and a letter stand for each value.
PLACEHOLDER = "\x01"


class Calls(Expressions):
    def _Call(self, node: ast.Call) -> Term:
        callee = self.evaluate(node.func)
        if isinstance(callee, Constant) and (lower := intrinsics.taking_syntax(callee.value)):
            return lower(self, *node.args)
        arguments = self.spread(node.args)
        keywords = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        return self.call(callee, *arguments, **keywords)

    def call(self, callee: Term, /, *arguments: Term, **keywords: Term) -> Term:
        if isinstance(callee, Operand) and isinstance(callee.type, Function):
            return self.emit_call(self.signature_behind(callee), list(arguments))
        owner = None
        if isinstance(callee, Method):
            owner, arguments = callee.owner, (callee.receiver, *arguments)
            callee = Constant(callee.function)
        if not isinstance(callee, Constant):
            raise SubsetError(f"{self.type_of(callee)} cannot be called")
        target = callee.value
        definition = self.program.definition(target)
        if definition and not definition.traits.runs_at_build_time:
            return self._call_definition(definition, owner, arguments, keywords)
        if isinstance(target, type) and issubclass(target, Record):
            named = [keywords[name] for name in target.__annotations__ if name in keywords]
            return self.coerce(Group((*arguments, *named)), self.types.resolve(target))
        is_known = all(map(known, (*arguments, *keywords.values())))
        if lower := intrinsics.taking_terms(target, is_known):
            return lower(self, *arguments)
        return self._call_now(target, arguments, keywords)

    def _call_now(
        self, target: Any, arguments: tuple[Term, ...], keywords: dict[str, Term]
    ) -> Term:
        def value_of(term: Term) -> Any:
            if isinstance(term, Group):
                return tuple(map(value_of, term.items))
            if not isinstance(term, Constant):
                name = getattr(target, "__name__", target)
                raise SubsetError(f"'{name}' runs while building, so it takes only constants")
            return term.value

        named = {name: value_of(term) for name, term in keywords.items()}
        return Constant(target(*map(value_of, arguments), **named))

    def _call_definition(
        self,
        definition: Definition,
        owner: type | None,
        arguments: tuple[Term, ...],
        keywords: dict[str, Term],
    ) -> Term:
        try:
            bound = definition.signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise SubsetError(f"{definition.function.__name__}(): {error}") from None
        bound.apply_defaults()
        variadic = definition.node.args.vararg
        extra = [self.operand(t) for t in bound.arguments.pop(variadic.arg)] if variadic else []
        terms = {name: as_term(value) for name, value in bound.arguments.items()}
        constants, variables = self._specialise(definition, owner, terms)
        if definition.is_generator:
            return Generator(definition.function, terms, variables)
        signature = self.program.signature(definition, constants, variables)
        return self.emit_call(signature, [terms[name] for name in signature.parameters], extra)

    def _specialise(
        self, definition: Definition, owner: type | None, terms: dict[str, Term]
    ) -> tuple[dict[str, Any], dict[object, Type]]:
        """The constant arguments of a call, and what its type variables and `self` stand for."""
        constants: dict[str, Any] = {}
        variables: dict[object, Type] = {}
        for name, term in terms.items():
            annotation = definition.annotations.get(name)
            if definition.is_constant(name) or (annotation is None and owner is object):
                if not isinstance(term, Constant):
                    raise SubsetError(f"the argument for '{name}' must be known while building")
                constants[name] = term.value
                if is_generic(annotation):
                    bind_variables(get_args(annotation)[0], self.resolve(term), variables)
            elif annotation is None and owner:
                variables[name] = self.types.resolve(owner)
            elif is_generic(annotation):
                bind_variables(annotation, self.type_of(term), variables)
        return constants, variables

    def signature_behind(self, pointer: Operand) -> Signature:
        """How to call through a pointer. Any function of the subset's convention might raise."""
        shape = pointer.type
        assert isinstance(shape, Function)
        parameters = {f"argument {n}": item for n, item in enumerate(shape.parameters, 1)}
        can_raise = shape.convention == "subset"
        machine = self.program.machine
        return Signature(
            pointer.text, parameters, shape.result, shape.convention, machine, can_raise
        )

    def call_text(self, callee: Signature, terms: list[Term], extra: list[Operand]) -> str:
        if len(terms) != len(callee.parameters):
            raise SubsetError(f"expected {len(callee.parameters)} arguments, found {len(terms)}")
        passed = [f"ptr {self.ambient}"] if callee.takes_ambient else []
        for (name, wanted), term in zip(callee.parameters.items(), terms, strict=True):
            try:
                value = self.coerce(term, wanted)
            except SubsetError as error:
                raise SubsetError(f"for '{name}': {error}") from None
            passed.append(f"i1 zeroext {value.text}" if wanted == BOOL else str(value))
        returned = callee.returned
        if callee.is_variadic:
            returned += f" ({', '.join(item.llvm for item in callee.parameters.values())}, ...)"
        listed = ", ".join([*passed, *map(str, extra)])
        return f"call {callee.prefix}{returned} {callee.name}({listed})"

    def emit_call(
        self, callee: Signature, terms: list[Term], extra: list[Operand] | None = None
    ) -> Term:
        text, result = self.call_text(callee, terms, extra or []), callee.result
        if result is None:
            raise SubsetError("a recursive function must declare its result's type")
        is_chosen = self.program.machine.has_global_ambient and self.ambient != GLOBAL_AMBIENT
        if is_chosen:
            outer = self.ir.compute(f"load ptr, ptr {GLOBAL_AMBIENT}")
            self.ir.do(f"store ptr {self.ambient}, ptr {GLOBAL_AMBIENT}")
        if callee.returned == "void":
            self.ir.do(text)
            returned = ""
        else:
            returned = self.ir.compute(text)
        if is_chosen:
            self.ir.do(f"store ptr {outer}, ptr {GLOBAL_AMBIENT}")
        if result == NEVER:
            self.jump(self.on_error) if callee.can_raise else self.ir.terminate("unreachable")
            return Operand(NEVER, "")
        if callee.can_raise:
            flag, onward = returned, self.label()
            if callee.folds_flag:
                upper = self.ir.compute(f"and i64 {returned}, {-RAISED_WORD}")
                flag = self.ir.compute(f"icmp eq i64 {upper}, {RAISED_WORD}")
            elif result != VOID:
                flag = self.ir.compute(f"extractvalue {callee.returned} {returned}, 1")
                returned = self.ir.compute(f"extractvalue {callee.returned} {returned}, 0")
            self.branch(flag, self.on_error, onward, is_rare=True)
            self.enter(onward)
        return self.promote(Operand(result, returned))

    def call_hook(self, name: str, *arguments: Term) -> Term:
        if not isinstance(function := self.program.hooks.get(name), FunctionType):
            raise SubsetError(f"this needs a function marked @hook({name!r})")
        return self.call(Constant(function), *arguments)

    def _JoinedStr(self, node: ast.JoinedStr) -> Term:
        return self.call_hook("format", *self.template(node))

    def template(self, node: ast.JoinedStr) -> tuple[Term, Term]:
        """An f-string as constant UTF-8 with placeholders, and an array of one word for each."""
        text, words = "", []
        for part in node.values:
            term = self.evaluate(part.value if isinstance(part, ast.FormattedValue) else part)
            is_plain = getattr(part, "conversion", -1) < 0 and not getattr(
                part, "format_spec", None
            )
            if isinstance(term, Constant) and isinstance(term.value, str | int) and is_plain:
                text += str(term.value)
            else:
                assert isinstance(part, ast.FormattedValue)
                letter, word = self._placeholder(part, self.operand(term))
                text += PLACEHOLDER + letter
                words.append(word)
        if not words:
            return Constant(text.encode()), Constant(None)
        array = Operand(pointer_to(U64), self.ir.slot(f"[{len(words)} x i64]"))
        for index, word in enumerate(words):
            self.store(self.element(array, Constant(index)), word)
        return Constant(text.encode()), array

    def _placeholder(self, part: ast.FormattedValue, value: Operand) -> tuple[str, Operand]:
        if isinstance(value.type, Integer):
            spec = ast.unparse(part.format_spec)[2:-1] if part.format_spec else "d"
            if spec not in ("d", "x", "c", "02x", "04x", "08x"):
                raise SubsetError("an integer's format is d, x, c, 02x, 04x or 08x")
            wide = self.convert(value, I64 if value.type.is_signed else U64)
            return spec[1] if spec[0] == "0" else spec, Operand(U64, wide.text)
        if value.type in (FLOAT, BOOL) or part.format_spec:
            raise SubsetError(f"an f-string cannot show {value.type} this way")
        letter = (
            "b" if value.type == pointer_to(U8) else "r" if part.conversion == ord("r") else "s"
        )
        return letter, self.reinterpret(value, U64)
