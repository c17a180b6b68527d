# ipupyc-test: no-stress
"""Where the code that `eval` and `exec` run finds its names."""

from collections import defaultdict


def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except Exception as error:
        print(type(error).__name__, error)


x = 1
exec("y = x + 1")
print(y, eval("x, y"), eval(" \t2 * x"), eval(b"x"), eval(memoryview(b"x + 4")))

outer, inner = {"x": 10}, {"z": 3}
exec("global g; g = x + z; w = 5; del z; from math import *; t: int = 2", outer, inner)
print(sorted(outer), outer["g"], inner["w"], "z" in inner, "sqrt" in inner, inner["__annotations__"])
attempt(exec, "def f(): return w\nf()", outer, inner)
attempt(eval, "[w for _ in 'a']", outer, inner)
exec("def set_it():\n    global h\n    h = 2\nh = 1\nset_it()\nprint(h)", outer, inner)
print(eval("locals()", outer, inner) is inner, eval("globals()", outer, inner) is outer)
print(eval("dir()", {}, {"b": 1, "a": 2}), eval("p + q", {}, defaultdict(lambda: 21)))
exec('"""Its docstring."""', inner)
print(inner["__doc__"])


def function(a, *rest):
    b = 2
    exec("c = a + b; b = 100")
    print(b, eval("c"), locals()["c"], eval("rest", None), [eval("i * 2") for i in rest])
    del a
    attempt(lambda: eval("a"))
    try:
        eval("a")
    except NameError as error:
        print(error)
    yield eval(*["b"])


print(list(function(1, 2, 3)))


def shadowed(eval, v):
    return eval(v, key=abs)


print(shadowed(max, [1, -2]))


class Shape:
    sides = 4
    exec("corners = sides")
    area = eval("sides * corners")


print(Shape.corners, Shape.area)

# Builtins of one's own
attempt(eval, "len", {"__builtins__": {}})
attempt(eval, "(lambda: size('ab'))()", {"__builtins__": {"size": len}})
attempt(exec, "import math", {"__builtins__": {}})
attempt(eval, "eval('len', {})", {"__builtins__": {"eval": eval}})
print(type(__builtins__).__name__, eval("__builtins__['abs'](-1)", {}))

attempt(eval, "1", [])
attempt(eval, "1", 5)
attempt(eval, "1", {}, 5)
attempt(exec, "1", [])
attempt(exec, "1", {}, 5)
attempt(eval, 5)
attempt(exec, None)
