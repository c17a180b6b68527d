"""A mistake in a systems program is reported at its line."""

import pytest

from ipupyc.diagnostics import CompileError

DECLARATIONS = """
class Node(Struct):
    length: i32

@export
def run(a: int, wide: i64, mask: u64, node: Node, word: Word) -> int:
    {}
    return 0
"""


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("a = wide", "expected int, found i64"),
        ("a = word", "expected int, found Word"),
        ("b = a + mask", "int and u64 have no common type"),
        ("b = word + word", "Word does not have this operator"),
        ("b = word == word", "compare Word with is"),
        ("b = 1 if word else 2", "Word is neither true nor false"),
        ("node.length = 1 << 31", "2147483648 does not fit in i32"),
        ("a = node.lenght", "did you mean 'length'?"),
        ("a = missing", "name 'missing' is not defined"),
        ("b = b + 1", "'b' is used before it is assigned"),
        ("b = {1: 2}", "has no Dict expression"),
        ("del a", "has no Delete statement"),
        ("b: int | None = None", "the only unions are"),
        ("run(1)", "missing a required argument: 'wide'"),
        ("b = sorted(a)", "'sorted' runs while building"),
        ("b = 1 // 0", "ZeroDivisionError"),
        ("b = size_of()", "TypeError"),
    ],
)
def test_mistakes_name_their_line(lower, statement, message):
    with pytest.raises(CompileError) as caught:
        lower(DECLARATIONS.format(statement))
    assert message in str(caught.value)
    assert "main.py:11:" in str(caught.value)


def test_an_exception_cannot_escape_into_c(lower):
    with pytest.raises(CompileError, match="could escape from this foreign function"):
        lower(DECLARATIONS.format("raise Pending"))


def test_a_function_must_return_on_every_path(lower):
    with pytest.raises(CompileError, match="can reach its end without `return`"):
        lower("@export\ndef run(a: int) -> int:\n    if a:\n        return 1")


def test_a_generator_may_not_catch_what_its_loop_raises(lower):
    source = """
        def numbers() -> Iterator[int]:
            try:
                yield 1
            except Pending:
                pass

        @export
        def run() -> None:
            for _ in numbers():
                pass
    """
    with pytest.raises(CompileError, match="would catch this loop's exceptions"):
        lower(source)


def test_one_build_reports_mistakes_in_several_functions(lower):
    source = "".join(f"@export\ndef {name}() -> int:\n    return {name}_x\n" for name in "fg")
    with pytest.raises(CompileError, match=r"(?s)'f_x' is not defined.*'g_x' is not defined"):
        lower(source)


def test_a_field_may_not_hide_one_of_its_base(lower):
    source = DECLARATIONS.format("b = size_of(Leaf)") + "\nclass Leaf(Node):\n    length: i32\n"
    with pytest.raises(CompileError, match="the field 'length' of Leaf hides its base's"):
        lower(source)
