// Vertices and their fields, spelled as in Poplar.
#ifndef IPUPYC_POPLAR_VERTEX_HPP
#define IPUPYC_POPLAR_VERTEX_HPP

// Codelets count on these, which Poplar's header brings with it.
#include <cassert>
#include <cstddef>
#include <utility>

#include <ipupyc/fields.hpp>
#include <poplar/Alignment.hpp>
#include <poplar/IeeeHalf.hpp>
#include <poplar/QuarterFloat.hpp>
#include <poplar/StackSizeDefs.hpp>
#include <poplar/TileConstants.hpp>
#include <poplar/VectorTypes.hpp>

// popc has these built in.
#ifdef __IPU__
#include <ipu_builtins.h>
#endif
#ifndef __clang__
#define __builtin_assume(condition) static_cast<void>(sizeof(!(condition)))
#endif

// GNU's <cmath> leaves only `int abs(int)` outside `std`, which would truncate without a word.
// As a variadic template, this yields to any `abs` of the codelet's own.
template <class... Real,
          class = std::enable_if_t<((std::is_floating_point_v<ipupyc::Number<Real>> ||
                                     std::is_same_v<ipupyc::Number<Real>, half>) && ...)>>
auto abs(const Real &...value) {
  return (static_cast<ipupyc::Number<Real>>(__builtin_fabs(value)), ...);
}

namespace poplar {

class Vertex : public ipupyc::AnyVertex {};

// Each worker in turn runs compute(unsigned worker), on the same fields.
class MultiVertex : public ipupyc::AnyMultiVertex {
public:
  static constexpr unsigned numWorkers() { return CTXT_WORKERS; }
};

// On an IPU it runs on the thread that starts the workers. Here it runs as any other vertex.
class SupervisorVertex : public ipupyc::AnyVertex {};

template <bool IsSupervisor>
using SupervisorVertexIf = std::conditional_t<IsSupervisor, SupervisorVertex, Vertex>;

template <class Type, VectorLayout Layout = VectorLayout::SPAN, unsigned MinAlign = 1,
          bool Interleaved = false>
class Vector;

// Rows of any lengths. It only names a kind of edge, as in Input<VectorList<float, ...>>.
template <class Type, VectorListLayout Layout = VectorListLayout::DELTANELEMENTS,
          unsigned MinAlign = 1, bool Interleaved = false>
class VectorList;

namespace detail {

// How the `What` of Input<What> is held. `Access` makes its elements const, or leaves them.
template <class What, template <class> class Access> struct Edge {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::scalar;
  static constexpr unsigned alignment = 1;
  using Element = What;
  using Holder = HolderOf<What, Scalar<Access<What>>>;
};

template <class Type, VectorLayout Layout, unsigned MinAlign, bool Interleaved,
          template <class> class Access>
struct Edge<Vector<Type, Layout, MinAlign, Interleaved>, Access> {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::vector;
  // A compressed pointer has no low bits.
  static constexpr unsigned implied = Layout == VectorLayout::SCALED_PTR128  ? 16
                                      : Layout == VectorLayout::SCALED_PTR64 ? 8
                                      : Layout == VectorLayout::SCALED_PTR32 ? 4
                                                                             : 1;
  static constexpr unsigned alignment = MinAlign > implied ? MinAlign : implied;
  using Element = Type;
  using Holder = HolderOf<Type, Span<Access<Type>>>;
};

template <class Type, VectorListLayout Layout, unsigned MinAlign, bool Interleaved,
          template <class> class Access>
struct Edge<VectorList<Type, Layout, MinAlign, Interleaved>, Access> {
  static constexpr ipupyc::Shape shape = ipupyc::Shape::rows;
  static constexpr unsigned alignment = MinAlign;
  using Element = Type;
  using Holder = HolderOf<Type, Span<Span<Access<Type>>>>;
};

template <class Type> using Writable = Type;
// Early SDKs let a pointer to an Input's elements be mutable, and some codelets depend on it.
#ifdef IPUPYC_MUTABLE_INPUTS
template <class Type> using Readable = Type;
#else
template <class Type> using Readable = const Type;
#endif

} // namespace detail

template <class What, unsigned MinAlign = 1, bool Interleaved = false>
class Input : public detail::Edge<What, detail::Readable>::Holder {};

template <class What, unsigned MinAlign = 1, bool Interleaved = false>
class Output : public detail::Edge<What, detail::Writable>::Holder {
public:
  using detail::Edge<What, detail::Writable>::Holder::operator=;
};

template <class What, unsigned MinAlign = 1, bool Interleaved = false>
class InOut : public detail::Edge<What, detail::Writable>::Holder {
public:
  using detail::Edge<What, detail::Writable>::Holder::operator=;
};

} // namespace poplar

namespace ipupyc {

template <Direction Flow, class What, unsigned MinAlign,
          class Edge = poplar::detail::Edge<What, poplar::detail::Writable>>
using EdgeKind = FieldKind<Flow, Edge::shape, typename Edge::Element,
                           (MinAlign > Edge::alignment ? MinAlign : Edge::alignment)>;

template <class What, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Input<What, MinAlign, Interleaved>>
    : EdgeKind<Direction::input, What, MinAlign> {};

template <class What, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Output<What, MinAlign, Interleaved>>
    : EdgeKind<Direction::output, What, MinAlign> {};

template <class What, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::InOut<What, MinAlign, Interleaved>>
    : EdgeKind<Direction::inout, What, MinAlign> {};

// A Vector of edges has one dimension more than they have. Any other is state, which reflection
// refuses unless it holds numbers.
template <class Type, unsigned MinAlign, class = void>
struct VectorKind : FieldKind<Direction::state, Shape::vector, Type, MinAlign> {
  using Holder = poplar::detail::Span<Type>;
};

template <class Edge, unsigned MinAlign>
struct VectorKind<Edge, MinAlign,
                  std::enable_if_t<FieldTraits<Edge>::direction != Direction::state &&
                                   FieldTraits<Edge>::shape == Shape::vector>>
    : FieldKind<FieldTraits<Edge>::direction, Shape::rows, typename FieldTraits<Edge>::Element,
                FieldTraits<Edge>::alignment> {
  // Rows of quarters share one metadata, so each is no more than a span.
  using Element = typename FieldTraits<Edge>::Element;
  using Row = std::conditional_t<std::is_same_v<Element, quarter>,
                                 std::decay_t<decltype(*std::declval<Edge>())>, Edge>;
  using Holder = poplar::detail::HolderOf<Element, poplar::detail::Span<Row>>;
};

template <class Edge, unsigned MinAlign>
struct VectorKind<Edge, MinAlign, std::enable_if_t<FieldTraits<Edge>::shape == Shape::scalar>>
    : FieldKind<FieldTraits<Edge>::direction, Shape::vector, typename FieldTraits<Edge>::Element> {
  using Holder =
      poplar::detail::Scalars<Edge, std::remove_reference_t<decltype(*std::declval<Edge>())>>;
};

template <class Type, poplar::VectorLayout Layout, unsigned MinAlign, bool Interleaved>
struct FieldTraits<poplar::Vector<Type, Layout, MinAlign, Interleaved>>
    : VectorKind<Type, MinAlign> {};

} // namespace ipupyc

template <class Type, poplar::VectorLayout Layout, unsigned MinAlign, bool Interleaved>
class poplar::Vector : public ipupyc::VectorKind<Type, MinAlign>::Holder {};

#endif
