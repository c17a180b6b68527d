// Vertices and their fields, spelled as in Poplar.
//
// The host builds a vertex by writing its bytes, as <ipupyc/abi.h> describes. So every vector is a
// pointer and a count, and its layout and alignment parameters are accepted but change nothing.
#ifndef IPUPYC_POPLAR_VERTEX_HPP
#define IPUPYC_POPLAR_VERTEX_HPP

#include <ipupyc/types.hpp>

namespace poplar {

class Vertex : public ipupyc::AnyVertex {};

enum class VectorLayout {
  SPAN,
  SHORT_SPAN,
  ONE_PTR,
  COMPACT_PTR,
  SCALED_PTR32,
  SCALED_PTR64,
  SCALED_PTR128
};

// The initialisers of the pointers below never run. They make these types non-trivial to
// construct, by which reflection notices a field buried in a struct or an array.
namespace detail {

template <class Type> class Span {
public:
  using value_type = std::remove_const_t<Type>;
  using iterator = Type *;
  using const_iterator = const Type *;

  Type &operator[](size_t index) const { return data_[index]; }
  Type *data() const { return data_; }
  Type *begin() const { return data_; }
  Type *end() const { return data_ + count_; }
  unsigned size() const { return static_cast<unsigned>(count_); }
  bool empty() const { return count_ == 0; }

private:
  Type *data_ = nullptr;
  size_t count_ = 0;
};

template <class Type> class Scalar {
public:
  using value_type = std::remove_const_t<Type>;

  Scalar() = default;
  Scalar(const Scalar &) = default;

  Type &operator*() const { return *element_; }
  Type *operator->() const { return element_; }
  operator Type &() const { return *element_; }

  // Assignment stores to the connected element; it never changes the connection.
  Type &operator=(const value_type &value) const { return *element_ = value; }
  Type &operator=(const Scalar &other) const { return *element_ = *other; }

private:
  Type *element_ = nullptr;
};

} // namespace detail

template <class Type, VectorLayout Layout = VectorLayout::SPAN, unsigned MinAlign = 1,
          bool Interleaved = false>
class Vector : public detail::Span<Type> {};

namespace detail {

// How Input<T>, Output<T> and InOut<T> are held.
template <class Type> struct Edge {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::scalar;
  using Element = Type;
  using Readable = Scalar<const Type>;
  using Writable = Scalar<Type>;
};

template <class Type, VectorLayout Layout, unsigned MinAlign, bool Interleaved>
struct Edge<Vector<Type, Layout, MinAlign, Interleaved>> {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::vector;
  using Element = Type;
  using Readable = Span<const Type>;
  using Writable = Span<Type>;
};

} // namespace detail

template <class Type, unsigned MinAlign = 1, bool Interleaved = false>
class Input : public detail::Edge<Type>::Readable {};

template <class Type, unsigned MinAlign = 1, bool Interleaved = false>
class Output : public detail::Edge<Type>::Writable {
public:
  using detail::Edge<Type>::Writable::operator=;
};

template <class Type, unsigned MinAlign = 1, bool Interleaved = false>
class InOut : public detail::Edge<Type>::Writable {
public:
  using detail::Edge<Type>::Writable::operator=;
};

} // namespace poplar

namespace ipupyc {

template <Direction Flow, class Type>
using EdgeKind = FieldKind<Flow, poplar::detail::Edge<Type>::shape,
                           typename poplar::detail::Edge<Type>::Element>;

template <class Type, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Input<Type, MinAlign, Interleaved>> : EdgeKind<Direction::input, Type> {
};

template <class Type, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Output<Type, MinAlign, Interleaved>>
    : EdgeKind<Direction::output, Type> {};

template <class Type, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::InOut<Type, MinAlign, Interleaved>> : EdgeKind<Direction::inout, Type> {
};

// A Vector of vector edges has rows. Any other is state, which reflection refuses unless it holds
// numbers.
template <class Type, class = void>
struct VectorKind : FieldKind<Direction::state, Shape::vector, Type> {};

template <class Type>
struct VectorKind<Type, std::enable_if_t<FieldTraits<Type>::direction != Direction::state &&
                                         FieldTraits<Type>::shape == Shape::vector>>
    : FieldKind<FieldTraits<Type>::direction, Shape::rows, typename FieldTraits<Type>::Element> {};

template <class Type, poplar::VectorLayout Layout, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Vector<Type, Layout, MinAlign, Interleaved>> : VectorKind<Type> {};

} // namespace ipupyc

#endif
