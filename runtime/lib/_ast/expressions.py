"""Expressions, parameters and targets.

A target is first parsed as an expression, and then changed. Operators are parsed by precedence
climbing, so that a bracket costs few frames and a long chain none.
"""

from __future__ import annotations

import _ast as ast

from .literals import Literals
from .tokens import NAME, NUMBER, STRING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_OR, _AND, _NOT, _COMPARISON, BITS = range(1, 6)
_FACTOR = 11
# Each operator that may follow an operand: how tightly it binds, and its class.
OPERATORS = {
    "or": (1, "Or"),
    "and": (2, "And"),
    "<": (4, "Lt"),
    "<=": (4, "LtE"),
    "==": (4, "Eq"),
    "!=": (4, "NotEq"),
    ">": (4, "Gt"),
    ">=": (4, "GtE"),
    "in": (4, "In"),
    "not": (4, "NotIn"),
    "is": (4, "Is"),
    "|": (5, "BitOr"),
    "^": (6, "BitXor"),
    "&": (7, "BitAnd"),
    "<<": (8, "LShift"),
    ">>": (8, "RShift"),
    "+": (9, "Add"),
    "-": (9, "Sub"),
    "*": (10, "Mult"),
    "@": (10, "MatMult"),
    "/": (10, "Div"),
    "//": (10, "FloorDiv"),
    "%": (10, "Mod"),
    "**": (12, "Pow"),
}
_NO_OPERATOR = (0, "")
_SIGNS = {"-": "USub", "+": "UAdd", "~": "Invert"}
CONSTANTS = {"None": None, "True": True, "False": False, "...": ...}
STARTERS = {NAME, NUMBER, STRING, "(", "[", "{", "*", "not", "lambda", "await", *_SIGNS, *CONSTANTS}

_shared: dict[str, Any] = {}


def shared(name: str) -> Any:
    """The one instance of an operator or a context."""
    if name not in _shared:
        _shared[name] = getattr(ast, name)()
    return _shared[name]


LOAD = shared("Load")


class Expressions(Literals):
    # Lists of expressions

    def items_after(self, first: ast.expr, item: Callable[[], ast.expr]) -> list[ast.expr]:
        """A list with commas, and perhaps a last one."""
        items = [first]
        while self.accept(",") and self.kind in STARTERS:
            items.append(item())
        return items

    def one_or_tuple(self, item: Callable[[], ast.expr]) -> ast.expr:
        start, first = self.start, item()
        if self.kind != ",":
            return first
        return self.finish(ast.Tuple(self.items_after(first, item), LOAD), start)

    def expressions(self) -> ast.expr:
        return self.one_or_tuple(self.star_expression)

    def yield_or_expressions(self) -> ast.expr:
        start = self.start
        if not self.accept("yield"):
            return self.expressions()
        if self.accept("from"):
            return self.finish(ast.YieldFrom(self.expression()), start)
        return self.finish(ast.Yield(self.expressions() if self.kind in STARTERS else None), start)

    def starred(self, operand: Callable[[], ast.expr]) -> ast.Starred:
        start = self.start
        self.advance()
        return self.finish(ast.Starred(operand(), LOAD), start)

    def star_expression(self) -> ast.expr:
        return self.starred(self.bits) if self.kind == "*" else self.expression()

    def star_named(self) -> ast.expr:
        return self.starred(self.bits) if self.kind == "*" else self.named()

    # Single expressions

    def named(self, may_be_keyword: bool = False) -> ast.expr:
        """An expression that may be an assignment with `:=`."""
        start, is_name = self.start, self.kind == NAME
        node = self.expression()
        if self.kind == ":=" and is_name and isinstance(node, ast.Name):
            self.advance()
            node.ctx = shared("Store")
            return self.finish(ast.NamedExpr(node, self.expression()), start)
        if self.kind == ":=" or (self.kind == "=" and not may_be_keyword):
            from .mistakes import misplaced_assignment

            raise misplaced_assignment(self, node, is_name)
        return node

    def expression(self) -> ast.expr:
        start = self.start
        if self.accept("lambda"):
            parameters = self.parameters(":")
            return self.finish(ast.Lambda(parameters, self.expression()), start)
        node = self.operation(_OR)
        if self.kind in STARTERS and self.kind != "*" and not self.is_probing:
            from .mistakes import check_neighbours

            check_neighbours(self, node)
        if not self.accept("if"):
            return node
        test = self.operation(_OR)
        if self.kind not in ("else", ":"):
            raise self.error_at("expected 'else' after 'if' expression", node, test)
        self.expect("else")
        return self.finish(ast.IfExp(test, node, self.expression()), start)

    def bits(self) -> ast.expr:
        return self.operation(BITS)

    def operation(self, lowest: int) -> ast.expr:
        """An expression whose operators bind at least as tightly as this."""
        start, kind = self.start, self.kind
        left: ast.expr
        if kind in _SIGNS or (kind == "not" and lowest <= _NOT):
            self.advance()
            operand = self.operation(_NOT if kind == "not" else _FACTOR)
            left = self.finish(ast.UnaryOp(shared(_SIGNS.get(kind, "Not")), operand), start)
        elif self.accept("await"):
            left = self.finish(ast.Await(self.primary()), start)
        else:
            left = self.primary()
        while True:
            level, name = OPERATORS.get(self.kind, _NO_OPERATOR)
            if level < lowest:
                return left
            if level == _COMPARISON:
                left = self._comparison(left)
            elif level < _NOT:
                values, word = [left], self.kind
                while self.accept(word):
                    values.append(self.operation(level + 1))
                left = ast.BoolOp(shared(name), values)
            else:
                self.advance()
                left = ast.BinOp(left, shared(name), self.operation(min(level + 1, _FACTOR)))
            self.finish(left, start)

    def _comparison(self, left: ast.expr) -> ast.Compare:
        relations, operands = [], []
        while (entry := OPERATORS.get(self.kind, _NO_OPERATOR))[0] == _COMPARISON:
            name = entry[1]
            self.advance()
            if name == "NotIn":
                self.expect("in")
            relations.append(shared("IsNot" if name == "Is" and self.accept("not") else name))
            operands.append(self.operation(BITS))
        return ast.Compare(left, relations, operands)

    def primary(self) -> ast.expr:
        start, node = self.start, self.atom()
        while True:
            if self.accept("."):
                node = ast.Attribute(node, self.name(), LOAD)
            elif self.kind == "(":
                node = ast.Call(node, *self.arguments(allows_generator=True))
            elif self.accept("["):
                node = ast.Subscript(node, self._slices(), LOAD)
                self.expect("]")
            else:
                return node
            self.finish(node, start)

    def atom(self) -> ast.expr:
        start, kind = self.start, self.kind
        if kind == NAME:
            return self.finish(ast.Name(self.name(), LOAD), start)
        if kind == STRING:
            return self.strings()
        if kind == NUMBER:
            return self.number()
        if self.accept("("):
            return self._parenthesised(start)
        if self.accept("["):
            return self.finish(self._list(), start)
        if self.accept("{"):
            return self.finish(self._dict_or_set(), start)
        if kind not in CONSTANTS:
            raise self.error()
        self.advance()
        return self.finish(ast.Constant(CONSTANTS[kind]), start)

    # Subscripts and calls

    def _slices(self) -> ast.expr:
        start, first = self.start, self._slice()
        if self.kind != "," and not isinstance(first, ast.Starred):
            return first
        items = [first]
        while self.accept(",") and self.kind != "]":
            items.append(self._slice())
        return self.finish(ast.Tuple(items, LOAD), start)

    def _slice(self) -> ast.expr:
        start, kind = self.start, self.kind
        if kind == "*":
            return self.starred(self.expression)
        lower = None if kind == ":" else self.named()
        if lower and (self.kind != ":" or (kind == NAME and isinstance(lower, ast.NamedExpr))):
            return lower
        self.advance()
        upper = self.expression() if self.kind in STARTERS else None
        step = self.expression() if self.accept(":") and self.kind in STARTERS else None
        return self.finish(ast.Slice(lower, upper, step), start)

    def arguments(self, allows_generator: bool) -> tuple[list[ast.expr], list[ast.keyword]]:
        """The arguments in the parentheses that open here."""
        opening, unpacks, misplaced = self.start, False, ""
        positional: list[ast.expr] = []
        keywords: list[ast.keyword] = []
        self.advance()
        while self.kind != ")":
            start, kind = self.start, self.kind
            if self.accept("**"):
                keywords.append(self.finish(ast.keyword(None, self.expression()), start))
                unpacks = True
            elif kind == "*":
                if unpacks:
                    raise self.error(
                        "iterable argument unpacking follows keyword argument unpacking"
                    )
                positional.append(self.starred(self.expression))
            else:
                node = self.named(may_be_keyword=True)
                if self.kind == "=":
                    keywords.append(self._keyword(node, start, kind))
                else:
                    positional.append(node)
                    if keywords and not misplaced:
                        misplaced = "positional argument follows keyword argument"
                        misplaced += " unpacking" * unpacks
            if self.kind in ("for", "async"):
                if keywords or not allows_generator and len(positional) == 1:
                    raise self.error()
                node, clauses = positional[-1], self._clauses(positional[-1])
                if len(positional) > 1 or self.kind == ",":
                    message = "Generator expression must be parenthesized"
                    raise self.error_at(message, node, (clauses[-1].ifs or [clauses[-1].iter])[-1])
                self.expect(")")
                return [self.finish(ast.GeneratorExp(node, clauses), opening)], []
            if not self.accept(","):
                break
        if misplaced:
            raise self.error(misplaced)
        self.expect(")")
        return positional, keywords

    def _keyword(self, name: ast.expr, start: int, first_kind: str) -> ast.keyword:
        if first_kind in ("None", "True", "False") and isinstance(name, ast.Constant):
            raise self.error(f"cannot assign to {first_kind}", start, self.end)
        if first_kind != NAME or not isinstance(name, ast.Name):
            message = 'expression cannot contain assignment, perhaps you meant "=="?'
            raise self.error(message, start, self.end)
        end = self.end
        self.advance()
        value = self.expression()
        if self.kind == "for":
            raise self.error(
                "invalid syntax. Maybe you meant '==' or ':=' instead of '='?", start, end
            )
        return self.finish(ast.keyword(name.id, value), start)

    # Displays

    def _parenthesised(self, start: int) -> ast.expr:
        node: ast.expr
        if self.kind == "**":
            raise self.error("cannot use double starred expression here")
        if self.kind == ")":
            node = ast.Tuple([], LOAD)
        else:
            is_yield = self.kind == "yield"
            node = self.yield_or_expressions() if is_yield else self.star_named()
            if is_yield or self.kind not in (",", "for", "async"):
                if isinstance(node, ast.Starred) and self.kind == ")":
                    raise self.error_at("cannot use starred expression here", node)
                self.expect(")")
                return node
            if self.kind == ",":
                node = ast.Tuple(self.items_after(node, self.star_named), LOAD)
            else:
                node = ast.GeneratorExp(node, self._clauses(node))
        self.expect(")")
        return self.finish(node, start)

    def _list(self) -> ast.expr:
        if self.accept("]"):
            return ast.List([], LOAD)
        first = self.star_named()
        if self.kind not in ("for", "async"):
            return ast.List(self._display_items(first, "]"), LOAD)
        node = ast.ListComp(first, self._clauses(first))
        self.expect("]")
        return node

    def _display_items(self, first: ast.expr, closing: str) -> list[ast.expr]:
        items = self.items_after(first, self.star_named)
        if self.kind == "for":
            message = "did you forget parentheses around the comprehension target?"
            raise self.error_at(message, first, items[-1])
        self.expect(closing)
        return items

    def _dict_or_set(self) -> ast.expr:
        kind = self.kind
        if kind in ("}", "**"):
            return self._dict(None)
        first = self.star_named()
        is_bare = kind == "*" or (kind == NAME and isinstance(first, ast.NamedExpr))
        if self.kind == ":" and not is_bare:
            return self._dict(first)
        if self.kind not in ("for", "async"):
            return ast.Set(self._display_items(first, "}"))
        node = ast.SetComp(first, self._clauses(first))
        self.expect("}")
        return node

    def _dict(self, key: ast.expr | None) -> ast.expr:
        """A dict, whose first key may have been parsed."""
        node: Any = ast.Dict([], [])
        while self.kind != "}":
            start = self.start
            if key is None and self.accept("**"):
                value = self.bits()
            else:
                key = key or self.expression()
                value = self._dict_value(key)
            if self.kind in ("for", "async") and not node.keys:
                if key is None:
                    message = "dict unpacking cannot be used in dict comprehension"
                    raise self.error(message, start, start + 2)
                node = ast.DictComp(key, value, self._clauses(value))
                break
            node.keys.append(key)
            node.values.append(value)
            key = None
            if not self.accept(","):
                break
        self.expect("}")
        return node  # type: ignore[no-any-return]

    def _dict_value(self, key: ast.expr) -> ast.expr:
        colon = self.start
        if not self.accept(":"):
            raise self.error("':' expected after dictionary key", self.last_end - 1)
        if self.kind == "*":
            message = "cannot use a starred expression in a dictionary value"
            raise self.error_at(message, self.starred(self.bits))
        if self.kind in ("}", ","):
            raise self.error("expression expected after dictionary key and ':'", colon, colon + 1)
        return self.expression()

    def _clauses(self, element: ast.expr) -> list[ast.comprehension]:
        clauses = []
        while self.kind in ("for", "async"):
            is_async = self.accept("async")
            self.expect("for")
            target, iterable, conditions = self.loop_target(), self.operation(_OR), []
            while self.accept("if"):
                conditions.append(self.operation(_OR))
            clauses.append(ast.comprehension(target, iterable, conditions, int(is_async)))
        if isinstance(element, ast.Starred):
            raise self.error_at("iterable unpacking cannot be used in comprehension", element)
        return clauses

    # Targets

    def star_target(self) -> ast.expr:
        return self.starred(self.bits) if self.kind == "*" else self.bits()

    def loop_target(self) -> ast.expr:
        """What stands between `for` and `in`. Both words are taken."""
        target = self.as_target(self.one_or_tuple(self.star_target))
        self.expect("in")
        return target

    def as_target(self, node: ast.expr, context: str = "Store") -> ast.expr:
        if isinstance(node, (ast.Tuple, ast.List)):
            for item in node.elts:
                self.as_target(item, context)
        elif isinstance(node, ast.Starred) and context == "Store":
            self.as_target(node.value)
        elif not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
            from .mistakes import describe

            verb = "assign to" if context == "Store" else "delete"
            raise self.error_at(f"cannot {verb} {describe(node)}", node)
        node.ctx = shared(context)
        return node

    # Parameters

    def parameters(self, closing: str) -> ast.arguments:
        """A function's parameters up to `)`, or a lambda's up to `:`. That mark is taken."""
        found = ast.arguments([], [], None, [], [], None, [])
        star = -1  # where it is, once it has been met
        while self.kind != closing:
            start = self.start
            if found.kwarg:
                raise self.error("arguments cannot follow var-keyword argument")
            if self.kind == "/":
                self._slash(found, star >= 0)
            elif self.accept("**"):
                found.kwarg = self._starred_parameter(closing, "var-keyword")
            elif self.accept("*"):
                if star >= 0:
                    raise self.error("* argument may appear only once", start, start + 1)
                star = start
                if self.kind == NAME:
                    found.vararg = self._starred_parameter(closing, "var-positional")
            elif star >= 0:
                found.kwonlyargs.append(self._parameter(closing, self.expression))
                found.kw_defaults.append(self._default())
            else:
                found.args.append(self._parameter(closing, self.expression))
                if default := self._default():
                    found.defaults.append(default)
                elif found.defaults and self.kind in (",", closing):
                    message = "non-default argument follows default argument"
                    raise self.error_at(message, found.args[-1])
            if not self.accept(","):
                break
        if star >= 0 and not (found.vararg or found.kwonlyargs) and self.kind == closing:
            raise self.error("named arguments must follow bare *", star, star + 1)
        self.expect(closing)
        return found

    def _slash(self, found: ast.arguments, follows_star: bool) -> None:
        if follows_star:
            raise self.error("/ must be ahead of *")
        if found.posonlyargs:
            raise self.error("/ may appear only once")
        if not found.args:
            raise self.error("at least one argument must precede /")
        found.posonlyargs, found.args = found.args, []
        self.advance()

    def _parameter(self, closing: str, annotation: Callable[[], ast.expr]) -> ast.arg:
        if self.kind == "(":
            owner = "Function" if closing == ")" else "Lambda expression"
            raise self.error(f"{owner} parameters cannot be parenthesized")
        start, name = self.start, self.name()
        is_annotated = closing == ")" and self.accept(":")
        return self.finish(ast.arg(name, annotation() if is_annotated else None), start)

    def _starred_parameter(self, closing: str, role: str) -> ast.arg:
        annotation = self.star_expression if role == "var-positional" else self.expression
        parameter = self._parameter(closing, annotation)
        if self.kind == "=":
            raise self.error(f"{role} argument cannot have default value")
        return parameter

    def _default(self) -> ast.expr | None:
        start = self.start
        if not self.accept("="):
            return None
        if self.kind in (")", ","):
            raise self.error("expected default value expression", start, start + 1)
        return self.expression()
