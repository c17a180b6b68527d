"""Spells an expression as CPython 3.11 does in an annotation that it keeps as text."""

from __future__ import annotations

from ipupyc.compiler.syntax import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# How tightly each kind of expression binds. One below the level of its place needs parentheses.
_TUPLE, _TEST, _OR, _AND, _NOT, _COMPARISON, _BITS = range(7)
_FACTOR, _POWER, _AWAIT, _ATOM = range(12, 16)
_OPERATORS = {
    "Or": (" or ", _OR),
    "And": (" and ", _AND),
    "Not": ("not ", _NOT),
    "BitOr": (" | ", _BITS),
    "BitXor": (" ^ ", 7),
    "BitAnd": (" & ", 8),
    "LShift": (" << ", 9),
    "RShift": (" >> ", 9),
    "Add": (" + ", 10),
    "Sub": (" - ", 10),
    "Mult": (" * ", 11),
    "MatMult": (" @ ", 11),
    "Div": (" / ", 11),
    "FloorDiv": (" // ", 11),
    "Mod": (" % ", 11),
    "UAdd": ("+", _FACTOR),
    "USub": ("-", _FACTOR),
    "Invert": ("~", _FACTOR),
    "Pow": (" ** ", _POWER),
}
_RELATIONS = {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">="}
_RELATIONS |= {"Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in"}


def spell(node: ast.expr, level: int = _TEST) -> str:
    text, binding = _operation(node)
    return f"({text})" if binding < level else text


def _listed(nodes: Sequence[ast.expr]) -> str:
    return ", ".join([spell(node) for node in nodes])


def _operation(node: ast.expr) -> tuple[str, int]:
    if isinstance(node, ast.BinOp):
        mark, level = _OPERATORS[type(node.op).__name__]
        left, right = (level + 1, level) if level == _POWER else (level, level + 1)
        return spell(node.left, left) + mark + spell(node.right, right), level
    if isinstance(node, ast.Tuple) and node.elts:
        return _listed(node.elts) + "," * (len(node.elts) == 1), _TUPLE
    if isinstance(node, ast.UnaryOp):
        mark, level = _OPERATORS[type(node.op).__name__]
        return mark + spell(node.operand, level), level
    if isinstance(node, ast.BoolOp):
        mark, level = _OPERATORS[type(node.op).__name__]
        return mark.join([spell(value, level + 1) for value in node.values]), level
    if isinstance(node, ast.Compare):
        words = [spell(node.left, _BITS)]
        for index, relation in enumerate(node.ops):
            words += [_RELATIONS[type(relation).__name__], spell(node.comparators[index], _BITS)]
        return " ".join(words), _COMPARISON
    if isinstance(node, ast.IfExp):
        text = f"{spell(node.body, _OR)} if {spell(node.test, _OR)} else {spell(node.orelse)}"
        return text, _TEST
    if isinstance(node, ast.Lambda):
        space = " " if node.args.posonlyargs or node.args.args else ""
        return f"lambda{space}{_parameters(node.args)}: {spell(node.body)}", _TEST
    return _primary(node), _ATOM


def _primary(node: ast.expr) -> str:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Constant):
        if isinstance(node.value, (float, complex)):
            return repr(node.value).replace("inf", "1e309")
        return "..." if node.value is ... else (node.kind or "") + repr(node.value)
    if isinstance(node, ast.Attribute):
        is_int = isinstance(node.value, ast.Constant) and type(node.value.value) is int
        return f"{spell(node.value, _ATOM)}{' ' * is_int}.{node.attr}"
    if isinstance(node, ast.Subscript):
        return f"{spell(node.value, _ATOM)}[{spell(node.slice, _TUPLE)}]"
    if isinstance(node, ast.List):
        return f"[{_listed(node.elts)}]"
    if isinstance(node, ast.Tuple):
        return "()"
    if isinstance(node, ast.Starred):
        return "*" + spell(node.value, _BITS)
    if isinstance(node, ast.Slice):
        bounds = [node.lower, node.upper] + ([node.step] if node.step else [])
        return ":".join([spell(bound) if bound else "" for bound in bounds])
    if isinstance(node, ast.Call):
        if len(node.args) == 1 and not node.keywords and isinstance(node.args[0], ast.GeneratorExp):
            return spell(node.func, _ATOM) + spell(node.args[0])
        items = [spell(argument) for argument in node.args]
        items += [
            (f"{each.arg}=" if each.arg else "**") + spell(each.value) for each in node.keywords
        ]
        return f"{spell(node.func, _ATOM)}({', '.join(items)})"
    if isinstance(node, ast.JoinedStr):
        return "f" + repr(_template(node))
    return _display(node)


def _display(node: ast.expr) -> str:
    if isinstance(node, ast.Set):
        return "{" + _listed(node.elts) + "}"
    if isinstance(node, ast.Dict):
        items = [
            f"{spell(key)}: {spell(value)}" if key else "**" + spell(value, _BITS)
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return "{" + ", ".join(items) + "}"
    if isinstance(node, ast.DictComp):
        return f"{{{spell(node.key)}: {spell(node.value)}{_clauses(node.generators)}}}"
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
        marks = {ast.ListComp: "[]", ast.SetComp: "{}", ast.GeneratorExp: "()"}[type(node)]
        return marks[0] + spell(node.elt) + _clauses(node.generators) + marks[1]
    # The rest can stand in an annotation only inside a lambda.
    if isinstance(node, ast.NamedExpr):
        return f"({node.target.id} := {spell(node.value, _ATOM)})"
    if isinstance(node, ast.Await):
        return f"(await {spell(node.value, _ATOM)})"
    assert isinstance(node, (ast.Yield, ast.YieldFrom))
    word = "yield" if isinstance(node, ast.Yield) else "yield from"
    return f"({word} {spell(node.value)})" if node.value else "(yield)"


def _clauses(clauses: list[ast.comprehension]) -> str:
    text = ""
    for clause in clauses:
        text += " async" * clause.is_async
        text += f" for {spell(clause.target, _TUPLE)} in {spell(clause.iter, _OR)}"
        text += "".join([" if " + spell(condition, _OR) for condition in clause.ifs])
    return text


def _parameters(node: ast.arguments) -> str:
    items = [parameter.arg for parameter in node.posonlyargs + node.args]
    for index, value in enumerate(node.defaults, len(items) - len(node.defaults)):
        items[index] += "=" + spell(value)
    if node.posonlyargs:
        items.insert(len(node.posonlyargs), "/")
    if node.vararg or node.kwonlyargs:
        items.append("*" + (node.vararg.arg if node.vararg else ""))
    for parameter, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
        items.append(parameter.arg + ("=" + spell(default) if default else ""))
    return ", ".join(items + (["**" + node.kwarg.arg] if node.kwarg else []))


def _template(node: ast.expr) -> str:
    """The text between an f-string's quotes."""
    if isinstance(node, ast.JoinedStr):
        return "".join([_template(value) for value in node.values])
    if isinstance(node, ast.Constant):
        return str(node.value).replace("{", "{{").replace("}", "}}")
    assert isinstance(node, ast.FormattedValue)
    text = spell(node.value, _OR)
    text = " " * text.startswith("{") + text
    text += "!" + chr(node.conversion) if node.conversion > 0 else ""
    return "{" + text + (":" + _template(node.format_spec) if node.format_spec else "") + "}"
