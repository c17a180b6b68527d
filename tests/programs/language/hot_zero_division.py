"""Integer division by zero partway through a hot loop raises and leaves the partial state."""


def quotients(n, pole):
    before = after = total = 0
    try:
        for i in range(n):
            before += 1
            total += 1000003 // (i - pole) + -77 % (i - pole)
            after += 1
    except ZeroDivisionError:
        print("ZeroDivisionError", end=" ")
    return i, before, after, total


def unused_result(n):
    for i in range(n):
        counts[0] += 1
        ignored = 5 % (3333 - i)
        counts[1] += 1


print(quotients(5000, -1))
print(quotients(5000, 6000))
print(quotients(5000, 4096))
print(quotients(5000, 0))
counts = [0, 0]
try:
    unused_result(5000)
except ZeroDivisionError:
    print("ZeroDivisionError", counts)
skipped = kept = 0
for k in range(-3000, 3000):
    try:
        kept += k // (k % 500 - 250)
    except ZeroDivisionError:
        skipped += 1
print(k, skipped, kept)
