"""Writes the IR of all that the analysis reached, and no more.

A branch that went only one way becomes a jump, and a value that was always the same a constant. A
static that the core never reads goes in a section that is not loaded: only its address is needed
there, and the host finds its content in the file.
"""

from __future__ import annotations

import re

from ipupyc.lower.data import initialiser
from ipupyc.lower.subset import Static
from ipupyc.protocol.metal import HOST_SECTION

from .analysis import Analysis
from .atoms import Address, Known
from .regions import Cell
from .routines import Routine, Statement, Stretch

_SYMBOL = re.compile(r'@"[^"]*"')
_PADDING_BYTES = 16  # As in runtime/vm/objects/words.py.
_READ_BY_THE_HOST = {"Code", "Str", "Tuple", "Type", "Unit"}


class Pruner:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._program = analysis.program
        self._is_checked = analysis.linked.is_checked
        self._read: set[object] = set()

    def write(self) -> str:
        analysis, module = self._analysis, self._program.module
        module.declare("@llvm.trap", "void", [])
        routines = {n: r for n, r in analysis.routines.items() if r.stretches[""].is_reached}
        texts = {name: self._function(routine) for name, routine in routines.items()}
        whole = set()
        for name in analysis.kept_whole:
            texts[name] = self._program.function_text(name) or ""
            whole.update(_SYMBOL.findall(texts[name]))
        waiting = [name for text in texts.values() for name in _SYMBOL.findall(text)]
        while waiting:
            if (name := waiting.pop()) not in texts:
                texts[name] = self._definition(name, name in whole)
                waiting += _SYMBOL.findall(texts[name])
        module.definitions[:] = texts.values()
        return str(module)

    # Functions

    def _function(self, routine: Routine) -> str:
        lines = [routine.header, *routine.allocas.values()]
        for label, stretch in routine.stretches.items():
            if stretch.is_reached:
                lines += [f"{label}:"] * bool(label) + self._stretch(stretch)
        return "\n".join([*lines, "left_out:", *self._dead_end(), "}"])

    def _dead_end(self) -> list[str]:
        return ["  call void @llvm.trap()"] * self._is_checked + ["  unreachable"]

    def _stretch(self, stretch: Stretch) -> list[str]:
        lines = []
        *statements, last = stretch.statements
        for statement in statements:
            if not statement.is_passed:
                if statement.action == "call" and statement.is_made:  # It does not return.
                    lines.append(statement.text)
                    self._read |= statement.regions_read
                return lines + self._dead_end()
            lines += self._statement(statement)
        if last.action != "branch":
            return [*lines, last.text]
        if len(stretch.taken) == 1 and not self._is_checked:
            return [*lines, f"  br label %{next(iter(stretch.taken))}"]
        text = re.sub(
            r"label %(\w+)",
            lambda m: m[0] if m[1] in stretch.taken else "label %left_out",
            last.text,
        )
        return [*lines, text]

    def _statement(self, statement: Statement) -> list[str]:
        constant = None if self._is_checked else _literal(statement.outcome, statement.type)
        if constant is None or not statement.result:
            self._read |= statement.regions_read
            return [statement.text]
        lines = [f"  {statement.result} = bitcast {statement.type} {constant} to {statement.type}"]
        if statement.action == "call":
            self._read |= statement.regions_read
            lines.append("  " + statement.text.partition(" = ")[2])
        return lines

    # Statics

    def _definition(self, name: str, is_whole: bool) -> str:
        static = self._program.static(name)
        if static is None:
            if name not in self._program.origins:
                return ""  # It is C's, and is declared already.
            # Only its address is used.
            return f"define internal void {name}() minsize {{\n  unreachable\n}}"
        pieces, size = self._program.pieces(name)
        is_mutable = isinstance(static, Static) and static.is_mutable
        is_loaded = is_whole or is_mutable or name in self._read
        region = self._analysis.symbols.regions.get(name)
        cells = region.cells_read if region else []
        if _struct_name(static) == "Str" and all(cell.size < 8 for cell in cells):
            # Its padding is only for code that reads characters a word at a time.
            *pieces, (offset, length, text) = pieces
            size, length = size - _PADDING_BYTES, length - _PADDING_BYTES
            characters = text[text.index('"') : -1].removesuffix(r"\00" * _PADDING_BYTES)
            pieces.append((offset, length, f'[{length} x i8] c{characters}"'))
        kept = [
            (offset, length, text)
            for offset, length, text in pieces
            if is_whole or self._is_wanted(text, any(map(Cell(offset, 0, length).meets, cells)))
        ]
        section = "" if is_loaded else f', section "{HOST_SECTION}"'
        return (
            f"{name} = internal {'global' if is_mutable else 'constant'} "
            f"{initialiser(kept, max(size, 1))}{section}, align {8 if is_mutable else 4}"
        )

    def _is_wanted(self, piece: str, is_read: bool) -> bool:
        if not piece.startswith("ptr @"):
            return True
        target = self._program.static(piece[4:])
        if target is None:
            routine = self._analysis.routines.get(piece[4:])
            return is_read or (routine is not None and routine.stretches[""].is_reached)
        return is_read or isinstance(target, bytes) or _struct_name(target) in _READ_BY_THE_HOST


def _struct_name(static: Static | bytes) -> str:
    return getattr(getattr(static, "annotation", None), "__name__", "")


def _literal(known: Known, type: str) -> str | None:
    """A value in LLVM's words, if only one is possible."""
    if not isinstance(known, frozenset) or len(known) != 1 or type[0] not in "ip":
        return None
    (atom,) = known
    if isinstance(atom, int):
        return str(atom) if type != "ptr" else "null" if atom == 0 else None
    if isinstance(atom, Address) and atom.region.is_one_object and not (atom.offset or atom.stride):
        name = atom.region.name
        return name if type == "ptr" else f"ptrtoint (ptr {name} to {type})"
    return None
