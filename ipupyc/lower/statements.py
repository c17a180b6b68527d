"""Lowers statements.

An exception is a jump to the innermost guard's label, or out of the function with its flag set.
A `finally` block is written out again on each way out. A generator is written into the loop or
`with` statement that consumes it, and that statement's block takes the place of each `yield`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from . import arithmetic, intrinsics, subset
from .arithmetic import known
from .body import Exit, Guard, Label, Scope
from .calls import Calls
from .operands import Constant, Generator, Group, Method, Operand, Place, Term
from .types import NEVER, VOID, Aggregate, Integer, SubsetError

_Consumer = Callable[[Term], None]


def _is_tuple(term: Term) -> bool:
    return isinstance(term, Operand) and isinstance(term.type, Aggregate) and not term.type.cls


class Statements(Calls):
    result: Place | None = None
    _consumers: tuple[tuple[Scope, _Consumer], ...] = ()

    def run(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            if not self.is_reachable:
                return
            if self.scope is self.own_scope:
                self.ir.at_line(node.lineno)
            try:
                lower = getattr(self, f"_{type(node).__name__}", None)
                if lower is None:
                    raise SubsetError(f"the systems subset has no {type(node).__name__} statement")
                lower(node)
            except SubsetError as error:
                raise self.located(error, node) from None

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Yield):
            self.evaluate(node.value)
            return
        consume = next(consume for scope, consume in self._consumers if scope is self.scope)
        consume(self.evaluate(node.value.value or ast.Constant(None)))

    # Assignment

    def _Assign(self, node: ast.Assign) -> None:
        term = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, term)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        name, stored = ast.unparse(node.target), self.annotation(node.annotation)
        if getattr(self.scope.names.get(name), "type", None) != stored:
            self.scope.names[name] = self.new_place(stored)
        if node.value:
            self.bind(name, self.evaluate(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        place = self.place(node.target)
        old = self.load(place)
        self.store(place, arithmetic.binary(self, node.op, old, self.evaluate(node.value)))

    def assign(self, target: ast.expr, term: Term) -> None:
        if isinstance(target, ast.Name):
            if target.id != "_":
                self.bind(target.id, term)
        elif isinstance(target, ast.Tuple):
            items = self.unpack(term)
            if len(items) != len(target.elts):
                raise SubsetError(f"{len(items)} values do not fill {len(target.elts)} targets")
            for part, item in zip(target.elts, items, strict=True):
                self.assign(part, item)
        elif isinstance(target, ast.Subscript):
            container, index = self.evaluate(target.value), self.evaluate(target.slice)
            if self.has_method(container, "__setitem__"):
                self.call(self.attribute(container, "__setitem__"), index, term)
            else:
                self.store(self.element(self.operand(container), index), term)
        elif isinstance(target, ast.Attribute):
            self._assign_attribute(self.operand(self.evaluate(target.value)), target.attr, term)
        else:
            raise SubsetError("the systems subset cannot assign to this")

    def _assign_attribute(self, base: Operand, name: str, term: Term) -> None:
        if place := self.field(base, name):
            self.store(place, term)
            return
        for definer in getattr(base.type, "cls", object).__mro__:
            if setter := getattr(vars(definer).get(name), "fset", None):
                self.call(Method(setter, base, definer), term)
                return
        raise SubsetError(f"{base.type} has no field '{name}'")

    # Branches and jumps

    def _If(self, node: ast.If) -> None:
        yes, no, end = self.label(), self.label(), self.label()
        self.test(node.test, yes, no)
        for label, block in (yes, node.body), (no, node.orelse):
            self.enter(label)
            self.run(block)
            self.jump(end)
        self.enter(end)

    def _Assert(self, node: ast.Assert) -> None:
        holds, fails = self.label(), self.label()
        self.test(node.test, holds, fails)
        self.enter(fails)
        intrinsics.trap(self)
        self.enter(holds)

    def _Return(self, node: ast.Return) -> None:
        self.give(self.evaluate(node.value) if node.value else Constant(None))

    def give(self, term: Term) -> None:
        """Return from the current scope."""
        if not self.is_reachable:
            return
        if self.scope is self.own_scope:
            is_nothing = term == Constant(None) or getattr(term, "type", None) == VOID
            if self.signature.result is None:
                self.signature.result = VOID if is_nothing else self.type_of(term)
            if self.signature.result.llvm != "void":
                self.result = self.result or self.new_place(self.signature.result)
                self.store(self.result, term)
            elif self.signature.result == NEVER or not is_nothing:
                raise SubsetError(f"this function is declared to return {self.signature.result}")
        self._leave(self.scope.on_return)

    def _Break(self, node: ast.Break) -> None:
        self._leave(self.scope.loops[-1][0])

    def _Continue(self, node: ast.Continue) -> None:
        self._leave(self.scope.loops[-1][1])

    def _leave(self, way_out: Exit) -> None:
        guards = self.guards
        for depth in reversed(range(way_out.depth, len(guards))):
            self.guards = guards[:depth]
            with self._within(guards[depth].scope, guards[depth].ambient):
                self.run(guards[depth].cleanup)
        self.guards = guards
        self.jump(way_out.label)

    def _exit(self) -> Exit:
        return Exit(self.label(), len(self.guards))

    @contextmanager
    def _within(self, scope: Scope, ambient: str) -> Iterator[None]:
        before = self.scope, self.ambient
        self.scope, self.ambient = scope, ambient
        yield
        self.scope, self.ambient = before

    # Loops

    def _forget_assigned(self, loop: ast.stmt) -> None:
        """What is proved about a variable does not survive into a loop that assigns it."""
        for node in ast.walk(loop) if self.narrowing else ():
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                if isinstance(place := self.scope.names.get(node.id), Place):
                    self.narrowing.pop(place, None)

    def _turn(self, node: ast.For | ast.While, end: Exit) -> None:
        """One turn of a loop's block."""
        onward = self._exit()
        self.scope.loops.append((end, onward))
        self.run(node.body)
        self.scope.loops.pop()
        self.enter(onward.label)

    def _While(self, node: ast.While) -> None:
        top, turn, done, end = self.label(), self.label(), self.label(), self._exit()
        self._forget_assigned(node)
        self.enter(top)
        self.test(node.test, turn, done)
        self.enter(turn)
        self._turn(node, end)
        self.jump(top)
        self.enter(done)
        self.run(node.orelse)
        self.enter(end.label)

    def _For(self, node: ast.For) -> None:
        end = self._exit()

        def consume(item: Term) -> None:
            if any(not guard.cleanup for guard in self.guards[end.depth :]):
                raise SubsetError("a generator's `except` would catch this loop's exceptions")
            self.assign(node.target, item)
            self._turn(node, end)

        match node.iter:
            case ast.Call(ast.Name("range"), bounds):
                terms = self.spread(bounds)
                self._forget_assigned(node)
                self._count(terms, consume)
            case _:
                source = self.evaluate(node.iter)
                self._forget_assigned(node)
                if isinstance(source, Group) or known(source) or _is_tuple(source):
                    for item in self.unpack(source):
                        with self.aliased(node.target, item):
                            self._turn(node, end)
                elif isinstance(source, Generator):
                    self._generate(source, consume)
                else:
                    self._generate(self.call(self.attribute(source, "__iter__")), consume)
        self.run(node.orelse)
        self.enter(end.label)

    def _count(self, bounds: list[Term], consume: _Consumer) -> None:
        if len(bounds) == 1:
            bounds = [Constant(0), *bounds]
        start, stop, step = [*bounds, Constant(1)][:3]
        counter = self.new_place(self.common_type(start, stop))
        if not isinstance(counter.type, Integer):
            raise SubsetError(f"a range counts in integers, not {counter.type}")
        top, turn, done = self.label(), self.label(), self.label()
        self.store(counter, start)
        self.enter(top)
        index = self.load(counter)
        # A step that is not a constant must be positive.
        is_downward = isinstance(step, Constant) and step.value < 0
        more = arithmetic.compare(self, ast.Gt() if is_downward else ast.Lt(), index, stop)
        self.choose(more, turn, done)
        self.enter(turn)
        consume(index)
        self.store(counter, arithmetic.binary(self, ast.Add(), index, step))
        self.jump(top)
        self.enter(done)

    def _generate(self, generator: Term, consume: _Consumer) -> None:
        if not isinstance(generator, Generator):
            raise SubsetError("expected a call of a generator function")
        definition = self.program.definition(generator.function)
        assert definition is not None
        if any(scope.definition is definition for scope in self._callers(self.scope)):
            raise SubsetError("a generator cannot consume itself")
        outer, ambient = self.scope, self.ambient
        inner = Scope(definition, generator.variables, self._exit(), caller=outer)
        for name, term in generator.arguments.items():
            if definition.is_constant(name):
                inner.names[name] = term
            else:
                stored = self.program.parameter_type(definition, name, generator.variables)
                inner.names[name] = place = self.new_place(stored)
                self.store(place, term)

        def at_yield(item: Term) -> None:
            with self._within(outer, ambient):
                consume(item)

        self._consumers += ((inner, at_yield),)
        with self._within(inner, ambient):
            self.run(definition.node.body)
        self.enter(inner.on_return.label)

    def _callers(self, scope: Scope | None) -> list[Scope]:
        return [scope, *self._callers(scope.caller)] if scope else []

    def _With(self, node: ast.With) -> None:
        item, *others = node.items
        block = [ast.copy_location(ast.With(others, node.body), node)] if others else node.body
        match item.context_expr:
            case ast.Call(callee, [chosen]) if self._names(callee, subset.using):
                with self._within(self.scope, self.operand(self.evaluate(chosen)).text):
                    self.run(list(block))
                return

        def consume(term: Term) -> None:
            if item.optional_vars:
                self.assign(item.optional_vars, term)
            self.run(list(block))

        self._generate(self.evaluate(item.context_expr), consume)

    def _names(self, node: ast.expr, thing: object) -> bool:
        return isinstance(node, ast.Name) and getattr(self.evaluate(node), "value", None) is thing

    # Exceptions

    def _Raise(self, node: ast.Raise) -> None:
        match node.exc:
            case None if self.scope.caught:
                self.call_hook("resume", self.scope.caught[-1])
            case None:
                raise SubsetError("there is no exception here to raise again")
            case ast.Name() as name if self._names(name, subset.Pending):
                pass
            case ast.Call(callee, [] | [_] as arguments) if self._is_exception_class(callee):
                self._raise_new(self.evaluate(callee), arguments[0] if arguments else None)
            case other if self._is_exception_class(other):
                self._raise_new(self.evaluate(other), None)
            case other:
                self.call_hook("raise", self.evaluate(other))
        self.jump(self.on_error)

    def _is_exception_class(self, node: ast.expr) -> bool:
        value = getattr(self.evaluate(node), "value", None) if isinstance(node, ast.Name) else None
        return isinstance(value, type) and issubclass(value, BaseException)

    def _raise_new(self, cls: Term, argument: ast.expr | None) -> None:
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
            argument = ast.JoinedStr([argument])
        if isinstance(argument, ast.JoinedStr):
            self.call_hook("raise_message", cls, *self.template(argument))
        else:
            self.call_hook("raise_new", cls, self.evaluate(argument or ast.Constant(None)))

    def _Try(self, node: ast.Try) -> None:
        if not node.finalbody:
            self._catch(node)
            return
        failed, end = self.label(), self.label()
        with self._guarded(failed, node.finalbody):
            self._catch(node)
        self.run(node.finalbody)
        self.jump(end)
        if self.enter(failed):
            error = self.call_hook("take")
            self.run(node.finalbody)
            self.call_hook("resume", error)
            self.jump(self.on_error)
        self.enter(end)

    @contextmanager
    def _guarded(self, on_error: Label, cleanup: list[ast.stmt]) -> Iterator[None]:
        self.guards.append(Guard(on_error, cleanup, self.scope, self.ambient))
        yield
        self.guards.pop()

    def _catch(self, node: ast.Try) -> None:
        failed, end = self.label(), self.label()
        with self._guarded(failed, []) if node.handlers else nullcontext():
            self.run(node.body)
        self.run(node.orelse)
        self.jump(end)
        for handler in node.handlers:
            if not self.enter(failed):
                break
            matched, failed = self.label(), self.label()
            classes = self.evaluate(handler.type) if handler.type else Constant(BaseException)
            for cls in self.unpack(classes) if isinstance(classes, Group) else [classes]:
                onward = self.label()
                is_any = cls in (Constant(BaseException), Constant(subset.Pending))
                self.choose(
                    Constant(True) if is_any else self.call_hook("matches", cls), matched, onward
                )
                self.enter(onward)
            self.jump(failed)
            self.enter(matched)
            self._handle(handler, takes=classes != Constant(subset.Pending))
            self.jump(end)
        self.enter(failed)
        self.jump(self.on_error)
        self.enter(end)

    def _handle(self, handler: ast.ExceptHandler, takes: bool) -> None:
        caught = self.scope.caught
        if takes:
            error = self.operand(self.call_hook("take"))
            self.scope.caught = [*caught, error]
            if handler.name:
                self.bind(handler.name, error)
        self.run(handler.body)
        self.scope.caught = caught
