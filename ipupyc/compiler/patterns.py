"""Code for `match`.

A pattern keeps what it captures in temporaries, and the names are bound only once all of it has
matched. The tests for sequences, mappings and classes are in the VM's `_matching` module.
"""

from __future__ import annotations

from ipupyc.compiler.comprehensions import Comprehensions
from ipupyc.compiler.folding import NOT_CONSTANT
from ipupyc.compiler.ir import Label
from ipupyc.compiler.syntax import ast


class _Attempt:
    """The state of matching one case, or one alternative of an or-pattern."""

    def __init__(self, registers: dict[str, int]) -> None:
        self.registers = registers  # for every name that the case captures
        self.captured: dict[str, None] = {}
        self.failed = Label()


class Patterns(Comprehensions):
    def compile_Match(self, node: ast.Match) -> None:
        subject, end = self.temporary(node.subject), Label()
        for case in node.cases:
            if not case.guard and case is not node.cases[-1]:
                self.require_refutable(case.pattern)
            attempt = _Attempt({name: self.push() for name in _captured_names(case.pattern)})
            self.pattern(case.pattern, subject, attempt)
            self.line = case.pattern.lineno
            for name in attempt.captured:
                self.store_name(name, attempt.registers[name], case.pattern)
            self.top = subject + 1
            if case.guard:
                self.branch(case.guard, False, attempt.failed)
            self.statements(case.body)
            self.emit("jump", to=end)
            self.place(attempt.failed)
        self.place(end)

    def require_refutable(self, node: ast.pattern) -> None:
        if isinstance(node, ast.MatchOr):
            for alternative in node.patterns:
                self.require_refutable(alternative)
        elif isinstance(node, ast.MatchAs):
            if node.pattern:
                self.require_refutable(node.pattern)
            else:
                culprit = f"name capture '{node.name}'" if node.name else "wildcard"
                raise self.error(f"{culprit} makes remaining patterns unreachable", node)

    def pattern(self, node: ast.pattern, subject: int, attempt: _Attempt) -> None:
        """Fall through if the subject matches, and jump to attempt.failed if not."""
        top, line = self.top, self.line
        self.line = node.lineno
        getattr(self, "match_" + type(node).__name__)(node, subject, attempt)
        self.top, self.line = top, line

    def patterns(self, nodes: list[ast.pattern], first: int, attempt: _Attempt) -> None:
        for index, node in enumerate(nodes):
            self.pattern(node, first + index, attempt)

    def capture(self, name: str, value: int, node: ast.pattern, attempt: _Attempt) -> None:
        self.check_assignable(name, node)
        if name in attempt.captured:
            raise self.error(f"multiple assignments to name '{name}' in pattern", node)
        attempt.captured[name] = None
        self.move(attempt.registers[name], value)

    def match_MatchValue(self, node: ast.MatchValue, subject: int, attempt: _Attempt) -> None:
        if not self.is_literal_or_dotted(node.value):
            raise self.error("patterns may only match literals and attribute lookups", node)
        self.branch_on_relation(ast.Eq, subject, node.value, False, attempt.failed)

    def is_literal_or_dotted(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Attribute) or self.folder.value_of(node) is not NOT_CONSTANT

    def match_MatchSingleton(
        self, node: ast.MatchSingleton, subject: int, attempt: _Attempt
    ) -> None:
        self.emit("jump_if_is_not", subject, self.constant(node.value), to=attempt.failed)

    def match_MatchAs(self, node: ast.MatchAs, subject: int, attempt: _Attempt) -> None:
        if node.pattern:
            self.pattern(node.pattern, subject, attempt)
        if node.name:
            self.capture(node.name, subject, node, attempt)

    def match_MatchStar(self, node: ast.MatchStar, subject: int, attempt: _Attempt) -> None:
        if node.name:
            self.capture(node.name, subject, node, attempt)

    def match_MatchOr(self, node: ast.MatchOr, subject: int, attempt: _Attempt) -> None:
        matched = Label()
        names: dict[str, None] = {}
        for alternative in node.patterns:
            if alternative is not node.patterns[-1]:
                self.require_refutable(alternative)
            inner = _Attempt(attempt.registers)
            self.pattern(alternative, subject, inner)
            if alternative is node.patterns[0]:
                names = inner.captured
            elif names != inner.captured:
                raise self.error("alternative patterns bind different names", alternative)
            self.emit("jump", to=matched)
            self.place(inner.failed)
        self.emit("jump", to=attempt.failed)
        self.place(matched)
        for name in names:
            self.capture(name, attempt.registers[name], node, attempt)

    def match_MatchSequence(self, node: ast.MatchSequence, subject: int, attempt: _Attempt) -> None:
        items = node.patterns
        stars = [index for index, item in enumerate(items) if isinstance(item, ast.MatchStar)]
        if len(stars) > 1:
            raise self.error("multiple starred names in sequence pattern", node)
        top = self.top
        shape = [subject, self.constant(len(items) - len(stars)), self.constant(bool(stars))]
        self.emit("jump_if_false", self.call_support("is_sequence", shape), to=attempt.failed)
        self.top = top
        if stars and _is_wildcard(items[stars[0]]):
            self.match_by_index(items, stars[0], subject, attempt)
        elif not all(_is_wildcard(item) for item in items):
            first = self.unpack_run(subject, len(items), stars[0] if stars else None)
            self.patterns(items, first, attempt)

    def match_by_index(
        self, items: list[ast.pattern], star: int, subject: int, attempt: _Attempt
    ) -> None:
        """`[first, *_, last]` does not visit the items in between."""
        value = self.push()
        for index, item in enumerate(items):
            if _is_wildcard(item):
                continue
            if index < star:
                self.emit("get_item_constant", value, subject, index)
            else:
                self.emit("load_builtin", value, "len")
                self.call_registers(value, value, [subject])
                self.emit("subtract_constant", value, value, len(items) - index)
                self.emit("get_item", value, subject, value)
            self.pattern(item, value, attempt)

    def match_MatchMapping(self, node: ast.MatchMapping, subject: int, attempt: _Attempt) -> None:
        self.check_mapping_keys(node)
        fits = self.call_support("is_mapping", [subject, self.constant(len(node.keys))])
        self.emit("jump_if_false", fits, to=attempt.failed)
        if not node.keys and not node.rest:
            return
        keys = self.push()
        self.build_tuple(node.keys, keys)
        self.match_found(self.call_support("match_keys", [subject, keys]), node.patterns, attempt)
        if node.rest:
            self.capture(
                node.rest, self.call_support("other_items", [subject, keys]), node, attempt
            )

    def check_mapping_keys(self, node: ast.MatchMapping) -> None:
        seen = set()
        for key in node.keys:
            if not self.is_literal_or_dotted(key):
                message = "mapping pattern keys may only match literals and attribute lookups"
                raise self.error(message, node)
            constant = self.folder.value_of(key)
            if constant is not NOT_CONSTANT and constant in seen:
                from ipupyc.bytecode.disassembler import show_constant  # A tile seldom needs it.

                message = f"mapping pattern checks duplicate key ({show_constant(constant)})"
                raise self.error(message, node)
            seen.add(constant)

    def match_MatchClass(self, node: ast.MatchClass, subject: int, attempt: _Attempt) -> None:
        seen = set()
        for index, name in enumerate(node.kwd_attrs):
            self.check_assignable(name, node.kwd_patterns[index])
            if name in seen:
                message = f"attribute name repeated in class pattern: {name}"
                raise self.error(message, node.kwd_patterns[index])
            seen.add(name)
        arguments = [subject, self.operand(node.cls)]
        arguments += [self.constant(len(node.patterns)), self.constant(tuple(node.kwd_attrs))]
        values = self.call_support("match_class", arguments)
        self.match_found(values, node.patterns + node.kwd_patterns, attempt)

    def match_found(self, values: int, items: list[ast.pattern], attempt: _Attempt) -> None:
        """Match a list of the values that were looked up, which is None if one was missing."""
        self.emit("jump_if_none", values, to=attempt.failed)
        if items:
            self.patterns(items, self.unpack_run(values, len(items)), attempt)


def _is_wildcard(node: ast.pattern) -> bool:
    return isinstance(node, (ast.MatchAs, ast.MatchStar)) and node.name is None


def _captured_names(pattern: ast.pattern) -> dict[str, None]:
    names: dict[str, None] = {}
    nodes: list[ast.AST] = [pattern]
    for node in nodes:
        nodes += ast.iter_child_nodes(node)
        if isinstance(node, (ast.MatchAs, ast.MatchStar)) and node.name:
            names[node.name] = None
        elif isinstance(node, ast.MatchMapping) and node.rest:
            names[node.rest] = None
    return names
