"""Code for calls, including those that see the caller's frame: `super`, `locals` and `eval`."""

from __future__ import annotations

from ipupyc.compiler.displays import Displays, fits_run, literal
from ipupyc.compiler.emitter import LONGEST_RUN, NAMESPACE, free_variables
from ipupyc.compiler.expressions import name_line
from ipupyc.compiler.ir import Catcher, Label
from ipupyc.compiler.scopes import CLASS, FUNCTION, MODULE
from ipupyc.compiler.syntax import ast

# The most arguments of the call_N and call_method_N instructions.
_MOST_LOOSE_ARGUMENTS = 4
_MOST_LOOSE_METHOD_ARGUMENTS = 3

_READERS_OF_LOCALS = ("locals", "vars", "dir")


class Calls(Displays):
    # What `super()` takes for the instance in a comprehension: as in CPython 3.11, the iterator.
    comprehension_iterator = 0
    # Whether the code has a parameter for `super()` to take as the instance.
    has_positional_parameter = False

    def compile_Call(self, node: ast.Call, result: int) -> None:
        self.check_keywords(node.keywords)
        function = node.func
        if self.is_implicit_super(node):
            callee = self.operand(function, result)
            self.emit("call_super", result, callee, *self.super_arguments())
        elif self.reads_locals(node) and isinstance(function, ast.Name):
            self.call_reader_of_locals(function, result)
        elif isinstance(function, ast.Name) and self.runs_text(function):
            self.call_runner_of_text(function, node, result)
        elif isinstance(function, ast.Attribute) and _is_plain(node.args, node.keywords):
            self.call_method(function, node.args, node.keywords, result)
        else:
            self.call(self.operand(function, result), node.args, node.keywords, result)

    def check_keywords(self, keywords: list[ast.keyword]) -> None:
        seen = set()
        for keyword in keywords:
            if keyword.arg:
                self.check_assignable(keyword.arg, keyword)
                if keyword.arg in seen:
                    raise self.error(f"keyword argument repeated: {keyword.arg}", keyword)
                seen.add(keyword.arg)

    def call(
        self, callee: int, arguments: list[ast.expr], keywords: list[ast.keyword], result: int
    ) -> None:
        if not _is_plain(arguments, keywords):
            if len(arguments) == 1 and isinstance(arguments[0], ast.Starred):
                positional = self.operand(arguments[0].value)
            else:
                positional = self.push()
                self.build_list(arguments, positional)
            self.call_unpacked(callee, positional, keywords, result)
        elif keywords or len(arguments) > _MOST_LOOSE_ARGUMENTS:
            values = arguments + [keyword.value for keyword in keywords]
            self.call_run(callee, self.run(values), len(values), keywords, result)
        else:
            self.call_registers(result, callee, [self.operand(each) for each in arguments])

    def call_after(
        self, callee: int, first: int, arguments: list[ast.expr], keywords: list[ast.keyword]
    ) -> None:
        """Call into callee's register. The temporaries from first up are the leading arguments."""
        if _is_plain(arguments, keywords):
            for value in arguments + [keyword.value for keyword in keywords]:
                self.temporary(value)
            self.call_run(callee, first, self.top - first, keywords, callee)
        else:
            self.emit("build_list", first, first, self.top - first)
            rest = self.push()
            self.build_list(arguments, rest)
            self.emit("list_extend", first, rest)
            self.call_unpacked(callee, first, keywords, callee)

    def call_run(
        self, callee: int, first: int, count: int, keywords: list[ast.keyword], result: int
    ) -> None:
        if keywords:
            names = tuple([keyword.arg for keyword in keywords])
            self.emit("call_keywords", result, callee, first, count, names)
        else:
            self.emit("call", result, callee, first, count)

    def call_unpacked(
        self, callee: int, positional: int, keywords: list[ast.keyword], result: int
    ) -> None:
        mapping = self.keyword_dict(callee, keywords) if keywords else self.constant(None)
        self.emit("call_unpacked", result, callee, positional, mapping)

    def keyword_dict(self, callee: int, keywords: list[ast.keyword]) -> int:
        mapping = self.push()
        if keywords:
            entries = [(literal(k.arg, k) if k.arg else None, k.value) for k in keywords]
            self.build_dict(entries, mapping, callee)
        else:
            self.emit("build_dict", mapping, 0, 0)
        return mapping

    def call_method(
        self,
        function: ast.Attribute,
        arguments: list[ast.expr],
        keywords: list[ast.keyword],
        result: int,
    ) -> None:
        method, owner = self.scratch(result), function.value
        if isinstance(owner, ast.Call) and self.is_implicit_super(owner):
            receiver = self.push()
            operands = [self.operand(owner.func, method), *self.super_arguments()]
            name, site = "load_super_method", self.attribute_site("super", function)
        else:
            operands = [self.operand(owner, method)]
            receiver = self.push()
            name, site = "load_method", self.attribute_site("method", function)
        self.line = name_line(function)
        self.emit(name, method, receiver, *operands, site)
        self.top = receiver + 1

        if keywords or len(arguments) > _MOST_LOOSE_METHOD_ARGUMENTS:
            for value in arguments + [keyword.value for keyword in keywords]:
                self.temporary(value)
            self.call_run(method, receiver, self.top - receiver, keywords, result)
        else:
            registers = [self.operand(argument) for argument in arguments]
            self.emit(f"call_method_{len(registers)}", result, method, receiver, *registers)

    # super()

    def is_implicit_super(self, node: ast.Call) -> bool:
        return (
            _name_called_bare(node) == "super"
            and "__class__" in self.scope.variables
            and self.scope.variables["__class__"].owner.kind == CLASS
            and (self.scope.is_comprehension or self.has_positional_parameter)
        )

    def super_arguments(self) -> list[int]:
        """The registers of the class's cell and of the instance."""
        if self.scope.is_comprehension:
            instance = self.comprehension_iterator
        else:
            variable = self.scope.own[self.scope.parameters[0]]
            instance = self.push() if variable.is_cell else self.registers[variable]
            self.load_variable(instance, variable)
        return [self.registers[self.scope.variables["__class__"]], instance]

    # locals(), vars(), dir(), eval() and exec()

    def runs_text(self, function: ast.Name) -> bool:
        return function.id in ("eval", "exec") and self.scope.kind not in (MODULE, CLASS)

    def call_runner_of_text(self, function: ast.Name, node: ast.Call, result: int) -> None:
        """Call as written, but give the builtin this function's locals as well."""
        self.limit_growth(f"too many calls of {function.id}() among so many locals", function)
        callee, positional, rebound = self.operand(function), self.push(), Label()
        self.build_list(node.args, positional)
        mapping, work = self.keyword_dict(callee, node.keywords), self.push()
        self.emit("load_builtin", work, function.id)
        self.emit("jump_if_is_not", callee, work, to=rebound)
        self.snapshot_locals(work)
        self.emit("set_item", mapping, self.constant("_locals"), work)
        self.place(rebound)
        self.emit("call_unpacked", result, callee, positional, mapping)

    def reads_locals(self, node: ast.Call) -> bool:
        return self.scope.kind != MODULE and _name_called_bare(node) in _READERS_OF_LOCALS

    def call_reader_of_locals(self, function: ast.Name, result: int) -> None:
        """A code does not keep the names of its locals, so the compiler does the builtin's work."""
        self.limit_growth(f"too many calls of {function.id}() among so many locals", function)
        callee, work = self.operand(function), self.push()
        rebound, end = Label(), Label()
        self.emit("load_builtin", work, function.id)
        self.emit("jump_if_is_not", callee, work, to=rebound)
        if self.scope.kind == CLASS:
            self.move(work, NAMESPACE)
        else:
            self.snapshot_locals(work)
        if function.id == "dir":
            sort = self.push()
            self.emit("load_builtin", sort, "sorted")
            self.call_registers(work, sort, [work])
        self.move(result, work)
        self.emit("jump", to=end)
        self.place(rebound)
        self.call_registers(result, callee, [])
        self.place(end)

    def snapshot_locals(self, result: int) -> None:
        variables = dict(self.scope.own)
        if self.scope.kind == FUNCTION:
            variables.update([(each.name, each) for each in free_variables(self.scope)])
        else:
            variables.update(self.scope.variables)
        key, value, outer = self.push(), self.push(), self.catcher
        lasting = self.lasting_locals if self.scope.kind == FUNCTION else None
        if lasting is None:
            self.emit("build_dict", result, 0, 0)
        else:
            self.move(result, lasting)
        for name, variable in variables.items():
            self.catcher = unbound = Catcher(value)
            self.load_variable(value, variable)
            self.catcher = outer
            self.load_constant(key, name)
            self.emit("set_item", result, key, value)
            following = Label()
            if lasting is not None:
                self.emit("jump", to=following)
            self.place(unbound)
            if lasting is not None:  # Remove the name, whether or not it is there.
                self.load_constant(key, name)
                self.emit("set_item", result, key, key)
                self.emit("delete_item", result, key)
                self.place(following)


def _is_plain(arguments: list[ast.expr], keywords: list[ast.keyword]) -> bool:
    """Whether a call has no stars, and few enough arguments for a register each."""
    return (
        len(arguments) + len(keywords) <= LONGEST_RUN
        and fits_run(arguments)
        and all(keyword.arg for keyword in keywords)
    )


def _name_called_bare(node: ast.Call) -> str | None:
    if isinstance(node.func, ast.Name) and not node.args and not node.keywords:
        return node.func.id
    return None
