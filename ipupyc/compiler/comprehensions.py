"""Code for iteration: the frame of every `for` loop, and comprehensions.

A loop tests at the bottom, so that a turn costs one instruction:

        jump test
    body:
        ...
    test:
        for_next item, iterator, body
"""

from __future__ import annotations

from ipupyc.compiler.ir import FORGET, Catcher, Label
from ipupyc.compiler.syntax import ast
from ipupyc.compiler.targets import Targets


class Iteration:
    """A `for` loop whose body is being compiled."""

    def __init__(self, iterator: int, item: int, is_async: bool, line: int) -> None:
        self.iterator = iterator
        self.item = item
        self.is_async = is_async
        self.line = line
        self.body = Label()
        self.test = Label()


class Comprehensions(Targets):
    def iterator(self, iterable: ast.expr, is_async: bool) -> int:
        """A new temporary that holds an iterator."""
        register = self.push()
        source = self.operand(iterable if is_async else self.folder.frozen(iterable), register)
        self.emit("get_async_iterator" if is_async else "get_iterator", register, source)
        return register

    def begin_iteration(self, target: ast.expr, iterator: int, is_async: bool) -> Iteration:
        top = self.top
        loop = Iteration(iterator, self.destination(target), is_async, self.line)
        self.emit("jump", to=loop.test)
        self.place(loop.body)
        self.store(target, loop.item)
        self.top = top
        return loop

    def end_iteration(self, loop: Iteration) -> None:
        """Execution goes on from here when the iterator is exhausted."""
        self.line = loop.line
        self.place(loop.test)
        if not loop.is_async:
            self.emit("for_next", loop.item, loop.iterator, to=loop.body)
            return
        top, outer = self.top, self.catcher
        work, classes, failed, end = self.push(), self.push(), Label(), Label()
        self.catcher = stopped = Catcher(work)
        self.emit("get_async_next", work, loop.iterator)
        self.emit("await_value", work, work)
        self.catcher = outer
        self.move(loop.item, work)
        self.emit("jump", to=loop.body)
        self.place(stopped)
        self.emit("load_builtin", classes, "StopAsyncIteration")
        self.emit("jump_unless_matches", work, classes, to=failed)
        self.emit("jump", to=end)
        self.place(failed)
        self.emit("reraise", work)
        self.place(end)
        self.top = top

    def compile_ListComp(self, node: ast.ListComp, result: int) -> None:
        self.comprehension(node, "build_list", result)

    def compile_SetComp(self, node: ast.SetComp, result: int) -> None:
        self.comprehension(node, "build_set", result)

    def compile_DictComp(self, node: ast.DictComp, result: int) -> None:
        self.comprehension(node, "build_dict", result)

    def comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp, build: str, result: int
    ) -> None:
        """Run a comprehension in this frame, with its variables among the temporaries."""
        outer, inner = self.scope, self.compilation.scopes[node]
        if inner.is_async and not outer.is_async:
            message = "asynchronous comprehension outside of an asynchronous function"
            raise self.error(message, node)
        work, first = self.scratch(result), node.generators[0]
        iterator = self.iterator(first.iter, bool(first.is_async))
        self.emit(build, work, 0, 0)

        for variable in inner.own.values():
            register = self.registers[variable] = self.push()
            self.variable_registers.add(register)
            self.emit("unbind" if variable.is_cell else FORGET, register)
            if variable.is_cell:
                self.emit("make_cell", register)
        outer_iterator = self.comprehension_iterator
        self.scope, self.comprehension_iterator = inner, iterator
        loops = self.begin_clauses(node.generators, iterator)
        if isinstance(node, ast.DictComp):
            self.emit("set_item", work, self.operand(node.key), self.operand(node.value))
        else:
            add = "list_append" if isinstance(node, ast.ListComp) else "set_add"
            self.emit(add, work, self.operand(node.elt))
        self.end_clauses(loops)
        self.scope, self.comprehension_iterator = outer, outer_iterator
        for variable in inner.own.values():
            self.variable_registers.remove(self.registers.pop(variable))
        self.move(result, work)

    def begin_clauses(self, clauses: list[ast.comprehension], iterator: int) -> list[Iteration]:
        loops: list[Iteration] = []
        for clause in clauses:
            if loops:
                iterator = self.iterator(clause.iter, bool(clause.is_async))
            loops.append(self.begin_iteration(clause.target, iterator, bool(clause.is_async)))
            for condition in clause.ifs:
                self.branch(condition, False, loops[-1].test)
        return loops

    def end_clauses(self, loops: list[Iteration]) -> None:
        for loop in reversed(loops):
            self.end_iteration(loop)
