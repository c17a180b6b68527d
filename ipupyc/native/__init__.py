"""The native tier: compiles the loops of a program's bytecode, ahead of time. See docs/native.md.

    routines, instructions   bytecode, with its blocks and loops
    guessing                 the types that values are likely to have
    planner                  which loops would gain
    translating              bytecode to typed SSA, with a check for each guess
    optimiser, chunks        checks moved out of loops, and proved away
    emitter, linking         LLVM IR, made of the runtime's own primitives

`jobs` says what goes in and comes out, and `driver` takes one through.
"""
