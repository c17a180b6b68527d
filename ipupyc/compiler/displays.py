"""Code for tuple, list, set and dict displays, and for f-strings.

A short display is built from a run of registers. A long one, or one with stars, grows item by item,
so it needs few registers however long it is.
"""

from __future__ import annotations

from ipupyc.compiler.emitter import LONGEST_RUN
from ipupyc.compiler.expressions import Expressions
from ipupyc.compiler.folding import NOT_CONSTANT
from ipupyc.compiler.syntax import ast

_CONVERSIONS = {-1: 0, ord("s"): 1, ord("r"): 2, ord("a"): 3}
_SHORTEST_PACKED_DISPLAY = 3  # from here on, constant items are loaded as one constant


class Displays(Expressions):
    def compile_Tuple(self, node: ast.Tuple, result: int) -> None:
        self.build_tuple(node.elts, result)

    def build_tuple(self, items: list[ast.expr], result: int) -> None:
        constant = self.folder.tuple_of(items)
        if constant is not NOT_CONSTANT:
            self.load_constant(result, constant)
        elif fits_run(items):
            self.emit("build_tuple", result, self.run(items, result), len(items))
        else:
            work = self.scratch(result)
            self.build_list(items, work)
            self.emit("list_to_tuple", result, work)

    def compile_List(self, node: ast.List, result: int) -> None:
        self.build_list(node.elts, result)

    def build_list(self, items: list[ast.expr], result: int) -> None:
        self.collect(items, result, "build_list", "list_append", "list_extend")

    def compile_Set(self, node: ast.Set, result: int) -> None:
        self.collect(node.elts, result, "build_set", "set_add", "set_update")

    def collect(
        self, items: list[ast.expr], result: int, build: str, add_one: str, add_many: str
    ) -> None:
        is_packable = len(items) >= _SHORTEST_PACKED_DISPLAY
        pack = self.folder.frozenset_of if build == "build_set" else self.folder.tuple_of
        packed = pack(items) if is_packable else NOT_CONSTANT
        if packed is NOT_CONSTANT and fits_run(items):
            self.emit(build, result, self.run(items, result), len(items))
            return

        work = self.scratch(result)
        top = self.top
        if packed is NOT_CONSTANT:
            count = 0
            while len(items) <= LONGEST_RUN and not isinstance(items[count], ast.Starred):
                count += 1
            self.emit(build, work, self.run(items[:count], work), count)
            for item in items[count:]:
                self.top = top
                if isinstance(item, ast.Starred):
                    self.emit(add_many, work, self.operand(item.value))
                else:
                    self.emit(add_one, work, self.operand(item))
        else:
            self.emit(build, work, 0, 0)
            self.emit(add_many, work, self.constant(packed))
        self.move(result, work)
        self.top = top

    def compile_Dict(self, node: ast.Dict, result: int) -> None:
        entries = [(key, node.values[index]) for index, key in enumerate(node.keys)]
        self.build_dict(entries, result)

    def build_dict(
        self,
        entries: list[tuple[ast.expr | None, ast.expr]],
        result: int,
        callee: int | None = None,
    ) -> None:
        """An entry without a key is a `**`. With a callee, these are the keywords of its call."""
        groups: list[list[ast.expr] | ast.expr] = [[]]  # keys and values in turn, or a mapping
        for key, value in entries:
            last = groups[-1]
            if key is None:
                groups.append(value)
            elif isinstance(last, list):
                last.extend((key, value))
            else:
                groups.append([key, value])

        work = self.scratch(result) if len(groups) > 1 else result
        top = self.top
        for group in groups:
            if isinstance(group, list):
                mapping = work if group is groups[0] else self.push()
                self.build_plain_dict(group, mapping)
            else:
                mapping = self.operand(group)
            if group is not groups[0] and callee is None:
                self.emit("dict_update", work, mapping)
            elif group is not groups[0]:
                self.emit("dict_merge", work, mapping, callee)
            self.top = top
        self.move(result, work)

    def build_plain_dict(self, items: list[ast.expr], result: int) -> None:
        if len(items) <= LONGEST_RUN:
            self.emit("build_dict", result, self.run(items, result), len(items))
            return
        work = self.scratch(result)
        self.emit("build_dict", work, 0, 0)
        top = self.top
        for index in range(0, len(items), 2):
            self.emit("set_item", work, self.operand(items[index]), self.operand(items[index + 1]))
            self.top = top
        self.move(result, work)

    def compile_JoinedStr(self, node: ast.JoinedStr, result: int) -> None:
        pieces = _pieces_of(node)
        if not pieces:
            self.load_constant(result, "")
        elif len(pieces) == 1:
            self.evaluate(pieces[0], result)
        else:
            first = self.run(pieces[:LONGEST_RUN], result)
            for piece in pieces[LONGEST_RUN:]:
                if self.top - first == LONGEST_RUN:
                    self.emit("build_string", first, first, LONGEST_RUN)
                    self.top = first + 1
                self.temporary(piece)
            self.emit("build_string", result, first, self.top - first)

    def compile_FormattedValue(self, node: ast.FormattedValue, result: int) -> None:
        value = self.operand(node.value, result)
        conversion = _CONVERSIONS[node.conversion]
        if node.format_spec:
            node.format_spec.lineno = node.lineno
            spec = self.second_operand(node.format_spec, value, result)
            self.emit("format_with_spec", result, value, spec, conversion)
        else:
            self.emit("format_value", result, value, conversion)


def _pieces_of(node: ast.JoinedStr) -> list[ast.expr]:
    """An f-string's pieces as Python 3.11 parses them. Later hosts would give other bytes."""
    pieces = [each for each in node.values if not isinstance(each, ast.Constant) or each.value]
    for piece in pieces:
        piece.lineno = node.lineno
    return pieces


def fits_run(items: list[ast.expr]) -> bool:
    """Whether each item can have a register of its own."""
    return len(items) <= LONGEST_RUN and not any(isinstance(item, ast.Starred) for item in items)


def literal(value: str, beside: ast.AST) -> ast.expr:
    """A string that the compiler adds to a display."""
    return ast.copy_location(ast.Constant(value), beside)
