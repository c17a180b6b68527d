"""The whole VM on a core."""

from pathlib import Path

from boards import WHOLE, ipupyc
from tiles import CPYTHON, output_of, require_oracle

from ipupyc.metal.image import Image

PROGRAMS = Path(__file__).parents[1] / "programs"
SELF_CONTAINED_KIB = 1460  # As docs/bare-metal.md says.
COMPILING = """
    import gc
    before = gc.mem_free()
    exec("def squares(n):\\n    return [i * i for i in range(n)]")
    print(eval("squares(4)"))
    gc.collect()
    print(before >= 250 * 1024, gc.mem_free() >= 250 * 1024)
    print(ascii(eval("'\\\\N{BULLET}ǆß'.upper()")), eval("ﬁ", {"fi": 1}))
"""


def test_the_language_is_cpythons(on_metal, write):
    """Each case has a core of its own."""
    require_oracle()
    folder = PROGRAMS / "language"
    names = sorted(each.stem for each in folder.glob("[!_]*.py"))
    cases = "".join(f"if __tileid == {n}: import {name}\n" for n, name in enumerate(names))
    printed = on_metal(write(cases), "-I", folder, tiles=len(names)).stdout
    everything = f"import sys; sys.path[0] = {str(folder)!r}; import {', '.join(names)}"
    assert printed == output_of(CPYTHON, Path(write(everything)).absolute())


def test_a_core_of_624_kib_compiles_text_and_starts_with_250_of_heap(on_metal, write):
    result = on_metal(write(COMPILING), "--tile-memory", "624K")
    assert result.stdout == "[0, 1, 4, 9]\nTrue False\n'\\u2022\\u01c4SS' 1\n"


def test_a_core_that_holds_everything_keeps_250_kib_of_heap(on_metal, write):
    options = "--self-contained", "--tile-memory", f"{SELF_CONTAINED_KIB}K"
    ipupyc("build", write(COMPILING), *WHOLE, *options, "-o", "out.elf")
    assert Image(Path("out.elf").read_bytes(), "out.elf").shared_bytes == 0
    assert "True True" in on_metal("out.elf", *options).stdout


def test_the_collector_sees_every_register(on_metal):
    program = PROGRAMS / "language/generator_protocol.py"
    assert on_metal(program, "--gc-stress").stdout == on_metal(program).stdout


def test_arguments_input_data_and_time_come_from_the_host(on_metal, write):
    source = """
        import sys, time
        start = time.monotonic()
        time.sleep(0.05)
        print(sys.argv[1:], input(), sys.stdin.read(2), repr(__tiledata), time.time() > 1e9)
        assert time.monotonic() - start >= 0.05
    """
    options = "--data", write("a\nb\n", "data.txt"), "--", "x", "é"
    result = on_metal(write(source), *options, tiles=2, input="one\ntwo\né€ab")
    assert result.stdout == "['x', 'é'] one é€ 'a\\n' True\n['x', 'é'] two ab 'b\\n' True\n"


def test_the_programs_bytecode_can_lie_in_shared_memory(on_metal, write):
    lines = "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(200))
    program = write(lines + "import gc\ngc.collect()\nprint(gc.mem_alloc())\n")
    own, shared = on_metal(program), on_metal(program, "--shared-bytecode")
    assert int(shared.stdout) < int(own.stdout) - 200 * 100
    assert "KiB of a tile's bytecode lay in shared memory" in shared.stderr
