// What bindings and reflection both need to know about C++ types.
//
// No name in these headers is a single capital, so that a flag such as -DT=float does no harm.
#ifndef IPUPYC_TYPES_HPP
#define IPUPYC_TYPES_HPP

#if __cplusplus < 201703L
#error "ipupyc's headers need C++17: compile with -std=c++17 or later"
#endif

#include <type_traits>

#include <ipupyc/abi.h>

namespace ipupyc {

// Specialised for the numbers that C++ lacks, such as half.
template <class Type> inline constexpr char own_element_code = 0;

// The code of Python's struct module for a type, or 0 if it is not a number that tiles can hold.
template <class Type> constexpr char element_code() {
  using Plain = std::remove_cv_t<Type>;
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
  return own_element_code<Plain>;
}

enum class Direction { input, output, inout, state };
enum class Shape { scalar, vector, rows };

// Specialised by <poplar/Vertex.hpp> for the kinds of vertex field, with a FieldKind as the base.
template <class Type> struct FieldTraits { static constexpr bool is_field = false; };

template <Direction Flow, Shape Form, class Type, unsigned Alignment = 1> struct FieldKind {
  static constexpr bool is_field = true;
  static constexpr Direction direction = Flow;
  static constexpr Shape shape = Form;
  static constexpr unsigned alignment = Alignment;
  using Element = Type;
};

// The base of every kind of vertex, and of those that every worker runs.
class AnyVertex {};
class AnyMultiVertex : public AnyVertex {};

// Unwinds the C++ around a block that ended with an uncaught Python exception. It is not a
// std::exception, so that a handler meant for C++ errors does not hide a failed run.
struct BlockFailed {};

} // namespace ipupyc

#endif
