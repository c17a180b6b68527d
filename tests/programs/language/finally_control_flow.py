"""A finally clause runs exactly once for each way out and can override the pending exit."""


def leave(body, cleanup, log):
    for turn in range(2):
        try:
            try:
                log.append("try")
                if body == "return":
                    return "from try"
                if body == "break":
                    break
                if body == "continue":
                    continue
                if body == "raise":
                    raise KeyError
                if body == "caught":
                    raise ValueError
            except ValueError:
                log.append("except")
            else:
                log.append("else")
            finally:
                log.append("finally")
                if cleanup == "return":
                    return "from finally"
                if cleanup == "break":
                    break
                if cleanup == "continue":
                    continue
                if cleanup == "raise":
                    raise ValueError
        finally:
            log.append(turn)
    else:
        log.append("loop else")
    return "end"


for body in ("fall", "return", "break", "continue", "raise", "caught"):
    for cleanup in ("fall", "return", "break", "continue", "raise"):
        log = []
        try:
            result = leave(body, cleanup, log)
        except Exception as e:
            result = type(e).__name__
        print(body, cleanup, result, log)
