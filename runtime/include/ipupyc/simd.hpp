// The IPU's short vectors, such as float2 and half4, on the host's SIMD.
//
// They are a class around the compilers' vector extension, which has no lanes of our half, and in
// which g++ refuses `vector * 0.1`. Each lane gets exactly what the scalar operation would give.
#ifndef IPUPYC_SIMD_HPP
#define IPUPYC_SIMD_HPP

#include <utility>

#include <ipupyc/half.hpp>

namespace ipupyc::simd {

// Codelets reach a field's elements through pointers to vectors, so these may alias anything.
template <class Lane, size_t Count>
struct __attribute__((may_alias, aligned(sizeof(Lane) * Count < 8 ? sizeof(Lane) * Count : 8)))
Pack {
  Lane lanes[Count];

  constexpr Lane &operator[](size_t index) { return lanes[index]; }
  constexpr Lane operator[](size_t index) const { return lanes[index]; }
  template <size_t Index> constexpr Lane get() const { return lanes[Index]; }

  // A cast between vectors of one size keeps the bits.
  template <class Other, size_t OtherCount,
            class = std::enable_if_t<sizeof(Other) * OtherCount == sizeof(Lane) * Count>>
  explicit operator Pack<Other, OtherCount>() const {
    Pack<Other, OtherCount> result;
    __builtin_memcpy(&result, this, sizeof result);
    return result;
  }
};

template <class Type> inline constexpr bool is_pack = false;
template <class Lane, size_t Count> inline constexpr bool is_pack<Pack<Lane, Count>> = true;

// The lane in which arithmetic is done, and the lane of a comparison's result: -1 or 0.
template <class Lane> using Wide = std::conditional_t<std::is_same_v<Lane, half>, float, Lane>;
template <class Lane>
using Mask = std::conditional_t<
    sizeof(Lane) == 1, char,
    std::conditional_t<sizeof(Lane) == 2, short, std::conditional_t<sizeof(Lane) == 4, int, long>>>;

template <class To, class Lane, size_t Count>
[[gnu::always_inline]] inline Pack<To, Count> convert(const Pack<Lane, Count> &from) {
  Pack<To, Count> to;
#ifdef __F16C__
  constexpr size_t step = Count < 4 ? Count : 4;
  if constexpr (std::is_same_v<Lane, half> && std::is_same_v<To, float>) {
    for (size_t start = 0; start < Count; start += step) {
      typedef long long TwoWords __attribute__((vector_size(16)));
      long long word = 0;
      __builtin_memcpy(&word, from.lanes + start, step * sizeof(half));
      const auto wide = __builtin_ia32_vcvtph2ps(binary16::EightHalves(TwoWords{word, 0}));
      __builtin_memcpy(to.lanes + start, &wide, step * sizeof(float));
    }
    return to;
  } else if constexpr (std::is_same_v<Lane, float> && std::is_same_v<To, half>) {
    for (size_t start = 0; start < Count; start += step) {
      binary16::FourFloats wide = {from[0], from[1]};
      if constexpr (step == 4)
        __builtin_memcpy(&wide, from.lanes + start, sizeof wide);
      const auto narrow = __builtin_ia32_vcvtps2ph(wide, 0);
      __builtin_memcpy(static_cast<void *>(to.lanes + start), &narrow, step * sizeof(half));
    }
    return to;
  }
#endif
  if constexpr (std::is_same_v<To, Lane>)
    return from;
  for (size_t index = 0; index < Count; ++index)
    to[index] = To(from[index]);
  return to;
}

// The vector type of an operation. Its other operands may be numbers, which stand for every lane.
template <class Left, class Right, class = void> struct Operands {};
template <class Lane, size_t Count> struct Operands<Pack<Lane, Count>, Pack<Lane, Count>> {
  using Element = Lane;
  using type = Pack<Lane, Count>;
  using Widened = Pack<Wide<Lane>, Count>;
  using Compared = Pack<Mask<Lane>, Count>;
  typedef Wide<Lane> Native __attribute__((vector_size(sizeof(Widened))));

  [[gnu::always_inline]] static Widened widen(const type &value) {
    return convert<Wide<Lane>>(value);
  }

  template <class Type> [[gnu::always_inline]] static Widened widen(const Type &value) {
    return repeat(Lane(number(value)), std::make_index_sequence<Count>());
  }

  template <size_t... Indexes>
  [[gnu::always_inline]] static Widened repeat(Wide<Lane> value, std::index_sequence<Indexes...>) {
    return {(static_cast<void>(Indexes), value)...};
  }

  // `operation` changes its first argument: no function may return a vector that the host lacks.
  template <class Left, class Right, class Operation>
  [[gnu::always_inline]] static type apply(const Left &left, const Right &right,
                                           Operation operation) {
    Widened first = widen(left), second = widen(right);
    Native result, other;
    __builtin_memcpy(&result, &first, sizeof result);
    __builtin_memcpy(&other, &second, sizeof other);
    operation(result, other);
    __builtin_memcpy(&first, &result, sizeof result);
    return convert<Lane>(first);
  }
};
template <class Lane, size_t Count, class Right>
struct Operands<Pack<Lane, Count>, Right, std::void_t<Number<Right>>>
    : Operands<Pack<Lane, Count>, Pack<Lane, Count>> {};
template <class Left, class Lane, size_t Count>
struct Operands<Left, Pack<Lane, Count>, std::void_t<Number<Left>>>
    : Operands<Pack<Lane, Count>, Pack<Lane, Count>> {};

#define IPUPYC_SIMD_ARITHMETIC(mark)                                                               \
  template <class Left, class Right, class Both = Operands<Left, Right>>                           \
  [[gnu::always_inline]] inline typename Both::type operator mark(const Left &left,                \
                                                                  const Right &right) {            \
    return Both::apply(left, right, [](auto &result, auto &other) { result mark## = other; });     \
  }                                                                                                \
  template <class Lane, size_t Count, class Right>                                                 \
  [[gnu::always_inline]] inline auto operator mark##=(Pack<Lane, Count> &left, const Right &right) \
      ->decltype(left = left mark right) {                                                         \
    return left = left mark right;                                                                 \
  }
IPUPYC_SIMD_ARITHMETIC(+)
IPUPYC_SIMD_ARITHMETIC(-)
IPUPYC_SIMD_ARITHMETIC(*)
IPUPYC_SIMD_ARITHMETIC(/)
IPUPYC_SIMD_ARITHMETIC(%)
IPUPYC_SIMD_ARITHMETIC(&)
IPUPYC_SIMD_ARITHMETIC(|)
IPUPYC_SIMD_ARITHMETIC(^)
IPUPYC_SIMD_ARITHMETIC(<<)
IPUPYC_SIMD_ARITHMETIC(>>)
#undef IPUPYC_SIMD_ARITHMETIC

#define IPUPYC_SIMD_COMPARISON(mark)                                                               \
  template <class Left, class Right, class Both = Operands<Left, Right>>                           \
  inline typename Both::Compared operator mark(const Left &left, const Right &right) {             \
    const auto first = Both::widen(left), second = Both::widen(right);                             \
    typename Both::Compared result;                                                                \
    for (size_t index = 0; index < sizeof result / sizeof result[0]; ++index)                      \
      result[index] = first[index] mark second[index] ? -1 : 0;                                    \
    return result;                                                                                 \
  }
IPUPYC_SIMD_COMPARISON(==)
IPUPYC_SIMD_COMPARISON(!=)
IPUPYC_SIMD_COMPARISON(<)
IPUPYC_SIMD_COMPARISON(<=)
IPUPYC_SIMD_COMPARISON(>)
IPUPYC_SIMD_COMPARISON(>=)
#undef IPUPYC_SIMD_COMPARISON

template <class Lane, size_t Count> Pack<Lane, Count> operator+(Pack<Lane, Count> value) {
  return value;
}

template <class Lane, size_t Count> Pack<Lane, Count> operator-(Pack<Lane, Count> value) {
  for (Lane &lane : value.lanes)
    lane = -lane;
  return value;
}

template <class Lane, size_t Count> Pack<Lane, Count> operator~(Pack<Lane, Count> value) {
  return value ^ -1;
}

} // namespace ipupyc::simd

// For `auto [x, y] = vector`.
template <class Lane, size_t Count>
struct std::tuple_size<ipupyc::simd::Pack<Lane, Count>> : std::integral_constant<size_t, Count> {};
template <size_t Index, class Lane, size_t Count>
struct std::tuple_element<Index, ipupyc::simd::Pack<Lane, Count>> {
  using type = Lane;
};

#endif
