"""Regular expressions, with the syntax and the interface of CPython's `re`."""

from __future__ import annotations

import _regex
from _ipupyc import regex_reader as _regex_reader
from _ipupyc.regex_compiler import compile_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = """
    A ASCII DOTALL I IGNORECASE L LOCALE M MULTILINE Match NOFLAG Pattern RegexFlag S U UNICODE
    VERBOSE X compile error escape findall finditer fullmatch match purge search split sub subn
""".split()

_FLAG_NAMES = "ASCII IGNORECASE LOCALE UNICODE MULTILINE DOTALL VERBOSE DEBUG"
_CACHED_PATTERNS = 32  # Each takes some hundreds of a tile's bytes.
_SPECIAL = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"


def _shown_flags(flags: int, names: list[str]) -> str:
    shown = []
    for name in names:
        if flags & (flag := getattr(_regex_reader, name)):
            shown.append(f"re.{name}")
            flags &= ~flag
    return "|".join([*shown, hex(flags)] if flags else shown)


class RegexFlag(int):
    """An int that shows its names. A real `enum.IntFlag` would cost a tile too much."""

    __slots__ = ()

    def __repr__(self) -> str:
        return _shown_flags(self.value, _FLAG_NAMES.split()) or "re.NOFLAG"

    @property
    def value(self) -> int:
        return int(self)

    @property
    def name(self) -> str:
        return repr(self).replace("re.", "")

    def __or__(self, other: int) -> RegexFlag:
        return RegexFlag(self.value | int(other))

    def __and__(self, other: int) -> RegexFlag:
        return RegexFlag(self.value & int(other))

    def __xor__(self, other: int) -> RegexFlag:
        return RegexFlag(self.value ^ int(other))

    def __contains__(self, other: int) -> bool:
        return self & other == other

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__


NOFLAG = RegexFlag(0)
A = ASCII = RegexFlag(_regex_reader.ASCII)
I = IGNORECASE = RegexFlag(_regex_reader.IGNORECASE)  # noqa: E741
L = LOCALE = RegexFlag(_regex_reader.LOCALE)
U = UNICODE = RegexFlag(_regex_reader.UNICODE)
M = MULTILINE = RegexFlag(_regex_reader.MULTILINE)
S = DOTALL = RegexFlag(_regex_reader.DOTALL)
X = VERBOSE = RegexFlag(_regex_reader.VERBOSE)

Pattern, Match, error = _regex.Pattern, _regex.Match, _regex_reader.error

_cache: dict[object, Any] = {}


def compile(pattern: Any, flags: int = 0) -> Any:
    if isinstance(pattern, Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    key = (pattern, flags) if flags else pattern
    if (found := _cache.get(key)) is None or isinstance(pattern, tuple):
        if not isinstance(pattern, (str, bytes)):
            raise TypeError("first argument must be string or compiled pattern")
        if len(_cache) == _CACHED_PATTERNS:
            del _cache[next(iter(_cache))]
        found = _cache[key] = compile_pattern(pattern, int(flags | 0))
    return found


def purge() -> None:
    _cache.clear()


def match(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).fullmatch(string)


def search(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).search(string)


def findall(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).findall(string)


def finditer(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).finditer(string)


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: Any) -> Any:
    if not isinstance(pattern, str):
        return escape(str(pattern, "latin-1")).encode("latin-1")
    return "".join(["\\" + each if each in _SPECIAL else each for each in pattern])


# The methods of Pattern and Match that are not native.


def _match___repr__(self: Any) -> str:
    return f"<re.Match object; span={self.span()}, match={self[0]!r:.50}>"


def _pattern___repr__(self: Any) -> str:
    flags = self.flags & ~_regex_reader.UNICODE
    shown = _shown_flags(flags, sorted(_FLAG_NAMES.split(), key=vars(_regex_reader).__getitem__))
    return f"re.compile({self.pattern!r:.200}{shown and ', '}{shown})"


def _pattern___eq__(self: Any, other: object) -> Any:
    if not isinstance(other, Pattern):
        return NotImplemented
    return self.pattern == other.pattern and self.flags == other.flags


def _pattern___hash__(self: Any) -> int:
    return hash((self.pattern, self.flags))


def _pattern___reduce__(self: Any) -> tuple[Any, ...]:
    return compile, (self.pattern, self.flags)


def _itself(self: Any, memo: object = None) -> Any:
    return self


_pattern___copy__ = _pattern___deepcopy__ = _match___copy__ = _match___deepcopy__ = _itself
