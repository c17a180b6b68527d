// Eight-bit floats. A quarter is only bits: its metadata gives it a format and a scale.
//
//   format   sign, exponent, fraction   bias   largest
//   f143     1, 4, 3                    8      240
//   f152     1, 5, 2                    16     57344
//
// Neither has an infinity or a negative zero, and 0x80 is the one NaN.
#ifndef IPUPYC_POPLAR_QUARTER_FLOAT_HPP
#define IPUPYC_POPLAR_QUARTER_FLOAT_HPP

#include <poplar/IeeeHalf.hpp>

struct quarter {
  unsigned char bits;
};

// A quarter's value is multiplied by two to the power of `scale`.
struct quarter_metadata {
  enum format { f152, f143 };
  format fmt;
  signed char scale;
};

template <> inline constexpr char ipupyc::own_element_code<quarter> = 'B';

namespace poplar {

using ::quarter;
using ::quarter_metadata;

// The top bit is the format, and the low six are the scale.
using MetadataType = unsigned char;

inline quarter_metadata unpackMetadata(const MetadataType *packed) {
  const int scale = (*packed & 31) - (*packed & 32);
  return {quarter_metadata::format(*packed >> 7), static_cast<signed char>(scale)};
}

inline float toFloat(quarter value, quarter_metadata metadata) {
  if (value.bits == 0x80)
    return __builtin_nanf("");
  const int width = metadata.fmt == quarter_metadata::f143 ? 3 : 2, bias = 64 >> width;
  const int exponent = (value.bits & 0x7f) >> width, fraction = value.bits & ((1 << width) - 1);
  const int digits = exponent ? fraction + (1 << width) : 2 * fraction;
  const float size = __builtin_ldexpf(float(digits), exponent - bias - width + metadata.scale);
  return value.bits & 0x80 ? -size : size;
}

inline half toHalf(quarter value, quarter_metadata metadata) { return toFloat(value, metadata); }

// Rounds to nearest even. Too large a number gives NaN if `nanoo`, and else the largest quarter.
inline quarter toQuarter(float value, quarter_metadata metadata, bool nanoo = true) {
  if (!__builtin_isfinite(value))
    return {0x80};
  const int width = metadata.fmt == quarter_metadata::f143 ? 3 : 2, bias = 64 >> width;
  const double size = __builtin_ldexp(__builtin_fabs(value), bias - metadata.scale);
  const int exponent = size < 2 ? 1 : __builtin_ilogb(size);
  const int digits = int(__builtin_rint(__builtin_ldexp(size, width - exponent)));
  const int bits = ((exponent - 1) << width) + digits;
  if (bits > 0x7f && nanoo)
    return {0x80};
  return {static_cast<unsigned char>((bits > 0x7f ? 0x7f : bits) | (bits && value < 0 ? 0x80 : 0))};
}

} // namespace poplar

#endif
