"""Code for `try` and `with`.

An instruction is protected by being emitted while self.catcher is set, so entering a `try` runs
nothing. A cleanup is copied onto each way out of its block: the end, each jump, and the exception.
"""

from __future__ import annotations

from ipupyc.compiler.ir import Catcher, Label
from ipupyc.compiler.statements import Statements
from ipupyc.compiler.syntax import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Exceptions(Statements):
    def protect(self, node: ast.AST, cleanup: Callable[[], object] | None = None) -> Catcher:
        """Enter a block whose exceptions go to the catcher returned, by way of a new temporary."""
        self.enter_block(node).cleanup = cleanup
        self.catcher = Catcher(self.push())
        return self.catcher

    def begin_handling(self, node: ast.AST, catcher: Catcher) -> None:
        """Enter a block that handles what a catcher caught."""
        self.enter_block(node)
        self.place(catcher)
        self.handling = catcher.register

    # try

    def compile_Try(self, node: ast.Try | ast.TryStar) -> None:
        if not node.finalbody:
            self.try_except(node)
            return
        catcher, end = self.protect(node, lambda: self.finally_clause(node)), Label()
        if node.handlers:
            self.try_except(node)
        else:
            self.statements(node.body)
        self.top = catcher.register + 1
        self.exit_block()
        self.emit("jump", to=end)

        self.begin_handling(node, catcher)
        self.finally_clause(node)
        self.emit("reraise", catcher.register)
        self.exit_block()
        self.place(end)

    compile_TryStar = compile_Try

    def finally_clause(self, node: ast.Try | ast.TryStar) -> None:
        message = "this 'finally' clause is reached in too many ways; move it into a function"
        self.limit_growth(message, node.finalbody[0])
        self.statements(node.finalbody)

    def try_except(self, node: ast.Try | ast.TryStar) -> None:
        catcher, end = self.protect(node), Label()
        self.statements(node.body)
        self.exit_block()
        self.statements(node.orelse)
        self.emit("jump", to=end)

        self.begin_handling(node, catcher)
        if isinstance(node, ast.Try):
            self.except_clauses(node.handlers, catcher.register, end)
        else:
            self.except_star_clauses(node.handlers, catcher.register, end)
        self.exit_block()
        self.place(end)

    def except_clauses(self, clauses: list[ast.ExceptHandler], exception: int, end: Label) -> None:
        for clause in clauses:
            self.line, following = clause.lineno, Label()
            if clause.type:
                self.emit("jump_unless_matches", exception, self.operand(clause.type), to=following)
            elif clause is not clauses[-1]:
                raise self.error("default 'except:' must be last", clause)
            self.top = exception + 1
            self.except_body(clause, exception, end)
            self.top = exception + 1
            self.place(following)
        self.emit("reraise", exception)

    def except_body(self, clause: ast.ExceptHandler, exception: int, end: Label) -> None:
        """Run a clause with its name bound, unbind the name however it ends, and jump to end."""
        name, catcher = clause.name, None
        if name:
            self.store_name(name, exception, clause)
            catcher = self.protect(clause, lambda: self.forget_name(name, clause))
        else:
            self.enter_block(clause)
        self.statements(clause.body)
        self.exit_block()
        self.emit("jump", to=end)
        if name and catcher:
            self.place(catcher)
            self.forget_name(name, clause)
            self.emit("reraise", catcher.register)

    def forget_name(self, name: str, node: ast.AST) -> None:
        """Unbind a name that may be unbound already."""
        register = self.register_for(name)
        if register in self.variable_registers:
            self.emit("unbind", register)
        else:
            self.load_constant(register, None)
            self.store_name(name, register, node)
            self.delete_name(name)

    def except_star_clauses(
        self, clauses: list[ast.ExceptHandler], exception: int, end: Label
    ) -> None:
        self.blocks[-1].forbids_jumps = True
        outer = self.catcher
        state = self.call_support("GroupHandler", [exception])
        for clause in clauses:
            assert clause.type, "the grammar requires a type after except*"
            self.line, following = clause.lineno, Label()
            match = self.call_support("take_matching", [state, self.operand(clause.type)])
            self.emit("jump_if_none", match, to=following)
            self.catcher = raised = Catcher(self.push())
            self.handling = match
            self.except_body(clause, match, following)
            self.catcher, self.handling = outer, exception
            self.place(raised)
            self.call_support("note_raised", [state, raised.register])
            self.place(following)
            self.top = state + 1
        unhandled = self.call_support("left_to_raise", [state])
        self.emit("jump_if_none", unhandled, to=end)
        self.emit("reraise", unhandled)

    # with

    def compile_With(self, node: ast.With | ast.AsyncWith, index: int = 0) -> None:
        item, is_async = node.items[index], isinstance(node, ast.AsyncWith)
        leave, value, end = self.push(), self.push(), Label()
        manager = self.operand(item.context_expr, value)
        self.emit("enter_with", value, leave, manager, int(is_async))
        if is_async:
            self.emit("await_value", value, value)

        # The value is dead once it is stored, so the catcher may have its register.
        self.top = value
        catcher = self.protect(node, lambda: self.exit_manager(node, leave, self.constant(None)))
        if item.optional_vars:
            self.store(item.optional_vars, value)
        if index + 1 < len(node.items):
            self.compile_With(node, index + 1)
        else:
            self.statements(node.body)
        self.exit_block()
        self.emit("jump", to=end)

        self.begin_handling(node, catcher)
        self.emit("jump_if_true", self.exit_manager(node, leave, catcher.register), to=end)
        self.emit("reraise", catcher.register)
        self.exit_block()
        self.place(end)

    def compile_AsyncWith(self, node: ast.AsyncWith) -> None:
        self.require_async("async with", node)
        self.compile_With(node)

    def exit_manager(self, node: ast.With | ast.AsyncWith, leave: int, exception: int) -> int:
        self.line, result = node.lineno, self.push()
        self.emit("exit_with", result, leave, exception)
        if isinstance(node, ast.AsyncWith):
            self.emit("await_value", result, result)
        return result
