"""Ints at the edges of their representations, and their errors."""


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for edge in 2**48, 2**63, 2**64:
    for n in edge - 1, edge, -edge, -edge - 1:
        print(
            n + 1, n - 1, -n, ~n, abs(n), n // -1, n * n, n >> 1, n << 15, hash(n), n - n is n * 0
        )
        print(n & -n, n | -edge, n ^ -1, n.bit_length(), n.bit_count(), divmod(n, -7), float(n))

# Each of these makes the first guess at a digit of the quotient too high.
print(divmod(2**255 - 2**191, 2**191 + 1), divmod(2**191 + 2**128 - 2**65, 2**127 + 2**64 - 1))
print(divmod(2**256 - 1, 2**128 - 1), divmod(2**191 + 3, 2**189 + 1), divmod(2**128 - 1, 2**64 - 1))

for zero in 0, False:
    show(lambda: 2**70 // zero)
    show(lambda: 2**70 % zero)
    show(lambda: 2**70 / zero)
    show(divmod, 5, zero)
    show(pow, zero, -1)
show(lambda: 1 << -1)
show(lambda: 1 << 2**70)
show(lambda: (0 << 2**70, -5 >> 2**70, (-1) ** (2**70 + 1), 0**2**70, 0**0))
show(lambda: 10**400 / 3)
show(lambda: (10**400 / 10**399, 1 / 10**400, -1 / 10**400, 0 / -(10**400), 3 / 2**1075))
show(float, 2**1024 - 2**970)
show(float, 2**1024 - 2**970 - 1)
for arguments in (3, -1, 7), (2, -1, 4), (2, 5, 0), (2, 5, -7), (7, -1, 1), (5, 0, -1), (2, 0.5, 3):
    show(pow, *arguments)
show(pow, 2, 3, "4")
show(pow, base=2, exp=5, mod=None)
print([round(n, -1) for n in (5, 15, 25, -15, 26)], round(7, 2), round(7, -50), round(True))
print(2**53 + 1 == 2.0**53, 2**53 + 1 > 2.0**53, 10**400 < float("inf"), 10**400 == float("nan"))
print(True & True, True | 0, True ^ True, +True, -True, ~True, True + True, True.real, hex(True))
print(
    format(True), format(True, "d"), format(True, ">3"), bool(), bool([0]), (7).as_integer_ratio()
)
show(abs, "a")
show(round, "a")
show(bin, 1.0)
show(lambda: int.__add__(1, 1.0))
