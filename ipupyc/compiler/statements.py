"""Code for simple statements, `if`, loops, and the jumps that leave blocks.

Nothing is pushed at run time on entering a block. `break`, `continue` and `return` emit the cleanup
of each block that they leave, in place, and then jump.
"""

from __future__ import annotations

from ipupyc.compiler.emitter import Compilation
from ipupyc.compiler.ir import Catcher, Label
from ipupyc.compiler.patterns import Patterns
from ipupyc.compiler.scopes import MODULE, Scope
from ipupyc.compiler.syntax import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_NESTED_BLOCKS = 20  # as in CPython


class Block:
    """A loop or a protected region that encloses the statement being compiled."""

    def __init__(self, catcher: Catcher | None, handling: int | None) -> None:
        self.catcher = catcher  # these two are as they were outside
        self.handling = handling
        self.cleanup: Callable[[], object] | None = None
        self.loop_labels: tuple[Label, Label] | None = None  # for continue, for break
        self.forbids_jumps = False


class Statements(Patterns):
    def __init__(self, compilation: Compilation, scope: Scope) -> None:
        super().__init__(compilation, scope)
        self.blocks: list[Block] = []

    def compile_Pass(self, node: ast.stmt) -> None:
        """There is nothing to run."""

    compile_Global = compile_Nonlocal = compile_Pass

    def compile_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Name) and node.value.id in ("ipusyscall", "longyield"):
            self.call_support(node.value.id, [])
        elif self.echoes():
            self.call_support("display", [self.operand(node.value)])
        elif not isinstance(node.value, ast.Constant):
            self.operand(node.value)

    def echoes(self) -> bool:
        return self.compilation.mode == "single" and self.scope.kind == MODULE

    def compile_Assert(self, node: ast.Assert) -> None:
        holds = Label()
        self.branch(node.test, True, holds)
        error = self.push()
        self.emit("load_builtin", error, "AssertionError")
        if node.msg:
            self.call_registers(error, error, [self.operand(node.msg)])
        self.emit("raise_exception", error)
        self.place(holds)

    def compile_Raise(self, node: ast.Raise) -> None:
        if node.exc and node.cause:
            self.emit("raise_from", self.operand(node.exc), self.operand(node.cause))
        elif node.exc:
            self.emit("raise_exception", self.operand(node.exc))
        elif self.handling is not None:
            self.emit("reraise", self.handling)
        else:
            self.emit("raise_current")

    def compile_Import(self, node: ast.Import) -> None:
        module = self.push()
        for alias in node.names:
            self.emit("import_name", module, self.scope.mangle(alias.name), None, 0)
            package, *path = alias.name.split(".")
            if alias.asname:
                for name in path:
                    self.emit("import_from", module, module, self.scope.mangle(name))
            self.store_name(alias.asname or package, module, node)

    def compile_ImportFrom(self, node: ast.ImportFrom) -> None:
        module, value = self.push(), self.push()
        names = tuple([alias.name for alias in node.names])
        self.emit("import_name", module, self.scope.mangle(node.module or ""), names, node.level)
        for alias in node.names:
            if alias.name == "*":
                self.emit("import_star", module)
            else:
                self.emit("import_from", value, module, self.scope.mangle(alias.name))
                self.store_name(alias.asname or alias.name, value, node)

    def compile_If(self, node: ast.If) -> None:
        otherwise, end = Label(), Label()
        self.branch(node.test, False, otherwise)
        self.statements(node.body)
        if node.orelse:
            self.emit("jump", to=end)
        self.place(otherwise)
        self.statements(node.orelse)
        self.place(end)

    # Loops

    def compile_While(self, node: ast.While) -> None:
        body, test, end = Label(), Label(), Label()
        self.emit("jump", to=test)
        self.place(body)
        self.loop_body(node, test, end)
        self.place(test)
        self.branch(node.test, True, body)
        self.statements(node.orelse)
        self.place(end)

    def compile_For(self, node: ast.For | ast.AsyncFor) -> None:
        is_async, end = isinstance(node, ast.AsyncFor), Label()
        iterator = self.iterator(node.iter, is_async)
        loop = self.begin_iteration(node.target, iterator, is_async)
        self.loop_body(node, loop.test, end)
        self.end_iteration(loop)
        self.top = iterator
        self.statements(node.orelse)
        self.place(end)

    def compile_AsyncFor(self, node: ast.AsyncFor) -> None:
        self.require_async("async for", node)
        self.compile_For(node)

    def loop_body(self, node: ast.While | ast.For | ast.AsyncFor, test: Label, end: Label) -> None:
        self.enter_block(node).loop_labels = (test, end)
        self.statements(node.body)
        self.exit_block()

    # Entering and leaving blocks

    def enter_block(self, node: ast.AST) -> Block:
        if len(self.blocks) == _MAX_NESTED_BLOCKS:
            raise self.error("too many statically nested blocks", node)
        self.blocks.append(Block(self.catcher, self.handling))
        return self.blocks[-1]

    def exit_block(self) -> None:
        block = self.blocks.pop()
        self.catcher, self.handling = block.catcher, block.handling
        if block.cleanup:
            top, line = self.top, self.line
            block.cleanup()
            self.top, self.line = top, line

    def compile_Break(self, node: ast.Break | ast.Continue) -> None:
        inside = self.blocks[:], self.catcher, self.handling
        while self.blocks:
            labels = self.blocks[-1].loop_labels
            if labels:
                self.emit("jump", to=labels[isinstance(node, ast.Break)])
                self.blocks, self.catcher, self.handling = inside
                return
            self.jump_out_of_block(node)
        if isinstance(node, ast.Break):
            raise self.error("'break' outside loop", node)
        raise self.error("'continue' not properly in loop", node)

    compile_Continue = compile_Break

    def compile_Return(self, node: ast.Return) -> None:
        self.require_function("return", node)
        if node.value and self.scope.is_async and self.scope.is_generator:
            raise self.error("'return' with value in async generator", node)
        if node.value and not any(block.cleanup or block.forbids_jumps for block in self.blocks):
            self.return_expression(node.value)
            return
        value = self.temporary(node.value) if node.value else None
        inside = self.blocks[:], self.catcher, self.handling
        while any(block.cleanup or block.forbids_jumps for block in self.blocks):
            self.jump_out_of_block(node)
        if value is None:
            self.emit("return_none")
        else:
            self.emit("return_value", value)
        self.blocks, self.catcher, self.handling = inside

    def return_expression(self, node: ast.expr) -> None:
        top = self.top
        if isinstance(node, ast.IfExp):
            otherwise = Label()
            self.branch(node.test, False, otherwise)
            self.return_expression(node.body)
            self.place(otherwise)
            self.return_expression(node.orelse)
        elif self.folder.value_of(node) is None:
            self.emit("return_none")
        else:
            self.emit("return_value", self.operand(node))
        self.top = top

    def jump_out_of_block(self, node: ast.stmt) -> None:
        if self.blocks[-1].forbids_jumps:
            message = "'break', 'continue' and 'return' cannot appear in an except* block"
            raise self.error(message, node)
        self.exit_block()
