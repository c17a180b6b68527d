"""Random programs do on a tile what they do on CPython."""

import sys

import pytest
from compiler.random_programs import program
from compiler.verifier import verify
from tiles import run_on_cpython, run_on_tile

from ipupyc.compiler import compile_module


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="tiles follow CPython 3.11")
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize(("seed", "options"), [(1, []), (2, ["--gc-stress"])])
def test_random_functions(seed, options):
    source = program(seed, 40)
    verify(compile_module(source, "random.py"))
    assert run_on_tile(source, *options).split("\n") == run_on_cpython(source).split("\n")
