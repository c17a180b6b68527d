"""Floats print as the shortest text that reads back, and round() works on the exact value."""

print(0.1 + 0.2, 0.1 * 3, 1 / 3, 2 / 3, 1.1 * 1.1, 4.35 * 100, 730.0, 91.7)
print(1e15, 1e16, 123456789012345680.0, 1e22, 1e23, 0.0001, 0.00001, 1.5e-7)
print(5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 16777217.0)
print([round(x) for x in (0.5, 1.5, 2.5, -0.5, -1.5, 0.49999999999999994, 1e18)])
print([round(x, 2) for x in (2.675, 1.005, 0.125, 0.375, -0.004, 88.885, 1e300)])
print(
    round(1250, -2), round(1350, -2), round(-25, -1), round(1250.0, -2), round(7, 3), round(2.5, 0)
)
print([round(777 / n, 1) for n in range(3, 16)])
print("%.2f %.0f %.0f %.20f %.3e %g %g" % (2.675, 0.5, 1.5, 0.1, 99950.0, 1e-5, 1234567.0))
total = 0.0
for _ in range(10):
    total += 0.1
print(total, sum([0.1] * 10), [total], str(total) == repr(total))
x, misses, digits = 1.0, 0, 0
for i in range(400):
    x = x * 3.7 + 0.013 if i < 200 else x / 11.3
    misses += float(repr(x)) != x
    digits += len(repr(x))
print(x, misses, digits, (0.75).as_integer_ratio(), (0.1).hex())
