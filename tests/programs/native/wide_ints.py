"""Ints that pass 49 and 64 bits, and masks that need only their low ones."""

WORD, MODULUS, PRIME = (1 << 64) - 1, 2**64, 2**61 - 1


def splitmix(state, count):
    total = 0.0
    for _ in range(count):
        state = (state + 0x9E3779B97F4A7C15) & WORD
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & WORD
        z = (z ^ z >> 27) * 0x94D049BB133111EB % MODULUS
        z = (z << 7 | z >> 57) & WORD
        total += z / 2**64 + z % 10 + (z > state)
    return state, total


def powers(base, count):
    value, kept = 1, []
    for exponent in range(count):
        value = value * base % PRIME
        kept.append(value - base**exponent // -7 + (-value >> exponent))
    return kept[-3:]


def squares(count):
    """The C library's square is not always the rounded product."""
    different = 0
    for index in range(count):
        x = 1 + index / 977
        different += x**2 != x * x
    return different


def mixed(count):
    total = zero = 0
    for index in range(count):
        zero = zero * -1
        total += index * 2**50 if index < 20 else 0.5
    return total, zero


print(splitmix(1, 50), splitmix(WORD, 3), splitmix(-5, 3))
print(powers(3, 30), powers(2**40 + 1, 9), powers(-3, 50))
print(squares(5000), mixed(3), mixed(19), mixed(30))
