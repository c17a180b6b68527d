"""Reads and writes delimited text, under the standard library's own `csv`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__version__ = "1.0"
QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE = range(4)

_DEFAULTS = {
    "delimiter": ",",
    "doublequote": True,
    "escapechar": None,
    "lineterminator": "\r\n",
    "quotechar": '"',
    "quoting": QUOTE_MINIMAL,
    "skipinitialspace": False,
    "strict": False,
}
_dialects: dict[str, Any] = {}
_field_limit = 131072


class Error(Exception):
    pass


class Dialect:
    def __init__(self: Any, dialect: Any = None, **options: Any) -> None:
        model = get_dialect(dialect) if isinstance(dialect, str) else dialect
        has_quoting = "quoting" in options or hasattr(model, "quoting")
        for name, default in _DEFAULTS.items():
            setattr(self, name, options.pop(name, getattr(model, name, default)))
        for name in options:
            raise TypeError(f"'{name}' is an invalid keyword argument for this function")
        for name in "delimiter", "escapechar", "quotechar":
            value = getattr(self, name)
            if value is not None or name == "delimiter":
                if not isinstance(value, str) or len(value) != 1:
                    raise TypeError(f'"{name}" must be a 1-character string')
        if not isinstance(self.lineterminator, str):
            raise TypeError('"lineterminator" must be a string')
        if self.quoting not in range(4):
            raise TypeError('bad "quoting" value')
        if self.quotechar is None and self.quoting != QUOTE_NONE:
            if has_quoting:
                raise TypeError("quotechar must be set if quoting enabled")
            self.quoting = QUOTE_NONE


def register_dialect(name: str, dialect: Any = None, /, **options: Any) -> None:
    if not isinstance(name, str):
        raise TypeError("dialect name must be a string")
    _dialects[name] = Dialect(dialect, **options)


def get_dialect(name: str) -> Any:
    if name not in _dialects:
        raise Error("unknown dialect")
    return _dialects[name]


def unregister_dialect(name: str) -> None:
    get_dialect(name)
    del _dialects[name]


def list_dialects() -> list[str]:
    return list(_dialects)


def field_size_limit(new_limit: int | None = None) -> int:
    global _field_limit
    old, _field_limit = _field_limit, _field_limit if new_limit is None else new_limit
    return old


class reader:
    def __init__(self, lines: Any, /, dialect: Any = None, **options: Any) -> None:
        self._lines = iter(lines)
        self.dialect: Any = Dialect(dialect, **options)
        self.line_num = 0
        self._line, self._position = "", 0

    def __iter__(self) -> reader:
        return self

    def _load_line(self) -> bool:
        for line in self._lines:
            if not isinstance(line, str):
                raise Error(
                    f"iterator should return strings, not {type(line).__name__} "
                    "(the file should be opened in text mode)"
                )
            self._line, self._position = line, 0
            self.line_num += 1
            return True
        self._line = ""
        return False

    def _continue(self) -> bool:
        """Go on to the next line in the middle of a field."""
        has_more = self._load_line()
        if not has_more and self.dialect.strict:
            raise Error("unexpected end of data")
        return has_more

    def _peek(self) -> str:
        return self._line[self._position : self._position + 1]

    def _take(self) -> str:
        self._position += 1
        return self._line[self._position - 1 : self._position]

    def __next__(self) -> list[Any]:
        if not self._load_line():
            raise StopIteration
        row = []
        if self._peek() not in "\r\n":
            row.append(self._field())
            while self._take() == self.dialect.delimiter:
                row.append(self._field())
        if self._line[self._position :].strip("\r\n"):
            raise Error(
                "new-line character seen in unquoted field - "
                "do you need to open the file with newline=''?"
            )
        return row

    def _field(self) -> Any:
        dialect = self.dialect
        while dialect.skipinitialspace and self._peek() == " ":
            self._take()
        characters: list[str] = []
        is_quoted = dialect.quoting != QUOTE_NONE and self._peek() == dialect.quotechar
        is_text = is_quoted or self._peek() == dialect.escapechar
        if is_quoted:
            self._take()
            self._read_quoted(characters)
        self._read_plain(characters)
        if len(characters) > _field_limit:
            raise Error(f"field larger than field limit ({_field_limit})")
        text = "".join(characters)
        return float(text) if dialect.quoting == QUOTE_NONNUMERIC and text and not is_text else text

    def _ends_field(self) -> bool:
        return self._peek() in ("", "\r", "\n", self.dialect.delimiter)

    def _read_quoted(self, characters: list[str]) -> None:
        dialect = self.dialect
        while True:
            character = self._take()
            if not character:
                if not self._continue():
                    return
            elif character == dialect.escapechar:
                characters.append(self._take() or "\n")
            elif character != dialect.quotechar:
                characters.append(character)
            elif dialect.doublequote and self._peek() == character:
                characters.append(self._take())
            else:
                if dialect.doublequote and not self._ends_field():
                    if dialect.strict:
                        raise Error(f"'{dialect.delimiter}' expected after '{character}'")
                    characters.append(self._take())
                return

    def _read_plain(self, characters: list[str]) -> None:
        while not self._ends_field():
            character = self._take()
            if character == self.dialect.escapechar:
                character = self._take() or "\n"
                if character in "\r\n" and not self._peek():
                    self._continue()
            characters.append(character)


class writer:
    def __init__(self, file: Any, /, dialect: Any = None, **options: Any) -> None:
        if not callable(getattr(file, "write", None)):
            raise TypeError('argument 1 must have a "write" method')
        self._write = file.write
        self.dialect: Any = Dialect(dialect, **options)

    def writerow(self, row: Any, /) -> Any:
        dialect = self.dialect
        try:
            values = iter(row)
        except TypeError:
            raise Error(f"iterable expected, not {type(row).__name__}") from None
        fields = list(map(self._field, values))
        if fields == [""]:
            if dialect.quoting == QUOTE_NONE:
                raise Error("single empty field record must be quoted")
            fields = [dialect.quotechar * 2]
        return self._write(dialect.delimiter.join(fields) + dialect.lineterminator)

    def writerows(self, rows: Any, /) -> None:
        for row in rows:
            self.writerow(row)

    def _field(self, value: Any) -> str:
        dialect, pieces = self.dialect, []
        is_quoted = dialect.quoting == QUOTE_ALL
        if dialect.quoting == QUOTE_NONNUMERIC:
            is_quoted = not any(
                hasattr(type(value), f"__{kind}__") for kind in ("index", "int", "float", "complex")
            )
        special = dialect.delimiter, dialect.escapechar, dialect.quotechar, *dialect.lineterminator
        for character in "" if value is None else value if isinstance(value, str) else str(value):
            if character in special:
                is_quote = character == dialect.quotechar
                needs_escape = (
                    not dialect.doublequote if is_quote else character == dialect.escapechar
                )
                if needs_escape or dialect.quoting == QUOTE_NONE:
                    if dialect.escapechar is None:
                        raise Error("need to escape, but no escapechar set")
                    pieces.append(dialect.escapechar)
                else:
                    is_quoted = True
                    pieces.append(character * is_quote)
            pieces.append(character)
        quote = dialect.quotechar if is_quoted else ""
        return f"{quote}{''.join(pieces)}{quote}"
