"""A program that is cut in two links into one that does the same."""

import ctypes
import subprocess

from ipupyc.lower import emit_object, lower_program, partition

NEAR = """
from ipupyc.lower.subset import Struct, export, i64, noinline, variable
from .far import far_away

class Counter(Struct):
    count: i64

COUNTER = variable(Counter)

def tiny(number: i64) -> i64:
    return number + b"@near"[0]

@noinline
def counted() -> i64:
    COUNTER.count += 1
    return COUNTER.count

@export
def from_near(number: i64) -> i64:
    return far_away(number) + counted()
"""
FAR = """
from ipupyc.lower.subset import export, i64, noinline
from .near import COUNTER, counted, tiny

@noinline
def far_away(number: i64) -> i64:
    COUNTER.count += 10
    return tiny(number) + counted()

@export
def from_far() -> i64:
    return COUNTER.count
"""


def test_the_parts_share_functions_and_data(tmp_path):
    (tmp_path / "both").mkdir()
    (tmp_path / "both/near.py").write_text(NEAR)
    (tmp_path / "both/far.py").write_text(FAR)
    program = lower_program(tmp_path, ["both.far", "both.near"])
    main, rest = partition(program, lambda path: path.endswith("near.py"))
    assert 'define hidden i64 @"far.far_away"' in rest and "far_away" in main
    assert (
        'define internal i64 @"near.tiny"' in rest and 'declare hidden i64 @"near.counted"' in rest
    )
    for name, part in ("main.o", main), ("rest.o", rest):
        (tmp_path / name).write_bytes(emit_object(part))
    subprocess.run(
        ["c++", "-shared", "main.o", "rest.o", "-o", "both.so"], cwd=tmp_path, check=True
    )
    library = ctypes.CDLL(str(tmp_path / "both.so"))
    assert (library.from_near(1), library.from_far()) == (1 + ord("@") + 11 + 12, 12)
    assert not hasattr(library, "near.counted")
