"""Code for operators, conditions, attributes, subscripts, `yield` and `await`.

Each compile_ method leaves its node's value in the register `result`.
"""

from __future__ import annotations

from ipupyc.compiler.emitter import Emitter, is_small
from ipupyc.compiler.folding import NOT_CONSTANT, Folder
from ipupyc.compiler.ir import Label
from ipupyc.compiler.scopes import CLASS, MODULE
from ipupyc.compiler.syntax import ast

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "true_divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "modulo",
    ast.Pow: "power",
    ast.BitAnd: "bit_and",
    ast.BitOr: "bit_or",
    ast.BitXor: "bit_xor",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
    ast.MatMult: "matrix_multiply",
    ast.USub: "negate",
    ast.UAdd: "positive",
    ast.Invert: "invert",
    ast.Not: "logical_not",
}

# In the order of the `relation` operand of `compare`.
_RELATIONS: list[type] = [
    *(ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.Gt, ast.GtE),
    *(ast.Is, ast.IsNot, ast.In, ast.NotIn),
]
_ORDERINGS: dict[type, str] = {
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}


class Expressions(Emitter):
    def compile_Name(self, node: ast.Name, result: int) -> None:
        self.load_name(result, node.id)

    def compile_NamedExpr(self, node: ast.NamedExpr, result: int) -> None:
        value = self.operand(node.value, result)
        self.store_name(node.target.id, value, node.target)
        self.move(result, value)

    def compile_Starred(self, node: ast.Starred, result: int) -> None:
        raise self.error("can't use starred expression here", node)

    # Operators

    def compile_UnaryOp(self, node: ast.UnaryOp, result: int) -> None:
        self.emit(_OPERATORS[type(node.op)], result, self.operand(node.operand, result))

    def compile_BinOp(self, node: ast.BinOp, result: int) -> None:
        left = self.operand(node.left, result)
        self.operate("", node.op, result, left, node.right)

    def operate(
        self, prefix: str, operator: ast.operator, result: int, left: int, right: ast.expr
    ) -> None:
        """Apply a binary operator, in the shortest form that its right operand allows."""
        name = prefix + _OPERATORS[type(operator)]
        constant = self.folder.value_of(right)
        if constant is NOT_CONSTANT or isinstance(operator, ast.MatMult):
            self.emit(name, result, left, self.second_operand(right, left, result))
        elif is_small(constant) and isinstance(operator, (ast.Add, ast.Sub)):
            self.emit(name + "_small", result, left, constant)
        else:
            self.emit(name + "_constant", result, left, constant)

    def second_operand(self, node: ast.expr, first: int, result: int) -> int:
        """As operand, using result as the spare register unless the first operand took it."""
        return self.operand(node, None if first == result else result)

    def compile_IfExp(self, node: ast.IfExp, result: int) -> None:
        otherwise, end = Label(), Label()
        self.branch(node.test, False, otherwise)
        self.evaluate(node.body, result)
        self.emit("jump", to=end)
        self.place(otherwise)
        self.evaluate(node.orelse, result)
        self.place(end)

    def compile_BoolOp(self, node: ast.BoolOp, result: int) -> None:
        work, end = self.scratch(result), Label()
        self.short_circuit(node, work, end, end)
        self.place(end)
        self.move(result, work)

    def short_circuit(self, node: ast.expr, work: int, if_true: Label, if_false: Label) -> None:
        """Evaluate into work. A value whose truth was tested leaves by a label, not to be tested
        again; any other falls through."""
        if not isinstance(node, ast.BoolOp):
            self.evaluate(node, work)
            return
        for value in node.values[:-1]:
            following = Label()
            if isinstance(node.op, ast.Or):
                self.short_circuit(value, work, if_true, following)
                self.emit("jump_if_true", work, to=if_true)
            else:
                self.short_circuit(value, work, following, if_false)
                self.emit("jump_if_false", work, to=if_false)
            self.place(following)
        self.short_circuit(node.values[-1], work, if_true, if_false)

    def compile_Compare(self, node: ast.Compare, result: int) -> None:
        work = self.scratch(result) if len(node.ops) > 1 else result
        spares = self.chain_spares(node)
        left = self.operand(node.left, spares[0] if spares else result)
        end = Label()
        for index, relation in enumerate(node.ops):
            if index:
                self.emit("jump_if_false", work, to=end)
            spare = spares[(index + 1) % 2] if spares else None
            right = self.operand(_compared(self.folder, node, index), spare)
            self.emit("compare", work, left, right, _RELATIONS.index(type(relation)))
            left = right
        self.place(end)
        self.move(result, work)

    def chain_spares(self, node: ast.Compare) -> list[int]:
        """Two temporaries, which the operands of a chained comparison take in turn."""
        return [self.push(), self.push()] if len(node.ops) > 1 else []

    # Conditions

    def branch(self, node: ast.expr, when: bool, target: Label) -> None:
        """Jump if the truth of an expression is `when`, and fall through if not."""
        top, line = self.top, self.line
        constant = self.folder.value_of(node)
        if constant is not NOT_CONSTANT:
            if bool(constant) == when:
                self.emit("jump", to=target)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.branch(node.operand, not when, target)
        elif isinstance(node, ast.BoolOp):
            self.branch_on_BoolOp(node, when, target)
        elif isinstance(node, ast.IfExp):
            self.branch_on_IfExp(node, when, target)
        elif isinstance(node, ast.Compare):
            self.line = node.lineno
            self.branch_on_Compare(node, when, target)
        else:
            self.emit("jump_if_true" if when else "jump_if_false", self.operand(node), to=target)
        self.top, self.line = top, line

    def branch_on_BoolOp(self, node: ast.BoolOp, when: bool, target: Label) -> None:
        deciding, end = isinstance(node.op, ast.Or), Label()
        for value in node.values[:-1]:
            self.branch(value, deciding, target if deciding == when else end)
        self.branch(node.values[-1], when, target)
        self.place(end)

    def branch_on_IfExp(self, node: ast.IfExp, when: bool, target: Label) -> None:
        otherwise, end = Label(), Label()
        self.branch(node.test, False, otherwise)
        self.branch(node.body, when, target)
        self.emit("jump", to=end)
        self.place(otherwise)
        self.branch(node.orelse, when, target)
        self.place(end)

    def branch_on_Compare(self, node: ast.Compare, when: bool, target: Label) -> None:
        spares, end = self.chain_spares(node), Label()
        left = self.operand(node.left, spares[0] if spares else None)
        for index, relation in enumerate(node.ops[:-1]):
            right = self.operand(node.comparators[index], spares[(index + 1) % 2])
            self.branch_on_registers(type(relation), left, right, False, end if when else target)
            left = right
        self.branch_on_relation(
            type(node.ops[-1]), left, _compared(self.folder, node, -1), when, target
        )
        self.place(end)

    def branch_on_relation(
        self, relation: type, left: int, right: ast.expr, when: bool, target: Label
    ) -> None:
        constant = self.folder.value_of(right)
        if constant is None and relation in (ast.Is, ast.IsNot):
            name = "jump_if_none" if when == (relation is ast.Is) else "jump_if_not_none"
            self.emit(name, left, to=target)
        elif constant is not NOT_CONSTANT and relation in _ORDERINGS:
            self.emit(_ordering_jump(relation, when) + "_constant", left, constant, to=target)
        else:
            self.branch_on_registers(relation, left, self.operand(right), when, target)

    def branch_on_registers(
        self, relation: type, left: int, right: int, when: bool, target: Label
    ) -> None:
        if relation in _ORDERINGS:
            name = _ordering_jump(relation, when)
        elif relation in (ast.Is, ast.IsNot):
            name = "jump_if_is" if when == (relation is ast.Is) else "jump_if_is_not"
        else:
            name = "jump_if_in" if when == (relation is ast.In) else "jump_if_not_in"
        self.emit(name, left, right, to=target)

    # Attributes and subscripts

    def compile_Attribute(self, node: ast.Attribute, result: int) -> None:
        owner = self.operand(node.value, result)
        self.line = name_line(node)
        self.emit("get_attribute", result, owner, self.attribute_site("get", node))

    def compile_Subscript(self, node: ast.Subscript, result: int) -> None:
        container = self.operand(node.value, result)
        key = node.slice
        constant = self.folder.value_of(key)
        if constant is not NOT_CONSTANT:
            self.emit("get_item_constant", result, container, constant)
        elif isinstance(key, ast.Slice) and key.step is None:
            self.emit("get_slice", result, container, *self.slice_bounds([key.lower, key.upper]))
        else:
            self.emit("get_item", result, container, self.second_operand(key, container, result))

    def compile_Slice(self, node: ast.Slice, result: int) -> None:
        self.emit("build_slice", result, *self.slice_bounds([node.lower, node.upper, node.step]))

    def slice_bounds(self, bounds: list[ast.expr | None]) -> list[int]:
        absent = self.constant(None) if None in bounds else 0
        return [self.operand(bound) if bound else absent for bound in bounds]

    # Suspension

    def compile_Yield(self, node: ast.Yield, result: int) -> None:
        self.require_function("yield", node)
        value = self.operand(node.value, result) if node.value else self.constant(None)
        self.emit("yield_value", result, value)

    def compile_YieldFrom(self, node: ast.YieldFrom, result: int) -> None:
        self.require_function("yield", node)
        if self.scope.is_async:
            raise self.error("'yield from' inside async function", node)
        self.delegate("yield_from", node.value, result)

    def compile_Await(self, node: ast.Await, result: int) -> None:
        self.require_function("await", node)
        self.require_async("await", node)
        self.delegate("await_value", node.value, result)

    def delegate(self, name: str, node: ast.expr, result: int) -> None:
        work = self.scratch(result)
        self.emit(name, work, self.operand(node, work))
        self.move(result, work)

    def require_function(self, keyword: str, node: ast.AST) -> None:
        if self.scope.kind in (MODULE, CLASS):
            raise self.error(f"'{keyword}' outside function", node)

    def require_async(self, keywords: str, node: ast.AST) -> None:
        if not self.scope.is_async:
            raise self.error(f"'{keywords}' outside async function", node)


def name_line(node: ast.Attribute) -> int:
    """The line of an attribute's name, which tracebacks show for a chain over several lines."""
    return node.end_lineno or node.lineno


def _compared(folder: Folder, node: ast.Compare, index: int) -> ast.expr:
    right = node.comparators[index]
    is_searched = right is node.comparators[-1] and isinstance(node.ops[-1], (ast.In, ast.NotIn))
    return folder.frozen(right) if is_searched else right


def _ordering_jump(relation: type, when: bool) -> str:
    return ("jump_if_" if when else "jump_unless_") + _ORDERINGS[relation]
