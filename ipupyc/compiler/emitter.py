"""The base of the code generator: instructions, registers, and access to names.

Temporaries are a stack above the locals. Whoever compiles an expression or a statement pops the
temporaries that it pushed, so the methods for each kind of node only ever push.

An expression may be asked to leave its value directly in a variable's register. Two rules keep that
invisible: only the last instruction on each path writes such a register, and a variable is used in
place only where nothing can rebind it before the instruction that reads it.
"""

from __future__ import annotations

from ipupyc.bytecode.format import Code
from ipupyc.bytecode.instructions import fits_narrow
from ipupyc.compiler.folding import NOT_CONSTANT, Folder
from ipupyc.compiler.ir import Catcher, Instruction, Label
from ipupyc.compiler.scopes import CLASS, FUNCTION, Scope, Variable
from ipupyc.compiler.source import Source
from ipupyc.compiler.syntax import ast
from ipupyc.diagnostics import CompileError

NAMESPACE = 0  # the register of a class body's namespace

# The most values that a display or a call keeps in registers at once. CPython has the same
# threshold, which decides when the items of a set or dict are hashed.
LONGEST_RUN = 30

_FREE_INSTRUCTIONS = 100_000
_INSTRUCTIONS_PER_CHARACTER = 4


class Compilation:
    """What all the codes of a unit share."""

    def __init__(self, source: Source, scopes: dict[ast.AST, Scope], mode: str | None) -> None:
        self.source = source
        self.mode = mode  # that of the builtin `compile`, if the unit is for it
        self.scopes = scopes
        self.children: dict[Code, int] = {}  # in the order of their numbers
        self.instruction_count = 0


class Emitter:
    def __init__(self, compilation: Compilation, scope: Scope) -> None:
        self.compilation = compilation
        self.scope = scope  # changes inside a comprehension
        self.folder = Folder()
        self.instructions: list[Instruction] = []

        self.statement: ast.AST | None = None
        self.line = 1
        self.catcher: Catcher | None = None
        self.handling: int | None = None

        self.top = self.register_count = len(scope.parameters)
        self.registers: dict[Variable, int] = {}
        for register, name in enumerate(scope.parameters):
            if name in scope.own:
                self.registers[scope.own[name]] = register
        for variable in [*free_variables(scope), *scope.own.values()]:
            if variable not in self.registers:
                self.registers[variable] = self.push()
        # What `exec` assigns in a function lasts in this dict, for a later `eval` or `locals()`.
        runs_text = scope.kind == FUNCTION and ("exec" in scope.roles or "eval" in scope.roles)
        self.lasting_locals = self.push() if runs_text else None
        self.variable_registers = set(range(self.top))

    def error(self, message: str, node: ast.AST) -> CompileError:
        return self.compilation.source.error(message, node)

    def limit_growth(self, message: str, node: ast.AST) -> None:
        """Stop the few constructs whose code can grow faster than their source."""
        characters = len(self.compilation.source.text)
        limit = _FREE_INSTRUCTIONS + _INSTRUCTIONS_PER_CHARACTER * characters
        if self.compilation.instruction_count > limit:
            raise self.error(message, node)

    # Instructions

    def emit(self, name: str, *operands: object, to: Label | None = None) -> None:
        line = self.line + self.compilation.source.first_line - 1
        self.instructions.append(Instruction(name, operands, to, line, self.catcher, self.handling))
        self.compilation.instruction_count += 1

    def place(self, label: Label) -> None:
        self.instructions.append(label)

    def move(self, result: int, source: int) -> None:
        if result != source:
            self.emit("move", result, source)

    def load_constant(self, result: int, value: object) -> None:
        if value is None:
            self.emit("load_none", result)
        elif is_small(value):
            self.emit("load_small", result, value)
        else:
            self.emit("load_constant", result, value)

    def constant(self, value: object) -> int:
        """A new temporary that holds a constant."""
        register = self.push()
        self.load_constant(register, value)
        return register

    def call_registers(self, result: int, callee: int, arguments: list[int]) -> None:
        self.emit(f"call_{len(arguments)}", result, callee, *arguments)

    def call_support(self, name: str, arguments: list[int]) -> int:
        """Call a helper that `load_support` finds, into a new temporary."""
        result = self.push()
        self.emit("load_support", result, name)
        self.call_registers(result, result, arguments)
        return result

    # Registers

    def push(self, count: int = 1) -> int:
        """Take new temporaries, and return the first."""
        self.top += count
        self.register_count = max(self.register_count, self.top)
        return self.top - count

    def scratch(self, result: int) -> int:
        """A register for work on the way to result: result itself, unless it is a variable's."""
        return self.push() if result in self.variable_registers else result

    # Expressions and statements

    def evaluate(self, node: ast.expr, result: int) -> None:
        """Leave an expression's value in result."""
        top, line = self.top, self.line
        self.line = node.lineno
        value = self.folder.value_of(node)
        if value is NOT_CONSTANT:
            getattr(self, "compile_" + type(node).__name__)(node, result)
        else:
            self.load_constant(result, value)
        self.top, self.line = top, line

    def operand(self, node: ast.expr, spare: int | None = None) -> int:
        """A register with an expression's value: a variable's own, else spare or a temporary."""
        register = self.stable_register(node)
        if register is None:
            register = self.push() if spare is None else self.scratch(spare)
            self.evaluate(node, register)
        elif isinstance(node, ast.Name):
            line, self.line = self.line, node.lineno
            self.emit("check_bound", register, self.scope.mangle(node.id))
            self.line = line
        return register

    def temporary(self, node: ast.expr) -> int:
        """A new temporary that holds an expression's value."""
        register = self.push()
        self.evaluate(node, register)
        return register

    def run(self, nodes: list[ast.expr], spare: int | None = None) -> int:
        """Evaluate expressions into consecutive registers, and return the first."""
        if not nodes:
            return 0
        first = self.stable_register(nodes[0])
        if first is not None and all(
            self.stable_register(node) == first + index for index, node in enumerate(nodes)
        ):
            for node in nodes:
                self.operand(node)
            return first
        if spare == self.top - 1 and spare not in self.variable_registers:
            self.top -= 1
        first = self.top
        for node in nodes:
            self.temporary(node)
        return first

    def statements(self, body: list[ast.stmt]) -> None:
        outer, top, line = self.statement, self.top, self.line
        for node in body:
            self.statement, self.line = node, node.lineno
            getattr(self, "compile_" + type(node).__name__)(node)
            self.top = top
        self.statement, self.line = outer, line

    # Names

    def local_register(self, node: ast.AST) -> int | None:
        """The register that is this expression, if it is the name of a local without a cell."""
        if not isinstance(node, ast.Name) or node.id == "__debug__":
            return None
        variable = self.scope.variables.get(self.scope.mangle(node.id))
        return None if variable is None or variable.is_cell else self.registers[variable]

    def stable_register(self, node: ast.expr) -> int | None:
        """As local_register, unless a `:=` in this statement could rebind the local."""
        register = self.local_register(node)
        if register is not None and isinstance(node, ast.Name):
            name = self.scope.mangle(node.id)
            if (name, self.statement) in self.scope.frame.walrus_targets:
                return None
        return register

    def in_namespace(self, name: str) -> bool:
        return self.scope.has_namespace and not self.scope.declares_global(name)

    def load_variable(self, result: int, variable: Variable) -> None:
        register = self.registers[variable]
        if variable.is_cell:
            self.emit("load_cell", result, register, variable.name)
        else:
            self.emit("check_bound", register, variable.name)
            self.move(result, register)

    def load_name(self, result: int, name: str) -> None:
        name = self.scope.mangle(name)
        variable = self.scope.variables.get(name)
        if variable and self.scope.kind == CLASS:
            self.emit("load_class_cell", result, NAMESPACE, self.registers[variable], name)
        elif variable:
            self.load_variable(result, variable)
        elif self.in_namespace(name):
            self.emit("load_name", result, NAMESPACE, name)
        else:
            self.emit("load_global", result, (name,))

    def store_name(self, name: str, value: int, node: ast.AST) -> None:
        self.check_assignable(name, node)
        name = self.scope.mangle(name)
        variable = self.scope.variables.get(name)
        if variable and variable.is_cell:
            self.emit("store_cell", self.registers[variable], value)
        elif variable:
            self.move(self.registers[variable], value)
        elif self.in_namespace(name):
            self.emit("store_name", NAMESPACE, name, value)
        else:
            self.emit("store_global", (name,), value)

    def delete_name(self, name: str) -> None:
        name = self.scope.mangle(name)
        variable = self.scope.variables.get(name)
        if variable and variable.is_cell:
            self.emit("delete_cell", self.registers[variable], name)
        elif variable:
            self.emit("check_bound", self.registers[variable], name)
            self.emit("unbind", self.registers[variable])
        elif self.in_namespace(name):
            self.emit("delete_name", NAMESPACE, name)
        else:
            self.emit("delete_global", name)

    def register_for(self, name: str) -> int:
        """Where to make a value that store_name will bind to this name next."""
        variable = self.scope.variables.get(self.scope.mangle(name))
        return self.push() if variable is None or variable.is_cell else self.registers[variable]

    def check_assignable(self, name: str, node: ast.AST) -> None:
        if name == "__debug__":
            raise self.error("cannot assign to __debug__", node)

    def attribute_site(self, access: str, node: ast.Attribute) -> tuple[object, ...]:
        """Accesses of one kind through one name share a cache, as they tend to meet one type."""
        owner = node.value.id if isinstance(node.value, ast.Name) else node
        return self.scope.mangle(node.attr), access, owner


def is_small(value: object) -> bool:
    """Whether a constant fits a one-byte Small operand."""
    return type(value) is int and fits_narrow("Small", value)


def free_variables(scope: Scope) -> list[Variable]:
    """A frame's free variables, in the order of its closure."""
    return [scope.free[name] for name in sorted(scope.free)]
