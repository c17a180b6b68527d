"""The multi-REPL: one prompt, and an interpreter on every tile.

loop.py        runs entries in a session, and reports what went wrong
terminal.py    reads entries at a prompt
script.py      reads them from a pipe or a file
syntax.py      tells where an entry ends, and what is being completed
shell.py       serves the shell that runs on a tile, and shell_terminal.py reads its lines
"""
