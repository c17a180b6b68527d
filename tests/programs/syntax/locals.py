def snapshot(a, flag):
    if flag:
        maybe = 1
    captured = 2

    def inner():
        own = captured
        return sorted(locals().items())

    print(dir(), vars()["captured"], "{a}".format(**locals()), inner())


snapshot("first", True)
snapshot("second", False)


class Namespace:
    locals()["made"] = 5
    print(made, "made" in dir())


def rebound(locals):
    return locals()


print(rebound(lambda: "another function"))
