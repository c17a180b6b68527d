"""A result that the tile could never hold is refused before any work is done on it."""

import math

huge = int("1" + "0" * 12)
for action in (
    lambda: 3**huge,
    lambda: (-2) ** huge**2,
    lambda: 1 << huge,
    lambda: math.factorial(huge),
    lambda: math.comb(2 * huge, huge),
    lambda: math.perm(huge, huge // 2),
    lambda: (1).to_bytes(huge),
    lambda: format(1, f"0{huge},"),
    lambda: format(1.0, ".2000000000f"),
):
    try:
        action()
    except MemoryError:
        print("refused")
print(round(7, -huge), pow(3, huge, 1000))
