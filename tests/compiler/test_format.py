"""Units survive encoding, damage is reported, and the listing is readable."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ipupyc.bytecode import DamagedUnitError, decode, disassemble, encode, imports, measure
from ipupyc.compiler import compile_module

SOURCE = """\
from math import pi
def area(r, /, scale=2.5, *rest, unit="m²", **more):
    "The area."
    try:
        return pi * r ** 2 if r > -10**30 else (1j, b"", ...)
    except TypeError:
        yield
"""

constants = st.recursive(
    st.one_of(
        st.sampled_from([None, True, False, ..., -0.0, 2**30 - 1, 2**30, 2.0**30, "\ud800"]),
        st.integers(),
        st.floats(allow_nan=False),
        st.complex_numbers(allow_nan=False),
        st.text(),
        st.binary(),
    ),
    lambda items: st.lists(items).map(tuple),
    max_leaves=10,
)


@given(st.lists(constants, max_size=5))
def test_constants_round_trip(values):
    unit = decode(compile_module("", "empty.py"))
    unit.codes[0].constants = values
    assert repr(decode(encode(unit)).codes[0].constants) == repr(values)


def test_unit_round_trips():
    data = compile_module(SOURCE, "sp ace/ünï.py")
    unit = decode(data)
    assert encode(unit) == data
    assert (unit.path, unit.codes[1].docstring) == ("sp ace/ünï.py", "The area.")


def test_size_leaves_out_only_the_envelope():
    data = compile_module(SOURCE, "some/path.py")
    assert measure(decode(data)) == len(data) - len(b"IPYU\x02\x0csome/path.py")


def test_a_known_name_is_not_spelled_out():
    data = compile_module("print(sorted(unheard_of))", "a.py")
    assert b"unheard_of" in data and b"print" not in data and b"sorted" not in data
    assert decode(data).codes[0].sites == ["print", "sorted", "unheard_of"]


def test_foreign_and_newer_data_are_named():
    data = compile_module(SOURCE, "a.py")
    with pytest.raises(DamagedUnitError, match="not ipupyc bytecode"):
        decode(b"\x7fELF" + data)
    with pytest.raises(DamagedUnitError, match="format version 99"):
        decode(data[:4] + bytes([99]) + data[5:])


def test_every_truncation_is_refused():
    data = compile_module(SOURCE, "a.py")
    for length in range(len(data)):
        with pytest.raises(DamagedUnitError):
            decode(data[:length])


def test_a_changed_byte_is_refused_or_leaves_a_listable_unit():
    data = compile_module(SOURCE, "a.py")
    for position in range(len(data)):
        for flip in (0x01, 0x14, 0x80, 0xFF):
            damaged = bytearray(data)
            damaged[position] ^= flip
            try:
                unit = decode(bytes(damaged))
            except DamagedUnitError:
                continue
            assert disassemble(unit) and len(imports(unit)) <= 2


def test_listing():
    source = "def total(items):\n    n = 0\n    for item in items:\n        n += item.size * 0.5\n"
    assert disassemble(decode(compile_module(source, "total.py"))) == (
        """\
unit total.py

code 0: <module>(), line 1, registers: 1
    1          0  make_function            r0, code 1 (total), []
               5  store_global             total, r0
               8  return_none

code 1: total(items), line 1, registers: 5
    1          0  load_small               r1, 0
    3          3  get_iterator             r3, r0
               6  jump                     L2
    4 L1:      9  get_attribute            r4, r2, size
              13  multiply_constant        r4, r4, 0.5
              17  inplace_add              r1, r1, r4
    3 L2:     21  for_next                 r2, r3, L1
              26  return_none
"""
    )


def test_listing_shows_signatures_and_ranges():
    listing = disassemble(decode(compile_module(SOURCE, "a.py")))
    assert "area(r, /, scale, *rest, unit, **more), line 2, generator" in listing
    assert "\n  catch " in listing and "\n  handling r" in listing
