"""The constants of `string`, and `capwords`. Its two classes are loaded when first used."""

from __future__ import annotations

__all__ = """
    Formatter Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits
    octdigits printable punctuation whitespace
""".split()

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
octdigits = digits[:8]
punctuation = "".join([chr(code) for code in range(33, 127) if not chr(code).isalnum()])
whitespace = " \t\n\r\v\f"
printable = digits + ascii_letters + punctuation + whitespace


def capwords(s: str, sep: str | None = None) -> str:
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])


def __getattr__(name: str) -> type:
    if name not in ("Formatter", "Template"):
        raise AttributeError(f"module 'string' has no attribute {name!r}")
    import _string

    found: type = getattr(_string, name)
    return found
