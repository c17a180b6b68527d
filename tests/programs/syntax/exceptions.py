import sys


def handled():
    return repr(sys.exc_info()[1])


def clauses(error):
    try:
        if error:
            raise error
    except (KeyError, IndexError) as caught:
        print("lookup", repr(caught))
    except ValueError:
        try:
            raise TypeError("inner")
        except TypeError as inner:
            print(handled(), repr(inner.__context__))
        print(handled())
    except:
        print("passing on")
        raise
    else:
        print("else")
    finally:
        print("finally", handled())


for error in (None, KeyError(1), IndexError, ValueError(2), OSError(3)):
    try:
        clauses(error)
    except OSError as error:
        print("outside", repr(error))
print(handled(), "error" in globals())


def exits(way):
    for turn in range(2):
        try:
            try:
                if way == "break":
                    break
                if way == "continue":
                    continue
                if way == "return":
                    return way
                raise KeyError(turn)
            except KeyError as error:
                if turn:
                    return error
            finally:
                way_was, way = way, way + ""
                print("inner", way_was, handled())
        finally:
            print("outer", turn)
    return "end"


for way in ("break", "continue", "return", "raise"):
    print(repr(exits(way)))


def overriding():
    value = "first"
    for _ in range(2):
        try:
            return 1 // 0
        finally:
            continue
    try:
        return value
    finally:
        value = "second"


def fails_while_returning():
    try:
        try:
            return "lost"
        except KeyError:
            print("a finally clause is outside its own try")
        finally:
            raise KeyError("from finally")
    except KeyError as error:
        return error.args


def again():
    raise


print(overriding(), fails_while_returning())
try:
    try:
        raise KeyError(1) from ValueError(2)
    except KeyError:
        again()
except KeyError as error:
    print(repr(error.__cause__), error.__suppress_context__)
try:
    try:
        raise KeyError
    except undefined:
        pass
except NameError as error:
    print(repr(error.__context__))
