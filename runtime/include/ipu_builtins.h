// Those of popc's __builtin_ipu functions that have a meaning apart from an IPU's registers.
#ifndef IPUPYC_IPU_BUILTINS_H
#define IPUPYC_IPU_BUILTINS_H

#include <ipu_vector_math>
#include <poplar/TileConstants.hpp>

#define IPUPYC_BUILTIN(name, function)                                                             \
  template <class... Types> inline auto __builtin_ipu_##name(const Types &...values) {             \
    return ipu::function(values...);                                                               \
  }
IPUPYC_BUILTIN(exp, exp) IPUPYC_BUILTIN(exp2, exp2) IPUPYC_BUILTIN(ln, log)
IPUPYC_BUILTIN(log2, log2) IPUPYC_BUILTIN(max, fmax) IPUPYC_BUILTIN(min, fmin)
IPUPYC_BUILTIN(rsqrt, rsqrt) IPUPYC_BUILTIN(sigmoid, sigmoid) IPUPYC_BUILTIN(tanh, tanh)
#undef IPUPYC_BUILTIN

// `limits` holds the least value and the greatest.
template <class Type, class Lane>
Type __builtin_ipu_clamp(const Type &value, ipupyc::simd::Pack<Lane, 2> limits) {
  return ipu::fmin(ipu::fmax(value, limits[0]), limits[1]);
}

// The bits of `value` that are clear in `mask`.
template <class Type> Type __builtin_ipu_andc(Type value, Type mask) {
  for (size_t index = 0; index < sizeof value; ++index)
    reinterpret_cast<char *>(&value)[index] &= ~reinterpret_cast<char *>(&mask)[index];
  return value;
}

template <class Type> auto __builtin_ipu_isnan(Type value) { return value != value; }
template <class Type> auto __builtin_ipu_isinf(Type value) { return ipu::fabs(value) == INFINITY; }
template <class Type> auto __builtin_ipu_isfinite(Type value) { return value - value == 0; }

inline float __builtin_ipu_f16tof32(half value) { return value; }
inline half __builtin_ipu_f32tof16(float value) { return value; }
inline float2 __builtin_ipu_f16v2tof32(half2 value) { return ipupyc::simd::convert<float>(value); }
inline half2 __builtin_ipu_f32v2tof16(float2 value) { return ipupyc::simd::convert<half>(value); }
inline half4 __builtin_ipu_f32v4tof16(float4 value) { return ipupyc::simd::convert<half>(value); }
inline unsigned __builtin_ipu_popc(int value) { return __builtin_popcount(value); }

inline unsigned __builtin_ipu_get_tile_id() { return unsigned(ipupyc_worker_v1()->tile); }

#define __builtin_ipu_get(index) ::ipupyc::read_register<index>()

namespace ipupyc {

template <unsigned Index> unsigned read_register() {
  static_assert(Index == CSR_W_WSR__INDEX, "only the worker status register can be read");
  return unsigned(ipupyc_worker_v1()->number);
}

} // namespace ipupyc

// Each tile has its own sequence, the same in every engine. It is not an IPU's.
inline unsigned long long __builtin_ipu_urand64() {
  ipupyc_worker *worker = ipupyc_worker_v1();
  uint64_t bits = ((uint64_t(worker->tile) << 40) + ++worker->random_count) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

inline unsigned __builtin_ipu_urand32() { return unsigned(__builtin_ipu_urand64()); }

// These two are uniform between -0.5 and 0.5.
inline float __builtin_ipu_urand_f32() { return int(__builtin_ipu_urand32()) * 0x1p-32f; }
inline half __builtin_ipu_urand_f16() { return __builtin_ipu_urand_f32(); }

#endif
