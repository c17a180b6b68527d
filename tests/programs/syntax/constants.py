print(0, 0.0, -0.0, False, 1, 1.0, True, 1 + 0j, -0j, (0, 0.0), (0.0, 0), (False, -0.0))
print(127, 128, -128, -129, 2**30 - 1, 2**30, -(2**31), 2**63, -(2**63), 2**64, -(10**40))
print(1e308 * 10, -1e999, 1e999 - 1e999, 1073741823.0, 1073741824.0, 5e-324, 0.1 + 0.2)
print(7 // -2, -7 % 2, 7 / 2, 2**-1, ~5, +True, True & True, True + True, not "", 1 << 300)
print("ab" * 3, "a" + "b", b"\0\xff" * 2, "%d" % 3, ..., None, (), ((),), __debug__)
print(ascii("\ud800 \xe9 \U0001f600 \0"), len("x" * 1000))


def fresh():
    return [1, 2, 3], {1, 2, 3}


fresh()[0].append(4)
print(fresh()[0], sorted(fresh()[1]))

for failing in (lambda: 1 / 0, lambda: 1 << -1, lambda: "a" + 1, lambda: -"a", lambda: 1 @ 2):
    try:
        failing()
    except Exception as error:
        print(type(error).__name__)


def small(x):
    return x + True, x - 127, x + 128, x - -128, x + 1.0, x * 1


print(small(1), small(0.5))
