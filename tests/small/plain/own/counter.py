"""A module of the program's own."""

print("loading")
STEP = 2
count = 0


def bump() -> None:
    global count
    count += STEP


def name():
    return __name__


def unused(made=print("a default")):  # noqa: B008
    try:
        return made
    except TypeError:
        return None


class Unused:
    pass


if __name__ == "__main__":
    print("not the program")
