def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def counter(step=1):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    return advance


def describe(first, second=2.5, *rest, flag=False):
    print(first, second, len(rest), flag)


def successor(number):
    return number + 1


def twice(function, value):
    return function(function(value))


print(fibonacci(12))
by_one, by_half = counter(), counter(step=0.5)
print(by_one(), by_half(), by_one(), by_half())
describe(1)
describe("a", None, 3, 4, flag=True)
print(twice(lambda x: x * 3, 2), twice(abs, -1.5), sep=", ", end=".\n")
print(list(map(successor, filter(lambda n: n % 2, range(5)))))
value = None
for value in (0, "", 2.0, "x"):
    print("true" if value else "false", value is None)
if __name__ == "__main__":
    print("main")

counts = {}
for word in ("a", "b", "a", "c", "b", "a"):
    counts[word] = counts.get(word, 0) + 1
for word, count in counts.items():
    print(word, count)
squares = {n: n * n for n in range(20)}
del squares[3]
print(len(squares), squares[7], 3 in squares, list(counts))
assert len(squares) == 19, "one is gone"
