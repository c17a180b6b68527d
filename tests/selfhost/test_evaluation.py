"""What is true of `eval` and `exec` on a tile alone. programs/evaluation compares with CPython."""

from tiles import output_of, run_on_tile, tile_command


def test_a_program_that_compiles_nothing_carries_no_compiler():
    program = "import gc\nprint(eval((lambda: 5).__code__), gc.mem_alloc() < 20_000)"
    assert run_on_tile(program) == "5 True\n"


def test_an_idle_compiler_gives_its_memory_back():
    program = """
print(eval("1 + 1"))
chain = None
for _ in range(16_000):  # Half a megabyte.
    chain = (chain, 1)
del chain
print(eval("2 + 2"))
"""
    assert run_on_tile(program) == "2\n4\n"


def test_a_tile_too_small_to_compile_says_so_and_goes_on():
    program = "try:\n    eval('1')\nexcept MemoryError:\n    print(len([(n,) for n in range(100)]))"
    assert run_on_tile(program, "--tile-memory", "128K") == "100\n"


def test_a_text_too_large_or_deep_is_refused_and_the_next_is_compiled():
    program = """
for text in ["[" + "x, " * 20_000 + "]", "-" * 10_000 + "1", "[" * 201, "1 + 1"]:
    try:
        print(eval(text))
    except (MemoryError, RecursionError, SyntaxError) as error:
        print(type(error).__name__)
"""
    expected = "MemoryError\nRecursionError\nSyntaxError\n2\n"
    assert run_on_tile(program, "--tile-memory", "1536K") == expected


def test_a_programs_own_modules_and_builtins_do_not_reach_the_compiler(tmp_path):
    for name in ("ast", "_ast", "ipupyc"):
        (tmp_path / f"{name}.py").write_text("mine = True\n")
    (tmp_path / "main.py").write_text("""
import ast, builtins, sys
import ipupyc.compiler.driver

ipupyc.compiler.driver.encode = lambda unit: b"not bytecode"
builtins.enumerate = builtins.max = sys.setrecursionlimit = None
classes = len(object.__subclasses__())
print(ast.mine, eval("6 * 7"), len(object.__subclasses__()) - classes)
try:
    eval("6 *")
except SyntaxError as error:
    entry = error.__traceback__
    while entry.tb_next:
        entry = entry.tb_next
    print(entry.tb_frame.f_code.co_name, error.__context__)
""")
    output = output_of(tile_command("--tile-memory", "1M"), tmp_path / "main.py")
    assert output == "True 42 1\ncode_for None\n"  # The one class is `_compiling.HiddenLocals`.


def test_an_indirect_call_in_a_function_refuses_to_guess_its_locals():
    program = """
x = "global"
def function(x):
    print(*map(eval, ["1", "[2]"]))
    return list(map(eval, ["x"]))
try:
    function("local")
except NotImplementedError as error:
    print(error)
"""
    assert run_on_tile(program).startswith("1 [2]\ncannot tell whether 'x' is a local")


def test_compiled_code_survives_a_collection_at_every_allocation():
    program = """print(eval("(lambda a: [a, 'text', 2 ** 70, a in {1, 2, 3}])(2)"))"""
    assert run_on_tile(program, "--gc-stress") == f"[2, 'text', {2**70}, True]\n"
