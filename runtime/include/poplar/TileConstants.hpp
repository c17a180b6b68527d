// Facts about a tile. The addresses of an IPU's memory and registers mean nothing here, and are
// left out, so that code which depends on them fails to build.
#ifndef IPUPYC_POPLAR_TILE_CONSTANTS_HPP
#define IPUPYC_POPLAR_TILE_CONSTANTS_HPP

#define CTXT_WORKERS 6
#define NUM_STRIDE_BITS 10

// The one register that __builtin_ipu_get can read, which holds the worker's number.
#define CSR_W_WSR__INDEX 1
#define CSR_W_WSR__CTXTID_M1__MASK 7

#endif
