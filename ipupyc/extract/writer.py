"""Writes preprocessed C++: a prologue of records, then the source with a call for each block.

The format is described in docs/building.md, and `<ipupyc/block.hpp>` gives the records their
meaning. A region is replaced by as many lines as it had, so one `#line` at the top keeps every
line in its place, whichever branches the C++ compiler skips.
"""

from __future__ import annotations

from ipupyc.bytecode.format import VERSION as BYTECODE_VERSION
from ipupyc.extract.blocks import Block, Fault, Kernel, content_id
from ipupyc.extract.pragma import STDOUT, Binding
from ipupyc.extract.source import Source
from ipupyc.version import __version__

FORMAT_VERSION = 1
RELEASE = "".join([c if c.isalnum() else "_" for c in f"{__version__}_bytecode_{BYTECODE_VERSION}"])
FIRST_LINE = "// Preprocessed by ipupyc. Edit the original, which the #line below names.\n"

_UNIT_BYTES_PER_LINE = 24
_NAMED_ESCAPES = {9: "\\t", 10: "\\n", 34: '\\"', 92: "\\\\"}
_ESCAPES = [
    _NAMED_ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
    for byte in range(256)
]


def write_prologue(records: list[str]) -> str:
    """The records have a guard, since a header's own one comes too late to cover them."""
    guard = "IPUPYC_RECORDS_" + content_id([record[: record.index("\n")] for record in records])
    head = (
        f"{FIRST_LINE}#include <ipupyc/block.hpp>\n"
        f"IPUPYC_FORMAT({FORMAT_VERSION})\nIPUPYC_RELEASE({RELEASE})\n"
        f"#ifndef {guard}\n#define {guard}\n"
    )
    return "\n".join([head] + records + ["#endif\n"])


def block_record(kernel: Kernel) -> str:
    names = _text("".join([name + "\0" for name in kernel.names]))
    head = f"IPUPYC_BLOCK({kernel.id}, {_text(kernel.path)}, {kernel.first_line}, {names}"
    return _record(head, [line + "\n" for line in kernel.lines], kernel.unit)


def module_record(name: str, path: str, is_package: bool, source: str, unit: bytes) -> str:
    head = f"IPUPYC_MODULE({content_id([name, source])}, {_text(path)}, {int(is_package)}"
    lines = source.split("\n")
    lines = [line + "\n" for line in lines[:-1]] + ([lines[-1]] if lines[-1] else [])
    return _record(f"{head}, {_text(name)}", lines, unit)


def write_body(source: Source, parts: list[Block | Fault]) -> str:
    lines = list(source.lines)
    for part in parts:
        for number in range(part.region.opening.start, part.region.closing.stop):
            lines[number - 1] = ""
        if isinstance(part, Fault):
            lines[part.line - 1] = error_directive(part.error.message)
        else:
            for number, text in _statement(source, part)[0].items():
                lines[number - 1] = text
    return "\n".join([f"#line 1 {_text(source.path)}"] + lines + [""])


def error_directive(message: str) -> str:
    return f"#error {_text(message)}"


def binding_at(source: Source, block: Block, line: int, byte_column: int) -> Binding | None:
    """The binding that was written at this place of the block's statement."""
    for binding, columns in zip(block.bindings, _statement(source, block)[1], strict=True):
        if binding.at.line == line and byte_column in columns:
            return binding
    return None


def _statement(source: Source, block: Block) -> tuple[dict[int, str], list[range]]:
    """The call's text by line, with each argument on its binding's line, and their columns."""
    line = block.region.opening.start
    first = source.lines[line - 1]
    indent = first[: len(first) - len(first.lstrip())]
    lines = {line: f"{indent}ipupyc_block_{block.kernel.id}::run("}
    columns = []
    for index, binding in enumerate(block.bindings):
        if index:
            lines[line] += ", " if binding.at.line == line else ","
        line = binding.at.line
        before = lines.get(line, indent + "    ")
        lines[line] = before + _argument(binding)
        columns.append(range(len(before.encode()), len(lines[line].encode())))
    lines[line] += ");"
    return lines, columns


def _argument(binding: Binding) -> str:
    function = "bind_stdout" if binding.python_name == STDOUT else "bind"
    checked = f"<{binding.element_type}>" if binding.element_type else ""
    return f"::ipupyc::{function}{checked}({binding.cpp_name})"


def _record(head: str, source_lines: list[str], unit: bytes) -> str:
    step = _UNIT_BYTES_PER_LINE
    source = "\n  ".join([_text(line) for line in source_lines]) or '""'
    code = "\n  ".join([_literal(unit[at : at + step]) for at in range(0, len(unit), step)])
    return f"{head},\n  {source},\n  {code})\n"


def _text(text: str) -> str:
    return _literal(text.encode("utf-8", "surrogateescape"))


def _literal(data: bytes) -> str:
    """A string literal in plain ASCII, with no `??` in it that could start a trigraph."""
    text = "".join([_ESCAPES[byte] for byte in data])
    return '"' + (text.replace("?", "\\?") if "??" in text else text) + '"'
