"""Code for assignments and `del`, and for the targets of `for` and `with`."""

from __future__ import annotations

from ipupyc.compiler.calls import Calls
from ipupyc.compiler.displays import fits_run
from ipupyc.compiler.expressions import name_line
from ipupyc.compiler.syntax import ast


class Targets(Calls):
    def compile_Assign(self, node: ast.Assign) -> None:
        if len(node.targets) == 1:
            self.assign(node.targets[0], node.value)
            return
        value = self.temporary(node.value)
        for target in node.targets:
            self.store(target, value)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        register = self.local_register(target)
        targets, values = _plain_items(target), _plain_items(value)
        if register is not None:
            self.evaluate(value, register)
        elif targets and len(targets) == len(values):
            self.assign_in_parallel(targets, values)
        else:
            self.store(target, self.operand(value))

    def assign_in_parallel(self, targets: list[ast.expr], values: list[ast.expr]) -> None:
        """`a, b = b, a + b`, without the tuple."""
        written = [self.local_register(target) for target in targets]
        is_nested = any(isinstance(target, (ast.Tuple, ast.List)) for target in targets)
        held: list[int] = []
        for index, value in enumerate(values):
            register = written[index]
            is_last = index == len(values) - 1 and None not in written
            if is_last and register is not None and register not in held + written[:index]:
                # Nothing can run between this store and the others, so it may come first.
                self.evaluate(value, register)
                held.append(register)
            elif is_nested or self.local_register(value) in written[:index]:
                held.append(self.temporary(value))
            else:
                held.append(self.operand(value))
        for index, target in enumerate(targets):
            self.store(target, held[index])

    def compile_AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            value = self.operand(target)
            register = self.local_register(target)
            result = value if register is None else register
            self.operate("inplace_", node.op, result, value, node.value)
            self.store_name(target.id, result, target)
        elif isinstance(target, ast.Attribute):
            owner, value = self.operand(target.value), self.push()
            self.line = name_line(target)
            self.emit("get_attribute", value, owner, self.attribute_site("get", target))
            self.line = node.lineno
            self.operate("inplace_", node.op, value, value, node.value)
            self.line = name_line(target)
            self.emit("set_attribute", owner, self.attribute_site("set", target), value)
        else:
            container, key = self.operand(target.value), self.operand(target.slice)
            value = self.push()
            self.emit("get_item", value, container, key)
            self.operate("inplace_", node.op, value, value, node.value)
            self.emit("set_item", container, key, value)

    def destination(self, target: ast.expr) -> int:
        """Where to put a value that `store` will assign to this target next."""
        register = self.local_register(target)
        return self.push() if register is None else register

    def store(self, target: ast.expr, value: int) -> None:
        top, line = self.top, self.line
        self.line = target.lineno
        if isinstance(target, ast.Name):
            self.store_name(target.id, value, target)
        elif isinstance(target, ast.Attribute):
            self.check_assignable(target.attr, target)
            owner = self.operand(target.value)
            self.line = name_line(target)
            self.emit("set_attribute", owner, self.attribute_site("set", target), value)
        elif isinstance(target, ast.Subscript):
            self.emit("set_item", self.operand(target.value), self.operand(target.slice), value)
        elif isinstance(target, (ast.Tuple, ast.List)):
            self.unpack(target, value)
        else:
            raise self.error("starred assignment target must be in a list or tuple", target)
        self.top, self.line = top, line

    def unpack(self, node: ast.Tuple | ast.List, source: int) -> None:
        targets = node.elts
        stars = [index for index, target in enumerate(targets) if isinstance(target, ast.Starred)]
        if len(stars) > 1:
            raise self.error("multiple starred expressions in assignment", node)
        if len(targets) == 2 and not stars:
            first = self.destination(targets[0])
            is_direct = first in self.variable_registers and first != self.local_register(
                targets[1]
            )
            second = self.destination(targets[1]) if is_direct else self.push()
            self.emit("unpack_pair", first, second, source)
            self.store(targets[0], first)
            self.store(targets[1], second)
            return
        first = self.unpack_run(source, len(targets), stars[0] if stars else None)
        for index, target in enumerate(targets):
            self.store(target.value if isinstance(target, ast.Starred) else target, first + index)

    def unpack_run(self, source: int, count: int, star: int | None = None) -> int:
        """Unpack into new temporaries, and return the first."""
        first = self.push(count)
        if star is None:
            self.emit("unpack", first, count, source)
        else:
            self.emit("unpack_star", first, count, source, star)
        return first

    def compile_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.delete(target)

    def delete(self, target: ast.expr) -> None:
        top, self.line = self.top, target.lineno
        if isinstance(target, ast.Name):
            if target.id == "__debug__":
                raise self.error("cannot delete __debug__", target)
            self.delete_name(target.id)
        elif isinstance(target, ast.Attribute):
            owner = self.operand(target.value)
            self.line = name_line(target)
            self.emit("delete_attribute", owner, self.scope.mangle(target.attr))
        elif isinstance(target, ast.Subscript):
            self.emit("delete_item", self.operand(target.value), self.operand(target.slice))
        elif isinstance(target, (ast.Tuple, ast.List)):
            for item in target.elts:
                self.delete(item)
        self.top = top


def _plain_items(node: ast.expr) -> list[ast.expr]:
    """The items of a short tuple or list display without stars; for anything else, none."""
    return node.elts if isinstance(node, (ast.Tuple, ast.List)) and fits_run(node.elts) else []
