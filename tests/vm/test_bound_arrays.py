"""What Python can and cannot do with the arrays that a block borrows from C++."""

from pathlib import Path

from tiles import output_of, tile_command


def test_bound_arrays():
    assert output_of(tile_command(), Path(__file__).with_name("bound_arrays.cpp")).splitlines() == [
        "array('f', [0.10000000149011612, -inf, 2.5, 7.0]) array('?', [True, False, True]) "
        "18446744073709551615 6 [1, 2, 3] True array('i', [1, 2, 1, 2])",
        "TypeError: cannot write to a read-only array (it is an Input, or const)",
        "TypeError: cannot modify read-only memory",
        "BufferError: cannot resize an array whose memory belongs to the vertex",
        "IndexError: array assignment index out of range; IndexError: array index out of range; "
        "OverflowError: int too big to convert",
        "True array('f', [2.5, 7.0])",
        "ValueError: this array's block has ended or is suspended; keep a copy instead",
    ]
