"""Translates bytecode to SSA, relying on the guesses and checking each.

The translator is built in layers, each a subclass of the one before:

    builder      nodes, variables, and the exits that describe them to the interpreter
    conversions  between the ways that a value can be held
    joins        where paths meet, and loops begin
    arithmetic, containers, operators, iteration, tables, objects, builtins, inlining, reductions,
    calls        the operations: a method `on_x` translates operation x
    translator   walks the blocks, and leaves to the interpreter what no layer takes
"""
