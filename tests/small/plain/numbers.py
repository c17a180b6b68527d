import math

for a in (-7, 0, 7, 2**40):
    for b in (-2, 3, True):
        print(a + b, a - b, a * b, a // b, a % b, a / b, a & b, a | b, a ^ b, a < b, a == b)
    print(-a, ~a, abs(a), a << 3, a >> 2, divmod(a, 5), float(a), bool(a))
for x in (-2.5, 0.1, 1e22):
    print(x + 1, x * x, x / 4, x // 2, x % 2, -x, abs(x), x < 1, x == 0.1, math.floor(x / 1e21))
print(3**5, int(2.9), min(3, 1.5), max(1, 2, 3), math.sqrt(2.0), math.pi)
print(f"{1 / 3:.4f} {255:#x} {1234567:,} {2.5!r:>6}|")
