"""Numbers behave on a tile as they do in CPython, over hundreds of generated operands."""

import pytest
from examples import draw_examples
from hypothesis import strategies as st
from tiles import run_on_cpython, run_on_tile

EXAMPLES = 150

# Long runs of ones and zeros are what provoke carries, borrows and ties.
sparse_ints = st.lists(st.tuples(st.sampled_from([1, -1]), st.integers(0, 200)), max_size=4).map(
    lambda terms: sum(sign << shift for sign, shift in terms)
)
ints = st.integers(-99, 99) | st.integers(-(2**70), 2**70) | st.integers() | sparse_ints
floats = (
    st.floats()
    | st.floats(-1000, 1000)
    | st.integers(-1074, 1023).map(lambda power: 2.0**power)
    | st.integers(-(10**6), 10**6).map(lambda number: number / 1000)
)


def words(*choices):
    return st.tuples(*(st.sampled_from(each.split("|")) for each in choices)).map("".join)


def specs(kinds):
    return words("||*<|^|0=", "||+| ", "|||z", "||#", "||0", "|9|24", "||,|_", "||.0|.3|.20", kinds)


NUMERALS = words(
    "| |-|+", "|0|0x|0b|(", "|1|10|1_0|9007199254740993|inf", "|.|.25|_", "||e-5|e|+2j|j)"
)

CASES = {
    "int arithmetic": ((ints, ints), "a + b; a - b; a * b; divmod(a, b); a / b; a < b; a == b"),
    "int bits": (
        (ints, ints, st.integers(0, 130)),
        "a & b; a | b; a ^ b; ~a; a << c; a >> c; a.bit_count(); a.to_bytes(c // 4, signed=True); "
        "int.from_bytes(b.to_bytes(70, 'little', signed=True)[: c // 4], 'little', signed=True)",
    ),
    "long ints": (
        (ints, ints, st.integers(0, 150), st.integers(0, 150)),
        "hash(a**c * b**d); [hash(n) for n in divmod(a**c, b**d)]; hash(math.isqrt(abs(a) ** c)); "
        "hash(int(hex(a**c), 0)); a**c / b**d; "
        "hash(math.gcd(a**c * (b + 1), b**d * (a + 1) + a**c))",
    ),
    "int functions": (
        (ints, ints, ints),
        "pow(a, b, c); math.gcd(a * c, b * c); round(a, b % 30 - 25); hash(a); float(a); "
        "int(str(a)); int(str(a), 11 + b % 26); oct(a); math.log(a)",
    ),
    "int formats": ((ints, specs("|d|b|o|x|X|n|e")), "format(a, b)"),
    "float text": (
        (floats, st.integers(-20, 30)),
        "a; float(f'{a:.{abs(b)}e}'); round(a, b); a.hex(); float.fromhex(a.hex()); "
        "a == a and hash(a)",
    ),
    "float formats": (
        (floats, specs("||e|E|f|F|g|G|n|%")),
        "format(a, b); format(complex(1, a), b)",
    ),
    "numerals": ((NUMERALS,), "int(a); int(a, 0); float(a); complex(a)"),
    "float arithmetic": (
        (floats, floats, ints),
        "divmod(a, b); a**b; a < c; c == float(c); a * c; int(a); a.as_integer_ratio()",
    ),
    "math": (
        (floats, floats, floats),
        "math.hypot(a, b, c); math.fsum([a, b, c, -a]); math.pow(a, b); math.frexp(a); "
        "math.ulp(a); "
        "math.ldexp(a, -1060); math.gamma(a); math.lgamma(a); struct.pack('>ef', a, a)",
    ),
    "complex": (
        (floats, floats, floats),
        "complex(a, b) * complex(b, c); complex(a, b) / complex(b, c); complex(a, b) ** c; "
        "complex(a, b) ** -3; cmath.sqrt(complex(a, b)); cmath.log(complex(a, b)); "
        "cmath.atan(complex(a, b)); cmath.acos(complex(a, b)); cmath.cosh(complex(a, b))",
    ),
}

PROGRAM = """\
import cmath, math, struct
from math import inf, nan
for operands in {examples!r}:
    a, b, c, d = (*operands, 0, 0, 0)[:4]
    for number, action in enumerate([{actions}]):
        try:
            result = action()
        except (ArithmeticError, ValueError) as error:
            result = error
        print(operands, number, repr(result))
"""


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_cpython(case):
    strategies, expressions = CASES[case]
    actions = ", ".join(f"lambda: {expression}" for expression in expressions.split("; "))
    source = PROGRAM.format(examples=draw_examples(strategies, EXAMPLES), actions=actions)
    assert run_on_tile(source).splitlines() == run_on_cpython(source).splitlines()
