import copy
import traceback


def caught(action):
    try:
        action()
    except BaseException as error:
        return error


class Fallback:
    def __getattr__(self, name):
        raise AttributeError("no")


class Renamed(ImportError):
    name = property(lambda self: "fixed")


error = caught(lambda: "text".missing)
print(error.name, error.obj, vars(error), caught(lambda: Fallback().other).name)
print(caught(lambda: undefined).name, Renamed("message", name="given").name)
error = caught(lambda: __import__("no_such_module"))
print(error.name, error.msg, error.path, vars(error))

for error in (
    OSError(2, "gone", "first", None, "second"),
    OSError(None, None),
    OSError("alone"),
    ImportError("message", name="name", path="path"),
    SyntaxError("bad", ("file.py", 3, 7, "  x = $$ 1\n", 3, 9)),
    UnicodeDecodeError("ascii", b"\xff", 0, 1, "too high"),
    SystemExit(1, 2),
):
    twin = copy.copy(error)
    details = [getattr(twin, name, "-") for name in "errno filename2 path lineno code".split()]
    print(repr(twin), twin, vars(error), details, traceback.format_exception_only(twin))

stop = StopIteration(1)
stop.value = 2
print(stop.value, stop.args, vars(stop))

chained = KeyError("effect")
chained.__cause__ = ValueError("cause\non two lines")
inner = ExceptionGroup("inner", [TypeError(number) for number in range(17)])
inner.add_note("a note")
for members in [chained, inner], [inner, chained]:
    print("".join(traceback.format_exception(ExceptionGroup("outer", members))))

for base in OSError, SystemExit, StopIteration, KeyError:
    for initialise in lambda self, *arguments: None, base.__init__:
        error = type("Own", (base,), {"__init__": initialise})(1, 2)
        print(error.args, getattr(error, "code", "-"), getattr(error, "value", "-"))
print(ArithmeticError.__subclasses__(), OSError.__subclasses__()[:3], bool in int.__subclasses__())
