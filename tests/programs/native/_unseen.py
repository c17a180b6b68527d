"""Ways to do things that the native tier's guesses know nothing of."""

import operator


def hidden(value):
    return operator.itemgetter(0)([value])


def lines_of(error):
    found, level = [], error.__traceback__
    while level:
        found.append((level.tb_frame.f_code.co_name, level.tb_lineno))
        level = level.tb_next
    return type(error).__name__, found
