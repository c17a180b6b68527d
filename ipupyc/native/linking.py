"""Gathers native code into one LLVM module, which attaches itself to the runtime when it is loaded.

It carries the units that it was made from, by which the runtime finds their codes.
runtime/array/native_code.py reads its tables.
"""

from __future__ import annotations

import re
from collections import defaultdict

from ipupyc.lower.ir import quoted
from ipupyc.protocol.native import Arithmetic

from .emitter import Emitter
from .primitives import Primitive, Primitives
from .routines import Routine
from .ssa import Block, Function
from .translating.program import Entry

_CODE_LINK = "{ptr, ptr, i64, i64, ptr, ptr, i64, ptr, i64}"
_BUILTIN_LINK = "{ptr, ptr}"
_ENTRY = "{ptr, ptr, i32, i16, i16}"
_RARELY = '!{!"branch_weights", i32 1, i32 100000}'
# A short loop that straddles two cache lines can take twice as long.
_ALIGNED = '!"llvm.loop.align", i32 64'
_NO_VECTORS = '!"llvm.loop.vectorize.enable", i1 false'


class Module:
    def __init__(self, primitives: Primitives, is_loose: bool) -> None:
        self.primitives = primitives
        self.is_loose = is_loose
        self.used: dict[Primitive, None] = {}
        self._functions: dict[Function, str] = {}
        self._definitions: list[str] = []
        self._declarations: dict[str, str] = {}
        self._data: dict[bytes, str] = {}
        self._loops: dict[Block, int] = {}
        self._routines: dict[Routine, int] = {}
        self._builtins: dict[str, int] = {}
        self._entries: dict[Routine, list[Entry]] = defaultdict(list)
        self._versions: set[tuple[Routine, int, str]] = set()

    # What the emitter asks for

    def name_of(self, function: Function) -> str:
        return self._functions.setdefault(
            function, "@" + quoted(f"{function.title} #{len(self._functions)}")
        )

    def address_of(self, target: Routine | str) -> str:
        if isinstance(target, str):
            index = self._builtins.setdefault(target, len(self._builtins))
            return f"getelementptr ({_BUILTIN_LINK}, ptr @builtins, i64 {index})"
        index = self._routines.setdefault(target, len(self._routines))
        return f"getelementptr ({_CODE_LINK}, ptr @codes, i64 {index})"

    def data(self, content: bytes) -> str:
        return self._data.setdefault(content, f"@data.{len(self._data)}")

    def declare(self, name: str, result: str, parameters: list[str]) -> None:
        self._declarations[name] = f"declare {result} @{name}({', '.join(parameters)})"

    def advice_for(self, header: Block) -> str:
        return f"!{self._loops.setdefault(header, len(self._loops) + 1)}"

    # Writing

    def add_function(self, function: Function) -> None:
        before, after = Emitter(self, function).write()
        self._definitions.append(before + self.name_of(function) + after)

    def add_entry(self, entry: Entry) -> None:
        """Contexts that were guessed apart often come to the same code, which is kept once."""
        routine, (before, after) = entry.context.routine, Emitter(self, entry.function).write()
        version = routine, entry.offset, re.sub(r"!llvm.loop !\d+", "", after)
        if version not in self._versions:
            self._versions.add(version)
            self._definitions.append(before + self.name_of(entry.function) + after)
            self._entries[routine].append(entry)
            self.address_of(routine)

    def text(self) -> str:
        codes = [self._code_link(routine) for routine in self._routines]
        paths = [self.data(name.replace(".", "\0").encode() + b"\0\0") for name in self._builtins]
        builtins = [f"{{ptr null, ptr {path}}}" for path in paths]
        announce = self.primitives["announce"]
        lines = [
            _table("@codes", _CODE_LINK, codes),
            _table("@builtins", _BUILTIN_LINK, builtins),
            "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] "
            "[{i32, ptr, ptr} {i32 65535, ptr @attach, ptr null}]",
            "define internal void @attach() {",
            f"call void {announce.symbol}(ptr null, ptr @codes, i64 {len(codes)}, "
            f"ptr @builtins, i64 {len(builtins)})\nret void\n}}",
            *self._definitions,
        ]
        library = self.primitives.definitions([*self.used, announce])
        declared = {text.partition("@")[2].partition("(")[0].strip('"') for text in library}
        lines += library + [
            text for name, text in self._declarations.items() if name not in declared
        ]
        for content, name in self._data.items():
            lines.append(
                f"{name} = private constant [{len(content)} x i8] c{quoted(content)}, align 4"
            )
        lines.append(f"!0 = {_RARELY}")
        for header, number in self._loops.items():
            advice = [f'!"ipupyc.loop", i32 {number}', _ALIGNED] if header.is_chunked else []
            # A vector of one sum's terms would have to be gathered, and then added one by one.
            if header.is_jammed or not header.is_chunked:
                advice.append(_NO_VECTORS)
            if header.unrolling is not None:
                advice.append(f'!"llvm.loop.unroll.count", i32 {header.unrolling}')
            listed = ", ".join(f"!{{{each}}}" for each in advice)
            lines.append(f"!{number} = distinct !{{!{number}, {listed}}}")
        return "\n".join([*lines, ""])

    def _code_link(self, routine: Routine) -> str:
        entries, table = self._entries[routine], f"@entries.{self._routines[routine]}"
        kind = int(Arithmetic.LOOSE if self.is_loose else Arithmetic.EXACT)
        records = [
            f"{{ptr {self.name_of(each.function)}, ptr null, i32 {each.offset}, i16 0, i16 {kind}}}"
            for each in entries
        ]
        self._definitions.append(_table(table, _ENTRY, records))
        offsets = sorted({offset for each in entries for offset in each.resumptions})
        resumptions = self.data(b"".join(offset.to_bytes(4, "little") for offset in offsets))
        unit, original = routine.source.data, routine.code.instructions if entries else b""
        return (
            f"{{ptr null, ptr {self.data(unit)}, i64 {len(unit)}, i64 {routine.index}, "
            f"ptr {self.data(original)}, ptr {table}, i64 {len(entries)}, "
            f"ptr {resumptions}, i64 {len(offsets)}}}"
        )

    def vectorised_loops(self, optimised: str) -> set[object]:
        """The origins of the loops whose bodies LLVM has given vectors."""
        marks = dict(re.findall(r'(?m)^(!\d+) = !\{!"ipupyc.loop", i32 (\d+)\}', optimised))
        properties = dict(re.findall(r"(?m)^(!\d+) = distinct !\{(.*)\}", optimised))
        found = set()
        for block in optimised.split("\n\n"):
            loop = re.search(r"!llvm.loop (!\d+)", block)
            if loop and re.search(r"<\d+ x ", block):
                found |= {
                    int(marks[each]) for each in properties[loop[1]].split(", ") if each in marks
                }
        return {header.origin for header, number in self._loops.items() if number in found}


def _table(name: str, type: str, items: list[str]) -> str:
    listed = ", ".join(f"{type} {item}" for item in items)
    return f"{name} = internal global [{len(items)} x {type}] [{listed}]"
