"""What a prompt needs to know about text that is still being typed."""

from __future__ import annotations

import codeop
import re

from ipupyc.cpython import parsing_quietly

INDENT = "    "

_BLOCK = re.compile(
    r"(?:\s*#.*\n)*\s*(?:@|(?:if|while|for|try|with|def|class|async)\b|match\b.*:\s*(?:#.*)?(\n|$))"
)
_CLAUSE = re.compile(r"(else|elif|except|finally)\b")
# The statements that each clause can continue.
_OPENERS = {
    "else": r"(if|elif|for|while|except|async\s+for)\b",
    "elif": r"(if|elif)\b",
    "except": r"(try|except)\b",
    "finally": r"(try|except|else)\b",
}
_DOTTED_NAME = re.compile(r"(?<![\w.])(?:([^\W\d]\w*(?:\.\w+)*)\.)?([^\W\d]\w*|)\Z")
_LONGEST_NAME = 400


def is_unfinished(text: str) -> bool:
    """Whether more lines could make it valid. A mistake that none could mend is finished."""
    try:
        with parsing_quietly():
            return codeop.compile_command(text.removesuffix("\n"), symbol="exec") is None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        return False


def is_ready(text: str) -> bool:
    """Whether Enter runs the text. A block goes on until an empty line."""
    text = without_margin(text)
    if not opens_block(text):
        return not is_unfinished(text + "\n")
    lines = text.split("\n")
    if lines[-1].strip():
        return False
    # Two empty lines end even a block that lacks its body, but not a string.
    gives_up = len(lines) > 2 and not lines[-2].strip() and not ("'''" in text or '"""' in text)
    return gives_up or not is_unfinished(text.rstrip() + "\n\n")


def without_margin(text: str) -> str:
    """Pasted code is often indented as a whole."""
    margin = margin_of(text.lstrip("\n"))
    return "\n".join(line.removeprefix(margin) for line in text.split("\n"))


def opens_block(text: str) -> bool:
    return _BLOCK.match(text) is not None


def continues_block(line: str) -> bool:
    return line.startswith((" ", "\t")) or _CLAUSE.match(line) is not None


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def margin_after(line: str) -> str:
    """Where the next line is likely to start."""
    if re.search(r":\s*(#[^'\"]*)?$", line) and not line.lstrip().startswith("#"):
        return margin_of(line) + INDENT
    return margin_of(line)


def margin_for_clause(line: str, above: list[str]) -> str:
    """Where a line belongs if it is a clause such as `else:`. Any other stays where it is."""
    margin, clause = margin_of(line), _CLAUSE.match(line.lstrip())
    if clause is None or margin_after(line) == margin:
        return margin
    deepest = len(margin)
    for earlier in filter(str.strip, reversed(above)):
        depth = len(margin_of(earlier))
        if depth <= deepest and re.match(_OPENERS[clause[1]], earlier.lstrip()):
            return margin_of(earlier)
        deepest = min(deepest, depth - 1)
    return margin


def name_before(text: str) -> tuple[str, str] | None:
    """The owner and the stem of a dotted name that ends the text, such as `math` and `sq`."""
    match = _DOTTED_NAME.search(text[-_LONGEST_NAME:])
    return (match[1] or "", match[2]) if match and match[0] else None
