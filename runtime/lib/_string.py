"""`string.Formatter` and `string.Template`, and the parsers of format strings beneath the first."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def _first_of(text: str, at: int, wanted: str) -> int:
    while at < len(text) and text[at] not in wanted:
        at += 1
    return at


def _parse_field(text: str, start: int) -> tuple[str, str, str | None, int]:
    """A field's name, spec and conversion, and where its closing brace is."""
    at = _first_of(text, start, "{}:![")
    while text[at : at + 1] == "[":
        at = _first_of(text, _first_of(text, at, "]"), "{}:![")
    if at == len(text):
        raise ValueError("expected '}' before end of string")
    if text[at] == "{":
        raise ValueError("unexpected '{' in field name")
    name, conversion = text[start:at], None
    if text[at] == "!":
        if at + 1 == len(text):
            raise ValueError("end of string while looking for conversion specifier")
        conversion, at = text[at + 1], at + 2
        if text[at : at + 1] not in ":}":
            raise ValueError("expected ':' after conversion specifier")
    end, depth = at, int(text[at : at + 1] != "}")
    while depth:
        if (end := _first_of(text, end + 1, "{}")) >= len(text):
            raise ValueError("unmatched '{' in format spec")
        depth += 1 if text[end] == "{" else -1
    return name, text[at + 1 : end], conversion, end


def formatter_parser(text: str) -> Iterator[tuple[str, Any, Any, Any]]:
    """Each stretch of literal text, with the name, spec and conversion of the field after it."""
    start = 0
    while start < len(text):
        at = _first_of(text, start, "{}")
        if text[at : at + 2] in ("", "{{", "}}"):
            yield text[start : at + 1], None, None, None
            start = at + 2
        elif text[at] == "}" or at + 1 == len(text):
            raise ValueError(f"Single '{text[at]}' encountered in format string")
        else:
            name, spec, conversion, end = _parse_field(text, at + 1)
            yield text[start:at], name, spec, conversion
            start = end + 1


def _key(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _accessors(name: str, at: int) -> Iterator[tuple[bool, Any]]:
    while at < len(name):
        if name[at] not in ".[":
            raise ValueError("Only '.' or '[' may follow ']' in format field specifier")
        is_attribute = name[at] == "."
        end = _first_of(name, at + 1, ".[" if is_attribute else "]")
        if not is_attribute and end == len(name):
            raise ValueError("Missing ']' in format string")
        if not (part := name[at + 1 : end]):
            raise ValueError("Empty attribute in format string")
        yield is_attribute, part if is_attribute else _key(part)
        at = end + (not is_attribute)


def formatter_field_name_split(name: str) -> tuple[int | str, Iterator[tuple[bool, Any]]]:
    at = _first_of(name, 0, ".[")
    return _key(name[:at]), _accessors(name, at)


class _Formatting:
    """One call of `Formatter.vformat`."""

    def __init__(self, formatter: Formatter, args: Any, kwargs: Any) -> None:
        self.formatter, self.args, self.kwargs = formatter, args, kwargs
        self.used: set[int | str] = set()
        self.automatic = 0
        self.has_manual = False

    def numbered(self, name: str) -> str:
        self.has_manual |= name.isdigit()
        self.automatic += not name
        if self.has_manual and self.automatic:
            raise ValueError(
                "cannot switch from manual field specification to automatic field numbering"
            )
        return name or str(self.automatic - 1)

    def filled(self, template: str, depth: int) -> str:
        if depth > 2:
            raise ValueError("Max string recursion exceeded")
        formatter, pieces = self.formatter, []
        for literal, name, spec, conversion in formatter.parse(template):
            pieces.append(literal or "")
            if name is not None:
                value, key = formatter.get_field(self.numbered(name), self.args, self.kwargs)
                self.used.add(key)
                value = formatter.convert_field(value, conversion)
                pieces.append(formatter.format_field(value, self.filled(spec, depth + 1)))
        return "".join(pieces)


class Formatter:
    """`str.format`, in steps that a subclass can override."""

    __module__ = "string"

    def format(self, format_string: str, /, *args: Any, **kwargs: Any) -> str:
        return self.vformat(format_string, args, kwargs)

    def vformat(self, format_string: str, args: Any, kwargs: Any) -> str:
        formatting = _Formatting(self, args, kwargs)
        result = formatting.filled(format_string, 0)
        self.check_unused_args(formatting.used, args, kwargs)
        return result

    def parse(self, format_string: str) -> Iterator[tuple[str, Any, Any, Any]]:
        return formatter_parser(format_string)

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, int | str]:
        key, accessors = formatter_field_name_split(field_name)
        value = self.get_value(key, args, kwargs)
        for is_attribute, part in accessors:
            value = getattr(value, part) if is_attribute else value[part]
        return value, key

    def get_value(self, key: int | str, args: Any, kwargs: Any) -> Any:
        return (args if isinstance(key, int) else kwargs)[key]

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion is None:
            return value
        if conversion not in ("s", "r", "a"):
            raise ValueError(f"Unknown conversion specifier {conversion}")
        return (
            str(value) if conversion == "s" else repr(value) if conversion == "r" else ascii(value)
        )

    def format_field(self, value: Any, format_spec: str) -> str:
        return format(value, format_spec)

    def check_unused_args(self, used_args: set[int | str], args: Any, kwargs: Any) -> None:
        """Arguments that the format string leaves out are allowed, unless a subclass objects."""


class _DefaultPattern:
    """Works a Template's pattern out from its other attributes, when it is first wanted."""

    def __get__(self, instance: object, owner: type[Template]) -> Any:
        import re

        delimiter, name = re.escape(owner.delimiter), owner.idpattern
        forms = (
            f"(?P<escaped>{delimiter})|(?P<named>{name})"
            f"|{{(?P<braced>{owner.braceidpattern or name})}}|(?P<invalid>)"
        )
        return re.compile(f"{delimiter}(?:{forms})", owner.flags | re.VERBOSE)


class Template:
    """Text with `$name` and `${name}` in it."""

    __module__ = "string"

    delimiter = "$"
    idpattern = "(?a:[_a-z][_a-z0-9]*)"
    braceidpattern: str | None = None
    flags = 2  # re.IGNORECASE
    pattern: Any = _DefaultPattern()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if isinstance(own := vars(cls).get("pattern"), str):
            import re

            cls.pattern = re.compile(own, cls.flags | re.VERBOSE)

    def __init__(self, template: str) -> None:
        self.template = template

    def substitute(self, mapping: Any = (), /, **keywords: Any) -> str:
        return self._filled(mapping, keywords, is_strict=True)

    def safe_substitute(self, mapping: Any = (), /, **keywords: Any) -> str:
        return self._filled(mapping, keywords, is_strict=False)

    def _filled(self, mapping: Any, keywords: dict[str, Any], is_strict: bool) -> str:
        def replacement(found: Any) -> Any:
            if (name := found["named"] or found["braced"]) is not None:
                try:
                    return str((keywords if name in keywords or mapping == () else mapping)[name])
                except KeyError:
                    if is_strict:
                        raise
            elif found["escaped"] is not None:
                return self.delimiter
            elif is_strict:
                lines = self.template[: found.start("invalid")].splitlines(True) or [" "]
                place = f"line {len(lines)}, col {len(lines[-1])}"
                raise ValueError(f"Invalid placeholder in string: {place}")
            return found[0]

        result: str = self.pattern.sub(replacement, self.template)
        return result

    def is_valid(self) -> bool:
        return all(found["invalid"] is None for found in self.pattern.finditer(self.template))

    def get_identifiers(self) -> list[str]:
        names = (
            found["named"] or found["braced"] for found in self.pattern.finditer(self.template)
        )
        return [name for name in dict.fromkeys(names) if name is not None]
