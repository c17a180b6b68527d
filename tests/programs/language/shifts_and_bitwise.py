"""Shifts and bitwise operators act on unbounded two's complement integers."""

for n in (0, 29, 30, 31, 32, 33, 62, 63, 64, 65, 100):
    print(n, 3 << n, -3 << n, 1234567 >> n, -1234567 >> n, (5 << n) >> n)
values = (0x7FFFFFFF, 0x80000000, -0x80000001, 2**63, -(2**64) + 9, -6)
for a in values:
    print(hex(~a), [hex(a & b) for b in values])
    print([a | b for b in values[3:]], [a ^ b for b in values[3:]])
    print(a.bit_length(), a.bit_count(), a & 0xFFFFFFFF, a >> 200)
print(True & True, True | 0, True ^ True, True << 4, bin(-10), oct(-64), hex(-255))
print(0 << 1000, -1 >> 2**40, 7 >> 2**40)
for a, n in ((1, -1), (0, -5), (2**70, -1), (1.0, 1), (1, 1.0)):
    for shift in (lambda: a << n, lambda: a >> n):
        try:
            print(shift())
        except Exception as e:
            print(type(e).__name__)
