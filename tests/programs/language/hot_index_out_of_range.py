"""In a hot loop a negative index wraps once, a bad index raises, and earlier work is kept."""


def walk(data, start, step, n):
    total, at, done = 0, start, 0
    try:
        for _ in range(n):
            total += data[at]
            at += step
            done += 1
    except IndexError:
        print("IndexError", end=" ")
    return total, at, done


def smooth(src, dst):
    for i in range(len(src)):
        dst[i] = src[i - 1] + src[i]
        dst[i] += src[i + 1]


data = [i * i % 97 for i in range(3000)]
print(walk(data, 0, 1, 3000))
print(walk(data, 0, 1, 3001))
print(walk(data, 1500, -1, 4000))
print(walk(data, 1500, -1, 9000))
print(walk(data, 1, 2**32, 5000))
print(walk([], 0, 0, 5000), walk([], 0, 0, 0))
out = [-1] * 3000
try:
    smooth(data, out)
except IndexError:
    print("IndexError", out[:3], out[-3:], sum(out))
