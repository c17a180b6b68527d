"""Says where a text is wrong and why, in CPython's words. A correct text seldom loads this."""

from __future__ import annotations

import _ast as ast

from .tokens import END, STRING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .expressions import Expressions
    from .tokens import Tokens

_DESCRIPTIONS = {
    "Attribute": "attribute",
    "Await": "await expression",
    "Call": "function call",
    "Compare": "comparison",
    "Dict": "dict literal",
    "DictComp": "dict comprehension",
    "GeneratorExp": "generator expression",
    "IfExp": "conditional expression",
    "JoinedStr": "f-string expression",
    "Lambda": "lambda",
    "List": "list",
    "ListComp": "list comprehension",
    "Name": "name",
    "NamedExpr": "named expression",
    "Set": "set display",
    "SetComp": "set comprehension",
    "Starred": "starred",
    "Subscript": "subscript",
    "Tuple": "tuple",
    "Yield": "yield expression",
    "YieldFrom": "yield expression",
}
_FINAL_ERRORS = ("unexpected indent", "unexpected unindent", "multiple statements")
# After these the tokenizer cannot go on, so they never displace an earlier error.
_LAYOUT_ERRORS = ("unexpected character after line", "unexpected EOF")


def describe(node: ast.expr) -> str:
    if not isinstance(node, ast.Constant):
        return _DESCRIPTIONS.get(type(node).__name__, "expression")
    if node.value is None or isinstance(node.value, bool):
        return str(node.value)
    return "ellipsis" if node.value is ... else "literal"


def error_between(
    tokens: Tokens, cls: type[SyntaxError], message: str, start: int, end: int
) -> SyntaxError:
    line, column, text = _locate(tokens, start)
    end_line, end_column, _ = _locate(tokens, end)
    if end_line > line and end_column == 1:  # The token is a newline.
        end_line, end_column = line, column
    return cls(message, (tokens.path, line, column, text, end_line, end_column))


def _locate(tokens: Tokens, offset: int) -> tuple[int, int, str]:
    """The line, the column in characters from 1, and the line's text."""
    line, whole = tokens.line_at(offset), tokens.whole
    start = tokens.line_starts[line - 1]
    before = whole[start : min(offset + tokens.origin, len(whole) - 1)].decode("utf-8", "replace")
    return line, len(before) + 1, whole[start : whole.index(b"\n", start) + 1].decode()


def most_telling(tokens: Tokens, error: SyntaxError) -> SyntaxError:
    """A bad token later in the text, or a bracket left open, is the likelier cause of an error."""
    if tokens.is_broken or error.msg.startswith(_FINAL_ERRORS):
        return error
    line = tokens.line_at(tokens.start)
    try:
        while tokens.kind != END:
            tokens.advance()
    except SyntaxError as later:
        is_layout = isinstance(later, IndentationError) or later.msg.startswith(_LAYOUT_ERRORS)
        if not is_layout and not later.msg.endswith("never closed"):
            return later
        if tokens.brackets and tokens.line_at(tokens.brackets[-1]) < line:
            return tokens.unclosed()
    return error


def better_of(first: SyntaxError | None, second: SyntaxError) -> SyntaxError:
    """Of the errors in two readings of a line, one that has a reason, or else the later."""
    if first is None:
        return second
    return max(first, second, key=lambda e: (e.msg != "invalid syntax", e.lineno, e.offset))


def _probe(parser: Expressions, parse: Callable[[], ast.expr]) -> ast.expr | None:
    """Parse on only to see what is there."""
    was_probing, parser.is_probing = parser.is_probing, True
    try:
        return parse()
    except SyntaxError:
        if parser.is_broken:
            raise
        return None
    finally:
        parser.is_probing = was_probing


def check_neighbours(parser: Expressions, first: ast.expr) -> None:
    """Explain an expression that directly follows another, if there is a likely reason."""
    is_old_statement = isinstance(first, ast.Name) and first.id in ("print", "exec")
    if not is_old_statement and not parser.brackets:
        return
    mark, is_enclosed = parser.mark(), len(parser.brackets) > (parser.kind == "{")
    is_prefix = isinstance(first, ast.Name) and parser.kind == STRING
    second = _probe(parser, parser.expressions if is_old_statement else parser.expression)
    if second and is_old_statement and isinstance(first, ast.Name):
        message = f"Missing parentheses in call to '{first.id}'. Did you mean {first.id}(...)?"
        raise parser.error_at(message, first, second)
    is_soft = isinstance(first, ast.Name) and first.id in ("match", "case", "_")
    if second and is_enclosed and not is_prefix and not is_soft:
        raise parser.error_at("invalid syntax. Perhaps you forgot a comma?", first, second)
    parser.restore(mark)


def misplaced_assignment(parser: Expressions, target: ast.expr, is_name: bool) -> SyntaxError:
    """For `=` where only an expression can be, or `:=` after what is not a name."""
    error, is_walrus = parser.error(), parser.kind == ":="
    parser.advance()
    value = _probe(parser, parser.expression if is_walrus else parser.bits)
    if value is None:
        return error
    if is_walrus:
        return parser.error_at(f"cannot use assignment expressions with {describe(target)}", target)
    if parser.kind in ("=", ":=") or not _may_be_compared(target):
        return error
    if is_name and isinstance(target, ast.Name):
        message = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"
        return parser.error_at(message, target, value)
    message = f"cannot assign to {describe(target)} here. Maybe you meant '==' instead of '='?"
    return parser.error_at(message, target)


def _may_be_compared(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        return not isinstance(node.op, ast.Not)
    loose = ("tuple", "list", "generator expression", "None", "True", "False", "starred")
    loose += ("comparison", "conditional expression", "lambda")  # type: ignore[assignment]
    return describe(node) not in loose and not isinstance(node, ast.BoolOp)


def bad_assignment(parser: Expressions, target: ast.expr, error: SyntaxError) -> SyntaxError:
    """Improve on the error in an assignment's first target, if `==` may have been meant."""
    is_bare = parser.data[parser.last_end - 1] != ord(")") or _ends_together(target)
    last = target.elts[-1] if isinstance(target, ast.Tuple) and is_bare else target
    found = misplaced_assignment(parser, last, isinstance(last, ast.Name))
    return error if found.msg == "invalid syntax" else found


def _ends_together(node: ast.expr) -> bool:
    return isinstance(node, ast.Tuple) and node.elts[-1].end_col_offset == node.end_col_offset


def not_one_target(parser: Expressions, target: ast.expr, mark: str) -> SyntaxError:
    """For the target of an annotation or of an augmented assignment."""
    what = describe(target)
    if mark != ":":
        message = f"'{what}' is an illegal expression for augmented assignment"
    elif what in ("tuple", "list"):
        message = f"only single target (not {what}) can be annotated"
    else:
        message = "illegal target for annotation"
    return parser.error_at(message, target)
