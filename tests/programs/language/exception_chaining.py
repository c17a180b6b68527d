"""Exceptions record cause and context, and a bare raise finds the active exception."""

import sys


def again():
    raise


def fail(how):
    try:
        {}["k"]
    except LookupError as first:
        if how == "implicit":
            raise ValueError("v")
        if how == "from":
            raise ValueError("v", 2) from first
        if how == "none":
            raise ValueError from None
        if how == "class":
            raise ValueError from IndexError
        if how == "not an exception":
            raise 5
        try:
            1 // 0
        except ArithmeticError:
            pass
        if how == "bad clause":
            try:
                raise OSError
            except no_such_name:
                pass
        again()


name = lambda e: type(e).__name__
for how in ("implicit", "from", "none", "class", "not an exception", "bad clause", "again"):
    try:
        fail(how)
    except Exception as err:
        args = err.args if isinstance(err, (ValueError, KeyError)) else "-"
        print(
            how,
            name(err),
            args,
            name(err.__cause__),
            name(err.__context__),
            err.__suppress_context__,
        )
print(sys.exc_info()[0])
for check in (again, lambda: err):
    try:
        check()
    except Exception as e:
        print(name(e))
