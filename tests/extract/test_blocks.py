"""Scanning, pragmas, margins and the writer, with no C++ compiler."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from ipupyc import bytecode
from ipupyc.diagnostics import CompileError
from ipupyc.extract import scanner, writer
from ipupyc.extract.blocks import Block, Fault, read_regions
from ipupyc.extract.margin import dedent
from ipupyc.extract.pragma import Pragma
from ipupyc.extract.source import Source

PARSER = Lark(scanner.GRAMMAR.read_text(), parser="lalr", maybe_placeholders=False)
SAMPLES = sorted((Path(__file__).parents[1] / "sources").glob("*/*.cpp"))
START, END = "#pragma IPUpy_start", "#pragma IPUpy_end"


def source_of(text):
    return Source("a.cpp", text if isinstance(text, bytes) else text.encode())


def extract(text):
    source = source_of(text)
    return read_regions(source, scanner.scan(source, PARSER).regions, certain=True)


def refusal(text):
    with pytest.raises(CompileError) as caught:
        extract(text)
    error = caught.value
    return error.at.line, error.at.line_text[error.at.column :][: error.at.length], error.message


def bindings(text):
    source = source_of(f"{START} {text}")
    found = Pragma(source, range(1, len(source.lines) + 1)).bindings()
    return [(each.python_name, each.cpp_name, each.element_type) for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("[]", []),
        ("// [a]", []),
        ("[a, b=c<float>,]", [("a", "a", None), ("b", "c", "float")]),
        ("[Y<unsigned  short>]", [("Y", "Y", "unsigned short")]),
        ("[a<std::uint8_t>]", [("a", "a", "std::uint8_t")]),
        ("[a=this->x, b=::n::p.q]", [("a", "this->x", None), ("b", "::n::p.q", None)]),
        ("[a, /* one,\n two */ b \\ \n]", [("a", "a", None), ("b", "b", None)]),
        ("[\N{MICRO SIGN}=m]", [("\N{GREEK SMALL LETTER MU}", "m", None)]),
    ],
)
def test_bindings(text, expected):
    assert bindings(text) == expected


@pytest.mark.parametrize(
    ("text", "culprit", "cause"),
    [
        ("a, b", "a", "expected '['"),
        ("[a b]", "b", "expected ',' or ']'"),
        ("[a; b]", ";", "expected ',' or ']'"),
        ("[a,", "", "the pragma ends"),
        ("[a=]", "]", "a C++ name"),
        ("[a<>]", ">", "an element type"),
        ("[1a]", "1a", "the name of a binding"),
        ("[in]", "in", "keyword"),
        ("[p.x]", "p", "needs a Python name"),
        ("[a] b", "b", "after the pragma"),
        ("[stdout=a, stdout=b]", "stdout", "bound twice"),
    ],
)
def test_faulty_bindings(text, culprit, cause):
    line, found, message = refusal(f"{START} {text}\npass\n{END}\n")
    assert (line, found) == (1, culprit)
    assert cause in message


@pytest.mark.parametrize(
    "hidden",
    [
        f"/*\n{START}\n*/",
        f"// a comment that goes on \\\n{START}",
        f'auto s = u8R"x(\n)"\n{START}\n)x";',
        f'auto s = "one \\\n{START}";',
        f"#define M \\\n  {START}",
        f"int n = 1'000; /* it's\n{START}\n*/",
        f"char c = '\"'; /*\n{START}\n*/",
        f'#define R "("\nauto s = FOOR"(";/*\n{START}\n*/',
    ],
)
def test_pragmas_that_cpp_would_not_see(hidden):
    [block] = extract(f"{hidden}\n{START}\nx = 1\n{END}\n")
    assert block.kernel.lines == ["x = 1"]


@pytest.mark.parametrize("quote", ['"""', "'''"])
@pytest.mark.parametrize("inside", [END, f"{START}\n{END}", f"{START}"])
def test_pragmas_in_python_strings(quote, inside):
    [block] = extract(f"{START}\ntext = {quote}\n{inside}\n{quote}\n{END}\n")
    assert bytecode.decode(block.kernel.unit).codes[0].constants.count(f"\n{inside}\n") == 1


def test_an_open_string_does_not_swallow_the_next_block():
    text = f'#if 0\n{START}\nx = """\n{END}\n#endif\n{START}\ny = """a"""\n{END}\n'
    assert [type(part) for part in extract(text)] == [Fault, Block]


@pytest.mark.parametrize("dead", [START, END, f"{START} [\n{END}", f"{START}\n= =\n{END}"])
def test_a_fault_in_a_conditional_becomes_an_error_directive(dead):
    text = f"#ifdef OLD\n{dead}\n#endif\n{START}\npass\n{END}\nint last;\n"
    fault, block = parts = extract(text)
    assert isinstance(block, Block) and not block.region.conditional
    lines = writer.write_body(source_of(text), parts).split("\n")
    assert lines[fault.line].startswith("#error ")
    assert lines.index("int last;") == text.split("\n").index("int last;") + 1


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"#pragma IPUpy_stat\n{END}", 1, "unknown pragma"),
        (f"{START}\npass\n#pragma ipupy_end\n", 3, "unknown pragma"),
        (f"{START}\npass\n{END} return 1;\n", 3, "after the pragma"),
        (f"{START}\n  a = 1\n b = 2\n{END}", 3, "indented less"),
        (f"{START}\n\ta = 1\n        b = 2\n{END}", 3, "tabs and spaces"),
        (f"{START}\na = 'caf\xe9'\n{END}".encode("latin-1"), 2, "UTF-8"),
        (b"int a;\n\0", 2, "not a text file"),
    ],
)
def test_refusals(text, line, cause):
    found_line, _, message = refusal(text)
    assert found_line == line and cause in message


def test_an_empty_block():
    [block] = extract(f"{START}\n{END}")
    assert block.kernel.lines == []


def test_lines_within_a_statement_lose_what_margin_they_have():
    lines = ["# note", "    a = '''x", "      y", "  z'''", "    b = [", " 1]", "    c = \\", "2"]
    expected = ["# note", "a = '''x", "  y", "z'''", "b = [", "1]", "c = \\", "2"]
    assert dedent(source_of("\n".join(lines)), range(1, 9)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_ways_of_saving_give_the_same_block(encoding, line_end):
    text = f"{START} [a]\n  b = '''é\u2028\f\n  '''\n{END}\n"
    [saved] = extract(text.replace("\n", line_end).encode(encoding))
    assert saved.kernel.unit == extract(text)[0].kernel.unit


def test_includes():
    text = '#include <a>\n # include "b c.h" // "d"\n//#include "e"\n#if __has_include(<f>)\n'
    found = scanner.scan(source_of(text), PARSER).includes
    assert found == [("a", False, 1), ("b c.h", True, 2), ("f", False, 4)]


FRAGMENTS = [START, END, "#if 0", "#endif", "\n", "\\\n", "\r", "\t", " ", "/*", "*/", "//", 'R"(']
FRAGMENTS += ['"""', "'''", *"\"'[]<>,=#\\()é\f\x1c\x85", "::", "stdout"]
PIECES = st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=3)


@st.composite
def damaged_sources(draw):
    content = draw(st.sampled_from(SAMPLES)).read_bytes()
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(PIECES) + content[start + draw(st.integers(0, 20)) :]
    return content


def check_is_extracted_or_refused_in_place(content):
    try:
        parts = extract(content)
    except CompileError as error:
        assert str(error).startswith(f"a.cpp:{error.at.line}:")
        assert 1 <= error.at.line <= content.count(b"\n") + content.count(b"\r") + 1
        return
    source = source_of(content)
    written = writer.write_body(source, parts).split("\n")[1:-1]
    ours = {n for p in parts for n in range(p.region.opening.start, p.region.closing.stop)}
    for number, (old, new) in enumerate(zip(source.lines, written, strict=True), 1):
        assert number in ours or old == new


@settings(max_examples=500)
@given(damaged_sources())
def test_damaged_sources(content):
    check_is_extracted_or_refused_in_place(content)


@settings(max_examples=500)
@given(st.lists(PIECES | st.sampled_from([b"a", b"b", b"int", b"->"]), max_size=12))
def test_damaged_pragmas(pieces):
    pragma = f"{START} [".encode() + b"".join(pieces)
    check_is_extracted_or_refused_in_place(pragma + f"\npass\n{END}\n".encode())
