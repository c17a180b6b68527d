"""Writes a function's SSA as LLVM IR."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from ipupyc.lower.ir import float_literal

from .primitives import Primitive
from .ssa import DOUBLE, FLOAT, I1, I64, VOID, Block, Branch, Exit, Function, Jump, Node, Return

if TYPE_CHECKING:
    from .linking import Module

_CASTS = ("zext", "sitofp", "uitofp", "fpext", "fptrunc")
_ON_FLOATS = ("fadd", "fsub", "fmul", "fdiv")
_LOOSE = " reassoc contract nsz arcp"
_SUFFIXES = {I64: "i64", DOUBLE: "f64", FLOAT: "f32"}


class Emitter:
    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.function = function
        self.shape = function.shape()
        self.lines: list[str] = []
        self.names: dict[Node, str] = {}
        self.flags: dict[Node, str] = {}  # Whether each deferred check has failed.
        self.exits: dict[Exit, str] = {}
        self.arrivals: dict[Node, list[str]] = {}  # Each phi's values so far.
        self.label = "start"
        self._count = 0

    @property
    def returned(self) -> str:
        return I64 if self.function.has_frame else f"{{{self.function.result_type}, i1}}"

    def write(self) -> tuple[str, str]:
        """The function's definition, before and after its name."""
        phi_lines = {}
        for block in self.shape.order:
            self.names.update({phi: self.fresh() for phi in block.phis})
        for block in self.shape.order:
            self.begin(self.label_of(block))
            for phi in block.phis:
                phi_lines[phi] = len(self.lines)
                self.lines.append("")
            for node in block.nodes:
                self._node(node)
            self._end(block)
        for phi, index in phi_lines.items():
            self.lines[index] = (
                f"{self.names[phi]} = phi {phi.type} {', '.join(self.arrivals[phi])}"
            )
        for exit, label in self.exits.items():
            self.begin(label)
            self._exit(exit)

        most_words = max((len(exit.words) for exit in self.exits), default=0)
        start = [f"%words = alloca [{most_words} x i64]"]
        if self.function.has_frame:
            parameters = ["ptr %frame.pointer"]
            start.append("%frame = ptrtoint ptr %frame.pointer to i64")
        else:
            parameters = [f"{each.type} %{each.detail}" for each in self.function.parameters]
        body = "\n".join([*start, "br label %b0", *self.lines])
        convention = "" if self.function.has_frame else "fastcc "
        rest = f"({', '.join(['ptr %tile', *parameters])}) nounwind uwtable {{\n{body}\n}}"
        return f"define internal {convention}{self.returned} ", rest

    # Text

    def fresh(self, prefix: str = "%v") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def label_of(self, block: Block) -> str:
        return f"b{self.shape.rank[block]}"

    def begin(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.label = label

    def compute(self, instruction: str) -> str:
        name = self.fresh()
        self.lines.append(f"{name} = {instruction}")
        return name

    def value(self, node: Node) -> str:
        if node.operation == "constant":
            if node.type in (DOUBLE, FLOAT):
                return float_literal(float(node.detail))
            return str(bool(node.detail)).lower() if node.type == I1 else str(int(node.detail))
        if node.operation == "link":
            address = self.module.address_of(node.detail)
            return self.compute(f"load i64, ptr {address}, !invariant.load !{{}}")
        return f"%{node.detail}" if node.operation == "parameter" else self.names[node]

    def typed(self, node: Node) -> str:
        return f"{node.type} {self.value(node)}"

    def pointer(self, node: Node) -> str:
        return f"ptr {self.compute(f'inttoptr {self.typed(node)} to ptr')}"

    # Nodes

    def _node(self, node: Node) -> None:
        operation, operands = node.operation, node.operands
        if operation in ("primitive", "call"):
            self._call(node)
        elif operation == "failed":
            self.names[node] = self.flags[operands[0]]
        elif operation in ("stacksave", "stackrestore", "alloca", "memcpy"):
            self._on_memory(node)
        elif operation in _CASTS:
            self.names[node] = self.compute(f"{operation} {self.typed(operands[0])} to {node.type}")
        elif operation in ("smin", "smax", "fabs"):
            name = f"llvm.{operation}.{_SUFFIXES[node.type]}"
            self.names[node] = self.compute(
                self._intrinsic(name, node.type, *map(self.typed, operands))
            )
        elif operation == "select":
            self.names[node] = self.compute(f"select {', '.join(map(self.typed, operands))}")
        else:
            flags = _LOOSE if self.module.is_loose and operation in _ON_FLOATS else ""
            values = ", ".join(map(self.value, operands))
            self.names[node] = self.compute(f"{operation}{flags} {operands[0].type} {values}")

    def _intrinsic(self, name: str, type: str, *arguments: str) -> str:
        self.module.declare(name, type, [each.split()[0] for each in arguments])
        return f"call {type} @{name}({', '.join(arguments)})"

    def _on_memory(self, node: Node) -> None:
        if node.operation == "memcpy":
            arguments = [
                *map(self.pointer, node.operands[:2]),
                self.typed(node.operands[2]),
                "i1 false",
            ]
            self.lines.append(self._intrinsic("llvm.memcpy.p0.p0.i64", VOID, *arguments))
        elif node.operation == "stackrestore":
            self.lines.append(
                self._intrinsic("llvm.stackrestore.p0", VOID, self.pointer(*node.operands))
            )
        else:
            is_mark = node.operation == "stacksave"
            made = (
                self._intrinsic("llvm.stacksave.p0", "ptr")
                if is_mark
                else f"alloca i8, {self.typed(*node.operands)}, align 16"
            )
            self.names[node] = self.compute(f"ptrtoint ptr {self.compute(made)} to i64")

    def _call(self, node: Node) -> None:
        if isinstance(callee := node.detail, Function):
            returned, arguments = (
                f"{{{node.type}, i1}}",
                ["ptr %tile", *map(self.typed, node.operands)],
            )
            call = f"call fastcc {returned} {self.module.name_of(callee)}({', '.join(arguments)})"
        else:
            returned, call = (
                callee.returns,
                self._use(callee, *map(self._argument, callee.parameters, node.operands)),
            )
        if returned == VOID:
            self.lines.append(call)
            return
        result, failures = self.compute(call), []
        if returned.startswith("{"):
            failures.append(self.compute(f"extractvalue {returned} {result}, 1"))
            result = self.compute(f"extractvalue {returned} {result}, 0")
        if node.type == VOID:
            failures.append(result)
        if "ptr" in returned:
            result = self.compute(f"ptrtoint ptr {result} to i64")
        self.names[node] = result
        if node.exit is None:
            self.flags[node] = failures[0] if failures else "false"
            return
        for failure in failures:
            self._leave_if(failure, node.exit)
        if isinstance(callee, Primitive) and callee.fails_if_null:
            self._leave_if(self.compute(f"icmp eq i64 {result}, 0"), node.exit)

    def _argument(self, type: str, node: Node) -> str:
        return self.pointer(node) if type == "ptr" else f"{type} {self.value(node)}"

    def _use(self, primitive: Primitive, *arguments: str) -> str:
        self.module.used[primitive] = None
        return (
            f"call {primitive.returns} {primitive.symbol}({', '.join(['ptr %tile', *arguments])})"
        )

    def _leave_if(self, condition: str, exit: Exit) -> None:
        onward, label = self.fresh("c"), self.exits.setdefault(exit, f"x{len(self.exits)}")
        self.lines.append(f"br i1 {condition}, label %{label}, label %{onward}, !prof !0")
        self.begin(onward)

    # The ends of blocks

    def _end(self, block: Block) -> None:
        end = block.end
        if isinstance(end, Jump):
            for phi, argument in zip(end.target.phis, end.arguments, strict=True):
                self.arrivals.setdefault(phi, []).append(f"[{self.value(argument)}, %{self.label}]")
            is_back = self.shape.rank[end.target] <= self.shape.rank[block]
            advice = f", !llvm.loop {self.module.advice_for(end.target)}" if is_back else ""
            self.lines.append(f"br label %{self.label_of(end.target)}{advice}")
        elif isinstance(end, Branch):
            targets = (f"label %{self.label_of(each)}" for each in (end.if_true, end.if_false))
            self.lines.append(f"br {self.typed(end.condition)}, {', '.join(targets)}")
        elif isinstance(end, Return):
            empty = f"{self.returned} {{{end.value.type} poison, i1 false}}"
            result = self.compute(f"insertvalue {empty}, {self.typed(end.value)}, 0")
            self.lines.append(f"ret {self.returned} {result}")
        else:
            assert end is not None
            self.lines.append(f"br label %{self.exits.setdefault(end, f'x{len(self.exits)}')}")

    def _exit(self, exit: Exit) -> None:
        for index, word in enumerate(exit.words):
            place = self.compute(f"getelementptr inbounds i64, ptr %words, i64 {index}")
            if word.type == I1:
                stored = f"i64 {self.compute(f'zext {self.typed(word)} to i64')}"
            elif word.type == FLOAT:
                stored = f"double {self.compute(f'fpext {self.typed(word)} to double')}"
            else:
                stored = self.typed(word)
            self.lines.append(f"store {stored}, ptr {place}")
        recipe = f"ptr {self.module.data(struct.pack(f'={len(exit.recipe)}i', *exit.recipe))}"
        primitives = self.module.primitives
        if self.function.has_frame:
            laps = self.compute(
                self._use(primitives["leave"], "ptr %frame.pointer", recipe, "ptr %words")
            )
            self.lines.append(f"ret i64 {laps}")
        else:
            self.lines.append(
                self._use(primitives["strand"], recipe, "ptr %words", f"i64 {len(exit.words)}")
            )
            self.lines.append(
                f"ret {self.returned} {{{self.function.result_type} poison, i1 true}}"
            )
