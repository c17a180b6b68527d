"""Reads a table of numbers from text, as spreadsheets save it and as people type it.

Cells are separated by commas, semicolons, tabs, bars or spaces. Empty rows and `#` comments are
skipped, and so are titles and a header above the numbers. What is ambiguous is refused.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import Span, did_you_mean
from ipupyc.host.numerals import NUMBER_WORDS, NumeralError, NumeralReader, is_numeral
from ipupyc.host.text_files import DataError

_SEPARATORS = ";\t|,"
_LINES_SAMPLED = 200
_MISSING = frozenset("na n/a #n/a null none - -- ?".split())
_STARTS_AS_NUMBER = re.compile(r"[-+\N{MINUS SIGN}$€£(]*[.,]?\d")
_HAS_NUMBER = re.compile(rf"(?!\s*#).*(\d|\b({NUMBER_WORDS})\b)", re.IGNORECASE)
_COMMENT = re.compile(r'\s*(```|"?#(?![A-Z/0]+[!?]|N/A))')
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+\N{MINUS SIGN}]?\d*,\d+([eE][+-]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    text: str, path: str, dtype: np.dtype[Any], column: str | None = None, *, field: str = ""
) -> NDArray[Any]:
    """One row or column gives a vector, and several a matrix.

    `column` is a header's name or a number from 1. Without it, a column named `field` is chosen if
    there is one, and otherwise all of them.
    """
    return _Table(text, path).read(dtype, column, field)


class _Table:
    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.lines = re.split(r"\r\n?|\n", text.rstrip("\x1a"))
        self.separator = self._find_separator()

    def read(self, dtype: np.dtype[Any], column: str | None, field: str) -> NDArray[Any]:
        rows = list(self._rows())
        header, rows = self._split_header(rows, column, field)
        if not rows:
            raise DataError(f"{self.path}: there are no numbers in it")
        self._trim_empty_columns(header, rows)
        columns = self._choose_columns(header, rows, column, field)
        width = len(header.cells) if header else len(rows[0].cells)
        uneven = next((row for row in rows if len(row.cells) != width), None)
        if uneven:
            # Numbers set apart by spaces, with no header, may simply flow over several lines.
            if self.separator or header or column:
                raise self._error(
                    uneven,
                    0,
                    f"this row has {len(uneven.cells)} cells, "
                    f"but line {(header or rows[0]).line} has {width}",
                )
            rows = [_Row(row.line, [cell]) for row in rows for cell in row.cells]
            columns = [0]
        for index, cell in enumerate(rows[-1].cells):
            if _TOTAL.fullmatch(cell):
                raise self._error(rows[-1], index, "this row looks like a total; remove it")
        values = self._numbers(rows, columns, dtype, header)
        return values.reshape(-1) if 1 in values.shape else values

    def _find_separator(self) -> str | None:
        """The separator that most lines with numbers have. None stands for spaces."""
        if declared := re.fullmatch(r'"?sep=(.)"?', self.lines[0], re.IGNORECASE):
            self.lines[0] = ""
            return declared[1]
        with_numbers = filter(_HAS_NUMBER.match, self.lines)
        sample = [re.sub(r'"[^"]*"', "0", line) for line in islice(with_numbers, _LINES_SAMPLED)]
        # Tabs that only indent a line, or pad another separator, do not separate.
        sample = [re.sub(r"(?<=[,;|])\t+|\t+(?=[,;|])", "", line).strip() for line in sample]
        for separator in _SEPARATORS:
            if 2 * sum(separator in line for line in sample) >= max(len(sample), 1):
                return separator
        return None

    def _rows(self) -> Iterator[_Row]:
        lines = ("" if _COMMENT.match(line) else line for line in self.lines)
        if self.separator is None:
            lines = (" ".join(line.split()) for line in lines)
        text = io.StringIO("\n".join(lines))
        reader = csv.reader(text, delimiter=self.separator or " ", skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if any(cells):
                    yield _Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise DataError(f"{self.path}:{line}: error: {error}") from None

    def _split_header(
        self, rows: list[_Row], column: str | None, field: str
    ) -> tuple[_Row | None, list[_Row]]:
        """Find the header among the rows of words above the numbers. Rows above it are titles."""
        start = next((index for index, row in enumerate(rows) if _has_data(row)), len(rows))
        name = field if column is None else "" if column.isdecimal() else column
        for index, row in enumerate(rows if column else rows[:start]):
            if name and _find(name, row.cells) is not None:
                return row, rows[index + 1 :]
        # A full row directly below another is no header, but a first row of data with a mistake.
        while 1 < start < len(rows) and rows[start - 2].line == rows[start - 1].line - 1:
            if _filled(rows[start - 2]) < max(_filled(rows[start - 1]), _filled(rows[start])):
                break
            start -= 1
        if start == 0 or start == len(rows):
            return None, rows[start:]
        header, width = rows[start - 1], len(rows[start].cells)
        if self.separator is None and len(header.cells) != width:
            whole = _Row(header.line, [" ".join(header.cells)])
            return (whole if width == 1 else None), rows[start:]
        if _filled(header) == 1 and width > 2:
            return None, rows[start:]
        return header, rows[start:]

    def _trim_empty_columns(self, header: _Row | None, rows: list[_Row]) -> None:
        """Drop the margins that come from a trailing separator or an empty first column."""
        everything = [header, *rows] if header else rows
        used = [[index for index, cell in enumerate(row.cells) if cell] for row in everything]
        first, last = min(each[0] for each in used), max(each[-1] for each in used)
        for row in everything:
            row.cells[:] = row.cells[first : last + 1]

    def _choose_columns(
        self, header: _Row | None, rows: list[_Row], column: str | None, field: str
    ) -> list[int]:
        names = header.cells if header else []
        width = len(names or rows[0].cells)
        wanted = column or field
        if wanted and (found := _find(wanted, names)) is not None:
            if header and _find(wanted, names[found + 1 :]) is not None:
                raise self._error(header, found, f"two columns are named '{wanted}'")
            return [found]
        if column is None:
            # Data frames save their row numbers in a first column that has no name.
            numbered = width > 1 and names[:1] == [""] and rows[0].cells[0] in ("0", "1")
            return list(range(numbered, width))
        if column.isdecimal() and len(column) < 10 and 1 <= int(column) <= width:
            return [int(column) - 1]
        hint = did_you_mean(column, names) or (
            f"it has {', '.join(names)}" if names else f"its columns are numbered 1 to {width}"
        )
        raise DataError(f"{self.path}: there is no column '{column}'; {hint}")

    def _numbers(
        self, rows: list[_Row], columns: list[int], dtype: np.dtype[Any], header: _Row | None
    ) -> NDArray[Any]:
        cells = [row.cells[index] for row in rows for index in columns]
        comma = self._uses_decimal_comma(cells)
        # Semicolons come from places where a point may separate thousands.
        dotted = [cell for cell in cells if "." in cell] if self.separator == ";" else []
        unclear_point = bool(dotted) and all(map(_MAY_BE_THOUSANDS.fullmatch, dotted))
        read, values = NumeralReader(dtype), []
        try:
            for cell in cells:
                if "," in cell or ((comma or unclear_point) and "." in cell):
                    cell = _with_decimal_point(cell, comma)
                values.append(read(cell))
        except NumeralError as error:
            row_index, place = divmod(len(values), len(columns))
            cell = cells[len(values)]
            message = f"{cell[:40]!r} {error}" if cell else "a value is missing"
            hint = None
            if len(columns) > 1 and not any(map(is_numeral, cells[place :: len(columns)])):
                hint = f"choose one column, as in {self.path}:{'NAME' if header else 'NUMBER'}"
            raise self._error(rows[row_index], columns[place], message, hint) from None
        return np.array(values, dtype).reshape(len(rows), len(columns))

    @staticmethod
    def _uses_decimal_comma(cells: list[str]) -> bool:
        return any(
            "," in cell and _DECIMAL_COMMA.fullmatch(cell) and not _MAY_BE_THOUSANDS.fullmatch(cell)
            for cell in cells
        )

    def _error(self, row: _Row, index: int, message: str, hint: str | None = None) -> DataError:
        text, start, stop = self.lines[row.line - 1], 0, 0
        for cell in row.cells[: index + 1]:
            start = max(text.find(cell, stop), stop)
            stop = start + len(cell)
        span = Span(self.path, row.line, start, stop - start, text)
        return DataError(span.render("error", message, hint))


def _has_data(row: _Row) -> bool:
    """Whether a row has a number, or what was meant as one and must not pass for a header."""
    return any(
        is_numeral(cell) or _STARTS_AS_NUMBER.match(cell) or cell.lower() in _MISSING
        for cell in row.cells
    )


def _filled(row: _Row) -> int:
    return sum(map(bool, row.cells))


def _find(name: str, cells: list[str]) -> int | None:
    """The index of the cell with this name, preferring one in the same case."""
    if name in cells:
        return cells.index(name)
    folded = [cell.casefold() for cell in cells]
    return folded.index(name.casefold()) if name.casefold() in folded else None


def _with_decimal_point(cell: str, file_uses_comma: bool) -> str:
    if file_uses_comma and _DECIMAL_COMMA.fullmatch(cell):
        return cell.replace(",", ".")
    if "," not in cell and file_uses_comma:
        raise NumeralError("has a point, but other numbers here have a decimal comma")
    if "," not in cell:
        raise NumeralError(
            "is unclear: if the point separates thousands, remove it, "
            "and if not, put commas between the cells"
        )
    if _STARTS_AS_NUMBER.match(cell):
        raise NumeralError("is unclear: write it with a decimal point and no thousands separator")
    return cell
