"""Hot integer loops carry on exactly when a value outgrows 32 and then 64 bits partway."""


def fifth_powers(n):
    total = 0
    passed = -1
    for i in range(n):
        total += i * i * i * i * i
        if passed < 0 and total > 9223372036854775807:
            passed = i
    return total, passed, i


def countdown(start, step, n):
    steps = 0
    while steps < n:
        start -= step
        steps += 1
    return start, steps


def generator_state(state, multiplier, modulus, n):
    mixed = 0
    for _ in range(n):
        state = (state * multiplier + 12345) % modulus
        mixed ^= state >> 3
    return state, mixed


for n in (50, 1900, 9000):
    print(fifth_powers(n))
print(
    countdown(0, 3, 5000), countdown(-(2**31) + 7000, 3, 5000), countdown(-(2**63) + 7000, 3, 5000)
)
print(generator_state(1, 75, 65537, 4000))
print(generator_state(1, 1103515245, 2**31 - 1, 4000))
print(generator_state(1, 6364136223846793005, 2**61 - 1, 4000))
