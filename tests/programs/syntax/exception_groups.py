def attempt(error, action):
    try:
        try:
            if error:
                raise error
        except* KeyError as group:
            print("keys", repr(group))
            if action == "again":
                raise
            if action == "new":
                raise OSError("new")
        except* (ValueError, IndexError):
            print("values")
        else:
            print("else")
        finally:
            print("finally")
    except BaseException as escaped:
        print("escaped", repr(escaped))


def mixed():
    return ExceptionGroup("top", [KeyError(1), ExceptionGroup("in", [TypeError(2), KeyError(3)])])


for action in ("nothing", "again", "new"):
    attempt(mixed(), action)
    attempt(KeyError("naked"), action)
attempt(None, "nothing")
attempt(TypeError("unmatched"), "nothing")
attempt(ExceptionGroup("all", [ValueError(), KeyError()]), "nothing")

try:
    try:
        raise KeyError
    except* ExceptionGroup:
        pass
except TypeError:
    print("a group class is refused")
