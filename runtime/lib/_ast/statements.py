"""Statements, and the whole text.

The parser goes back in two places, each within one line: at the word `match`, which may be a name,
and at `with (`, whose parenthesis may hold the items or begin an expression.
"""

from __future__ import annotations

import _ast as ast

from .expressions import OPERATORS, STARTERS, Expressions, shared
from .tokens import DEDENT, END, INDENT, NAME, NEWLINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_COMPOUND = ("if", "def", "for", "class", "@", "while", "try", "with", "async")
_SIMPLE = ("return", "import", "from", "raise", "assert", "del", "global", "nonlocal")
_AUGMENTED = ("+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=", "&=", "|=", "^=", "<<=", ">>=")


class Statements(Expressions):
    def parse(self, mode: str) -> ast.mod:
        try:
            self.advance()
            return self._whole(mode)
        except SyntaxError as error:
            from .mistakes import most_telling

            found = most_telling(self, error)
        raise found

    def _whole(self, mode: str) -> ast.mod:
        if mode == "eval":
            value = self.one_or_tuple(self.expression)
            self.expect(NEWLINE)
            self.expect(END)
            if self.ends_in_indent:
                raise self.error("unexpected indent", cls=IndentationError)
            return ast.Expression(value)
        body: list[ast.stmt] = []
        if mode == "single":
            self._statement(body)
            if self.kind != END:
                message = "multiple statements found while compiling a single statement"
                raise self.error(message, self.last_end)
            return ast.Interactive(body)
        while self.kind != END:
            self._statement(body)
        return ast.Module(body, [])

    def _statement(self, body: list[ast.stmt]) -> None:
        start, kind = self.start, self.kind
        if kind in _COMPOUND:
            body.append(self._compound(start, []))
        elif kind == NAME and self.text == "match":
            self._match_or_simple(body)
        else:
            self._simple_line(body)

    def block(self, start: int, owner: str, needs_colon: bool = False) -> list[ast.stmt]:
        """A colon and the statements after it. `owner` names what began at `start`."""
        body: list[ast.stmt] = []
        if self.kind != ":" and (needs_colon or self.kind == NEWLINE):
            raise self.error("expected ':'")
        self.expect(":")
        if self.kind != NEWLINE:
            self._simple_line(body)
            return body
        self.indent(start, owner)
        while not self.accept(DEDENT):
            self._statement(body)
        return body

    def indent(self, start: int, owner: str) -> None:
        self.expect(NEWLINE)
        if not self.accept(INDENT):
            message = f"expected an indented block after {owner} on line {self.line_at(start)}"
            raise self.error(message, cls=IndentationError)

    def _attempt(self, parse: Callable[[], Any]) -> tuple[Any, SyntaxError | None]:
        """What a method gives, or its error. If it gives nothing, the parser goes back."""
        mark, result, failure = self.mark(), None, None
        try:
            result = parse()
        except SyntaxError as error:
            if self.is_broken:
                raise
            failure = error
        if result is None:
            self.restore(mark)
        return result, failure

    def _instead(self, parse: Callable[[], Any], earlier: SyntaxError | None) -> Any:
        """The other reading of a line. If both fail, the one that got further is believed."""
        try:
            return parse()
        except SyntaxError as error:
            from .mistakes import better_of

            found = error if self.is_broken else better_of(earlier, error)
        raise found

    # Simple statements

    def _simple_line(self, body: list[ast.stmt]) -> None:
        while True:
            start, kind = self.start, self.kind
            if kind in _SIMPLE:
                self.advance()
                node = getattr(self, "_" + kind)()
            elif kind in ("pass", "break", "continue"):
                self.advance()
                node = getattr(ast, kind.title())()
            else:
                node = self._assignment_or_expression()
            body.append(self.finish(node, start))
            if not self.accept(";") or self.kind == NEWLINE:
                break
        self.expect(NEWLINE)

    def _assignment_or_expression(self) -> ast.stmt:
        first_kind = self.kind
        value = self.yield_or_expressions()
        if self.kind == "=":
            return self._assignment(value, first_kind)
        if self.kind != ":" and self.kind not in _AUGMENTED:
            return ast.Expr(value)
        target, mark = value, self.kind
        self.advance()
        value = self.expression() if mark == ":" else self.yield_or_expressions()
        if not isinstance(target, (ast.Name, ast.Attribute, ast.Subscript)):
            from .mistakes import not_one_target

            raise not_one_target(self, target, mark)
        target.ctx = shared("Store")
        if mark != ":":
            return ast.AugAssign(target, shared(OPERATORS[mark[:-1]][1]), value)
        assigned = self.yield_or_expressions() if self.accept("=") else None
        is_simple = first_kind == NAME and isinstance(target, ast.Name)
        return ast.AnnAssign(target, value, assigned, int(is_simple))

    def _assignment(self, value: ast.expr, first_kind: str) -> ast.Assign:
        targets: list[ast.expr] = []
        while self.kind == "=":
            if first_kind == "yield":
                raise self.error_at("assignment to yield expression not possible", value)
            try:
                targets.append(self.as_target(value))
            except SyntaxError as error:
                from .mistakes import bad_assignment

                raise (error if targets else bad_assignment(self, value, error)) from None
            self.advance()
            first_kind = self.kind
            value = self.yield_or_expressions()
        return ast.Assign(targets, value)

    def _return(self) -> ast.stmt:
        return ast.Return(self.expressions() if self.kind in STARTERS else None)

    def _raise(self) -> ast.stmt:
        error = self.expression() if self.kind in STARTERS else None
        return ast.Raise(error, self.expression() if error and self.accept("from") else None)

    def _assert(self) -> ast.stmt:
        return ast.Assert(self.expression(), self.expression() if self.accept(",") else None)

    def _del(self) -> ast.stmt:
        targets = self.items_after(self.star_expression(), self.star_expression)
        return ast.Delete([self.as_target(target, "Del") for target in targets])

    def _global(self) -> ast.stmt:
        return ast.Global(self._separated(self.name, ","))

    def _nonlocal(self) -> ast.stmt:
        return ast.Nonlocal(self._separated(self.name, ","))

    def _separated(self, item: Callable[[], Any], separator: str) -> list[Any]:
        items = [item()]
        while self.accept(separator):
            items.append(item())
        return items

    def _import(self) -> ast.stmt:
        return ast.Import(self._separated(lambda: self._alias(self._dotted_name), ","))

    def _from(self) -> ast.stmt:
        level = 0
        while self.kind in (".", "..."):
            level += len(self.kind)
            self.advance()
        module = None if level and self.kind == "import" else self._dotted_name()
        self.expect("import")
        start = self.start
        if self.accept("*"):
            return ast.ImportFrom(module, [self.finish(ast.alias("*"), start)], level)
        is_enclosed = self.accept("(")
        names = [self._alias(self.name)]
        while self.accept(",") and not (is_enclosed and self.kind == ")"):
            if self.kind == NEWLINE:
                raise self.error("trailing comma not allowed without surrounding parentheses")
            names.append(self._alias(self.name))
        if is_enclosed:
            self.expect(")")
        return ast.ImportFrom(module, names, level)

    def _dotted_name(self) -> str:
        return ".".join(self._separated(self.name, "."))

    def _alias(self, name: Callable[[], str]) -> ast.alias:
        start = self.start
        return self.finish(ast.alias(name(), self.name() if self.accept("as") else None), start)

    # Compound statements

    def _compound(self, start: int, decorators: list[ast.expr]) -> ast.stmt:
        while self.accept("@"):
            decorators.append(self.named())
            self.expect(NEWLINE)
            start = self.start
        prefix = "Async" if self.accept("async") else ""
        kind = self.kind
        if decorators and kind not in ("def", "class"):
            raise self.error()
        if prefix and kind not in ("def", "for", "with"):
            raise self.error()
        self.advance()
        node: ast.stmt
        if kind == "def":
            node = self._def(start, prefix, decorators)
        elif kind == "class":
            name = self.name()
            bases, keywords = self.arguments(False) if self.kind == "(" else ([], [])
            body = self.block(start, "class definition")
            node = ast.ClassDef(name, bases, keywords, body, decorators)
        elif kind in ("for", "with"):
            node = getattr(self, "_" + kind)(start, getattr(ast, prefix + kind.title()))
        else:
            node = getattr(self, "_" + kind)(start)
        return self.finish(node, start)

    def _def(self, start: int, prefix: str, decorators: list[ast.expr]) -> ast.stmt:
        name = self.name()
        if not self.accept("("):
            raise self.error("expected '('")
        parameters = self.parameters(")")
        returns = self.expression() if self.accept("->") else None
        body = self.block(start, "function definition", needs_colon=True)
        cls = ast.AsyncFunctionDef if prefix else ast.FunctionDef
        return cls(name, parameters, body, decorators, returns)

    def _clause(self, word: str) -> list[ast.stmt]:
        """An `else` or a `finally`, if there is one."""
        start = self.start
        return self.block(start, f"'{word}' statement", True) if self.accept(word) else []

    def _if(self, start: int) -> ast.stmt:
        branches = [(start, self.named(), self.block(start, "'if' statement"))]
        while self.kind == "elif":
            start = self.start
            self.advance()
            branches.append((start, self.named(), self.block(start, "'elif' statement")))
        otherwise = self._clause("else")
        for start, test, body in reversed(branches):
            otherwise = [self.finish(ast.If(test, body, otherwise), start)]
        return otherwise[0]

    def _while(self, start: int) -> ast.stmt:
        return ast.While(self.named(), self.block(start, "'while' statement"), self._clause("else"))

    def _for(self, start: int, cls: type[ast.For]) -> ast.stmt:
        target, iterable = self.loop_target(), self.expressions()
        return cls(target, iterable, self.block(start, "'for' statement"), self._clause("else"))

    def _with(self, start: int, cls: type[ast.With]) -> ast.stmt:
        items, error = self._attempt(self._enclosed_items) if self.kind == "(" else (None, None)
        items = items or self._instead(lambda: self._separated(self._with_item, ","), error)
        return cls(items, self.block(start, "'with' statement"))

    def _enclosed_items(self) -> list[ast.withitem] | None:
        self.advance()
        if self.kind not in STARTERS:
            return None
        items = [self._with_item()]
        while self.accept(",") and self.kind != ")":
            items.append(self._with_item())
        self.expect(")")
        return items if self.kind in (":", NEWLINE) else None

    def _with_item(self) -> ast.withitem:
        manager = self.expression()
        return ast.withitem(
            manager, self.as_target(self.star_target()) if self.accept("as") else None
        )

    def _try(self, start: int) -> ast.stmt:
        body = self.block(start, "'try' statement", needs_colon=True)
        if self.kind not in ("except", "finally"):
            raise self.error("expected 'except' or 'finally' block")
        handlers: list[ast.ExceptHandler] = []
        is_star = False
        while self.kind == "except":
            start = self.start
            self.advance()
            if handlers and is_star != (self.kind == "*"):
                message = "cannot have both 'except' and 'except*' on the same 'try'"
                raise self.error(message, start, self.last_end)
            is_star = self.accept("*")
            handlers.append(self.finish(self._handler(start, is_star), start))
        otherwise = self._clause("else") if handlers else []
        return (ast.TryStar if is_star else ast.Try)(
            body, handlers, otherwise, self._clause("finally")
        )

    def _handler(self, start: int, is_star: bool) -> ast.ExceptHandler:
        classes = name = None
        if self.kind not in (":", NEWLINE):
            classes = self.expression()
            if self.kind == ",":
                raise self.error_at("multiple exception types must be parenthesized", classes)
            name = self.name() if self.accept("as") else None
        elif is_star:
            raise self.error("expected one or more exception types")
        owner = f"'except{'*' * is_star}' statement"
        return ast.ExceptHandler(classes, name, self.block(start, owner))

    def _match_or_simple(self, body: list[ast.stmt]) -> None:
        start = self.start
        subject, error = self._attempt(self._subject)
        if subject is None:
            self._instead(lambda: self._simple_line(body), error)
        else:
            from .patterns import cases

            body.append(self.finish(ast.Match(subject, cases(self, start)), start))

    def _subject(self) -> ast.expr | None:
        self.advance()
        if self.kind not in STARTERS:
            return None
        subject = self.one_or_tuple(self.star_named)
        if self.kind == NEWLINE:
            raise self.error("expected ':'")
        self.expect(":")
        if self.kind != NEWLINE or isinstance(subject, ast.Starred):
            raise self.error()
        return subject
