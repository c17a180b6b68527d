#include <cstdlib>
#include <poplar/Vertex.hpp>

struct Fatal : poplar::Vertex {
  poplar::Input<int> how;

  void compute() {
    for (volatile int spin = how; spin == 1;) {}
    if (how == 2) std::abort();
  }
};
