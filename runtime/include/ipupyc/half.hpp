// IEEE binary16, as a class.
//
// The compilers' own _Float16 will not do: g++ and Clang round a chain of operations differently,
// and the standard library does not know the type. Here each operation is done in float and
// rounded once, to nearest even. A float has enough digits for that to be the exact half result.
#ifndef IPUPYC_HALF_HPP
#define IPUPYC_HALF_HPP

#include <limits>

#include <ipupyc/types.hpp>

class half;

namespace ipupyc::binary16 {

constexpr uint16_t sign_bit = 0x8000, infinity = 0x7c00, quiet_nan = 0x7e00;

template <class To, class From> constexpr To bits_as(From from) {
#if __clang__ || __GNUC__ >= 11
  return __builtin_bit_cast(To, from);
#else
  To to = 0;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
#endif
}

constexpr uint16_t from_double(double value) {
  const uint64_t bits = bits_as<uint64_t>(value), fraction = bits & ((1ull << 52) - 1);
  const uint16_t sign = bits >> 48 & sign_bit;
  const int exponent = int(bits >> 52 & 0x7ff) - 1023;
  if (exponent == 1024 && fraction != 0)
    return uint16_t(sign | quiet_nan | fraction >> 42);
  if (exponent > 15 || exponent < -25)
    return exponent > 15 ? sign | infinity : sign;
  // The leading one adds itself to the exponent, and so does a carry out of the rounding.
  const int lost = exponent < -14 ? 28 - exponent : 42;
  const uint64_t digits = fraction | 1ull << 52;
  const uint64_t rounded = (digits + (1ull << (lost - 1)) - 1 + (digits >> lost & 1)) >> lost;
  return uint16_t(sign | ((exponent < -14 ? 0 : (exponent + 14) << 10) + rounded));
}

#ifdef __F16C__
typedef float FourFloats __attribute__((vector_size(16)));
typedef short EightHalves __attribute__((vector_size(16)));
#define IPUPYC_WHEN_RUNNING(value)                                                                 \
  (!__builtin_is_constant_evaluated() && !__builtin_constant_p(value))
#endif

constexpr uint16_t from_float(float value) {
#ifdef __F16C__
  if (IPUPYC_WHEN_RUNNING(value))
    return uint16_t(__builtin_ia32_vcvtps2ph(FourFloats{value}, 0)[0]);
#endif
  return from_double(value);
}

constexpr float to_float(uint16_t bits) {
#ifdef __F16C__
  if (IPUPYC_WHEN_RUNNING(bits))
    return __builtin_ia32_vcvtph2ps(EightHalves{short(bits)})[0];
#endif
  const uint32_t sign = uint32_t(bits & sign_bit) << 16, size = bits & ~sign_bit;
  if (size < 0x400)
    return (sign ? -0x1p-24f : 0x1p-24f) * float(size);
  return bits_as<float>(sign | ((size << 13) + ((size < infinity ? 112u : 224u) << 23)));
}

#undef IPUPYC_WHEN_RUNNING

} // namespace ipupyc::binary16

namespace ipupyc {

template <> inline constexpr char own_element_code<half> = 'e';

// The number that a value stands for in arithmetic. A scalar field stands for its element.
template <class Type, class = void> struct AsNumber {};
template <class Type>
struct AsNumber<Type, std::enable_if_t<std::is_arithmetic_v<Type> || std::is_same_v<Type, half>>> {
  using type = Type;
};
template <class Type>
struct AsNumber<Type, std::enable_if_t<std::is_enum_v<Type> && std::is_convertible_v<Type, int>>> {
  using type = std::underlying_type_t<Type>;
};
template <class Type> struct AsNumber<Type, std::void_t<typename Type::ipupyc_scalar>> {
  using type = typename Type::ipupyc_scalar;
};
template <class Type> using Number = typename AsNumber<std::remove_cv_t<Type>>::type;

template <class Type> constexpr Number<Type> number(const Type &value) { return value; }

// As among C++'s own types, an integer gives way to a half, and a half to a float or a double.
template <class Other> struct WithHalf {
  using type = std::conditional_t<std::is_floating_point_v<Other>, Other, half>;
  using Exact = std::conditional_t<std::is_floating_point_v<Other>, Other, float>;

  template <class Type> static constexpr Exact operand(const Type &value) {
    return Exact(type(number(value)));
  }
};
template <class Left, class Right> struct HalfOperands {};
template <class Left> struct HalfOperands<Left, half> : WithHalf<Left> {};
template <class Right> struct HalfOperands<half, Right> : WithHalf<Right> {};
template <> struct HalfOperands<half, half> : WithHalf<half> {};

} // namespace ipupyc

class half {
public:
  half() = default;

  template <class Type, class From = ipupyc::Number<Type>,
            class = std::enable_if_t<!std::is_same_v<From, half>>>
  constexpr half(const Type &value) : bits_(round(ipupyc::number(value))) {}

  constexpr operator float() const { return ipupyc::binary16::to_float(bits_); }

  static constexpr half fromBits(uint16_t bits) { return half(bits, nullptr); }
  constexpr uint16_t bit16() const { return bits_; }

  friend constexpr half operator+(half value) { return value; }
  friend constexpr half operator-(half value) {
    return fromBits(value.bits_ ^ ipupyc::binary16::sign_bit);
  }

private:
  constexpr half(uint16_t bits, decltype(nullptr)) : bits_(bits) {}

  // By way of float, a double would be rounded twice. An integer that a float rounds is infinite.
  template <class From> static constexpr uint16_t round(From value) {
    if constexpr (std::is_floating_point_v<From> && sizeof(From) > sizeof(float))
      return ipupyc::binary16::from_double(double(value));
    else
      return ipupyc::binary16::from_float(float(value));
  }

  uint16_t bits_;
};

#define IPUPYC_HALF_OPERATOR(mark, Result)                                                         \
  template <class Left, class Right,                                                               \
            class Both = ipupyc::HalfOperands<ipupyc::Number<Left>, ipupyc::Number<Right>>,        \
            class Common = typename Both::type>                                                    \
  constexpr Result operator mark(const Left &left, const Right &right) {                           \
    return Result(Both::operand(left) mark Both::operand(right));                                  \
  }
#define IPUPYC_HALF_ARITHMETIC(mark)                                                               \
  IPUPYC_HALF_OPERATOR(mark, Common)                                                               \
  template <class Right, class = ipupyc::Number<Right>>                                            \
  constexpr half &operator mark##=(half &left, const Right &right) {                               \
    return left = left mark right;                                                                 \
  }
IPUPYC_HALF_ARITHMETIC(+)
IPUPYC_HALF_ARITHMETIC(-)
IPUPYC_HALF_ARITHMETIC(*)
IPUPYC_HALF_ARITHMETIC(/)
IPUPYC_HALF_OPERATOR(==, bool)
IPUPYC_HALF_OPERATOR(!=, bool)
IPUPYC_HALF_OPERATOR(<, bool)
IPUPYC_HALF_OPERATOR(<=, bool)
IPUPYC_HALF_OPERATOR(>, bool)
IPUPYC_HALF_OPERATOR(>=, bool)
#undef IPUPYC_HALF_ARITHMETIC
#undef IPUPYC_HALF_OPERATOR

constexpr half &operator++(half &value) { return value += 1; }
constexpr half &operator--(half &value) { return value -= 1; }

constexpr half operator++(half &value, int) {
  const half before = value;
  return ++value, before;
}

constexpr half operator--(half &value, int) {
  const half before = value;
  return --value, before;
}

template <> struct std::numeric_limits<half> : std::numeric_limits<float> {
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, min_exponent10 = -4;
  static constexpr int max_exponent = 16, max_exponent10 = 4;

  static constexpr half min() noexcept { return 0x1p-14; }
  static constexpr half max() noexcept { return 65504; }
  static constexpr half lowest() noexcept { return -65504; }
  static constexpr half epsilon() noexcept { return 0x1p-10; }
  static constexpr half round_error() noexcept { return 0.5; }
  static constexpr half denorm_min() noexcept { return 0x1p-24; }
  static constexpr half infinity() noexcept { return half::fromBits(ipupyc::binary16::infinity); }
  static constexpr half quiet_NaN() noexcept { return half::fromBits(ipupyc::binary16::quiet_nan); }
  static constexpr half signaling_NaN() noexcept { return half::fromBits(0x7d00); }
};

#endif
