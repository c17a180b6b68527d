def sieve(limit):
    is_prime = [True] * limit
    for n in range(2, limit):
        if is_prime[n]:
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return [n for n in range(2, limit) if is_prime[n]]


primes = sieve(60)
print(len(primes), primes[-1], sum(primes), 13 in primes)
primes.append(61)
print(primes.pop(), primes.pop(0), primes[2:5])

grid = [[row * column for column in range(3)] for row in range(3)]
grid[1][2] = 0.5
print(grid, (1, "a", None))
for index, (left, right) in enumerate(zip(primes[:3], reversed(primes), strict=False)):
    print(index, left, right)

total = 0
for turn in range(300):  # Far more than the heap holds.
    kept = [turn] * 40
    total += kept[turn % 40]
print(total, sorted([3, 1, 2]))
line = "the quick brown fox é€"
words = line.split()
print(len(line), line[4], line[-1], line[4:9], len(words), "-".join(words))
built = ""
for letter in line:
    if letter not in "aeiou ":
        built = built + letter
print(built, built == line, built < line, str(12) + "!", "ab" * 3, ord("a"), chr(955))
print(f"{words[1]:>8}|{len(built)}", line.startswith("the"), line.find("fox"))
print("Wörld ǆ ß".upper())

a, b, c, d, e, f, g, h, i, j, k, m, n = range(13)
print(a, b, c, d, e, f, g, h, i, j, k, m, 2.5, "x", f"a={a} b={b} c={c} d={d} e={e} f={f} n={n}")
