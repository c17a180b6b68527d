// The layouts of vector fields. On an IPU they trade generality for bytes of vertex state. Here
// every vector is a pointer and a count, so every layout has size(), and none limits it.
#ifndef IPUPYC_POPLAR_VECTOR_TYPES_HPP
#define IPUPYC_POPLAR_VECTOR_TYPES_HPP

namespace poplar {

enum class VectorLayout {
  SPAN,
  SHORT_SPAN,
  ONE_PTR,
  COMPACT_PTR,
  SCALED_PTR32,
  SCALED_PTR64,
  SCALED_PTR128
};

enum class VectorListLayout { DELTANELEMENTS, DELTAN, COMPACT_DELTAN };

} // namespace poplar

#endif
