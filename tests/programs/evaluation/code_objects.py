# ipupyc-test: no-stress
"""`compile`, and what can be done with a code."""

import gc
import sys
import types


def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except Exception as error:
        print(type(error).__name__, error)


code = compile("total = total + step", "sums.py", "exec")
print(type(code) is types.CodeType, code.co_filename, code.co_name, eval(code, {"total": 1, "step": 2}))
spaces = [{"total": 0, "step": step} for step in range(3)]
for space in spaces * 2:
    exec(code, space)
print([space["total"] for space in spaces])

exec(compile("1 + 1; None; 'text'\n", "<typed>", "single"))
exec(compile("for i in range(2):\n    i, _\n", "<typed>", "single"))
exec(compile("def quiet():\n    5\n", "<typed>", "single"))
quiet()
sys.displayhook = lambda value: print("shown:", value)
exec(compile("None", "<typed>", "single"))

try:
    exec(compile("def fail():\n    return 1 / 0\n\nfail()", "failing.py", "exec"))
except ZeroDivisionError as error:
    entry = error.__traceback__.tb_next
    while entry:
        print(entry.tb_frame.f_code.co_filename, entry.tb_frame.f_code.co_name, entry.tb_lineno)
        entry = entry.tb_next

for source in ("x = (1,\n     2 3)", "if x:\npass", "if x:\n\ta\n        b", "\n\nreturn", "a\0"):
    try:
        compile(source, "faulty.py", "exec")
    except SyntaxError as error:
        print(type(error).__name__, error.filename, error.lineno, error.msg)
attempt(compile, "1\n2", "", "single")
attempt(compile, "x = 1", "", "eval")
attempt(compile, "1", "", "run")
attempt(compile, "1", 5, "eval")
attempt(compile, 5, "", "eval")
attempt(compile, "1", "", "eval", 1)
attempt(eval, "(" * 201 + ")" * 201)
print(eval("(" * 150 + "7" + ")" * 150), eval("+".join(["1"] * 300)))
print(eval("# coding: latin-1\n'é'".encode("latin-1")), eval("'\\N{greek small letter pi}'"))
print(eval("ﬁ + µ + 한 + e\u0301", {"fi": 1, "μ": 2, "한": 3, "é": 4}))


def adder(n):
    return lambda value=0: value + n + offset


add = adder(1)
again = types.FunctionType(add.__code__, {"offset": 10}, "again", (5,), (types.CellType(100),))
print(again(), again.__name__, types.FunctionType(compile("a * 2", "", "eval"), {"a": 4})())
print(eval((lambda: offset).__code__, {"offset": 3}))
attempt(exec, quiet.__code__)
attempt(eval, add.__code__)
attempt(types.FunctionType, add.__code__, {})
attempt(types.FunctionType, add.__code__, {}, None, None, ())
attempt(types.FunctionType, add.__code__, {}, None, None, (1,))

# A code lives as long as something can run it, and no longer.
kept = [eval(f"lambda: ({n}, 'text {n}', {n} ** 40, b'{n}', {n}.5)") for n in range(3)]
for n in range(300):
    exec(f"def dropped():\n    return '{'x' * 2000}', {n}")
gc.collect()
print([function() for function in kept], dropped()[1])
