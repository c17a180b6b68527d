"""Code for modules, functions, classes and generator expressions: all that has a code of its own.

Each is compiled from two sides. The generator of the enclosing code makes the function object, and
a new generator compiles the body.
"""

from __future__ import annotations

from ipupyc.bytecode import format
from ipupyc.bytecode.format import Code
from ipupyc.compiler.assembler import assemble
from ipupyc.compiler.assignment import remove_needless_checks
from ipupyc.compiler.displays import literal
from ipupyc.compiler.emitter import NAMESPACE, free_variables
from ipupyc.compiler.exceptions import Exceptions
from ipupyc.compiler.flow import straighten
from ipupyc.compiler.futures import docstring_of
from ipupyc.compiler.ir import Catcher, Label
from ipupyc.compiler.scopes import FUNCTION, Scope, parameters_of
from ipupyc.compiler.syntax import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    _Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    _Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class _OnlyItem(ast.expr):
    """The one item of an iterable, for which Python's expressions have no syntax."""

    def __init__(self, iterable: ast.expr) -> None:
        self.iterable = iterable


class CodeGenerator(Exceptions):
    # The enclosing side

    def compile_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        decorators = [self.operand(decorator) for decorator in node.decorator_list]
        result = self.push() if decorators else self.register_for(node.name)
        self.function(node, self.annotations_of(node), result)
        self.decorate_and_bind(node, decorators, result)

    compile_AsyncFunctionDef = compile_FunctionDef

    def compile_Lambda(self, node: ast.Lambda, result: int) -> None:
        self.function(node, [], result)

    def function(self, node: _Function, annotations: list[ast.expr], result: int) -> None:
        arguments = node.args
        for parameter in parameters_of(arguments):
            self.check_assignable(parameter.arg, parameter)
        keyword_defaults = []
        for index, default in enumerate(arguments.kw_defaults):
            if default:
                name = self.scope.mangle(arguments.kwonlyargs[index].arg)
                keyword_defaults += [literal(name, default), default]

        settings = []
        if arguments.defaults:
            settings.append(("set_defaults", self.push()))
            self.build_tuple(arguments.defaults, settings[-1][1])
        if keyword_defaults:
            settings.append(("set_keyword_defaults", self.push()))
            self.build_plain_dict(keyword_defaults, settings[-1][1])
        if annotations:
            # Postponed annotations make a constant tuple, which takes none of a tile's memory.
            settings.append(("set_annotations", self.push()))
            self.build_tuple(annotations, settings[-1][1])

        inner = self.inner_generator(node)
        self.make_function(inner.scope, inner.function_body(node), result)
        for setter, values in settings:
            self.emit(setter, result, values)

    def compile_ClassDef(self, node: ast.ClassDef) -> None:
        self.check_keywords(node.keywords)
        decorators = [self.operand(decorator) for decorator in node.decorator_list]
        result, body = self.push(), self.push()
        self.emit("load_builtin", result, "__build_class__")
        inner = self.inner_generator(node)
        self.make_function(inner.scope, inner.class_body(node), body)
        self.top = body + 1
        self.constant(node.name)
        self.call_after(result, body, node.bases, node.keywords)
        self.decorate_and_bind(node, decorators, result)

    def compile_GeneratorExp(self, node: ast.GeneratorExp, result: int) -> None:
        function, first = self.scratch(result), node.generators[0]
        inner = self.inner_generator(node)
        self.make_function(inner.scope, inner.generator_body(node), function)
        self.call_registers(result, function, [self.iterator(first.iter, bool(first.is_async))])

    def inner_generator(self, node: ast.AST) -> CodeGenerator:
        inner = CodeGenerator(self.compilation, self.compilation.scopes[node])
        inner.statement = self.statement
        return inner

    def make_function(self, scope: Scope, code: Code, result: int) -> None:
        cells = [self.registers[variable] for variable in free_variables(scope)]
        first = cells[0] if cells else 0
        if cells != list(range(first, first + len(cells))):
            first = self.top
            for cell in cells:
                self.move(self.push(), cell)
        self.emit("make_function", result, code, first, len(cells))

    def decorate_and_bind(self, node: _Definition, decorators: list[int], value: int) -> None:
        for index in reversed(range(len(decorators))):
            self.line = node.decorator_list[index].lineno
            self.call_registers(value, decorators[index], [value])
        self.line = node.lineno
        self.store_name(node.name, value, node)

    # Annotations

    def annotations_of(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.expr]:
        """Names and annotations in turn, in the order in which CPython evaluates them."""
        arguments, items = node.args, []
        ordered = [*arguments.args, *arguments.posonlyargs, arguments.vararg]
        for parameter in [*ordered, *arguments.kwonlyargs, arguments.kwarg]:
            if parameter and parameter.annotation:
                items.append(literal(self.scope.mangle(parameter.arg), parameter))
                items.append(self.annotation(parameter.annotation))
        if node.returns:
            items += [literal("return", node), self.annotation(node.returns)]
        return items

    def annotation(self, node: ast.expr) -> ast.expr:
        """The expression to evaluate for an annotation."""
        if self.scope.postpones_annotations:
            from ipupyc.compiler.spelling import spell  # Most tiles need never load it.

            try:
                return literal(spell(node), node)
            except ValueError:
                raise self.error("this annotation cannot be kept as text; quote it", node) from None
        if isinstance(node, ast.Starred):  # *args: *Shapes
            return ast.copy_location(_OnlyItem(node.value), node)
        return node

    def compile__OnlyItem(self, node: _OnlyItem, result: int) -> None:
        self.move(result, self.unpack_run(self.operand(node.iterable), 1))

    def compile_AnnAssign(self, node: ast.AnnAssign) -> None:
        target = node.target
        if node.value:
            self.assign(target, node.value)
        elif isinstance(target, ast.Name):
            self.check_assignable(target.id, node)
        elif isinstance(target, ast.Attribute):
            self.check_assignable(target.attr, node)
            self.operand(target.value)
        else:
            self.operand(target.value)
            self.operand(target.slice)

        if self.scope.kind == FUNCTION:
            return
        if node.simple and isinstance(target, ast.Name):
            value, annotations = self.operand(self.annotation(node.annotation)), self.push()
            self.load_name(annotations, "__annotations__")
            self.emit("set_item", annotations, self.constant(self.scope.mangle(target.id)), value)
        elif not self.scope.postpones_annotations:
            self.operand(node.annotation)

    def set_up_annotations(self, node: ast.AST) -> None:
        """Make `__annotations__`, unless the namespace came with one."""
        work, present = self.push(), Label()
        self.catcher = absent = Catcher(work)
        if self.scope.has_namespace:
            self.emit("get_item_constant", work, NAMESPACE, "__annotations__")
        else:
            self.load_name(work, "__annotations__")
        self.catcher = None
        self.emit("jump", to=present)
        self.place(absent)
        self.emit("build_dict", work, 0, 0)
        self.store_name("__annotations__", work, node)
        self.place(present)
        self.top = work

    # The inner side

    def module(self, node: ast.Module) -> Code:
        code = self.begin(1, format.CLASS_BODY if self.scope.has_namespace else format.PLAIN)
        code.postpones_annotations = self.scope.postpones_annotations
        if self.compilation.mode == "eval":
            assert isinstance(node.body[0], ast.Expr)
            self.statement = node.body[0]
            self.return_expression(node.body[0].value)
        else:
            self.namespace_body(node)
        return self.finish(code)

    def class_body(self, node: ast.ClassDef) -> Code:
        code = self.begin(_first_line(node), format.CLASS_BODY)
        work = self.push()
        self.emit("load_name", work, NAMESPACE, "__name__")
        self.store_name("__module__", work, node)
        self.load_constant(work, code.qualified_name)
        self.store_name("__qualname__", work, node)
        self.top = work
        self.namespace_body(node)
        if "__class__" in self.scope.own:
            cell = self.registers[self.scope.own["__class__"]]
            self.emit("store_name", NAMESPACE, "__classcell__", cell)
            self.emit("return_value", cell)
        return self.finish(code)

    def namespace_body(self, node: ast.Module | ast.ClassDef) -> None:
        if self.scope.has_annotations:
            self.set_up_annotations(node)
        docstring = docstring_of(node.body)
        if docstring is not None and not self.echoes():
            self.store_name("__doc__", self.constant(docstring), node)
            self.top -= 1
        self.statements(node.body)

    def function_body(self, node: _Function) -> Code:
        first_line = node.lineno if isinstance(node, ast.Lambda) else _first_line(node)
        code, arguments = self.begin(first_line, _kind_of(self.scope)), node.args
        code.positional_only_count = len(arguments.posonlyargs)
        code.positional_count = len(arguments.posonlyargs) + len(arguments.args)
        code.keyword_only_count = len(arguments.kwonlyargs)
        code.has_star_args = arguments.vararg is not None
        code.has_star_keywords = arguments.kwarg is not None
        self.has_positional_parameter = code.positional_count > 0
        if isinstance(node, ast.Lambda):
            self.return_expression(node.body)
        else:
            code.docstring = docstring_of(node.body)
            self.statements(node.body)
        return self.finish(code)

    def generator_body(self, node: ast.GeneratorExp) -> Code:
        code = self.begin(node.lineno, _kind_of(self.scope))
        loops = self.begin_clauses(node.generators, 0)
        sent = self.push()
        self.emit("yield_value", sent, self.operand(node.elt, sent))
        self.end_clauses(loops)
        return self.finish(code)

    def begin(self, line: int, kind: int) -> Code:
        scope, self.line = self.scope, line
        first_line = line + self.compilation.source.first_line - 1
        code = Code(scope.name, scope.qualifier, first_line, kind)
        code.parameters = scope.parameters
        code.positional_count = len(scope.parameters)
        code.free_count = len(scope.free)
        code.variable_count = self.top
        if scope.free:
            self.emit("load_closure", len(scope.parameters), len(scope.free))
        for variable in scope.own.values():
            if variable.is_cell:
                self.emit("make_cell", self.registers[variable])
        if kind not in (format.PLAIN, format.CLASS_BODY):
            self.emit("make_generator")
        if self.lasting_locals is not None:
            self.emit("build_dict", self.lasting_locals, 0, 0)
        return code

    def finish(self, code: Code) -> Code:
        self.emit("return_none")
        instructions = remove_needless_checks(self.instructions, len(code.parameters))
        code.register_count = self.register_count
        assemble(straighten(instructions), code, self.compilation.children)
        return code


def _first_line(node: _Definition) -> int:
    return node.decorator_list[0].lineno if node.decorator_list else node.lineno


def _kind_of(scope: Scope) -> int:
    if scope.is_async:
        return format.ASYNC_GENERATOR if scope.is_generator else format.COROUTINE
    return format.GENERATOR if scope.is_generator else format.PLAIN
