"""Seeded numeric loops give the same results natively, interpreted and on CPython."""

import pytest
from random_loops import write_program
from tiles import run_on_cpython, run_on_tile


@pytest.mark.parametrize("seed", range(8))
def test_all_three_agree(seed, monkeypatch):
    program = write_program(seed, case_count=6)
    expected = run_on_cpython(program)
    assert run_on_tile(program, "--tile-memory", "8M", "--no-native") == expected
    monkeypatch.setenv("IPUPYC_NATIVE", "loops")
    assert run_on_tile(program, "--tile-memory", "8M") == expected
