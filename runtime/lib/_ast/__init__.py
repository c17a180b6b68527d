"""Python 3.11's syntax tree, and a parser that gives the same trees as CPython's.

    tokens.py       the base of the parser, which these extend in turn:
                    literals, expressions, statements
    patterns.py     `match` patterns, loaded when one is met
    mistakes.py     explains what is wrong, loaded when something is

A class costs a tile some hundreds of bytes, so each kind of node is made when it is first named.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PyCF_ONLY_AST = 0x400
PyCF_TYPE_COMMENTS = 0x1000
PyCF_ALLOW_TOP_LEVEL_AWAIT = 0x2000

# A line for each class: its name, its base and its fields. One with `?` is None unless it is given.
_CLASSES = """
mod AST
Module mod body type_ignores
Interactive mod body
Expression mod body
FunctionType mod argtypes returns
stmt AST
FunctionDef stmt name args body decorator_list returns? type_comment?
AsyncFunctionDef stmt name args body decorator_list returns? type_comment?
ClassDef stmt name bases keywords body decorator_list
Return stmt value?
Delete stmt targets
Assign stmt targets value type_comment?
AugAssign stmt target op value
AnnAssign stmt target annotation value? simple
For stmt target iter body orelse type_comment?
AsyncFor stmt target iter body orelse type_comment?
While stmt test body orelse
If stmt test body orelse
With stmt items body type_comment?
AsyncWith stmt items body type_comment?
Match stmt subject cases
Raise stmt exc? cause?
Try stmt body handlers orelse finalbody
TryStar stmt body handlers orelse finalbody
Assert stmt test msg?
Import stmt names
ImportFrom stmt module? names level?
Global stmt names
Nonlocal stmt names
Expr stmt value
Pass stmt
Break stmt
Continue stmt
expr AST
BoolOp expr op values
NamedExpr expr target value
BinOp expr left op right
UnaryOp expr op operand
Lambda expr args body
IfExp expr test body orelse
Dict expr keys values
Set expr elts
ListComp expr elt generators
SetComp expr elt generators
DictComp expr key value generators
GeneratorExp expr elt generators
Await expr value
Yield expr value?
YieldFrom expr value
Compare expr left ops comparators
Call expr func args keywords
FormattedValue expr value conversion format_spec?
JoinedStr expr values
Constant expr value kind?
Attribute expr value attr ctx
Subscript expr value slice ctx
Starred expr value ctx
Name expr id ctx
List expr elts ctx
Tuple expr elts ctx
Slice expr lower? upper? step?
expr_context AST
Load expr_context
Store expr_context
Del expr_context
boolop AST
And boolop
Or boolop
operator AST
Add operator
Sub operator
Mult operator
MatMult operator
Div operator
Mod operator
Pow operator
LShift operator
RShift operator
BitOr operator
BitXor operator
BitAnd operator
FloorDiv operator
unaryop AST
Invert unaryop
Not unaryop
UAdd unaryop
USub unaryop
cmpop AST
Eq cmpop
NotEq cmpop
Lt cmpop
LtE cmpop
Gt cmpop
GtE cmpop
Is cmpop
IsNot cmpop
In cmpop
NotIn cmpop
comprehension AST target iter ifs is_async
excepthandler AST
ExceptHandler excepthandler type? name? body
arguments AST posonlyargs args vararg? kwonlyargs kw_defaults kwarg? defaults
arg AST arg annotation? type_comment?
keyword AST arg? value
alias AST name asname?
withitem AST context_expr optional_vars?
match_case AST pattern guard? body
pattern AST
MatchValue pattern value
MatchSingleton pattern value
MatchSequence pattern patterns
MatchMapping pattern keys patterns rest?
MatchClass pattern cls patterns kwd_attrs kwd_patterns
MatchStar pattern name?
MatchAs pattern pattern? name?
MatchOr pattern patterns
type_ignore AST
TypeIgnore type_ignore lineno tag
"""
_PLACED = ("stmt", "expr", "excepthandler", "arg", "keyword", "alias", "pattern")
_PLACE = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_PARSER_FRAMES = 3000  # Enough for the deepest brackets and blocks that the tokenizer allows.


class AST:
    __module__ = "ast"
    _fields: tuple[str, ...] = ()
    _attributes: tuple[str, ...] = ()

    def __init__(self, /, *values: object, **named: object) -> None:
        fields = self._fields
        if len(values) > len(fields):
            most = f"{len(fields)} positional argument{'s' * (len(fields) != 1)}"
            raise TypeError(f"{type(self).__name__} constructor takes at most {most}")
        for index in range(len(values)):
            setattr(self, fields[index], values[index])
        for name in named:
            if name in fields[: len(values)]:
                raise TypeError(f"{type(self).__name__} got multiple values for argument '{name}'")
            setattr(self, name, named[name])


def __getattr__(name: str) -> Any:
    if name == "__all__":
        classes = [line.partition(" ")[0] for line in _CLASSES.split("\n") if line]
        return ["AST", *classes, *[each for each in globals() if each.startswith("PyCF_")]]
    start = _CLASSES.find(f"\n{name} ")
    if start < 0 or not name.isidentifier():
        raise AttributeError(f"module '_ast' has no attribute '{name}'")
    _, base, *fields = _CLASSES[start : _CLASSES.index("\n", start + 1)].split()
    members: dict[str, object] = {"__module__": "ast"}
    if fields:
        names = tuple([field.rstrip("?") for field in fields])
        members["_fields"] = members["__match_args__"] = names
        members.update([(each, None) for each in names if each not in fields])
    if name in _PLACED:
        members.update(_attributes=_PLACE, end_lineno=None, end_col_offset=None)
    made = globals()[name] = type(name, (globals().get(base) or __getattr__(base),), members)
    return made


# The compiler needs these three of `ast`, and cannot afford the rest of it.


def parse(source: str, filename: str, mode: str = "exec", feature_version: object = None) -> Any:
    from .statements import Statements

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, min(limit + _PARSER_FRAMES, 2**30)))
    try:
        return Statements.of_text(source, filename).parse(mode)
    finally:
        sys.setrecursionlimit(limit)


def iter_child_nodes(node: AST) -> Iterator[AST]:
    for name in node._fields:
        value = getattr(node, name)
        if isinstance(value, AST):
            yield value
        elif isinstance(value, list):
            yield from [item for item in value if isinstance(item, AST)]


def copy_location(node: AST, model: AST) -> AST:
    for name in _PLACE:
        setattr(node, name, getattr(model, name))
    return node
