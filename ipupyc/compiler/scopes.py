"""Decides where each name lives, and reports the mistakes that concern scopes.

One walk records what each scope does with each name. Then every name is resolved to a Variable, or
to nothing if it lives in the globals or a class's namespace.

A list, set or dict comprehension has a scope of its own, but runs in the frame around it. So a
variable needs a cell only if it is used from another *frame*.
"""

from __future__ import annotations

from ipupyc.compiler.futures import leading_future_imports, postpones_annotations
from ipupyc.compiler.source import Source
from ipupyc.compiler.syntax import ast

MODULE = "module"
CLASS = "class"
FUNCTION = "function"
GENERATOR_EXPRESSION = "generator expression"
_ANNOTATION = "annotation"
_COMPREHENSIONS: dict[type, tuple[str, str]] = {
    ast.ListComp: ("list comprehension", "<listcomp>"),
    ast.SetComp: ("set comprehension", "<setcomp>"),
    ast.DictComp: ("dict comprehension", "<dictcomp>"),
    ast.GeneratorExp: (GENERATOR_EXPRESSION, "<genexpr>"),
}

# The one parameter of a generator expression (its iterator), and of a scope with a namespace.
HIDDEN_PARAMETER = ".0"

# What a scope does with a name.
_USED = 1
_ASSIGNED = 2
_PARAMETER = 4
_IMPORTED = 8
_ANNOTATED = 16
_GLOBAL = 32
_NONLOCAL = 64
_ITERATED = 128  # the target of a comprehension's `for`
_ESCAPING = 256  # the target of a comprehension's `:=`, which binds in the scope around it
_BOUND = _ASSIGNED | _PARAMETER | _IMPORTED


class Variable:
    """A name that lives in a register, or in a cell held by one."""

    def __init__(self, name: str, owner: Scope) -> None:
        self.name = name
        self.owner = owner
        self.is_cell = False


class Scope:
    def __init__(self, kind: str, name: str, parent: Scope | None) -> None:
        self.kind = kind
        self.name = name
        self.parent = parent
        self.qualifier = ""
        self.is_comprehension = kind not in (MODULE, CLASS, FUNCTION, _ANNOTATION)
        self.frame: Scope = self
        if parent and self.is_comprehension and kind != GENERATOR_EXPRESSION:
            self.frame = parent.frame
        self.class_name: str = name if kind == CLASS else parent.class_name if parent else ""
        self.unmangled: set[str] = parent.unmangled if parent else set()
        self.postpones_annotations: bool = parent.postpones_annotations if parent else False
        self.is_async = False
        self.is_generator = False
        self.has_annotations = False
        self.parameters: list[str] = []
        self.roles: dict[str, int] = {}
        self.declarations: dict[str, ast.stmt] = {}
        self.walrus_targets: set[tuple[str, ast.AST | None]] = set()  # with their statements
        self.own: dict[str, Variable] = {}
        self.free: dict[str, Variable] = {}  # the cells that this frame takes from the one around
        self.variables: dict[str, Variable] = {}  # what the names used here resolve to

    def mangle(self, name: str) -> str:
        """Spell a private name as Python does inside a class."""
        if not self.class_name or name[:2] != "__" or name[-2:] == "__" or "." in name:
            return name
        prefix = self.class_name.lstrip("_")
        return name if not prefix or name in self.unmangled else "_" + prefix + name

    @property
    def has_namespace(self) -> bool:
        """Whether its names live in a mapping that it is passed: a class's, or that of `exec`."""
        return self.kind in (MODULE, CLASS) and bool(self.parameters)

    def declares_global(self, name: str) -> bool:
        return bool(self.roles.get(name, 0) & _GLOBAL)


def analyse_scopes(tree: ast.Module, source: Source, top: Scope) -> dict[ast.AST, Scope]:
    """Fill in the module's scope, and make one for each function, class and comprehension."""
    walker = _Walker(tree, source, top)
    walker.visit_all(tree.body)
    for scope in walker.scopes.values():  # outer scopes come first
        _resolve(scope, source)
    return walker.scopes


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    """The parameters in the order of their registers."""
    stars = [star for star in (arguments.vararg, arguments.kwarg) if star]
    return arguments.posonlyargs + arguments.args + arguments.kwonlyargs + stars


def _resolve(scope: Scope, source: Source) -> None:
    for name, roles in scope.roles.items():
        if roles & _GLOBAL:
            if roles & _NONLOCAL:
                message = f"name '{name}' is nonlocal and global"
                raise source.error(message, scope.declarations[name])
        elif roles & _BOUND and not roles & _NONLOCAL:
            if scope.kind not in (MODULE, CLASS):
                scope.variables[name] = scope.own[name] = Variable(name, scope)
        else:
            variable = _find_enclosing(scope, name)
            if variable:
                scope.variables[name] = variable
                _capture(scope.frame, variable)
            elif roles & _NONLOCAL:
                message = f"no binding for nonlocal '{name}' found"
                if scope.kind == MODULE:
                    message = "nonlocal declaration not allowed at module level"
                raise source.error(message, scope.declarations[name])


def _find_enclosing(scope: Scope, name: str) -> Variable | None:
    outer = scope.parent
    while outer:
        if outer.kind == CLASS:
            if name == "__class__":
                variable = outer.own.setdefault(name, Variable(name, outer))
                variable.is_cell = True
                return variable
        elif name in outer.roles:
            return outer.variables.get(name)
        outer = outer.parent
    return None


def _capture(frame: Scope, variable: Variable) -> None:
    """Pass a variable's cell down from its owner, through every frame in between."""
    while frame.parent and frame is not variable.owner.frame and variable.name not in frame.free:
        variable.is_cell = True
        frame.free[variable.name] = variable
        frame = frame.parent.frame


class _Walker:
    def __init__(self, tree: ast.Module, source: Source, top: Scope) -> None:
        self.source = source
        future_imports = leading_future_imports(tree)
        self.future_imports = set(future_imports)
        self.scope = self.top = top
        top.postpones_annotations |= postpones_annotations(future_imports, source)
        self.scopes: dict[ast.AST, Scope] = {tree: self.scope}
        self.statement: ast.AST | None = None
        self.iterable_depth = 0
        self.in_iteration_target = False

    def visit(self, node: ast.AST) -> None:
        statement = self.statement
        if isinstance(node, ast.stmt):
            self.statement = node
        method = getattr(self, "visit_" + type(node).__name__, self.visit_children)
        method(node)
        self.statement = statement

    def visit_children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            self.visit(child)

    def visit_all(self, nodes: list[ast.stmt] | list[ast.expr] | list[ast.keyword]) -> None:
        for node in nodes:
            self.visit(node)

    def enter(self, node: ast.AST, kind: str, name: str) -> Scope:
        """Open a scope, and return the one to go back to."""
        outer = self.scope
        self.scope = self.scopes[node] = Scope(kind, name, outer)
        if outer.kind != MODULE and not outer.declares_global(outer.mangle(name)):
            separator = ".<locals>." if outer.kind == FUNCTION else "."
            self.scope.qualifier = outer.qualifier + outer.name + separator
        return outer

    def record(self, name: str, roles: int) -> None:
        name = self.scope.mangle(name)
        self.scope.roles[name] = self.scope.roles.get(name, 0) | roles

    def roles_of(self, name: str) -> int:
        return self.scope.roles.get(self.scope.mangle(name), 0)

    def add_parameter(self, name: str) -> None:
        self.record(name, _PARAMETER)
        self.scope.parameters.append(self.scope.mangle(name))

    # Names

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.record(node.id, _USED)
            if node.id == "super" and self.scope.kind not in (MODULE, CLASS):
                self.record("__class__", _USED)
        elif self.in_iteration_target:
            if self.roles_of(node.id) & _ESCAPING:
                message = "comprehension inner loop cannot rebind assignment expression target"
                raise self.source.error(f"{message} '{node.id}'", node)
            self.record(node.id, _ASSIGNED | _ITERATED)
        else:
            self.record(node.id, _ASSIGNED)

    def visit_Global(self, node: ast.Global) -> None:
        self.declare(node, "global", _GLOBAL)
        for name in node.names:  # As in CPython, this holds for the top level of an `exec` too.
            name = self.scope.mangle(name)
            self.top.roles[name] = self.top.roles.get(name, 0) | _GLOBAL

    def visit_Nonlocal(self, node: ast.Nonlocal) -> None:
        self.declare(node, "nonlocal", _NONLOCAL)

    def declare(self, node: ast.Global | ast.Nonlocal, word: str, role: int) -> None:
        for name in node.names:
            roles = self.roles_of(name)
            if roles & _PARAMETER:
                raise self.source.error(f"name '{name}' is parameter and {word}", node)
            if roles & _USED:
                raise self.source.error(f"name '{name}' is used prior to {word} declaration", node)
            if roles & _ANNOTATED:
                raise self.source.error(f"annotated name '{name}' can't be {word}", node)
            if roles & _ASSIGNED:
                message = f"name '{name}' is assigned to before {word} declaration"
                raise self.source.error(message, node)
            self.record(name, role)
            self.scope.declarations.setdefault(self.scope.mangle(name), node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.refuse_in_annotation("named expression", node)
        if self.iterable_depth:
            message = "assignment expression cannot be used in a comprehension iterable expression"
            raise self.source.error(message, node)
        name = self.scope.mangle(node.target.id)
        owner = self.scope
        while owner.parent and owner.is_comprehension:
            if owner.roles.get(name, 0) & _ITERATED:
                message = "assignment expression cannot rebind comprehension iteration variable"
                raise self.source.error(f"{message} '{node.target.id}'", node.target)
            owner = owner.parent
        if owner is not self.scope:
            if owner.kind == CLASS:
                message = "assignment expression within a comprehension cannot be used in a class"
                raise self.source.error(message + " body", node.target)
            self.record(name, _ESCAPING)
        owner.roles[name] = owner.roles.get(name, 0) | _ASSIGNED
        owner.walrus_targets.add((name, self.statement))
        self.visit(node.value)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        if node.module == "__future__" and node not in self.future_imports:
            message = "from __future__ imports must occur at the beginning of the file"
            raise self.source.error(message, node)
        self.visit_children(node)

    def visit_alias(self, node: ast.alias) -> None:
        if node.name != "*":
            self.record(node.asname or node.name.partition(".")[0], _IMPORTED)
        elif self.scope.kind != MODULE:
            raise self.source.error("import * only allowed at module level", node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self.record(node.name, _ASSIGNED)
        self.visit_children(node)

    visit_MatchAs = visit_MatchStar = visit_ExceptHandler

    def visit_MatchMapping(self, node: ast.MatchMapping) -> None:
        if node.rest:
            self.record(node.rest, _ASSIGNED)
        self.visit_children(node)

    # Annotations

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.scope.has_annotations = True
        if not isinstance(node.target, ast.Name):
            self.visit(node.target)
        elif node.simple:
            name = node.target.id
            roles = self.roles_of(name)
            if roles & (_GLOBAL | _NONLOCAL) and self.scope.kind != MODULE:
                word = "global" if roles & _GLOBAL else "nonlocal"
                raise self.source.error(f"annotated name '{name}' can't be {word}", node)
            self.record(name, _ASSIGNED | _ANNOTATED)
        elif node.value:
            self.record(node.target.id, _ASSIGNED)
        self.annotation(node.annotation)
        if node.value:
            self.visit(node.value)

    def annotation(self, node: ast.expr | None) -> None:
        if node and self.scope.postpones_annotations:
            # It is never evaluated, so it is only checked, and its scopes are thrown away.
            outer, scopes = self.scope, self.scopes
            self.scope, self.scopes = Scope(_ANNOTATION, "", outer), {}
            self.visit(node)
            self.scope, self.scopes = outer, scopes
        elif node:
            self.visit(node)

    def refuse_in_annotation(self, what: str, node: ast.expr) -> None:
        if self.scope.kind == _ANNOTATION:
            raise self.source.error(f"'{what}' can not be used within an annotation", node)

    # Functions, classes and comprehensions

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.record(node.name, _ASSIGNED)
        self.visit_all(node.decorator_list)
        for parameter in parameters_of(node.args):
            self.annotation(parameter.annotation)
        self.annotation(node.returns)
        outer = self.enter_function(node, node.name, node.args)
        self.scope.is_async = isinstance(node, ast.AsyncFunctionDef)
        self.visit_all(node.body)
        self.scope = outer

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        outer = self.enter_function(node, "<lambda>", node.args)
        self.visit(node.body)
        self.scope = outer

    def enter_function(self, node: ast.AST, name: str, arguments: ast.arguments) -> Scope:
        self.visit_all(arguments.defaults)
        self.visit_all([default for default in arguments.kw_defaults if default])
        outer = self.enter(node, FUNCTION, name)
        for parameter in parameters_of(arguments):
            if self.roles_of(parameter.arg):
                message = f"duplicate argument '{parameter.arg}' in function definition"
                raise self.source.error(message, parameter)
            self.add_parameter(parameter.arg)
        return outer

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.record(node.name, _ASSIGNED)
        self.visit_all(node.decorator_list)
        self.visit_all(node.bases)
        self.visit_all(node.keywords)
        outer = self.enter(node, CLASS, node.name)
        self.scope.parameters.append(HIDDEN_PARAMETER)
        self.visit_all(node.body)
        self.scope = outer

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> None:
        self.iterable(node.generators[0].iter)
        kind, name = _COMPREHENSIONS[type(node)]
        outer = self.enter(node, kind, name)
        inner, in_iteration_target = self.scope, self.in_iteration_target
        if kind == GENERATOR_EXPRESSION:
            inner.is_generator = True
            inner.parameters.append(HIDDEN_PARAMETER)
        for clause in node.generators:
            self.in_iteration_target = True
            self.visit(clause.target)
            self.in_iteration_target = False
            if clause is not node.generators[0]:
                self.iterable(clause.iter)
            self.visit_all(clause.ifs)
            inner.is_async |= bool(clause.is_async)
        self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.scope, self.in_iteration_target = outer, in_iteration_target
        if inner.is_async and kind != GENERATOR_EXPRESSION and outer.is_comprehension:
            outer.is_async = True

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def iterable(self, node: ast.expr) -> None:
        self.iterable_depth += 1
        self.visit(node)
        self.iterable_depth -= 1

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        self.refuse_in_annotation("yield expression", node)
        self.visit_children(node)
        if self.scope.is_comprehension:
            raise self.source.error(f"'yield' inside {self.scope.kind}", node)
        self.scope.is_generator = True

    visit_YieldFrom = visit_Yield

    def visit_Await(self, node: ast.Await) -> None:
        self.refuse_in_annotation("await expression", node)
        if self.scope.is_comprehension:
            self.scope.is_async = True
        self.visit(node.value)
