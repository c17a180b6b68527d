"""The shell, which runs on tile 0. The host only edits its lines, and starts other tiles for it.

loop        runs a line, or completes one
commands    what a line can say
copying     a file, whole or not at all
words       quotes, wildcards and redirection
scripts     Python files; the one module that other tiles load
"""


class ShellError(Exception):
    """A mistake that is reported in one line."""
