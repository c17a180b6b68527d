def attempt(function, *arguments):
    try:
        print(repr(function(*arguments)))
    except (TypeError, ValueError, AttributeError) as error:
        print(type(error).__name__, error)


for arguments in (
    ("ordinary", [ValueError(1)]),
    ("base", (KeyboardInterrupt(), ValueError())),
    ("empty", []),
    ("set", {ValueError()}),
    ("class", [ValueError]),
    (1, [ValueError()]),
    ("alone",),
):
    attempt(BaseExceptionGroup, *arguments)
    attempt(ExceptionGroup, *arguments)


class Coded(ExceptionGroup):
    def __new__(cls, message, exceptions, code):
        group = super().__new__(cls, message, exceptions)
        group.code = code
        return group

    def derive(self, exceptions):
        return Coded(self.message, exceptions, self.code)


group = Coded("top", [KeyError(1), ExceptionGroup("inner", [OSError(2), KeyError(3)])], 7)
group.add_note("a note")
group.__cause__ = ValueError("cause")
print(group, group.message, group.exceptions, ExceptionGroup, ExceptionGroup[int])
keys, rest = group.split(KeyError)
print(repr(keys), repr(rest), keys.code, keys.__notes__, repr(rest.__cause__), sep="\n")
print(group.subgroup(Exception) is group, group.subgroup((TypeError,)), group.split(TypeError)[0])
attempt(group.subgroup, lambda error: error.args == (3,))
attempt(group.split, "text")
try:
    group.message = "other"
except AttributeError:
    print("read-only")
