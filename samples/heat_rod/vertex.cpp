// One step of heat flow along a piece of a rod.

#include <poplar/Vertex.hpp>

struct Diffuse : poplar::Vertex {
  poplar::Input<poplar::Vector<float>> before; // The piece, and one more cell at each end.
  poplar::Output<poplar::Vector<float>> after;
  float rate;

  void compute() {
    #pragma IPUpy_start [before, after, rate]
    for i in range(len(after)):
        left, here, right = before[i], before[i + 1], before[i + 2]
        after[i] = here + rate * (left - 2 * here + right)
    #pragma IPUpy_end
  }
};
