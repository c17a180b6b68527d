"""Flags for C++ that popc accepts and the system's compiler does not.

Each also lets some real mistakes through, so a source gets one only after failing for want of it.
"""

import re

_CHANGES_MEANING = re.compile(r"error: .* changes meaning of ")
_DROPS_CONST = re.compile(
    r"error: .*(casts away qualifiers|discards qualifiers|drops 'const'"
    r"|invalid conversion from 'const |cannot initialize .* rvalue of type 'const "
    r"|assigning to .* from 'const )|note: .*would lose const qualifier"
)
_WRITES_CONST = re.compile(r"error: .*(read-only|returns a const value|const-qualified)")


def lenient_flags(report: str) -> list[str]:
    """The flags that may cure the errors of a report."""
    flags = []
    if _CHANGES_MEANING.search(report):
        flags.append("-fpermissive")
    if _DROPS_CONST.search(report) and not _WRITES_CONST.search(report):
        flags.append("-DIPUPYC_MUTABLE_INPUTS")
    return flags
