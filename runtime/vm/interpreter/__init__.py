"""The interpreter: one handler for each opcode, and the loop that threads them together.

A handler may allocate, raise and call Python. A value stays alive while a register or a variable of
the systems subset holds it. A handler reads all its inputs before it writes a target, and writes
none if it raises.
"""
