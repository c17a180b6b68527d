# ipupyc-test: no-stress


class Contrary:
    __eq__ = object.__ne__


class Missing(dict):
    __missing__ = dict.__getitem__


own_getter = property()
own_getter.__init__(own_getter)
for action in (
    lambda: Contrary() == 1,
    lambda: Missing()[1],
    lambda: own_getter.__isabstractmethod__,
):
    try:
        action()
    except RecursionError:
        print("RecursionError")
