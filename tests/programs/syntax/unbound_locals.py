def report(function, *arguments):
    try:
        print(function.__name__, function(*arguments))
    except NameError as error:
        print(function.__name__, type(error).__name__, error)


def one_branch(flag):
    if flag:
        value = 1
    return value


def deleted_on_a_later_turn(turns):
    value = 0
    for turn in range(turns):
        value + 1
        del value
    return "done"


def interrupted(divisor):
    try:
        value = 1 // divisor
    except ZeroDivisionError:
        pass
    return value


def deleted_before_the_exception(divisor):
    value = 1
    try:
        del value
        value = 1 // divisor
    finally:
        return value


def exception_name(divisor):
    error = "kept"
    try:
        1 // divisor
    except ZeroDivisionError as error:
        pass
    return error


def own_cell(flag):
    if flag:
        value = 1
    return value, (lambda: value)()


def free_cell(flag):
    if flag:
        value = 1
    return (lambda: value)()


def parameter(value):
    if not value:
        del value
    value += 1
    return value


for function in (
    one_branch,
    interrupted,
    deleted_before_the_exception,
    exception_name,
    own_cell,
    free_cell,
    parameter,
):
    report(function, 1)
    report(function, 0)
report(deleted_on_a_later_turn, 1)
report(deleted_on_a_later_turn, 2)
