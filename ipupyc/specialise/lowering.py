"""Lowers the VM a piece at a time, as the analysis comes to each function and static.

Stand-ins (`replaces`) take the place of their originals. No function returns an exception: in a
program that catches none, raising one ends the run. Where the VM itself would catch one, the call
is marked, so that the analysis can check that it never has to.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from types import FunctionType

from ipupyc.lower.data import Piece
from ipupyc.lower.functions import FunctionWriter
from ipupyc.lower.ir import quoted
from ipupyc.lower.loader import Loader
from ipupyc.lower.machine import Machine
from ipupyc.lower.operands import Operand, Term
from ipupyc.lower.program import Program
from ipupyc.lower.signatures import Definition, Signature
from ipupyc.lower.subset import Static


class ProgramWithStandIns(Program):
    def definition(self, function: object) -> Definition | None:
        if isinstance(function, FunctionType):
            stand_ins = self.loader.sources["metal.standing_in"].module.STAND_INS
            function = stand_ins.get(function, function)
        return super().definition(function)


class LazyProgram(ProgramWithStandIns):
    def __init__(self, loader: Loader, machine: Machine) -> None:
        super().__init__(loader, machine)
        self._unwritten: dict[str, Callable[[], None]] = {}
        self._texts: dict[str, str] = {}
        self._statics: dict[str, Static | bytes] = {}
        self.origins: dict[str, Definition] = {}
        self.pieces = cache(self._pieces)

    def name_of(self, function: FunctionType) -> str:
        definition = self.definition(function)
        assert definition is not None
        return self.signature(definition, {}, {}).name

    def _write(
        self, definition: Definition, signature: Signature, how: Callable[[FunctionWriter], None]
    ) -> None:
        def write() -> None:
            how(_Writer(self, definition, signature))
            self._texts[signature.name] = self.module.definitions.pop()

        signature.can_raise = False
        self.origins[signature.name] = definition
        if signature.result is None:  # Its callers must know what it returns.
            write()
        else:
            self._unwritten[signature.name] = write

    def function_text(self, name: str) -> str | None:
        """None for what is not a function of this program."""
        self._catch_up()
        if name in self._unwritten:
            self._unwritten.pop(name)()
        return self._texts.get(name)

    def static(self, name: str) -> Static | bytes | None:
        if name not in self._statics:
            self._statics = {found: static for static, found in self.data.names.items()}
        return self._statics.get(name)

    def _catch_up(self) -> None:
        while self._waiting:
            self._waiting.popleft()()

    def _pieces(self, name: str) -> tuple[list[Piece], int]:
        static = self.static(name)
        assert static is not None
        if isinstance(static, bytes):
            size = len(static) + 1
            return [(0, size, f"[{size} x i8] c{quoted(static + bytes(1))}")], size
        return self.data.pieces_of(static)


class _Writer(FunctionWriter):
    _caught: tuple[str, ...] = ()

    def signature_behind(self, pointer: Operand) -> Signature:
        signature = super().signature_behind(pointer)
        signature.can_raise = False
        return signature

    def _catch(self, node: ast.Try) -> None:
        before = self._caught
        for handler in node.handlers:
            if not _only_passes_on(handler):
                names = ast.walk(handler.type or ast.Name("BaseException"))
                found = [each.id for each in names if isinstance(each, ast.Name)]
                self._caught += tuple(name.replace("Pending", "BaseException") for name in found)
        self.run(node.body)
        self._caught = before
        self.run(node.orelse)

    def emit_call(
        self, callee: Signature, terms: list[Term], extra: list[Operand] | None = None
    ) -> Term:
        if self._caught:
            self.ir.do(f"; catches {' '.join(self._caught)}")
        return super().emit_call(callee, terms, extra)

    def _finish(self, attributes: list[str], is_public: bool) -> None:
        if self.on_escape.narrowing is not None:  # Only `raise Pending` leads there.
            self.ir.begin(self.on_escape.name)
            self.ir.terminate("unreachable")
            self.on_escape.narrowing = None
        # With `mustprogress`, LLVM may drop a search whose answer is no longer used.
        kept = [each for each in attributes if each != "noinline" or self._must_stay_apart()]
        super()._finish([*kept, "mustprogress"], is_public)

    def _must_stay_apart(self) -> bool:
        """The collector counts on its own native frames."""
        return self.scope.definition.source.name.endswith(".collector")


def _only_passes_on(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    is_raised = isinstance(last, ast.Raise) and ast.unparse(last) in ("raise", "raise Pending")
    leaves = (ast.Return, ast.Break, ast.Continue)
    return is_raised and not any(isinstance(node, leaves) for node in ast.walk(handler))
