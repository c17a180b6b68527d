"""The builtin `compile`, and what `eval` and `exec` do with source text."""

from __future__ import annotations

import sys

import _vm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_ONLY_AST, _ANNOTATIONS = 0x400, 0x1000000
_WITHOUT_EFFECT = 0x10 | 0xBE0000  # The features of `__future__` that are always on.
_KNOWN_TO_CPYTHON = 0x1FE7610
_ROOTS = {"exec": "Module", "eval": "Expression", "single": "Interactive"}


def compile(
    source: Any,
    filename: Any,
    mode: str,
    flags: int = 0,
    dont_inherit: bool = False,
    optimize: int = -1,
    *,
    _feature_version: int = -1,
) -> Any:
    path = filename.__fspath__() if hasattr(filename, "__fspath__") else filename
    if not isinstance(path, (str, bytes)):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")
    path = path.decode("utf-8", "surrogateescape") if isinstance(path, bytes) else _plain(path)
    _check_options(mode, flags, optimize)
    nodes = sys.modules.get("_ast")
    if nodes and isinstance(source, nodes.AST):
        if flags & _ONLY_AST:
            return source
        text = _text_of_tree(source, mode)
    else:
        text = _text_of(source, "compile() arg 1 must be a string, bytes or AST object")
    if flags & _ONLY_AST:
        from _ast import parse  # type: ignore[attr-defined]

        return parse(text, path, mode)
    inherits = not dont_inherit and _vm.postpones_annotations(sys._getframe(1).f_code)
    return _vm.compile_text(text, path, _plain(mode), inherits or flags & _ANNOTATIONS)


compile.__module__ = "builtins"


def _check_options(mode: str, flags: int, optimize: int) -> None:
    if not isinstance(mode, str):
        raise TypeError(f"compile() argument 'mode' must be str, not {type(mode).__name__}")
    if flags & ~_KNOWN_TO_CPYTHON:
        raise ValueError("compile(): unrecognised flags")
    if not -1 <= optimize <= 2:
        raise ValueError("compile(): invalid optimize value")
    if mode not in _ROOTS:
        raise ValueError("compile() mode must be 'exec', 'eval' or 'single'")
    if others := flags & ~(_ONLY_AST | _ANNOTATIONS | _WITHOUT_EFFECT):
        raise NotImplementedError(f"compile() on a tile does not take the flags {others:#x}")
    if optimize > 0:
        raise NotImplementedError("compile() on a tile does not take optimize=1 or optimize=2")


def code_for(source: object, mode: str, postpones_annotations: bool) -> Any:
    text = _text_of(source, f"{mode}() arg 1 must be a string, bytes or code object")
    text = text.lstrip(" \t") if mode == "eval" else text
    return _vm.compile_text(text, "<string>", mode, postpones_annotations)


def _plain(text: str) -> str:
    return text if type(text) is str else str.__str__(text)


def _text_of(source: Any, complaint: str) -> str:
    if isinstance(source, str):
        return _plain(source)
    try:
        data = bytes(memoryview(source))
    except TypeError:
        raise TypeError(complaint) from None
    try:
        return _plain(data.removeprefix(b"\xef\xbb\xbf").decode(_declared_encoding(data)))
    except LookupError as error:
        raise SyntaxError(str(error)) from None
    except UnicodeDecodeError as error:
        place = ("<string>", data.count(b"\n", 0, error.start) + 1, None, None)
        raise SyntaxError(f"(unicode error) {error}", place) from None


def _declared_encoding(data: bytes) -> str:
    for line in data.split(b"\n", 2)[:2]:
        if line.strip()[:1] not in (b"", b"#"):
            break
        words = line.replace(b"coding=", b"coding:").partition(b"coding:")[2].split()
        if words:
            return words[0].decode("latin-1").rstrip(";:")
    return "utf-8"


def _text_of_tree(tree: Any, mode: str) -> str:
    """The compiler trusts its trees, so one that a program made goes through the parser again."""
    import ast

    if type(tree).__name__ != _ROOTS[mode]:
        raise TypeError(f"expected {_ROOTS[mode]} node, got {type(tree).__name__}")
    text = ast.unparse(tree)
    return _plain(text.replace("\n", "; ") if mode == "single" and len(tree.body) > 1 else text)


class HiddenLocals:
    """Stands for the locals of a function that did not call `eval` or `exec` by that name."""

    def __getitem__(self, name: str, value: object = None) -> NoReturn:
        raise NotImplementedError(
            f"cannot tell whether '{name}' is a local: in a function, call eval() or exec() by "
            "that name, or give it globals"
        )

    __setitem__ = __delitem__ = __getitem__


def unit_for(text: str, options: tuple[str, str, bool]) -> bytes:
    """The VM calls this on a copy of the module that no program can reach."""
    from ipupyc.compiler.driver import compile_fragment
    from ipupyc.diagnostics import CompileError

    try:
        return compile_fragment(text, *options)
    except CompileError as error:
        at, message = error.at, error.message
    assert at is not None
    end = at.column + at.length + 1
    raise SyntaxError(message, (at.path, at.line, at.column + 1, at.line_text, at.line, end))
