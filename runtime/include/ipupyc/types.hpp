// What bindings and reflection both need to know about C++ types.
#ifndef IPUPYC_TYPES_HPP
#define IPUPYC_TYPES_HPP

#if __cplusplus < 201703L
#error "ipupyc's headers need C++17: compile with -std=c++17 or later"
#endif

#include <type_traits>

#include <ipupyc/abi.h>

namespace ipupyc {

// The code of Python's struct module for T, or 0 if T is not a number that tiles can hold.
template <class T> constexpr char element_code() {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_enum_v<Plain>) {
    return element_code<std::underlying_type_t<Plain>>();
  } else if constexpr (std::is_same_v<Plain, bool>) {
    return '?';
  } else if constexpr (std::is_same_v<Plain, float>) {
    return 'f';
  } else if constexpr (std::is_same_v<Plain, double>) {
    return 'd';
  } else if constexpr (std::is_integral_v<Plain>) {
    const char *codes = std::is_signed_v<Plain> ? "bhiq" : "BHIQ";
    for (unsigned index = 0; index < 4; ++index)
      if (sizeof(Plain) == 1u << index)
        return codes[index];
  }
  return 0;
}

enum class Direction { input, output, inout, state };
enum class Shape { scalar, vector, rows };

// Specialised by <poplar/Vertex.hpp> for the kinds of vertex field, with a FieldKind as the base.
template <class T> struct FieldTraits {
  static constexpr bool is_field = false;
};

template <Direction D, Shape S, class T> struct FieldKind {
  static constexpr bool is_field = true;
  static constexpr Direction direction = D;
  static constexpr Shape shape = S;
  using Element = T;
};

// The base of every kind of vertex.
class AnyVertex {};

// Unwinds the C++ around a block that ended with an uncaught Python exception. It is not a
// std::exception, so that a handler meant for C++ errors does not hide a failed run.
struct BlockFailed {};

} // namespace ipupyc

#endif
