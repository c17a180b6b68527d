"""A variable in a hot loop may turn from int to float, bool, str or None and keep its exact type."""


def drift(n, turn):
    x = 0
    for i in range(n):
        x += i
        if i == turn:
            x = x / 4
    return x


def largest(n, floor):
    best = floor
    for i in range(n):
        v = i * 31 % 1000
        best = v if v > best else best
    return best


def spoil(n, turn, replacement):
    total, step, done = 0, 2, 0
    try:
        for i in range(n):
            done += 1
            if i == turn:
                step = replacement
            total += step * 3
    except TypeError:
        print("TypeError", end=" ")
    return i, done, total, step


print(drift(5000, -1), drift(5000, 3001), drift(5000, 4999), drift(0, 0))
print(largest(4000, 0.5), largest(4000, 999.0), largest(4000, 2000), largest(1, False))
for replacement in (5, 0.1, True, 2**64, "ab", None):
    print(spoil(6000, 4321, replacement))
