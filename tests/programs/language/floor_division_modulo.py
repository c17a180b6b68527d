"""Floor division, modulo and divmod round toward minus infinity for every sign and size."""

import math

for a in (17, -17, 15, -15, 0):
    print(a, [(a // b, a % b) for b in (5, -5, 1, -1, 8, -8)])
print(-17 // 5, -17 % 5, 17 // -5, 17 % -5, -1 // 8, -1 % 8)
for a in (-(2**31), 2**31, -(2**63), 2**63, -(10**25) - 3):
    print([divmod(a, b) for b in (-1, 7, -7, 2**32 + 1, -(2**70))])
for a, b in ((7.5, 2), (-7.5, 2), (7.5, -2), (-7, 2.5), (1, 0.1), (-1e-20, 1.0), (6.0, -3)):
    print(a, b, a // b, a % b, divmod(a, b), math.fmod(a, b))
print(int(-17 / 5), math.floor(-3.4), math.ceil(-3.4), math.trunc(-3.9), -(-17 // 5))
print(True // True, True % 2, -True // 2)
for a, b in ((3, 0), (3.0, 0), (3, 0.0), (2**80, 0), (0, False)):
    for name, op in (
        ("//", lambda: a // b),
        ("%", lambda: a % b),
        ("divmod", lambda: divmod(a, b)),
    ):
        try:
            print(name, op(), end=" ")
        except Exception as e:
            print(name, type(e).__name__, end=" ")
    print()
