// The IPU's vector types. Code for the CPU often defines its own, so only `__IPU__` implies this.
#ifndef IPUPYC_IPUDEF_H
#define IPUPYC_IPUDEF_H

#include <ipupyc/simd.hpp>
#include <poplar/HalfFloat.hpp>
#include <poplar/Loops.hpp>

#define IPUPYC_VECTORS(name, Lane)                                                                 \
  using name##2 = ipupyc::simd::Pack<Lane, 2>;                                                     \
  using name##4 = ipupyc::simd::Pack<Lane, 4>;
IPUPYC_VECTORS(float, float)
IPUPYC_VECTORS(char, char)
IPUPYC_VECTORS(uchar, unsigned char)
IPUPYC_VECTORS(short, short)
IPUPYC_VECTORS(ushort, unsigned short)
IPUPYC_VECTORS(int, int)
IPUPYC_VECTORS(uint, unsigned)
// An IPU's long has 32 bits.
IPUPYC_VECTORS(long, int)
IPUPYC_VECTORS(longlong, long long)
#undef IPUPYC_VECTORS

#endif
