"""The cases of a `match` statement, and their patterns."""

from __future__ import annotations

import _ast as ast

from .expressions import CONSTANTS, LOAD, shared
from .tokens import DEDENT, NAME, NUMBER, STRING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .statements import Statements

_SINGLETONS = ("None", "True", "False")
_STARTERS = (NAME, NUMBER, STRING, "-", "(", "[", "{", "*", *_SINGLETONS)


def cases(parser: Statements, start: int) -> list[ast.match_case]:
    parser.indent(start, "'match' statement")
    found = []
    while not parser.accept(DEDENT):
        start = parser.start
        if parser.kind != NAME or parser.text != "case":
            raise parser.error()
        parser.advance()
        pattern = _patterns(parser)
        guard = parser.named() if parser.accept("if") else None
        found.append(ast.match_case(pattern, guard, parser.block(start, "'case' statement")))
    return found


def _patterns(parser: Statements) -> ast.pattern:
    """One pattern, or a sequence of them with no brackets."""
    start, first = parser.start, _item(parser)
    if parser.kind != "," and not isinstance(first, ast.MatchStar):
        return first
    return parser.finish(ast.MatchSequence(_open_sequence(parser, first)), start)


def _open_sequence(parser: Statements, first: ast.pattern) -> list[ast.pattern]:
    if parser.kind != ",":
        raise parser.error()
    return _items_after(parser, first)


def _items_after(parser: Statements, first: ast.pattern) -> list[ast.pattern]:
    items = [first]
    while parser.accept(",") and parser.kind in _STARTERS:
        items.append(_item(parser))
    return items


def _item(parser: Statements) -> ast.pattern:
    start = parser.start
    if not parser.accept("*"):
        return _pattern(parser)
    name = parser.name()
    return parser.finish(ast.MatchStar(None if name == "_" else name), start)


def _pattern(parser: Statements) -> ast.pattern:
    start, choices = parser.start, [_closed(parser)]
    while parser.accept("|"):
        choices.append(_closed(parser))
    node = choices[0] if len(choices) == 1 else parser.finish(ast.MatchOr(choices), start)
    if not parser.accept("as"):
        return node
    if parser.kind != NAME:
        raise parser.error_at("invalid pattern target", parser.expression())
    if parser.text == "_":
        raise parser.error("cannot use '_' as a target")
    return parser.finish(ast.MatchAs(node, parser.name()), start)


def _closed(parser: Statements) -> ast.pattern:
    start, kind = parser.start, parser.kind
    node: ast.pattern
    if kind == NAME:
        node = _named(parser)
    elif kind in _SINGLETONS:
        parser.advance()
        node = ast.MatchSingleton(CONSTANTS[kind])  # type: ignore[arg-type]
    elif parser.accept("["):
        node = ast.MatchSequence([] if parser.kind == "]" else _items_after(parser, _item(parser)))
        parser.expect("]")
    elif parser.accept("("):
        first = None if parser.kind == ")" else _item(parser)
        if first and not isinstance(first, ast.MatchStar) and parser.accept(")"):
            return first
        node = ast.MatchSequence(_open_sequence(parser, first) if first else [])
        parser.expect(")")
    elif parser.accept("{"):
        node = _mapping(parser)
    else:
        node = ast.MatchValue(_literal(parser))
    return parser.finish(node, start)


def _literal(parser: Statements) -> ast.expr:
    start = parser.start
    if parser.kind == STRING or parser.kind in _SINGLETONS:
        return parser.atom()
    is_negative = parser.accept("-")
    real = _number(parser)
    node = parser.finish(ast.UnaryOp(shared("USub"), real), start) if is_negative else real
    if parser.kind not in ("+", "-"):
        return node
    if isinstance(real.value, complex):
        raise parser.error_at("real number required in complex literal", real)
    operator = shared("Add" if parser.kind == "+" else "Sub")
    parser.advance()
    imaginary = _number(parser)
    if not isinstance(imaginary.value, complex):
        raise parser.error_at("imaginary number required in complex literal", imaginary)
    return parser.finish(ast.BinOp(node, operator, imaginary), start)


def _number(parser: Statements) -> ast.Constant:
    if parser.kind != NUMBER:
        raise parser.error()
    return parser.number()


def _dotted(parser: Statements) -> ast.expr:
    start, node = parser.start, parser.atom()
    while parser.accept("."):
        node = parser.finish(ast.Attribute(node, parser.name(), LOAD), start)
    return node


def _named(parser: Statements) -> ast.pattern:
    """A wildcard, a capture, a value or a class."""
    if parser.text == "_":
        parser.advance()
        return ast.MatchAs(None, None)
    name = _dotted(parser)
    if not parser.accept("("):
        return ast.MatchAs(None, name.id) if isinstance(name, ast.Name) else ast.MatchValue(name)
    node = ast.MatchClass(name, [], [], [])
    while parser.kind != ")":
        keyword = parser.text if parser.kind == NAME else None
        item = _pattern(parser)
        if keyword and isinstance(item, ast.MatchAs) and not item.pattern and parser.accept("="):
            node.kwd_attrs.append(item.name or keyword)
            node.kwd_patterns.append(_pattern(parser))
        elif node.kwd_attrs:
            raise parser.error_at("positional patterns follow keyword patterns", item)
        else:
            node.patterns.append(item)
        if not parser.accept(","):
            break
    parser.expect(")")
    return node


def _mapping(parser: Statements) -> ast.pattern:
    node = ast.MatchMapping([], [], None)
    while parser.kind != "}" and node.rest is None:
        if parser.accept("**"):
            if parser.kind == NAME and parser.text == "_":
                raise parser.error()
            node.rest = parser.name()
        else:
            key = _dotted(parser) if parser.kind == NAME else _literal(parser)
            if isinstance(key, ast.Name):
                raise parser.error()
            parser.expect(":")
            node.keys.append(key)
            node.patterns.append(_pattern(parser))
        if not parser.accept(","):
            break
    parser.expect("}")
    return node
