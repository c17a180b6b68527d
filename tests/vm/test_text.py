"""Strings, buffers and regular expressions behave as in CPython, over generated operands.

A case is strategies for the operands a to e, and actions whose results or errors must agree.
"""

import sys

import pytest
from examples import draw_examples
from hypothesis import strategies as st
from tiles import run_on_cpython, run_on_tile

pytestmark = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the oracle is 3.11")

EXAMPLES = 120


def joined(pieces, most=8):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def words(*choices):
    return st.tuples(*(st.sampled_from(each.split("|")) for each in choices)).map("".join)


texts = joined("ab ", 12) | joined("aab\n\r\t \x1c\x85é€😀", 10)
needles = joined("ab ", 3) | joined("a\né€😀", 2)
cased = joined("aZ '.1_ßǅΣσİſ²½٣ͅ\xad\ud800𐐀\"\\\x7f")
blobs = joined("ab \n\x1c\xff'\"\\\0Z", 10).map(lambda text: text.encode("latin-1"))
short_blobs = joined("ab \xff", 2).map(lambda text: text.encode("latin-1"))
small = st.integers(-4, 9)
bounds = small | st.sampled_from([None, None, 2**70, -(2**70)])
slices = st.builds(slice, bounds, bounds, bounds)
oddments = st.sampled_from([None, 0, 97, -1, 256, 1.5, "", "a", b"a", (), ("a", b"a"), [1], {}])
numbers = st.sampled_from([0, 7, 8, 15, 16, 31, 32, 48, 63, 64]).flatmap(
    lambda bits: st.sampled_from([2**bits, 2**bits - 1, -(2**bits), -(2**bits) - 1])
) | st.sampled_from([0.1, 1e39, -1e-50, True, "a", None, b"a"])
typecodes = st.sampled_from("bBuhHiIlLqQfd")
subjects = joined("ab", 8) | joined("abAB1 \n_éſK", 8)

ATOMS = r"a a b b . \w \W \d \s [ab] [^a] [A-Z] [^\W\d] k s É () \b \B ^ $ \A \Z".split()
QUANTIFIERS = "* + ? *? +? ?? {2} {,2} {1,2}? {2,}".split()
GROUPS = "( ( (?: (?= (?! (?> (?i: (?s:".split()
patterns = st.recursive(
    st.sampled_from(ATOMS)
    | st.sampled_from(["(?<=a)", "(?<!ab)", r"(.)\1", "(a)?(?(1)b|.)", "a*+"]),
    lambda inner: (
        st.tuples(inner, inner).map("".join)
        | st.tuples(inner, inner).map("|".join)
        | st.tuples(inner, st.sampled_from(QUANTIFIERS)).map("".join)
        | st.tuples(st.sampled_from(GROUPS), inner, st.sampled_from([")", ")*", ")+?"])).map(
            "".join
        )
    ),
    max_leaves=8,
)
PATTERN_PIECES = (
    r"( ) (? (?P<n> (?P=n) (?( (?<= (?# [ ] ^ - | * + ? { } , : \ \x \u 0 1 8 a d i x L".split()
)

SEARCHING = (
    "a.find(b, c, d); a.rfind(b, c, d); a.index(b); a.rindex(b, c); a.count(b, c, d); b in a; "
    "a.startswith(b, c, d); a.endswith((b, a), c, d); a.removeprefix(b); a.removesuffix(b)"
)
SPLITTING = (
    "a.split(b, c); a.rsplit(b, c); a.split(None, c); a.rsplit(maxsplit=c); a.partition(b); "
    "a.rpartition(b); a.strip(b); a.lstrip(); a.rstrip(b); a.splitlines(c > 0); b.join([a, b, a]); "
    "a.replace(b, a[:2], c); a.replace(b, a[:0]); a.center(c + 5, b); a.ljust(c); a.rjust(c, b); "
    "a.zfill(c); a.expandtabs(c); a + b; a * c; a < b; a >= b; a == b; a[c]; list(a)"
)
CASING = (
    "a; a.lower(); a.upper(); a.title(); a.capitalize(); a.swapcase(); a.isalnum(); a.isalpha(); "
    "a.isascii(); a.isdigit(); a.islower(); a.isspace(); a.istitle(); a.isupper()"
)
MUTATING = "x.__setitem__(b, c); x.__delitem__(b); x.__getitem__(b); x.insert(d, c); x.pop(d); " + (
    "x.append(c); x.extend(c); x.remove(c); x.reverse(); x.__imul__(d); x.__iadd__(c); c in x"
)


def after(start, actions):
    """Do each action to a fresh x, and show both."""
    return "; ".join(f"((x := {start}), {action})" for action in actions.split("; "))


def encodings(names):
    return st.sampled_from(names.split())


HANDLERS = encodings("strict ignore replace backslashreplace surrogateescape surrogatepass")
ENCODINGS = encodings("utf-8 UTF8 ascii latin_1 utf-16 utf-16-be utf-32 cp1252 unicode_escape")

CASES = {
    "str searching": ((texts, needles, bounds, bounds), SEARCHING),
    "bytes searching": ((blobs | blobs.map(bytearray), short_blobs, bounds, bounds), SEARCHING),
    "str splitting": ((texts, needles, small), SPLITTING),
    "bytes splitting": ((blobs | blobs.map(bytearray), short_blobs, small), SPLITTING),
    "wrong types": (
        (st.sampled_from(["a b", b"a b", bytearray(b"a b")]), oddments, small, small),
        f"{SEARCHING}; {SPLITTING}; a[b]; a * b; a % b; a.join(b); type(a)(b); type(a)(b, 'ascii')",
    ),
    "slices": (
        (texts | blobs, slices),
        "a[b]; a[b] == a[:0].join([a[b]]); a[b] in {a[b][:] + a[:0]}",
    ),
    "str casing": (
        (cased,),
        f"{CASING}; a.casefold(); a.isdecimal(); a.isnumeric(); a.isidentifier(); a.isprintable()",
    ),
    "bytes casing": ((blobs | blobs.map(bytearray),), f"{CASING}; a.hex(':', len(a) - 4)"),
    "percent": (
        (
            words(
                "%|é%",
                "|||(k)",
                "|-|0|+|#| |0#|-0",
                "||7|*",
                "||.|.2|.*",
                "d|i|x|o|s|r|a|c|f|G|b|%|",
            ),
            numbers | needles,
            small,
        ),
        "a % b; a % (c, b); a % (c, c, b); a % {'k': b}; a.encode() % (b,); a.encode() % {b'k': b}",
    ),
    "format": (
        (
            joined(
                ["{", "}", "{}", "{0", "{k", ":", "!", "r", "[0]", "[", ".real", ">4", ":{1}", "é"]
            ),
        ),
        "a.format('ab', 3, k=[5]); a.format_map({'k': 7}); list(string.Formatter().parse(a)); "
        "string.Formatter().format(a, 'ab', 3, k=[5])",
    ),
    "str specs": (
        (words("||*<|€^|>|=", "|||+|z|#|0", "|3|8", "|||,", "|.0|.2", "|s|d"), texts),
        "format(b, a)",
    ),
    "templates": (
        (joined(["$", "$", "{", "}", "a", "b", "1", " ", "\n"]),),
        "string.Template(a).substitute(a=1); string.Template(a).safe_substitute({'b': 2}); "
        "string.Template(a).get_identifiers(); string.capwords(a)",
    ),
    "encoding": ((joined("a\\é€😀\udc80\ud800\n", 5), ENCODINGS, HANDLERS), "a.encode(b, c)"),
    "decoding": (
        (joined("a\\xu0\0\0\x81\xc3\xa0\xd8\xdc\xed\xf0\x9f\xfe\xff"), ENCODINGS, HANDLERS),
        "a.encode('latin-1').decode(b, c)",
    ),
    "bytearray": (
        (blobs, slices | small, blobs | oddments, small),
        after("bytearray(a)", MUTATING),
    ),
    "array slices": (
        (small, slices | small, small, small),
        after("array('h', range(a))", MUTATING.replace("c)", "array('h', range(c)))")),
    ),
    "array items": (
        (typecodes, numbers),
        "array(a, [b]); array(a, [b]).tobytes(); array(a, [b]).count(b); "
        "array(a, [b]) < array('d', [1])",
    ),
    "memoryview": (
        (blobs, slices, slices | small, numbers | short_blobs, st.sampled_from("BbcHi?d")),
        "memoryview(a)[b].tolist(); bytes(memoryview(a)[b][c]); memoryview(a)[b] == a; "
        "memoryview(a).cast(e).tolist(); "
        + after("bytearray(a)", "memoryview(x).cast(e)[b].__setitem__(c, d)"),
    ),
    "streams": (
        (joined("ab\n\r"), joined("c\n\r", 4), small, st.sampled_from([None, "", "\n", "\r\n"])),
        "((s := io.StringIO(a, d)).readline(c), s.write(b), s.readlines(c), s.seek(c), s.write(b), "
        "s.tell(), s.getvalue(), s.truncate(6), s.seek(0), list(s), s.newlines, s.seek(0, 2)); "
        "((s := io.BytesIO(a.encode())).readline(c), s.readlines(c), s.seek(c, 1), s.write(b'xy'), "
        "s.getvalue(), s.seek(c, 2), s.read(c), s.truncate(), s.getvalue())",
    ),
    "regular expressions": (
        (patterns, subjects, st.sampled_from([0, 0, 2, 8, 256, 258]), st.integers(0, 3)),
        "[(m.regs, m.lastindex) for m in re.finditer(a, b, c)]; re.fullmatch(a, b, c); "
        "re.compile(a, c).match(b, d, 6); re.split(a, b, d, c); re.subn(a, r'<\\g<0>>', b, d, c); "
        "re.findall(a.encode(), b.encode(), c); re.compile(a, c)",
    ),
    "pattern syntax": ((joined(PATTERN_PIECES, 6),), "re.findall(a + '.', 'a1-d\\n8')"),
    "template syntax": (
        (joined(r"\ \ \g< > 0 1 7 9 n q -".split(), 5),),
        "re.sub('(?P<n>a)|b', a + '.', 'abc')",
    ),
}

PROGRAM = """\
import io, re, string
from array import array
for operands in {examples!a}:
    a, b, c, d, e = (*operands, 0, 0, 0, 0)[:5]
    for number, action in enumerate([{actions}]):
        try:
            result = ascii(action())
        except Exception as error:
            result = type(error).__name__ + ascii(str(error))
        print(ascii(operands), number, result)
"""


def disagreements(source):
    on_tile = run_on_tile(source, "--tile-memory", "4M").splitlines()
    pairs = zip(on_tile, run_on_cpython(source).splitlines(), strict=True)
    return "".join(
        f"\n   tile: {ours}\nCPython: {theirs}" for ours, theirs in pairs if ours != theirs
    )


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_cpython(name):
    strategies, actions = CASES[name]
    lambdas = ", ".join(f"lambda: {action}" for action in actions.split("; "))
    examples = draw_examples(strategies, EXAMPLES)
    assert not disagreements(PROGRAM.format(examples=examples, actions=lambdas))


EVERY_CHARACTER = """\
for start in [*range(0, 0x33000, 256), 0xE0000, 0xE0100, 0xF0000, 0x10FF00]:
    total = 0
    for c in map(chr, range(start, start + 256)):
        facts = [c.isalpha(), c.isdecimal(), c.isdigit(), c.isnumeric(), c.isspace(), c.islower(),
            c.isupper(), c.istitle(), c.isprintable(), c.isidentifier(), ("a" + c).isidentifier()]
        cases = c.lower() + c.upper() + c.title() + c.casefold() + ("A" + c + "Σ").lower()
        data = bytes(facts) + cases.encode("utf-8", "replace")
        total = (total * 31 + int.from_bytes(data)) % 999983
    print(hex(start), total)
"""


def test_every_character_has_cpythons_classes_and_cases():
    assert not disagreements(EVERY_CHARACTER)
