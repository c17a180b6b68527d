"""Integers far beyond memory are refused promptly, as constants or computed, and arithmetic goes on."""


def attempt(name, action):
    try:
        print(name, action().bit_length())
    except (MemoryError, OverflowError):
        print(name, "too large")


ten = len("0123456789")
attempt("constant shift", lambda: 1 << 10**10)
attempt("computed shift", lambda: 1 << ten**10)
attempt("constant power", lambda: 10**10**9)
attempt("computed power", lambda: ten**ten**9)
attempt("power of one", lambda: 1**ten**9)
attempt("right shift", lambda: 5 >> ten**10)
print(ten**30 + 1)
