// `half`, which is IEEE binary16 as on an IPU, and its vectors.
#ifndef IPUPYC_POPLAR_HALF_FLOAT_HPP
#define IPUPYC_POPLAR_HALF_FLOAT_HPP

#include <ipupyc/simd.hpp>
#include <poplar/IeeeHalf.hpp>

using half2 = ipupyc::simd::Pack<half, 2>;
using half4 = ipupyc::simd::Pack<half, 4>;
using half8 = ipupyc::simd::Pack<half, 8>;

#endif
