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

template <class T> class Span {
public:
  using value_type = std::remove_const_t<T>;
  using iterator = T *;
  using const_iterator = const T *;

  T &operator[](size_t index) const { return data_[index]; }
  T *data() const { return data_; }
  T *begin() const { return data_; }
  T *end() const { return data_ + count_; }
  unsigned size() const { return static_cast<unsigned>(count_); }
  bool empty() const { return count_ == 0; }

private:
  T *data_ = nullptr;
  size_t count_ = 0;
};

template <class T> class Scalar {
public:
  using value_type = std::remove_const_t<T>;

  Scalar() = default;
  Scalar(const Scalar &) = default;

  T &operator*() const { return *element_; }
  T *operator->() const { return element_; }
  operator T &() const { return *element_; }

  // Assignment stores to the connected element; it never changes the connection.
  T &operator=(const value_type &value) const { return *element_ = value; }
  T &operator=(const Scalar &other) const { return *element_ = *other; }

private:
  T *element_ = nullptr;
};

} // namespace detail

template <class T, VectorLayout Layout = VectorLayout::SPAN, unsigned MinAlign = 1,
          bool Interleaved = false>
class Vector : public detail::Span<T> {};

namespace detail {

// How Input<T>, Output<T> and InOut<T> are held.
template <class T> struct Edge {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::scalar;
  using Element = T;
  using Readable = Scalar<const T>;
  using Writable = Scalar<T>;
};

template <class T, VectorLayout Layout, unsigned MinAlign, bool Interleaved>
struct Edge<Vector<T, Layout, MinAlign, Interleaved>> {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::vector;
  using Element = T;
  using Readable = Span<const T>;
  using Writable = Span<T>;
};

} // namespace detail

template <class T, unsigned MinAlign = 1, bool Interleaved = false>
class Input : public detail::Edge<T>::Readable {};

template <class T, unsigned MinAlign = 1, bool Interleaved = false>
class Output : public detail::Edge<T>::Writable {
public:
  using detail::Edge<T>::Writable::operator=;
};

template <class T, unsigned MinAlign = 1, bool Interleaved = false>
class InOut : public detail::Edge<T>::Writable {
public:
  using detail::Edge<T>::Writable::operator=;
};

} // namespace poplar

namespace ipupyc {

template <Direction D, class T>
using EdgeKind =
    FieldKind<D, poplar::detail::Edge<T>::shape, typename poplar::detail::Edge<T>::Element>;

template <class T, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Input<T, MinAlign, Interleaved>> : EdgeKind<Direction::input, T> {};

template <class T, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Output<T, MinAlign, Interleaved>> : EdgeKind<Direction::output, T> {};

template <class T, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::InOut<T, MinAlign, Interleaved>> : EdgeKind<Direction::inout, T> {};

// A Vector of vector edges has rows. Any other is state, which reflection refuses unless it holds
// numbers.
template <class T, class = void> struct VectorKind : FieldKind<Direction::state, Shape::vector, T> {};

template <class T>
struct VectorKind<T, std::enable_if_t<FieldTraits<T>::direction != Direction::state &&
                                      FieldTraits<T>::shape == Shape::vector>>
    : FieldKind<FieldTraits<T>::direction, Shape::rows, typename FieldTraits<T>::Element> {};

template <class T, poplar::VectorLayout Layout, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Vector<T, Layout, MinAlign, Interleaved>> : VectorKind<T> {};

} // namespace ipupyc

#endif
