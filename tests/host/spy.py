"""For fresh_globals.cpp: keeps the globals of its caller, which does not ask for them itself."""

import sys

kept = {}


def keep_globals():
    global kept
    kept = sys._getframe(1).f_globals
