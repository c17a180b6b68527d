"""Repeating a sequence far beyond memory is refused, including counts that wrap in 32 bits."""


def attempt(name, action):
    try:
        print(name, len(action()))
    except (MemoryError, OverflowError):
        print(name, "too large")


attempt("str", lambda: "x" * 10**12)
attempt("list", lambda: [0] * 10**12)
attempt("bytearray", lambda: bytearray(10**12))
attempt("count past 32 bits", lambda: "x" * (2**32 + 3))
attempt("size past 32 bits", lambda: "abcd" * (2**30 + 1))
attempt("tuple past 32 bits", lambda: (1, 2) * (2**29 + 1))
attempt("small", lambda: "x" * 1000)
