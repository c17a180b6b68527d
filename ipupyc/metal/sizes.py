"""The size report: what is in an image, and which line of the program pulled it in."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ipupyc.metal.image import Image
from ipupyc.protocol.metal import CODE

_NAMES_SHOWN = 4
_SUFFIX = re.compile(r"(\.pointer)?(#\d+)?(\.\d+)?$")


def size_report(image: Image) -> str:
    main = image.modules["__main__"]
    lines = [f"{main.path}: the image takes {image.size_bytes:,} bytes of each tile"]
    if image.shared_bytes:
        lines[0] += f", and {image.shared_bytes:,} of shared memory for constants"
    if image.facts.first_lines is None:
        lines.append(image.why_whole())
        lines += [f"{size:9,}  {part}" for part, size in image.parts() if size]
    else:
        lines += _by_line(image, main.source.split("\n"))
    return "\n".join(lines)


def _by_line(image: Image, source: list[str]) -> Iterator[str]:
    """A function that LLVM has merged into its caller is counted there."""
    first_lines, opcodes = image.facts.first_lines or {}, image.facts.opcodes or {}
    parts: dict[int, Counter[str]] = defaultdict(Counter)
    for symbol in image.elf.symbols.values():
        if symbol.size_bytes and 0 <= symbol.address - CODE < image.size_bytes:
            name = _SUFFIX.sub("", symbol.name, count=1)
            line = first_lines.get(symbol.name, 0) if not name.startswith("loop.") else 0
            parts[line][re.sub(r"\.<locals>|^data\.", "", name)] += symbol.size_bytes
    parts[0]["short routines and padding"] = image.size_bytes - sum(
        map(Counter.total, parts.values())
    )
    yield f"{'bytes':>9}  {'line':>4}  first needed by"
    for line in sorted({*parts, *opcodes.values()}):
        text = (
            source[line - 1].strip()
            if line
            else "(starting, the loop with its opcodes, and the C library)"
        )
        yield f"{parts[line].total():9,}  {line or '':>4}  {text}"
        largest = [f"{name} {size:,}" for name, size in parts[line].most_common(_NAMES_SHOWN)]
        if largest:
            rest = len(parts[line]) - _NAMES_SHOWN
            yield " " * 19 + ", ".join(largest) + f" and {rest} more" * (rest > 0)
        if new := [name for name, first in opcodes.items() if first == line]:
            yield " " * 19 + "opcodes: " + ", ".join(new)
