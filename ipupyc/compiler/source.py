"""The text being compiled, and the way back from a syntax node to the author's file.

Lines in the syntax tree count from the start of the text. For a block, that text is dedented and
starts in the middle of a C++ file.
"""

from __future__ import annotations

from ipupyc.compiler.syntax import PARSER_OVERFLOWS, ast, parse
from ipupyc.diagnostics import CompileError, Span

_LANGUAGE_VERSION = (3, 11)


def split_lines(text: str) -> list[str]:
    """Split where Python's tokenizer does; str.splitlines also splits at form feeds and others."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


class Source:
    def __init__(
        self, text: str, path: str, first_line: int = 1, original_lines: list[str] | None = None
    ) -> None:
        self.text = text
        self.path = path
        self.first_line = first_line
        self.original_lines = original_lines

    def parse(self) -> ast.Module:
        if "\0" in self.text:
            raise self._error_at_index(
                "source code cannot contain null bytes", self.text.find("\0")
            )
        try:
            return _parse(self.text)
        except SyntaxError as error:
            raise self._syntax_error(error) from None
        except UnicodeEncodeError as error:
            raise self._error_at_index("this is not valid UTF-8", error.start) from None
        except PARSER_OVERFLOWS:
            message = "this is too long a chain, or nested too deeply, to parse"
            raise self._error_at(message, self._first_unparsable_line(), 0, 1) from None

    def error(self, message: str, node: ast.AST) -> CompileError:
        line = getattr(node, "lineno", 1)
        encoded = split_lines(self.text)[line - 1].encode()
        start = getattr(node, "col_offset", 0)
        on_one_line = getattr(node, "end_lineno", line) == line
        end = getattr(node, "end_col_offset", start) if on_one_line else len(encoded)
        column = len(encoded[:start].decode("utf-8", "ignore"))
        length = len(encoded[start:end].decode("utf-8", "ignore"))
        return self._error_at(message, line, column, length)

    def _syntax_error(self, error: SyntaxError) -> CompileError:
        line = error.lineno or 1
        column = max((error.offset or 1) - 1, 0)
        length = (error.end_offset or 0) - 1 - column if error.end_lineno == line else 1
        return self._error_at(self._with_file_lines(error.msg), line, column, length)

    def _with_file_lines(self, message: str) -> str:
        """Renumber the line that ends a message such as "... (detected at line 3)"."""
        head, separator, tail = message.rpartition(" line ")
        digits = tail.removesuffix(")")
        if not separator or not digits.isdecimal():
            return message
        return f"{head} line {int(digits) + self.first_line - 1}{tail[len(digits) :]}"

    def _error_at_index(self, message: str, index: int) -> CompileError:
        before = split_lines(self.text[:index])
        return self._error_at(message, len(before), len(before[-1]), 1)

    def _error_at(self, message: str, line: int, column: int, length: int) -> CompileError:
        lines = split_lines(self.text)
        line = min(line, len(lines))
        text = lines[line - 1]
        if self.original_lines is not None and line <= len(self.original_lines):
            original = self.original_lines[line - 1]
            column = max(column + len(original) - len(text), 0)
            text = original
        at = Span(self.path, line + self.first_line - 1, column, max(length, 1), text)
        return CompileError(message, at=at)

    def _first_unparsable_line(self) -> int:
        """The parser does not say where it overflowed, so find the shortest text that does it."""
        lines = split_lines(self.text)
        low, high = 1, len(lines)
        while low < high:
            middle = (low + high) // 2
            if _overflows_parser("\n".join(lines[:middle])):
                high = middle
            else:
                low = middle + 1
        return low


def _parse(text: str) -> ast.Module:
    # Given the name of a real file, the parser would measure error columns in that file's lines.
    return parse(text, "", feature_version=_LANGUAGE_VERSION)


def _overflows_parser(text: str) -> bool:
    try:
        _parse(text)
    except PARSER_OVERFLOWS:
        return True
    except SyntaxError:
        pass
    return False
