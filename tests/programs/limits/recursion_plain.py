"""Unbounded recursion raises RecursionError, unwinds every frame and can happen again."""

# ipupyc-test: no-stress
active = 0


def dive(n):
    global active
    active += 1
    try:
        return dive(n + 1) + 1
    finally:
        active -= 1


def ping(n):
    return pong(n + 1) + 1


def pong(n):
    return ping(n + 1) + 1


def triangle(n):
    return n + triangle(n - 1) if n else 0


for start in (dive, ping, dive):
    try:
        start(0)
    except RecursionError:
        print("RecursionError", active)
print(triangle(100))
