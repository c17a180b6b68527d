// Poplar must be told how much stack a recursive function takes. Here a tile's stack is large, and
// no part of its memory, so the declarations are accepted and change nothing.
#ifndef IPUPYC_POPLAR_STACK_SIZE_DEFS_HPP
#define IPUPYC_POPLAR_STACK_SIZE_DEFS_HPP

#define DEF_STACK_USAGE(...) static_assert(true, "")
#define DEF_FUNC_CALL_PTRS(...) static_assert(true, "")

#endif
